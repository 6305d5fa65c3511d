// The real server judges the evaluator. Each random trigger exists twice, with two thresholds. The
// product
// replays the second with the first one's threshold, and must give the first one's problems to the
// second.
// TRIGGER_CASES=2000 is the long run, and TRIGGER_SEED chooses other cases.
import { beforeAll, expect, test } from "bun:test";
import pLimit from "p-limit";
import { chunks } from "../../src/core/collections.ts";
import { eachLab } from "../support/lab.ts";
import { product } from "../support/product.ts";
import { pastOf, problemsOf } from "./support/model.ts";
import { estateOf, MACROS } from "./support/random.ts";

const CASES = Number(process.env.TRIGGER_CASES ?? 200);
const THROUGH_THE_PRODUCT = process.env.TRIGGER_CASES ? CASES : 12;
const SEED = Number(process.env.TRIGGER_SEED ?? 1);
const CASES_A_HOST = 50;
const DAY = 86_400;
const TIMEOUT = 60_000 + CASES * 1500;
const START = Math.floor(Date.now() / 1000 / DAY) * DAY - 2 * DAY - 3600;

const macroOf = ({ name }, twin) => `{$LIMIT:"${name}.${twin}"}`;

function twinsOf(trigger) {
  const { name, expression, recovery, neverRecovers, opensMany } = trigger;
  return [0, 1].map((twin) => ({
    description: `${name}.${twin}`,
    expression: expression.replace("{$LIMIT}", () => macroOf(trigger, twin)),
    recovery_mode: neverRecovers ? 2 : Number(recovery !== undefined),
    recovery_expression: recovery ?? "",
    type: Number(opensMany),
  }));
}

async function store(lab, series) {
  const valuesOf = ({ host, key, sent }) =>
    sent.map(({ clock, ns, value }) => ({ host, key, clock, ns, value: String(value) }));
  await lab.send(series.flatMap(valuesOf));
  return series.reduce((sum, { stored }) => sum + stored.length, 0);
}

async function untilStored(lab, count) {
  const tables = ["history", "history_uint", "history_text", "history_log"];
  const counts = tables.map(
    (table) => `(select count(*) from ${table} where clock < ${START + 1.5 * DAY})`,
  );
  const stored = async () => Number((await lab.sql(`select ${counts.join("+")}`))[0][0]);
  await lab.until(async () => (await stored()) === count, `${count} values`, TIMEOUT);
}

async function createHosts(lab, { host, neighbour, live, preloaded, trends, triggers }) {
  const itemsOf = (series) =>
    series.map(({ key, kind, preprocessing }) => ({ key, valueType: kind, preprocessing }));
  const limits = triggers.flatMap((trigger) =>
    trigger.thresholds.map((value, twin) => [macroOf(trigger, twin), value]),
  );
  const macros = { ...MACROS, ...Object.fromEntries(limits) };
  const { items } = await lab.createHost({
    host,
    macros,
    items: [...itemsOf(live), { key: "trended" }],
  });
  await lab.createHost({ host: neighbour, macros: MACROS, items: itemsOf(preloaded) });
  const rows = trends.map(
    ({ clock, count, min, avg, max }) => `(${[items.trended, clock, count, min, avg, max]})`,
  );
  await lab.sql(
    `insert into trends (itemid,clock,num,value_min,value_avg,value_max) values ${rows}`,
  );
}

async function recordedProblems(lab) {
  const rows = await lab.sql(`
    select t.description, e.clock, r.clock from events e join triggers t on t.triggerid = e.objectid
    left join event_recovery l on l.eventid = e.eventid left join events r on r.eventid = l.r_eventid
    where e.source = 0 and e.value = 1 and e.clock < ${START + 1.5 * DAY} order by e.eventid`);
  const byName = Map.groupBy(rows, ([name]) => name);
  return (name) =>
    (byName.get(name) ?? []).map(([, from, to]) => [Number(from), to ? Number(to) : null]);
}

eachLab("triggers-server", {}, (lab) => {
  const estates = Array.from({ length: Math.ceil(CASES / CASES_A_HOST) }, (_, index) =>
    estateOf(SEED * 1000 + index, START, CASES_A_HOST),
  );
  const cases = estates.flatMap(({ triggers, histories }) =>
    triggers.map((trigger) => ({ ...trigger, histories })),
  );
  const ids = [];
  let recorded;

  beforeAll(async () => {
    for (const estate of estates) await createHosts(lab, estate);
    const preloaded = await store(
      lab,
      estates.flatMap((estate) => estate.preloaded),
    );
    await untilStored(lab, preloaded);
    for (const { triggers } of estates)
      ids.push(...(await lab.createAll("trigger", triggers.flatMap(twinsOf))));
    const live = await store(
      lab,
      estates.flatMap((estate) => estate.live),
    );
    await untilStored(lab, preloaded + live);
    // A clean stop waits for the events of the last values, and keeps the timers from adding more.
    await lab.stopDaemon("server");
    recorded = await recordedProblems(lab);
  }, TIMEOUT);

  function disagreement({ name, expression, recovery, thresholds }, twin, problems) {
    const expected = recorded(`${name}.${twin}`);
    const at = [...expected, null].findIndex(
      (problem, index) => !Bun.deepEquals(problem, problems[index] ?? null),
    );
    if (at < 0) return [];
    return `${name}: ${expression} [${thresholds[twin]}] recovery ${recovery}: ${expected[at]} against ${problems[at]}`;
  }

  test("many of the triggers both fire and recover", () => {
    const lively = cases.filter(({ name }) => recorded(`${name}.0`).some(([, to]) => to));
    expect(lively.length).toBeGreaterThan(CASES / 3);
  });

  test(
    "the evaluator gives the server's problems",
    () => {
      const found = cases.flatMap((own) =>
        own.thresholds.flatMap((threshold, twin) => {
          const macros = { ...MACROS, "{$LIMIT}": threshold };
          const past = pastOf(own.histories, { macros, isRevised: lab.atLeast("7.0") });
          const window = { from: START, to: past.window.to };
          return disagreement(own, twin, problemsOf(own, { ...past, window }));
        }),
      );
      expect(found).toEqual([]);
    },
    TIMEOUT,
  );

  async function throughProduct(session, own) {
    const { data, error } = await session.call("zabbix_trigger_backtest", {
      id: ids[2 * cases.indexOf(own) + 1],
      macros: [`${macroOf(own, 1)}=${own.thresholds[0]}`],
      from: String(START),
      // The server ran no timers after the last value.
      to: String(pastOf(own.histories).window.to),
      limit: 500,
    });
    // An expression that never has a result is refused, and then the server has no problems either.
    const isMute = /never has a result/.test(data?.not_replayed);
    if (!data?.replayed && !isMute) return `${own.name}: ${data?.not_replayed ?? error.message}`;
    if (data.matches_recorded === false)
      return `${own.name}: ${own.expression} differs from its own record`;
    const seconds = (time) => time && Date.parse(time) / 1000;
    const problems = (data.replayed?.problems ?? []).map(({ started, ended }) => [
      seconds(started),
      seconds(ended),
    ]);
    return disagreement(own, 0, problems);
  }

  test.each(chunks(cases.slice(0, THROUGH_THE_PRODUCT), 200).map((part) => [part]))(
    "a backtest with another threshold gives the problems that the server raised with it (%#)",
    async (part) => {
      await using session = await product(lab).mcp();
      const found = await pLimit(4).map(part, (own) => throughProduct(session, own));
      expect(found.flat()).toEqual([]);
    },
    TIMEOUT,
  );
});
