import { beforeAll, expect, test } from "bun:test";
import { eachLab } from "../support/lab.ts";
import { product } from "../support/product.ts";
import { rpcError, startProxy } from "../support/proxy.ts";

const pluck = (rows, key) => rows.map((row) => row[key]);
const hostsOf = (rows) => rows.flatMap((row) => row.hosts).sort();

eachLab("cli-reads", { seed: "small" }, (lab) => {
  const { data, terminal, mcp } = product(lab);
  const eventOf = async (search) =>
    (await data(["problems", "list", "--search", search]))[0].eventid;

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
    expect((await broken.data("host investigate web2")).findings.join()).not.toContain(
      "No open problems",
    );
    expect(await broken.cli("problems list")).toMatchObject({
      code: 4,
      error: { code: "ZABBIX_API_ERROR" },
    });
  });

  test("MCP gives the CLI's answers, as text and as structure", async () => {
    await using server = await mcp();
    for (const [tool, input, command] of [
      ["zabbix_problems", { severity: "average" }, "problems list --severity average"],
      [
        "zabbix_problem",
        { event: await eventOf("/data") },
        `problems get ${await eventOf("/data")}`,
      ],
      ["zabbix_hosts", { search: "web" }, "host list web"],
      ["zabbix_host_status", { host: "backup1" }, "host status backup1"],
      ["zabbix_metrics_latest", { host: "db2" }, "metrics latest db2"],
      ["zabbix_unreachable", { group: "EU" }, "unreachable --group EU"],
      ["zabbix_maintenance_list", {}, "maintenance list"],
    ]) {
      const result = await server.client.callTool({ name: tool, arguments: input });
      // Next steps are tool calls for one, and commands for the other.
      const facts = (answer) => (answer.next ? { ...answer, next: "" } : answer);
      expect(facts(result.structuredContent.data)).toEqual(facts(await data(command)));
      expect(JSON.parse(result.content[0].text)).toEqual(result.structuredContent);
    }
    const failed = await server.client.callTool({
      name: "zabbix_host_investigate",
      arguments: { host: "nosuch" },
    });
    expect([failed.isError, failed.structuredContent.error.suggestion]).toEqual([
      true,
      expect.stringContaining("zabbix_hosts"),
    ]);
  });

  test("a warm read takes one round trip, and a remembered name is checked on every use", async () => {
    await using proxy = await startProxy(lab);
    await using server = await product({ url: proxy.url, token: lab.token }).mcp();
    const first = await lab.createHost({ host: "moving" });
    for (const tool of [
      "zabbix_host_status",
      "zabbix_problems",
      "zabbix_metrics_latest",
      "zabbix_host_investigate",
    ]) {
      await server.call(tool, { host: "web2" });
      proxy.reset();
      expect((await server.call(tool, { host: "web2" })).ok).toBe(true);
      expect(proxy.waves, tool).toBe(1);
    }
    expect((await server.call("zabbix_host_status", { host: "moving" })).data.hostid).toBe(
      first.hostid,
    );
    await lab.rpc("host.update", { hostid: first.hostid, host: "gone", name: "gone" });
    const second = await lab.createHost({ host: "moving" });
    expect((await server.call("zabbix_host_status", { host: "moving" })).data.hostid).toBe(
      second.hostid,
    );
    await lab.rpc("host.delete", [first.hostid, second.hostid]);
    expect((await server.call("zabbix_host_status", { host: "moving" })).error.code).toBe(
      "HOST_NOT_FOUND",
    );
  });

  test("commands pass on names and the version to each other, and check them on every use", async () => {
    await using proxy = await startProxy(lab, { delayMs: 100 });
    const me = product({ url: proxy.url, token: lab.token });
    const hostidOf = async (host) => (await me.data(`host status ${host}`)).hostid;
    const first = await lab.createHost({ host: "roaming" });
    await hostidOf("roaming");
    proxy.reset();
    expect(await hostidOf("roaming")).toBe(first.hostid);
    // The version probe goes beside the question.
    expect(proxy.waves).toBe(1);

    await lab.rpc("host.update", { hostid: first.hostid, host: "left", name: "left" });
    const second = await lab.createHost({
      host: "roaming",
      items: [{ key: "db.ping[root,hunter2]", name: "Ping" }, { key: "load" }],
    });
    expect(await hostidOf("roaming")).toBe(second.hostid);

    for (const command of [
      "metrics history roaming ping",
      "metrics history roaming load",
      "host status web2",
    ])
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
    const damaged = [5, [], [null], [{ host: "roaming" }], new Map(lookups).get("host web2")].map(
      (value, index) =>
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
    expect((await terminal("problems list", { env: { NO_COLOR: "1" } })).screen).not.toContain(
      "\x1b[3",
    );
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
      expect([command, code, /undefined|\[object|NaN|"ok"/.test(text)]).toEqual([
        command,
        0,
        false,
      ]);
    }
  });

  test("a slow call shows a spinner, and clears it", async () => {
    await using proxy = await startProxy(lab, { delayMs: 1200 });
    const { screen } = await product({ url: proxy.url, token: lab.token }).terminal(
      "host list web",
    );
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
      expect([hostsOf(problems.data), problems.meta.token_role]).toEqual([
        ["Orders database", "Orders replica"],
        type,
      ]);
      expect((await reader.cli("host status web1")).error.message).toContain("not a Super admin's");
      expect((await reader.cli("problems list --severity 5")).warnings.join()).toContain(
        "not a Super admin's",
      );
      expect((await reader.cli("maintenance list")).warnings.join()).toContain("may not read");
      expect((await reader.cli("host get db1")).warnings.join()).toContain("templates");
      const problem = await reader.cli(`problems get ${await eventOf("/data")}`);
      expect([problem.data.thresholds[0].value, problem.meta.partial]).toEqual([null, true]);
      expect(pluck(await reader.data("unreachable"), "host")).toEqual([
        "pos-tallinn-1",
        "pos-tallinn-2",
      ]);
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
      expect(role).toMatchObject({
        status: "warning",
        detail: expect.stringContaining("auditlog.get"),
      });
    });
  }
});
