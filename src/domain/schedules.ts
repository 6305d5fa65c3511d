// When a maintenance window runs, and its schedule in words.

import {
  DAY,
  dateOf,
  fromWall,
  fromWallExactly,
  MONTHS,
  midnightOf,
  mondayOf,
  toWall,
  WEEK,
  WEEKDAYS,
  weekdayOf,
} from "./calendar.ts";
import { formatDuration, mergeWindows, overlapOf, rfc3339, type Window } from "./time.ts";

export interface TimePeriod {
  timeperiod_type: string;
  period: string;
  start_date?: string;
  start_time?: string;
  every?: string;
  dayofweek?: string;
  day?: string;
  month?: string;
}

export interface Schedule {
  active_since: string;
  active_till: string;
  timeperiods: TimePeriod[];
}

export const PERIOD_TYPE = { once: "0", daily: "2", weekly: "3", monthly: "4" } as const;
export const { once: ONCE, daily: DAILY, weekly: WEEKLY, monthly: MONTHLY } = PERIOD_TYPE;
/** A monthly period's `every`, from 1. */
export const WEEKS_OF_MONTH = ["first", "second", "third", "fourth", "last"];

export function isInWeekOfMonth(day: number, week: number): boolean {
  if (WEEKS_OF_MONTH[week - 1] !== "last") return week === Math.ceil(dateOf(day).getUTCDate() / 7);
  return dateOf(day + WEEK).getUTCMonth() !== dateOf(day).getUTCMonth();
}

/** `02:00`, for seconds after midnight. */
export const clockText = (seconds: number | string): string => rfc3339(seconds).slice(11, 16);

export const recurs = ({ timeperiods }: Schedule): boolean =>
  timeperiods.some(({ timeperiod_type }) => timeperiod_type !== ONCE);

const hasBit = (mask: string | undefined, bit: number): boolean =>
  ((Number(mask) >> bit) & 1) === 1;
const everyOf = (period: TimePeriod): number => Number(period.every) || 1;

/**
 * Whether the calendar lets a recurring period start on a day, leaving "every n days or weeks"
 * aside.
 */
function fallsOn(period: TimePeriod, day: number): boolean {
  if (period.timeperiod_type === DAILY) return true;
  const onWeekday = hasBit(period.dayofweek, weekdayOf(day) - 1);
  if (period.timeperiod_type === WEEKLY) return onWeekday;
  const date = dateOf(day);
  if (period.timeperiod_type !== MONTHLY || !hasBit(period.month, date.getUTCMonth())) return false;
  if (Number(period.day)) return Number(period.day) === date.getUTCDate();
  return onWeekday && isInWeekOfMonth(day, everyOf(period));
}

/** The runs of one period that touch `range`, and perhaps a few beside it. */
function runsOf(period: TimePeriod, since: number, range: Window, zone: string): Window[] {
  const { timeperiod_type: type } = period;
  const length = Number(period.period);
  if (type === ONCE)
    return [{ from: Number(period.start_date), to: Number(period.start_date) + length }];

  const clock = Number(period.start_time ?? 0);
  const sinceDay = midnightOf(toWall(since, zone));
  const openingDay = fromWall(sinceDay + clock, zone) < since ? sinceDay + DAY : sinceDay;
  // The server ignores a period until its time of day first comes round inside the active range.
  const opening = fromWall(openingDay + clock, zone);
  let firstDay = type === DAILY ? sinceDay : openingDay;
  if (type === WEEKLY) firstDay = mondayOf(sinceDay);
  const origin = fromWall(firstDay, zone);

  const runs: Window[] = [];
  for (
    let day = Math.max(firstDay, midnightOf(range.from - length) - DAY);
    day <= range.to + DAY;
    day += DAY
  ) {
    const start = fallsOn(period, day) ? fromWallExactly(day + clock, zone) : undefined;
    if (start === undefined) continue;
    // The server counts elapsed seconds, not calendar days, so a start near midnight can shift with
    // DST.
    const turn = Math.floor((start - origin) / (type === WEEKLY ? WEEK : DAY));
    if (type === MONTHLY || turn % everyOf(period) === 0)
      runs.push({ from: Math.max(start, opening), to: start + length });
  }
  return runs;
}

/**
 * The stretches of a maintenance that overlap `window`, whole: cut to the active range but not to
 * `window`.
 */
export function occurrences(schedule: Schedule, window: Window, zone: string): Window[] {
  const [since, till] = [Number(schedule.active_since), Number(schedule.active_till)];
  const cut = (span: Window): Window => overlapOf(span, { from: since, to: till });
  // Back-to-back runs make one stretch, so look further out until both ends are in view.
  for (let margin = DAY; ; margin *= 16) {
    const view = { from: window.from - margin, to: window.to + margin };
    const runs = schedule.timeperiods
      .flatMap((period) => runsOf(period, since, cut(view), zone))
      .map(cut);
    const found = mergeWindows(runs.filter((run) => run.from < run.to)).filter(
      (run) => run.from < window.to && run.to > window.from,
    );
    if (found.every((run) => run.from > view.from && run.to < view.to)) return found;
  }
}

/**
 * Where a maintenance stands, with its current or next stretch. One that will never run again is
 * expired.
 */
export function scheduleState(
  schedule: Schedule,
  now: number,
  zone: string,
): { state: "active" | "upcoming" | "expired"; from?: number; to?: number } {
  const till = Number(schedule.active_till);
  for (
    let from = Math.max(now, Number(schedule.active_since)), span = DAY;
    from < till;
    from += span, span *= 8
  ) {
    const [next] = occurrences(schedule, { from, to: from + span }, zone);
    if (next) return { state: next.from <= now ? "active" : "upcoming", ...next };
  }
  return { state: "expired" };
}

/** When a window that does not recur is last in effect, if it ever is. */
export const lastRun = (schedule: Schedule): Window | undefined =>
  occurrences(
    schedule,
    { from: Number(schedule.active_since), to: Number(schedule.active_till) },
    "UTC",
  ).at(-1);

function describePeriod(period: TimePeriod): string {
  const { timeperiod_type: type } = period;
  if (type === ONCE) return "once";
  const every = everyOf(period);
  const named = (names: string[], mask?: string): string[] =>
    names.filter((_, bit) => hasBit(mask, bit)).map((name) => name.slice(0, 3));
  const weekdays = named(WEEKDAYS, period.dayofweek).join(", ");
  const time = `at ${clockText(period.start_time ?? 0)} for ${formatDuration(Number(period.period))}`;
  if (type === DAILY) return `${every > 1 ? `every ${every} days` : "daily"} ${time}`;
  if (type === WEEKLY)
    return `${every > 1 ? `every ${every} weeks` : "weekly"} on ${weekdays} ${time}`;
  const week = WEEKS_OF_MONTH[every - 1];
  const day = Number(period.day) ? `day ${period.day}` : `the ${week} ${weekdays}`;
  const months = named(MONTHS, period.month);
  return months.length === MONTHS.length
    ? `monthly on ${day} ${time}`
    : `on ${day} of ${months.join(", ")} ${time}`;
}

/** A schedule in words, with times of day in the server's zone. */
export function describeSchedule({ timeperiods }: Schedule): string {
  const parts = timeperiods.map(describePeriod);
  const single = parts.filter((part) => part === "once").length;
  const distinct = [...new Set(parts)].map((part) =>
    part === "once" && single > 1 ? `${single} one-time periods` : part,
  );
  return distinct.join("; ") || "never";
}
