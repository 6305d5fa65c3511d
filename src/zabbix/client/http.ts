import { isRecord } from "../../core/collections.ts";
import type { Endpoint } from "../../core/endpoint.ts";
import { Failure } from "../../core/errors.ts";
import { PRODUCT, VERSION } from "../../core/product.ts";
import { readAtMost } from "../../core/streams.ts";
import { frontendFailure, isFrontendError } from "./api-failures.ts";
import { apiUrl, cancelled, emptyReply, networkFailure, replyFailure } from "./http-failures.ts";

const MAX_REPLY_BYTES = 64 * 1024 * 1024;

export interface RpcReply {
  id: number | null;
  result?: unknown;
  error?: { code: number; message: string; data?: string };
}

export interface HttpReply {
  replies: RpcReply[];
  /** The `Date` header minus this machine's time, in seconds; NaN without the header. */
  clockOffset: number;
}

async function tlsOptions({ tls }: Endpoint): Promise<BunFetchRequestInitTLS> {
  // A CA given to fetch replaces the trusted ones, so they are listed again beside it.
  const ca = tls.ca ? [...(await import("node:tls")).getCACertificates(), tls.ca] : undefined;
  return { ca, cert: tls.cert, key: tls.key, rejectUnauthorized: !tls.insecure };
}

const tooLarge = (): Failure =>
  new Failure("ZABBIX_API_ERROR", "the reply from Zabbix is larger than 64 MiB", {
    suggestion: "ask for less: a narrower group, a shorter window or fewer fields",
  });

function parseReplies(body: string): RpcReply[] | undefined {
  try {
    const replies: unknown[] = [JSON.parse(body)].flat();
    const isReply = (reply: unknown): boolean =>
      isRecord(reply) && ("result" in reply || isRecord(reply.error));
    return replies.length > 0 && replies.every(isReply) ? (replies as RpcReply[]) : undefined;
  } catch {
    return undefined;
  }
}

interface PostOptions {
  bearer?: string;
  signal?: AbortSignal;
}

async function readReply(response: Response, endpoint: Endpoint): Promise<HttpReply> {
  const sentAt = Date.parse(response.headers.get("date") ?? "");
  const clockOffset = Math.round((sentAt - Date.now()) / 1000);
  const text = new TextDecoder().decode(await readAtMost(response.body, MAX_REPLY_BYTES, tooLarge));
  if (response.ok && text === "") return { replies: [], clockOffset };
  const replies = response.ok ? parseReplies(text) : undefined;
  if (!replies) throw replyFailure(response, text, endpoint);
  return { replies, clockOffset };
}

/** One HTTP request, sent once. An empty reply gives no `replies`. */
async function post(
  endpoint: Endpoint,
  message: object,
  { bearer, signal }: PostOptions,
): Promise<HttpReply> {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), endpoint.timeoutSeconds * 1000);
  try {
    const response = await fetch(apiUrl(endpoint), {
      method: "POST",
      body: JSON.stringify(message),
      headers: {
        "content-type": "application/json-rpc",
        "user-agent": `${PRODUCT}/${VERSION}`,
        ...endpoint.headers,
        ...(bearer && { authorization: `Bearer ${bearer}` }),
      },
      redirect: "manual",
      // BUN_CONFIG_VERBOSE_FETCH would otherwise print the token.
      verbose: false,
      proxy: endpoint.proxyVariable ? undefined : false,
      tls: endpoint.url.startsWith("https:") ? await tlsOptions(endpoint) : undefined,
      signal: signal ? AbortSignal.any([signal, deadline.signal]) : deadline.signal,
    });
    return await readReply(response, endpoint);
  } catch (error) {
    if (error instanceof Failure) throw error;
    if (signal?.aborted) throw cancelled();
    if (!deadline.signal.aborted) throw networkFailure(error, endpoint);
    throw new Failure("TIMEOUT", `Zabbix did not answer within ${endpoint.timeoutSeconds} s`, {
      retryable: true,
      stage: "connection",
      suggestion: "try again, ask for less, or raise --timeout or the profile's 'timeout_seconds'",
    });
  } finally {
    clearTimeout(timer);
  }
}

/** Sends a batch once, and fails with Zabbix's own reason if it could answer none of it. */
export async function postBatch(
  endpoint: Endpoint,
  messages: object[],
  options: PostOptions,
): Promise<HttpReply> {
  const reply = await post(endpoint, messages, options);
  const [first] = reply.replies;
  if (first?.id === null && isFrontendError(first.error)) throw frontendFailure(first.error);
  if (first) return reply;

  // From 7.0, Zabbix tells a lone call why it cannot work, and a batch nothing.
  const alone = { jsonrpc: "2.0", id: 0, method: "apiinfo.version", params: {} };
  const { error } = (await post(endpoint, alone, { signal: options.signal })).replies[0] ?? {};
  throw isFrontendError(error) ? frontendFailure(error) : emptyReply(endpoint);
}
