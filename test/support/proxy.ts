import { once } from "node:events";
import {
  createServer,
  request as httpRequest,
  type IncomingMessage,
  type ServerResponse,
} from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { type NewerHooks, type NewerVersion, newerHooks } from "./newer-zabbix.ts";

export interface RpcCall {
  id: unknown;
  method: string;
  params: Record<string, unknown>;
  auth?: string;
}

export interface RpcError {
  code: number;
  message: string;
  data: string;
}

export interface RpcReply {
  id: unknown;
  result?: unknown;
  error?: RpcError;
}

/**
 * One HTTP request. A hook may change `calls` and `headers` in place before they go on to Zabbix.
 */
export interface ProxyRequest {
  /** Counts from 1, since the last `reset()`. */
  number: number;
  calls: RpcCall[];
  headers: Record<string, string>;
}

/**
 * `reset` drops the connection and `stall` never answers. `drop reply` and `cut` do so after Zabbix
 * has acted.
 */
export type Fault =
  | "reset"
  | "stall"
  | "drop reply"
  | "cut"
  | { status: number; body?: string; headers?: Record<string, string> };

// biome-ignore lint/suspicious/noConfusingVoidType: a hook that only watches or edits returns nothing
type Maybe<T> = T | undefined | void | Promise<T | undefined | void>;

export interface ProxyHooks {
  /** Added to every request. */
  delayMs?: number;
  /** Moves the `Date` header, from which the product learns Zabbix's clock. */
  clockAheadSeconds?: number;
  onRequest?(request: ProxyRequest): Maybe<Fault>;
  /** Answers one call in Zabbix's place; the rest of its batch goes on. */
  onCall?(call: RpcCall, request: ProxyRequest): Maybe<{ result: unknown } | { error: RpcError }>;
  /** May change Zabbix's reply to one call, in place. */
  onReply?(reply: RpcReply, call: RpcCall): unknown;
}

/** One request that Zabbix answered. Times are `performance.now()`. */
export interface Exchange {
  started: number;
  ended: number;
  bytes: number;
}

export interface LabProxy extends AsyncDisposable {
  url: string;
  /** May be replaced or changed at any time. */
  hooks: ProxyHooks;
  /** HTTP requests so far, and the most that were in flight together. */
  requests: number;
  mostInFlight: number;
  inFlight: number;
  calls: RpcCall[];
  readonly methods: string[];
  exchanges: Exchange[];
  /** Bytes that Zabbix sent back. */
  readonly bytes: number;
  /** The longest run of requests in which each began after the one before had ended. */
  readonly waves: number;
  /** Clears the counts and the calls, and keeps the hooks. */
  reset(): void;
  stop(): Promise<void>;
}

export const rpcError = (data: string, code = -32602): { error: RpcError } => ({
  error: { code, message: code === -32500 ? "Application error." : "Invalid params.", data },
});

interface Answer {
  status: number;
  body: string;
  headers?: Record<string, string>;
}

const FORWARDED_HEADERS = ["content-type", "authorization"];

async function relay(
  url: string,
  request: ProxyRequest,
  isBatch: boolean,
  hooks: ProxyHooks,
): Promise<Answer> {
  const replies: RpcReply[] = [];
  const passed: RpcCall[] = [];
  for (const call of request.calls) {
    const answer = await hooks.onCall?.(call, request);
    if (answer) replies.push({ id: call.id, ...answer });
    else passed.push(call);
  }
  if (passed.length > 0) {
    const headers = Object.entries(request.headers).filter(([name]) =>
      FORWARDED_HEADERS.includes(name),
    );
    const upstream = await fetch(url, {
      method: "POST",
      proxy: false,
      headers,
      body: JSON.stringify(isBatch ? passed : passed[0]),
    });
    const answer = { status: upstream.status, body: await upstream.text() };
    // Left unparsed when nothing changes it, so that a benchmark does not time the proxy.
    if (!upstream.ok || !answer.body || (replies.length === 0 && !hooks.onReply)) return answer;
    for (const reply of [JSON.parse(answer.body)].flat() as RpcReply[]) {
      const call = passed.find(({ id }) => id === reply.id);
      if (call) await hooks.onReply?.(reply, call);
      replies.push(reply);
    }
  }
  const place = (reply: RpcReply): number => request.calls.findIndex(({ id }) => id === reply.id);
  const ordered = replies
    .sort((a, b) => place(a) - place(b))
    .map((reply) => ({ jsonrpc: "2.0", ...reply }));
  return { status: 200, body: JSON.stringify(isBatch ? ordered : ordered[0]) };
}

function respond(response: ServerResponse, { status, body, headers }: Answer, cut = false): void {
  const bytes = Buffer.from(body);
  response.writeHead(status, {
    "content-type": "application/json",
    "content-length": bytes.length,
    ...headers,
  });
  if (cut) response.write(bytes.subarray(0, bytes.length >> 1), () => response.destroy());
  else response.end(bytes);
}

/** `exchanges` are in the order in which they ended. */
function wavesOf(exchanges: Exchange[]): number {
  let waves = 0;
  let lastEnd = 0;
  for (const { started, ended } of exchanges) {
    if (started < lastEnd) continue;
    waves++;
    lastEnd = ended;
  }
  return waves;
}

/** The web interface goes through as it is, uncounted. */
function relayPage(url: string, incoming: IncomingMessage, response: ServerResponse): void {
  const { method, headers } = incoming;
  const upstream = httpRequest(url + incoming.url, { method, headers }, (page) => {
    page.pipe(response.writeHead(page.statusCode ?? 502, page.headers));
  });
  incoming.pipe(upstream).on("error", () => response.destroy());
}

/**
 * A proxy on loopback before a lab's API (or before another proxy), which watches and can
 * interfere.
 */
export async function startProxy(lab: { url: string }, hooks: ProxyHooks = {}): Promise<LabProxy> {
  const server = createServer(async (incoming, response) => {
    if (!incoming.url?.endsWith("/api_jsonrpc.php")) return relayPage(lab.url, incoming, response);
    const number = ++proxy.requests;
    const started = performance.now();
    proxy.mostInFlight = Math.max(proxy.mostInFlight, ++proxy.inFlight);
    response.once("close", () => proxy.inFlight--);
    try {
      const body = JSON.parse(await text(incoming));
      const request = {
        number,
        calls: [body].flat(),
        headers: { ...incoming.headers } as Record<string, string>,
      };
      proxy.calls.push(...structuredClone(request.calls));
      if (proxy.hooks.delayMs) await Bun.sleep(proxy.hooks.delayMs);
      const fault = await proxy.hooks.onRequest?.(request);
      if (fault === "stall") return;
      if (fault === "reset") return void incoming.socket.destroy();
      if (typeof fault === "object") return respond(response, { body: "", ...fault });
      const answer = await relay(lab.url + incoming.url, request, Array.isArray(body), proxy.hooks);
      const { clockAheadSeconds = 0 } = proxy.hooks;
      answer.headers = { date: new Date(Date.now() + clockAheadSeconds * 1000).toUTCString() };
      const bytes = Buffer.byteLength(answer.body);
      proxy.exchanges.push({ started, ended: performance.now(), bytes });
      if (fault === "drop reply") incoming.socket.destroy();
      else respond(response, answer, fault === "cut");
    } catch (error) {
      respond(response, { status: 502, body: `The test proxy failed: ${error}` });
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const stop = async (): Promise<void> => {
    server.close();
    server.closeAllConnections();
  };
  const proxy: LabProxy = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    hooks,
    requests: 0,
    mostInFlight: 0,
    inFlight: 0,
    calls: [],
    get methods() {
      return proxy.calls.map(({ method }) => method);
    },
    exchanges: [],
    get bytes() {
      return proxy.exchanges.reduce((sum, { bytes }) => sum + bytes, 0);
    },
    get waves() {
      return wavesOf(proxy.exchanges);
    },
    reset() {
      Object.assign(proxy, { requests: 0, mostInFlight: 0, calls: [], exchanges: [] });
    },
    stop,
    [Symbol.asyncDispose]: stop,
  };
  return proxy;
}

/** A 7.0 lab that passes for a newer Zabbix. `hooks.zabbix8` holds what only 8.0 can. */
export function newerZabbix(lab: { url: string; frontendUrl?: string }, version: NewerVersion) {
  const started = startProxy({ url: lab.frontendUrl ?? lab.url }, newerHooks(version));
  return started as Promise<LabProxy & { hooks: NewerHooks }>;
}
