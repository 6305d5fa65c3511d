// When the server evaluates a trigger: at each new value of its items, and on a timer for functions
// of time.
import { HOUR, MINUTE } from "../../../domain/calendar.ts";
import type { Window } from "../../../domain/time.ts";
import { CLOCK_FUNCTIONS } from "./functions/clock.ts";
import type { ItemHistory } from "./history.ts";
import { isTrendCall } from "./needs.ts";
import { historyCallsIn, type ItemReference, type Node, nodesIn } from "./syntax.ts";

export const TIMER_SECONDS = 30;
const TREND_DELAY = 10 * MINUTE;

/** Times in order. A value that only the recovery expression uses cannot open a problem. */
interface Source {
  clocks: number[];
  nanoseconds?: number[];
  canOpen: boolean;
  next: number;
}

export type Visit = (clock: number, ns: number, canOpen: boolean) => void;

export const usesTimer = (root: Node): boolean =>
  nodesIn(root).some(
    (node) =>
      (node.kind === "history" && node.name === "nodata") ||
      (node.kind === "call" && Object.hasOwn(CLOCK_FUNCTIONS, node.name)),
  );

function ticks({ from, to }: Window, every: number, offset: number): number[] {
  const first = Math.ceil((from - offset) / every) * every + offset;
  const length = Math.max(0, Math.floor((to - first) / every) + 1);
  return Array.from({ length }, (_, index) => first + index * every);
}

/** The server spreads its timers by trigger id. */
function timersOf(root: Node, window: Window, seed: number): number[][] {
  const hasTrends = historyCallsIn(root).some(isTrendCall);
  return [
    usesTimer(root) ? ticks(window, TIMER_SECONDS, seed % TIMER_SECONDS) : [],
    hasTrends ? ticks(window, HOUR, TREND_DELAY + (seed % TREND_DELAY)) : [],
  ].filter(({ length }) => length > 0);
}

const nanosecondsOf = ({ nanoseconds, next }: Source): number => nanoseconds?.[next] ?? 0;

function isBefore(a: Source, b: Source): boolean {
  const difference = (a.clocks[a.next] as number) - (b.clocks[b.next] as number);
  if (difference !== 0) return difference < 0;
  return nanosecondsOf(a) < nanosecondsOf(b);
}

function earliest(sources: Source[]): Source | undefined {
  let first: Source | undefined;
  for (const source of sources) {
    if (source.next < source.clocks.length && (!first || isBefore(source, first))) first = source;
  }
  return first;
}

/** Values of several items with one timestamp, as dependent items have, are one evaluation. */
function visitInOrder(sources: Source[], to: number, visit: Visit): void {
  for (let first = earliest(sources); first; first = earliest(sources)) {
    const clock = first.clocks[first.next] as number;
    if (clock > to) return;
    const ns = nanosecondsOf(first);
    let canOpen = false;
    for (const source of sources) {
      if (source.clocks[source.next] !== clock || nanosecondsOf(source) !== ns) continue;
      canOpen ||= source.canOpen;
      source.next++;
    }
    visit(clock, ns, canOpen);
  }
}

export interface Schedule {
  /** At most this many evaluations. */
  size: number;
  forEach(visit: Visit): void;
}

export function scheduleOf(
  { problem, recovery }: { problem: Node; recovery?: Node },
  historyOf: (item: ItemReference) => ItemHistory,
  window: Window,
  triggerid = "0",
): Schedule {
  const seed = Number(BigInt(triggerid) % BigInt(HOUR));
  const sourcesOf = (root: Node, canOpen: boolean): Source[] => {
    const histories = new Set(historyCallsIn(root).map(({ item }) => historyOf(item)));
    const timers = timersOf(root, window, seed).map((clocks) => ({ clocks }));
    return [...histories, ...timers].map((times) => {
      const first = times.clocks.findIndex((clock) => clock >= window.from);
      return { ...times, canOpen, next: first < 0 ? times.clocks.length : first };
    });
  };
  const sources = [...sourcesOf(problem, true), ...(recovery ? sourcesOf(recovery, false) : [])];
  return {
    size: sources.reduce((sum, { clocks, next }) => sum + clocks.length - next, 0),
    forEach: (visit) =>
      visitInOrder(
        sources.map(({ clocks, nanoseconds, canOpen, next }) => ({
          clocks,
          nanoseconds,
          canOpen,
          next,
        })),
        window.to,
        visit,
      ),
  };
}
