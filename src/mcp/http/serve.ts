import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import { invalid, messageOf } from "../../core/errors.ts";
import type { Runtime } from "../../execute/runtime.ts";
import type { Tool } from "../listing.ts";
import { createServer, MAX_MESSAGE_BYTES } from "../server.ts";
import { refusal, refuseForeign, refuseStranger } from "./guards.ts";
import type { Listener } from "./listener.ts";

export const TIMEOUTS = {
  /** A connection on which nothing moves. A call in progress sends a comment line often enough to outlast it. */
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

/** Stateless: each request gets a protocol server of its own, and all share the runtime's connection to Zabbix. */
export function serveHttp(
  runtime: Runtime,
  tools: Tool[],
  listener: Listener,
  timeouts = TIMEOUTS,
): HttpServer {
  const calls = new Set<AbortController>();

  async function timed<Value>(work: (signal: AbortSignal) => Promise<Value>): Promise<Value> {
    const call = new AbortController();
    const timer = setTimeout(() => call.abort(), timeouts.callSeconds * 1000);
    calls.add(call);
    return work(call.signal).finally(() => {
      clearTimeout(timer);
      calls.delete(call);
    });
  }

  const timedTools = tools.map(
    (tool): Tool => ({
      ...tool,
      call: (input, caller) =>
        timed((signal) =>
          tool.call(input, { ...caller, signal: AbortSignal.any([signal, caller.signal]) }),
        ),
    }),
  );

  async function exchange(request: Request): Promise<Response> {
    const server = createServer(runtime, timedTools);
    const transport = new WebStandardStreamableHTTPServerTransport({
      maxRequestBodySize: MAX_MESSAGE_BYTES,
      keepAliveMs: (timeouts.idleSeconds * 1000) / 6,
    });
    await server.connect(transport);
    // Closing the server cancels its calls.
    request.signal.addEventListener("abort", () => server.close());
    const response = await within(timeouts.bodySeconds, transport.handleRequest(request));
    if (response) return response;
    await server.close();
    return refusal(408, `the request did not arrive within ${timeouts.bodySeconds} s`, {
      connection: "close",
    });
  }

  function route(request: Request): Response | Promise<Response> {
    const path = URL.parse(request.url, "http://localhost")?.pathname;
    if (path === "/healthz") return Response.json({ ok: true });
    if (path !== "/mcp") return refusal(404, "the MCP endpoint is /mcp");
    // A browser asks this without credentials.
    if (request.method === "OPTIONS")
      return new Response(null, { status: 204, headers: PREFLIGHT });
    const stranger = refuseStranger(request, listener);
    if (stranger) return stranger;
    if (request.method !== "POST")
      return refusal(405, "this server is stateless: use POST", { allow: "POST" });
    return exchange(request);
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
      // The transport refuses past the limit, with a reason. This bounds what is read and dropped after that.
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
