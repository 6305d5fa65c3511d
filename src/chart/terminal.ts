import type { Ui } from "../core/ui.ts";
import { sparkline } from "../domain/series.ts";
import { timeTicks, valueAxis } from "./axes.ts";
import { across, columnsOf, type Plot } from "./plot.ts";

const ROWS = 8;
const VALUE_STEPS = 4;
const LONGEST_LABEL = 22;
const TIME_LABEL_ROOM = 9;
const BRAILLE = 0x2800;
/** The bit of each dot in a braille cell, by column and then from the top. */
const DOTS = [
  [0x01, 0x02, 0x04, 0x40],
  [0x08, 0x10, 0x20, 0x80],
];

/** Rows of braille. A column of dots spans its lowest to its highest value, and reaches to meet its neighbours. */
function canvas(
  plot: Plot,
  height: (value: number) => number,
  width: number,
  rows: number,
): string[] {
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
  return drawn.map((row) => row.join(""));
}

/** The rule under the chart and the line of times under that, both starting at the value axis. */
function timeAxis({ window }: Plot, zone: string, width: number): [rule: string, labels: string] {
  const rule = [..."└".padEnd(width + 1, "─")];
  let labels = "";
  for (const { at, label } of timeTicks(window, zone, Math.max(2, width / TIME_LABEL_ROOM))) {
    const column = 1 + Math.min(width - 1, Math.floor(across(window, at) * width));
    const start = Math.max(0, Math.min(width + 1 - label.length, column - (label.length >> 1)));
    if (labels !== "" && start <= labels.length) continue;
    rule[column] = "┬";
    labels = labels.padEnd(start) + label;
  }
  return [rule.join(""), labels];
}

/** A line chart with labelled axes, as wide as the terminal. */
export function terminalChart(plot: Plot, ui: Ui): string {
  const { ticks, height } = valueAxis(plot, VALUE_STEPS);
  const labels = ticks.map(({ label }) => Bun.sliceAnsi(label, 0, LONGEST_LABEL, "…")).reverse();
  const margin = Math.max(...labels.map((label) => Bun.stringWidth(label))) + 1;
  const width = ui.width - margin - 2;
  const steps = ticks.length - 1;
  const rowsPerStep = Math.min(4, Math.round(ROWS / steps));
  const rows = canvas(plot, height, width, steps * rowsPerStep + 1).map((dots, row) => {
    const label = labels[row / rowsPerStep];
    const axis = label === undefined ? "│" : `${label} ┤`;
    return (
      " ".repeat(margin + 1 - Bun.stringWidth(axis)) +
      ui.paint("dim", axis) +
      ui.paint("cyan", dots.trimEnd())
    );
  });
  const foot = timeAxis(plot, ui.zone, width).map(
    (line) => " ".repeat(margin) + ui.paint("dim", line),
  );
  return [...rows, ...foot].join("\n");
}

/** One row of bars, each the highest value of its part of the window. */
export const terminalSparkline = (plot: Plot, width: number): string =>
  sparkline(columnsOf(plot, width).map((column) => column?.max));
