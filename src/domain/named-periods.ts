// Calendar periods by name, in wall seconds. A week starts on Monday.
import { invalid } from "../core/errors.ts";
import { DAY, dateOf, midnightOf, mondayOf, parseWall, WEEK } from "./calendar.ts";

interface Bounds {
  start: number;
  end: number;
}

const lasting = (start: number, seconds: number): Bounds => ({ start, end: start + seconds });

/** The month `shift` months from the one that holds `wall`. */
function month(wall: number, shift: number): Bounds {
  const date = dateOf(wall);
  const first = (step: number): number =>
    Date.UTC(date.getUTCFullYear(), date.getUTCMonth() + step, 1) / 1000;
  return { start: first(shift), end: first(shift + 1) };
}

const PERIODS = new Map<string, (today: number) => Bounds>([
  ["today", (today) => lasting(today, DAY)],
  ["yesterday", (today) => lasting(today - DAY, DAY)],
  ["this-week", (today) => lasting(mondayOf(today), WEEK)],
  ["last-week", (today) => lasting(mondayOf(today) - WEEK, WEEK)],
  ["this-month", (today) => month(today, 0)],
  ["last-month", (today) => month(today, -1)],
]);

/** A named period, a month such as `2026-12`, or a day such as `2026-12-31`. */
export function periodBounds(text: string, wallNow: number): Bounds {
  const named = PERIODS.get(text.toLowerCase().replace(/[ _]/, "-"));
  if (named) return named(midnightOf(wallNow));
  const [, yearAndMonth, day] = /^((?:19[7-9]|20\d)\d-\d\d?)(-\d\d?)?$/.exec(text) ?? [];
  const start = yearAndMonth ? parseWall(yearAndMonth + (day ?? "-1")) : undefined;
  if (start !== undefined) return day ? lasting(start, DAY) : month(start, 0);
  throw invalid(
    `"${text.slice(0, 64)}" is not a period.`,
    `Write ${[...PERIODS.keys()].join(", ")}, or a month such as 2026-12.`,
  );
}
