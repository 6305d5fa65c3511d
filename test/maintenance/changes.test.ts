import { beforeAll, expect, test } from "bun:test";
import { one, profiled, raw, user, warmServer } from "../support/changes.ts";
import { eachLab } from "../support/lab.ts";
import { newerZabbix, startProxy } from "../support/proxy.ts";

eachLab("maintenance-changes", {}, (lab) => {
  const me = user(lab);
  const hosts = {};
  beforeAll(async () => {
    const triggers = [
      { name: "Disk", key: "disk", tags: { scope: "disk" } },
      { name: "Load", key: "load" },
    ];
    hosts.web1 = await lab.createHost({ host: "web1", groups: ["EU/Riga"], triggers });
    hosts.web10 = await lab.createHost({ host: "web10", groups: ["EU"] });
    hosts.db = await lab.createHost({
      host: "db1.example.net",
      name: "Orders DB",
      groups: ["EUROPE"],
    });
  });
  const selects = {
    selectHosts: ["host"],
    selectHostGroups: ["name"],
    selectTags: "extend",
    selectTimeperiods: "extend",
  };
  const read = (query) => one(lab, "maintenance", { ...selects, ...query });
  const windowOf = (plan) => read({ maintenanceids: plan.result.maintenanceids });
  const names = ({ targets }) => targets.map(({ name }) => name);

  test("a window's impact is its hosts, with those of its groups and subgroups, each once", async () => {
    const made = await me.apply([
      "maintenance",
      "create",
      "web1,Orders DB",
      "--groups",
      "EU",
      "--for",
      "1h",
    ]);
    const [id] = made.result.maintenanceids;
    for (const command of [`extend ${id} --by 1h`, `expire ${id}`, `delete ${id}`])
      expect((await me.data(`maintenance ${command}`)).impact_count).toBe(3);
    await lab.rpc("maintenance.delete", [id]);
  });

  test("names are exact, patterns are explicit, and nothing absent means every host", async () => {
    const planned = (...args) => me.data(["maintenance", "create", ...args, "--for", "1h"]);
    expect(names(await planned("web1"))).toEqual(["web1"]);
    expect(names(await planned("web1*"))).toEqual(["web1", "web10"]);
    expect(names(await planned("Orders DB"))).toEqual(["db1.example.net"]);
    expect(await planned("--groups", "EU")).toMatchObject({
      targets: [{ name: "EU" }],
      impact_count: 2,
    });
    await me.refused("maintenance create web --for 1h", "HOST_NOT_FOUND");
    await me.refused("maintenance create web1,nope* --for 1h", "HOST_NOT_FOUND");
    await me.refused("maintenance create --groups EUR --for 1h", "NOT_FOUND");
    await using server = await me.mcp();
    for (const params of [
      undefined,
      { for: "1h" },
      { hosts: "", groups: null, for: "1h" },
      { hosts: "[]", for: "1h" },
      { hosts: ["web1", ""], for: "1h" },
      { hosts: "web1" },
      { hosts: "web1", for: 2 },
      { hosts: "web1", for: "1h", until: "now+2h" },
      { hosts: "web1", until: "2020-01-01T00:00:00Z" },
      { hosts: "web1", for: "1h", tags: "a", no_data_collection: "true" },
    ]) {
      const { error } = await server.call("zabbix_write", {
        operation: "maintenance.create",
        params,
      });
      expect(error?.code, JSON.stringify(params)).toBe("INVALID_ARGUMENTS");
    }
    const params =
      '{"hosts":"[\\"web1\\"]","for":"1h","until":"","groups":null,"no_data_collection":"false"}';
    const { data } = await server.call("zabbix_plan_create", {
      operation: "maintenance.create",
      params,
    });
    expect(data.changes).toContainEqual({
      field: "data_collection",
      before: null,
      after: "continues",
    });
  });

  test("a typed time is local, and is echoed with its zone and in UTC", async () => {
    const args = [
      "maintenance",
      "create",
      "web1",
      "--start-at",
      "2036-07-01 22:00",
      "--until",
      "02:00",
    ];
    const plan = await me.data(args, { env: { TZ: "Europe/Riga" } });
    expect(plan.summary).toContain("2036-07-01 22:00 Europe/Riga to 2036-07-02 02:00 Europe/Riga");
    expect(plan.changes).toContainEqual({
      field: "from",
      before: null,
      after: "2036-07-01T19:00:00Z",
    });
  });

  test("a window is never short, a retry reuses it, and a second silence gets its own name", async () => {
    const asked = Date.now() / 1000;
    const first = await me.apply("maintenance create web10 --for 2h");
    const window = await windowOf(first);
    expect(window.hosts).toMatchObject([{ host: "web10" }]);
    expect(Number(window.active_since)).toBeLessThanOrEqual(Date.now() / 1000);
    expect(Number(window.active_till)).toBeGreaterThanOrEqual(Math.floor(asked) + 7200);
    expect(Number(window.timeperiods[0].start_date) + Number(window.timeperiods[0].period)).toBe(
      Number(window.active_till),
    );
    expect((await me.apply("maintenance create web10 --for 2h")).result).toEqual(first.result);

    const named = await me.apply("maintenance create web10 --for 1h --name Patching");
    await me.apply(["maintenance", "expire", ...named.result.maintenanceids]);
    const again = await me.apply("maintenance create web10 --for 1h --name Patching");
    expect(again.result).not.toEqual(named.result);
    expect((await windowOf(again)).name).toStartWith("Patching (1h from ");
  });

  test("a tagged window really suppresses its problems and no others, until it is undone", async () => {
    await lab.send(["disk", "load"].map((key) => ({ host: "web1", key, value: 1 })));
    const [disk] = await Promise.all([
      lab.problemOf(hosts.web1.triggers.Disk),
      lab.problemOf(hosts.web1.triggers.Load),
    ]);
    const plan = await me.apply("maintenance create --groups EU --for 1h --tags scope=disk");
    expect(plan.notes.join()).toContain("Disk");
    expect(plan.notes.join()).not.toContain("Load");
    await lab.restartServer();
    const suppressed = async () =>
      (await lab.rpc("problem.get", { hostids: hosts.web1.hostid, suppressed: true })).map(
        ({ eventid }) => eventid,
      );
    await lab.until(async () => (await suppressed()).length > 0, "the suppression", 100_000);
    expect(await suppressed()).toEqual([disk]);
    await me.undo(plan);
    expect(await windowOf(plan)).toBeUndefined();
    expect(await suppressed()).toEqual([]);
    expect(
      (await me.refused(["undo", plan.plan_id], "PLAN_PRECONDITION_FAILED")).message,
    ).toContain("already undone");
  });

  test("extend moves the range and the period; expire ends it; undo restores each", async () => {
    const id = await lab.createMaintenance(
      "Once",
      { hostids: [hosts.db.hostid] },
      { tags: [{ tag: "a", value: "b" }] },
    );
    const before = await read({ maintenanceids: id });
    const extended = await me.apply(`maintenance extend ${id} --by 1h`);
    expect(await windowOf(extended)).toEqual({
      ...before,
      active_till: String(Number(before.active_till) + 3600),
      timeperiods: [
        { ...before.timeperiods[0], period: String(Number(before.timeperiods[0].period) + 3600) },
      ],
    });
    const expired = await me.apply(`maintenance expire ${id}`);
    expect(Number((await windowOf(expired)).active_till)).toBeLessThanOrEqual(Date.now() / 1000);
    expect(
      (await me.refused(["undo", extended.plan_id], "PLAN_PRECONDITION_FAILED")).message,
    ).toContain("changed after");
    await me.undo(expired);
    await me.undo(extended);
    expect(await windowOf(extended)).toEqual(before);

    const upcoming = await me.apply("maintenance create web1 --start-in 1d --for 1h");
    await me.apply(["maintenance", "expire", ...upcoming.result.maintenanceids]);
    expect(Number((await windowOf(upcoming)).active_till)).toBeLessThanOrEqual(Date.now() / 1000);
  });

  test.each([
    ["ran its course", 24, 1],
    ["was ended early", 1, 720],
  ])(
    "a window that %s runs again from now, and its past stays as it was",
    async (name, activeHours, periodHours) => {
      const start = Math.floor(Date.now() / 60_000) * 60 - 10 * 86_400;
      const id = await lab.create("maintenance", {
        name,
        hosts: [{ hostid: hosts.web10.hostid }],
        active_since: start,
        active_till: start + activeHours * 3600,
        timeperiods: [{ timeperiod_type: 0, start_date: start, period: periodHours * 3600 }],
      });
      const listed = async () => (await me.data(["maintenance", "list", "--search", name]))[0];
      const secondsOf = ({ from, until }) => (Date.parse(until) - Date.parse(from)) / 1000;
      expect(secondsOf(await listed())).toBe(3600);
      const extended = await me.apply(`maintenance extend ${id} --by 1h`);
      const periods = (await windowOf(extended)).timeperiods.map(({ start_date, period }) => [
        +start_date,
        +period,
      ]);
      expect(periods).toHaveLength(2);
      expect(periods).toContainEqual([start, 3600]);
      expect(await listed()).toSatisfy(
        (row) => row.active && secondsOf(row) >= 3600 && secondsOf(row) <= 3660,
      );
      await me.undo(extended);
      expect((await listed()).state).toBe("expired");
      await lab.rpc("maintenance.delete", [id]);
    },
  );

  test("a name that one host has as its technical and another as its visible name is refused", async () => {
    const rival = await lab.createHost({ host: "rival", name: "db1.example.net" });
    const error = await me.refused(
      "maintenance create db1.example.net --for 1h",
      "AMBIGUOUS_MATCH",
    );
    await lab.rpc("host.delete", [rival.hostid]);
    expect(error.message).toContain(`rival (db1.example.net, id ${rival.hostid})`);
  });

  test("a recurring schedule survives extend, and delete with undo", async () => {
    const timeperiods = [
      { timeperiod_type: 2, every: 2, start_time: 60, period: 600 },
      { timeperiod_type: 3, every: 1, dayofweek: 64, start_time: 10800, period: 3600 },
      { timeperiod_type: 4, month: 5, day: 15, start_time: 120, period: 900 },
      { timeperiod_type: 4, month: 4095, every: 5, dayofweek: 1, start_time: 180, period: 1200 },
    ];
    const targets = { hostids: [hosts.db.hostid], groupids: [await lab.groupId("EUROPE")] };
    const id = await lab.createMaintenance("Weekly", targets, {
      timeperiods,
      description: "two\nlines",
      maintenance_type: 1,
    });
    const state = async () => {
      const {
        maintenanceid: _id,
        timeperiods,
        ...window
      } = await read({ filter: { name: "Weekly" } });
      const periods = timeperiods.map(
        ({ timeperiodid: _period, start_date: _date, ...period }) => period,
      );
      return { ...window, periods: periods.sort((a, b) => a.period - b.period) };
    };
    const before = await state();
    await me.apply(`maintenance extend ${id} --by 7d`);
    const extended = { ...before, active_till: String(Number(before.active_till) + 7 * 86400) };
    expect(await state()).toEqual(extended);
    await me.undo(await me.apply(raw("maintenance.delete", [id])));
    expect(await state()).toEqual(extended);
  });

  test("the server runs a recurring window when its plan says, and on no other day", async () => {
    const zoned = profiled(lab, { lab: 'timezone = "UTC"' });
    const expected = {};
    // At any hour, the date in one of the far zones is not the server's.
    for (const TZ of ["Pacific/Kiritimati", "Pacific/Pago_Pago", "UTC"]) {
      const now = Temporal.Now.zonedDateTimeISO(TZ);
      const start = now.toPlainDateTime().toString({ smallestUnit: "minute" });
      for (const day of [now, now.add({ days: 1 })]) {
        const weekday = day.toLocaleString("en-GB", { weekday: "long" });
        const week = ["first", "second", "third", "fourth", "last"][Math.floor((day.day - 1) / 7)];
        for (const repeat of [weekday, `${week} ${weekday}`, `day ${day.day}`]) {
          const host = `recurs-${Object.keys(expected).length}`;
          const hostid = await lab.create("host", {
            host,
            groups: [{ groupid: await lab.groupId("Recurs") }],
          });
          const args = ["maintenance", "create", host, "--repeat", repeat, "--start-at", start];
          const plan = await zoned.data([...args, "--for", "1h", "--apply"], { env: { TZ } });
          const [next] = plan.changes.find(({ field }) => field === "next_runs").after;
          expect(next).toContain(`${day.toPlainDate()} ${start.slice(11)}`);
          // The server is to judge the rule, not the date from which it applies.
          const [maintenanceid] = plan.result.maintenanceids;
          await lab.rpc("maintenance.update", { maintenanceid, active_since: 1_600_000_000 });
          expected[hostid] = day === now ? "1" : "0";
        }
      }
    }
    await lab.restartServer();
    const hostids = Object.keys(expected);
    const states = async () =>
      Object.fromEntries(
        await lab.sql(`select hostid, maintenance_status from hosts where hostid in (${hostids})`),
      );
    await lab.until(
      async () => Object.values(await states()).includes("1"),
      "the windows",
      100_000,
    );
    expect(await states()).toEqual(expected);
    await lab.rpc(
      "maintenance.delete",
      (await lab.sql("select maintenanceid from maintenances where name like 'recurs-%'")).flat(),
    );
  }, 200_000);

  test("a recurring window is made once, listed by its state, and ended by its name", async () => {
    const create =
      "maintenance create web1 --repeat sat --start-at 2036-01-01T02:00 --for 1h --name Saturdays";
    await me.apply(create);
    expect((await me.apply(create)).notes.join()).toContain("no second one");
    const listed = (flag) => me.data(`maintenance list --search Saturdays --active=${flag}`);
    expect(await listed(true)).toEqual([]);
    expect(await listed(false)).toMatchObject([
      {
        state: "upcoming",
        from: "2036-01-05T02:00:00Z",
        schedule: "weekly on Sat at 02:00 for 1h",
      },
    ]);
    await me.apply("maintenance expire --name Saturdays");
    expect(await listed(false)).toMatchObject([{ state: "expired" }]);
    await me.refused("maintenance expire --name Sat", "NOT_FOUND");
    await me.refused("maintenance create web1 --repeat daily --for 1h", "INVALID_ARGUMENTS");
  });

  test("a window with a setting that is not known here is never rebuilt", async () => {
    const id = await lab.createMaintenance("Novel", { hostids: [hosts.db.hostid] });
    const onReply = ({ result }, { method }) => {
      if (method !== "maintenance.get") return;
      for (const { timeperiods = [] } of result)
        for (const period of timeperiods) period.zone = "UTC";
    };
    await using proxy = await startProxy(lab, { onReply });
    const later = user({ url: proxy.url, token: lab.token });
    expect(await later.data(`maintenance delete ${id}`)).toMatchObject({ undoable: false });
    await later.refused(`maintenance extend ${id} --by 1h`, "UNSUPPORTED_ZABBIX_VERSION");
    await lab.rpc("maintenance.delete", [id]);
  });

  if (lab.atLeast("7.0"))
    test("8.0's triggers, event names and negative tags are shown, and survive delete with undo", async () => {
      await using proxy = await newerZabbix(lab, "8.0.0");
      const newer = user({ url: proxy.url, token: lab.token });
      const narrowing = {
        triggers: [{ triggerid: hosts.web1.triggers.Disk }],
        event_names: [{ operator: 3, value: "backup" }],
        tags: [{ tag: "env", operator: 1, value: "prod" }],
      };
      const eight = lab.behind({ url: proxy.url, version: "8.0" });
      await eight.createMaintenance("Narrow", { hostids: [hosts.db.hostid] }, narrowing);
      await newer.undo(await newer.apply("maintenance delete --name Narrow"));
      expect(await newer.data("maintenance list --host web1 --search Narrow")).toMatchObject([
        { triggers: [expect.any(String)], event_names: ["lacks 'backup'"], tags: ["env!=prod"] },
      ]);
    });

  if (lab.atLeast("7.0"))
    test("the hosts of an 8.0 window's triggers count toward a change to it", async () => {
      await using proxy = await newerZabbix(lab, "8.0.0");
      const eight = lab.behind({ url: proxy.url, version: "8.0" });
      const triggers = Object.values(hosts.web1.triggers).map((triggerid) => ({ triggerid }));
      await eight.createMaintenance("Mixed", { hostids: [hosts.db.hostid] }, { triggers });
      const { maintenanceid } = await read({ filter: { name: "Mixed" } });
      const strict = profiled(lab, { prod: `url = "${proxy.url}"\nmax_changed_objects = 1` });
      const extended = await strict.data("maintenance extend --name Mixed --by 1h");
      expect(extended.impact.hosts).toBe(2);
      const renamed = await strict.data(raw("maintenance.update", { maintenanceid, name: "Both" }));
      for (const plan of [extended, renamed]) expect(plan.needs_person).toContain("2 hosts");
      await lab.rpc("maintenance.delete", [maintenanceid]);
    });

  test("pages call a window's end 'until', and need no undo where nothing changes", async () => {
    const created = await me.apply("maintenance create web10 --for 7h");
    const [id] = created.result.maintenanceids;
    const page = async (command) => (await me.cli(`${command} --output table`)).stdout;
    expect(await page(`maintenance extend ${id} --by 1h`)).toContain("+ until: ");
    expect(await page(`maintenance expire ${id}`)).toContain("+ until: ");
    const { changes } = await me.apply(`maintenance expire ${id}`);
    expect(changes.at(-1).field).toBe("active_till");
    expect(await page(`maintenance expire ${id}`)).toMatch(/Undo +not needed: it changes nothing/);
    await lab.rpc("maintenance.delete", [id]);
  });

  test("a token that lacks the right is told so while planning", async () => {
    const as = async (type) =>
      user({
        url: lab.url,
        ...(await lab.createUser({
          username: `window-${type}`,
          type,
          rights: { EU: "write", EUROPE: "read" },
        })),
      });
    const [admin, plain] = [await as("admin"), await as("user")];
    await plain.refused("maintenance create web10 --for 4h", "PERMISSION_DENIED");
    await admin.refused("maintenance create db1.example.net --for 4h", "PERMISSION_DENIED");
    await admin.undo(await admin.apply("maintenance create web10 --for 4h"));
  });

  if (lab.atLeast("7.0"))
    test("a window is made and undone in the dialect of 7.4", async () => {
      await using proxy = await newerZabbix(lab, "7.4.0");
      const newer = user({ url: proxy.url, token: lab.token });
      const plan = await newer.apply("maintenance create web10 --groups EUROPE --for 5h");
      expect((await windowOf(plan)).hostgroups).toMatchObject([{ name: "EUROPE" }]);
      await newer.undo(plan);
      expect(await windowOf(plan)).toBeUndefined();
    });

  test("over MCP, a silence takes two requests once the server is known", async () => {
    await using server = await warmServer(lab);
    const { data } = await server.write("maintenance.create", { hosts: "web10", for: "6h" });
    expect(data.undo_command).toBe(
      `zabbix_plan_create {"operation":"undo","params":{"plan_id":"${data.plan_id}"}}`,
    );
    expect(server.proxy.requests).toBe(2);
  });
});
