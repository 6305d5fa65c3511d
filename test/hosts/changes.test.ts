import { beforeAll, expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { TEMPLATES } from "../../lab/index.ts";
import { one, raw, user } from "../support/changes.ts";
import { eachLab } from "../support/lab.ts";

eachLab("host-changes", {}, (lab) => {
  const me = user(lab);
  const words = (command) => (typeof command === "string" ? command.split(" ") : command);

  /** Plans a change and approves it, as a person does. */
  async function approve(command, who = me) {
    const { plan_id, confirm } = await who.data(words(command));
    return who.apply(words(command), ...(confirm ? ["--confirm", confirm] : [])).then((plan) => {
      expect([plan_id, plan.status]).toEqual([plan_id, "applied"]);
      return plan;
    });
  }
  const undo = (plan) => approve(["undo", plan.plan_id]);

  /** A host's settings as Zabbix has them, without the ids that an undo may renew. */
  async function stored(host) {
    const row = await one(lab, "host", {
      output: ["hostid", "name", "status", "proxyid", "proxy_groupid"],
      selectHostGroups: ["name"],
      selectParentTemplates: ["name"],
      selectTags: ["tag", "value"],
      selectMacros: ["macro", "value", "type"],
      selectInterfaces: ["type", "useip", "ip", "dns", "port", "details"],
      selectItems: ["key_"],
      filter: { host },
    });
    return (
      row && {
        hostid: row.hostid,
        name: row.name,
        status: row.status,
        proxyid: row.proxyid,
        proxy_groupid: row.proxy_groupid,
        groups: row.hostgroups.map(({ name }) => name).sort(),
        templates: row.parentTemplates.map(({ name }) => name).sort(),
        tags: row.tags.map(({ tag, value }) => `${tag}=${value}`).sort(),
        macros: row.macros.map(({ macro, value, type }) => `${macro}=${value} ${type}`).sort(),
        interfaces: row.interfaces
          .map(({ type, useip, ip, dns, port, details }) => [
            type,
            useip,
            ip,
            dns,
            port,
            details.community,
          ])
          .sort(),
        keys: row.items.map(({ key_ }) => key_).sort(),
      }
    );
  }

  function importing(csv, ...more) {
    const path = join(me.home, `${Bun.hash(csv)}.csv`);
    writeFileSync(path, csv);
    return ["host", "import", path, ...more];
  }

  const ids = {};
  beforeAll(async () => {
    for (const group of ["Web", "Staging", "Hall 2,5"]) await lab.groupId(group);
    ids.proxy = await lab.createProxy("edge");
    ids.base = (
      await lab.createTemplate({
        host: "Base",
        items: [{ key: "raw", valueType: "text" }],
        triggers: [{ name: "Base is down", key: "base.down" }],
      })
    ).hostid;
    await lab.createTemplate({ host: "Base v2", items: [{ key: "base.down" }, { key: "extra" }] });
    await lab.createTemplate({ host: "Role", templates: [ids.base] });
  });

  test("a host is created by names, and its undo removes it with its new group", async () => {
    const command = [
      ...words("host create sw1 --address localhost --proxy EDGE --groups web,Sites/Oslo"),
      ...["--name", "Core switch", "--templates", TEMPLATES.snmp, "--tags", "env=prod"],
      ...["--macros", "{$SNMP_COMMUNITY}=s3cr3t,really"],
    ];
    expect((await me.refused(command, "NOT_FOUND")).suggestion).toContain("create_groups");
    const plan = await approve([...command, "--create-groups"]);
    expect(JSON.stringify(plan)).not.toContain("s3cr3t");
    expect(await stored("sw1")).toMatchObject({
      name: "Core switch",
      proxyid: ids.proxy,
      groups: ["Sites/Oslo", "Web"],
      templates: [TEMPLATES.snmp],
      tags: ["env=prod"],
      macros: ["{$SNMP_COMMUNITY}=s3cr3t,really 0"],
      interfaces: [["2", "0", "", "localhost", "161", "{$SNMP_COMMUNITY}"]],
    });
    await me.refused("host create SW1 --groups Web", "INVALID_ARGUMENTS");

    await undo(plan);
    expect(await stored("sw1")).toBeUndefined();
    expect(await one(lab, "hostgroup", { filter: { name: "Sites/Oslo" } })).toBeUndefined();
  });

  test.each([
    [["x"], "at least one group"],
    [["x/y", "--groups", "Web"], "holds '/'"],
    [["Base", "--groups", "Web"], "name of a template"],
    [["x", "--groups", "Web", "--name", "Zabbix server"], "belongs to"],
    [["x", "--groups", "Web", "--address", "127.0.0.300"], "neither an IP"],
    [["x", "--groups", "Web", "--templates", TEMPLATES.linux], "address is needed"],
    [["x", "--groups", "Web", "--templates", TEMPLATES.ping], "address is needed"],
    [["x", "--groups", "Web", "--templates", `${TEMPLATES.linux},${TEMPLATES.snmp}`], "inventory"],
    [["x", "--groups", "Web", "--templates", "Base,Base v2"], "both have base.down"],
    [["x", "--like", "Zabbix server"], "would monitor Zabbix server"],
  ])("host create %j is refused while planning", async (args, cause) => {
    const { message } = await me.refused(["host", "create", ...args], "INVALID_ARGUMENTS");
    expect(message).toContain(cause);
  });

  test("a copy has the original's own items and triggers, aimed at itself", async () => {
    const other = await lab.createHost({
      host: "router",
      triggers: [{ name: "Router down", key: "down" }],
    });
    const original = await lab.createHost({
      host: "app1",
      groups: ["Web"],
      agent: "down",
      templates: [ids.base],
      macros: { "{$LIMIT}": "5" },
      items: [
        { key: "state", valueType: "unsigned", valueMap: { 0: "down", 1: "up" } },
        { key: "twice", type: 15, delay: "1m", params: "2*last(/app1/state)" },
        {
          key: "page",
          type: 19,
          delay: "5m",
          valueType: "text",
          url: "http://{HOST.CONN}/up",
          status: 1,
        },
        { key: "script", type: 21, delay: "5m", params: "return 1;", timeout: "3s", status: 1 },
      ],
      triggers: [
        { name: "Down", expression: "last(//state)=0 and last(/router/down)=0", severity: "high" },
        {
          name: "Busy",
          expression: "avg(//twice,5m)>{$LIMIT} or last(//base.down)=1",
          tags: { a: "b" },
        },
      ],
    });
    const hostid = original.hostid;
    await lab.create("usermacro", { hostid, macro: "{$PASSWORD}", value: "x", type: 1 });
    const raw = await one(lab, "item", { hostids: hostid, filter: { key_: "raw" } });
    const dependent = (key_, master_itemid) =>
      lab.create("item", {
        ...{ hostid, key_, name: key_, type: 18, value_type: 4, master_itemid },
        preprocessing: [{ type: 12, params: "$.a", error_handler: 0, error_handler_params: "" }],
      });
    await dependent("grandchild", await dependent("child", raw.itemid));
    const inherited = await one(lab, "trigger", { hostids: hostid, inherited: true });
    const upstream = [original.triggers.Down, other.triggers["Router down"], inherited.triggerid];
    await lab.rpc("trigger.update", {
      triggerid: original.triggers.Busy,
      dependencies: upstream.map((triggerid) => ({ triggerid })),
    });

    const plan = await approve("host create app2 --like app1 --address 127.0.0.2");
    expect(plan.notes.join()).toContain("{$PASSWORD}");
    const [before, copy] = [await stored("app1"), await stored("app2")];
    expect(copy).toMatchObject({
      groups: ["Web"],
      templates: ["Base"],
      keys: before.keys,
      macros: ["{$LIMIT}=5 0"],
      interfaces: [["1", "1", "127.0.0.2", "", before.interfaces[0][4], undefined]],
    });
    const item = (key_) =>
      one(lab, "item", {
        host: "app2",
        filter: { key_ },
        selectValueMap: "extend",
        selectPreprocessing: "extend",
      });
    expect(await item("twice")).toMatchObject({ params: "2*last(/app2/state)", delay: "1m" });
    expect((await item("state")).valuemap.mappings).toHaveLength(2);
    expect(await item("page")).toMatchObject({ url: "http://{HOST.CONN}/up", status: "1" });
    expect(await item("grandchild")).toMatchObject({
      master_itemid: (await item("child")).itemid,
      preprocessing: [{ params: "$.a" }],
    });
    const trigger = (description) =>
      one(lab, "trigger", {
        host: "app2",
        filter: { description },
        selectHosts: ["host"],
        selectDependencies: ["triggerid"],
      });
    const [busy, down, base] = await Promise.all(["Busy", "Down", "Base is down"].map(trigger));
    expect(busy.expression).toContain("{$LIMIT}");
    expect(down.hosts.map(({ host }) => host).sort()).toEqual(["app2", "router"]);
    expect(busy.dependencies.map(({ triggerid }) => triggerid).sort()).toEqual(
      [down.triggerid, base.triggerid, other.triggers["Router down"]].sort(),
    );

    await undo(plan);
    expect(await stored("app2")).toBeUndefined();
    expect(await stored("app1")).toEqual(before);
  });

  test("a copy has every item that official templates left on the original", async () => {
    const templates = [TEMPLATES.nginx, TEMPLATES.linuxSnmp];
    const interfaces = [lab.interfaceTo("agent", "down"), lab.interfaceTo("snmp", "down")];
    const { hostid } = await lab.createHost({ host: "loose", status: 1, interfaces, templates });
    await lab.rpc("host.update", { hostid, templates: [] });
    const plan = await approve("host create loose2 --like loose --address localhost");
    expect(plan.notes.join()).toContain("discovery rule");

    const ownFields = async (host) => {
      const items = await lab.rpc("item.get", {
        host,
        selectPreprocessing: "extend",
        sortfield: "key_",
      });
      const lasting = /^(name|key_|type|params|url|snmp_oid|units|history|preprocessing)$/;
      return items.map((item) => Object.entries(item).filter(([field]) => lasting.test(field)));
    };
    expect(await ownFields("loose2")).toEqual(await ownFields("loose"));
    const triggers = (host) => lab.rpc("trigger.get", { host, countOutput: true });
    expect(await triggers("loose2")).toBe(await triggers("loose"));
    await undo(plan);
  });

  test("what discovery sets on a host is not offered for change", async () => {
    const { hostid } = await lab.createHost({ host: "found", tags: { from: "rule" } });
    await lab.sql(`update hosts set flags = 4 where hostid = ${hostid}`);
    for (const change of ["--add-groups Web", "--remove-tags from"])
      await me.refused(`host update found ${change}`, "INVALID_ARGUMENTS");
    expect((await me.cli("host update found --tags a=b --apply")).ok).toBe(lab.atLeast("6.2"));
  });

  test("an update changes what it names and nothing else, and is undone", async () => {
    const { hostid } = await lab.createHost({
      host: "u1",
      groups: ["Web"],
      agent: "down",
      tags: { env: "test", old: "", keep: "1" },
      macros: { "{$A.MAX}": "1", "{$B.MAX}": "2", "{$DSN}": "user:hunter2" },
    });
    await lab.create("usermacro", { hostid, macro: "{$TOKEN}", value: "kept", type: 1 });
    const before = await stored("u1");
    const plan = await approve([
      ...words("host update u1 --remove-groups Web --proxy edge --address 127.0.0.9 --name First"),
      ...words(
        "--tags env=prod --remove-tags old --macros {$A.MAX}=7,{$C.MAX}=3 --remove-macros B.MAX",
      ),
      ...["--add-groups", "Hall 2,5", "--link", `Base,${TEMPLATES.snmp}`],
    ]);
    expect(await stored("u1")).toMatchObject({
      name: "First",
      groups: ["Hall 2,5"],
      templates: ["Base", TEMPLATES.snmp],
      proxyid: ids.proxy,
      tags: ["env=prod", "keep=1"],
      macros: ["{$A.MAX}=7 0", "{$C.MAX}=3 0", "{$DSN}=user:hunter2 0", "{$TOKEN}=undefined 1"],
      interfaces: [
        ["1", "1", "127.0.0.9", "", before.interfaces[0][4], undefined],
        ["2", "1", "127.0.0.9", "", "161", "{$SNMP_COMMUNITY}"],
      ],
    });
    expect(JSON.stringify(me.store("select * from plans"))).not.toContain("hunter2");
    await undo(plan);
    expect(await stored("u1")).toEqual(before);
    expect(await lab.sql("select value from hostmacro where macro = '{$TOKEN}'")).toEqual([
      ["kept"],
    ]);
    expect((await me.data("host update u1 --macros {$DSN}=other")).undoable).toBe(false);
  });

  test("no undo of a link deletes items that the host had before", async () => {
    await lab.createHost({ host: "u2", templates: [ids.base] });
    const itemOf = async () =>
      (await one(lab, "item", { host: "u2", filter: { key_: "base.down" } })).itemid;
    const itemid = await itemOf();
    await me.refused(["host", "update", "u2", "--link", "Base v2"], "INVALID_ARGUMENTS");
    const swap = await approve(["host", "update", "u2", "--unlink", "Base*", "--link", "Base v2"]);
    expect((await stored("u2")).templates).toEqual(["Base v2"]);
    await undo(swap);
    expect((await stored("u2")).templates).toEqual(["Base"]);
    expect(await itemOf()).toBe(itemid);

    const cleared = await approve("host update u2 --unlink Base --clear");
    expect(cleared.undoable).toBe(false);
    expect((await stored("u2")).keys).toEqual(["extra"]);
  });

  test("a template that comes with another is neither linked again nor said to be unlinked", async () => {
    await lab.createHost({ host: "u3", templates: ["Role"] });
    expect((await me.data("host update u3 --link Base")).changes).toEqual([]);
    expect((await me.data("host update u3 --unlink Base")).notes.join()).toContain("Still linked");
  });

  test.if(lab.atLeast("7.0"))(
    "a host moves between a proxy, a proxy group and the server",
    async () => {
      const proxy_groupid = await lab.create("proxygroup", { name: "North" });
      await lab.createHost({ host: "u4", proxyid: ids.proxy });
      const moved = await approve("host update u4 --proxy North");
      expect(await stored("u4")).toMatchObject({ proxyid: "0", proxy_groupid });
      await undo(moved);
      expect(await stored("u4")).toMatchObject({ proxyid: ids.proxy, proxy_groupid: "0" });
      await approve("host update u4 --proxy none");
      expect(await stored("u4")).toMatchObject({ proxyid: "0", proxy_groupid: "0" });
    },
  );

  test("an Admin's update keeps the groups and templates that the token cannot see", async () => {
    await lab.createHost({ host: "u5", groups: ["Web", "Hidden"], templates: [ids.base] });
    const seen = await lab.createTemplate({ host: "Seen", groups: ["Shared"] });
    const shared = await lab.groupId("Shared", lab.atLeast("6.2") ? "templategroup" : "hostgroup");
    const { token } = await lab.createUser({
      username: "limited",
      type: "admin",
      rights: {
        Web: "write",
        Staging: "write",
        Lab: "read",
        ...(!lab.atLeast("6.2") && { Shared: "read" }),
      },
      group: lab.atLeast("6.2") ? { templategroup_rights: [{ id: shared, permission: 2 }] } : {},
    });
    const limited = user({ url: lab.url, token });
    await limited.refused("host update u5 --add-groups Lab", "PERMISSION_DENIED");
    await approve(`host update u5 --add-groups Staging --link ${seen.host}`, limited);
    expect(await stored("u5")).toMatchObject({
      groups: ["Hidden", "Staging", "Web"],
      templates: ["Base", "Seen"],
    });

    const copy = await limited.refused("host create u6 --like u5", "PERMISSION_DENIED");
    expect(copy.message).toContain("u5 has a template that this token may not read");
    await limited.refused(importing("host,like\nu6,u5"), "PERMISSION_DENIED");

    const unseenStays = { groups: ["Hidden", "Web"], templates: ["Base"] };
    await approve("host update u5 --remove-groups Staging --unlink Seen --clear", limited);
    expect(await stored("u5")).toMatchObject(unseenStays);
    const imported = await approve(importing("host,groups,templates\nu5,Staging,Seen"), limited);
    expect((await stored("u5")).templates).toEqual(["Base", "Seen"]);
    await approve(["undo", imported.plan_id], limited);
    expect(await stored("u5")).toMatchObject(unseenStays);

    await lab.create("item", { hostid: seen.hostid, name: "N", key_: "n", type: 2, value_type: 0 });
    await lab.createHost({ host: "u7", groups: ["Web"], templates: [seen.hostid] });
    await approve("host create u8 --like u7", limited);
    expect((await stored("u8")).keys).toEqual(["n"]);
  });

  test("a tag that holds a credential is neither shown nor kept", async () => {
    const tags = [{ tag: "password", value: "TOPSECRET777" }];
    const { hostid } = await lab.createHost({ host: "sec1", groups: ["Web"] });
    await lab.rpc("host.update", { hostid, tags });
    const rejected = await me.data("host update sec1 --tags c=d");
    expect(rejected.needs_person).toContain("an earlier tag holds a credential");
    await me.data(["reject", rejected.plan_id]);
    const shown = [
      await approve("host update sec1 --tags a=b"),
      await approve("host create sec2 --like sec1"),
      await me.data(raw("host.get", { hostids: hostid, selectTags: "extend" })),
      await me.data(raw("host.get", { hostids: hostid, selectTags: ["value"] })),
      await approve(raw("host.update", { hostid, tags })),
      await me.data("audit list"),
    ];
    expect((await stored("sec2")).tags).toEqual(["a=b", "password=TOPSECRET777"]);
    const kept = ["audit", "outcomes"].map((table) => me.store(`SELECT * FROM ${table}`));
    const plans = me.store("SELECT body, iif(state = 'planned', NULL, calls) FROM plans");
    expect(JSON.stringify([shown, kept, plans])).not.toContain("TOPSECRET777");
    await lab.rpc("host.delete", [hostid, (await stored("sec2")).hostid]);
  });

  test("a threshold macro needs no person, and any other does", async () => {
    const { hostid } = await lab.createHost({ host: "m1", items: [{ key: "cpu" }] });
    await lab.create("usermacro", { hostid, macro: "{$DSN}", value: "db.example" });
    await lab.create("trigger", { description: "Busy", expression: "last(/m1/cpu)>{$CPU.MAX}" });
    await me.apply("host update m1 --macros {$CPU.MAX}=90");
    await me.undo(await me.apply("host update m1 --macros {$CPU.MAX}=75 --tags a=b"));
    expect((await stored("m1")).macros).toEqual(["{$CPU.MAX}=90 0", "{$DSN}=db.example 0"]);

    for (const command of [
      "host update m1 --macros {$CPU.MAX}=75",
      "host update m1 --remove-macros {$CPU.MAX}",
    ]) {
      expect((await me.data(command)).needs_person).toBeUndefined();
    }
    for (const command of [
      "host update m1 --macros {$CPU.MAX}=high",
      "host update m1 --macros {$PORT}=80",
      "host update m1 --macros {$CPU.MAX}=75 --add-groups Web",
      "host update m1 --remove-macros {$DSN}",
      raw("host.update", { hostid, macros: [] }),
    ]) {
      expect((await me.data(command)).needs_person).toMatch(/redirect|group/);
    }
  });

  test("a masked key is marked as new only where a trigger did not use it", async () => {
    const [used, other] = ["mysql.ping[monitor,hunter2]", "mysql.ping[monitor,hunter3]"];
    await lab.createHost({ host: "k1", items: [used, other].map((key) => ({ key, name: "Up" })) });
    const id = await lab.create("trigger", { description: "K", expression: `last(/k1/${used})=0` });
    const after = async (key) => {
      const command = ["triggers", "update", "--id", id, "--expression", `last(//${key})=1`];
      return (await me.data(command)).changes[0].after;
    };
    expect(await after(used)).toBe("last(/k1/mysql.ping[***,***])=1");
    expect(await after(other)).toContain("*** (new)");
  });

  test("hosts and items are switched off and back", async () => {
    const { items, hostid } = await lab.createHost({
      host: "s1",
      items: [
        { key: "queue", name: "Queue" },
        { key: "queue.age", name: "Queue age" },
      ],
    });
    await lab.create("item", {
      hostid,
      key_: "fed",
      name: "Fed",
      type: 18,
      value_type: 0,
      master_itemid: items.queue,
    });
    await lab.create("trigger", { description: "Backlog", expression: "last(/s1/fed)>1" });
    await lab.createHost({ host: "s2", status: 1 });
    const off = await me.apply("host disable s{1,2}");
    expect((await stored("s1")).status).toBe("1");
    await me.undo(off);
    expect([(await stored("s1")).status, (await stored("s2")).status]).toEqual(["0", "1"]);

    const disabled = async () =>
      (await lab.rpc("item.get", { hostids: hostid, filter: { status: 1 } })).map(
        ({ key_ }) => key_,
      );
    const plan = await me.apply("items disable s1 Queue");
    expect(plan.impact).toMatchObject({
      dependent_items_stopped: 1,
      triggers_stopped: ["Backlog"],
    });
    expect(await disabled()).toEqual(["queue"]);
    await approve("items enable s1 queue*");
    expect(await disabled()).toEqual([]);
    await me.refused("items disable s1 nothing", "NOT_FOUND");
  });

  test("a group selects its hosts and its subgroups', and never beside hosts", async () => {
    await lab.createHost({ host: "g1", groups: ["Shops"] });
    await lab.createHost({ host: "g2", groups: ["Shops/North"] });
    await me.apply("host update --group shops --tags team=retail");
    for (const host of ["g1", "g2"]) expect((await stored(host)).tags).toEqual(["team=retail"]);
    expect((await me.data("host disable --group Shops/North")).targets).toMatchObject([
      { name: "g2" },
    ]);
    await me.refused("host update g1 --group Web --tags a=b", "INVALID_ARGUMENTS");
    await me.refused("host disable", "INVALID_ARGUMENTS");
  });

  test("an item's interval is changed and restored", async () => {
    const { items } = await lab.createHost({
      host: "t1",
      agent: "down",
      items: [{ key: "pushed" }],
    });
    const delay = async () => (await one(lab, "item", { itemids: items["agent.ping"] })).delay;
    const plan = await approve("items update t1 ping --interval 1h30m");
    expect(await delay()).toBe("5400s");
    await undo(plan);
    expect(await delay()).toBe("5s");
    await me.refused("items update t1 pushed --interval 5m", "INVALID_ARGUMENTS");
  });

  test("a host can be named as any page shows it, and never by a part", async () => {
    const { hostid } = await lab.createHost({
      host: "odd",
      name: "Caf\u0065\u0301\u00a0 till\u200b?",
    });
    for (const typed of ["Café till?", "café TILL? (odd)", hostid]) {
      const { targets } = await me.data(["host", "disable", typed]);
      expect(
        targets.map(({ id }) => id),
        typed,
      ).toEqual([hostid]);
    }
    await me.refused("host disable od", "HOST_NOT_FOUND");
  });

  test("an import tells new from changed and the same, removes nothing, and settles", async () => {
    await lab.createHost({ host: "i1", groups: ["Staging"], tags: { keep: "1" }, agent: "down" });
    await lab.createHost({ host: "i2", groups: ["Web"] });
    const before = await stored("i1");
    const command = importing(`host,name,groups,templates,tags,macros,address,proxy,like
I1,,Web,Base,env=prod,{$SITE}=Oslo,127.0.0.2,,
i2,,web,,,,,,
i3,Third,"Hall 2,5",${TEMPLATES.ping},"circuit=Oslo, north ring; env=prod",,127.0.0.3,edge,
i4,,,,,,127.0.0.4,,i1
`);
    const plan = await approve(command);
    expect(plan.impact).toMatchObject({ new: ["i3", "i4"], changed: ["i1"], same: ["i2"] });
    expect(await stored("i1")).toMatchObject({
      groups: ["Staging", "Web"],
      tags: ["env=prod", "keep=1"],
    });
    expect(await stored("i3")).toMatchObject({
      groups: ["Hall 2,5"],
      tags: ["circuit=Oslo, north ring", "env=prod"],
      proxyid: ids.proxy,
    });
    expect((await stored("i4")).keys).toEqual(["agent.ping"]);

    const again = await me.apply(command);
    expect(again).toMatchObject({ changes: [], impact: { same: ["i1", "i2", "i3", "i4"] } });
    await undo(plan);
    expect([await stored("i1"), await stored("i3")]).toEqual([before, undefined]);
  });

  test("the list of hosts, saved as CSV, imports without a change", async () => {
    await lab.createHost({
      host: "e1",
      name: "=Total, north",
      groups: ["Hall 2,5"],
      tags: { at: "Oslo, north" },
    });
    const { stdout } = await me.cli("host list --details --output csv");
    const { impact, changes } = await me.data(importing(stdout));
    expect([impact.new, changes]).toEqual([[], []]);
  });

  test("every bad row is told at once, with its line", async () => {
    const { bad_rows } = await me.refused(
      importing(`Inventory

host;groups;templates;address;port
b1;Web;;127.0.0.1;
b2;Wbe;Bass;127.0.0.999;
;Web;;;
b1;Web;;;
b5;Web;${TEMPLATES.linux};;
b6;Wbe;;;70000
`),
      "INVALID_ARGUMENTS",
    );
    const linesOf = (part) => bad_rows.find(({ cause }) => cause.includes(part))?.lines;
    const parts = [
      "'Wbe'",
      "'Bass'",
      "127.0.0.999",
      "no host",
      "also on line 4",
      "address is needed",
      "70000",
    ];
    expect(parts.map(linesOf)).toEqual([[5, 9], [5], [5], [6], [7], [8], [9]]);
  });
});
