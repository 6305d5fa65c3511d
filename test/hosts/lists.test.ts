import { beforeAll, expect, test } from "bun:test";
import { eachLab } from "../support/lab.ts";
import { product } from "../support/product.ts";

eachLab("lists", {}, (lab) => {
  const { cli, data } = product(lab);
  const column = async (command, field = "name") => (await data(command)).map((row) => row[field]);
  const ids = {};

  beforeAll(async () => {
    const base = await lab.createTemplate({
      host: "Base",
      items: [{ key: "base.load", name: "Load" }],
      macros: { "{$LOAD.MAX}": "5", "{$FREE.MIN}": "20", '{$FREE.MIN:regex:"^/var"}': "30" },
    });
    const role = await lab.createTemplate({
      host: "role-db",
      name: "Database role",
      templates: [base.hostid],
      macros: { "{$LOAD.MAX}": "8" },
    });
    await lab.rpc("usermacro.createglobal", { macro: "{$LOAD.MAX}", value: "1" });
    ids.proxy = await lab.createProxy("edge-1");
    await lab.createProxy("edge-2");
    await lab.groupId("Sites");
    await lab.createHost({ host: "direct", groups: ["Sites/Oslo"], templates: [base.hostid] });
    await lab.createHost({
      host: "nested",
      name: "Orders",
      groups: ["Sites/Oslo", "Databases"],
      templates: [role.hostid],
      proxyid: ids.proxy,
      macros: { "{$LOAD.MAX}": "12", "{$DB.PASSWORD}": "hunter2hunter2" },
      items: [
        { key: "queue", name: "Queue depth", status: 1 },
        { key: "sessions", name: "Open sessions" },
      ],
    });
    await lab.createHost({ host: "bare", groups: ["Sites/Riga"], status: 1 });
  });

  test.each([
    ["--template Base", ["direct", "nested"]],
    ["--template role-db", ["nested"]],
    ["--without-template base", ["bare"]],
    ["--without-template *", ["bare"]],
    ["--template Base --without-template Database", ["direct"]],
    ["--without-template ase", ["bare"]],
    ["--proxy edge-1", ["nested"]],
    ["--proxy edge-2", []],
    ["--proxy none", ["bare", "direct"]],
    ["--monitored=false", ["bare"]],
  ])("host list %s", async (args, hosts) => {
    expect(await column(`host list --group Sites ${args}`, "host")).toEqual(hosts);
  });

  test("a filter that names nothing, or several things, is an error and not an empty list", async () => {
    expect((await cli("host list --without-template Bass")).error.code).toBe("NOT_FOUND");
    expect((await cli("host list --proxy edge")).error.candidates).toHaveLength(2);
  });

  test("details add what a host belongs to", async () => {
    expect(await data("host list Orders --details")).toMatchObject([
      { groups: ["Databases", "Sites/Oslo"], templates: ["Database role"], proxy: "edge-1" },
    ]);
  });

  test("groups, templates and proxies count their hosts", async () => {
    expect(await data("groups list sites")).toMatchObject([
      { name: "Sites", hosts: 0, subgroups: 2 },
      { name: "Sites/Oslo", hosts: 2, groupid: await lab.groupId("Sites/Oslo") },
      { name: "Sites/Riga", hosts: 1 },
    ]);
    expect(await column("groups list --host Orders")).toEqual(["Databases", "Sites/Oslo"]);
    expect(await data("templates list --group Sites")).toMatchObject([
      { name: "Base", hosts: 2, hosts_through_templates: 1 },
      { name: "Database role", technical_name: "role-db", hosts: 1, links: ["Base"] },
    ]);
    expect(await data("proxies list --group Sites")).toMatchObject([
      { proxyid: ids.proxy, name: "edge-1", state: "never_connected", hosts: 1 },
    ]);
  });

  test.if(lab.atLeast("7.0"))("a proxy group is listed, and finds its hosts", async () => {
    const proxy_groupid = await lab.create("proxygroup", { name: "North" });
    await lab.createHost({ host: "grouped", monitored_by: 2, proxy_groupid });
    expect(await data("proxies list north")).toMatchObject([
      { kind: "proxy_group", proxy_groupid, hosts: 1, proxies: 0 },
    ]);
    expect(await column("host list --proxy North", "host")).toEqual(["grouped"]);
    expect(await column("host list --proxy none", "host")).not.toContain("grouped");
  });

  test("a macro has each host's value, its origin and what it overrides", async () => {
    expect(await data("macros list load.max --group Sites")).toMatchObject([
      {
        host: "nested",
        value: "12",
        origin: "host",
        overrides: "template Database role",
        overridden_value: "8",
      },
      { host: "bare", value: "1", origin: "global" },
      { host: "direct", value: "5", origin: "template Base", overrides: "global" },
    ]);
    expect(await column("macros list {$LOAD.MAX} --own", "host")).toEqual(["nested"]);
    expect(await column('macros list {$FREE.MIN:"/var/log"} --host direct', "value")).toEqual([
      "30",
    ]);
    expect(await column('macros list {$FREE.MIN:"/"} --host direct', "value")).toEqual(["20"]);
    const all = await cli("macros list");
    expect(all.data).toContainEqual({ macro: "{$LOAD.MAX}", value: "1", origin: "global" });
    expect(all.stdout).toContain("{$DB.PASSWORD}");
    expect(all.stdout).not.toContain("hunter2");
  });

  test("items show their state and origin, and page without loss", async () => {
    expect(await data("items list --host Orders")).toMatchObject([
      { name: "Load", host: "nested", template: "Database role", type: "trapper item" },
      { name: "Open sessions", state: "enabled" },
      { name: "Queue depth", state: "disabled" },
    ]);
    expect(await column("items list --group Sites --state disabled")).toEqual(["Queue depth"]);
    expect(await column("items list queue --state enabled --group Sites")).toEqual([]);

    const first = await cli("items list --group Sites --limit 3");
    const rest = await data(
      `items list --group Sites --limit 3 --cursor ${first.meta.next_cursor}`,
    );
    expect(first.meta.total).toBe(4);
    expect(new Set([...first.data, ...rest].map(({ itemid }) => itemid)).size).toBe(4);
  });

  test("a token that cannot read the templates is told that a macro's value may be another", async () => {
    const { token } = await lab.createUser({
      username: "viewer",
      rights: { "Sites/Oslo": "read" },
    });
    const { meta, warnings } = await product({ url: lab.url, token }).cli(
      "macros list --host direct",
    );
    expect(meta.partial).toBe(true);
    expect(warnings.join()).toContain("may not read");
  });
});
