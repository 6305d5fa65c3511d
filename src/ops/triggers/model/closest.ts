// The moment at which an expression came nearest to being true, and what fell short then.
import { parametersOf } from "./bind.ts";
import { type Comparison, comparisonOf, isJunction, sustainedBy } from "./conditions.ts";
import { holdsNumbers } from "./history.ts";
import { type Period, parsePeriod } from "./periods.ts";
import { type Past, type Rule, traceOf } from "./replay.ts";
import type { HistoryCall, Node } from "./syntax.ts";

/**
 * Distances from holding. A limit that was passed, but too briefly, is nearer than one that never
 * was.
 */
const [TOO_BRIEF, UNMEASURABLE, NO_RESULT] = [0.001, 1, 2];

/** How long an item has been beyond a limit, or silent, where a condition needs that to last. */
export interface Run {
  /** In the unit of the period: seconds, or values. */
  length: number;
  period: Period;
}

/** One condition, at a moment when it did not hold. */
export interface Shortfall {
  node: Node;
  distance: number;
  comparison?: Comparison;
  /** Undefined where it had no result, or is not a number. */
  value?: number;
  limit?: number;
  run?: Run;
}

export interface Closest {
  clock: number;
  /** None if the expression was true. */
  shortfalls: Shortfall[];
}

type Numbers = (number | undefined)[];
type Gauge = (clock: number, numbers: Numbers) => Shortfall[];
type Tracker = (clock: number, limit: number) => { length: number; value?: number };

const distanceOf = (shortfalls: Shortfall[]): number =>
  shortfalls.reduce((sum, { distance }) => sum + distance, 0);

function gapOf(value: number | undefined, limit: number | undefined): number {
  if (value === undefined || limit === undefined) return UNMEASURABLE;
  const gap = Math.abs(value - limit);
  return TOO_BRIEF + (gap === 0 ? 0 : gap / (gap + (Math.abs(limit) || 1)));
}

/**
 * A run is timed from the last value that was not beyond the limit, which is what the period must
 * clear.
 */
function runTracker(
  past: Past,
  call: HistoryCall,
  { direction, operator }: Comparison,
  period: Period,
): Tracker {
  const { clocks, values } = past.historyOf(call.item);
  let [next, count, since, peak] = [0, 0, clocks[0] ?? 0, 0];
  const take = (clock: number, value: number, limit: number): void => {
    const isBeyond = direction * (value - limit) > 0 || (value === limit && operator.includes("="));
    if (!isBeyond || count === 0 || direction * (value - peak) > 0) peak = value;
    count = isBeyond ? count + 1 : 0;
    if (!isBeyond) since = clock;
  };
  return (clock, limit) => {
    for (; next < clocks.length && (clocks[next] as number) <= clock; next++) {
      take(clocks[next] as number, Number(values[next]), limit);
    }
    const seconds = count > 0 ? Math.max(1, (clocks[next - 1] as number) - since) : 0;
    return { length: period.count ? count : seconds, value: next > 0 ? peak : undefined };
  };
}

function silenceTracker(past: Past, call: HistoryCall): Tracker {
  const { clocks } = past.historyOf(call.item);
  let next = 0;
  return (clock) => {
    while (next < clocks.length && (clocks[next] as number) < clock) next++;
    return { length: clock - (clocks[next - 1] ?? clock) };
  };
}

/** For a condition that must last: `min(…)>N`, `max(…)<N` or `nodata(…)=1`. */
function lastingOf(
  past: Past,
  comparison: Comparison,
): { track: Tracker; period: Period } | undefined {
  const { measure, direction, operator, limit } = comparison;
  if (measure.kind !== "history") return undefined;
  const [text = ""] = parametersOf(measure, past);
  const period = parsePeriod(text, past.dialect.calendar);
  if (!period || text.includes(":") || !(period.seconds ?? period.count)) return undefined;
  if (measure.name === "nodata") {
    const wantsSilence = "text" in limit && ["=1", ">0", "<>0"].includes(operator + limit.text);
    return wantsSilence ? { track: silenceTracker(past, measure), period } : undefined;
  }
  const mustLast = direction !== 0 && measure.name === sustainedBy(direction);
  if (!mustLast || !holdsNumbers(past.historyOf(measure.item))) return undefined;
  return { track: runTracker(past, measure, comparison, period), period };
}

/** `parts` collects the nodes whose values the gauge will be given. */
function conditionGauge(node: Node, past: Past, parts: Node[]): Gauge {
  const comparison = comparisonOf(node);
  const lasting = comparison && lastingOf(past, comparison);
  const first = parts.length;
  parts.push(node, ...(comparison ? [comparison.measure, comparison.limit] : []));
  return (clock, numbers) => {
    const holds = numbers[first];
    const [value, limit] = comparison ? numbers.slice(first + 1, first + 3) : [];
    const tracked = limit === undefined ? undefined : lasting?.track(clock, limit);
    if (holds === undefined) return [{ node, distance: NO_RESULT }];
    if (holds !== 0) return [];
    if (!lasting || !tracked)
      return [{ node, comparison, value, limit, distance: gapOf(value, limit) }];
    const { period } = lasting;
    const share = Math.min(1, tracked.length / (period.count ?? period.seconds ?? 1));
    const distance = share > 0 ? TOO_BRIEF * (1.001 - share) : gapOf(tracked.value, limit);
    const run = { length: tracked.length, period };
    return [{ node, comparison, value: tracked.value, limit, run, distance }];
  };
}

function gaugeOf(node: Node, past: Past, parts: Node[]): Gauge {
  if (!isJunction(node)) return conditionGauge(node, past, parts);
  const [left, right] = [gaugeOf(node.left, past, parts), gaugeOf(node.right, past, parts)];
  return (clock, numbers) => {
    const [a, b] = [left(clock, numbers), right(clock, numbers)];
    if (node.operator === "and") return [...a, ...b];
    return distanceOf(b) < distanceOf(a) ? b : a;
  };
}

/** Among the evaluations from `from` on. Of equally close ones, the first. */
export function closestOf(rule: Rule, past: Past, from: number): Closest | undefined {
  const parts: Node[] = [];
  const gauge = gaugeOf(rule.problem, past, parts);
  let closest: Closest | undefined;
  traceOf(parts, rule, past, (clock, numbers) => {
    const shortfalls = gauge(clock, numbers);
    if (clock < from) return;
    if (!closest || distanceOf(shortfalls) < distanceOf(closest.shortfalls))
      closest = { clock, shortfalls };
  });
  return closest;
}
