// Ways to summarise a window that slides along a list, at a cost that does not grow with the
// window.
import type { Range } from "./history.ts";

/**
 * Any summary that can be merged from two neighbouring parts, for a range that is not empty.
 * The older part of the window is kept as summaries from each index on, and the newer as one.
 */
export function slidingSummary<Summary>(
  summaryAt: (index: number) => Summary,
  merge: (older: Summary, newer: Summary) => Summary,
): (range: Range) => Summary {
  let older: Summary[] = [];
  let newer: Summary | undefined;
  let [middle, reached] = [0, 0];
  return ({ start, end }) => {
    if (start >= middle || start < middle - older.length || end < reached) {
      older = [summaryAt(end - 1)];
      for (let index = end - 2; index >= start; index--) {
        older.push(merge(summaryAt(index), older[older.length - 1] as Summary));
      }
      newer = undefined;
      middle = end;
      reached = end;
    }
    for (; reached < end; reached++) {
      newer = newer === undefined ? summaryAt(reached) : merge(newer, summaryAt(reached));
    }
    const head = older[middle - 1 - start] as Summary;
    return newer === undefined ? head : merge(head, newer);
  };
}

/** How many indexes from `start` up to `end` pass a test. */
export function counter(
  length: number,
  passes: (index: number) => boolean,
): (start: number, end: number) => number {
  const totals = new Uint32Array(length + 1);
  for (let index = 0; index < length; index++) {
    totals[index + 1] = (totals[index] as number) + Number(passes(index));
  }
  return (start, end) => (totals[end] as number) - (totals[start] as number);
}

/** Follows a window, telling `change` of each index that enters (1) or leaves (-1). */
export function follower(change: (index: number, by: 1 | -1) => void): (range: Range) => void {
  let [first, next] = [0, 0];
  return ({ start, end }) => {
    while (next < end) change(next++, 1);
    while (first > start) change(--first, 1);
    while (next > end) change(--next, -1);
    while (first < start) change(first++, -1);
  };
}

function inOrder<Item extends number | bigint>(values: Item[]): ArrayLike<Item> {
  if (values.some((value) => typeof value === "bigint")) {
    return values.toSorted((a, b) => Number(a > b) - Number(a < b));
  }
  return new Float64Array(values as number[]).sort() as ArrayLike<number> as ArrayLike<Item>;
}

/**
 * Where each value first stands in `sorted`, counted from 1. The bisections advance in step and
 * without branches, so that the processor can overlap them.
 */
function ranksOf<Item>(values: Item[], sorted: ArrayLike<Item>): Int32Array {
  const ranks = new Int32Array(values.length).fill(1);
  for (let length = sorted.length; length > 1; length -= length >> 1) {
    const half = length >> 1;
    for (let index = 0; index < ranks.length; index++) {
      const rank = ranks[index] as number;
      ranks[index] = rank + half * +((sorted[rank + half - 2] as Item) < (values[index] as Item));
    }
  }
  return ranks;
}

/** A window in sorted order, as a function from a position (0 is the least) to its value. */
export function slidingOrder<Item extends number | bigint>(
  values: Item[],
): (range: Range) => (position: number) => Item {
  const sorted = inOrder(values);
  const ranks = ranksOf(values, sorted);
  const widest = 1 << (31 - Math.clz32(sorted.length || 1));
  // A Fenwick tree of how many values of each rank the window holds.
  const tree = new Int32Array(2 * widest);
  const moveTo = follower((index, by) => {
    for (let rank = ranks[index] as number; rank < tree.length; rank += rank & -rank) {
      tree[rank] = (tree[rank] as number) + by;
    }
  });
  const valueAt = (position: number): Item => {
    let rank = 0;
    let remaining = position;
    for (let step = widest; step > 0; step >>= 1) {
      const held = tree[rank + step] as number;
      // All ones or all zeros, in place of a branch that cannot be predicted.
      const passes = -(held <= remaining);
      rank += passes & step;
      remaining -= passes & held;
    }
    return sorted[rank] as Item;
  };
  return (range) => {
    moveTo(range);
    return valueAt;
  };
}
