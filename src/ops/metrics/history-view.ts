import { shortValue } from "../../chart/axes.ts";
import type { Plot } from "../../chart/plot.ts";
import { terminalChart, terminalSparkline } from "../../chart/terminal.ts";
import { plural } from "../../core/collections.ts";
import type { Block, Ui } from "../../core/ui.ts";
import type { Window } from "../../domain/time.ts";
import type { Measured, Period } from "./history-measure.ts";

const MOST_CHARTS = 3;
const SOURCES = {
  history: "history",
  trends: "trends",
  both: "history and trends",
  none: "nothing",
};

interface SeriesRow extends Measured {
  name: string;
  units?: string;
  last_before?: { time: string; value: string } | null;
}

export interface History extends Period {
  host: string;
  series: SeriesRow[];
  url: string;
  /** The CLI adds this once it has written the picture. */
  chart_file?: string;
}

const clockOf = (time: string): number => Date.parse(time) / 1000;
const windowOf = ({ from, to }: Period): Window => ({ from: clockOf(from), to: clockOf(to) });
const figure = ({ summary, units = "" }: SeriesRow, key: "min" | "avg" | "max"): string =>
  shortValue(summary[key] ?? Number.NaN, units);

const plotOf = ({ points, units = "", gaps = [] }: SeriesRow, period: Period): Plot => ({
  window: windowOf(period),
  units,
  gaps: gaps.map(windowOf),
  points: points.map(({ time, value, min, max }) => {
    const avg = Number(value);
    return { clock: clockOf(time), avg, min: min ?? avg, max: max ?? avg, count: 1 };
  }),
});

function chart(row: SeriesRow, period: Period, ui: Ui): Block {
  const { summary, covers = period, gaps, source } = row;
  const peak = `${summary.peak_in_hour ? "in the hour from" : "at"} ${ui.time(summary.peak_at ?? period.from)}`;
  const figures = `min ${figure(row, "min")}  avg ${figure(row, "avg")}  max ${ui.paint("bold", figure(row, "max"))}`;
  const basis = [
    `${plural(summary.count, "value")} from ${SOURCES[source]}`,
    summary.count > 1 && `${ui.time(covers.from)} to ${ui.time(covers.to)}`,
    gaps && plural(gaps.length, "gap"),
  ];
  const lines = [`${figures} ${peak}`, ui.paint("dim", basis.filter(Boolean).join(", "))];
  return ui.section(
    row.name,
    `${terminalChart(plotOf(row, period), ui)}\n${ui.bullets(lines, "")}`,
  );
}

function sparklines(rows: SeriesRow[], period: Period, ui: Ui): Block {
  const widest = (cell: (row: SeriesRow) => string): number =>
    2 + Math.max(4, ...rows.map((row) => Bun.stringWidth(cell(row))));
  const keys = ui.width < 60 ? (["max"] as const) : (["min", "avg", "max"] as const);
  const room = keys.reduce((left, key) => left - widest((row) => figure(row, key)), ui.width);
  // The table wraps its widest column, which must be the names and never the bars.
  const bars = Math.max(8, room - widest(({ name }) => name), Math.floor(room / 2) - 2);
  return ui.table(rows, {
    Item: (row) => row.name,
    Shape: (row) => ui.paint("cyan", terminalSparkline(plotOf(row, period), bars)),
    ...Object.fromEntries(keys.map((key) => [key, (row: SeriesRow) => figure(row, key)])),
  });
}

function absence({ name, last_before }: SeriesRow, ui: Ui): string {
  const earlier =
    last_before &&
    `; the last before it was ${last_before.value}, at ${ui.time(last_before.time)} (${ui.age(last_before.time)} ago)`;
  return `${ui.paint("bold", name)}: no values in this window${earlier ?? ""}.`;
}

export function viewHistory(history: History, ui: Ui): Block[] {
  const { host, from, to, series, url, chart_file } = history;
  const {
    numbers = [],
    texts = [],
    empty = [],
  } = Object.groupBy(series, ({ summary }) =>
    summary.count === 0 ? "empty" : summary.peak_at ? "numbers" : "texts",
  );
  return [
    ui.bullets(
      [`${ui.paint("bold", host)}  ${ui.time(from)} to ${ui.time(to)} ${ui.paint("dim", ui.zone)}`],
      "",
    ),
    ...(numbers.length > MOST_CHARTS
      ? [sparklines(numbers, history, ui)]
      : numbers.map((row) => chart(row, history, ui))),
    ...texts.map(({ name, points }) =>
      ui.section(
        name,
        ui.table(points, { Time: ({ time }) => ui.time(time), Value: ({ value }) => value }),
      ),
    ),
    ui.bullets(
      empty.map((row) => absence(row, ui)),
      "",
    ),
    ui.fields({ Chart: chart_file, Link: url }),
  ];
}
