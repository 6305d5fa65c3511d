// The rule on a real Zabbix: what an agent may do alone, and the reason that each refusal gives.
import { beforeAll, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { foundId } from "../../src/domain/change.ts";
import { agent, one, profiled, raw, user } from "../support/changes.ts";
import { eachLab } from "../support/lab.ts";
import { startProxy } from "../support/proxy.ts";

eachLab("gate-who-may", {}, (lab) => {
  const me = user(lab);
  const ai = agent(me);
  let fleet;
  let template;
  let db;
  beforeAll(async () => {
    template = await lab.createTemplate({
      host: "Fleet",
      triggers: [{ name: "Shared", key: "shared" }],
    });
    const groups = [{ groupid: await lab.groupId("Fleet/All") }];
    await lab.groupId("Fleet");
    const hosts = Array.from({ length: 101 }, (_, index) => ({ host: `n${index}`, groups }));
    fleet = await lab.createAll("host", hosts);
    await lab.rpc("host.massadd", {
      hosts: fleet.slice(0, 11).map((hostid) => ({ hostid })),
      templates: [{ templateid: template.hostid }],
    });
    db = await lab.createHost({
      host: "db",
      groups: ["Databases"],
      macros: { "{$MAX}": "90", "{$PORT}": "5432", "{$DSN}": "postgres://app@db/app" },
      items: [{ key: "login[app,tangerine]" }],
      triggers: [
        { name: "Database is down", key: "down", severity: "disaster" },
        { name: "Slow", expression: "last(//login[app,tangerine])>{$MAX}+{$PORT}" },
      ],
    });
    await lab.send([{ host: "db", key: "down", value: 1 }]);
    await lab.problemOf(db.triggers["Database is down"]);
  });
  const disabling = (ids) => ids.map((hostid) => ({ hostid, status: 1 }));
  const stored = () => readFileSync(join(me.stateDir, "changes.db"), "latin1");

  test("an agent disables a host, is told what goes out of sight, and undoes it", async () => {
    const plan = await ai.applies("host.update", disabling([db.hostid]));
    expect(plan.notes).toEqual(["This hides 1 open problem: Database is down on db (disaster)."]);
    expect(plan.changes[0].in_words).toEqual({ before: "enabled", after: "disabled" });
    expect(await ai.waits("host.update", { hostid: db.hostid, status: 0 })).toContain("checks on");
    await ai.undoes(plan);
    expect((await one(lab, "host", { hostids: db.hostid })).status).toBe("0");
  });

  test("disabling an item or a trigger, and a new window, name the problem too", async () => {
    for (const command of [
      raw("item.update", { itemid: db.items.down, status: 1 }),
      raw("trigger.update", { triggerid: db.triggers["Database is down"], status: 1 }),
      "maintenance create --groups Databases --for 1h",
    ]) {
      expect((await me.data(command)).impact.hidden_problem_count).toBe(1);
    }
    for (const other of ["--for 1h --tags team=web", "--for 1h --start-in 1d"]) {
      const plan = await me.data(`maintenance create db ${other}`);
      expect(plan.impact?.hidden_problem_count).toBeUndefined();
    }
  });

  test("collection stops on ten hosts without a person, counting those that inherit", async () => {
    await ai.undoes(await ai.applies("host.update", disabling(fleet.slice(0, 10))));
    const eleven = disabling(fleet.slice(0, 11));
    expect(await ai.waits("host.update", eleven)).toContain("stops collection on 11 hosts");
    await me.refused([...raw("host.update", eleven), "--apply"], "APPROVAL_REQUIRED");
    const inherited = { itemid: template.items.shared, status: 1 };
    expect(await ai.waits("item.update", inherited)).toContain("stops collection on 11 hosts");
  });

  test("more than 100 hosts need a person, for whom --apply is enough", async () => {
    const described = fleet.map((hostid) => ({ hostid, description: "Wide" }));
    expect(await ai.waits("host.update", described)).toContain("touches 101 hosts");
    const applied = await me.apply(raw("host.update", described));
    const { error } = await ai.write("undo", { plan_id: applied.plan_id });
    expect(error.code).toBe("APPROVAL_REQUIRED");
    await me.undo(applied);
    const renamed = { groupid: await lab.groupId("Fleet/All"), name: "Fleet/Every" };
    expect(await ai.waits("hostgroup.update", renamed)).toContain("touches 101 hosts");
  });

  test("a window is judged by its hosts and its longest silence, named or raw", async () => {
    const needs = async (flags) => {
      const plan = await me.data(`maintenance create ${flags}`);
      return plan.needs_person && `${plan.apply_needs_confirm}: ${plan.needs_person}`;
    };
    expect(await needs("n1 --for 7d")).toBeUndefined();
    expect(await needs("n1 --for 1d --no-data-collection")).toBeUndefined();
    expect(await needs("n1 --for 8d")).toStartWith("false: it silences alerts for 8d");
    expect(await needs("n1 --for 25h --no-data-collection")).toStartWith("true: it collects no");
    expect(await needs("* --for 3650d --no-data-collection")).toStartWith("true: it stops coll");

    const since = Math.floor(Date.now() / 1000);
    const year = { name: "Year", active_since: since, active_till: since + 365 * 86_400 };
    const daily = (hours) => [
      { timeperiod_type: 2, every: 1, start_time: 0, period: hours * 3600 },
    ];
    const onOne = { ...year, hostids: [fleet[1]] };
    const nearlyAlways = { ...onOne, timeperiods: daily(23.5) };
    expect(await ai.waits("maintenance.create", nearlyAlways)).toContain("silences alerts for");
    await ai.undoes(await ai.applies("maintenance.create", { ...onOne, timeperiods: daily(2) }));
    const parent = { ...year, groupids: [await lab.groupId("Fleet")], timeperiods: daily(2) };
    expect(await me.data(raw("maintenance.create", parent))).toMatchObject({
      impact_count: 101,
      needs_person: expect.stringContaining("touches 101 hosts"),
      changes: expect.arrayContaining([
        { field: "groups", before: null, after: ["Fleet"] },
        { field: "timeperiods", before: null, after: [expect.stringContaining("daily at 00:00")] },
      ]),
    });
  });

  test("a window cannot be made to look shorter or smaller than it is", async () => {
    const since = Math.floor(Date.now() / 1000);
    const window = { name: "Odd", active_since: since, active_till: since + 86_400 * 99 };
    const onOne = { ...window, hostids: [fleet[1]] };
    const month = { start_date: since, period: "30d" };
    expect(await ai.waits("maintenance.create", { ...onOne, timeperiods: month })).toContain("30d");
    const later = foundId("host", { filter: { host: "n1" } }, { host: "n1" });
    for (const params of [
      { ...onOne, timeperiods: { 0: month } },
      { ...window, hostids: [later], timeperiods: [{ period: 600 }] },
    ]) {
      const { error } = await ai.write("api.call", { method: "maintenance.create", params });
      expect(error.code).toBe("INVALID_ARGUMENTS");
    }
  });

  test("ending a long window needs nobody, and neither does taking that back", async () => {
    const { result } = await me.apply("maintenance create n2 --for 30d");
    const { data } = await ai.write("maintenance.expire", { id: result.maintenanceids[0] });
    await ai.undoes(data);
    const { error } = await ai.write("maintenance.extend", {
      id: result.maintenanceids[0],
      by: "1h",
    });
    expect(error.message).toContain("max_silence_days is 7");
  });

  test("a profile can raise the numbers", async () => {
    const own = profiled(lab, { prod: "max_stopped_hosts = 11\nmax_silence_days = 30" });
    expect((await own.data("maintenance create n3 --for 29d")).needs_person).toBeUndefined();
    const plan = await own.data(raw("host.update", disabling(fleet.slice(0, 11))));
    expect(plan.needs_person).toBeUndefined();
  });

  test("closing problems is exempt for a hundred, and beyond that cannot be undone", async () => {
    const storm = { name: "Storm", key: "storm", type: 1, manual_close: 1 };
    const { triggers } = await lab.createHost({ host: "storm", triggers: [storm] });
    await lab.send(Array.from({ length: 101 }, () => ({ host: "storm", key: "storm", value: 1 })));
    const open = () => lab.rpc("problem.get", { objectids: triggers.Storm, output: ["eventid"] });
    await lab.until(async () => (await open()).length === 101, "the storm");
    const eventids = (await open()).map(({ eventid }) => eventid);
    const closing = await me.data(raw("event.acknowledge", { eventids, action: 1 }));
    expect(closing.needs_person).toMatch(/touches 101 objects .*cannot be undone/);
    expect(closing.apply_needs_confirm).toBe(true);
    const noted = { eventids: eventids.slice(1), action: 4, message: "key[***] fails" };
    expect((await ai.applies("event.acknowledge", noted)).undoable).toBe(false);
  });

  test("an expression is shown spelt out and restored, and its key is never stored", async () => {
    const triggerid = db.triggers.Slow;
    const read = async () =>
      (await one(lab, "trigger", { triggerids: triggerid, expandExpression: true })).expression;
    const before = await read();
    const first = await ai.applies("trigger.update", { triggerid, priority: 5 });
    const plan = await ai.applies("trigger.update", { triggerid, expression: "last(/db/down)>5" });
    expect(plan.changes[0].before).toMatch(
      /^last\(\/db\/login\[.*\*\*\*\]\)>\{\$MAX\}\+\{\$PORT\}$/,
    );
    expect(stored()).not.toContain("tangerine");
    await ai.undoes(plan);
    expect(await read()).toBe(before);
    await ai.undoes(first);
    expect(stored()).not.toContain("tangerine");
  });

  test("an expression may keep the macros that it has, and a new one needs a person", async () => {
    const using = (macro) => ({
      triggerid: db.triggers.Slow,
      expression: `min(/db/down,5m)>${macro}`,
    });
    await ai.undoes(await ai.applies("trigger.update", using("{$MAX}")));
    expect(await ai.waits("trigger.update", using('"{$DSN}"'))).toContain("refers to a macro");
    const named = { triggerid: db.triggers.Slow, description: "Over {$MAX}" };
    expect(await ai.waits("trigger.update", named)).toContain("refers to a macro");
  });

  test("a proxy move shows names, and is undone", async () => {
    const [from, to] = [await lab.createProxy("riga"), await lab.createProxy("oslo")];
    const { hostid } = await lab.createHost({ host: "moved", proxyid: from });
    const plan = await me.apply(raw("host.update", { hostid, proxyid: to }), "--confirm", "moved");
    expect(plan.changes).toContainEqual({ field: "proxyid", before: "riga", after: "oslo" });
    const proxyOf = async () =>
      (await one(lab, "host", { hostids: hostid, output: ["proxyid"] })).proxyid;
    expect(await proxyOf()).toBe(to);
    await me.undo(plan, "--confirm", "moved");
    expect(await proxyOf()).toBe(from);
  });

  test("an inventory entry is restored, whatever the others hold", async () => {
    const inventory = { os: "Debian", notes: "The login is under the lid" };
    const { hostid } = await lab.createHost({ host: "stocked", inventory_mode: 0, inventory });
    const call = raw("host.update", { hostid, inventory: { os: "Ubuntu" } });
    await me.undo(await me.apply(call, "--confirm", "stocked"), "--confirm", "stocked");
    const host = await one(lab, "host", { hostids: hostid, selectInventory: ["os", "notes"] });
    expect(host.inventory).toMatchObject(inventory);
  });

  test("undoing a link removes what it added, but never an item that the host had", async () => {
    const keysOf = async ({ hostid }) =>
      (await lab.rpc("item.get", { hostids: hostid })).map(({ key_ }) => key_);
    const templates = [{ templateid: template.hostid }];
    for (const items of [[], [{ key: "shared" }]]) {
      const host = await lab.createHost({ host: `linked${items.length}`, items });
      const call = raw("host.update", { hostid: host.hostid, templates });
      await me.undo(await me.apply(call, "--confirm", host.host), "--confirm", host.host);
      expect(await keysOf(host)).toEqual(items.map(({ key }) => key));
    }
  });

  test("a template's new trigger that would take over a host's own cannot be undone", async () => {
    const on = (host, description) => ({ description, expression: `last(/${host}/shared)>7` });
    await lab.create("trigger", on("n4", "Home-made"));
    expect(await ai.waits("trigger.create", on("Fleet", "Home-made"))).toContain("on n4");
    await ai.undoes(await ai.applies("trigger.create", on("Fleet", "Fresh")));
  });

  test("the mask is refused as a value, with the way to add one macro", async () => {
    const query = { hostids: db.hostid, output: ["hostid"], selectMacros: ["macro", "value"] };
    const [{ macros }] = (await me.data(raw("host.get", query))).result;
    const all = [...macros, { macro: "{$NEW}", value: "1" }];
    const call = [...raw("host.update", { hostid: db.hostid, macros: all }), "--apply"];
    const error = await me.refused([...call, "--confirm", "db"], "INVALID_ARGUMENTS");
    expect(error.suggestion).toContain("usermacro.create");
    await me.refused("maintenance create db --for 1h --description token=***", "INVALID_ARGUMENTS");
  });

  test("a password that is removed from a description is never stored", async () => {
    await lab.rpc("host.update", { hostid: fleet[5], description: "admin password=clementine" });
    const cleared = { hostid: fleet[5], description: "" };
    expect(await ai.waits("host.update", cleared)).toContain("cannot be undone");
    await me.apply(raw("host.update", cleared), "--confirm", "n5");
    const window = { description: "password=clementine" };
    const id = await lab.createMaintenance("Noted", { hostids: [fleet[5]] }, window);
    expect((await me.data(`maintenance delete ${id}`)).undoable).toBe(false);
    expect(stored()).not.toContain("clementine");
  });

  test("a macro is an agent's to set only while triggers alone use it", async () => {
    const macros = await lab.rpc("usermacro.get", { hostids: db.hostid });
    const setting = (name) => ({
      hostmacroid: macros.find(({ macro }) => macro === name).hostmacroid,
      value: "95",
    });
    await ai.undoes(await ai.applies("usermacro.update", setting("{$MAX}")));
    expect(await ai.waits("usermacro.update", setting("{$DSN}"))).toContain("could redirect");

    const { hostid } = db;
    const rule = { hostid, name: "Disks", key_: "disks", type: 2 };
    const item = { hostid, name: "Used", key_: "used", type: 2, value_type: 0 };
    const multiplier = { type: 1, params: "{$PORT}", error_handler: 0, error_handler_params: "" };
    const filter = { evaltype: 0, conditions: [{ macro: "{#ID}", value: "{$PORT}" }] };
    const steps = [{ name: "Home", no: 1, url: `${lab.url}/{$PORT}` }];
    for (const [object, fields, place] of [
      ["discoveryrule", { ...rule, filter }, "filter of discovery rule 'Disks'"],
      ["item", { ...item, preprocessing: [multiplier] }, "preprocessing of item 'Used'"],
      ["item", { ...item, history: '{$PORT:"x"}' }, "history of item 'Used'"],
      ["httptest", { hostid, name: "Site", status: 1, steps }, "steps of web scenario 'Site'"],
    ]) {
      const id = await lab.create(object, fields);
      expect(await ai.waits("usermacro.update", setting("{$PORT}"))).toContain(place);
      await me.refused("thresholds set db {$PORT} 95", "OPERATION_DENIED");
      await lab.rpc(`${object}.delete`, [id]);
    }
  });

  test("a limited token cannot count a template's hosts, so an agent leaves it to a person", async () => {
    const own = await lab.createTemplate({ host: "Own", groups: ["Own"] });
    const rights = [
      {
        id: await lab.groupId("Own", lab.atLeast("6.2") ? "templategroup" : "hostgroup"),
        permission: 3,
      },
    ];
    const { token } = await lab.createUser({
      username: "limited",
      type: "admin",
      rights: { Databases: "read" },
      group: { [lab.atLeast("6.2") ? "templategroup_rights" : "rights"]: rights },
    });
    const limited = user({ url: lab.url, token });
    const tagged = { templateid: own.hostid, tags: [{ tag: "a", value: "b" }] };
    const plan = await limited.data(raw("template.update", tagged));
    expect(plan.needs_person).toContain("may not read");
  });

  test("a list with a field that this program does not know is never rebuilt", async () => {
    await using proxy = await startProxy(lab, {
      onReply({ result }, { method }) {
        for (const { tags } of method === "host.get" ? result : []) {
          for (const tag of tags ?? []) tag.scope = "future";
        }
      },
    });
    await lab.rpc("host.update", { hostid: fleet[6], tags: [{ tag: "a", value: "b" }] });
    const future = user({ url: proxy.url, token: lab.token });
    expect(await future.data(raw("host.update", { hostid: fleet[6], tags: [] }))).toMatchObject({
      undoable: false,
      needs_person: expect.stringContaining("has 'scope', which this program does not know"),
    });
  });

  test("a write waits for Zabbix at most four times", async () => {
    await using proxy = await startProxy(lab, { delayMs: 20 });
    await using server = await user({ url: proxy.url, token: lab.token }).mcp();
    await server.call("zabbix_api_call", { method: "hostgroup.get" });
    const call = (method, params) => ["api.call", { method, params }];
    for (const [operation, params] of [
      call("host.update", { hostid: db.hostid, status: 1 }),
      call("item.update", { itemid: db.items.down, status: 1 }),
      call("trigger.update", { triggerid: template.triggers.Shared, priority: 4 }),
      call("trigger.create", { description: "New", expression: "last(/db/down)>9" }),
      ["maintenance.create", { groups: ["Databases"], for: "1h" }],
      ["mediatypes.enable", { name: "Email" }],
    ]) {
      proxy.reset();
      const { data, error } = await server.call("zabbix_write", { operation, params });
      expect(error).toBeUndefined();
      expect(proxy.waves, JSON.stringify(params)).toBeLessThanOrEqual(4);
      proxy.reset();
      await server.call("zabbix_write", { operation: "undo", params: { plan_id: data.plan_id } });
      expect(proxy.waves, `undo of ${JSON.stringify(params)}`).toBeLessThanOrEqual(4);
    }
  });
});
