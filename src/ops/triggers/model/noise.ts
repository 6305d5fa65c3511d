// Tells a trigger's real problems from its noise, by how long they last.
import { HOUR, MINUTE } from "../../../domain/calendar.ts";
import type { Problem } from "./problems.ts";

const USUAL_LONG = 15 * MINUTE;
const SHORTEST_LONG = 5 * MINUTE;
const LONGEST_LONG = HOUR;
const OUTLASTS = 3;

export interface Sorted {
  /** From this many seconds on, a problem is long. */
  longFrom: number;
  long: Problem[];
  short: Problem[];
}

/**
 * Where some problems far outlast the usual one, that marks the line. `end` is the end of the
 * window.
 */
export function sortByLength(problems: Problem[], end: number): Sorted {
  const lengthOf = ({ from, to = end }: Problem): number => to - from;
  const lengths = problems.map(lengthOf).sort((a, b) => a - b);
  const outlasting = Math.max(SHORTEST_LONG, OUTLASTS * (lengths[(lengths.length - 1) >> 1] ?? 0));
  const hasTwoKinds = lengths.length >= OUTLASTS && (lengths.at(-1) ?? 0) >= outlasting;
  const longFrom = hasTwoKinds ? Math.min(outlasting, LONGEST_LONG) : USUAL_LONG;
  return {
    longFrom,
    long: problems.filter((problem) => lengthOf(problem) >= longFrom),
    short: problems.filter((problem) => lengthOf(problem) < longFrom),
  };
}

/**
 * How many of the long problems some others still overlap, and the most by which they are late for
 * one.
 */
export function caughtBy(long: Problem[], others: Problem[]): { caught: number; latest: number } {
  const delays = long.flatMap(({ from, to = Infinity }) => {
    const match = others.find((other) => other.from <= to && (other.to ?? Infinity) > from);
    return match ? Math.max(0, match.from - from) : [];
  });
  return { caught: delays.length, latest: Math.max(0, ...delays) };
}
