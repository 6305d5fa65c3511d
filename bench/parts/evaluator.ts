import type { Lab } from "../../lab/index.ts";
import { DAY } from "../../src/domain/calendar.ts";
import type { ItemHistory } from "../../src/ops/triggers/model/history.ts";
import { dialectOf } from "../../src/ops/triggers/model/moment.ts";
import { replay } from "../../src/ops/triggers/model/replay.ts";
import { parseExpression } from "../../src/ops/triggers/model/syntax.ts";
import type { Part } from "../bench.ts";
import { judged, median, milliseconds, printTable } from "../measure.ts";

const VALUES = 30 * 24 * 60;
const MOST_PERCENT = 10;
const PERIODS = ["5m", "1h", "1d", "7d"];
const EXPRESSIONS = [
  "min(//cpu,PERIOD)>70",
  "avg(//cpu,PERIOD)>50.5",
  'count(//cpu,PERIOD,"gt",70)>3',
  "percentile(//cpu,PERIOD,95)>70",
  "stddevpop(//cpu,PERIOD)>10",
  "timeleft(//cpu,PERIOD,100)<1d",
];

type Row = Record<"clock" | "ns" | "value", string>;

/** A daily wave with noise, a value a minute. */
async function storeMonth(lab: Lab): Promise<string> {
  const { items } = await lab.createHost({ host: "month", items: [{ key: "cpu" }] });
  const start = Math.floor(Date.now() / 1000) - 30 * DAY;
  await lab.sql(`
    insert into history (itemid, clock, ns, value)
    select ${items.cpu}, ${start} + 60 * n, n * 7919 % 1000000,
      50 + 25 * sin(n / 229.0) + n * 7919 % 1000 / 100.0
    from generate_series(0, ${VALUES - 1}) n`);
  return String(items.cpu);
}

const historyOf = (rows: Row[]): ItemHistory => ({
  kind: "float",
  clocks: rows.map(({ clock }) => Number(clock)),
  nanoseconds: rows.map(({ ns }) => Number(ns)),
  values: rows.map(({ value }) => Number(value)),
  logs: [],
  trends: [],
});

function evaluate(expression: string, history: ItemHistory): void {
  const noMacros = (): undefined => undefined;
  replay(
    { problem: parseExpression(expression) },
    {
      dialect: dialectOf("UTC", true),
      macros: noMacros,
      macrosOf: () => noMacros,
      historyOf: () => history,
      window: { from: 0, to: history.clocks.at(-1) ?? 0 },
    },
  );
}

export const part: Part = {
  summary: "evaluating a month of one-minute values, beside fetching them",
  async run(bench) {
    const lab = await bench.lab("small");
    const query = {
      output: ["clock", "ns", "value"],
      itemids: [await storeMonth(lab)],
      history: 0,
      sortfield: "clock",
    };
    const typical = async (work: () => unknown): Promise<number> => {
      const times: number[] = [];
      for (let run = 0; run < bench.runs(7); run++) times.push(await milliseconds(work));
      return median(times);
    };
    const rows = await lab.rpc<Row[]>("history.get", query);
    const [month, week] = [historyOf(rows), historyOf(rows.slice(0, 7 * 24 * 60))];
    const fetching = await typical(() => lab.rpc("history.get", query));

    const table = [];
    for (const expression of EXPRESSIONS) {
      const over = (period: string, history: ItemHistory): Promise<number> =>
        typical(() => evaluate(expression.replace("PERIOD", period), history));
      const times: number[] = [];
      for (const period of PERIODS) times.push(await over(period, month));
      const percent = Math.round((100 * Math.max(...times)) / fetching);
      const cells = [...times, await over("1h", week)].map((time) => time.toFixed(1));
      table.push([`\`${expression}\``, ...cells, judged(percent, MOST_PERCENT)]);
    }
    printTable(
      `Evaluating ${VALUES} values, in ms by period; fetching them takes ${fetching.toFixed(0)} ms`,
      ["Expression", ...PERIODS, "1h, a week's values", "Slowest, in % of fetching"],
      table,
    );
  },
};
