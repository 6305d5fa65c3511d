import { invalid } from "../core/errors.ts";
import { MINUTE, toWall, wallMinute } from "./calendar.ts";
import { pick } from "./change.ts";
import { parseEnd, parseInstant } from "./instants.ts";
import { PERIOD_TYPE, type Schedule, type TimePeriod } from "./schedules.ts";
import { LAST_TIME, parseDuration, rfc3339, type Window } from "./time.ts";
import { splitZone } from "./zones.ts";

export const SHORTEST_PERIOD = 5 * MINUTE;

export const floorMinute = (time: number): number => Math.floor(time / MINUTE) * MINUTE;

/** Zabbix rounds every time down to the minute, which would end a window early. */
export function ceilEnd(time: number): number {
  if (time > LAST_TIME - MINUTE)
    throw invalid("Zabbix cannot hold a time after January 2038", "choose an earlier end");
  return Math.ceil(time / MINUTE) * MINUTE;
}

/** A small bare number is seconds to the parser, and minutes or hours to whoever typed it. */
export function parseLength(name: string, text: string): number {
  if (/^\d+$/.test(text) && Number(text) < SHORTEST_PERIOD)
    throw invalid(`'${name}' needs a unit`, `write ${text}m or ${text}h`);
  return parseDuration(text);
}

export interface WindowInput {
  for?: string;
  until?: string;
  start_in?: string;
  start_at?: string;
}

function startOf({ start_in, start_at }: WindowInput, now: number, zone: string): number {
  if (start_in && start_at)
    throw invalid("'start_in' and 'start_at' both set the start", "give only one of them");
  if (start_in) return /^0[smh]?$/.test(start_in) ? now : now + parseLength("start_in", start_in);
  if (!start_at) return now;
  // The minute that has begun is today's, not tomorrow's, and the length still counts from now.
  const asked = parseInstant(start_at, floorMinute(now), zone, "future");
  return asked === floorMinute(now) ? now : asked;
}

/** What was asked for, and the whole minutes that cover it. */
export function wantedWindow(
  input: WindowInput,
  now: number,
  zone: string,
): Window & { length: number } {
  if ((input.for === undefined) === (input.until === undefined))
    throw invalid(
      "give the window's length with 'for', or its end with 'until', and not both",
      "for example, for 2h",
    );
  const start = startOf(input, now, zone);
  // In "22:00 Europe/Riga until 02:00", the zone is meant for both.
  const endZone = splitZone(input.start_at ?? "").zone ?? zone;
  const end = input.for
    ? start + parseLength("for", input.for)
    : parseEnd(input.until as string, start, endZone, "future");
  if (end <= Math.max(start, now)) {
    throw invalid(
      `the window would end at ${rfc3339(end)}, which is not after ${start > now ? "its start" : "now"}`,
      "choose a later end",
    );
  }
  const from = floorMinute(start);
  return { from, to: ceilEnd(Math.max(end, from + SHORTEST_PERIOD)), length: end - start };
}

/** On the clock of `zone`, which it names. */
export const describeTime = (time: number, zone: string): string =>
  `${wallMinute(time, zone)} ${toWall(time, zone) === time && !zone.includes("/") ? "UTC" : zone}`;

export const oneTimePeriod = ({ from, to }: Window): TimePeriod => ({
  timeperiod_type: PERIOD_TYPE.once,
  start_date: String(from),
  period: String(to - from),
});

/**
 * Zabbix returns every field for every type of period, and accepts only those of the period's own
 * type.
 */
export function writablePeriod(period: TimePeriod): object {
  const monthly = Number(period.day) > 0 ? ["day"] : ["every", "dayofweek"];
  const own: Record<string, string[]> = {
    [PERIOD_TYPE.once]: ["start_date"],
    [PERIOD_TYPE.daily]: ["start_time", "every"],
    [PERIOD_TYPE.weekly]: ["start_time", "every", "dayofweek"],
    [PERIOD_TYPE.monthly]: ["start_time", "month", ...monthly],
  };
  return pick(period, ["timeperiod_type", "period", ...(own[period.timeperiod_type] ?? [])]);
}

export interface Retiming {
  active_since?: number;
  active_till: number;
  timeperiods?: TimePeriod[];
}

/**
 * The window in force is where the active range and a period overlap, so both must reach the new
 * end.
 */
export function stretchedTo(window: Schedule, oldEnd: number, end: number): Retiming {
  const endOf = ({ start_date, period }: TimePeriod): number => Number(start_date) + Number(period);
  const last = window.timeperiods.find(
    (period) => Number(period.start_date) < oldEnd && endOf(period) >= oldEnd,
  );
  const stretched = (period: TimePeriod): TimePeriod => ({
    ...period,
    period: String(end - Number(period.start_date)),
  });
  return {
    active_till: Math.max(Number(window.active_till), end),
    timeperiods: window.timeperiods.map((period) =>
      period === last && endOf(period) < end ? stretched(period) : period,
    ),
  };
}

/**
 * Runs an ended window again from now. What it covered stays as it was, and the time between stays
 * uncovered.
 */
export function resumed(window: Schedule, oldEnd: number, now: number, end: number): Retiming {
  // A window that was ended early still has its longer periods, which the wider range would bring
  // back.
  const past = window.timeperiods
    .filter(({ start_date }) => Number(start_date) < oldEnd)
    .map((period) => {
      const ran = Math.min(Number(period.period), oldEnd - Number(period.start_date));
      return { ...period, period: String(Math.max(ran, SHORTEST_PERIOD)) };
    });
  return {
    active_till: Math.max(Number(window.active_till), end),
    timeperiods: [
      ...past,
      oneTimePeriod({ from: Math.min(floorMinute(now), end - SHORTEST_PERIOD), to: end }),
    ],
  };
}
