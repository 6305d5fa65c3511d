import { chunks } from "../core/collections.ts";
import { wallMinute } from "../domain/calendar.ts";
import { sum } from "../domain/statistics.ts";
import type { Window } from "../domain/time.ts";
import { valueAxis } from "./axes.ts";
import { BAND_OPACITY, drawPanel, legendHeight, type Panel } from "./svg-panel.ts";
import { element, INK, lineColour, text, WIDTH, widthOf } from "./svg-parts.ts";

export type { Panel };

export interface Picture {
  title: string;
  window: Window;
  zone: string;
  /** A line at the foot, for what the picture cannot show. */
  note?: string;
  panels: Panel[];
}

const MARGIN = 24;
const HEADER = 52;
const FOOTER = 24;
export const MOST_IN_ONE_COLUMN = 5;
/** For one panel, two, and more. */
const PANEL_HEIGHTS = [370, 260, 200];
const WIDEST_GUTTER = 150;

function footer(note: string, y: number): string[] {
  const x = WIDTH - MARGIN - 180;
  const colour = lineColour(0);
  const band = { x: x + 88, y: y - 10, width: 18, height: 11 };
  return [
    text(note, MARGIN, y, { room: x - MARGIN }),
    element("path", { d: `M${x} ${y - 4}h18`, stroke: colour, "stroke-width": 2 }),
    text("average", x + 24, y),
    element("rect", { ...band, fill: colour, opacity: BAND_OPACITY }),
    text("min to max", x + 112, y),
  ];
}

function header({ title, window, zone }: Picture): string[] {
  const [from, to] = [window.from, window.to].map((clock) => wallMinute(clock, zone));
  const period = `${from} to ${to} (${zone})`;
  return [
    text(title, MARGIN, 34, { size: 19, fill: INK, room: WIDTH - 2 * MARGIN - widthOf(period) }),
    text(period, WIDTH - MARGIN, 34, { anchor: "end" }),
  ];
}

/** All panels leave the same room for their labels, so that their time axes line up. */
function gutterFor(panels: Panel[]): number {
  const labels = panels.flatMap((panel) => [...valueAxis(panel, 5).ticks, ...(panel.strips ?? [])]);
  const widest = Math.max(...labels.map(({ label }) => widthOf(label)));
  return Math.round(Math.min(WIDEST_GUTTER, widest) + 10);
}

/** The panels on one time scale. */
export function drawSvg(picture: Picture): string {
  const { zone, note = "", panels } = picture;
  const columns = panels.length > MOST_IN_ONE_COLUMN ? 2 : 1;
  const width = (WIDTH - MARGIN) / columns - MARGIN;
  const gutter = gutterFor(panels);
  const rows = chunks(panels, columns);
  const plain = PANEL_HEIGHTS[Math.min(panels.length, PANEL_HEIGHTS.length) - 1] as number;
  const heights = rows.map((row) => plain + Math.max(...row.map(legendHeight)));
  const drawn = rows.flatMap((row, index) => {
    const [top, height] = [HEADER + sum(heights.slice(0, index)), heights[index] as number];
    return row.flatMap((panel, column) => {
      const left = MARGIN + column * (width + MARGIN);
      return drawPanel(panel, { left, top, width, height }, gutter, zone);
    });
  });
  const size = { width: WIDTH, height: HEADER + sum(heights) + FOOTER };
  const parts = [
    element("rect", { ...size, fill: "white" }),
    ...header(picture),
    ...drawn,
    ...footer(note, size.height - 16),
  ];
  return element("svg", { xmlns: "http://www.w3.org/2000/svg", ...size }, parts.join(""));
}
