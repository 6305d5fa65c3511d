import { invalid, messageOf } from "../../core/errors.ts";
import { changesSettled } from "../../execute/change.ts";
import type { Runtime } from "../../execute/runtime.ts";
import type { Tool } from "../listing.ts";
import { connect, httpTransport, MAX_MESSAGE_BYTES } from "../sdk.ts";
import { createService } from "../service.ts";
import { logCall } from "./call-log.ts";
import type { Admission, Door } from "./door.ts";
import { refusal, refuseForeign } from "./guards.ts";
import type { Listener } from "./listener.ts";

export const TIMEOUTS = {
  /**
   * A connection on which nothing moves. A call in progress sends a comment line often enough to
   * outlast it.
   */
  idleSeconds: 30,
  bodySeconds: 30,
  callSeconds: 300,
  /** For calls in progress at a stop. Container engines kill after ten. */
  drainSeconds: 7,
};

const PREFLIGHT = {
  "access-control-allow-methods": "POST",
  "access-control-allow-headers": "authorization, content-type, mcp-protocol-version",
};

export interface HttpServer {
  url: string;
  stop(): Promise<void>;
}

/** Resolves to undefined if `work` takes longer. */
async function within<Value>(seconds: number, work: Promise<Value>): Promise<Value | undefined> {
  const late = Promise.withResolvers<undefined>();
  const timer = setTimeout(late.resolve, seconds * 1000);
  return Promise.race([work, late.promise]).finally(() => clearTimeout(timer));
}

/** Waits for the first bytes of a response, and sends it only if the token is still valid. */
async function confirmed(response: Response, { confirm }: Admission): Promise<Response> {
  if (!confirm) return response;
  const [ahead, body] = response.body?.tee() ?? [];
  const reader = ahead?.getReader();
  await reader?.read();
  reader?.cancel();
  const refused = await confirm();
  if (refused) body?.cancel();
  return refused ?? new Response(body, response);
}

export interface HttpOptions {
  tools: Tool[];
  listener: Listener;
  door: Door;
  timeouts?: typeof TIMEOUTS;
}

/** Stateless: each request gets a protocol server of its own, and all share one limit on Zabbix. */
export function serveHttp(runtime: Runtime, options: HttpOptions): HttpServer {
  const { tools, listener, door, timeouts = TIMEOUTS } = options;
  const calls = new Set<AbortController>();

  /** The tool, with a time limit and a line in the log. */
  const supervised = (tool: Tool, admission: Admission): Tool => ({
    listing: tool.listing,
    async call(input, caller) {
      const started = performance.now();
      const call = new AbortController();
      const timer = setTimeout(() => call.abort(), timeouts.callSeconds * 1000);
      const signal = AbortSignal.any([call.signal, caller.signal]);
      calls.add(call);
      try {
        const reply = await admission.during(() => tool.call(input, { ...caller, signal }));
        logCall(runtime.settings.log, { user: admission.user(), tool, reply, started });
        return reply;
      } finally {
        clearTimeout(timer);
        calls.delete(call);
      }
    },
  });

  async function exchange(request: Request, admission: Admission): Promise<Response> {
    const offered = tools.map((tool) => supervised(tool, admission));
    const transport = await httpTransport((timeouts.idleSeconds * 1000) / 6);
    const connection = await connect(
      createService(runtime, offered, admission.credential),
      transport,
    );
    request.signal.addEventListener("abort", connection.close);
    const response = await within(timeouts.bodySeconds, transport.handleRequest(request));
    if (response) return confirmed(response, admission);
    await connection.close();
    const cause = `the request did not arrive within ${timeouts.bodySeconds} s`;
    return refusal(408, cause, { connection: "close" });
  }

  async function route(request: Request): Promise<Response> {
    const path = URL.parse(request.url, "http://localhost")?.pathname;
    if (path === "/healthz") return Response.json({ ok: true });
    if (path !== "/mcp") return refusal(404, "the MCP endpoint is /mcp");
    // A browser asks this without credentials.
    if (request.method === "OPTIONS")
      return new Response(null, { status: 204, headers: PREFLIGHT });
    const admission = await door.admit(request, http.requestIP(request)?.address ?? "");
    if (admission instanceof Response) return admission;
    if (request.method === "POST") return exchange(request, admission);
    return refusal(405, "this server is stateless: use POST", { allow: "POST" });
  }

  const http = listen(listener, timeouts.idleSeconds, async (request) => {
    const foreign = refuseForeign(request, listener);
    if (foreign) return foreign;
    const response = await route(request);
    const origin = request.headers.get("origin");
    if (origin) response.headers.set("access-control-allow-origin", origin);
    return response;
  });

  return {
    url: `http://${listener.hostname}:${http.port}/mcp`,
    async stop() {
      const drained = http.stop();
      await within(timeouts.drainSeconds, drained);

      // A cancelled call still answers, so its client learns that it may try again.
      for (const call of calls) call.abort();
      // A change that was sent cannot be called back, so its outcome is waited for.
      await changesSettled();
      await within(1, drained);
      await http.stop(true);
    },
  };
}

function listen(
  { hostname, port }: Listener,
  idleTimeout: number,
  fetch: (request: Request) => Promise<Response>,
): Bun.Server<undefined> {
  try {
    return Bun.serve({
      hostname: hostname.replace(/^\[|\]$/g, ""),
      port,
      idleTimeout,
      development: false,
      reusePort: false,
      // The transport refuses past the limit, with a reason. This bounds what is read and dropped
      // after that.
      maxRequestBodySize: 4 * MAX_MESSAGE_BYTES,
      fetch,
      error: () => refusal(500, "the request could not be handled"),
    });
  } catch (error) {
    throw invalid(
      `cannot listen on ${hostname}:${port}: ${messageOf(error)}`,
      "choose another address with --http",
    );
  }
}
