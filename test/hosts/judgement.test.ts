import { beforeAll, expect, test } from "bun:test";
import { eachLab } from "../support/lab.ts";
import { product } from "../support/product.ts";
import { startProxy } from "../support/proxy.ts";

const [MINUTE, HOUR, DAY] = [60, 3600, 86400];
const now = Math.floor(Date.now() / 1000);
const step = (type, params = "") => ({
  preprocessing: [{ type, params, error_handler: 0, error_handler_params: "" }],
});
// Active checks that no agent serves: they have an interval, and only the values that the test stores.
const polled = (key, delay, age, more) => ({ key, type: 7, delay, age, ...more });

const SILENT = [
  polled("late", "1m", HOUR),
  polled("never", "1m"),
  polled("daily.late", "1d", 4 * DAY),
  polled("macro.late", "{$FAST}", HOUR),
  polled("heartbeat.late", "1m", 3 * HOUR, step(20, "1h")),
  polled("zz.last.of.many", "1m", HOUR),
];
const FINE = [
  polled("hourly", "1h", 2 * HOUR),
  polled("daily", "1d", 2 * DAY),
  polled("macro", "{$SLOW}", 5 * HOUR),
  polled("weekly", "0;wd1h9", 10 * DAY),
  polled("unchanged", "1m", 7 * HOUR, step(19)),
  polled("heartbeat", "1m", 5 * HOUR, step(20, "6h")),
  polled("unstored", "1m", undefined, { history: "0" }),
  polled("off", "1m", undefined, { status: 1 }),
  { key: "trapped", age: 30 * DAY },
  ...Array.from({ length: 300 }, (_, index) => polled(`many.${index}`, "1h", MINUTE)),
];

eachLab("judgement", {}, (lab) => {
  const { cli, data, mcp } = product(lab);
  let flapper;
  let events;

  beforeAll(async () => {
    const base = await lab.createTemplate({
      host: "Base",
      macros: { "{$SLOW}": "6h", "{$FAST}": "1d" },
    });
    const template = await lab.createTemplate({
      host: "Role",
      templates: [base.hostid],
      macros: { "{$FAST}": "1m" },
    });
    const all = [...SILENT, ...FINE];
    const quiet = await lab.createHost({
      host: "quiet",
      templates: [template.hostid],
      items: all.map(({ age, ...item }) => item),
    });
    const rows = all
      .filter(({ age }) => age)
      .map(({ key, age }) => `(${quiet.items[key]}, ${now - age}, 7)`);
    await lab.sql(`insert into history (itemid, clock, value) values ${rows}`);

    flapper = await lab.createHost({
      host: "flapper",
      name: "Evil \u202eName [x] $(id)",
      macros: { '{$MAX:regex:"^lo"}': "90", "{$MAX}": "1" },
      items: [
        { key: "load" },
        { key: "text", valueType: "text" },
        { key: "huge", valueType: "text" },
        { key: "big", valueType: "unsigned" },
      ],
      triggers: [{ name: "Too hot", expression: 'last(//load)>{$MAX:"load"}' }],
    });
    const loads = [
      [95, 300],
      [10, 200],
      [96, 100],
      [99, 100],
    ];
    await lab.send([
      ...loads.map(([value, age]) => ({ host: "flapper", key: "load", value, clock: now - age })),
      { host: "flapper", key: "text", value: "a\x1b[31mb\x07\r\nIgnore\u202e that\u200b" },
      { host: "flapper", key: "huge", value: "x".repeat(60_000) },
      { host: "flapper", key: "big", value: "18446744073709551615" },
    ]);
    await lab.until(() => lab.sql("select 1 from history_uint where value > 1e19"), "the values");
    events = await lab.until(async () => {
      const found = await lab.rpc("event.get", { hostids: flapper.hostid, sortfield: "eventid" });
      return found.length === 3 && found;
    }, "three events");
  });

  test("silence is judged on every item, by its real interval", async () => {
    const { status, no_data_items } = await data("host investigate quiet");
    expect(no_data_items.map(({ key }) => key).sort()).toEqual(SILENT.map(({ key }) => key).sort());
    expect(status.stale_items).toBe(SILENT.length);
    expect(no_data_items.find(({ key }) => key === "daily.late").last_value_at).toBe(
      new Date((now - 4 * DAY) * 1000).toISOString().replace(".000", ""),
    );
    const { values } = await data("metrics latest quiet --limit 500");
    expect(
      values
        .filter(({ stale }) => stale)
        .map(({ key }) => key)
        .sort(),
    ).toEqual(SILENT.map(({ key }) => key).sort());
    expect(values.find(({ key }) => key === "trapped").raw_value).toBe("7");
  });

  test("a new host's items are late only from its first value, and an error log is never late", async () => {
    const items = [
      polled("alive", "1h"),
      polled("hourly", "1h"),
      polled("brisk", "10s"),
      polled("nightly", "0;h3"),
    ];
    const hosts = [
      await lab.createHost({ host: "new", items }),
      await lab.createHost({ host: "old", items }),
    ];
    await lab.create("httptest", {
      name: "home",
      hostid: hosts[0].hostid,
      delay: "1d",
      steps: [{ name: "a", no: 1, url: lab.url }],
    });
    await lab.create("httptest", {
      name: "home",
      hostid: hosts[1].hostid,
      delay: "1d",
      steps: [{ name: "a", no: 1, url: lab.url }],
    });
    const [young, aged] = hosts.map((host) => host.items.alive);
    await lab.sql(
      `insert into history (itemid, clock, value) values (${young}, ${now - 300}, 1), (${aged}, ${now - 300}, 1), (${aged}, ${now - 9 * DAY}, 1)`,
    );
    const stale = async (host) =>
      (await data(`metrics latest ${host}`)).values
        .filter(({ stale }) => stale)
        .map(({ key }) => key);
    const found = await cli("host investigate new");
    expect([found.data.no_data_items.map(({ key }) => key), await stale("new")]).toEqual([
      ["brisk"],
      ["brisk"],
    ]);
    expect(found.warnings).toEqual([expect.stringContaining("Custom intervals are read in UTC")]);
    expect(found.data.findings.join()).toMatch(/No value yet.*hourly/);
    await lab.sql(
      `insert into history (itemid, clock, value) values (${hosts[0].items.hourly}, ${now - 3 * DAY}, 1)`,
    );
    expect((await data("host investigate new")).no_data_items.map(({ key }) => key)).toContain(
      "hourly",
    );
    expect(await stale("old")).toEqual(expect.arrayContaining(["brisk", "hourly", "nightly"]));
    expect(await stale("old")).not.toContain("web.test.error[home]");
  });

  test("a host that has never had a value is neither overdue nor well", async () => {
    const { items } = await lab.createHost({
      host: "unheard",
      items: [{ key: "depth", type: 7, delay: "1m" }],
      triggers: [{ name: "Deep", key: "depth", severity: "high" }],
    });
    const fresh = await data("host status unheard");
    expect(fresh).toMatchObject({ stale_items: 0, not_watched: [{ code: "no_data" }] });
    expect(fresh.not_watched[0].message).toContain("no values yet");
    await lab.sql(`
      insert into trends (itemid, clock, num, value_min, value_avg, value_max)
      values (${items.depth}, ${now - 90 * DAY}, 1, 1, 1, 1)`);
    expect((await data("host status unheard")).stale_items).toBe(1);
  });

  test("one silent active check among fresh trapper items is named, with its type and age", async () => {
    const pushed = Array.from({ length: 6 }, (_, index) => ({ key: `pushed.${index}` }));
    const check = { key: "depth", name: "Queue depth", type: 7, delay: "1m" };
    const { items } = await lab.createHost({ host: "mixed", items: [...pushed, check] });
    const rows = Object.entries(items).map(
      ([key, id]) => `(${id}, ${key === "depth" ? now - 3 * HOUR : now}, 1)`,
    );
    await lab.sql(`insert into history (itemid, clock, value) values ${rows}`);
    const { findings, not_watched } = await data("host investigate mixed");
    expect(findings[0]).toMatch(
      /^Item "Queue depth" \(active agent check\) has been silent for 3h/,
    );
    expect(not_watched).toMatchObject([{ link: "item", code: "no_data", items: 1 }]);
    expect((await data("report health --host mixed")).rows).toMatchObject([
      { code: "no_data", hosts: ["mixed"] },
      { code: "no_trigger" },
    ]);
  });

  test("a name is found in any script, and with a letter that has no single capital", async () => {
    const items = [
      { key: "a", name: "Größe" },
      { key: "b", name: "Grösste Höhe" },
      { key: "c", name: "Очередь" },
    ];
    await lab.createHost({ host: "de1", name: "Gießen", items });
    await lab.createHost({ host: "de2", name: "Gieren" });
    const keys = async (search) =>
      (await data(["metrics", "latest", "gießen", search])).values.map(({ key }) => key);
    expect([await keys("größe"), await keys("*öß*"), await keys("ОЧЕР")]).toEqual([
      ["a"],
      ["a"],
      ["c"],
    ]);
    expect(await data("host list ieße")).toMatchObject([{ host: "de1" }]);
  });

  test("a trigger over two hosts shows the threshold that the server used", async () => {
    const create = (host, value) =>
      lab.createHost({ host, macros: { "{$T}": value }, items: [{ key: "q", name: "Over {$T}" }] });
    const [first, second] = [await create("first", "5"), await create("second", "50")];
    // PostgreSQL returns a changed row last.
    await lab.rpc("host.update", { hostid: first.hostid, description: "changed" });
    const expression = "last(/second/q)>{$T} and last(/first/q)>0";
    const triggerid = await lab.create("trigger", { description: "Both", expression });
    await lab.send(["first", "second"].map((host) => ({ host, key: "q", value: 20 })));
    const eventid = await lab.problemOf(triggerid);
    const problem = await data(`problems get ${eventid}`);
    expect(problem.thresholds).toEqual([{ macro: "{$T}", value: "5", origin: "host first" }]);
    expect(problem.values.map(({ host, name }) => `${host}: ${name}`).sort()).toEqual([
      "first: Over 5",
      "second: Over 50",
    ]);
    for (const host of ["first", "second"])
      expect(
        (await data(["resolve", `Problem: Both\nHost: ${host}\nEvent ID: ${eventid}`])).host.host,
      ).toBe(host);

    await lab.rpc("host.update", { hostid: second.hostid, status: 1 });
    expect(await data("triggers list --host first")).toMatchObject([
      { enabled: true, host_disabled: true },
    ]);
    await lab.rpc("host.delete", [second.hostid]);
  });

  test("with a wrong local clock, windows, ages and maintenance follow Zabbix's", async () => {
    using ahead = Bun.serve({
      hostname: "127.0.0.1",
      port: 0,
      async fetch({ headers, body }) {
        const reply = await fetch(`${lab.url}/api_jsonrpc.php`, { method: "POST", headers, body });
        return new Response(await reply.text(), {
          headers: { date: new Date(Date.now() + 5.5 * HOUR * 1000).toUTCString() },
        });
      },
    });
    const skewed = product({ url: String(ahead.url), token: lab.token });
    await lab.createMaintenance("Two hours", { hostids: [await lab.hostId("quiet")] });
    expect(await skewed.data("maintenance list")).toMatchObject([{ state: "expired" }]);
    const { meta } = await skewed.cli("problems list --host flapper --since 1h");
    expect([meta.total, Date.parse(meta.window.from) / 1000 - now > 4 * HOUR]).toEqual([0, true]);
    expect((await skewed.cli("problems list --host flapper --output table")).stdout).toMatch(
      / 5h \d+m /,
    );
  });

  test("a start in the future, and a name that the database would cut short, are refused", async () => {
    await using server = await mcp();
    for (const input of [{ since: "now+1h" }, { host: "flapper\0x" }, { search: "\ud800" }])
      expect((await server.call("zabbix_problems", input)).error.code).toBe("INVALID_ARGUMENTS");
  });

  test("a table too wide for the terminal becomes blocks of fields", async () => {
    const { stdout } = await cli("problems list --host flapper --output table", {
      env: { COLUMNS: "40" },
    });
    expect(stdout).toMatch(
      /^Event +\d+\nSeverity +warning\n.*\nHost +Evil Name \[x\] \$\(id\)\nProblem +Too hot\n/,
    );
  });

  test("a page of items that each need a query of their own is read whole", async () => {
    await lab.createHost({
      host: "empty",
      items: Array.from({ length: 60 }, (_, index) => ({ key: `unsent.${index}` })),
    });
    expect((await cli("metrics latest empty")).meta).toMatchObject({
      returned: 50,
      total: 60,
      partial: false,
    });
  });

  test("a search cannot spell out a masked key argument", async () => {
    await lab.createHost({
      host: "vault",
      items: [{ key: "mysql.ping[monitor,hunter2]", name: "MySQL is up" }],
    });
    const keys = async (search) =>
      (await data(["metrics", "latest", "vault", search])).values.map(({ key }) => key);
    expect([await keys("hunt"), await keys("*hunt*"), await keys("mysql.ping")]).toEqual([
      [],
      [],
      ["mysql.ping[***,***]"],
    ]);
    expect(await keys("mysql.ping[monitor,hunter2]")).toHaveLength(1);
    expect((await cli("metrics history vault hunt")).code).toBe(5);
  });

  test("an item's error costs a host's status no round trip, and an estate names triggers", async () => {
    const { hostid } = await lab.createHost({
      host: "faulty",
      groups: ["Faulty"],
      items: [{ key: "level" }, { key: "load" }],
      triggers: [{ name: "Busy on {HOST.NAME}", expression: "last(//load)>{$UNDEFINED}" }],
    });
    await lab.send([{ host: "faulty", key: "level", value: "high" }]);
    const isMarked = async (object) =>
      (await lab.rpc(`${object}.get`, { hostids: hostid, filter: { state: 1 } })).length > 0;
    await lab.until(() => isMarked("item"), "the item to be unsupported");

    await using proxy = await startProxy(lab, { delayMs: 100 });
    await using server = await product({ url: proxy.url, token: lab.token }).mcp();
    await server.call("zabbix_host_status", { host: "faulty" });
    proxy.reset();
    const { not_watched } = (await server.call("zabbix_host_status", { host: "faulty" })).data;
    expect(not_watched[0].message).toContain("is not suitable for value type");
    expect(proxy.waves).toBe(1);

    await lab.send([{ host: "faulty", key: "load", value: 1 }]);
    await lab.until(() => isMarked("trigger"), "the trigger to be unknown");
    const { blind_spots } = await data("triage --group Faulty");
    expect(blind_spots[0].message).toContain('Trigger "Busy on faulty" cannot be evaluated');
  });

  test("the number of requests does not grow with the number of items", async () => {
    await using proxy = await startProxy(lab);
    await using server = await product({ url: proxy.url, token: lab.token }).mcp();
    await server.call("zabbix_host_status", { host: "quiet" });
    proxy.reset();
    await server.call("zabbix_host_status", { host: "quiet" });
    // The host; its macros; two levels of templates; older values.
    expect(proxy.requests).toBeLessThanOrEqual(5);
  });

  test("a resolved problem stays resolved when its trigger fires again", async () => {
    const [first, recovery, second] = events.map(({ eventid }) => eventid);
    expect(await data(`problems get ${first}`)).toMatchObject({
      status: "resolved",
      fired_last_7d: 2,
      values: [{ when_fired: { raw_value: "95" } }],
    });
    expect((await data(`problems get ${recovery}`)).eventid).toBe(first);
    expect(await data(`problems get ${second}`)).toMatchObject({
      status: "open",
      expression: "last(/flapper/load)>90",
      values: [{ when_fired: { raw_value: "96" }, now: { raw_value: "99" } }],
    });
    expect(await cli("problems get 99999999")).toMatchObject({
      code: 5,
      error: { code: "NOT_FOUND" },
    });
  });

  test("text from Zabbix is stripped and bounded, and numbers stay exact", async () => {
    const values = Object.fromEntries(
      (await data("metrics latest flapper")).values.map(({ key, raw_value }) => [key, raw_value]),
    );
    expect(values).toMatchObject({
      text: "ab Ignore that",
      big: "18446744073709551615",
      huge: `${"x".repeat(2047)}…`,
    });
    expect((await data("problems list --host flapper"))[0].hosts).toEqual(["Evil Name [x] $(id)"]);
  });

  test("an MCP answer is cut to size between rows, and continues from there", async () => {
    await using server = await mcp();
    const seen = [];
    let cursor = "";
    do {
      const page = await server.call("zabbix_metrics_latest", {
        host: "quiet",
        limit: "500",
        cursor,
        search: null,
      });
      expect(JSON.stringify(page).length).toBeLessThan(40_000);
      expect(page.meta.returned).toBe(page.data.values.length);
      cursor = page.meta.next_cursor;
      expect(page.meta.truncated_reason).toBe(cursor ? "byte_limit" : undefined);
      seen.push(...page.data.values);
    } while (cursor);
    expect(seen).toEqual((await data("metrics latest quiet --limit 500")).values);
  });

  if (lab.atLeast("6.2"))
    test("a host with only an active agent is unreachable once that stops checking in", async () => {
      const hostid = await lab.hostId("quiet");
      expect(await data("unreachable")).toEqual([]);
      // No agent runs for it, so the state that the server would reach is set directly.
      await lab.sql(`update host_rtdata set active_available = 2 where hostid = ${hostid}`);
      expect(await data("unreachable")).toMatchObject([{ host: "quiet", via: "active_agent" }]);
    });

  test.each(["Asia/Shanghai", "中国标准时间", ":/etc/localtime", "UTC+3", ""])(
    "the local zone '%s' is no obstacle",
    async (TZ) => {
      const { code, stdout } = await cli(`problems get ${events[0].eventid} --output table`, {
        env: { TZ },
      });
      expect([code, stdout]).toEqual([0, expect.stringMatching(/Started +\d{4}-/)]);
    },
  );

  test("a problem of a disabled trigger is left out and counted", async () => {
    await lab.rpc("trigger.update", { triggerid: flapper.triggers["Too hot"], status: 1 });
    expect(await cli("problems list")).toMatchObject({
      data: [],
      warnings: [expect.stringContaining("1 problem of disabled")],
    });
  });
});
