// What stands under a panel, or behind its lines: problems, strips, and the names of lines.
import { unique } from "../core/collections.ts";
import { SEVERITIES, type Severity } from "../domain/severity.ts";
import type { Window } from "../domain/time.ts";
import { across, type Plot, tracesOf } from "./plot.ts";
import { type Box, element, GRID, INK, lineColour, text, widthOf } from "./svg-parts.ts";

export type Problem = Window & { name: string; severity: Severity };

export const LINE_HEIGHT = 20;
const SWATCH = 11;
const NAMES_IN_A_ROW = 2;
/** Zabbix's own colours. */
const SEVERITY_COLOURS: Record<Severity, string> = {
  not_classified: "#97aab3",
  information: "#7499ff",
  warning: "#ffc859",
  average: "#ffa059",
  high: "#e97659",
  disaster: "#e45959",
};

/** A path of one bar for each span, at least two pixels wide. */
function bars(spans: Window[], window: Window, { left, top, width, height }: Box): string {
  const shapes = spans.map(({ from, to }) => {
    const length = Math.max(2, Math.round((across(window, to) - across(window, from)) * width));
    const x = Math.min(left + width - length, Math.round(left + across(window, from) * width));
    return `M${x} ${top}h${length}v${height}h${-length}Z`;
  });
  return unique(shapes).join("");
}

const swatch = (x: number, y: number, fill: string): string =>
  element("rect", { x, y: y - SWATCH + 1, width: SWATCH, height: SWATCH, rx: 2, fill });

/** The worst are drawn last, and so on top. */
export function problemShades(problems: Problem[], window: Window, box: Box): string[] {
  return SEVERITIES.flatMap((severity) => {
    const spans = problems.filter((problem) => problem.severity === severity);
    if (spans.length === 0) return [];
    const fill = SEVERITY_COLOURS[severity];
    return [
      element("path", { d: bars(spans, window, box), fill, "fill-opacity": 0.28 }),
      element("path", { d: bars(spans, window, { ...box, height: 4 }), fill }),
    ];
  });
}

/** Names the shaded problems, worst first, as far as one line has room. */
export function problemKey(problems: Problem[], { left, width }: Box, y: number): string[] {
  const worstFirst = problems.toSorted(
    (a, b) => SEVERITIES.indexOf(b.severity) - SEVERITIES.indexOf(a.severity),
  );
  const titleOf = ({ name, severity }: Problem): string =>
    `${name} (${severity.replace("_", " ")})`;
  const kinds = [...Map.groupBy(worstFirst, titleOf)];
  const parts: string[] = [];
  let x = left;
  for (const [index, [name, periods]] of kinds.entries()) {
    const label = periods.length > 1 ? `${name} ×${periods.length}` : name;
    const room = left + width - x - 80;
    if (index > 0 && widthOf(label) > room)
      return [...parts, text(`+${kinds.length - index} more`, x, y)];
    const fill = SEVERITY_COLOURS[periods[0]?.severity ?? "not_classified"];
    parts.push(swatch(x, y, fill), text(label, x + 16, y, { room }));
    x += Math.min(room, widthOf(label)) + 20;
  }
  return parts;
}

export function stripRows({ strips = [], window }: Plot, box: Box, y: number): string[] {
  return strips.flatMap(({ label, spans }, index) => {
    const baseline = y + index * LINE_HEIGHT;
    const track = { ...box, top: baseline - SWATCH + 1, height: SWATCH };
    return [
      text(label, box.left - 8, baseline, { anchor: "end", fill: INK }),
      element("path", { d: bars([window], window, track), fill: GRID }),
      element("path", { d: bars(spans, window, track), fill: SEVERITY_COLOURS.high }),
    ];
  });
}

export const lineKeyRows = (plot: Plot): number =>
  plot.others?.length ? Math.ceil(tracesOf(plot).length / NAMES_IN_A_ROW) : 0;

/** Names the lines of a panel that has several. */
export function lineKey(plot: Plot, { left, width }: Box, top: number): string[] {
  if (lineKeyRows(plot) === 0) return [];
  const room = width / NAMES_IN_A_ROW;
  return tracesOf(plot).flatMap(({ label = "" }, index) => {
    const x = left + (index % NAMES_IN_A_ROW) * room;
    const y = top + Math.floor(index / NAMES_IN_A_ROW) * LINE_HEIGHT;
    return [
      swatch(x, y, lineColour(index)),
      text(label, x + 16, y, { room: room - 24, fill: INK }),
    ];
  });
}
