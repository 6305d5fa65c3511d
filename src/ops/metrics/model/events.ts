// Changes that have no size: a restart, a silence, a new state.
import { HOUR, MINUTE } from "../../../domain/calendar.ts";
import type { Point } from "../../../domain/series.ts";
import { lengthOf, type Window } from "../../../domain/time.ts";
import type { Change } from "./change.ts";
import { FEWEST_BASELINE_VALUES } from "./departure.ts";

/** These place events among changes of level, where doubling scores about 20. */
export const EVENT_SCORES = { restarted: 100, state: 30, silent: 25, text: 15 };

/** SNMP counts uptime in hundredths of a second, in 32 bits. */
const SNMP_UPTIME_WRAP = 2 ** 32 / 100;
/** A sender may skip a few values when it has nothing to report. */
export const MISSED_VALUES = 5;
export const ERRATIC_SWINGS = 4;

export function pairsOf(points: Point[]): [Point, Point][] {
  return points.slice(1).map((point, index) => [points[index] as Point, point]);
}

export const isWellBefore = (clock: number, window: Window): boolean =>
  window.from - clock > Math.max(2 * MINUTE, lengthOf(window) / 10);

export function restartIn(points: Point[], window: Window): Change | undefined {
  const [last, first] =
    pairsOf(points).findLast(([a, b]) => {
      const hasWrapped = Math.abs(a.value + b.clock - a.clock - b.value - SNMP_UPTIME_WRAP) < HOUR;
      // A clock that is set back lowers an uptime too, but not to the time since the last check.
      const isFresh = b.value < a.value && b.value <= b.clock - a.clock + 5 * MINUTE;
      return b.clock >= window.from && isFresh && !hasWrapped;
    }) ?? [];
  if (!last || !first) return undefined;
  const since = Math.max(last.clock, Math.round(first.clock - first.value));
  const score = EVENT_SCORES.restarted;
  return { kind: "restarted", before: last.value, during: first.value, since, until: since, score };
}

export function silenceIn(points: Point[], window: Window): Change | undefined {
  const last = points.at(-1);
  if (!last || points.length < FEWEST_BASELINE_VALUES) return undefined;
  const longestWait = pairsOf(points).reduce(
    (most, [a, b]) => Math.max(most, b.clock - a.clock),
    0,
  );
  if (window.to - last.clock < Math.max(MISSED_VALUES * longestWait, 2 * MINUTE)) return undefined;
  return {
    ...{ kind: "silent", before: last.value, during: null, since: last.clock, until: window.to },
    isEarlier: isWellBefore(last.clock, window),
    score: EVENT_SCORES.silent,
  };
}

/**
 * The first value in the window that differs from the one before, if it is rare in the baseline.
 */
export function stateChangeIn<Value>(
  points: { clock: number; value: Value }[],
  window: Window,
  score: number,
): Change<Value> | undefined {
  const turns = points.flatMap((point, index) => {
    const previous = points[index - 1];
    if (!previous || previous.value === point.value) return [];
    return { before: previous.value, during: point.value, since: point.clock };
  });
  const { earlier = [], inside = [] } = Object.groupBy(turns, ({ since }) =>
    since < window.from ? "earlier" : "inside",
  );
  const [first] = inside;
  if (!first || earlier.length > 2) return undefined;
  const kind = inside.length >= ERRATIC_SWINGS ? "erratic" : "changed";
  return { kind, ...first, until: window.to, score };
}
