import { HOUR } from "../domain/calendar.ts";
import { type Sample, summarise } from "../domain/series.ts";
import { quantile } from "../domain/statistics.ts";
import type { Window } from "../domain/time.ts";

/** One line of a chart. */
export interface Trace {
  /** Its name, where a chart has several. */
  label?: string;
  /** In time order. */
  points: Sample[];
  gaps: Window[];
}

/** A series as a terminal or a picture draws it. */
export interface Plot extends Trace {
  window: Window;
  units: string;
  /** More lines on the same axes. */
  others?: Trace[];
  /** Dashed lines across the chart, such as thresholds. */
  levels?: { value: number; label: string }[];
  /** Rows under the chart and on its time scale, filled where a span lies. */
  strips?: { label: string; spans: Window[] }[];
}

export const tracesOf = ({ label, points, gaps, others = [] }: Plot): Trace[] => [
  { label, points, gaps },
  ...others,
];

/** How many points a panel of a picture can show. */
export const PICTURE_POINTS = 440;

export const MISSED_VALUES = 3;
const NEIGHBOURS = 7;

/** The lower of two middle steps, so that a gap among few values does not raise their spacing. */
const usualStep = (steps: number[]): number => quantile(steps, 0.5);

/**
 * The silences of at least `shortest` seconds in which values were due, to judge by the spacing on
 * either side. That spacing is local, because an item's interval can change and old values may be
 * hourly trends.
 */
export function blanksIn(
  samples: Sample[],
  trendHours: ReadonlySet<number>,
  shortest: number,
): Window[] {
  const seconds = samples.filter(({ clock }, index) => clock !== samples[index - 1]?.clock);
  const steps = seconds
    .slice(1)
    .map(({ clock }, index) => clock - (seconds[index] as Sample).clock);
  const spacingAt = (index: number): number => {
    const sides = [
      steps.slice(Math.max(0, index - NEIGHBOURS), index),
      steps.slice(index + 1, index + 1 + NEIGHBOURS),
    ];
    const telling = sides.filter(({ length }) => length >= MISSED_VALUES);
    return telling.length > 0 ? Math.max(...telling.map(usualStep)) : usualStep(steps);
  };
  return steps.flatMap((step, index) => {
    const { clock, count } = seconds[index] as Sample;
    const gap = { from: trendHours.has(clock) ? clock + HOUR - 1 : clock, to: clock + step };
    const silence = gap.to - gap.from;
    if (silence < shortest) return [];
    // A trend of several values tells their spacing itself, though the hour before a gap may be
    // partly filled.
    const busiest = Math.max(count, seconds[index - 1]?.count ?? 0, seconds[index + 1]?.count ?? 0);
    const spacing = busiest > 1 ? HOUR / busiest : spacingAt(index);
    return silence > MISSED_VALUES * spacing ? gap : [];
  });
}

/**
 * The stretches of points to join with a line. A gap narrower than one of `columns` breaks nothing.
 */
export function runsOf({ window, points, gaps }: Plot, columns: number): Sample[][] {
  const visible = gaps.filter(({ from, to }) => to - from >= (window.to - window.from) / columns);
  return [
    ...Map.groupBy(
      points,
      ({ clock }) => visible.filter(({ from }) => from < clock).length,
    ).values(),
  ];
}

/** From 0 at the start of the window to 1 at its end. */
export const across = ({ from, to }: Window, clock: number): number =>
  Math.max(0, Math.min(1, (clock - from) / (to - from)));

/** Which of `count` columns holds an instant. */
export const columnAt = (window: Window, clock: number, count: number): number =>
  Math.min(count - 1, Math.floor(across(window, clock) * count));

/**
 * What each of `count` columns shows: its points, else the line between its neighbours, else
 * nothing.
 */
export function columnsOf(plot: Plot, count: number): (Omit<Sample, "clock"> | undefined)[] {
  const columnOf = ({ clock }: Sample): number => columnAt(plot.window, clock, count);
  const own = Map.groupBy(plot.points, columnOf);
  const columns = Array.from({ length: count }, (_, x): Omit<Sample, "clock"> | undefined =>
    summarise(own.get(x) ?? []),
  );
  for (const run of runsOf(plot, count)) {
    for (const [index, right] of run.slice(1).entries()) {
      const left = run[index] as Sample;
      const [start, end] = [columnOf(left), columnOf(right)];
      for (let x = start + 1; x < end; x++) {
        const share = (x - start) / (end - start);
        const between = (key: "min" | "max" | "avg"): number =>
          left[key] + (right[key] - left[key]) * share;
        columns[x] = { min: between("min"), max: between("max"), avg: between("avg"), count: 0 };
      }
    }
  }
  return columns;
}
