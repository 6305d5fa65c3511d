import type { Style, Ui } from "../core/ui.ts";
import { sparkline } from "../domain/series.ts";
import type { Window } from "../domain/time.ts";
import { timeTicks, valueAxis } from "./axes.ts";
import { columnAt, columnsOf, type Plot, tracesOf } from "./plot.ts";

const ROWS = 8;
const VALUE_STEPS = 4;
const LONGEST_LABEL = 22;
const TIME_LABEL_ROOM = 9;
const LINE_STYLES: Style[] = ["cyan", "yellow", "green", "magenta", "red"];
export const MOST_TERMINAL_LINES = LINE_STYLES.length;
const BRAILLE = 0x2800;
/** The bit of each dot in a braille cell, by column and then from the top. */
const DOTS = [
  [0x01, 0x02, 0x04, 0x40],
  [0x08, 0x10, 0x20, 0x80],
];

/** Braille cells. A column of dots spans its values, and reaches to meet its neighbours. */
function canvas(
  plot: Plot,
  height: (value: number) => number,
  width: number,
  rows: number,
): string[][] {
  const cells = Array.from({ length: rows }, () => new Array<number>(width).fill(0));
  // The ends of the axis are at the middle of the first and last rows, where their labels are.
  const dotOf = (value: number): number => 2 + Math.round((1 - height(value)) * (rows - 1) * 4);
  const spans = columnsOf(plot, width * 2).map(
    (column) => column && { top: dotOf(column.max), bottom: dotOf(column.min) },
  );
  for (const [x, span] of spans.entries()) {
    if (!span) continue;
    let { top, bottom } = span;
    for (const other of [spans[x - 1] ?? span, spans[x + 1] ?? span]) {
      top = Math.min(top, Math.ceil((span.top + other.bottom + 1) / 2));
      bottom = Math.max(bottom, Math.floor((span.bottom + other.top) / 2));
    }
    for (let y = top; y <= bottom; y++) {
      const row = cells[y >> 2] as number[];
      row[x >> 1] = (row[x >> 1] ?? 0) | (DOTS[x % 2]?.[y % 4] ?? 0);
    }
  }
  const drawn = cells.map((row) =>
    row.map((bits) => (bits ? String.fromCharCode(BRAILLE + bits) : " ")),
  );
  // One braille dot on its own is too faint to notice.
  for (const [x, span] of spans.entries()) {
    const isAlone = [-2, -1, 1, 2].every((offset) => !spans[x + offset]);
    if (span && isAlone && span.top === span.bottom)
      (drawn[span.top >> 2] as string[])[x >> 1] = "•";
  }
  return drawn;
}

/** The rule under the chart and the line of times under that, both starting at the value axis. */
function timeAxis({ window }: Plot, zone: string, width: number): [rule: string, labels: string] {
  const rule = [..."└".padEnd(width + 1, "─")];
  let labels = "";
  for (const { at, label } of timeTicks(window, zone, Math.max(2, width / TIME_LABEL_ROOM))) {
    const column = 1 + columnAt(window, at, width);
    const start = Math.max(0, Math.min(width + 1 - label.length, column - (label.length >> 1)));
    if (labels !== "" && start <= labels.length) continue;
    rule[column] = "┬";
    labels = labels.padEnd(start) + label;
  }
  return [rule.join(""), labels];
}

const styleOf = (index: number): Style => LINE_STYLES[index % LINE_STYLES.length] as Style;

/** One row of several canvases. A cell has one colour, so the first line to use it keeps it. */
function overlay(layers: string[][], background: string, ui: Ui): string {
  const runs: { layer: number; text: string }[] = [];
  for (const x of (layers[0] ?? []).keys()) {
    const layer = layers.findIndex((cells) => cells[x] !== " ");
    const cell = layers[layer]?.[x] ?? background;
    const run = runs.at(-1);
    if (run?.layer === layer) run.text += cell;
    else runs.push({ layer, text: cell });
  }
  const paint = ({ layer, text }: (typeof runs)[number]): string =>
    text.trim() ? ui.paint(layer < 0 ? "dim" : styleOf(layer), text) : text;
  return runs.map(paint).join("").trimEnd();
}

function strip(spans: Window[], window: Window, width: number, ui: Ui): string {
  const columnOf = (clock: number): number => columnAt(window, clock, width);
  const cells = new Array<string>(width).fill("·");
  for (const { from, to } of spans) cells.fill("█", columnOf(from), columnOf(to) + 1);
  return cells.join("").replace(/█+|·+/g, (run) => ui.paint(run[0] === "█" ? "red" : "dim", run));
}

function legend(plot: Plot, ui: Ui): string[] {
  const lines = plot.others?.length ? tracesOf(plot) : [];
  const names = [
    ...lines.map(({ label }, index) => `${ui.paint(styleOf(index), "━━")} ${label}`),
    ...(plot.levels ?? []).map(({ label }) => ui.paint("dim", `╌╌ ${label}`)),
  ];
  return names.length > 0 ? [ui.bullets(names, "")] : [];
}

/** A line chart with labelled axes, as wide as the terminal. */
export function terminalChart(plot: Plot, ui: Ui): string {
  const { ticks, height } = valueAxis(plot, VALUE_STEPS);
  const { levels = [], strips = [] } = plot;
  const fit = ({ label }: { label: string }): string => Bun.sliceAnsi(label, 0, LONGEST_LABEL, "…");
  const labels = ticks.map(fit).reverse();
  const margin =
    Math.max(...[...labels, ...strips.map(fit)].map((one) => Bun.stringWidth(one))) + 1;
  const width = ui.width - margin - 2;
  const inMargin = (words: string): string =>
    " ".repeat(margin + 1 - Bun.stringWidth(words)) + ui.paint("dim", words);

  const steps = ticks.length - 1;
  const rowsPerStep = Math.min(4, Math.round(ROWS / steps));
  const rowCount = steps * rowsPerStep + 1;
  const layers = tracesOf(plot).map((trace) =>
    canvas({ ...plot, ...trace }, height, width, rowCount),
  );
  const levelRows = levels.map(({ value }) => Math.round((1 - height(value)) * (rowCount - 1)));
  const rows = Array.from({ length: rowCount }, (_, row) => {
    const label = labels[row / rowsPerStep];
    const cells = layers.map((layer) => layer[row] as string[]);
    const dots = overlay(cells, levelRows.includes(row) ? "╌" : " ", ui);
    return inMargin(label === undefined ? "│" : `${label} ┤`) + dots;
  });
  return [
    ...rows,
    ...timeAxis(plot, ui.zone, width).map((line) => " ".repeat(margin) + ui.paint("dim", line)),
    ...strips.map((one) => inMargin(`${fit(one)}  `) + strip(one.spans, plot.window, width, ui)),
    ...legend(plot, ui),
  ].join("\n");
}

/** One row of bars, each the highest value of its part of the window, or else the lowest. */
export const terminalSparkline = (
  plot: Plot,
  width: number,
  extreme: "max" | "min" = "max",
): string => sparkline(columnsOf(plot, width).map((column) => column?.[extreme]));
