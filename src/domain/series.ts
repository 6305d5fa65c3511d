import type { Window } from "./time.ts";

/** A history value (count 1), a trend hour (count `num`) or a bucket of either. */
export interface Sample {
  clock: number;
  min: number;
  max: number;
  avg: number;
  count: number;
}

export interface Point {
  clock: number;
  value: number;
}

/** A time to the nanosecond, as Zabbix sends it. */
export interface Moment {
  clock: string;
  ns: string;
}

export const byMoment = (a: Moment, b: Moment): number =>
  Number(a.clock) - Number(b.clock) || Number(a.ns) - Number(b.ns);

export const byClock = (a: { clock: number }, b: { clock: number }): number => a.clock - b.clock;

/** Sorts in place. Zabbix promises no order, but usually gives this one, and checking is quicker. */
export function inTimeOrder<Timed extends { clock: number }>(list: Timed[]): Timed[] {
  const isSorted = list.every(
    (own, index) => index === 0 || byClock(list[index - 1] as Timed, own) <= 0,
  );
  return isSorted ? list : list.sort(byClock);
}

export const valuesOf = (points: readonly Point[]): number[] => points.map(({ value }) => value);

export const sampleOf = ({ clock, value }: Point): Sample => ({
  clock,
  min: value,
  max: value,
  avg: value,
  count: 1,
});

export interface Summary extends Omit<Sample, "clock"> {
  min_at: number;
  max_at: number;
}

/** The average is weighted by count. Of equal extremes, the earliest is reported. */
export function summarise(samples: readonly Sample[]): Summary | undefined {
  let [lowest, highest] = [samples[0], samples[0]];
  if (!lowest || !highest) return undefined;
  let count = 0;
  let avg = 0;
  for (const sample of samples) {
    if (sample.min < lowest.min || (sample.min === lowest.min && sample.clock < lowest.clock))
      lowest = sample;
    if (sample.max > highest.max || (sample.max === highest.max && sample.clock < highest.clock))
      highest = sample;
    count += sample.count;
    // A running mean keeps a constant series exact, where a sum would drift.
    avg += (sample.avg - avg) * (sample.count / (count || 1));
  }
  return {
    min: lowest.min,
    max: highest.max,
    avg,
    count,
    min_at: lowest.clock,
    max_at: highest.clock,
  };
}

/**
 * At most `buckets` samples in time order, each stamped with the start of its slice of `window`.
 * A sample just outside, such as a trend hour that began earlier, joins the nearest slice.
 */
export function bucket(samples: readonly Sample[], window: Window, buckets: number): Sample[] {
  if (samples.length <= buckets) return samples.toSorted(byClock);
  const span = Math.max(1, window.to - window.from);
  const slices = Array.from({ length: buckets }, (): Sample[] => []);
  for (const sample of samples) {
    const index = Math.floor(((sample.clock - window.from) * buckets) / span);
    slices[Math.max(0, Math.min(buckets - 1, index))]?.push(sample);
  }
  return slices.flatMap((slice, index) => {
    const summary = summarise(slice);
    if (!summary) return [];
    const { min, max, avg, count } = summary;
    return { clock: window.from + Math.ceil((index * span) / buckets), min, max, avg, count };
  });
}

/**
 * About four significant digits. The integer part never changes, so 99.9999 does not become 100.
 */
export function roundNumber(n: number): number {
  const whole = Math.trunc(n);
  if (Math.abs(n) >= 1000 || whole === n) return whole;
  const rounded = Number(n.toPrecision(4));
  if (Math.trunc(rounded) === whole) return rounded;
  const scale = 10 ** (whole ? 4 - String(Math.abs(whole)).length : 4);
  return (rounded * scale - Math.sign(n)) / scale;
}

const BARS = "▁▂▃▄▅▆▇█";

/** One bar a value, scaled from the lowest to the highest, with a space for a gap. */
export function sparkline(values: readonly (number | undefined)[]): string {
  const known = (value: number | undefined): value is number => Number.isFinite(value);
  const low = values.filter(known).reduce((a, b) => Math.min(a, b), Infinity);
  const high = values.filter(known).reduce((a, b) => Math.max(a, b), -Infinity);
  const bar = (value: number): string =>
    BARS.charAt(Math.round(((value - low) / (high - low || 1)) * (BARS.length - 1)));
  return values.map((value) => (known(value) ? bar(value) : " ")).join("");
}
