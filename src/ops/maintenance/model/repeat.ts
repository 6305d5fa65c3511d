// Reads a recurrence in words, such as `mon-fri`, `second sunday` or `day 15`.
import { unique } from "../../../core/collections.ts";
import { invalid } from "../../../core/errors.ts";
import { DAY, dateOf, mondayOf, WEEK, WEEKDAYS, weekdayOf } from "../../../domain/calendar.ts";
import { isInWeekOfMonth, WEEKS_OF_MONTH } from "../../../domain/schedules.ts";

/** Weekdays count from 1 for Monday. */
export type Repeat =
  | { kind: "daily"; every: number }
  | { kind: "weekly"; every: number; weekdays: number[] }
  | { kind: "week of month"; weeks: number[]; weekdays: number[] }
  | { kind: "day of month"; days: number[] }
  | { kind: "last day of month" };

const LONGEST_INTERVAL = 99;
const FORMS =
  "write daily, tuesday, mon-fri, tue,thu, second sunday, last friday, day 15, last day, " +
  "every 3 days or every 2 weeks on tuesday";
const ALIASES: Record<string, string> = {
  weekday: "mon-fri",
  weekdays: "mon-fri",
  weekend: "sat-sun",
  weekends: "sat-sun",
};

const partsOf = (text: string): string[] => text.split(/ ?(?:,|\band\b|&) ?| /).filter(Boolean);

/** The sorted numbers of a list's parts, unless it is empty or one of them is not understood. */
function numbersOf(
  text: string,
  read: (part: string) => number[] | undefined,
): number[] | undefined {
  const parts = partsOf(text).map(read);
  if (parts.length === 0 || parts.includes(undefined)) return undefined;
  return unique(parts.flat() as number[]).sort((a, b) => a - b);
}

function weekdayNamed(word: string): number | undefined {
  const stem = word.replace(/(?<=day|ur)s$/, "");
  const index = WEEKDAYS.findIndex((name) => name.toLowerCase().startsWith(stem));
  return stem.length >= 3 && index >= 0 ? index + 1 : undefined;
}

/** `tue`, or a range such as `fri-mon`, which may pass the week's end. */
function weekdayRange(part: string): number[] | undefined {
  const ends = (ALIASES[part] ?? part).split("-").map(weekdayNamed);
  const [first, last] = [ends[0], ends.at(-1)];
  if (!first || !last || ends.length > 2) return undefined;
  const length = ((last - first + 7) % 7) + 1;
  return Array.from({ length }, (_, offset) => ((first - 1 + offset) % 7) + 1);
}

function weekOfMonth(part: string): number[] | undefined {
  const week = WEEKS_OF_MONTH.indexOf(part) + 1 || ["1st", "2nd", "3rd", "4th"].indexOf(part) + 1;
  return week > 0 ? [week] : undefined;
}

function dayOfMonth(part: string): number[] | undefined {
  const day = Number(/^(\d\d?)(?:st|nd|rd|th)?$/.exec(part)?.[1]);
  return day >= 1 && day <= 31 ? [day] : undefined;
}

function intervalOf(count: string | undefined): number | undefined {
  const every = count === "other" ? 2 : Number(count ?? 1);
  return every >= 1 && every <= LONGEST_INTERVAL ? every : undefined;
}

function daily(words: string): Repeat | undefined {
  const [matched, count] = /^(?:daily|nightly|(?:(\d+|other) )?(?:day|night)s?)$/.exec(words) ?? [];
  const every = matched && intervalOf(count);
  return every ? { kind: "daily", every } : undefined;
}

function weekly(words: string): Repeat | undefined {
  const [, weeks, other, rest = ""] =
    /^(?:weekly |(?:(\d+|other) )?weeks? |(other) )?(.*)$/.exec(words) ?? [];
  const every = intervalOf(weeks ?? other);
  const weekdays = numbersOf(rest, weekdayRange);
  return every && weekdays ? { kind: "weekly", every, weekdays } : undefined;
}

function monthly(words: string): Repeat | undefined {
  if (words === "last day") return { kind: "last day of month" };
  // A bare number could as well be a weekday's.
  const days = /^days? |\d(st|nd|rd|th)$/.test(words)
    ? numbersOf(words.replace(/^days? /, ""), dayOfMonth)
    : undefined;
  if (days) return { kind: "day of month", days };
  const [, ordinals = "", weekday = ""] = /^(.*) (\S+)$/.exec(words) ?? [];
  const weeks = numbersOf(ordinals, weekOfMonth);
  const named = weekdayNamed(weekday);
  return weeks && named ? { kind: "week of month", weeks, weekdays: [named] } : undefined;
}

export function parseRepeat(text: string): Repeat {
  const lower = text.toLowerCase().trim().replace(/\s+/g, " ");
  if (/^every (second|2nd|third|3rd|fourth|4th) (?!.*month)/.test(lower)) {
    throw invalid(
      `'${text}' could count weeks, or weekdays within a month`,
      "write it as 'every 2 weeks on sunday', or as 'second sunday' for once a month",
    );
  }
  const isMonthly = /\bmonth/.test(lower);
  const words = lower
    .replace(/ ?(?:-|–|\bto\b|\bthrough\b) ?/g, "-")
    .replace(/\b(?:every|each|the|on|of|in|month(?:ly)?)\b/g, "")
    .replace(/ +/g, " ")
    .trim();
  const repeat = monthly(words) ?? (isMonthly ? undefined : (daily(words) ?? weekly(words)));
  if (!repeat) throw invalid(`'${text}' is not a recurrence that is known here`, FORMS);
  return repeat;
}

/** Whether the calendar allows a run on a day, leaving "every n days or weeks" aside. */
function fallsOn(repeat: Repeat, day: number): boolean {
  switch (repeat.kind) {
    case "daily":
      return true;
    case "weekly":
      return repeat.weekdays.includes(weekdayOf(day));
    case "week of month":
      return (
        repeat.weekdays.includes(weekdayOf(day)) &&
        repeat.weeks.some((week) => isInWeekOfMonth(day, week))
      );
    case "day of month":
      return repeat.days.includes(dateOf(day).getUTCDate());
    case "last day of month":
      return dateOf(day + DAY).getUTCDate() === 1;
  }
}

/** The days of its runs, as midnights on the wall clock. An interval counts from the first. */
export function* daysOf(repeat: Repeat, earliest: number): Generator<number> {
  let first: number | undefined;
  for (let day = earliest; ; day += DAY) {
    if (!fallsOn(repeat, day)) continue;
    first ??= day;
    const turn =
      repeat.kind === "daily" ? (day - first) / DAY : (mondayOf(day) - mondayOf(first)) / WEEK;
    if (!("every" in repeat) || turn % repeat.every === 0) yield day;
  }
}

const listed = (words: (string | number | undefined)[]): string =>
  new Intl.ListFormat("en-GB").format(words.map(String));

const weekdayNames = (weekdays: number[]): string =>
  listed(weekdays.map((weekday) => WEEKDAYS[weekday - 1]));

export function describeRepeat(repeat: Repeat): string {
  switch (repeat.kind) {
    case "daily":
      return repeat.every > 1 ? `every ${repeat.every} days` : "every day";
    case "weekly":
      return `every ${repeat.every > 1 ? `${repeat.every} weeks on ` : ""}${weekdayNames(repeat.weekdays)}`;
    case "week of month": {
      const weeks = listed(repeat.weeks.map((week) => WEEKS_OF_MONTH[week - 1]));
      return `on the ${weeks} ${weekdayNames(repeat.weekdays)} of each month`;
    }
    case "day of month":
      return `on day ${listed(repeat.days)} of each month`;
    case "last day of month":
      return "on the last day of each month";
  }
}
