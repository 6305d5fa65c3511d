import { beforeAll, expect, test } from "bun:test";
import { eachLab } from "../support/lab.ts";
import { product } from "../support/product.ts";
import { rpcError, startProxy } from "../support/proxy.ts";

const pluck = (rows, key) => rows.map((row) => row[key]);
const hostsOf = (rows) => rows.flatMap((row) => row.hosts).sort();

/** The names in the rows of the web UI's Problems page, with suppressed problems shown. */
async function problemsInWebUi(lab) {
  const body = new URLSearchParams({ name: "Admin", password: "zabbix", enter: "Sign in" });
  const signIn = await fetch(`${lab.url}/index.php`, { method: "POST", body, redirect: "manual" });
  const cookie = signIn.headers.getSetCookie().at(-1).split(";")[0];
  const url = `${lab.url}/zabbix.php?action=problem.view.csv&show=3&show_suppressed=1&show_symptoms=1&filter_set=1`;
  return (await (await fetch(url, { headers: { cookie } })).text()).trim().split("\n").slice(1);
}

eachLab("reads", { seed: "small" }, (lab) => {
  const { cli, data, terminal, mcp } = product(lab);
  const eventOf = async (search) => (await data(["problems", "list", "--search", search]))[0].eventid;

  test("problems are worst first, and as many as the web UI lists", async () => {
    const { data: rows, meta, warnings } = await cli("problems list");
    expect(pluck(rows, "name").slice(0, 3)).toEqual([
      "Switch is down",
      "Nginx is down",
      "Replication lag is over 5 minutes",
    ]);
    expect(meta).toMatchObject({ total: 10, returned: 10, truncated: false, next_cursor: "", partial: false });
    expect(await problemsInWebUi(lab)).toHaveLength(10);
    expect(warnings.join()).toMatch(/2 problems depending on a firing trigger and 1 problem of disabled/);
    expect(rows.find(({ hosts }) => hosts[0] === "staging1").suppressed_by).toEqual(["Staging rebuild"]);
    expect(rows.at(-1)).toMatchObject({ name: "No backup for two days", severity: "information" });
  });

  test.each([
    ["--severity high", ["Orders replica", "switch-riga", "web2"]],
    ["--severity 5", ["switch-riga"]],
    ["--host web1", ["web1"]],
    ["--host web*", ["web1", "web10", "web2", "web2"]],
    ["--group Databases --unacknowledged", ["Orders replica"]],
    ["--group eu/frank", ["Orders replica", "web10"]],
    ["--group EU --search time", ["web1", "web10", "web2"]],
    ["--tag scope=capacity", ["Orders database", "staging1"]],
    ["--tag scope=capacity --exclude-suppressed", ["Orders database"]],
    ["--tag scope:capacity --tag service", ["Orders database"]],
    ["--since 30m --severity high", ["switch-riga", "web2"]],
  ])("problems list %s", async (flags, hosts) => {
    expect(hostsOf(await data(`problems list ${flags}`))).toEqual(hosts);
  });

  test("pages join up into the whole list", async () => {
    const seen = [];
    let cursor = "";
    do {
      const { data: rows, meta } = await cli(["problems", "list", "--limit", "4", "--cursor", cursor]);
      seen.push(...rows);
      cursor = meta.next_cursor;
      expect(meta.truncated_reason).toBe(cursor ? "row_limit" : undefined);
    } while (cursor);
    expect(seen).toEqual(await data("problems list"));
  });

  test("a problem shows its threshold, where that came from, and both values", async () => {
    const problem = await data(`problems get ${await eventOf("/data")}`);
    expect(problem).toMatchObject({
      status: "open",
      acknowledged: true,
      expression: "last(/db1/vfs.fs.size[/data,pused])>80",
      thresholds: [{ macro: '{$DISK.PUSED.MAX:"/data"}', value: "80", origin: "template Linux by trapper" }],
      values: [{ when_fired: { value: "80.04 %" }, now: { value: "82 %" } }],
      notes: [{ user: "Admin", operations: ["ack", "message"] }],
      fired_last_7d: 1,
    });
    expect(problem.url).toStartWith(`${lab.url}/tr_events.php?`);
    expect((await data(`problems get ${await eventOf("CPU")}`)).thresholds[0]).toMatchObject({
      value: "75",
      origin: "host",
    });
  });

  test("hosts are found by id, either name or a unique part, and an exact name wins", async () => {
    const hostid = await lab.hostId("db1");
    for (const text of [hostid, "db1", "DB1", "Orders database", "orders data"]) {
      expect((await data(["host", "get", text])).hostid).toBe(hostid);
    }
    expect((await data("host get web1")).host).toBe("web1");
    expect(await cli("host get web")).toMatchObject({
      code: 2,
      error: { code: "AMBIGUOUS_MATCH", candidates: ["web1", "web10", "web2"] },
    });
    expect(await cli("host get w_b1")).toMatchObject({ code: 5, error: { code: "HOST_NOT_FOUND" } });
    expect(await cli("problems list --group Nowhere")).toMatchObject({ code: 5, error: { code: "NOT_FOUND" } });
    expect(await data("host get pos-tallinn-1")).toMatchObject({ proxy: "proxy-tallinn", groups: ["EU/Tallinn"] });
    expect((await data("host get db1")).templates).toEqual(["Linux by trapper"]);
  });

  test.each([
    ["web", ["web1", "web10", "web2"]],
    ["*1 --group US", ["legacy1", "mail1", "queue1"]],
    ["--monitored=false", ["legacy1"]],
    ["orders --monitored", ["db1", "db2"]],
    ["--tag service=orders", ["db1", "db2"]],
    ["127.0.0 --group US", ["mail1"]],
  ])("host list %s", async (args, hosts) => {
    expect(pluck(await data(`host list ${args}`), "host")).toEqual(hosts);
  });

  test("host status tells down from unknown, and names the maintenance", async () => {
    expect(await data("host status mail1")).toMatchObject({
      agent_available: false,
      stale_items: 1,
      highest_severity: "none",
    });
    expect(await data("host status switch-riga")).toMatchObject({
      agent_available: null,
      highest_severity: "disaster",
    });
    expect(await data("host status db1")).toMatchObject({
      agent_available: true,
      unsupported_items: 1,
      active_problems: 1,
    });
    expect(await data("host status staging1")).toMatchObject({
      in_maintenance: true,
      maintenance_name: "Staging rebuild",
      suppressed_problems: 1,
    });
    expect(await data("host status legacy1")).toMatchObject({ monitored: false, active_problems: 0 });
  });

  test("host investigate says what it finds", async () => {
    const findings = async (host) => (await data(`host investigate ${host}`)).findings.join("\n");
    expect(await findings("pos-tallinn-1")).toContain("proxy proxy-tallinn is not reporting");
    expect(await findings("web10")).toContain('"Nginx is down" fired 6 times');
    expect(await findings("ap-riga-1")).toContain("Hidden behind a firing trigger");
    expect((await data("host investigate queue1")).no_data_items).toMatchObject([{ key: "queue.depth" }]);
    expect((await data("host investigate db1")).unsupported_items[0].error).toContain("too many clients");
    expect((await data("host investigate staging1")).maintenance).toMatchObject([
      { name: "Staging rebuild", active: true },
    ]);
  });

  test("latest values have units and value maps, and a three-day-old one is found", async () => {
    expect((await data("metrics latest web2 nginx")).values).toMatchObject([{ value: "Down (0)", raw_value: "0" }]);
    expect((await data("metrics latest web1 vm.memory")).values).toMatchObject([
      { value: "3 GB", raw_value: "3221225472" },
    ]);
    expect(pluck((await data("metrics latest backup1")).values, "raw_value")).toEqual([
      "190000",
      "failed: no space left on device",
    ]);
    expect((await data("metrics latest mail1")).values).toMatchObject([{ value: null, raw_value: null, stale: true }]);
  });

  test("unreachable hosts come with their cause", async () => {
    expect(await data("unreachable")).toMatchObject([
      { host: "mail1", via: "agent", error: expect.stringContaining("refused") },
      { host: "pos-tallinn-1", via: "proxy" },
      { host: "pos-tallinn-2", via: "proxy" },
    ]);
    expect(pluck(await data("unreachable --group US"), "host")).toEqual(["mail1"]);
  });

  test("triggers are hosts', not templates'", async () => {
    expect(await data("triggers list --search CPU")).toHaveLength(
      9 + (await data(["triggers", "list", "--search", "CPU", "--host", "Zabbix server"])).length,
    );
    expect(await data("triggers list --host web2 --problems")).toMatchObject([
      { name: "Nginx is down", state: "problem", enabled: true },
      {},
    ]);
  });

  test("a maintenance is active only during its periods, and found through a parent group", async () => {
    const now = Math.floor(Date.now() / 1000);
    const groupids = [await lab.groupId("EU")];
    const daily = {
      timeperiod_type: 2,
      every: 1,
      start_time: ((new Date().getUTCHours() + 12) % 24) * 3600,
      period: 3600,
    };
    await lab.createMaintenance("Nightly", { groupids }, { active_till: now + 9 * 86400, timeperiods: [daily] });
    const past = { timeperiod_type: 0, start_date: now - 9000, period: 3600 };
    await lab.createMaintenance(
      "Done",
      { groupids },
      { active_since: now - 9000, active_till: now - 5400, timeperiods: [past] },
    );
    expect(pluck(await data("maintenance list --host web10"), "state")).toEqual(["upcoming", "expired"]);
    expect(pluck(await data("maintenance list --active"), "name")).toEqual(["Staging rebuild"]);
    expect(await data("maintenance list --host mail1")).toEqual([]);
  });

  test("a failed sub-query is null, never zero", async () => {
    await using proxy = await startProxy(lab, {
      onCall: ({ method }) => (method === "problem.get" ? rpcError("Broken.") : undefined),
    });
    const broken = product({ url: proxy.url, token: lab.token });
    const { data: status, meta, warnings } = await broken.cli("host status web2");
    expect(status).toMatchObject({
      active_problems: null,
      suppressed_problems: null,
      highest_severity: null,
      stale_items: 0,
    });
    expect([meta.partial, warnings.join()]).toEqual([true, expect.stringContaining("Broken.")]);
    expect((await broken.data("host investigate web2")).findings.join()).not.toContain("No open problems");
    expect(await broken.cli("problems list")).toMatchObject({ code: 4, error: { code: "ZABBIX_API_ERROR" } });
  });

  test("MCP gives the CLI's answers, as text and as structure", async () => {
    await using server = await mcp();
    for (const [tool, input, command] of [
      ["zabbix_problems", { severity: "average" }, "problems list --severity average"],
      ["zabbix_problem", { event: await eventOf("/data") }, `problems get ${await eventOf("/data")}`],
      ["zabbix_hosts", { search: "web" }, "host list web"],
      ["zabbix_host_status", { host: "backup1" }, "host status backup1"],
      ["zabbix_metrics_latest", { host: "db2" }, "metrics latest db2"],
      ["zabbix_unreachable", { group: "EU" }, "unreachable --group EU"],
      ["zabbix_maintenance_list", {}, "maintenance list"],
    ]) {
      const result = await server.client.callTool({ name: tool, arguments: input });
      expect(result.structuredContent.data).toEqual(await data(command));
      expect(JSON.parse(result.content[0].text)).toEqual(result.structuredContent);
    }
    const failed = await server.client.callTool({ name: "zabbix_host_investigate", arguments: { host: "nosuch" } });
    expect([failed.isError, failed.structuredContent.error.suggestion]).toEqual([
      true,
      expect.stringContaining("zabbix_hosts"),
    ]);
  });

  test("a warm read takes one request, and a remembered name is checked on every use", async () => {
    await using proxy = await startProxy(lab);
    await using server = await product({ url: proxy.url, token: lab.token }).mcp();
    const first = await lab.createHost({ host: "moving" });
    for (const tool of ["zabbix_host_status", "zabbix_problems", "zabbix_metrics_latest", "zabbix_host_investigate"]) {
      await server.call(tool, { host: "web2" });
      proxy.reset();
      expect((await server.call(tool, { host: "web2" })).ok).toBe(true);
      expect([tool, proxy.requests]).toEqual([tool, 1]);
    }
    expect((await server.call("zabbix_host_status", { host: "moving" })).data.hostid).toBe(first.hostid);
    await lab.rpc("host.update", { hostid: first.hostid, host: "gone", name: "gone" });
    const second = await lab.createHost({ host: "moving" });
    expect((await server.call("zabbix_host_status", { host: "moving" })).data.hostid).toBe(second.hostid);
    await lab.rpc("host.delete", [first.hostid, second.hostid]);
    expect((await server.call("zabbix_host_status", { host: "moving" })).error.code).toBe("HOST_NOT_FOUND");
  });

  test("commands pass on names and the version to each other, and check them on every use", async () => {
    await using proxy = await startProxy(lab);
    const me = product({ url: proxy.url, token: lab.token });
    const hostidOf = async (host) => (await me.data(`host status ${host}`)).hostid;
    const first = await lab.createHost({ host: "roaming" });
    await hostidOf("roaming");
    proxy.reset();
    expect(await hostidOf("roaming")).toBe(first.hostid);
    // The version probe goes beside the question.
    expect(proxy.requests).toBe(2);

    await lab.rpc("host.update", { hostid: first.hostid, host: "left", name: "left" });
    const second = await lab.createHost({
      host: "roaming",
      items: [{ key: "db.ping[root,hunter2]", name: "Ping" }, { key: "load" }],
    });
    expect(await hostidOf("roaming")).toBe(second.hostid);

    for (const command of ["metrics history roaming ping", "metrics history roaming load", "host status web2"])
      await me.data(command);
    proxy.reset();
    await me.data("metrics history roaming load");
    // The third is for the value before an empty window.
    expect(proxy.requests).toBe(3);
    const [path] = new Bun.Glob("hints/*").scanSync({ cwd: me.stateDir, absolute: true });
    const { lookups } = await Bun.file(path).json();
    expect(lookups.map(([key]) => key)).toEqual(
      expect.arrayContaining(["host roaming", "items roaming load", "host web2"]),
    );
    expect(JSON.stringify(lookups)).not.toContain("hunter2");
    const damaged = [5, [], [null], [{ host: "roaming" }], new Map(lookups).get("host web2")].map((value, index) =>
      JSON.stringify({ release: index % 2 ? 600 : 704, lookups: [["host roaming", value]] }),
    );
    for (const text of ["", "null", '{"lookups":[7]}', ...damaged]) {
      await Bun.write(path, text);
      expect(await hostidOf("roaming")).toBe(second.hostid);
    }
    await lab.rpc("host.delete", [first.hostid, second.hostid]);
    expect((await me.cli("host status roaming")).error.code).toBe("HOST_NOT_FOUND");
  });

  test("at a terminal, tables fit and are coloured unless NO_COLOR is set", async () => {
    const narrow = await terminal("problems list", { columns: 70 });
    expect(
      Math.max(...narrow.text.split("\n").map((line) => Bun.stringWidth(line.split("\r").at(-1)))),
    ).toBeLessThanOrEqual(70);
    expect(narrow.screen).toContain("\x1b[31m");
    expect((await terminal("problems list", { env: { NO_COLOR: "1" } })).screen).not.toContain("\x1b[3");
    for (const command of [
      "host get db1",
      "host status db1",
      "host investigate db1",
      `problems get ${await eventOf("/data")}`,
      "metrics latest db1",
      "unreachable",
      "triggers list",
      "maintenance list",
      "doctor",
    ]) {
      const { code, text } = await terminal(command);
      expect([command, code, /undefined|\[object|NaN|"ok"/.test(text)]).toEqual([command, 0, false]);
    }
  });

  test("a slow call shows a spinner, and clears it", async () => {
    await using proxy = await startProxy(lab, { delayMs: 1200 });
    const { screen } = await product({ url: proxy.url, token: lab.token }).terminal("host list web");
    expect(screen).toMatch(/Asking Zabbix[^\n]*EVENT|Asking Zabbix[^\n]*HOST/);
  });

  for (const type of ["user", "admin"]) {
    const limited = {};
    const reader = product(limited);
    beforeAll(async () => {
      const { token } = await lab.createUser({
        username: `limited-${type}`,
        type,
        rights: { Databases: "read", "EU/Tallinn": "read" },
      });
      Object.assign(limited, { url: lab.url, token });
    });

    test(`a token of type ${type} is told what it cannot see`, async () => {
      const problems = await reader.cli("problems list");
      expect([hostsOf(problems.data), problems.meta.token_role]).toEqual([["Orders database", "Orders replica"], type]);
      expect((await reader.cli("host status web1")).error.message).toContain("not a Super admin's");
      expect((await reader.cli("problems list --severity 5")).warnings.join()).toContain("not a Super admin's");
      expect((await reader.cli("maintenance list")).warnings.join()).toContain("may not read");
      expect((await reader.cli("host get db1")).warnings.join()).toContain("templates");
      const problem = await reader.cli(`problems get ${await eventOf("/data")}`);
      expect([problem.data.thresholds[0].value, problem.meta.partial]).toEqual([null, true]);
      expect(pluck(await reader.data("unreachable"), "host")).toEqual(["pos-tallinn-1", "pos-tallinn-2"]);
      for (const command of [
        "host list",
        "host status db1",
        "host investigate db1",
        "metrics latest db1",
        "metrics history db1 /data",
        "triggers list",
        `resolve ${problem.data.eventid}`,
      ]) {
        expect([command, (await reader.cli(command)).meta?.partial]).toEqual([command, false]);
      }
      const role = (await reader.data("doctor")).checks.find(({ name }) => name === "role");
      expect(role).toMatchObject({ status: "warning", detail: expect.stringContaining("auditlog.get") });
    });
  }
});
