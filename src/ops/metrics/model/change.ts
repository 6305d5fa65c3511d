// What one numeric item did in a window, in a word and a few numbers.
import { HOUR } from "../../../domain/calendar.ts";
import { type Point, valuesOf } from "../../../domain/series.ts";
import { median } from "../../../domain/statistics.ts";
import { lengthOf, type Window } from "../../../domain/time.ts";
import {
  type Departure,
  departureOf,
  FEWEST_BASELINE_VALUES,
  type Yardstick,
} from "./departure.ts";
import {
  ERRATIC_SWINGS,
  EVENT_SCORES,
  isWellBefore,
  pairsOf,
  restartIn,
  silenceIn,
  stateChangeIn,
} from "./events.ts";
import { yardstickOf } from "./yardstick.ts";

export type ChangeKind =
  | "rose"
  | "fell"
  | "spiked"
  | "dipped"
  | "stopped"
  | "erratic"
  | "silent"
  | "restarted"
  | "changed";

export interface Change<Value = number> {
  kind: ChangeKind;
  before: Value;
  /** Null for an item that fell silent. */
  during: Value | null;
  since: number;
  /** When it was last seen, or the end of the window. */
  until: number;
  /** Whether `before` and `during` are growth per second, as for a counter. */
  isRate?: boolean;
  /** Whether it may have begun well before the window. */
  isEarlier?: boolean;
  score: number;
}

export interface Measurable {
  key_: string;
  units: string;
  value_type: string;
  /** Whether a value map names its values, which are then states and not amounts. */
  hasStates?: boolean;
  /** Whether it stores a value only when it differs from the one before. */
  discardsUnchanged?: boolean;
}

const FILESYSTEM = /^vfs\.fs\..*(used|free)/;
/** A filesystem that grows by this share in an hour is worth a look. */
const LEAST_GROWTH = 0.01;
const STEPS_IN_WINDOW = 30;

function splitAt(points: Point[], { from }: Window): [before: Point[], during: Point[]] {
  return [points.filter(({ clock }) => clock < from), points.filter(({ clock }) => clock >= from)];
}

/** Repeats each value until the next, as Zabbix would have stored it without discarding. */
export function holdValues(points: Point[], span: Window, window: Window): Point[] {
  const step = Math.ceil(lengthOf(window) / STEPS_IN_WINDOW);
  return points.flatMap((point, index) => {
    const start = Math.max(point.clock, span.from);
    const end = points[index + 1]?.clock ?? span.to + 1;
    const length = Math.max(0, Math.ceil((end - start) / step));
    return Array.from({ length }, (_, held) => ({ ...point, clock: start + held * step }));
  });
}

/** Growth per second. A counter that goes back was reset, which says nothing of its rate. */
function ratesOf(points: Point[], isCounter: boolean): Point[] {
  return pairsOf(points)
    .filter(([a, b]) => b.clock > a.clock && (!isCounter || b.value >= a.value))
    .map(([a, b]) => ({ clock: b.clock, value: (b.value - a.value) / (b.clock - a.clock) }));
}

function isCounter(baseline: Point[]): boolean {
  const pairs = pairsOf(baseline);
  const rises = pairs.filter(([a, b]) => b.value > a.value).length;
  const isReset = ([a, b]: [Point, Point]): boolean => b.value < a.value / 2;
  const onlyResets = pairs.every((pair) => pair[1].value >= pair[0].value || isReset(pair));
  return onlyResets && rises >= FEWEST_BASELINE_VALUES && rises >= 0.8 * pairs.length;
}

/** Where a departure began: back from its stretch over short lulls, and then down to its foot. */
function onsetOf(distances: number[], found: Departure, stretchStart: number): number {
  const size = Math.abs(found.amount);
  const isAway = (index: number): boolean => (distances[index] as number) >= size / 3;
  let onset = distances.findIndex((_, index) => index >= stretchStart && isAway(index));
  for (let index = onset - 1; index >= 0 && onset - index <= 1 + found.length / 4; index--)
    if (isAway(index)) onset = index;
  const foot = Math.max(3 * found.noise, size / 10);
  while ((distances[onset - 1] ?? 0) > foot) onset--;
  return onset;
}

function kindOf(found: Departure, distances: number[], endsAtZero: boolean): ChangeKind {
  const isFar = distances.map((distance) => distance >= Math.abs(found.amount) / 2);
  const swings = isFar.filter((far, index) => far && !isFar[index - 1]).length;
  const isMostlyFar = isFar.filter(Boolean).length > 0.75 * isFar.length;
  if (swings >= ERRATIC_SWINGS && !isMostlyFar) return "erratic";
  const lasts = (distances.at(-1) ?? 0) >= Math.abs(found.amount) / 3;
  if (found.amount > 0) return lasts ? "rose" : "spiked";
  if (!lasts) return "dipped";
  return endsAtZero ? "stopped" : "fell";
}

function levelChangeIn(points: Point[], window: Window, yardstick: Yardstick): Change | undefined {
  const [baseline, during] = splitAt(points, window);
  if (baseline.length < FEWEST_BASELINE_VALUES || during.length === 0) return undefined;
  const found = departureOf(valuesOf(baseline), valuesOf(during), yardstick);
  if (!found) return undefined;

  const { usual, amount, start, score } = found;
  const distances = points.map(({ value }) => Math.sign(amount) * (value - usual));
  const onset = onsetOf(distances, found, baseline.length + start);
  const first = Math.max(onset, baseline.length);
  const kind = kindOf(found, distances.slice(first), usual > 0 && during.at(-1)?.value === 0);

  const isAway = (index: number): boolean => (distances[index] as number) >= Math.abs(amount) / 3;
  const away = points.filter((_, index) => index >= first && isAway(index));
  const isLasting = ["rose", "fell", "stopped"].includes(kind);
  const latest = valuesOf(away.slice(Math.floor(away.length / 2)));
  const extreme = valuesOf(away).reduce((a, b) => (amount > 0 ? Math.max(a, b) : Math.min(a, b)));
  const lastUsual = points[onset - 1]?.clock ?? 0;
  return {
    kind,
    before: usual,
    during: isLasting ? median(latest) : extreme,
    since: (points[onset] as Point).clock,
    until: (away.at(-1) as Point).clock,
    isEarlier:
      onset <= baseline.length &&
      isWellBefore(lastUsual, { ...window, from: (during[0] as Point).clock }),
    score,
  };
}

function amountChangeIn(item: Measurable, points: Point[], window: Window): Change | undefined {
  const [baseline] = splitAt(points, window);
  const usual = median(valuesOf(baseline));
  const asRate = (change: Change | undefined) => change && { ...change, isRate: true };
  const byLevel = () => levelChangeIn(points, window, yardstickOf(item, usual));

  // A filesystem is so large that a runaway file hardly moves its level.
  if (FILESYSTEM.test(item.key_)) {
    const least = Math.max(LEAST_GROWTH * usual, yardstickOf(item, 0).least / 4) / HOUR;
    const rates = ratesOf(points, false);
    return byLevel() ?? asRate(levelChangeIn(rates, window, { least, negligible: least }));
  }
  if (!isCounter(baseline)) return byLevel();
  const rates = ratesOf(points, true);
  const usualRate = median(valuesOf(rates));
  return asRate(levelChangeIn(rates, window, { least: usualRate / 4, negligible: 0 }));
}

/** Whether an item has values enough, before and in the window, for no change to mean anything. */
export function canJudge(item: Measurable, points: Point[], window: Window): boolean {
  const [baseline, during] = splitAt(points, window);
  if (item.discardsUnchanged || item.hasStates) return baseline.length > 0;
  return baseline.length >= FEWEST_BASELINE_VALUES && during.length > 0;
}

/** `points` are in time order, and run from the start of `baseline` to the end of `window`. */
export function changeOf(
  item: Measurable,
  points: Point[],
  baseline: Window,
  window: Window,
): Change | undefined {
  const silence = item.discardsUnchanged ? undefined : silenceIn(points, window);
  if (item.units === "unixtime") return silence;
  if (item.units === "uptime" || /uptime/i.test(item.key_))
    return restartIn(points, window) ?? silence;
  if (item.hasStates) return stateChangeIn(points, window, EVENT_SCORES.state) ?? silence;
  const span = { from: baseline.from, to: window.to };
  const held = item.discardsUnchanged ? holdValues(points, span, window) : points;
  return amountChangeIn(item, held, window) ?? silence;
}

/** What began in the window comes before what was already under way, and then the largest first. */
export const rankOf = ({ isEarlier, score }: Change<unknown>): number[] => [
  Number(isEarlier ?? false),
  -score,
];
