// Which parts of a window are read from trends, and which from history.
import { HOUR, hourOf } from "../../../domain/calendar.ts";
import { lengthOf, type Window } from "../../../domain/time.ts";
import type { NumericItem } from "../../../zabbix/series.ts";
import type { Block } from "../many-values.ts";

/** A window up to this long is read from history alone. */
const RAW_SPAN = 2 * HOUR;
/** Zabbix writes an hour's trend when a later value arrives, or else late in the next hour. */
const UNSETTLED = 2 * HOUR;
/** An item that is checked rarely lacks most hours, and has no history in them either. */
const MOST_HOLES = 12;

export interface Cuts {
  /** An instant that no trend hour may straddle. */
  split?: number;
  /** Does without the part of an hour that precedes the trends. */
  fromWholeHour?: boolean;
}

export interface Layout {
  /** Runs of whole hours. */
  trended: Window[];
  /** What no trend can cover, which is known before any is read. */
  edges: Window[];
}

const isFilled = ({ from, to }: Window): boolean => from <= to;

export const hoursIn = (run: Window): number => (lengthOf(run) + 1) / HOUR;

/** What of a window some spans leave out. They lie within it, in time order. */
function uncovered(window: Window, spans: Window[]): Window[] {
  const starts = [window.from, ...spans.map(({ to }) => to + 1)];
  return starts
    .map((from, index) => ({ from, to: (spans[index]?.from ?? window.to + 1) - 1 }))
    .filter(isFilled);
}

export function layoutOf(window: Window, { split, fromWholeHour }: Cuts, now: number): Layout {
  if (lengthOf(window) <= RAW_SPAN) return { trended: [], edges: [window] };
  // The hours that may have no trend yet are a run of their own, and so leave no hole in a long one.
  const cuts = [split ?? [], hourOf(now) - UNSETTLED]
    .flat()
    .filter((cut) => cut > window.from && cut <= window.to);
  // An empty span cuts the window without taking anything from it.
  const sides = uncovered(
    window,
    cuts.sort((a, b) => a - b).map((from) => ({ from, to: from - 1 })),
  );
  const trended = sides
    .map(({ from, to }) => ({ from: hourOf(from + HOUR - 1), to: hourOf(to + 1) - 1 }))
    .filter(isFilled);
  const from = (fromWholeHour ? trended[0]?.from : undefined) ?? window.from;
  return { trended, edges: uncovered({ ...window, from }, trended) };
}

/**
 * What of a run the items' trends leave out: all at its ends, and the largest holes. Zabbix writes
 * a trend late, and loses the running hour's when it crashes.
 */
export function untrendedIn(
  run: Window,
  items: NumericItem[],
  hoursOf: (item: NumericItem) => number[],
): Block[] {
  const gaps = new Map<string, Block>();
  for (const item of items) {
    const { itemid, value_type: type } = item;
    const spans = hoursOf(item)
      .toSorted((a, b) => a - b)
      .map((from) => ({ from, to: from + HOUR - 1 }));
    for (const gap of uncovered(run, spans)) {
      const key = `${type} ${gap.from} ${gap.to}`;
      gaps.getOrInsert(key, { ...gap, type, itemids: [] }).itemids.push(itemid);
    }
  }
  const { ends = [], holes = [] } = Object.groupBy(gaps.values(), ({ from, to }) =>
    from === run.from || to === run.to ? "ends" : "holes",
  );
  const extent = (gap: Block): number => lengthOf(gap) * gap.itemids.length;
  return [...ends, ...holes.sort((a, b) => extent(b) - extent(a)).slice(0, MOST_HOLES)];
}
