import { describe, expect, test } from "bun:test";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { until } from "../../lab/index.ts";
import { BINARY, product, variables } from "../support/product.ts";
import { emptyZabbix, request, toolCall } from "./support.ts";

const line = (message) => `${typeof message === "string" ? message : JSON.stringify(message)}\n`;
const inspected = product({}, variables({ INTROSPECTION: "1" }));

/** Sends everything, ends the input and returns the replies. */
async function converse(user, ...messages) {
  const { code, stdout, stderr } = await user.cli("mcp", { stdin: messages.map(line).join("") });
  expect([code, stderr]).toEqual([0, ""]);
  return stdout.split("\n").filter(Boolean).map(JSON.parse);
}

/** A server with a call that Zabbix is holding. */
async function busyServer(script = 'exec "$@"') {
  const zabbix = emptyZabbix({ stalls: true });
  const child = spawn(
    "/bin/bash",
    ["--norc", "-c", script, "bash", BINARY, "mcp", "--timeout", "1h"],
    {
      env: product(zabbix).env(),
    },
  );
  const exit = once(child, "close");
  const replies = [];
  let stderr = "";
  createInterface(child.stdout).on("line", (text) => replies.push(JSON.parse(text)));
  child.stderr.on("data", (data) => (stderr += data));
  child.stdin.write(line(toolCall(1, "zabbix_hosts")));
  await until(() => zabbix.seen.held, "the call to reach Zabbix");
  return {
    zabbix,
    child,
    ending: async () => ({ code: (await exit)[0], stderr, ids: replies.map(({ id }) => id) }),
    [Symbol.asyncDispose]: () => (child.kill("SIGKILL") || true) && zabbix[Symbol.asyncDispose](),
  };
}

describe.concurrent("a bad message is answered, and the next one served", () => {
  test.each([
    ["text", "hello", null, -32700],
    ["half a message", '{"jsonrpc":"2.0","id":7,"meth', null, -32700],
    ["null", "null", null, -32600],
    ["a batch", [request(7, "ping")], null, -32600],
    ["no version", { id: 7, method: "ping" }, 7, -32600],
    ["an id that is an object", request({}, "ping"), null, -32600],
    ["over 4 MiB", toolCall(7, "zabbix_resolve", { text: "x".repeat(5 << 20) }), null, -32600],
    ["an unknown method", request(7, "hosts/list"), 7, -32601],
    ["an unknown tool", toolCall(7, "zabbix_nothing"), 7, -32602],
    ["a call without a name", request(7, "tools/call", {}), 7, -32602],
    ["an unknown prompt", request(7, "prompts/get", { name: "nothing" }), 7, -32602],
  ])("%s", async (_name, message, id, code) => {
    const replies = await converse(inspected, message, "", request(8, "ping"));
    expect(replies.find((reply) => reply.error)).toMatchObject({ id, error: { code } });
    expect(replies.filter((reply) => reply.result)).toEqual([
      { jsonrpc: "2.0", id: 8, result: {} },
    ]);
  });
});

test("lines may end in CRLF, and the last in nothing", async () => {
  const stdin = [1, 2].map((id) => JSON.stringify(request(id, "ping"))).join("\r\n");
  expect((await inspected.cli("mcp", { stdin })).stdout.match(/"result"/g)).toHaveLength(2);
});

test("many large replies at once arrive whole", async () => {
  const ids = Array.from({ length: 300 }, (_, id) => id);
  const replies = await converse(inspected, ...ids.map((id) => request(id, "tools/list")));
  expect(replies.map(({ id }) => id)).toEqual(ids);
});

describe.concurrent("with a call in progress", () => {
  test("the end of input waits for its answer", async () => {
    await using server = await busyServer();
    await new Promise((resolve) => server.child.stdin.end(line(request(2, "ping")), resolve));
    await once(server.child.stdout, "data");
    server.zabbix.release();
    expect(await server.ending()).toEqual({ code: 0, stderr: "", ids: [2, 1] });
  });

  test("a cancellation drops the request to Zabbix, and leaves nothing to wait for", async () => {
    await using server = await busyServer();
    server.child.stdin.write(line(request(undefined, "notifications/cancelled", { requestId: 1 })));
    await until(() => server.zabbix.seen.dropped, "the request to be dropped");
    server.child.stdin.end();
    expect(await server.ending()).toEqual({ code: 0, stderr: "", ids: [] });
  });

  test("a closed output ends the server quietly, though its input stays open", async () => {
    await using server = await busyServer('exec > >(:); wait $!; exec "$@"');
    server.child.stdin.write(line(request(2, "ping")));
    expect(await server.ending()).toEqual({ code: 0, stderr: "", ids: [] });
  });

  test("SIGTERM ends it", async () => {
    await using server = await busyServer();
    server.child.kill("SIGTERM");
    expect(await server.ending()).toEqual({ code: 0, stderr: "", ids: [] });
  });
});

describe("without a connection", () => {
  test("introspection lists the tools, and a call says what is missing", async () => {
    await using server = await inspected.mcp();
    expect((await server.client.listTools()).tools.length).toBeGreaterThan(0);
    expect((await server.call("zabbix_problems")).error.code).toBe("NO_PROFILE");
  });

  test.each([
    [{}],
    [{ INTROSPECTION: "1", URL: "http://127.0.0.1:1" }],
    [{ INTROSPECTION: "1", TOKEN: "a-token-alone" }],
    [{ INTROSPECTION: "1", PROFILE: "prod" }],
  ])("the server does not start with %j", async (settings) => {
    const { code, stdout } = await product({}, variables(settings)).cli("mcp");
    expect([code, stdout]).toEqual([3, ""]);
  });
});
