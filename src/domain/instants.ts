// Points in time and windows, as people type them.
import { invalid } from "../core/errors.ts";
import {
  DAY,
  fromWall,
  midnightOf,
  parseWall,
  toWall,
  WEEKDAYS,
  wallMinute,
  weekdayOf,
} from "./calendar.ts";
import { periodBounds } from "./named-periods.ts";
import {
  LONGEST_TEXT,
  parseDuration,
  quoted,
  rfc3339,
  sumOfParts,
  tidy,
  type Window,
} from "./time.ts";
import { instantsAt, splitZone, UNKNOWN_ZONE } from "./zones.ts";

type Direction = "past" | "future";
const LAST_INSTANT = 4_102_444_800; // 2100-01-01
const INSTANT_HINT =
  "Write a time such as 2026-03-09T03:14:07Z, 2026-03-09 03:14, 22:00 Europe/Riga, Sunday 03:00 or now-2h.";
const DATE_AND_TIME = /^(\d{4}[-./]\d\d?[-./]\d\d?)(?:[t ](\d\d?:\d\d(?::\d\d)?)(?:[.,]\d+)?)?$/i;
const DAY_AND_TIME = /^([a-z]{3,})?(?: ?(?:at )?(\d\d?:\d\d(?::\d\d)?))?$/;
const NAMED_DAYS = ["yesterday", "today", "tomorrow"];

/**
 * Reads a point in time, in `zone` unless it names one. `direction` settles the forms that name no
 * date: `12:00`, `Sunday 03:00`, `2h`.
 */
export function parseInstant(
  input: string,
  now: number,
  zone: string,
  direction: Direction = "past",
): number {
  const text = tidy(input);
  const at = text.length <= LONGEST_TEXT ? readInstant(text, now, zone, direction) : undefined;
  if (at === undefined) throw invalid(`${quoted(text)} is not a time.`, INSTANT_HINT);
  if (at < 0 || at >= LAST_INSTANT) {
    throw invalid(`${quoted(text)} is outside the years 1970 to 2099.`, INSTANT_HINT);
  }
  return at;
}

/** Reads the end of a window, where a day without a time stands for all of that day. */
export function parseEnd(
  input: string,
  now: number,
  zone: string,
  direction: Direction = "past",
): number {
  const start = parseInstant(input, now, zone, direction);
  const { rest, zone: itsZone = zone } = splitZone(tidy(input));
  const isDay = /^(\d{4}[-./]\d\d?[-./]\d\d?|(?!now$)[a-z]+)$/i.test(rest);
  return isDay ? fromWall(midnightOf(toWall(start, itsZone)) + DAY, itsZone) : start;
}

function readInstant(
  text: string,
  now: number,
  defaultZone: string,
  direction: Direction,
): number | undefined {
  if (/^\d{9,10}(\.\d+)?$/.test(text)) return Math.floor(Number(text));
  if (/^\d{12,13}$/.test(text)) return Math.floor(Number(text) / 1000);
  const { rest, zone = defaultZone } = splitZone(text);
  return (
    dated(rest, zone) ??
    nearest(rest.toLowerCase(), now, zone, direction) ??
    relative(text, now, direction)
  );
}

function dated(text: string, zone: string): number | undefined {
  const [, date, time] = DATE_AND_TIME.exec(text) ?? [];
  if (!date) return undefined;
  const wall = parseWall(date, time);
  if (wall !== undefined) return local(wall, time !== undefined, zone);
  throw invalid(
    `${quoted(text)} is not a real date and time.`,
    "Check it; the order is year, month, day.",
  );
}

function requireKnown(zone: string): string {
  if (zone !== UNKNOWN_ZONE) return zone;
  throw invalid(
    "A local time cannot be read, because the TZ variable names no zone that is known here.",
    "Set TZ to a name such as Europe/Riga, or put that name after the time.",
  );
}

/** A day always has a start, even where the clocks skip midnight. A stated time must occur once. */
function local(wall: number, timeIsStated: boolean, zone: string): number {
  if (!timeIsStated) return fromWall(wall, requireKnown(zone));
  const [first, second] = instantsAt(wall, requireKnown(zone));
  if (first !== undefined && second === undefined) return first;
  const shown = wallMinute(wall, "UTC");
  if (first === undefined) {
    throw invalid(
      `The clocks in ${zone} skip ${shown}.`,
      "Choose another time, or give it in UTC with a final Z.",
    );
  }
  throw invalid(
    `The clocks in ${zone} show ${shown} twice, as they are put back.`,
    `Give the first as ${rfc3339(first)}, or the second as ${rfc3339(second as number)}.`,
  );
}

function nearest(
  text: string,
  now: number,
  zone: string,
  direction: Direction,
): number | undefined {
  const [matched, day, time] = DAY_AND_TIME.exec(text) ?? [];
  const clock = matched ? parseWall("1970-01-01", time) : undefined;
  const weekday = day ? WEEKDAYS.findIndex((name) => name.toLowerCase().startsWith(day)) + 1 : 0;
  const named = NAMED_DAYS.indexOf(day ?? "");
  if (clock === undefined || (day && !weekday && named < 0)) return undefined;
  const today = midnightOf(toWall(now, requireKnown(zone)));
  if (named >= 0) return local(today + (named - 1) * DAY + clock, time !== undefined, zone);

  const step = direction === "past" ? -DAY : DAY;
  for (let date = today; ; date += step) {
    if (weekday && weekdayOf(date) !== weekday) continue;
    const at = showingOf(date + clock, time !== undefined, { now, zone, direction });
    if (at !== undefined) return at;
  }
}

/** When the clocks show `wall`, if that lies in the direction wanted. */
function showingOf(
  wall: number,
  timeIsStated: boolean,
  { now, zone, direction }: { now: number; zone: string; direction: Direction },
): number | undefined {
  const isInDirection = (at: number): boolean => (direction === "past" ? at <= now : at >= now);
  // Between the two showings of a repeated time, the direction says which is meant.
  const fitting = instantsAt(wall, zone).filter(isInDirection);
  if (fitting.length === 1) return fitting[0];
  return isInDirection(fromWall(wall, zone)) ? local(wall, timeIsStated, zone) : undefined;
}

function relative(text: string, now: number, direction: Direction): number | undefined {
  if (/^now$/i.test(text)) return now;
  // A bare year or compact date would pass for a number of seconds.
  if (/^((19|20)\d\d|\d{6,})$/.test(text)) return undefined;
  const [, sign, ahead, span = "", ago] =
    /^(?:(?:now ?)?([+-]) ?|(in ))?(\d[\w., ]*?)( ago)?$/i.exec(text) ?? [];
  if (!span || (ago && (sign || ahead))) return undefined;
  const seconds = sumOfParts(span);
  if (seconds === 0) return now;
  if (seconds === undefined && !/^\d+ ?[a-z]+$/i.test(span)) return undefined;
  const forward = sign ? sign === "+" : ahead || (!ago && direction === "future");
  return now + (forward ? 1 : -1) * parseDuration(span);
}

/**
 * The length of a window that ends now, which people also write as its start: `now-1h`, `-5m`, `2h
 * ago`.
 */
export const parseLast = (text: string): number =>
  parseDuration(tidy(text).replace(/^(now ?)?- ?| ago$/i, ""));

export interface WindowInput {
  last?: string;
  from?: string;
  to?: string;
  period?: string;
}

function periodWindow({ period = "", ...others }: WindowInput, now: number, zone: string): Window {
  const clash = (["last", "from", "to"] as const).find((name) => others[name]);
  if (clash) throw invalid(`period and ${clash} both set the window.`, "Give only one of them.");
  const { rest, zone: itsZone = zone } = splitZone(tidy(period));
  const { start, end } = periodBounds(rest, toWall(now, requireKnown(itsZone)));
  const from = fromWall(start, itsZone);
  if (from > now) throw invalid(`${quoted(period)} has not begun.`, "Give a period in the past.");
  return { from, to: Math.min(fromWall(end, itsZone), Math.max(now, from + 1)) };
}

export function resolveWindow(
  input: WindowInput,
  defaultLast: string,
  now: number,
  zone: string,
): Window {
  if (input.period) return periodWindow(input, now, zone);
  if (input.last && input.from) {
    throw invalid("last and from both set the start of the window.", "Give only one of them.");
  }
  const to = input.to ? Math.min(parseEnd(input.to, now, zone), now) : now;
  const from = input.from
    ? parseInstant(input.from, now, zone)
    : Math.max(0, to - parseLast(input.last || defaultLast));
  if (from >= to) {
    throw invalid(
      `The window would start at ${rfc3339(from)} and end at ${rfc3339(to)}.`,
      "Give a from that is in the past and earlier than to.",
    );
  }
  return { from, to };
}
