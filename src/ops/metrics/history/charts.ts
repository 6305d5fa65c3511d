// Which lines share a chart, for a terminal and a picture alike.
import { PICTURE_POINTS, type Plot, type Trace } from "../../../chart/plot.ts";
import { chunks, unique } from "../../../core/collections.ts";
import { HOUR } from "../../../domain/calendar.ts";
import { itemName, metricTitle } from "../../../domain/item-names.ts";
import { bucket } from "../../../domain/series.ts";
import { formatDuration, type Window } from "../../../domain/time.ts";
import type { Measurement } from "./measure.ts";
import type { Subject } from "./subjects.ts";

export interface Chart {
  title: string;
  plot: Plot;
  subjects: Subject[];
}

/** A trend stands for a whole hour, and so is drawn at its middle. */
export const middleOfHour = (clock: number, window: Window): number =>
  Math.min(window.to, clock + HOUR / 2);

/** A measurement's line, moved onto `window` if it is of an earlier one. */
export function traceOf(
  { detail, window: own }: Measurement,
  window: Window,
  label?: string,
): Trace {
  const shift = window.from - own.from;
  const { samples = [], trendHours } = detail?.series ?? {};
  const placed = samples.map((sample) => {
    const clock = trendHours?.has(sample.clock) ? middleOfHour(sample.clock, own) : sample.clock;
    return { ...sample, clock: clock + shift };
  });
  const gaps = (detail?.gaps ?? []).map(({ from, to }) => ({ from: from + shift, to: to + shift }));
  return { label, points: bucket(placed, window, PICTURE_POINTS), gaps };
}

function chartOfOne(subject: Subject, title: string): Chart {
  const { window, earlier, item } = subject;
  const label = earlier && `${formatDuration(window.from - earlier.window.from)} earlier`;
  const others = earlier && [traceOf(earlier, window, label)];
  const plot = { window, units: item.units, ...traceOf(subject, window, "this window"), others };
  return { title, plot, subjects: [subject] };
}

function chartOfSeveral(subjects: Subject[]): Chart {
  const { window, item } = subjects[0] as Subject;
  const names = unique(subjects.map((subject) => itemName(subject.item)));
  const hostids = unique(subjects.map(({ host }) => host.hostid));
  const isOneEach = hostids.length === subjects.length;
  const [first, ...others] = subjects.map((subject) => {
    const { name } = subject.host;
    return traceOf(subject, window, isOneEach ? name : `${name}: ${itemName(subject.item)}`);
  });
  return {
    title: names.length === 1 ? itemName(item) : metricTitle(item),
    plot: { window, units: item.units, ...(first as Trace), others },
    subjects,
  };
}

/** Hosts share a chart, up to `mostLines`. Otherwise each item has its own. */
export function chartsOf(subjects: Subject[], mostLines: number): Chart[] {
  const isOneHost = unique(subjects.map(({ host }) => host.hostid)).length === 1;
  if (isOneHost) return subjects.map((subject) => chartOfOne(subject, itemName(subject.item)));
  if (subjects.some(({ earlier }) => earlier))
    return subjects.map((one) => chartOfOne(one, `${one.host.name}: ${itemName(one.item)}`));
  return chunks(subjects, mostLines).map(chartOfSeveral);
}
