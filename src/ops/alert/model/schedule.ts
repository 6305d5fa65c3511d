// Time periods and maintenance, judged in the server's zone, or in every zone when that is not
// known.

import { HOUR, MINUTE } from "../../../domain/calendar.ts";
import { occurrences, recurs, type Schedule } from "../../../domain/schedules.ts";
import type { Window } from "../../../domain/time.ts";
import { inPeriod, parsePeriod, periodCovers } from "../../../domain/weekly-periods.ts";
import type { Rules, User } from "./rules.ts";
import { agreed, type Truth } from "./truth.ts";

const [WESTMOST, EASTMOST] = [-12 * HOUR, 14 * HOUR];
const OFFSET_STEP = 15 * MINUTE;
const OFFSETS = Array.from(
  { length: (EASTMOST - WESTMOST) / OFFSET_STEP + 1 },
  (_, n) => WESTMOST + n * OFFSET_STEP,
);
const ALWAYS = "1-7,00:00-24:00";

/** `period` has its macros filled in, and is undefined if they are secret. */
export const isValidPeriod = (period: string | undefined): Truth =>
  period === undefined ? null : period === ALWAYS || inPeriod(period, 0, "UTC") !== undefined;

export function isInPeriod(
  period: string | undefined,
  at: number,
  zone: string | undefined,
): Truth {
  if (period === ALWAYS) return true;
  if (period === undefined || !Number.isFinite(at)) return null;
  if (zone) return inPeriod(period, at, zone) ?? false;
  const parts = period.split(";").flatMap((part) => parsePeriod(part.trim()) ?? []);
  return agreed(OFFSETS.map((offset) => parts.some((part) => periodCovers(part, at + offset))));
}

/** The zone in which a user's media periods are read, if it is known. */
export function zoneOf({ timezone }: User, { defaultZone, serverZone }: Rules): string | undefined {
  const zone = timezone === "default" ? defaultZone : timezone;
  return zone === "system" ? serverZone : zone;
}

/**
 * When a maintenance is in effect around `range`. Without the zone, most of a recurring one is only
 * possible.
 */
export function stretchesOf(
  schedule: Schedule,
  range: Window,
  zone?: string,
): (Window & { certain: boolean })[] {
  if (zone || !recurs(schedule))
    return occurrences(schedule, range, zone ?? "UTC").map((run) => ({ ...run, certain: true }));
  const [since, till] = [Number(schedule.active_since), Number(schedule.active_till)];
  const widened = {
    ...schedule,
    active_since: String(since + WESTMOST),
    active_till: String(till + EASTMOST),
  };
  return occurrences(widened, { from: range.from + WESTMOST, to: range.to + EASTMOST }, "UTC")
    .flatMap(({ from, to }) => [
      { from: from - WESTMOST, to: to - EASTMOST, certain: true },
      { from: Math.max(since, from - EASTMOST), to: Math.min(till, to - WESTMOST), certain: false },
    ])
    .filter(({ from, to }) => from < to);
}

export const contains = ({ from, to }: Window, at: number): boolean => from <= at && at < to;
