export const [HOUR, DAY] = [3600, 86_400];

export const HOSTILE_NAME = 'Load </text><image href="x"/> & \u202Eco\uFFFF';

const UNSIGNED = { valueType: "unsigned" };
const ITEMS = [
  { key: "day", name: "CPU utilization", units: "%" },
  { key: "only.trends" },
  { key: "only.history", trends: "0" },
  { key: "five.days", history: "5d" },
  { key: "late" },
  { key: "sent.late" },
  { key: "edge" },
  { key: "lone" },
  { key: "dense", units: "B", ...UNSIGNED },
  { key: "crowded" },
  { key: "ping", ...UNSIGNED },
  { key: "old.ping", ...UNSIGNED },
  { key: "rare", units: "B", ...UNSIGNED },
  { key: "never", history: "0", status: 1 },
  { key: "notes", valueType: "text" },
  { key: "port", name: "Connections on {$PORT} for {$API.KEY}" },
  { key: "fired", name: HOSTILE_NAME },
  { key: "shape.flat", name: "Flat", units: "V" },
  { key: "shape.negative", name: "Negative", units: "dBm" },
  { key: "shape.huge", name: "Huge", ...UNSIGNED },
  { key: "shape.single", name: "Single", units: "s" },
  { key: "shape.gappy", name: "Gappy", units: "bps" },
  { key: "shape.narrow", name: "Narrow", units: "Hz" },
  ...Array.from({ length: 20 }, (_, index) => ({ key: `year[${index}]` })),
];

/** One host whose items each hold a case. `end` is a whole hour, one to two hours ago. */
export async function seedHistory(lab) {
  const now = Math.floor(Date.now() / 1000);
  const end = now - (now % HOUR) - HOUR;
  const host = `metered-${now}`;
  const { items, triggers } = await lab.createHost({
    host,
    groups: ["Metered"],
    items: ITEMS,
    macros: { "{$PORT}": "8443", "{$API.KEY}": "123456" },
    triggers: [{ name: "Load is <high>", key: "fired", severity: "disaster" }],
  });
  const suffix = (key) => (ITEMS.find((item) => item.key === key).valueType ? "_uint" : "");
  /** `value` is SQL, in which `t` is the time. */
  const history = (key, from, to, step, value, ns = 0) =>
    `insert into history${suffix(key)} (itemid, clock, ns, value)
     select ${items[key]}, t, ${ns}, ${value} from generate_series(${from}, ${to}, ${step}) t;`;
  const one = (key, clock, value) => history(key, clock, clock, 1, value, 1);
  const trends = (key, select) =>
    `insert into trends${suffix(key)} (itemid, clock, num, value_min, value_avg, value_max) select ${items[key]}, ${select};`;
  const hourly = (key, from, to, max = 30) =>
    trends(key, `t, 60, 10, 20, ${max} from generate_series(${from}, ${to}, 3600) t`);
  const trendsOfHistory = (key, avg = "avg(value)") =>
    trends(
      key,
      `clock / 3600 * 3600, count(*), min(value), ${avg}, max(value) from history${suffix(key)} where itemid = ${items[key]} group by 2`,
    );
  const forget = (key, before) =>
    `delete from history${suffix(key)} where itemid = ${items[key]} and clock < ${before};`;
  const spike = (clock, value, otherwise) =>
    `case when t = ${clock} then ${value} else ${otherwise} end`;
  const wave = "round((32 + 12 * sin(t / 6600.0) + 3 * sin(t))::numeric, 4)";

  await lab.sql(
    [
      history("day", now - DAY - HOUR, now, 60, spike(now - 20 * HOUR, 98.5, wave)),
      trendsOfHistory("day"),
      hourly("only.trends", end - 70 * DAY, end, spike(end - 50 * DAY, 500, 30)),
      history("only.history", end - 60 * DAY, end, 600, spike(end - 50 * DAY + 600, 500, 20)),
      history(
        "five.days",
        end - 8 * DAY,
        end - 1,
        60,
        spike(end - 6 * DAY + 60, 500, spike(end - DAY + 60, 400, 20)),
      ),
      trendsOfHistory("five.days"),
      forget("five.days", end - 5 * DAY + 1800),
      // Housekeeping has half emptied the oldest hour, whose trend's surplus could hide the late value from a count.
      history("late", end - 55 * DAY, end - 1, 300, 20),
      trendsOfHistory("late"),
      forget("late", end - 55 * DAY + 1800),
      one("late", end - 50 * DAY + 7, 500),
      history("sent.late", end - 55 * DAY, end - 1, 1800, 20),
      trendsOfHistory("sent.late"),
      history("edge", end - 10 * DAY, end - 1, 600, 20),
      one("edge", end - 9 * DAY + 1799, 500),
      one("edge", end - 2 * HOUR + 1801, 600),
      trendsOfHistory("edge"),
      one("lone", end - HOUR + 2400, 500),
      trendsOfHistory("lone"),
      history("dense", end - 30 * HOUR, end - 1, 1, spike(end - 7, 2 ** 40, 2 ** 30)),
      trendsOfHistory("dense"),
      ...[1, 2, 3].map((ns) => history("crowded", end - 2000, end - 1, 1, ns, ns)),
      ...["ping", "old.ping"].flatMap((key) => [
        history(key, end - 10 * DAY, end - 1, 300, "(t % 7200 > 0)::int"),
        trendsOfHistory(key, "floor(avg(value))"),
      ]),
      forget("old.ping", end),
      one("rare", now - 7 * HOUR, 2048),
      `insert into history_text (itemid, clock, ns, value)
       select ${items.notes}, ${end} - n, 0, n || repeat('x', 60000) from generate_series(1, 60) n;`,
      one("port", end, 1),
      history("shape.flat", now - DAY, now, 300, 230),
      history("shape.negative", now - DAY, now, 300, `${wave} - 40`),
      history(
        "shape.huge",
        now - DAY,
        now,
        300,
        `18446744073709551615 - (${now} - t)::numeric * 1e14`,
      ),
      one("shape.single", now - 5 * HOUR, 0.25),
      history("shape.gappy", end - 20 * HOUR, end - 14 * HOUR, 60, `${wave} * 1e6`),
      one("shape.gappy", end - 10 * HOUR, 9e7),
      history("shape.gappy", end - 6 * HOUR, end, 60, `${wave} * 1e6`),
      history("shape.narrow", now - DAY, now, 60, `50 + ${wave} / 1e4`),
      ...ITEMS.filter(({ key }) => key.startsWith("year")).map(({ key }) =>
        hourly(key, end - 400 * DAY, end),
      ),
    ].join("\n"),
  );
  await lab.send([
    { host, key: "sent.late", value: 500, clock: end - 50 * DAY + 7 },
    ...[0, 1, 0].map((value, index) => ({
      host,
      key: "fired",
      value,
      clock: end - (9 - 3 * index) * HOUR,
    })),
  ]);
  const done = `select 1 from history where itemid = ${items["sent.late"]} and value = 500 and exists
    (select from problem where objectid = ${triggers["Load is <high>"]} and r_eventid is not null)`;
  await lab.until(async () => (await lab.sql(done)).length > 0, "the sent values to be stored");
  return { host, items, now, end };
}
