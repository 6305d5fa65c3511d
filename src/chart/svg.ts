import { unique } from "../core/collections.ts";
import { wallText } from "../domain/calendar.ts";
import type { Sample } from "../domain/series.ts";
import { SEVERITIES, type Severity } from "../domain/severity.ts";
import type { Window } from "../domain/time.ts";
import { cleanText } from "../domain/untrusted.ts";
import { shortValue, timeTicks, valueAxis } from "./axes.ts";
import { across, PICTURE_POINTS, type Plot, runsOf } from "./plot.ts";

export interface Panel extends Plot {
  title: string;
  /** Undefined when the window holds no values. */
  summary?: { min: number; avg: number; max: number; peakAt: number; isPeakExact: boolean };
  problems: (Window & { name: string; severity: Severity })[];
}

export interface Picture {
  title: string;
  window: Window;
  zone: string;
  /** A line at the foot, for what the picture cannot show. */
  note?: string;
  panels: Panel[];
}

interface Box {
  left: number;
  top: number;
  width: number;
  height: number;
}

const WIDTH = 1000;
const MARGIN = 24;
const HEADER = 52;
const FOOTER = 34;
const MOST_IN_ONE_COLUMN = 5;
const SMALL = 12;
/** The width of an average character, as a share of the font's size. */
const GLYPH = 0.62;
const [INK, MUTED, GRID, LINE, BAND] = ["#1f2933", "#616e7c", "#e4e7eb", "#1f62c4", "#a9c7f2"];
/** Zabbix's own colours. */
const SEVERITY_COLOURS: Record<Severity, string> = {
  not_classified: "#97aab3",
  information: "#7499ff",
  warning: "#ffc859",
  average: "#ffa059",
  high: "#e97659",
  disaster: "#e45959",
};

type Attributes = Record<string, string | number>;

const round = (value: number): number => Math.round(value * 10) / 10;

function element(name: string, attributes: Attributes, content = ""): string {
  const pairs = Object.entries(attributes).map(([key, value]) => `${key}="${value}"`);
  return `<${name} ${pairs.join(" ")}>${content}</${name}>`;
}

const widthOf = (words: string, size = SMALL): number => Bun.stringWidth(words) * size * GLYPH;

/** The only way that words enter the picture: cleaned, cut to their room and escaped. */
function text(
  words: string,
  x: number,
  y: number,
  { size = SMALL, room = WIDTH, fill = MUTED, anchor = "start" } = {},
) {
  // XML forbids these two, which are not control characters.
  const clean = cleanText(words).replace(/[\uFFFE\uFFFF]/g, "");
  const fitted = Bun.sliceAnsi(clean, 0, Math.max(1, Math.round(room / size / GLYPH)), "…");
  return element(
    "text",
    { x, y, fill, "font-size": size, "text-anchor": anchor },
    Bun.escapeHTML(fitted),
  );
}

const rule = (path: string, stroke = GRID): string =>
  element("path", { d: path, stroke, "shape-rendering": "crispEdges" });

type Place = (clock: number, value: number) => [x: number, y: number];

function lines(panel: Panel, place: Place): string[] {
  const trace = (run: Sample[], key: "min" | "avg" | "max"): string =>
    run.map((point) => place(point.clock, point[key])).join(" ");
  const pen = { "stroke-linejoin": "round", "stroke-linecap": "round" };
  return runsOf(panel, PICTURE_POINTS).flatMap((run) => [
    element("path", {
      d: `M${trace(run, "max")} ${trace(run.toReversed(), "min")}Z`,
      ...{ fill: BAND, stroke: BAND, "stroke-width": run.length > 1 ? 1 : 3, ...pen },
    }),
    // A lone point is a line of no length, which its round cap turns into a dot.
    element("path", {
      d: `M${trace(run, "avg")}h0`,
      ...{ fill: "none", stroke: LINE, "stroke-width": run.length > 1 ? 1.5 : 5, ...pen },
    }),
  ]);
}

/** The worst are drawn last, and so on top. */
function problemShades({ problems, window }: Panel, { left, top, width, height }: Box): string[] {
  return SEVERITIES.flatMap((severity) => {
    const spans = problems
      .filter((problem) => problem.severity === severity)
      .map(({ from, to }) => {
        const length = Math.max(2, Math.round((across(window, to) - across(window, from)) * width));
        return {
          x: Math.min(left + width - length, Math.round(left + across(window, from) * width)),
          length,
        };
      });
    const bars = (tall: number): string =>
      unique(spans.map(({ x, length }) => `M${x} ${top}h${length}v${tall}h${-length}Z`)).join("");
    const fill = SEVERITY_COLOURS[severity];
    return spans.length === 0
      ? []
      : [
          element("path", { d: bars(height), fill, "fill-opacity": 0.28 }),
          element("path", { d: bars(4), fill }),
        ];
  });
}

/** Names the shaded problems, worst first, as far as one line has room. */
function problemKey({ problems }: Panel, { left, width }: Box, y: number): string[] {
  const worstFirst = problems.toSorted(
    (a, b) => SEVERITIES.indexOf(b.severity) - SEVERITIES.indexOf(a.severity),
  );
  const kinds = [
    ...Map.groupBy(worstFirst, ({ name, severity }) => `${name} (${severity.replace("_", " ")})`),
  ];
  const parts: string[] = [];
  let x = left;
  for (const [index, [name, periods]] of kinds.entries()) {
    const label = periods.length > 1 ? `${name} ×${periods.length}` : name;
    const room = left + width - x - 80;
    if (index > 0 && widthOf(label) > room)
      return [...parts, text(`+${kinds.length - index} more`, x, y)];
    const fill = SEVERITY_COLOURS[periods[0]?.severity ?? "not_classified"];
    parts.push(
      element("rect", { x, y: y - 10, width: 11, height: 11, rx: 2, fill }),
      text(label, x + 16, y, { room }),
    );
    x += Math.min(room, widthOf(label)) + 20;
  }
  return parts;
}

function peakMark(
  { summary, units }: Panel,
  place: Place,
  { left, width }: Box,
  zone: string,
): string[] {
  if (!summary || summary.min === summary.max) return [];
  const [cx, cy] = place(summary.peakAt, summary.max);
  const when = `${summary.isPeakExact ? "at" : "around"} ${wallText(summary.peakAt, zone).slice(0, 16)}`;
  const full = `peak ${shortValue(summary.max, units)} ${when}`;
  const label = widthOf(full) < Math.max(cx - left, left + width - cx) ? full : `peak ${when}`;
  const [shift, anchor] = cx > left + width / 2 ? [-8, "end"] : [8, "start"];
  const words = text(label, cx + shift, cy - 6, { fill: INK, anchor });
  return [
    element("circle", { cx, cy, r: 3.5, fill: "white", stroke: INK, "stroke-width": 1.5 }),
    element("g", { stroke: "white", "stroke-width": 3, "paint-order": "stroke" }, words),
  ];
}

function drawPanel(panel: Panel, outer: Box, gutter: number, zone: string): string[] {
  const { window, units, summary } = panel;
  const foot = panel.problems.length > 0 ? 58 : 38;
  const box = {
    left: outer.left + gutter,
    top: outer.top + 30,
    width: outer.width - gutter,
    height: outer.height - 30 - foot,
  };
  const [right, bottom] = [box.left + box.width, box.top + box.height];
  const axis = valueAxis(panel, box.height > 150 ? 5 : 3);
  // Room is left above the top tick for the peak's label.
  const place: Place = (clock, value) => [
    round(box.left + across(window, clock) * box.width),
    round(bottom - axis.height(value) * (box.height - 22)),
  ];
  const keys =
    outer.width > WIDTH / 2 ? (["min", "avg", "max"] as const) : (["avg", "max"] as const);
  const figures = summary
    ? keys.map((key) => `${key} ${shortValue(summary[key], units)}`).join(" · ")
    : "";
  return [
    text(panel.title, outer.left, outer.top + 18, {
      size: 14,
      fill: INK,
      room: outer.width - widthOf(figures),
    }),
    text(figures, right, outer.top + 18, { anchor: "end" }),
    ...timeTicks(window, zone, box.width / 75).flatMap(({ at, label }) => {
      const [x] = place(at, 0);
      return [
        rule(`M${x} ${box.top}V${bottom + 4}`),
        text(label, x, bottom + 18, { anchor: "middle" }),
      ];
    }),
    ...(summary ? axis.ticks : []).flatMap(({ at, label }) => {
      const [, y] = place(window.from, at);
      return [
        rule(`M${box.left} ${y}H${right}`),
        text(label, box.left - 8, y + 4, { anchor: "end", room: gutter }),
      ];
    }),
    ...problemShades(panel, box),
    rule(`M${box.left} ${bottom}H${right}`, "#9aa5b1"),
    ...lines(panel, place),
    ...peakMark(panel, place, box, zone),
    summary
      ? ""
      : text("No values in this window", box.left + box.width / 2, bottom - box.height / 2, {
          anchor: "middle",
        }),
    ...problemKey(panel, box, bottom + 40),
  ];
}

function key(note: string, y: number): string[] {
  const x = WIDTH - MARGIN - 180;
  return [
    text(note, MARGIN, y, { room: x - MARGIN }),
    element("path", { d: `M${x} ${y - 4}h18`, stroke: LINE, "stroke-width": 2 }),
    text("average", x + 24, y),
    element("rect", { x: x + 88, y: y - 10, width: 18, height: 11, fill: BAND }),
    text("min to max", x + 112, y),
  ];
}

/** A panel for each series, on one time scale. */
export function drawSvg({ title, window, zone, note = "", panels }: Picture): string {
  const columns = panels.length > MOST_IN_ONE_COLUMN ? 2 : 1;
  const rows = Math.ceil(panels.length / columns);
  const height = [380, 270][panels.length - 1] ?? 210;
  const width = (WIDTH - MARGIN) / columns - MARGIN;
  const labels = panels.flatMap((panel) =>
    valueAxis(panel, 5).ticks.map(({ label }) => widthOf(label)),
  );
  const gutter = Math.round(Math.min(150, Math.max(...labels)) + 10);
  const total = HEADER + rows * height + FOOTER - 10;
  const period = `${wallText(window.from, zone).slice(0, 16)} to ${wallText(window.to, zone).slice(0, 16)} (${zone})`;
  const parts = [
    element("rect", { width: WIDTH, height: total, fill: "white" }),
    text(title, MARGIN, 34, { size: 19, fill: INK, room: WIDTH - 2 * MARGIN - widthOf(period) }),
    text(period, WIDTH - MARGIN, 34, { anchor: "end" }),
    ...panels.flatMap((panel, index) => {
      const [left, top] = [
        MARGIN + (index % columns) * (width + MARGIN),
        HEADER + Math.floor(index / columns) * height,
      ];
      return drawPanel(panel, { left, top, width, height }, gutter, zone);
    }),
    ...key(note, total - 16),
  ];
  return element(
    "svg",
    { xmlns: "http://www.w3.org/2000/svg", width: WIDTH, height: total },
    parts.join(""),
  );
}
