import { afterAll, beforeAll, describe, expect, spyOn, test } from "bun:test";
import { connect } from "node:net";
import { join } from "node:path";
import { until } from "../../lab/index.ts";
import { Runtime } from "../../src/execute/runtime.ts";
import { sharedDoor } from "../../src/mcp/http/door.ts";
import { refuseForeign, refuseStranger } from "../../src/mcp/http/guards.ts";
import { planListener } from "../../src/mcp/http/listener.ts";
import { serveHttp, TIMEOUTS } from "../../src/mcp/http/serve.ts";
import { toolsFor } from "../../src/mcp/tools.ts";
import { product, variables } from "../support/product.ts";
import { emptyZabbix, events, httpClient, httpServer, post, request, toolCall } from "./support.ts";

const BEARER = "a-bearer-token-for-tests";
const MIB = 1024 * 1024;
const ping = request(1, "ping");
const zabbix = emptyZabbix();
const user = product(zabbix);
afterAll(() => zabbix[Symbol.asyncDispose]());

describe("starting", () => {
  test.each([
    ["--http :8000 --read-only", "not a loopback address"],
    [`--http 0.0.0.0:8000 --bearer-token ${BEARER}`, "not a loopback address"],
    ["--http [::]:8000 --read-only", "not a loopback address"],
    ["--http 0:8000 --read-only", "not a loopback address"],
    ["--http 127.0.0.1.example.com:8000 --read-only", "not a loopback address"],
    ["--http :8000 --allow-remote --read-only", "--allow-remote needs a bearer token"],
    ["--http 127.0.0.1:0", "a server that can write needs a bearer token"],
    ["--http 127.0.0.1:0 --bearer-token=", "a server that can write needs a bearer token"],
    ["--http 127.0.0.1:0 --bearer-token pässword", "printable ASCII"],
    [`--http 127.0.0.1:0 --bearer-token ${zabbix.token}`, "is a Zabbix credential"],
    ["--http 127.0.0.1 --read-only", "HOST:PORT"],
    ["--http 127.0.0.1:70000 --read-only", "HOST:PORT"],
    ["--http 0 --read-only --trusted-origin *", "is not an origin"],
    ["--http 0 --read-only --trusted-origin https://a.example.com/page", "is not an origin"],
    ["--allow-remote", "only with --http"],
    ["--caller-tokens", "only with --http"],
    ["--http 0 --bearer-token secret", "can be guessed"],
    [`--http 0 --caller-tokens --bearer-token ${BEARER}`, "no shared bearer token"],
  ])("mcp %s is refused", async (args, reason) => {
    const { code, stdout, stderr } = await user.cli(`mcp ${args}`);
    expect(stderr).toContain(reason);
    expect([code, stdout]).toEqual([2, ""]);
  });

  test.each([
    ["8000", "127.0.0.1"],
    ["localhost:8000", "127.0.0.1"],
    ["127.0.0.2:8000", "127.0.0.2"],
    ["[::1]:8000", "[::1]"],
  ])("%s is loopback", (address, hostname) => {
    expect(planListener({ address, canWrite: false })).toMatchObject({
      hostname,
      port: 8000,
      isLoopback: true,
    });
  });

  test("a port in use is an error, not shared", async () => {
    await using first = await httpServer(user, ["--read-only"]);
    const second = await user.cli(`mcp --read-only --http ${new URL(first.url).host}`);
    expect([second.code, second.stderr]).toEqual([2, expect.stringContaining("cannot listen")]);
  });

  test("introspection does not open a port with nothing behind it", async () => {
    const { code } = await product({}, variables({ INTROSPECTION: "1" })).cli(
      "mcp --read-only --http 0",
    );
    expect(code).toBe(3);
  });
});

describe("a server with a bearer token", () => {
  const TRUSTED = "https://console.example.com";
  let server: Awaited<ReturnType<typeof httpServer>>;
  const send = (headers = {}, message = ping) =>
    post(server.url, message, { headers: { authorization: `Bearer ${BEARER}`, ...headers } });

  beforeAll(async () => {
    server = await httpServer(
      user,
      ["--trusted-origin", TRUSTED],
      variables({ BEARER_TOKEN: BEARER }),
    );
  });
  afterAll(() => server[Symbol.asyncDispose]());

  test("serves the official client", async () => {
    await using client = await httpClient(server.url, BEARER);
    const { structuredContent } = await client.callTool({ name: "zabbix_hosts" });
    expect(structuredContent).toMatchObject({ ok: true, data: [] });
  });

  test("keeps no session, and keeps apart clients that use the same id", async () => {
    const responses = await Promise.all([
      send({}, request(1, "tools/list")),
      send({}, toolCall(1, "zabbix_hosts")),
    ]);
    expect(responses.map(({ headers }) => headers.get("mcp-session-id"))).toEqual([null, null]);
    const [[listed], [called]] = await Promise.all(responses.map(events));
    expect(listed.result.tools.length).toBeGreaterThan(0);
    expect(called.result.structuredContent.ok).toBe(true);
  });

  test.each([
    "",
    "Bearer",
    BEARER,
    `Basic ${BEARER}`,
    `Bearer ${BEARER}x`,
    "Bearer a",
    `Bearer ${zabbix.token}`,
  ])("refuses the authorization '%s'", async (authorization) => {
    const { status, headers } = await send({ authorization });
    expect([status, headers.get("www-authenticate")]).toEqual([401, "Bearer"]);
  });

  test.each([
    [{ origin: "https://other.example.com" }, 403],
    [{ origin: `${TRUSTED}.example.net` }, 403],
    [{ origin: "http://localhost:1" }, 403],
    [{ origin: "null" }, 403],
    [{ host: "other.example.com" }, 403],
    [{ host: "127.0.0.1.example.com" }, 403],
    [{ host: "other.example.com", origin: "http://other.example.com" }, 403],
    [{ host: "localhost:9000", origin: "http://localhost:9000" }, 200],
    [{ host: "console.example.com" }, 200],
    [{ origin: TRUSTED }, 200],
    [{ "content-type": "text/plain" }, 415],
  ])("answers %j with %i", async (headers, status) => {
    expect((await send(headers)).status).toBe(status);
  });

  test("lets a browser through for a trusted origin only", async () => {
    const preflight = (origin) => fetch(server.url, { method: "OPTIONS", headers: { origin } });
    expect((await preflight(TRUSTED)).headers.get("access-control-allow-origin")).toBe(TRUSTED);
    expect(
      (await preflight("https://other.example.com")).headers.get("access-control-allow-origin"),
    ).toBeNull();
  });

  test("takes 4 MiB and no more, with a length or in chunks", async () => {
    const headers = { authorization: `Bearer ${BEARER}` };
    const padded = (size) => JSON.stringify(ping).padEnd(size);
    const status = async (body) =>
      (await post(server.url, null, { headers, body, keepalive: false })).status;
    expect(await status(padded(4 * MIB))).toBe(200);
    expect(await status(padded(4 * MIB + 1))).toBe(413);
    expect(
      await status(new Blob([padded(5 * MIB)]).stream().pipeThrough(new TransformStream())),
    ).toBe(413);
    expect(await status("{")).toBe(400);
  });

  test("has a health endpoint that needs no token, and nothing else but POST /mcp", async () => {
    expect(await (await fetch(new URL("/healthz", server.url))).json()).toEqual({ ok: true });
    expect((await fetch(new URL("/", server.url))).status).toBe(404);
    expect(
      (await fetch(server.url, { headers: { authorization: `Bearer ${BEARER}` } })).status,
    ).toBe(405);
  });
});

test("a server that started without a bearer token never becomes writable", async () => {
  const operator = product({ token: zabbix.token });
  const allowWrite = (value) =>
    Bun.write(
      join(operator.configDir, "config.toml"),
      `allow_write = ${value}\n[profiles.prod]\nurl = "${zabbix.url}"\nscopes = ["maintenance"]\n`,
    );
  await allowWrite(false);
  await using server = await httpServer(operator);
  await allowWrite(true);
  await using client = await httpClient(server.url);
  const names = (await client.listTools()).tools.map(({ name }) => name);
  expect([names.includes("zabbix_plan_create"), names.includes("zabbix_write")]).toEqual([
    true,
    false,
  ]);
  await expect(client.callTool({ name: "zabbix_write" })).rejects.toThrow(
    "there is no tool 'zabbix_write'",
  );
  expect((await operator.cli("mcp --http 0")).stderr).toContain("needs a bearer token");
});

describe("the guards", () => {
  const remote = planListener({
    address: ":8000",
    allowRemote: true,
    bearerToken: BEARER,
    canWrite: true,
  });
  const withHeaders = (headers) => ({ headers: new Headers(headers) });

  test("of a remote server accept any name, and still no foreign page", () => {
    const host = "mcp.example.com";
    expect(refuseForeign(withHeaders({ host }), remote)).toBeUndefined();
    expect(refuseForeign(withHeaders({ host, origin: `http://${host}` }), remote)?.status).toBe(
      403,
    );
  });

  test("compare a token of any length in constant time", () => {
    using compare = spyOn(crypto, "timingSafeEqual");
    expect(refuseStranger(withHeaders({ authorization: "Bearer x" }), remote)?.status).toBe(401);
    expect(compare.mock.calls.flat().map(({ length }) => length)).toEqual([32, 32]);
  });
});

describe.concurrent("a call in progress", () => {
  test("is cancelled when its client disconnects", async () => {
    await using slow = emptyZabbix({ stalls: true });
    await using server = await httpServer(product(slow), ["--read-only", "--timeout", "1h"]);
    const client = new AbortController();
    const answer = events(
      post(server.url, toolCall(1, "zabbix_hosts"), { signal: client.signal }),
    ).catch(() => "gone");
    await until(() => slow.seen.held, "the call to reach Zabbix");
    client.abort();
    await until(() => slow.seen.dropped, "the request to Zabbix to be dropped");
    expect(await answer).toBe("gone");
  });

  test("is finished after SIGTERM, while new connections are refused", async () => {
    await using slow = emptyZabbix({ stalls: true });
    await using server = await httpServer(product(slow), ["--read-only"]);
    const answer = events(post(server.url, toolCall(1, "zabbix_hosts")));
    await until(() => slow.seen.held, "the call to reach Zabbix");
    server.child.kill("SIGTERM");
    const isRefused = () =>
      fetch(new URL("/healthz", server.url), { keepalive: false }).then(
        () => false,
        () => true,
      );
    await until(isRefused, "the port to close");
    slow.release();
    expect((await answer)[0].result.structuredContent.ok).toBe(true);
    expect(await server.child.exited).toBe(0);
  });
});

/** The server in this process, with shorter timeouts or tools of the test's own. */
function inProcess(target, timeouts, tools?) {
  const runtime = new Runtime({ env: product(target).env() });
  const listener = planListener({ address: "0", canWrite: false });
  const server = serveHttp(runtime, {
    tools: tools ?? toolsFor(runtime, { readOnly: true }),
    listener,
    door: sharedDoor(runtime.credential, listener),
    timeouts: { ...TIMEOUTS, ...timeouts },
  });
  return { ...server, [Symbol.asyncDispose]: server.stop };
}

/** Sends the start of a request, and returns what came back by the time that the server hung up. */
async function unfinished(url, start) {
  const socket = connect(Number(new URL(url).port), "127.0.0.1");
  let reply = "";
  socket.on("data", (data) => (reply += data)).on("error", () => {});
  socket.write(start);
  await new Promise((resolve) => socket.once("close", resolve));
  return reply;
}

describe.concurrent("timeouts", () => {
  const HEAD = "POST /mcp HTTP/1.1\r\nHost: localhost\r\n";

  test("drop a connection that never finishes its headers", async () => {
    await using server = inProcess(zabbix, { idleSeconds: 1 });
    expect(await unfinished(server.url, HEAD)).not.toContain("200");
  });

  test("refuse a body that never finishes", async () => {
    await using server = inProcess(zabbix, { bodySeconds: 0.1, idleSeconds: 5 });
    const headers =
      "Accept: application/json, text/event-stream\r\nContent-Type: application/json\r\n";
    expect(
      await unfinished(server.url, `${HEAD}${headers}Content-Length: 99\r\n\r\n{`),
    ).toStartWith("HTTP/1.1 408");
  });

  test("let a call outlast the idle limit, and end it with TIMEOUT at its own", async () => {
    await using slow = emptyZabbix({ stalls: true });
    await using server = inProcess(slow, { idleSeconds: 5, callSeconds: 10 });
    const [{ result }] = await events(post(server.url, toolCall(1, "zabbix_hosts")));
    expect(result.structuredContent.error).toMatchObject({ code: "TIMEOUT", retryable: true });
  });

  test("answer a call that outlasts a stop", async () => {
    await using slow = emptyZabbix({ stalls: true });
    const server = inProcess(slow, { drainSeconds: 0.1 });
    const answer = events(post(server.url, toolCall(1, "zabbix_hosts")));
    await until(() => slow.seen.held, "the call to reach Zabbix");
    await server.stop();
    expect((await answer)[0].result.structuredContent.error.code).toBe("TIMEOUT");
  });
});

test("progress reaches the client while the call still runs", async () => {
  const heard = Promise.withResolvers();
  const tool = {
    listing: { name: "slow", inputSchema: { type: "object" } },
    async call(_input, { progress }) {
      progress("Reading", 1, 2);
      return { envelope: { ok: true, data: await heard.promise } };
    },
  };
  await using server = inProcess(zabbix, {}, [tool]);
  await using client = await httpClient(server.url);
  const { structuredContent } = await client.callTool({ name: "slow" }, undefined, {
    onprogress: heard.resolve,
  });
  expect(structuredContent.data).toEqual({ progress: 1, message: "Reading (1 of 2)" });
});
