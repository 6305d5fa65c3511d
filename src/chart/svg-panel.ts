// One panel of a picture: its axes, lines and marks.
import { wallMinute } from "../domain/calendar.ts";
import type { Sample } from "../domain/series.ts";
import { shortValue, timeTicks, valueAxis } from "./axes.ts";
import { across, PICTURE_POINTS, type Plot, runsOf, type Trace, tracesOf } from "./plot.ts";
import {
  LINE_HEIGHT,
  lineKey,
  lineKeyRows,
  type Problem,
  problemKey,
  problemShades,
  stripRows,
} from "./svg-legends.ts";
import {
  AXIS,
  type Box,
  element,
  INK,
  lineColour,
  rule,
  text,
  WIDTH,
  widthOf,
  withHalo,
} from "./svg-parts.ts";

export interface Panel extends Plot {
  title: string;
  /** Stands at the right of the title, in place of the summary's figures. */
  caption?: string;
  summary?: { min: number; avg: number; max: number; peakAt: number; isPeakExact: boolean };
  /** An instant to mark with an upright line. */
  moment?: { clock: number; label: string };
  problems: Problem[];
}

type Place = (clock: number, value: number) => [x: number, y: number];

export const BAND_OPACITY = 0.35;
const TITLE_HEIGHT = 30;
const TIME_AXIS_HEIGHT = 38;
/** Above the top tick, for the peak's label. */
const HEADROOM = 22;
const TIME_LABEL_ROOM = 75;
const DASHED = { "stroke-dasharray": "5 4" };

const round = (value: number): number => Math.round(value * 10) / 10;

/** How much a panel needs under its time axis. */
export const legendHeight = (panel: Panel): number =>
  LINE_HEIGHT *
  ((panel.strips?.length ?? 0) + lineKeyRows(panel) + Math.min(1, panel.problems.length));

function line(panel: Panel, trace: Trace, colour: string, place: Place): string[] {
  const path = (run: Sample[], key: "min" | "avg" | "max"): string =>
    run.map((point) => place(point.clock, point[key])).join(" ");
  const pen = { stroke: colour, "stroke-linejoin": "round", "stroke-linecap": "round" };
  const opacity = panel.others?.length ? BAND_OPACITY / 2 : BAND_OPACITY;
  return runsOf({ ...panel, ...trace }, PICTURE_POINTS).flatMap((run) => {
    const isLone = run.length === 1;
    const band = `M${path(run, "max")} ${path(run.toReversed(), "min")}Z`;
    // A lone point is a line of no length, which its round cap turns into a dot.
    const average = `M${path(run, "avg")}h0`;
    return [
      element("path", { d: band, ...pen, fill: colour, opacity, "stroke-width": isLone ? 3 : 1 }),
      element("path", { d: average, ...pen, fill: "none", "stroke-width": isLone ? 5 : 1.5 }),
    ];
  });
}

/** The first is drawn last, and so on top. */
const lines = (panel: Panel, place: Place): string[] =>
  tracesOf(panel)
    .map((trace, index) => line(panel, trace, lineColour(index), place))
    .reverse()
    .flat();

/** Words beside a point, on the side that has more room. */
function labelAt(words: string, x: number, y: number, { left, width }: Box): string {
  const [shift, anchor] = x > left + width / 2 ? [-8, "end"] : [8, "start"];
  return withHalo(text(words, x + shift, y, { fill: INK, anchor }));
}

function peakMark({ summary, units }: Panel, place: Place, box: Box, zone: string): string[] {
  if (!summary || summary.min === summary.max) return [];
  const [cx, cy] = place(summary.peakAt, summary.max);
  const time = wallMinute(summary.peakAt, zone);
  const when = `${summary.isPeakExact ? "at" : "around"} ${time}`;
  const full = `peak ${shortValue(summary.max, units)} ${when}`;
  const fits = widthOf(full) < Math.max(cx - box.left, box.left + box.width - cx);
  return [
    element("circle", { cx, cy, r: 3.5, fill: "white", stroke: INK, "stroke-width": 1.5 }),
    labelAt(fits ? full : `peak ${when}`, cx, cy - 6, box),
  ];
}

function momentMark({ moment }: Panel, place: Place, box: Box): string[] {
  if (!moment) return [];
  const [x] = place(moment.clock, 0);
  return [
    rule(`M${x} ${box.top}v${box.height}`, INK, DASHED),
    labelAt(moment.label, x, box.top + 12, box),
  ];
}

/** Labels take turns at the two ends, since levels may lie close together. */
function levelMarks({ levels = [], window }: Panel, place: Place, box: Box): string[] {
  return levels.flatMap(({ value, label }, index) => {
    const [x, y] = place(index % 2 ? window.to : window.from, value);
    return [rule(`M${box.left} ${y}h${box.width}`, INK, DASHED), labelAt(label, x, y - 5, box)];
  });
}

function heading({ title, caption, summary, units }: Panel, { left, top, width }: Box): string[] {
  const keys = width > WIDTH / 2 ? (["min", "avg", "max"] as const) : (["avg", "max"] as const);
  const figures = summary ? keys.map((key) => `${key} ${shortValue(summary[key], units)}`) : [];
  const aside = caption ?? figures.join(" · ");
  const room = Math.min(widthOf(aside), width * 0.6);
  return [
    text(title, left, top + 18, { size: 14, fill: INK, room: width - room }),
    text(aside, left + width, top + 18, { anchor: "end", room }),
  ];
}

export function drawPanel(panel: Panel, outer: Box, gutter: number, zone: string): string[] {
  const { window, problems } = panel;
  const box = {
    left: outer.left + gutter,
    top: outer.top + TITLE_HEIGHT,
    width: outer.width - gutter,
    height: outer.height - TITLE_HEIGHT - TIME_AXIS_HEIGHT - legendHeight(panel),
  };
  const bottom = box.top + box.height;
  const axis = valueAxis(panel, box.height > 150 ? 5 : 3);
  const place: Place = (clock, value) => [
    round(box.left + across(window, clock) * box.width),
    round(bottom - axis.height(value) * (box.height - HEADROOM)),
  ];
  const timeGrid = timeTicks(window, zone, box.width / TIME_LABEL_ROOM).flatMap(({ at, label }) => {
    const [x] = place(at, 0);
    return [
      rule(`M${x} ${box.top}V${bottom + 4}`),
      text(label, x, bottom + 18, { anchor: "middle" }),
    ];
  });
  const valueGrid = axis.ticks.flatMap(({ at, label }) => {
    const [, y] = place(window.from, at);
    const words = text(label, box.left - 8, y + 4, { anchor: "end", room: gutter });
    return [rule(`M${box.left} ${y}h${box.width}`), words];
  });
  const [middle, centre] = [box.left + box.width / 2, bottom - box.height / 2];
  const absence = text("No values in this window", middle, centre, { anchor: "middle" });
  const stripsAt = bottom + TIME_AXIS_HEIGHT + 2;
  const namesAt = stripsAt + (panel.strips?.length ?? 0) * LINE_HEIGHT;
  return [
    ...heading(panel, outer),
    ...timeGrid,
    ...(tracesOf(panel).some(({ points }) => points.length > 0) ? valueGrid : [absence]),
    ...problemShades(problems, window, box),
    rule(`M${box.left} ${bottom}h${box.width}`, AXIS),
    ...lines(panel, place),
    ...levelMarks(panel, place, box),
    ...momentMark(panel, place, box),
    ...peakMark(panel, place, box, zone),
    ...stripRows(panel, box, stripsAt),
    ...lineKey(panel, box, namesAt),
    ...problemKey(problems, box, namesAt + lineKeyRows(panel) * LINE_HEIGHT),
  ];
}
