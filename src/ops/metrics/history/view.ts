import { shortValue } from "../../../chart/axes.ts";
import type { Plot } from "../../../chart/plot.ts";
import { MOST_TERMINAL_LINES, terminalChart, terminalSparkline } from "../../../chart/terminal.ts";
import { plural } from "../../../core/collections.ts";
import type { Block, Ui } from "../../../core/ui.ts";
import { sum } from "../../../domain/statistics.ts";
import { timeAndAge } from "../../views.ts";
import { visibleName } from "../hosts.ts";
import { chartsOf, traceOf } from "./charts.ts";
import type { Measured, Period } from "./measure.ts";
import type { Compared, Subject } from "./subjects.ts";

const MOST_CHARTS = 3;
const FEWEST_BARS = 8;
const NARROW = 60;
const SOURCES = {
  history: "history",
  trends: "trends",
  both: "history and trends",
  none: "nothing",
};

interface SeriesRow extends Measured {
  /** Where there are several. */
  host?: string | null;
  host_name?: string;
  name: string;
  units?: string;
  last_before?: { time: string; value: string } | null;
  compared?: Compared;
  /** For a terminal only. */
  plot?: Plot;
}

export interface History extends Period {
  host?: string | null;
  host_name?: string;
  contains?: string;
  series: SeriesRow[];
  url: string;
  /** The CLI adds this once it has written the picture. */
  chart_file?: string;
  /** For a terminal only: several hosts on one chart. */
  shared?: { title: string; plot: Plot };
}

/** The answer with the lines that a terminal draws, which are finer than its points. */
export function withPlots(history: History, subjects: Subject[]): History {
  const drawn = subjects.filter(({ detail }) => detail);
  const charts = chartsOf(drawn, MOST_TERMINAL_LINES);
  const [shared] = charts.length === 1 && drawn.length > 1 ? charts : [];
  const series = history.series.map((row, index) => {
    const subject = subjects[index] as Subject;
    const { window, item } = subject;
    const own = charts.find(
      (chart) => chart.subjects.length === 1 && chart.subjects[0] === subject,
    );
    return {
      ...row,
      plot: own?.plot ?? { window, units: item.units, ...traceOf(subject, window) },
    };
  });
  return { ...history, series, shared: shared && { title: shared.title, plot: shared.plot } };
}

type Figure = "min" | "avg" | "max";

const figure = ({ summary }: Measured, key: Figure, units = ""): string =>
  summary[key] === null ? "" : shortValue(summary[key], units);

const titleOf = (row: SeriesRow): string =>
  row.host ? `${visibleName(row)}: ${row.name}` : row.name;

function changeOf({ compared }: SeriesRow): string {
  const percent = compared?.change_percent;
  return percent === undefined ? "" : `${percent > 0 ? "+" : ""}${Number(percent.toFixed(1))} %`;
}

function comparison(row: SeriesRow, ui: Ui): string[] {
  const { compared, units } = row;
  if (!compared) return [];
  const when = `from ${ui.time(compared.from)}`;
  if (compared.summary.count === 0) return [`no values in the window ${when}`];
  const keys = ["min", "avg", "max"] as const;
  const figures = keys.map((key) => `${key} ${figure(compared, key, units)}`).join("  ");
  const change = changeOf(row) && `; the average moved ${ui.paint("bold", changeOf(row))}`;
  return [`${figures} in the window ${when}${change}`];
}

function chart(row: SeriesRow, period: Period, ui: Ui): Block {
  const { summary, covers = period, gaps, more_gaps = 0, source, units, plot } = row;
  const [min, avg, max] = (["min", "avg", "max"] as const).map((key) => figure(row, key, units));
  const when = summary.peak_in_hour ? "in the hour from" : "at";
  const peak = `${ui.paint("bold", max ?? "")} ${when} ${ui.time(summary.peak_at ?? period.from)}`;
  const basis = [
    `${plural(summary.count, "value")} from ${SOURCES[source]}`,
    summary.count > 1 && `${ui.time(covers.from)} to ${ui.time(covers.to)}`,
    gaps && plural(gaps.length + more_gaps, "gap"),
  ];
  const lines = [
    `min ${min}  avg ${avg}  max ${peak}`,
    ...comparison(row, ui),
    ui.paint("dim", basis.filter(Boolean).join(", ")),
  ];
  const parts = [plot && terminalChart(plot, ui), ui.bullets(lines, "")];
  return ui.section(titleOf(row), parts.filter(Boolean).join("\n"));
}

function sparklines(rows: SeriesRow[], ui: Ui): Block {
  const keys: Figure[] = ui.width < NARROW ? ["max"] : ["min", "avg", "max"];
  const isOneName = rows.every(({ host, name }) => host && name === rows[0]?.name);
  const names = { Host: visibleName, Item: (row: SeriesRow) => (isOneName ? "" : row.name) };
  const figures = {
    ...Object.fromEntries(
      keys.map((key) => [key, (row: SeriesRow) => figure(row, key, row.units)]),
    ),
    "Avg moved": changeOf,
  };
  function widthOf(columns: Record<string, (row: SeriesRow) => string | undefined>): number {
    const widths = Object.entries(columns).map(([heading, cell]) => {
      const widest = Math.max(...rows.map((row) => Bun.stringWidth(cell(row) ?? "")));
      return widest > 0 ? 2 + Math.max(widest, heading.length) : 0;
    });
    return sum(widths);
  }
  // The table wraps its widest column, which must be the names and never the bars.
  const room = ui.width - widthOf(figures);
  const bars = Math.max(FEWEST_BARS, room - widthOf(names), Math.floor(room / 2) - 2);
  const shape = ({ plot }: SeriesRow) => plot && ui.paint("cyan", terminalSparkline(plot, bars));
  const table = ui.table(rows, { ...names, Shape: shape, ...figures });
  return isOneName ? ui.section(rows[0]?.name ?? "", table) : table;
}

function absence(row: SeriesRow, { contains }: History, ui: Ui): string {
  const title = ui.paint("bold", titleOf(row));
  if (contains !== undefined) return `${title}: no value in this window contains "${contains}".`;
  if (!row.last_before) return `${title}: no values in this window.`;
  const { value, time } = row.last_before;
  return `${title}: no values in this window; the last before it was ${value}, at ${timeAndAge(ui, time)}.`;
}

function kindOf({ summary }: SeriesRow): "empty" | "numbers" | "texts" {
  if (summary.count === 0) return "empty";
  return summary.peak_at ? "numbers" : "texts";
}

export function viewHistory(history: History, ui: Ui): Block[] {
  const { from, to, series, url, chart_file, shared } = history;
  const { numbers = [], texts = [], empty = [] } = Object.groupBy(series, kindOf);
  const period = `${ui.time(from)} to ${ui.time(to)} ${ui.paint("dim", ui.zone)}`;
  const host = visibleName(history);
  const listing = ({ points }: SeriesRow): string =>
    ui.table(points, { Time: ({ time }) => ui.time(time), Value: ({ value }) => value });
  const absences = empty.map((row) => absence(row, history, ui));
  return [
    ui.bullets([host ? `${ui.paint("bold", host)}  ${period}` : period], ""),
    shared && ui.section(shared.title, terminalChart(shared.plot, ui)),
    ...(shared || numbers.length > MOST_CHARTS
      ? [sparklines(numbers, ui)]
      : numbers.map((row) => chart(row, history, ui))),
    ...texts.map((row) => ui.section(titleOf(row), listing(row))),
    ui.bullets(absences, ""),
    ui.fields({ Chart: chart_file, Link: url }),
  ];
}
