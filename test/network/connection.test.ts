import { expect, test } from "bun:test";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { until } from "../../lab/index.ts";
import { eachLab } from "../support/lab.ts";
import { newerHooks } from "../support/newer-zabbix.ts";
import { product, scratch, variables } from "../support/product.ts";
import { newerZabbix, startProxy } from "../support/proxy.ts";

const serve = (options) => Bun.serve({ hostname: "127.0.0.1", port: 0, ...options });
const dropHeader = { onRequest: ({ headers }) => void delete headers.authorization };
const reporting = (version) => ({
  onReply(reply, { method }) {
    if (method === "apiinfo.version") reply.result = version;
  },
});

eachLab("connection", {}, (lab) => {
  const through = ({ url }, env) => product({ url: String(url), token: lab.token }, env);
  const forward = (request) =>
    fetch(`${lab.url}/api_jsonrpc.php`, {
      method: "POST",
      headers: request.headers,
      body: request.body,
    });

  function withProfile(url, settings, files = {}) {
    const user = product({ token: lab.token });
    mkdirSync(user.configDir);
    const config = `[profiles.p]\nurl = "${url}"\n${settings}`;
    for (const [name, text] of Object.entries({ ...files, "config.toml": config }))
      writeFileSync(join(user.configDir, name), text);
    return user;
  }

  test("any address copied from the browser works", async () => {
    for (const path of [
      "",
      "/",
      "/api_jsonrpc.php",
      "/zabbix.php?action=problem.view#top",
      "/index.php",
    ]) {
      expect(
        (await through({ url: lab.url + path }).cli("host list")).meta.zabbix_version,
      ).toStartWith(lab.version);
    }
    expect((await through({ url: `${lab.url}/zabbix/` }).cli("host list")).error).toMatchObject({
      message: expect.stringContaining(`${lab.url}/zabbix/api_jsonrpc.php`),
      suggestion: `try ${lab.url} as the URL`,
    });
  });

  const takesBody = test.skipIf(lab.atLeast("7.2"));

  takesBody("a dropped Authorization header is worked around", async () => {
    await using proxy = await startProxy(lab, dropHeader);
    expect((await through(proxy).cli("host list")).code).toBe(0);
  });

  takesBody("HTTP Basic in front is separate from the token", async () => {
    const challenge = { status: 401, headers: { "www-authenticate": 'Basic realm="x"' } };
    await using proxy = await startProxy(lab, {
      onRequest: ({ headers }) =>
        headers.authorization === `Basic ${btoa("gate:open sesame")}` &&
        headers["x-site"] === "riga"
          ? undefined
          : challenge,
    });
    expect((await through(proxy).cli("host list")).error.message).toContain("asks for HTTP Basic");
    const user = withProfile(
      proxy.url,
      'basic_user = "gate"\nbasic_password_file = "pw"\nheaders = { X-Site = "riga" }',
      { pw: "open sesame\n" },
    );
    expect((await user.cli("host list")).code).toBe(0);
  });

  test("bad, expired and role-denied tokens are told apart", async () => {
    const roleid = await lab.create("role", {
      name: "No API",
      type: 1,
      rules: { "api.access": 0 },
    });
    const denied = await lab.createUser({ username: "no-api", roleid });
    const run = (token, command = "host list") => product({ url: lab.url, token }).cli(command);
    expect(await run("f".repeat(64))).toMatchObject({
      code: 3,
      error: { code: "AUTHENTICATION_FAILED", retryable: false },
    });
    expect((await run(await lab.createToken("1", { expires_at: 1000 }))).error.message).toContain(
      "expired",
    );
    expect((await run(denied.token)).code).toBe(6);
    expect((await run(denied.token, "doctor")).error.checks.at(-1)).toMatchObject({
      name: "role",
      status: "failed",
    });
    expect((await run("f".repeat(64), "doctor")).error.checks.at(-1)).toMatchObject({
      name: "token",
      status: "failed",
    });
  });

  test("an MCP server survives a restart of Zabbix", async () => {
    await using server = await through(lab).mcp();
    expect((await server.call("zabbix_hosts")).ok).toBe(true);
    await lab.restartWeb();
    expect((await server.call("zabbix_hosts")).ok).toBe(true);
  });

  if (!lab.atLeast("7.0")) {
    test("an upgrade in mid-session is followed", async () => {
      await using proxy = await startProxy(lab);
      await using server = await through(proxy).mcp();
      await server.call("zabbix_hosts");
      // The directory of names loads beside that answer, and its reply tells the old version.
      await until(() => proxy.inFlight === 0, "the first requests to end");
      proxy.hooks = newerHooks("7.4.0");
      // This is still 6.0 underneath, which reads the token from the body only.
      const { onCall } = proxy.hooks;
      proxy.hooks.onCall = (call, request) =>
        onCall(call, request) ??
        void Object.assign(call, { auth: request.headers.authorization?.slice(7) });
      expect((await server.call("zabbix_problems")).meta.zabbix_version).toBe("7.4.0");
    });
    return;
  }

  test("7.0 gets the token in the header, since it logs a deprecation for each one in a body", async () => {
    await using proxy = await startProxy(lab);
    await through(proxy).data("host list");
    expect(proxy.calls.filter((call) => "auth" in call)).toEqual([]);
  });

  test("a version that is too old is refused, and a newer one accepted with a warning", async () => {
    await using old = await startProxy(lab, reporting("5.4.12"));
    expect(await through(old).cli("host list")).toMatchObject({
      code: 8,
      error: { code: "UNSUPPORTED_ZABBIX_VERSION" },
    });
    await using newer = await newerZabbix(lab, "8.0.0");
    expect(await through(newer).cli("host list")).toMatchObject({
      code: 0,
      warnings: [expect.stringContaining("newer")],
    });
  });

  takesBody("6.4 is asked in its own names, with the token in the header", async () => {
    await using proxy = await startProxy(lab, reporting("6.4.21"));
    await through(proxy).cli("host get Zabbix");
    const { output } = proxy.calls.findLast(({ params }) => params.selectHostGroups).params;
    expect(output).toContain("proxy_hostid");
    expect(output).not.toContain("proxyid");
    expect(proxy.calls.filter((call) => "auth" in call)).toEqual([]);
  });

  test("from 7.2, a dropped header and a clash with HTTP Basic are named", async () => {
    await using newer = await newerZabbix(lab, "7.2.0");
    await using stripping = await startProxy(newer, dropHeader);
    expect((await through(stripping).cli("host list")).error).toMatchObject({
      message: expect.stringContaining("drops the Authorization header"),
      suggestion: expect.stringContaining("CGIPassAuth On"),
    });
    expect(
      (await withProfile(stripping.url, 'basic_user = "gate"').cli("host list")).error.message,
    ).toContain("from Zabbix 7.2");
  });

  test.each([301, 302, 307])("a %d redirect is reported and never followed", async (status) => {
    await using target = await startProxy(lab);
    await using proxy = await startProxy(lab, {
      onRequest: () => ({ status, headers: { location: `${target.url}/api_jsonrpc.php` } }),
    });
    const { code, error } = await through(proxy).cli("host list");
    expect([code, error.suggestion, target.requests]).toEqual([
      4,
      `use ${target.url} as the URL`,
      0,
    ]);
  });

  test.each([
    [
      { status: 403, body: "Forbidden", headers: { "content-type": "text/plain" } },
      "HTTP 403 (text/plain), not JSON-RPC",
    ],
    [{ status: 200, body: '<form><input type="password"></form>' }, "sign-in page"],
    [{ status: 200, body: '{"status":"fine"}' }, "not complete JSON-RPC"],
    [{ status: 500 }, "HTTP 500"],
  ])("a reply that is not JSON-RPC is called what it is (%#)", async (reply, cause) => {
    await using proxy = await startProxy(lab, { onRequest: () => reply });
    expect(await through(proxy).cli("host list")).toMatchObject({
      code: 4,
      error: { message: expect.stringContaining(cause) },
    });
    expect((await through(proxy).cli("doctor")).error.checks.at(-1).name).toBe("api version");
  });

  test("a closed port fails at doctor's connection step", async () => {
    const { error } = await through({ url: `http://127.0.0.1:${lab.closedPort}` }).cli("doctor");
    expect([error.retryable, error.checks.at(-1)]).toEqual([
      true,
      expect.objectContaining({ name: "connection" }),
    ]);
  });

  test("loopback never goes through a proxy variable", async () => {
    await using proxy = await startProxy(lab);
    expect([
      (await through(lab, { HTTP_PROXY: proxy.url }).cli("host list")).code,
      proxy.requests,
    ]).toEqual([0, 0]);
  });

  test("a refusal that came through a proxy variable says so", async () => {
    using gateway = serve({ fetch: () => new Response("no", { status: 403 }) });
    const { error } = await through(
      { url: "http://zabbix.invalid" },
      { HTTP_PROXY: gateway.url.origin },
    ).cli("host list");
    expect(error.message).toMatch(/HTTP 403.*HTTP_PROXY/);
  });

  test("an unexpected shape is an error, never zero", async () => {
    await using proxy = await startProxy(lab, {
      onReply(reply, { params }) {
        if (params.countOutput) reply.result = [];
        if (params.selectHostGroups) delete reply.result[0].hostgroups;
      },
    });
    for (const command of ["auth status", "host get Zabbix"])
      expect((await through(proxy).cli(command)).error.code).toBe("ZABBIX_API_ERROR");
  });

  test("a wrong clock is noticed", async () => {
    await using skewed = await startProxy(lab, { clockAheadSeconds: 7230 });
    const { data, warnings } = await through(skewed).cli("doctor");
    expect(data.checks.find(({ name }) => name === "clock").status).toBe("warning");
    expect(warnings.join()).not.toContain("behind");
    expect((await through(skewed).cli("host list")).warnings.join()).toContain("2h behind");
  });

  test("TLS: private and system CAs, the insecure switch, client certificates and handshakes", async () => {
    const folder = scratch();
    const issue = async (name) => {
      await Bun.$`openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=${name} -addext subjectAltName=IP:127.0.0.1 -keyout ${name}.key -out ${name}.pem`
        .cwd(folder)
        .quiet();
      const path = join(folder, `${name}.pem`);
      return {
        path,
        cert: await Bun.file(path).text(),
        key: await Bun.file(join(folder, `${name}.key`)).text(),
      };
    };
    const [server, client] = [await issue("server"), await issue("client")];
    using secure = serve({ tls: { cert: server.cert, key: server.key }, fetch: forward });
    const { error } = await through(secure).cli("doctor");
    expect([error.message, error.suggestion, error.checks.at(-1).name]).toEqual([
      expect.stringContaining("not trusted"),
      expect.stringMatching(/ca_file.*insecure/),
      "tls",
    ]);
    expect((await through(secure, variables({ CA_FILE: server.path })).cli("host list")).code).toBe(
      0,
    );
    expect((await through(secure, { SSL_CERT_FILE: server.path }).cli("host list")).code).toBe(0);
    expect(
      (
        await through(secure, {
          SSL_CERT_FILE: server.path,
          ...variables({ CA_FILE: client.path }),
        }).cli("host list")
      ).code,
    ).toBe(0);
    expect((await withProfile(secure.url, "insecure = true").cli("host list")).code).toBe(0);
    const byName = { url: `https://localhost:${secure.port}` };
    expect(
      (await through(byName, variables({ CA_FILE: server.path })).cli("host list")).error.message,
    ).toContain("another name");

    using mutual = serve({
      tls: {
        cert: server.cert,
        key: server.key,
        ca: client.cert,
        requestCert: true,
        rejectUnauthorized: true,
      },
      fetch: forward,
    });
    const files = { "ca.pem": server.cert, "me.pem": client.cert, "me.key": client.key };
    expect((await withProfile(mutual.url, 'ca_file = "ca.pem"', files).cli("host list")).code).toBe(
      4,
    );
    expect(
      (
        await withProfile(
          mutual.url,
          'ca_file = "ca.pem"\nclient_cert_file = "me.pem"\nclient_key_file = "me.key"',
          files,
        ).cli("host list")
      ).code,
    ).toBe(0);

    expect(
      (await withProfile(lab.url.replace("http", "https"), "insecure = true").cli("host list"))
        .error.message,
    ).toContain("handshake");
  });

  test("a reply that never ends is cut off", async () => {
    const megabyte = new Uint8Array(1 << 20).fill(32);
    let sent = 0;
    const body = () =>
      new ReadableStream({
        pull: (stream) => (sent++ < 400 ? stream.enqueue(megabyte) : stream.close()),
      });
    using endless = serve({ fetch: () => new Response(body()) });
    expect((await through(endless).cli("host list")).error.message).toContain("larger than 64 MiB");
  });

  test("a cancelled MCP call lets go of Zabbix, and the server goes on", async () => {
    await using proxy = await startProxy(lab);
    await using server = await through(proxy).mcp();
    await server.call("zabbix_hosts");
    const cancel = new AbortController();
    proxy.hooks.onRequest = () => cancel.abort() ?? "stall";
    const stalled = Array.from({ length: 8 }, () =>
      server.client.callTool({ name: "zabbix_hosts" }, undefined, { signal: cancel.signal }),
    );
    expect((await Promise.allSettled(stalled)).every(({ status }) => status === "rejected")).toBe(
      true,
    );
    proxy.hooks = {};
    expect((await server.call("zabbix_hosts")).ok).toBe(true);
  });
});
