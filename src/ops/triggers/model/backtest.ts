// Replays a variant of a trigger over as much of a window as Zabbix still has values for.
import { HOUR } from "../../../domain/calendar.ts";
import { expandMacros } from "../../../domain/macros.ts";
import { type Window, zabbixSeconds } from "../../../domain/time.ts";
import { parametersOf } from "./bind.ts";
import { TOO_FEW_VALUES } from "./functions/windows.ts";
import type { StoredHistory } from "./history.ts";
import { isTrendCall, mergeNeeds, type Need, needOf } from "./needs.ts";
import { firstDifference, overlaps, type Problem } from "./problems.ts";
import { type Past, type Replay, replay } from "./replay.ts";
import { TIMER_SECONDS, usesTimer } from "./schedule.ts";
import type { Item, Trigger } from "./trigger.ts";
import { CannotReplay } from "./values.ts";
import type { Variant } from "./variant.ts";

/**
 * A replay begins this much early, so that a changed trigger enters the window in its own state.
 */
const WARM_UP = HOUR;
/**
 * The server may be this late with a timer, and with the event of a value that it has just stored.
 */
const SERVER_DELAY = 3;
const TREND_TIMER_SPREAD = 2 * HOUR;

/** What Zabbix has of one trigger's past. */
export interface Evidence {
  trigger: Trigger;
  window: Window;
  now: number;
  histories: Map<string, StoredHistory>;
  recorded: Problem[];
  /** The problems of the triggers that it depends on. */
  holds: Problem[];
}

export interface Coverage {
  window: Window;
  /**
   * Whether the rest is missing because Zabbix has deleted it, and not because the items are newer.
   */
  isGone: boolean;
}

export const withWarmUp = ({ from, to }: Window): Window => ({
  from: Math.max(0, from - WARM_UP),
  to,
});

/** By item id. */
export function needsOf(variants: Variant[], window: Window): Map<string, Need> {
  const needs = new Map<string, Need>();
  for (const variant of variants) {
    for (const call of variant.calls) {
      const { itemid } = variant.itemOf(call.item);
      const need = needOf(call, variant, withWarmUp(window));
      needs.set(itemid, mergeNeeds(needs.get(itemid) ?? need, need));
    }
  }
  return needs;
}

const historyOf = ({ histories }: Evidence, { itemid }: Item): StoredHistory =>
  histories.get(itemid) as StoredHistory;

/**
 * If older values have been deleted: the time from which every function has all that it looks back
 * at.
 */
function wholeFrom(variant: Variant, item: Item, need: Need, evidence: Evidence) {
  const { clocks, hasOnlyOlderTrends } = historyOf(evidence, item);
  const [first = Infinity] = clocks;
  if (first < need.values.from) return undefined;
  const kept = zabbixSeconds(expandMacros(item.history, variant.macros)) ?? Infinity;
  const firedBefore =
    variant.items.length === 1 && evidence.recorded.some(({ from }) => from < first);
  const isPastKeeping =
    evidence.now - kept > need.values.from && first - (evidence.now - kept) < HOUR;
  if (!hasOnlyOlderTrends && !firedBefore && !isPastKeeping) return undefined;
  const lookBack = withWarmUp(evidence.window).from - need.values.from;
  return Math.max(first + lookBack, clocks[need.earlier - 1] ?? Infinity);
}

/** When the first value was stored; for an expression of trends alone, the first trend. */
function firstStored({ items, calls }: Variant, evidence: Evidence): number {
  const histories = items.map((item) => historyOf(evidence, item));
  const firstTrends = calls.every(isTrendCall)
    ? histories.map(({ trends }) => trends[0]?.clock)
    : [];
  const firsts = [...histories.map(({ clocks }) => clocks[0]), ...firstTrends];
  return Math.min(...firsts.map((clock) => clock ?? Infinity));
}

export function coverageOf(variant: Variant, evidence: Evidence): Coverage {
  const { window } = evidence;
  const needs = needsOf([variant], window);
  const readForValues = variant.calls.filter((call) => !isTrendCall(call));
  const goneUntil = readForValues.flatMap((call) => {
    const item = variant.itemOf(call.item);
    if (zabbixSeconds(expandMacros(item.history, variant.macros)) === 0) {
      throw new CannotReplay("history off", "an item of it keeps no history");
    }
    return wholeFrom(variant, item, needs.get(item.itemid) as Need, evidence) ?? [];
  });
  const from = Math.max(window.from, firstStored(variant, evidence), ...goneUntil);
  const isGone = goneUntil.some((until) => until > window.from);
  if (from <= window.to) return { window: { from, to: window.to }, isGone };
  if (isGone) throw new CannotReplay("history gone", "the history of this window is gone");
  throw new CannotReplay("no values", "Zabbix has no values from this window");
}

/**
 * With only counted periods, the last value before the warm-up settles the state, however old it
 * is.
 */
function startOf(variant: Variant, evidence: Evidence, coverage: Coverage): number {
  if (coverage.window.from > evidence.window.from) return coverage.window.from;
  const { from } = withWarmUp(evidence.window);
  const isCounted = variant.calls.every((call) =>
    /^(#\d+)?$/.test(parametersOf(call, variant)[0] ?? ""),
  );
  const lasts = variant.items.map(
    (item) => historyOf(evidence, item).clocks.findLast((clock) => clock < from) ?? Infinity,
  );
  if (lasts.includes(Infinity)) return Math.max(from, firstStored(variant, evidence));
  const isUnaffected = evidence.holds.length === 0 && !usesTimer(variant.rule.problem);
  return isCounted && isUnaffected ? Math.max(...lasts) : from;
}

/**
 * Events are known to the second. Where the trigger has one in the second that a hold began, it
 * came first.
 */
function holdsOf({ holds, recorded }: Evidence): Problem[] {
  const edges = new Set(recorded.flatMap(({ from, to }) => [from, to]));
  return holds.map(({ from, to }) => ({ from: edges.has(from) ? from + 1 : from, to }));
}

export function pastOf(variant: Variant, evidence: Evidence, coverage: Coverage): Past {
  const from = startOf(variant, evidence, coverage);
  const wasOpen = ({ from: start, to = Infinity }: Problem): boolean => start < from && to >= from;
  return {
    ...variant,
    historyOf: (reference) => historyOf(evidence, variant.itemOf(reference)),
    window: { from, to: coverage.window.to },
    triggerid: evidence.trigger.triggerid,
    open: evidence.recorded.filter(wasOpen).map((problem) => problem.from),
    holds: holdsOf(evidence),
    // Only people close such a trigger's problems, and they are taken to do so at the same times.
    closings: variant.rule.neverRecovers
      ? evidence.recorded.flatMap(({ to }) => to ?? []).sort((a, b) => a - b)
      : [],
  };
}

/**
 * The problems that overlap the covered window. A replay that learns nothing is refused, and not
 * shown as none.
 */
export function backtest(variant: Variant, evidence: Evidence, coverage: Coverage): Replay {
  if (evidence.trigger.closesByTag) {
    throw new CannotReplay("unmodelled", "it closes problems by tag, which is not replayed");
  }
  const result = replay(variant.rule, pastOf(variant, evidence, coverage));
  if (result.lastEvaluated < coverage.window.from) {
    throw new CannotReplay("no values", "no value arrived in this window");
  }
  if (result.unknowns >= result.evaluations) {
    const { lastUnknown } = result;
    const obstacle = lastUnknown === TOO_FEW_VALUES.reason ? "too few values" : "no result";
    throw new CannotReplay(obstacle, `it never has a result, since ${lastUnknown}`);
  }
  const problems = result.problems.filter((problem) => overlaps(problem, coverage.window));
  return { ...result, problems };
}

/** Where a replay of the unchanged trigger first parts from what Zabbix recorded. */
export function partingOf(
  variant: Variant,
  replayed: Problem[],
  evidence: Evidence,
  { window }: Coverage,
): number | undefined {
  const { problem, recovery } = variant.rule;
  const isTimed = usesTimer(problem) || (recovery !== undefined && usesTimer(recovery));
  const tolerance = Math.max(
    isTimed ? TIMER_SECONDS + SERVER_DELAY : 0,
    variant.calls.some(isTrendCall) ? TREND_TIMER_SPREAD : 0,
  );
  const settled = { from: window.from, to: Math.min(window.to, evidence.now - SERVER_DELAY) };
  const recorded = evidence.recorded.filter((each) => overlaps(each, window));
  return firstDifference(replayed, recorded, settled, tolerance);
}
