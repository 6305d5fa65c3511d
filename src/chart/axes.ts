import { unique } from "../core/collections.ts";
import {
  DAY,
  dateOf,
  fromWall,
  HOUR,
  MINUTE,
  MONTHS,
  toWall,
  WEEK,
  weekdayOf,
} from "../domain/calendar.ts";
import { sampleOf, summarise } from "../domain/series.ts";
import type { Window } from "../domain/time.ts";
import { formatUnits } from "../domain/values.ts";
import { type Plot, tracesOf } from "./plot.ts";

export interface Tick {
  at: number;
  label: string;
}

export interface ValueAxis {
  /** Evenly spaced, lowest first; the first and last are the ends of the axis. */
  ticks: Tick[];
  /** From 0 at the bottom to 1 at the top. */
  height(value: number): number;
}

const CLOCK_STEPS = [
  ...[1, MINUTE].flatMap((unit) => [1, 2, 5, 10, 15, 30].map((count) => count * unit)),
  ...[1, 2, 3, 6, 12, 24, 48, 72].map((count) => count * HOUR),
];
const MONTH = 30 * DAY;

/** 1, 2 or 5 times a power of ten. */
function decimalStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((digit) => digit * power >= least) ?? 10);
}

/** A step of at least `least` that is round in the item's units. */
function valueStep(least: number, units: string): number {
  if (least < 1) return decimalStep(least);
  if (["s", "uptime", "unixtime"].includes(units))
    return CLOCK_STEPS.find((step) => step >= least) ?? decimalStep(least / DAY) * DAY;
  if (units === "%" && least > 20 && least <= 25) return 25;
  if (units !== "B" && units !== "Bps") return decimalStep(least);
  return 2 ** Math.ceil(Math.log2(least));
}

/** A value with its units; a long bare number takes a prefix. */
export const shortValue = (value: number, units: string): string =>
  formatUnits(value, units === "" && Math.abs(value) >= 1e6 ? " " : units).trimEnd();

/**
 * At most about `steps` round steps that span the points. It starts at zero unless that would
 * flatten the line.
 */
export function valueAxis(plot: Plot, steps: number): ValueAxis {
  const { units, levels = [] } = plot;
  const points = [
    ...tracesOf(plot).flatMap((trace) => trace.points),
    ...levels.map(({ value }) => sampleOf({ clock: 0, value })),
  ];
  let { min, max } = summarise(points) ?? { min: 0, max: 0 };
  // Closer than this, the steps between them would be lost to rounding.
  if (max - min <= Math.abs(max) * 1e-12) {
    const margin = Math.abs(max) / 10 || 1;
    [min, max] = [min === 0 ? 0 : min - margin, max + margin];
  }
  if (min > 0 && min < max / 3) min = 0;
  const isWhole = points.every(
    (point) => Number.isInteger(point.min) && Number.isInteger(point.max),
  );
  const step = valueStep(Math.max(max / steps - min / steps, isWhole ? 1 : 1e-300), units);
  const [first, last] = [Math.floor(min / step + 1e-9), Math.ceil(max / step - 1e-9)];
  const count = Math.max(1, last - first);
  const values = Array.from({ length: count + 1 }, (_, index) =>
    Number(((first + index) * step).toPrecision(15)),
  );
  const short = values.map((value) => shortValue(value, units));
  // A narrow range far from zero needs every digit to tell its ticks apart.
  const labels =
    unique(short).length > count
      ? short
      : values.map((at) => `${at} ${units.replace(/^!/, "")}`.trim());
  return {
    ticks: values.map((at, index) => ({ at, label: labels[index] as string })),
    height: (value) => Math.max(0, Math.min(1, (value / step - first) / count)),
  };
}

/** At most about `most` ticks, at round times on the clocks of `zone`. */
export function timeTicks({ from, to }: Window, zone: string, most: number): Tick[] {
  const least = (to - from) / most;
  const months =
    [1, 2, 3, 6].find((count) => count * MONTH >= least) ?? 12 * Math.ceil(least / MONTH / 12);
  const step = [...CLOCK_STEPS, WEEK, 2 * WEEK].find((candidate) => candidate >= least);
  const isRound = (wall: number): boolean => {
    const date = dateOf(wall);
    if (!step)
      return (
        date.getUTCDate() === 1 && (date.getUTCFullYear() * 12 + date.getUTCMonth()) % months === 0
      );
    return step < WEEK || (weekdayOf(wall) === 1 && Math.floor(wall / WEEK) % (step / WEEK) === 0);
  };
  const labelOf = (wall: number): string => {
    const date = dateOf(wall);
    if (wall % DAY !== 0) return date.toISOString().slice(11, step && step < MINUTE ? 19 : 16);
    return `${MONTHS[date.getUTCMonth()]} ${step ? date.getUTCDate() : date.getUTCFullYear()}`;
  };
  const stride = step && step < WEEK ? step : DAY;
  // The clocks may change within the window, so the search is wider than it.
  const start = Math.floor((toWall(from, zone) - HOUR) / stride) * stride;
  const walls = Array.from(
    { length: (to - from + 2 * HOUR) / stride + 2 },
    (_, index) => start + index * stride,
  );
  return walls
    .filter(isRound)
    .map((wall) => ({ wall, at: fromWall(wall, zone) }))
    .filter(
      ({ wall, at }) => at >= from && at <= to && (stride >= DAY || toWall(at, zone) === wall),
    )
    .map(({ wall, at }) => ({ at, label: labelOf(wall) }));
}
