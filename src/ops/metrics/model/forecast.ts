// When a level that is rising will reach its limit. Medians throughout, so that stray values carry
// no weight.
import { DAY, HOUR } from "../../../domain/calendar.ts";
import { type Point, valuesOf } from "../../../domain/series.ts";
import { mean, median, sum } from "../../../domain/statistics.ts";

const SLICES = 96;
const FEWEST_POINTS = 8;
const SHORTEST_SPAN = HOUR;
const HORIZON = 10 * 365 * DAY;
const WEAKEST_FIT = 0.3;
/**
 * A step is a change this many times the usual one between points, and at least this share of the
 * whole range.
 */
const STEP = { times: 8, share: 0.1 };
const ROUTINE_CLEANUPS = 3;

export interface Forecast {
  /** When the limit is reached. */
  at: number;
  /** Growth in a second. */
  slope: number;
  /** The share of the variation that the line explains, from 0 to 1. */
  r2: number;
  points: number;
  /**
   * What the line follows: all of the data, a faster rise at its end, or the peaks before routine
   * clean-ups.
   */
  basis: "window" | "recent" | "peaks";
  cleanups: number;
}

export type Refusal = "too_little_data" | "not_filling" | "no_clear_trend";

type Line = Pick<Forecast, "slope" | "r2" | "points">;

const middleOf = (a: number, b: number, c: number): number =>
  Math.max(Math.min(a, b), Math.min(Math.max(a, b), c));

/** The least and the greatest of four values cannot be the middle of five. */
const middleOfFive = (a: number, b: number, c: number, d: number, e: number): number =>
  middleOf(Math.max(Math.min(a, b), Math.min(c, d)), Math.min(Math.max(a, b), Math.max(c, d)), e);

const medianPoint = (points: Point[]): Point => ({
  clock: median(points.map(({ clock }) => clock)),
  value: median(valuesOf(points)),
});

/** Evenly spaced medians, so that dense history at one end does not outvote hourly trends. */
function thinned(points: readonly Point[], start: number, span: number): Point[] {
  const medians: Point[] = [];
  for (let first = 0, next = 1; first < points.length; first = next++) {
    const point = points[first] as Point;
    const place = Math.floor(((point.clock - start) * SLICES) / (span + 1));
    const end = start + ((place + 1) * (span + 1)) / SLICES;
    while (next < points.length && (points[next] as Point).clock < end) next++;
    // Over the default window, most slices hold one trend hour.
    medians.push(next === first + 1 ? point : medianPoint(points.slice(first, next)));
  }
  return medians;
}

/** A running median of five: it drops spikes of up to two points, and leaves slopes and steps. */
function despiked(points: Point[]): Point[] {
  const at = (index: number): number => (points[index] as Point).value;
  return points.map((point, index) => {
    const { clock, value } = point;
    const reach = Math.min(index, points.length - 1 - index);
    if (reach === 0) return point;
    if (reach === 1) return { clock, value: middleOf(at(index - 1), value, at(index + 1)) };
    return {
      clock,
      value: middleOfFive(at(index - 2), at(index - 1), at(index + 1), at(index + 2), value),
    };
  });
}

const scatter = (values: number[], centre: number): number =>
  values.reduce((squares, value) => squares + (value - centre) ** 2, 0);

/**
 * Theil-Sen's slope over pairs a set distance apart, shared by segments that each have a level of
 * their own.
 */
function fit(segments: Point[][]): Line {
  const slopes: number[] = [];
  for (const segment of segments) {
    for (const lag of [2, 3, 4].map((parts) => Math.ceil(segment.length / parts))) {
      for (let index = lag; index < segment.length; index++) {
        const a = segment[index - lag] as Point;
        const b = segment[index] as Point;
        slopes.push((b.value - a.value) / (b.clock - a.clock));
      }
    }
  }
  const slope = median(slopes) || 0;
  let [total, unexplained] = [0, 0];
  for (const segment of segments) {
    const start = segment[0]?.clock ?? 0;
    const levels = segment.map(({ clock, value }) => value - slope * (clock - start));
    const values = valuesOf(segment);
    total += scatter(values, mean(values));
    unexplained += scatter(levels, median(levels));
  }
  return {
    slope,
    r2: total > 0 ? Math.max(0, 1 - unexplained / total) : 0,
    points: sum(segments.map(({ length }) => length)),
  };
}

/**
 * The indexes after each sudden fall, and after each sudden rise. One that takes several points
 * counts once.
 */
function steps(points: Point[]): { falls: number[]; rises: number[]; least: number } {
  const values = valuesOf(points);
  const changes = values.slice(1).map((value, index) => value - (values[index] as number));
  const least = Math.max(
    STEP.times * median(changes.map(Math.abs)),
    STEP.share * (Math.max(...values) - Math.min(...values)),
  );
  const falls: number[] = [];
  const rises: number[] = [];
  changes.forEach((change, index) => {
    if (Math.abs(change) > least) (change < 0 ? falls : rises).push(index + 1);
  });
  return { falls, rises, least };
}

const distinct = (indexes: number[]): number[] =>
  indexes.filter((at, index) => indexes[index - 1] !== at - 1);

/** The level now: the last value, unless it leaps away from the two before it. */
export function currentLevel(points: readonly Point[]): number {
  const [a, b, c] = valuesOf(points.slice(-3));
  if (a === undefined || b === undefined || c === undefined)
    return points.at(-1)?.value ?? Number.NaN;
  return Math.abs(c - b) <= 3 * Math.abs(b - a) ? c : middleOf(a, b, c);
}

/**
 * A week of calm must not hide a rise since last night. A daily swing never passes its old highs.
 */
function recentRise(series: Point[], level: number, usualSlope: number): Line | undefined {
  let steepest: Line | undefined;
  const values = valuesOf(series);
  for (const share of [2, 4, 8, 16]) {
    const count = Math.max(FEWEST_POINTS / 2, Math.ceil(series.length / share));
    const earlier = values.slice(0, -count);
    const high = Math.max(...earlier);
    if (level <= high || level - high <= high - median(earlier)) continue;
    const recent = fit([series.slice(-count)]);
    const isSteeper = recent.slope > 2 * Math.max(0, steepest?.slope ?? usualSlope);
    if (recent.r2 >= 0.9 && isSteeper) steepest = recent;
  }
  return steepest;
}

/** `points` are in time order. */
export function forecast(points: readonly Point[], limit: number): Forecast | Refusal {
  const [first, last] = [points[0], points.at(-1)];
  if (!first || !last || last.clock - first.clock < SHORTEST_SPAN) return "too_little_data";
  const slices = thinned(points, first.clock, last.clock - first.clock);
  const series = despiked(slices);
  if (series.length < FEWEST_POINTS) return "too_little_data";

  const { falls, rises, least } = steps(series);
  const cleanups = distinct(falls);
  // One jump is an accident; several are how this level grows.
  const cuts = [0, ...falls, ...(distinct(rises).length === 1 ? rises : [])].sort((a, b) => a - b);
  const segments = cuts.map((cut, index) => series.slice(cut, cuts[index + 1]));
  const level = currentLevel(points);
  let chosen = {
    ...fit(segments),
    basis: "window" as Forecast["basis"],
    from: { clock: last.clock, value: level },
  };

  // From before despiking, which rounds a peak off.
  const peaks = cleanups.map((index) => slices[index - 1] as Point);
  const peak = peaks.at(-1);
  const highest = Math.max(...valuesOf(peaks));
  // A level that is cleaned up routinely fills only if its peaks climb, or if the clean-ups have
  // stopped.
  if (peak && peaks.length >= ROUTINE_CLEANUPS && level <= highest + least) {
    chosen = { ...fit([peaks]), basis: "peaks", from: peak };
  }

  const recent = recentRise(series, level, chosen.slope);
  if (recent) chosen = { ...recent, basis: "recent", from: { clock: last.clock, value: level } };

  const { from, ...line } = chosen;
  const result = { ...line, cleanups: cleanups.length };
  if (level >= limit) return { ...result, at: last.clock };
  const wait = (limit - from.value) / line.slope;
  if (line.slope <= 0 || wait > HORIZON) return "not_filling";
  return line.r2 < WEAKEST_FIT ? "no_clear_trend" : { ...result, at: from.clock + wait };
}
