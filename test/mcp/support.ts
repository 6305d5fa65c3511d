import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { BINARY } from "../support/product.ts";

export const request = (id, method, params?) => ({ jsonrpc: "2.0", id, method, params });
export const toolCall = (id, name, input = {}) =>
  request(id, "tools/call", { name, arguments: input });

const nothing = (params) => (params?.countOutput ? "0" : []);

/** A Zabbix on loopback with no hosts. While `stalls`, it holds each request until `release()`, or until it is dropped. */
export function emptyZabbix({ stalls = false } = {}) {
  const gate = Promise.withResolvers();
  const seen = { held: 0, dropped: 0 };
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    async fetch(incoming) {
      const body = await incoming.json();
      const calls = [body].flat();
      const isQuestion = ({ method, params }) =>
        method === "host.get" && params.sortfield !== "hostid";
      if (stalls && calls.some(isQuestion)) {
        seen.held++;
        incoming.signal.addEventListener("abort", () => seen.dropped++);
        await gate.promise;
      }
      const replies = calls.map(({ id, method, params }) => ({
        jsonrpc: "2.0",
        id,
        result: method === "apiinfo.version" ? "7.0.0" : nothing(params),
      }));
      return Response.json(Array.isArray(body) ? replies : replies[0]);
    },
  });
  return {
    url: server.url.origin,
    token: "0123456789abcdef".repeat(4),
    seen,
    release: gate.resolve,
    [Symbol.asyncDispose]: () => void server.stop(true),
  };
}

/** The binary serving HTTP on a free loopback port. Use with `await using`. */
export async function httpServer(user, args = [], env = {}) {
  const child = Bun.spawn([BINARY, "mcp", "--http", "127.0.0.1:0", ...args], {
    env: user.env(env),
    stderr: "pipe",
  });
  let said = "";
  const spoke = Promise.withResolvers();
  const listen = async () => {
    for await (const text of child.stderr.pipeThrough(new TextDecoderStream())) {
      said += text;
      spoke.resolve();
    }
  };
  await Promise.race([spoke.promise, listen()]);
  const url = said.match(/^Serving MCP at (\S+)/)?.[1];
  if (!url) throw new Error(`The server did not start: ${said}`);
  return { url, child, log: () => said, [Symbol.asyncDispose]: () => child[Symbol.asyncDispose]() };
}

export const post = (url, message, { headers = {}, ...options } = {}) =>
  fetch(url, {
    method: "POST",
    headers: {
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      ...headers,
    },
    body: JSON.stringify(message),
    ...options,
  });

/** The messages in a response's event stream. */
export const events = async (response) =>
  [...(await (await response).text()).matchAll(/^data: (.+)$/gm)].map(([, data]) =>
    JSON.parse(data),
  );

export async function httpClient(url, bearerToken?) {
  const client = new Client({ name: "test", version: "0" });
  const headers = bearerToken ? { authorization: `Bearer ${bearerToken}` } : {};
  await client.connect(
    new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }),
  );
  return Object.assign(client, { [Symbol.asyncDispose]: () => client.close() });
}
