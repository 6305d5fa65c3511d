import { beforeAll, expect, test } from "bun:test";
import { one, raw, user } from "../support/changes.ts";
import { eachLab } from "../support/lab.ts";

eachLab("api-call", {}, (lab) => {
  const me = user(lab);
  let host;
  beforeAll(async () => {
    const items = Array.from({ length: 60 }, (_, index) => ({ key: `raw.item[${index}]` }));
    host = await lab.createHost({
      host: "raw1",
      groups: ["Raw A", "Raw B"],
      tags: { env: "prod" },
      items,
    });
  });

  test("reads are normalised, limited by default, and say when there is more", async () => {
    expect((await me.data("api call APIInfo.Version.x")).result).toStartWith(lab.version);
    const hostids = host.hostid;
    for (const limit of [undefined, 0]) {
      const { data, meta } = await me.cli(raw("item.get", { hostids, output: ["name"], limit }));
      expect(data).toMatchObject({ method: "item.get", risk: "read", result: { length: 50 } });
      expect(meta).toMatchObject({
        returned: 50,
        truncated: true,
        truncated_reason: "row_limit",
        next_cursor: "",
      });
    }
    const lenient = {
      hostids: `["${hostids}"]`,
      search: { key_: "raw.item" },
      countOutput: "false",
      limit: "60",
      groupids: "",
    };
    expect((await me.cli(raw("item.get", lenient))).meta).toMatchObject({
      total: 60,
      truncated: false,
    });
    expect((await me.data(raw("item.get", { hostids, countOutput: true }))).result).toBe("60");
  });

  test("a parameter that Zabbix would ignore is refused or reported", async () => {
    expect(
      (await me.refused(raw("problem.get", { selectHosts: "extend" }), "INVALID_ARGUMENTS"))
        .suggestion,
    ).toContain("selectTags");
    await me.refused(raw("host.get", { output: "count" }), "INVALID_ARGUMENTS");
    await me.refused(raw("host.get", { search: "{'name': 'web'}" }), "INVALID_ARGUMENTS");
    expect((await me.cli(raw("host.get", { output: ["hostname"] }))).warnings.join()).toContain(
      "ignored hostname",
    );
  });

  test("a condition that this Zabbix would pass over is refused, and one that it knows is not", async () => {
    await lab.createHost({ host: "narrowed", triggers: [{ name: "Narrow", key: "n" }] });
    const [proxy, otherProxy] = lab.atLeast("7.0")
      ? ["proxyid", "proxy_hostid"]
      : ["proxy_hostid", "proxyid"];
    for (const [method, params, label] of [
      ["trigger.get", { filter: { name: "Narrow" }, countOutput: true }, "filter.name"],
      ["trigger.get", { search: { name: "Narrow" } }, "search.name"],
      ["trigger.get", { filter: { severity: 5, status: 0 } }, "filter.severity"],
      ["host.get", { filter: { [otherProxy]: "1" } }, `filter.${otherProxy}`],
      ["host.get", { filter: { description: "x" } }, "filter.description"],
      ["host.get", { hostidz: ["1"] }, "hostidz"],
      ["trigger.get", { eventids: ["1"] }, "eventids"],
    ])
      expect((await me.refused(raw(method, params), "INVALID_ARGUMENTS")).message).toContain(
        `ignores '${label}' in`,
      );
    for (const [method, params] of [
      [
        "trigger.get",
        { filter: { host: "narrowed", status: 0 }, search: { description: "Narrow" } },
      ],
      ["host.get", { filter: { host: "narrowed", status: 0 } }],
    ])
      expect((await me.data(raw(method, params))).result).toHaveLength(1);
    const excluding = await me.cli(
      raw("item.get", { host: "narrowed", search: { name: "zzz" }, excludeSearch: true }),
    );
    if (lab.atLeast("7.0")) expect(excluding.data.result).toHaveLength(1);
    else expect(excluding.error.message).toContain("ignores 'excludeSearch'");
    expect((await me.data(raw("host.get", { filter: { [proxy]: "1" } }))).result).toEqual([]);
  });

  test("an option that Zabbix would misread is put right, refused or reported", async () => {
    await using server = await me.mcp();
    const read = (method, params) => server.call("zabbix_api_call", { method, params });
    const off = await lab.createHost({
      host: "raw-off",
      status: 1,
      items: [{ key: "vfs.fs.size[/,pused]" }],
    });
    const hostids = off.hostid;
    const unflagged = await read("host.get", {
      hostids,
      monitored_hosts: false,
      output: "host, status",
      search: [],
    });
    expect(unflagged.data.result).toMatchObject([{ host: "raw-off", status: "1" }]);
    expect(unflagged.warnings.join()).toContain("monitored_hosts");
    expect(
      (await read("item.get", { hostids, templated: "false", inherited: true })).data.result,
    ).toEqual([]);
    expect(
      (await read("item.get", { hostids, search: { key_: "vfs.fs.size[/," } })).data.result,
    ).toHaveLength(1);
    const sorted = {
      filter: { host: '["raw1","raw-off"]' },
      sortfield: ["hostid"],
      sortorder: ["desc"],
    };
    expect((await read("host.get", sorted)).data.result).toMatchObject([
      { host: "raw-off" },
      { host: "raw1" },
    ]);
    expect((await read("host.get", { filter: { host: [] } })).warnings.join()).toContain(
      "narrows nothing",
    );
    expect((await read("history.get", { hostids })).warnings.join()).toContain("value_type");
    for (const params of [{ hostid: hostids }, { host: "raw-off" }])
      expect((await read("host.get", params)).error.suggestion).toContain("filter");
  });

  test("a write takes lists as text or ids, and an empty value clears no list", async () => {
    const { hostid } = await lab.createHost({
      host: "raw-loose",
      groups: ["Raw A"],
      tags: { env: "prod" },
    });
    const groupid = await lab.groupId("Raw B");
    const call = raw("host.update", { hostid, groups: `[${groupid}]`, tags: "", templates: null });
    expect((await me.apply(call, "--confirm", "raw-loose")).changes).toEqual([
      { field: "groups", before: ["Raw A"], after: ["Raw B"] },
    ]);
    const maintenanceid = await lab.createMaintenance("Raw loose", {
      hostids: [hostid],
      groupids: [groupid],
    });
    const plan = await me.data(
      raw("maintenance.update", { maintenanceid, description: "x", groups: null }),
    );
    expect(plan.changes).toEqual([{ field: "description", before: "", after: "x" }]);
    await me.refused(
      raw("item.create", { hostid, preprocessing: '[{"type":21}]' }),
      "OPERATION_DENIED",
    );
  });

  test("a plan shows what Zabbix changes along with what was asked", async () => {
    const inner = await lab.createTemplate({
      host: "Raw inner",
      triggers: [{ name: "Shared", key: "shared" }],
    });
    const outer = await lab.createTemplate({ host: "Raw outer", templates: [inner.hostid] });
    const { hostid } = await lab.createHost({
      host: "raw-named",
      name: "Raw orders",
      templates: [outer.hostid],
    });
    await lab.createHost({ host: "raw-heir", templates: [inner.hostid] });
    await me.apply(raw("host.update", { hostid, host: "raw-renamed" }), "--confirm", "raw-named");
    expect(await one(lab, "host", { hostids: hostid })).toMatchObject({
      host: "raw-renamed",
      name: "Raw orders",
    });

    const tags = [{ tag: "a", value: "b" }];
    const maintenanceid = await lab.createMaintenance(
      "Raw tagged",
      { hostids: [hostid] },
      { tags },
    );
    const widened = await me.apply(
      raw("maintenance.update", { maintenanceid, maintenance_type: 1 }),
      "--confirm",
      "Raw tagged",
    );
    expect(widened.changes).toContainEqual({
      field: "tags",
      before: [expect.objectContaining(tags[0])],
      after: [],
    });

    const plans = await Promise.all(
      [
        raw("trigger.update", { triggerid: inner.triggers.Shared, status: 1 }),
        raw("trigger.create", { description: "More", expression: "last(/Raw inner/shared)>5" }),
        raw("usermacro.create", { hostid: inner.hostid, macro: "{$A}", value: "1" }),
        raw("item.delete", [inner.items.shared]),
      ].map((call) => me.data(call)),
    );
    for (const plan of plans)
      expect(plan).toMatchObject({ impact_count: 2, impact: { inheriting_hosts: 2 } });
    expect(plans[0]).toMatchObject({ undoable: true });
    expect(plans[3].impact.triggers).toBe(1);
    const own = await me.data(
      raw("item.update", { itemid: host.items["raw.item[0]"], units: "B" }),
    );
    expect(own.impact).toBeUndefined();
  });

  test("an update previews what a list replacement removes, needs a person, and is undone", async () => {
    const groups = async () =>
      (await lab.rpc("hostgroup.get", { hostids: host.hostid })).map(({ name }) => name).sort();
    const call = raw("host.update", {
      hostid: host.hostid,
      groups: [{ groupid: await lab.groupId("Raw A") }],
    });
    const plan = await me.data(call);
    expect(plan.changes).toEqual([
      { field: "groups", before: expect.arrayContaining(["Raw A", "Raw B"]), after: ["Raw A"] },
    ]);
    expect(plan.notes.join()).toContain("removes: Raw B");
    await me.refused([...call, "--apply"], "APPROVAL_REQUIRED");
    const applied = await me.apply(call, "--confirm", "raw1");
    expect(await groups()).toEqual(["Raw A"]);
    await me.undo(applied, "--confirm", "raw1");
    expect(await groups()).toEqual(["Raw A", "Raw B"]);
  });

  test("a harmless update changes what it said and no more", async () => {
    // Outside every window that other tests make, since the server would mark it at a time of its own.
    const { hostid } = await lab.createHost({ host: "undisturbed", groups: ["Undisturbed"] });
    await lab.rpc("host.update", { hostid, tags: [{ tag: "rack", value: "A1" }] });
    const read = () => one(lab, "host", { hostids: hostid, selectTags: "extend" });
    const before = await read();
    const plan = await me.apply(raw("host.update", { hostid, description: "B2", tags: [] }));
    expect(await read()).toEqual({ ...before, description: "B2", tags: [] });
    await me.undo(plan);
    expect(await read()).toEqual(before);
  });

  test("every kind of object can be created, updated and deleted, with undo", async () => {
    const { hostid } = host;
    const owner = await lab.createTemplate({ host: "Raw owner" });
    const ruleid = await lab.create("discoveryrule", {
      hostid: owner.hostid,
      name: "Rule",
      key_: "rule",
      type: 2,
    });
    const prototype = { hostid: owner.hostid, ruleid, type: 2, value_type: 0 };
    const prototypeid = await lab.create("itemprototype", {
      ...prototype,
      name: "Kept",
      key_: "kept[{#A}]",
    });
    const groups = [{ groupid: await lab.groupId("Raw A") }];
    const templateGroups = [
      {
        groupid: await lab.groupId("Templates", lab.atLeast("6.2") ? "templategroup" : "hostgroup"),
      },
    ];
    const span = { active_since: 2_000_000_040, active_till: 2_000_003_640 };
    const cases = {
      host: [{ host: "raw2", groups }, { name: "Second" }],
      template: [
        { host: "Raw template", groups: templateGroups },
        { description: "x", tags: [{ tag: "a", value: "b" }] },
      ],
      hostgroup: [{ name: "Raw C" }, { name: "Raw D" }],
      hostinterface: [
        { hostid, type: 1, main: 1, useip: 1, ip: "127.0.0.1", dns: "", port: `${lab.closedPort}` },
        { dns: "localhost" },
      ],
      usermacro: [{ hostid, macro: "{$LIMIT}", value: "5" }, { value: "6" }],
      item: [{ hostid, name: "New", key_: "new", type: 2, value_type: 0 }, { units: "B" }],
      itemprototype: [{ ...prototype, name: "New", key_: "new[{#A}]" }, { units: "B" }],
      trigger: [
        { description: "New", expression: "last(/raw1/raw.item[0])>1" },
        { priority: 4, tags: [{ tag: "a", value: "" }] },
      ],
      triggerprototype: [
        { description: "New", expression: "last(/Raw owner/kept[{#A}])>1" },
        { priority: 4 },
      ],
      graph: [
        {
          name: "New",
          width: 900,
          height: 200,
          gitems: [{ itemid: host.items["raw.item[0]"], color: "00AA00" }],
        },
        { width: 500 },
      ],
      graphprototype: [
        {
          name: "New",
          width: 900,
          height: 200,
          gitems: [{ itemid: prototypeid, color: "00AA00" }],
        },
        { width: 500 },
      ],
      valuemap: [
        { hostid, name: "New", mappings: [{ value: "1", newvalue: "up" }] },
        { mappings: [{ value: "0", newvalue: "down" }] },
      ],
      maintenance: [
        {
          name: "Raw window",
          ...span,
          hostids: [hostid],
          timeperiods: [{ timeperiod_type: 2, period: 600 }],
        },
        {
          groups: [{ ...groups[0], name: "Raw A" }],
          timeperiods: [{ timeperiod_type: 3, dayofweek: 1, period: 900, start_date: 0, day: 0 }],
        },
      ],
      service: [
        { name: "Shop", algorithm: 1, sortorder: 0 },
        { problem_tags: [{ tag: "a", operator: 0, value: "b" }] },
      ],
      sla: [
        {
          name: "Gold",
          period: 1,
          slo: 99,
          timezone: "UTC",
          effective_date: 1_700_006_400,
          service_tags: [{ tag: "a" }],
        },
        { slo: 98, service_tags: [{ tag: "b" }] },
      ],
      proxy: [
        lab.atLeast("7.0") ? { name: "p1", operating_mode: 0 } : { host: "p1", status: 5 },
        { description: "x" },
      ],
      ...(lab.atLeast("7.0") && {
        templategroup: [{ name: "Raw T" }, { name: "Raw U" }],
        proxygroup: [{ name: "Edge" }, { min_online: "2" }],
      }),
    };
    await using server = await me.mcp();
    const approved = async (operation, params) => {
      const { data, error } = await server.call("zabbix_plan_create", { operation, params });
      expect(error, JSON.stringify(params)).toBeUndefined();
      return me.data([
        "approve",
        data.plan_id,
        "--yes",
        ...(data.confirm ? ["--confirm", data.confirm] : []),
      ]);
    };
    for (const [object, [fields, edit]] of Object.entries(cases)) {
      // 6.0 gets only the objects whose API differs there.
      if (!lab.atLeast("7.0") && !/^(host|template|item|maintenance|proxy)$/.test(object)) continue;
      const created = await approved("api.call", { method: `${object}.create`, params: fields });
      const [[idsName, ids]] = Object.entries(created.result);
      const updated = await approved("api.call", {
        method: `${object}.update`,
        params: { [idsName.slice(0, -1)]: ids[0], ...edit },
      });
      const early = await server.call("zabbix_plan_create", {
        operation: "undo",
        params: { plan_id: created.plan_id },
      });
      expect(early.error?.code, object).toBe("PLAN_PRECONDITION_FAILED");
      // The second undo is accepted only if the first one restored the object exactly.
      for (const { plan_id } of [updated, created]) await approved("undo", { plan_id });
      expect(await lab.rpc(`${object}.get`, { [idsName]: ids })).toEqual([]);
    }
  });

  test("bulk calls and deletions name what they touch, and whether they can be undone", async () => {
    const doomed = await lab.createHost({ host: "raw-doomed", items: [{ key: "a" }] });
    const groups = [{ groupid: await lab.groupId("Raw B") }];
    const added = await me.apply(
      raw("host.massadd", { hosts: [{ hostid: doomed.hostid }], groups }),
      "--confirm",
      "raw-doomed",
    );
    expect(added).toMatchObject({
      changes: [{ field: "groups", before: null, after: ["Raw B"] }],
    });
    await me.undo(added, "--confirm", "raw-doomed");
    expect(await lab.rpc("hostgroup.get", { hostids: doomed.hostid })).toHaveLength(1);
    const deleted = await me.apply(raw("host.delete", [doomed.hostid]), "--confirm", "raw-doomed");
    expect(deleted).toMatchObject({ risk: "destructive", undoable: false, impact: { items: 1 } });
    expect(await one(lab, "host", { hostids: doomed.hostid })).toBeUndefined();
  });

  test("an item that runs code cannot be redirected, and a refusal by Zabbix is audited", async () => {
    const itemid = await lab.create("item", {
      hostid: host.hostid,
      name: "Ext",
      key_: "scripted",
      type: 21,
      params: "return 1",
      timeout: "3s",
      value_type: 0,
      delay: "1d",
      status: 1,
    });
    await me.refused(raw("item.update", { itemid, key_: "other" }), "OPERATION_DENIED");
    const { plan_id } = await me.refused(
      [...raw("hostgroup.create", { name: "Raw A" }), "--apply"],
      "ZABBIX_API_ERROR",
    );
    expect(await me.data("audit list --limit 1")).toMatchObject([
      { plan_id, status: "failed", error: expect.stringContaining("already exists") },
    ]);
  });
});
