// Whether a change is one that comes at this time every day, such as a nightly backup.
import { DAY, HOUR, MINUTE } from "../../../domain/calendar.ts";
import type { Sample } from "../../../domain/series.ts";
import { median, sum } from "../../../domain/statistics.ts";
import type { Window } from "../../../domain/time.ts";
import type { Change } from "./change.ts";

const DAYS = 7;
/** A job does not start or end at quite the same minute. */
const SLACK = 20 * MINUTE;
/** The hours before a change give that day's usual level. */
const LEAD = 3 * HOUR;
/** An earlier day counts if it went this share as far. */
const ALIKE = 0.6;

const daysBack = Array.from({ length: DAYS }, (_, index) => (index + 1) * DAY);

/** The same hours on each day of the week before, with those that lead up to them. */
export const earlierDays = ({ from, to }: Window): Window[] =>
  daysBack.map((back) => ({ from: from - back - SLACK - LEAD - HOUR, to: to - back + SLACK }));

/** Undefined if that day has no values. */
function cameThatDay(change: Change, hours: Sample[], back: number): boolean | undefined {
  const [from, to] = [change.since - back - SLACK, change.until - back + SLACK];
  const lead = hours.filter(({ clock }) => clock + HOUR <= from && clock + HOUR > from - LEAD);
  const same = hours.filter(({ clock }) => clock + HOUR > from && clock <= to);
  if (same.length === 0) return undefined;

  const amount = (change.during ?? change.before) - change.before;
  const seconds = Math.max(MINUTE, change.until - change.since);
  if (change.isRate) {
    const growth = sum(same.map(({ min, max }) => max - min - Math.abs(change.before) * HOUR));
    return amount > 0 && growth >= ALIKE * amount * seconds;
  }
  const usual = lead.length > 0 ? median(lead.map(({ avg }) => avg)) : change.before;
  const away = (value: number): number => Math.max(0, Math.sign(amount) * (value - usual));
  const peak = Math.max(...same.map(({ min, max }) => Math.max(away(min), away(max))));
  // A moment at that height is not the same as staying there.
  const area = sum(same.map(({ avg }) => away(avg) * HOUR));
  const size = Math.abs(amount);
  return peak >= ALIKE * size && area >= (ALIKE / 2) * size * seconds;
}

/** `hours` are the item's hourly trends over `earlierDays`. */
export function isRoutine(change: Change, hours: Sample[]): boolean {
  const days = daysBack.flatMap((back) => cameThatDay(change, hours, back) ?? []);
  return days.filter(Boolean).length > days.length / 2;
}
