// An item's stored values, and the part of them that a function's period covers.
import { type Sample, sampleOf } from "../../../domain/series.ts";
import type { Window } from "../../../domain/time.ts";
import type { Moment } from "./moment.ts";
import type { Period } from "./periods.ts";
import type { Known } from "./values.ts";

export type ValueKind = "float" | "unsigned" | "text" | "log";

export interface LogDetails {
  logeventid: string;
  severity: string;
  source: string;
}

/** Parallel lists, oldest first. */
export interface ItemHistory {
  kind: ValueKind;
  clocks: number[];
  nanoseconds: number[];
  values: Known[];
  logs: LogDetails[];
  trends: Sample[];
}

export interface StoredHistory extends ItemHistory {
  /** From before the span that was read, Zabbix has trends and no values. */
  hasOnlyOlderTrends: boolean;
}

export const holdsNumbers = ({ kind }: ItemHistory): boolean =>
  kind === "float" || kind === "unsigned";

export const samplesOf = ({ clocks, values }: ItemHistory, { from, to }: Window): Sample[] =>
  clocks.flatMap((clock, index) =>
    clock >= from && clock <= to ? sampleOf({ clock, value: Number(values[index]) }) : [],
  );

/**
 * Counts the values up to and including a time. It resumes from its last answer, so a replay walks
 * the list once.
 */
function cursorOver({ clocks, nanoseconds }: ItemHistory): (clock: number, ns: number) => number {
  let count = 0;
  const isAfter = (index: number, clock: number, ns: number): boolean =>
    (clocks[index] as number) > clock ||
    (clocks[index] === clock && (nanoseconds[index] as number) > ns);
  return (clock, ns) => {
    while (count < clocks.length && !isAfter(count, clock, ns)) count++;
    while (count > 0 && isAfter(count - 1, clock, ns)) count--;
    return count;
  };
}

/** The values from index `start` up to, and without, `end`. */
export interface Range {
  start: number;
  end: number;
}

/**
 * A period of N seconds is (t − N, t], to the nanosecond. Without a length, it is the last value.
 */
export function rangeFinder(history: ItemHistory, period: Period): (moment: Moment) => Range {
  const { seconds, count = 1, endAt } = period;
  const [countToEnd, countToStart] = [cursorOver(history), cursorOver(history)];
  const range = { start: 0, end: 0 };
  return ({ clock, ns }) => {
    const end = endAt(clock);
    // A period such as `1d:now/d+1d` ends in the future, whose values the server did not have yet.
    range.end = countToEnd(Math.min(end, clock), ns);
    range.start =
      seconds === undefined
        ? Math.max(0, range.end - count)
        : Math.min(range.end, countToStart(end - seconds, ns));
    return range;
  };
}
