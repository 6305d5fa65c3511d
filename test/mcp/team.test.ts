// `mcp --http --caller-tokens`. The benchmark makes the long run, with 200 users.
import { afterAll, beforeAll, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { Runtime } from "../../src/execute/runtime.ts";
import { Callers, LIMITS } from "../../src/mcp/http/callers.ts";
import { planListener } from "../../src/mcp/http/listener.ts";
import { serveHttp } from "../../src/mcp/http/serve.ts";
import { toolsFor } from "../../src/mcp/tools.ts";
import { eachLab } from "../support/lab.ts";
import { product } from "../support/product.ts";
import { startProxy } from "../support/proxy.ts";
import { events, httpClient, httpServer, post, request, toolCall } from "./support.ts";

const NAMES = ["u1", "u2", "u3", "u4"];
const as = (token) => ({ headers: { authorization: `Bearer ${token}` } });

eachLab("mcp-team", {}, (lab) => {
  const users = {};
  const machine = product({
    get url() {
      return lab.url;
    },
  });
  let server;
  const call = async (name, tool, input, url = server.url) => {
    const [reply] = await events(post(url, toolCall(1, tool, input), as(users[name].token)));
    return reply.result.structuredContent;
  };
  const silence = (name) => ({
    operation: "maintenance.create",
    params: { hosts: [`${name}-host`], for: "1h" },
  });

  beforeAll(async () => {
    for (const name of NAMES) {
      const { hostid } = await lab.createHost({ host: `${name}-host`, groups: [`${name}-group`] });
      const rights = { [`${name}-group`]: name === "u4" ? "read" : "write" };
      users[name] = {
        hostid,
        ...(await lab.createUser({ username: name, type: "admin", rights })),
      };
    }
    server = await httpServer(machine, ["--caller-tokens"]);
  });
  afterAll(() => server[Symbol.asyncDispose]());

  function inProcess(limits, url = lab.url) {
    const runtime = new Runtime({ env: product({ url }).env() });
    const listener = planListener({ address: "0", callerTokens: true, canWrite: false });
    const door = new Callers(runtime, { ...LIMITS, ...limits });
    const own = serveHttp(runtime, {
      tools: toolsFor(runtime, { readOnly: true }),
      listener,
      door,
    });
    return { ...own, [Symbol.asyncDispose]: own.stop };
  }

  test.each([[undefined], ["nonsense"], ["0".repeat(64)]])("the token %s is 401", async (token) => {
    const response = await post(server.url, request(1, "ping"), token && as(token));
    expect(response.status).toBe(401);
    expect(response.headers.get("www-authenticate")).toBe("Bearer");
  });

  test("callers at once see their own hosts, and no trace of anyone else's", async () => {
    const sessions = NAMES.map(async (name) => {
      await using client = await httpClient(server.url, users[name].token);
      const ask = async (tool, input) =>
        (await client.callTool({ name: tool, arguments: input })).structuredContent;
      expect((await ask("zabbix_hosts", {})).data).toMatchObject([{ host: `${name}-host` }]);
      const others = NAMES.filter((other) => other !== name);
      const answers = [
        await ask("zabbix_host_status", { host: "host" }),
        await ask("zabbix_problems", { group: "absent" }),
        await ask("zabbix_list", { kind: "groups" }),
        await ask("zabbix_host_status", { host: users[others[0]].hostid }),
      ];
      expect(answers[0].data.host).toBe(`${name}-host`);
      expect(answers[3].error.code).toBe("HOST_NOT_FOUND");
      for (const other of others) expect(JSON.stringify(answers)).not.toContain(`${other}-`);
    });
    await Promise.all(sessions);
  });

  test("a change is its user's in both audit logs, and no one else can see or undo it", async () => {
    const { plan_id, status } = (await call("u1", "zabbix_write", silence("u1"))).data;
    expect(status).toBe("applied");
    const filter = { userid: users.u1.userid };
    expect(await lab.rpc("auditlog.get", { filter, output: ["resourcename"] })).not.toEqual([]);
    expect(await machine.data("audit list")).toMatchObject([{ plan_id, zabbix_user: "u1" }]);

    const undo = { operation: "undo", params: { plan_id } };
    expect((await call("u2", "zabbix_plan_status", { plan_id })).error.code).toBe("PLAN_NOT_FOUND");
    expect((await call("u2", "zabbix_write", undo)).error.code).toBe("PLAN_NOT_FOUND");
    expect((await call("u2", "zabbix_list", { kind: "changes" })).data).toEqual([]);
    expect((await call("u1", "zabbix_list", { kind: "changes" })).data).toMatchObject([
      { plan_id },
    ]);

    // Another process on the same state folder knows the plan.
    await using second = await httpServer(machine, ["--caller-tokens"]);
    const undone = await Promise.all(
      [server, second].map(({ url }) => call("u1", "zabbix_write", undo, url)),
    );
    expect(undone.filter(({ ok }) => ok)).toHaveLength(1);
  });

  test("Zabbix decides what a caller may change", async () => {
    expect((await call("u4", "zabbix_write", silence("u4"))).error.code).toBe("PERMISSION_DENIED");
  });

  test("a plan that needs a person is applied from that person's own machine", async () => {
    const { hostid } = await lab.createHost({ host: "u3-old", groups: ["u3-group"] });
    const params = { method: "host.delete", params: [hostid] };
    const { error } = await call("u3", "zabbix_write", { operation: "api.call", params });
    expect(error.code).toBe("APPROVAL_REQUIRED");
    const words = await Bun.$`sh -c ${`printf '%s\\n' ${error.approve_command}`}`.text();
    const args = [...words.trim().split("\n").slice(1), "--yes", "--confirm", "u3-old"];
    const laptop = product({ url: lab.url, token: users.u3.token });
    expect((await laptop.data(args)).status).toBe("applied");
    expect(await lab.rpc("host.get", { hostids: hostid })).toEqual([]);
  });

  test("a revoked token is 401 at once, whatever it asks, and harms no one else", async () => {
    const messages = [
      toolCall(1, "zabbix_hosts"),
      toolCall(1, "zabbix_list", { kind: "changes" }),
      request(1, "tools/list"),
    ];
    for (const message of messages) {
      const token = await lab.createToken(users.u2.userid, { name: "brief" });
      expect(await events(post(server.url, message, as(token)))).toHaveLength(1);
      const [{ tokenid }] = await lab.rpc("token.get", { filter: { name: "brief" } });
      await lab.rpc("token.delete", [tokenid]);
      expect((await post(server.url, message, as(token))).status).toBe(401);
      expect((await call("u2", "zabbix_hosts", {})).ok).toBe(true);
    }
  });

  test("a known caller's read costs no more requests than with a shared token", async () => {
    await using proxy = await startProxy(lab);
    await using own = inProcess({}, proxy.url);
    await call("u1", "zabbix_maintenance_list", {}, own.url);
    const before = proxy.requests;
    await call("u1", "zabbix_maintenance_list", {}, own.url);
    expect(proxy.requests - before).toBe(1);
  });

  test("past the rate, a user gets 429 with any token, and others do not", async () => {
    await using own = inProcess({ requestsPerMinute: 2 });
    const ping = (token) => post(own.url, request(1, "ping"), as(token));
    for (const _ of [1, 2]) expect((await ping(users.u1.token)).status).toBe(200);
    const refused = await ping(await lab.createToken(users.u1.userid));
    expect(refused.status).toBe(429);
    expect(Number(refused.headers.get("retry-after"))).toBeWithin(1, 31);
    expect((await ping(users.u2.token)).status).toBe(200);
  });

  test("bad tokens stop reaching Zabbix, and a dropped session is made again", async () => {
    await using proxy = await startProxy(lab);
    await using own = inProcess({ badTokensPerMinute: 2, sessions: 1 }, proxy.url);
    const ping = async (token) => (await post(own.url, request(1, "ping"), as(token))).status;
    for (const name of ["u1", "u2", "u1"]) expect(await ping(users[name].token)).toBe(200);
    for (const digit of "12") expect(await ping(digit.repeat(64))).toBe(401);
    const before = proxy.requests;
    expect(await ping("3".repeat(64))).toBe(429);
    expect(proxy.requests).toBe(before);
    expect(await ping(users.u1.token)).toBe(200);
  });

  test("each call is logged by user, and no token or argument is logged or stored", async () => {
    await call("u2", "zabbix_hosts", { search: "private-words" });
    await lab.until(() => /user="u2" tool=zabbix_hosts outcome=ok ms=\d+/.test(server.log()), "it");
    expect(server.log()).not.toContain("private-words");
    const files = new Bun.Glob("**/*").scanSync({ cwd: machine.home, absolute: true, dot: true });
    const written = [
      server.log(),
      ...[...files].map((path) => readFileSync(path, "latin1")),
    ].join();
    for (const { token } of Object.values(users)) expect(written).not.toContain(token);
  });
});
