// What counts as down by default, and which time is measured at all.
import { beforeAll, describe, expect, test } from "bun:test";
import { TEMPLATES } from "../../lab/index.ts";
import { eachLab } from "../support/lab.ts";
import { product } from "../support/product.ts";
import { startProxy } from "../support/proxy.ts";

const [HOUR, DAY] = [3600, 86_400];
const today = Math.floor(Date.now() / 1000 / DAY) * DAY;
const [from, to] = [today - 11 * DAY, today - DAY];
const FLEET = 60;

eachLab("report-availability", {}, (lab) => {
  const { cli, data } = product(lab);
  const report = (args, span = `--from ${from} --to ${to}`) =>
    data(`report availability ${args} ${span}`);
  const row = async (host) => (await report(`--host ${host}`)).rows[0];

  /** Hourly trends for the life signs of the hosts whose names are like `pattern`. */
  const monitored = (pattern, start, end) =>
    lab.sql(`
      insert into trends_uint (itemid, clock, num, value_min, value_avg, value_max)
      select itemid, hour, 60, 1, 1, 1
      from items join hosts using (hostid), generate_series(${start}, ${end - HOUR}, ${HOUR}) hour
      where host like '${pattern}' and key_ = 'zabbix[host,agent,available]'`);

  const trends = (itemid, [start, end]) =>
    lab.sql(`
      insert into trends_uint (itemid, clock, num, value_min, value_avg, value_max)
      select ${itemid}, hour, 60, 1, 1, 1
      from generate_series(${start}, ${end - HOUR}, ${HOUR}) hour`);

  beforeAll(async () => {
    const stock = await lab.createHost({
      host: "stock",
      agent: "up",
      templates: [TEMPLATES.linux],
    });
    const [lost] = await lab.rpc("trigger.get", {
      hostids: stock.hostid,
      search: { description: "agent is not available" },
    });
    await lab.sql(`
      insert into events (eventid, objectid, clock, value, name, severity) values
        (900001, ${lost.triggerid}, ${from + DAY}, 1, 'Agent lost', ${lost.priority}),
        (900002, ${lost.triggerid}, ${from + 2 * DAY}, 0, 'Agent lost', 0);
      insert into event_recovery (eventid, r_eventid) values (900001, 900002)`);
    await monitored("stock", from, to);

    const key = "zabbix[host,agent,available]";
    const { hostid: templateid } = await lab.createTemplate({
      host: "Alive",
      items: [{ key, type: 5, delay: "1m", valueType: "unsigned" }],
      triggers: [{ name: "Lost", expression: `last(//${key})=2`, severity: "average" }],
    });
    const shared = {
      groups: [{ groupid: await lab.groupId("Fleet") }],
      templates: [{ templateid }],
    };
    const names = [
      "late",
      "paused",
      "new",
      ...Array.from({ length: FLEET }, (_, n) => `steady${n}`),
    ];
    await lab.createAll(
      "host",
      names.map((host) => ({ host, ...shared })),
    );
    await monitored("steady%", from, to);
    await monitored("late", to - 2 * DAY, to);
    await monitored("paused", from, from + DAY);
    await monitored("paused", from + 4 * DAY, to);
  }, 300_000);

  test("a stock host that lost its agent is down, and the answer says what counts", async () => {
    const { rows, down_means } = await report("--host stock");
    expect(rows).toMatchObject([{ uptime_percent: 90, outages: 1, downtime_seconds: DAY }]);
    expect(down_means).toContain("lost agent");
  });

  test("a severity that is given is all that counts", async () => {
    expect((await report("--host stock --severity average")).rows).toMatchObject([{ outages: 1 }]);
    expect((await report("--host stock --severity disaster")).rows).toMatchObject([
      { uptime_percent: null },
    ]);
  });

  test("time before a host existed, or while it was not monitored, is not measured", async () => {
    expect(await row("late")).toMatchObject({ uptime_percent: 100, measured_seconds: 2 * DAY });
    expect(await row("paused")).toMatchObject({ uptime_percent: 100, measured_seconds: 7 * DAY });
    expect(await row("new")).toMatchObject({
      uptime_percent: null,
      not_measured: expect.stringContaining("no sign"),
    });
  });

  describe("a life sign that covers only part of the window", () => {
    const ping = { key: "icmpping", type: 3, delay: "1m", valueType: "unsigned" };
    const polled = { key: "load", type: 7, delay: "1m", valueType: "unsigned" };
    const pushed = { key: "pushed", valueType: "unsigned" };
    const whole = [from - DAY, to];

    test.each([
      ["newer-than-agent", polled, whole, [[to - HOUR, to]], undefined],
      ["newer-than-trapper", pushed, whole, [[to - HOUR, to]], undefined],
      ["newer-than-window", pushed, whole, [], undefined],
      ["stopped-before-agent", polled, whole, [[from, from + DAY]], undefined],
      ["stopped-before-trapper", pushed, whole, [[from, from + DAY]], undefined],
      ["as-new-as-its-host", pushed, [from + 2 * DAY, to], [[from + 2 * DAY, to]], 8 * DAY],
      [
        "paused-with-its-host",
        pushed,
        [from - 2 * DAY, from - DAY],
        [
          [from - 2 * DAY, from - DAY],
          [from + 2 * DAY, to],
        ],
        8 * DAY,
      ],
    ])("%s", async (host, other, otherSpan, pingSpans, measured) => {
      const { hostid, items } = await lab.createHost({
        host,
        agent: "up",
        items: [other, ping],
        triggers: [{ name: "Down", expression: `last(//${other.key})=9`, severity: "high" }],
      });
      await trends(items[other.key], otherSpan);
      for (const span of pingSpans) await trends(items.icmpping, span);
      const [{ triggerid }] = await lab.rpc("trigger.get", { hostids: hostid });
      // Below the highest id, from which the server numbers its own events.
      const eventid = 800_000 + 2 * Number(hostid);
      await lab.sql(`
        insert into events (eventid, objectid, clock, value, name, severity) values
          (${eventid}, ${triggerid}, ${from + 3 * DAY}, 1, 'Down', 4),
          (${eventid + 1}, ${triggerid}, ${from + 4 * DAY}, 0, 'Down', 0);
        insert into event_recovery (eventid, r_eventid) values (${eventid}, ${eventid + 1})`);
      const { uptime_percent, measured_seconds } = await row(host);
      expect([uptime_percent, measured_seconds]).toEqual([measured ? 87.5 : 90, measured]);
      const calm = await report(`--host ${host}`, `--from ${from + 5 * DAY} --to ${to}`);
      expect(calm.rows[0].uptime_percent).toBe(100);
      expect(calm.rows[0].measured_seconds).toBeUndefined();
    });
  });

  test("many hosts at once get the figures that each gets alone", async () => {
    const { rows, summary } = await report("--group Fleet --limit 100");
    expect(summary).toMatchObject({ hosts: FLEET + 2, hosts_not_measured: 1 });
    expect(rows.filter(({ measured_seconds }) => measured_seconds)).toEqual([
      await row("late"),
      await row("paused"),
    ]);
  });

  test("an item of a milder trigger vouches for the time before a new life sign", async () => {
    const { items } = await lab.createHost({
      host: "relinked",
      agent: "up",
      items: [
        { key: "load", valueType: "unsigned" },
        { key: "icmpping", type: 3, delay: "1m", valueType: "unsigned" },
      ],
      triggers: [
        { name: "Trapped", key: "trap", severity: "high" },
        { name: "Busy", expression: "last(//load)=9", severity: "warning" },
      ],
    });
    await trends(items.load, [from - DAY, to]);
    await trends(items.icmpping, [to - HOUR, to]);
    const { uptime_percent, measured_seconds } = await row("relinked");
    expect({ uptime_percent, measured_seconds }).toEqual({ uptime_percent: 100 });
  });

  test("a polled item that drops values is no witness of gaps, and another item is", async () => {
    const polled = { type: 7, delay: "1m", valueType: "unsigned" };
    const { items } = await lab.createHost({
      host: "no-life-sign",
      items: [
        { key: "state", ...polled },
        { key: "load", ...polled },
      ],
      triggers: [
        { name: "Down", expression: "last(//state)=9", severity: "high" },
        { name: "Busy", expression: "last(//load)=9", severity: "warning" },
      ],
    });
    const discardUnchanged = { type: 19, params: "", error_handler: 0, error_handler_params: "" };
    await lab.rpc("item.update", { itemid: items.state, preprocessing: [discardUnchanged] });
    await trends(items.state, [from, from + HOUR]);
    await trends(items.load, [from, from + 6 * DAY]);
    await trends(items.load, [from + 7 * DAY, to]);
    expect(await row("no-life-sign")).toMatchObject({ measured_seconds: 9 * DAY });
  });

  test("a trigger on the dependent of a disabled item gives no uptime", async () => {
    const { hostid, items } = await lab.createHost({ host: "orphaned", items: [{ key: "raw" }] });
    const part = { name: "Part", key_: "part", type: 18, value_type: 3, master_itemid: items.raw };
    await lab.rpc("item.create", { hostid, ...part });
    const expression = "last(/orphaned/part)=9";
    await lab.rpc("trigger.create", { description: "Down", expression, priority: 4 });
    await lab.rpc("item.update", { itemid: items.raw, status: 1 });
    expect(await row("orphaned")).toMatchObject({
      not_measured: "no trigger that counts can fire",
      cannot_fire: expect.stringMatching(/^Master item .* is disabled/),
    });
  });

  test("a master that is disabled further up gives no uptime either", async () => {
    const { hostid, items } = await lab.createHost({ host: "nested", items: [{ key: "raw" }] });
    const dependent = (key_, master_itemid) =>
      lab.create("item", { hostid, name: key_, key_, type: 18, value_type: 3, master_itemid });
    await trends(await dependent("leaf", await dependent("part", items.raw)), [from - DAY, to]);
    const expression = "last(/nested/leaf)=9";
    await lab.rpc("trigger.create", { description: "Down", expression, priority: 4 });
    await lab.rpc("item.update", { itemid: items.raw, status: 1 });
    expect(await row("nested")).toMatchObject({ not_measured: "no trigger that counts can fire" });
  });

  describe("a mild trigger on a life sign and on another host's item", () => {
    async function pair(host) {
      const ping = { key: "icmpping", type: 3, delay: "1m", valueType: "unsigned" };
      const own = await lab.createHost({ host, agent: "up", items: [ping] });
      const peer = await lab.createHost({ host: `${host}-peer`, items: [{ key: "x" }] });
      await trends(own.items.icmpping, [from - DAY, to]);
      const expression = `last(/${host}/icmpping)=0 and last(/${host}-peer/x)=0`;
      const triggerid = await lab.create("trigger", {
        description: "Lost",
        expression,
        priority: 2,
      });
      return { triggerid, hostid: peer.hostid, itemid: peer.items.x };
    }

    test.each([
      [
        "peer-unsupported",
        ({ itemid }) => lab.sql(`update item_rtdata set state = 1 where itemid = ${itemid}`),
        "no trigger that counts can fire",
      ],
      [
        "peer-item-off",
        ({ itemid }) => lab.rpc("item.update", { itemid, status: 1 }),
        "no enabled trigger that counts",
      ],
      [
        "peer-off",
        ({ hostid }) => lab.rpc("host.update", { hostid, status: 1 }),
        "no enabled trigger that counts",
      ],
    ])("gives no uptime once it cannot fire: %s", async (host, spoil, not_measured) => {
      const ids = await pair(host);
      expect(await row(host)).toMatchObject({ uptime_percent: 100 });
      await spoil(ids);
      expect(await row(host)).toMatchObject({ uptime_percent: null, not_measured });
    });

    test("has a problem that was raised to Disaster on both hosts", async () => {
      const { triggerid } = await pair("raised");
      await lab.sql(`
        insert into events (eventid, objectid, clock, value, name, severity) values
          (700001, ${triggerid}, ${from}, 1, 'Lost', 5),
          (700002, ${triggerid}, ${from + DAY}, 0, 'Lost', 0);
        insert into event_recovery (eventid, r_eventid) values (700001, 700002)`);
      const { rows } = await report("--host raised*");
      expect(rows).toMatchObject([{ downtime_seconds: DAY }, { downtime_seconds: DAY }]);
    });
  });

  test.each([
    ["retired-trapper", {}, [], { uptime_percent: null }],
    ["retired-polled", { type: 7, delay: "1m" }, [[from - HOUR, from]], { uptime_percent: 100 }],
  ])("a long disabled item is not its host's witness: %s", async (host, kind, spans, expected) => {
    const { items } = await lab.createHost({
      host,
      items: [
        { key: "old", valueType: "unsigned", ...kind },
        { key: "new", valueType: "unsigned" },
      ],
      triggers: ["old", "new"].map((key) => ({ name: key, key, severity: "high" })),
    });
    await trends(items.old, [from - 20 * DAY, from - 19 * DAY]);
    for (const span of spans) await trends(items.new, span);
    await lab.rpc("item.update", { itemid: items.old, status: 1 });
    expect(await row(host)).toMatchObject(expected);
  });

  test("the other items of a host are read only if its life sign leaves an end open", async () => {
    await using proxy = await startProxy(lab);
    const command = `report availability --group Fleet --from ${from} --to ${to}`;
    await product({ url: proxy.url, token: lab.token }).data(command);
    const searched = proxy.calls.filter(({ params }) => params.with_triggers);
    expect(searched.flatMap(({ params }) => params.hostids).sort()).toEqual(
      (await Promise.all(["late", "new"].map((host) => lab.hostId(host)))).sort(),
    );
  });

  test("more triggers than one call holds give the same report", async () => {
    const onReply = (reply, { method, params }) => {
      if (method === "trigger.get" && (params.groupids || params.hostids?.length > FLEET))
        reply.result = Array(params.limit).fill(reply.result[0]);
    };
    await using proxy = await startProxy(lab, { onReply });
    const args = "--group Fleet --severity average --limit 100";
    const crowded = product({ url: proxy.url, token: lab.token });
    const found = await crowded.data(`report availability ${args} --from ${from} --to ${to}`);
    expect(found).toEqual(await report(args));
    expect(found.summary.hosts).toBe(FLEET + 2);
  });

  test("a month before any host existed has no uptime", async () => {
    const { summary } = await report(
      "--group Fleet",
      `--from ${from - 60 * DAY} --to ${from - 30 * DAY}`,
    );
    expect(summary).toMatchObject({ hosts: 0, uptime_percent: null });
  });

  test("a length that could be months is refused, as is an input of another report", async () => {
    expect((await cli("report availability --last 1m")).error).toMatchObject({
      code: "INVALID_ARGUMENTS",
      suggestion: expect.stringContaining("30d"),
    });
    expect((await cli("report noise --last 30m")).ok).toBe(true);
    expect((await cli("report health --last 1d")).error.code).toBe("INVALID_ARGUMENTS");
  });
});
