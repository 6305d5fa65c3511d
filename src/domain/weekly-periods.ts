// The times of the week at which a media, an action's condition or an item's interval holds.
import { midnightOf, parseWall, toWall, weekdayOf } from "./calendar.ts";
import type { Window } from "./time.ts";

/** One `1-5,09:00-18:00`: weekdays inclusive, and seconds after midnight with the end exclusive. */
export interface WeeklyPeriod extends Window {
  firstDay: number;
  lastDay: number;
}

export function parsePeriod(text: string): WeeklyPeriod | undefined {
  const [, first, last = first, start, end] =
    /^([1-7])(?:-([1-7]))?,(\d\d?:\d\d)-(\d\d?:\d\d)$/.exec(text) ?? [];
  if (!first) return undefined;
  const [firstDay, lastDay] = [Number(first), Number(last)];
  const [from, to] = [parseWall("1970-01-01", start), parseWall("1970-01-01", end)];
  if (from === undefined || to === undefined || from >= to || firstDay > lastDay) return undefined;
  return { firstDay, lastDay, from, to };
}

export function periodCovers(period: WeeklyPeriod, wall: number): boolean {
  const [weekday, clock] = [weekdayOf(wall), wall - midnightOf(wall)];
  return (
    period.firstDay <= weekday &&
    weekday <= period.lastDay &&
    period.from <= clock &&
    clock < period.to
  );
}

/**
 * Whether `at` is inside a Zabbix time period such as `1-5,09:00-18:00;6,10:00-12:00`; undefined if
 * malformed.
 */
export function inPeriod(period: string, at: number, zone: string): boolean | undefined {
  const parts = period.trim().replace(/;$/, "").split(";").map(parsePeriod);
  if (!parts.every((part) => part !== undefined)) return undefined;
  const wall = toWall(at, zone);
  return parts.some((part) => periodCovers(part, wall));
}
