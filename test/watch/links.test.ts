// Breaks each link in turn, on hosts with the official templates, a real agent and a real proxy.
import { beforeAll, expect, setDefaultTimeout, test } from "bun:test";
import { PROXY_NAME, TEMPLATES } from "../../lab/index.ts";
import { eachLab } from "../support/lab.ts";
import { product } from "../support/product.ts";
import { startProxy } from "../support/proxy.ts";

setDefaultTimeout(600_000);

const STOPPED = /^The Zabbix server is stopped/;

eachLab("watch-links", { pollers: true }, (lab) => {
  const { cli, data, mcp } = product(lab);
  const hosts = {};
  let viewer;

  /** Whether a machine reports an interface's speed is no business of these tests. */
  async function stopDiscovery({ hostid }) {
    const rules = await lab.rpc("discoveryrule.get", { output: ["itemid"], hostids: hostid });
    if (rules.length > 0)
      await lab.rpc(
        "discoveryrule.update",
        rules.map(({ itemid }) => ({ itemid, status: 1 })),
      );
  }

  const causes = async (host) => (await data(`host status ${host}`)).not_watched ?? [];
  const recheck = (host) => lab.checkNow(hosts[host].hostid);

  /** Waits until the host's causes are these links and no other, and returns them. */
  async function settle(host, links) {
    let found = [];
    const isSettled = async () => {
      found = await causes(host);
      const seen = found.map(({ link }) => link);
      if (Bun.deepEquals(seen, links)) return true;
      await Bun.sleep(1000);
      throw new Error(JSON.stringify(found));
    };
    await lab.until(isSettled, `${host} to show [${links}]`, 300_000);
    return found;
  }

  const setMacro = async (host, macro, value) => {
    const [own] = await lab.rpc("usermacro.get", {
      hostids: hosts[host].hostid,
      filter: { macro },
    });
    await lab.rpc("usermacro.update", { hostmacroid: own.hostmacroid, value });
    await recheck(host);
  };

  async function aimInterface(host, target, state) {
    const { port } = lab.interfaceTo(target, state) as { port: string };
    await lab.rpc("hostinterface.update", { interfaceid: hosts[host].interfaceid, port });
    await recheck(host);
  }

  beforeAll(async () => {
    const proxyid = await lab.createLiveProxy();
    const specs = {
      linux: {
        name: "Linux one",
        agent: "up",
        templates: [TEMPLATES.linux],
        macros: { "{$MEMORY.UTIL.MAX}": "100" },
      },
      nginx: { agent: "up", templates: [TEMPLATES.nginxHttp], macros: lab.nginxMacros() },
      router: { snmp: "up", templates: [TEMPLATES.snmp] },
      remote: {
        agent: "up",
        proxyid,
        triggers: [{ name: "Gone", expression: "last(//agent.ping)=0" }],
      },
      shop: {
        agent: "up",
        triggers: [
          { name: "No traffic on {HOST.NAME}", key: "traffic", severity: "high" },
          { name: "Quiet", expression: "nodata(//traffic,1h)=1" },
        ],
      },
    };
    for (const [host, spec] of Object.entries(specs)) {
      hosts[host] = await lab.createHost({ host, ...spec });
      await stopDiscovery(hosts[host]);
    }
    for (const host of ["linux", "nginx", "router"]) await recheck(host);
    const { token } = await lab.createUser({ username: "viewer", rights: { Lab: "read" } });
    viewer = { url: lab.url, token };
  }, 300_000);

  test("sound stock hosts show nothing", async () => {
    for (const host of Object.keys(hosts)) {
      await lab.until(
        async () => (await data(`host status ${host}`)).last_data ?? host === "shop",
        "data",
      );
      expect(await settle(host, [])).toEqual([]);
    }
    const { zabbix, summary } = await data("report health --group Lab");
    expect(zabbix).toMatchObject({
      server: { running: true },
      findings: [],
      proxies: [{ name: PROXY_NAME, state: "online" }],
    });
    expect(summary).toMatchObject({ hosts: 5, causes: 0, silence_judged: true });
    expect((await data("triage --group Lab")).blind_spots).toEqual([]);
  });

  test("a stock threshold set to 90% is named, with Zabbix's reason", async () => {
    await setMacro("linux", "{$MEMORY.UTIL.MAX}", "90%");
    const [cause] = await settle("linux", ["trigger"]);
    expect(cause).toMatchObject({
      code: "bad_macro",
      triggers: 1,
      fix: expect.stringContaining("{$MEMORY.UTIL.MAX}"),
    });
    expect(cause.message).toContain("Cannot evaluate expression");
    expect((await data("host investigate linux")).findings.join()).not.toContain(
      "arriving on time",
    );
    expect(
      await data(["triggers", "list", "--search", "memory utilization", "--group", "Lab"]),
    ).toMatchObject([
      { state: "unknown", cannot_fire: true, reason: cause.message, hosts: ["Linux one"] },
    ]);
    expect((await data("triage --group Lab")).blind_spots).toMatchObject([
      { kind: "not_watched", triggers: 1 },
    ]);
    await setMacro("linux", "{$MEMORY.UTIL.MAX}", "100");
    await settle("linux", []);
  });

  test("a failing master item is one cause", async () => {
    const port = "{$NGINX.STUB_STATUS.PORT}";
    await setMacro("nginx", port, String(lab.closedPort));
    const [cause] = await settle("nginx", ["master_item"]);
    expect(cause.items).toBeGreaterThan(5);
    const { unsupported_items: rows } = await data("host investigate nginx");
    expect(rows).toHaveLength(1);
    // 6.0 does not pass the error on to the dependents.
    if (lab.atLeast("7.0")) expect(rows[0].dependents).toBeGreaterThan(5);
    await setMacro("nginx", port, lab.nginxMacros()[port]);
    // A rate needs a second value.
    await recheck("nginx");
    await settle("nginx", []);
  });

  test("a High trigger on an unsupported item cannot fire, and gives no uptime", async () => {
    const send = (value) => lab.send([{ host: "shop", key: "traffic", value }]);
    await send(0);
    await send("none");
    expect(await settle("shop", ["item"])).toMatchObject([
      // The nodata trigger on the same item can still fire.
      { code: "item_unsupported", severity: "high", triggers: 1 },
    ]);
    expect((await data("report availability --host shop")).rows).toMatchObject([
      { uptime_percent: null, cannot_fire: expect.stringContaining("not supported") },
    ]);
    await send(0);
    await settle("shop", []);
    expect((await data("report availability --host shop")).rows).toMatchObject([
      { uptime_percent: 100 },
    ]);
  });

  test("a trigger is shown and found by the name that the web UI shows", async () => {
    expect(await data(["triggers", "list", "--search", "traffic on shop"])).toMatchObject([
      { name: "No traffic on shop", triggerid: expect.any(String) },
    ]);
  });

  test("a discovery rule with an unknown key is unsupported, with the error", async () => {
    const { hostid, interfaceid } = hosts.shop;
    const rule = { hostid, interfaceid, name: "Things", key_: "no.such.key", type: 0, delay: "2s" };
    const itemid = await lab.create("discoveryrule", rule);
    await recheck("shop");
    await settle("shop", ["discovery_rule"]);
    expect(await data("discoveryrules list --group Lab --search things")).toMatchObject([
      { itemid, unsupported: true, reason: expect.stringContaining("Unsupported item key") },
    ]);
    await lab.rpc("discoveryrule.update", { itemid, key_: "vfs.fs.discovery" });
    await recheck("shop");
    await settle("shop", []);
  });

  test("a web scenario's failing step is the cause, and later steps are not silent", async () => {
    const steps = (path) => [
      { no: 1, name: "Home", url: `${lab.url}/${path}`, status_codes: "200" },
      { no: 2, name: "Cart, full", url: `${lab.url}/basic_status` },
    ];
    const scenario = {
      hostid: hosts.shop.hostid,
      name: "Buy",
      delay: "2s",
      steps: steps("missing"),
    };
    const httptestid = await lab.create("httptest", scenario);
    await lab.reloadConfig();
    const [cause] = await settle("shop", ["web_scenario"]);
    expect(cause.message).toMatch(/"Buy" fails at step 1, "Home": response code "404"/);
    expect((await data("host investigate shop")).no_data_items).toEqual([]);
    await lab.rpc("httptest.update", { httptestid, steps: steps("basic_status") });
    await lab.reloadConfig();
    await settle("shop", []);
  });

  test("a lost agent and a lost SNMP device are their interfaces, and nothing else", async () => {
    await aimInterface("linux", "agent", "down");
    await aimInterface("router", "snmp", "down");
    expect((await settle("linux", ["interface"]))[0].message).toContain(
      "Linux one through its agent",
    );
    expect((await settle("router", ["interface"]))[0].message).toContain("SNMP interface");
    expect(await data("unreachable")).toMatchObject([
      { host: "linux", via: "agent", fix: expect.stringContaining("Start the agent") },
      { host: "router", via: "snmp" },
    ]);
    await aimInterface("linux", "agent", "up");
    await aimInterface("router", "snmp", "up");
    await settle("linux", []);
    await settle("router", []);
  });

  test("a stopped proxy is named, and the finding goes when it is back", async () => {
    await lab.stopDaemon("proxy");
    // Zabbix takes minutes to give a proxy up, so its last contact is moved back.
    const silence = lab.atLeast("7.0")
      ? "update proxy_rtdata set lastaccess = lastaccess - 900, state = 1"
      : "update hosts set lastaccess = lastaccess - 900 where status = 5";
    await lab.until(async () => {
      await lab.sql(silence);
      return (await causes("remote")).length > 0;
    }, "the proxy to be missed");
    expect(await causes("remote")).toMatchObject([{ link: "proxy", triggers: 1 }]);
    expect((await data("report health")).zabbix.well).toBe(false);
    await lab.startDaemon("proxy");
    // The server rewrites a proxy's state only when it sees it change.
    await lab.restartServer();
    await settle("remote", []);
  });

  test.if(lab.atLeast("7.0"))("an outdated proxy and an empty proxy group are named", async () => {
    const proxyid = await lab.createProxy("old");
    const proxy_groupid = await lab.create("proxygroup", { name: "Nobody" });
    await lab.createHost({ host: "behind-old", groups: ["Far"], proxyid });
    await lab.createHost({ host: "in-group", groups: ["Far"], monitored_by: 2, proxy_groupid });
    const outdated = ({ result }, { method }) => {
      const old = method === "proxy.get" && result.find(({ name }) => name === "old");
      if (old)
        Object.assign(old, { state: "2", lastaccess: "1", version: "60014", compatibility: "2" });
    };
    await using stage = await startProxy(lab, { onReply: outdated });
    const far = product({ url: stage.url, token: lab.token });
    const { rows } = await far.data("report health --group Far");
    expect(rows.filter(({ link }) => link === "proxy").map(({ message }) => message)).toEqual([
      expect.stringContaining("Proxy old runs 6.0.14"),
      "Proxy group Nobody has no proxies.",
    ]);
    expect(await far.data("unreachable --group Far")).toMatchObject([
      { host: "in-group", via: "proxy" },
    ]);
  });

  test("a running server is never called stopped, and asking costs no request", async () => {
    for (const token of [lab.token, viewer.token]) {
      await using counter = await startProxy(lab);
      await using server = await product({ url: counter.url, token }).mcp();
      await server.call("zabbix_hosts");
      await server.call("zabbix_maintenance_list");
      counter.reset();
      const { meta } = await server.call("zabbix_maintenance_list");
      expect(meta.server_stopped).toBeUndefined();
      expect(counter.requests).toBe(1);
    }
  });

  test("a stopped server is said first: in reads, changes, pages, tools and doctor", async () => {
    await lab.stopDaemon("server");
    for (const command of [
      "problems list",
      "host status linux",
      "maintenance create --hosts linux --for 1h",
    ]) {
      const { warnings, meta } = await cli(command);
      expect(warnings[0]).toMatch(STOPPED);
      expect(meta.server_stopped).toBe(true);
    }
    expect(await causes("remote")).toMatchObject([{ link: "server" }]);
    expect((await cli("triage --output table")).stdout).toMatch(/^! The Zabbix server is stopped/);
    expect((await data("doctor")).checks).toContainEqual(
      expect.objectContaining({ name: "zabbix server", status: "failed" }),
    );
    await using server = await mcp();
    expect((await server.call("zabbix_triage")).data.blind_spots[0].kind).toBe("server_stopped");
  });

  test("a limited token infers it from the data's age, however old, and says so", async () => {
    for (const seconds of [600, 3 * 86_400]) {
      for (const table of ["history", "history_uint", "history_str", "history_text"])
        await lab.sql(`update ${table} set clock = clock - ${seconds}`);
      const { warnings } = await product(viewer).cli("problems list");
      expect(warnings[0]).toMatch(/^The Zabbix server seems to be stopped \(inferred/);
    }
  });

  test("a token that sees only trapper items claims nothing", async () => {
    await lab.createHost({ host: "pushed", groups: ["Pushed"], items: [{ key: "value" }] });
    const { token } = await lab.createUser({ username: "pusher", rights: { Pushed: "read" } });
    const pusher = product({ url: lab.url, token });
    expect((await pusher.cli("problems list")).meta.server_stopped).toBeUndefined();
    expect((await pusher.data("report health")).zabbix).toMatchObject({
      server: { running: null },
      nodes: null,
    });
  });

  test("a web server whose clock is fast does not make the server stopped", async () => {
    await lab.startDaemon("server");
    await using fast = await startProxy(lab, { clockAheadSeconds: 7200 });
    const { meta } = await product({ url: fast.url, token: lab.token }).cli("problems list");
    expect(meta.clock_offset_seconds).toBeGreaterThan(7000);
    expect(meta.server_stopped).toBeUndefined();
  });

  test("a crashed server stays active, and is known by its old heartbeat", async () => {
    expect((await cli("problems list")).meta.server_stopped).toBeUndefined();
    await lab.killServer();
    await lab.sql(`
      update ha_node set lastaccess = lastaccess - 600;
      update history set clock = clock - 600;
      update history_uint set clock = clock - 600;
      update history_str set clock = clock - 600;
      update history_text set clock = clock - 600`);
    expect((await cli("problems list")).warnings[0]).toMatch(STOPPED);
  });
});
