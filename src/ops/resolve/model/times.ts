// A notification's times are the server's, and name no zone. Every zone is a whole number of
// quarter hours from UTC, so a time still gives an event's second within the quarter hour.
import { unique } from "../../../core/collections.ts";
import { DAY, HOUR, MINUTE, midnightOf, parseWall, toWall } from "../../../domain/calendar.ts";
import { LAST_TIME, sumOfParts, type Window } from "../../../domain/time.ts";

export interface Times {
  /** Midnights, read as if UTC. */
  dates: number[];
  /** Seconds after midnight. A time without its seconds identifies nothing, and is left out. */
  clocks: number[];
  /** Ages and durations as Zabbix writes them, in seconds. */
  lengths: number[];
}

const WIDEST_OFFSET = 14 * HOUR;
const ZONE_STEP = 15 * MINUTE;
const OFFSETS = Array.from(
  { length: (2 * WIDEST_OFFSET) / ZONE_STEP + 1 },
  (_, step) => step * ZONE_STEP - WIDEST_OFFSET,
);
/** A message that gives the time of sending is about this far behind its event, at most. */
export const SENDING_DELAY = 2 * MINUTE;
const MOST_OF_EACH = 60;
const MOST_WINDOWS = 4;

const YEAR_FIRST = /(?<![\d.])(\d{4})[-./年](\d\d?)[-./月](\d\d?)(?!\d|\.\d)/g;
const YEAR_LAST = /(?<![\d.])(\d\d?)([-./])(\d\d?)\2(\d{4})(?!\d|\.\d)/g;
/** Not a part of a MAC or IPv6 address. */
const CLOCK = /(?<!\d|\b[\da-f]{2}:)(\d\d?):([0-5]\d):([0-5]\d)(?!:?\d)(?:\.\d+)?(?: ?([ap])m\b)?/g;
const ROUGH_CLOCK = /(?<!\d)\d\d?:\d\d(?!\d)/g;
const LENGTH = /\b(?:\d{1,4}[dhm] ){0,3}\d{1,4}s\b|\b\d{1,4}d \d\d?h \d\d?m\b/g;

function datesIn(text: string): number[] {
  const readings = [
    ...[...text.matchAll(YEAR_FIRST)].map(([, ...parts]) => parts),
    ...[...text.matchAll(YEAR_LAST)].flatMap(([, first, separator, second, year]) => [
      [year, second, first],
      ...(separator === "/" ? [[year, first, second]] : []),
    ]),
  ];
  return readings.flatMap((parts) => parseWall(parts.join("-")) ?? []);
}

function secondOfDay([, hours, minutes, seconds, half]: RegExpExecArray): number {
  const hour = half ? (Number(hours) % 12) + (half === "p" ? 12 : 0) : Number(hours);
  return hour * HOUR + Number(minutes) * MINUTE + Number(seconds);
}

const secondsIn = (length: string): number => sumOfParts(length) ?? 0;

const firstDistinct = (numbers: number[]): number[] => unique(numbers).slice(0, MOST_OF_EACH);

/** `text` is folded. */
export const readTimes = (text: string): Times => ({
  dates: firstDistinct(datesIn(text)),
  clocks: firstDistinct([...text.matchAll(CLOCK)].map(secondOfDay).filter((at) => at < DAY)),
  lengths: firstDistinct((text.match(LENGTH) ?? []).map(secondsIn)),
});

export const withoutTimes = (text: string): string =>
  [YEAR_FIRST, YEAR_LAST, CLOCK, ROUGH_CLOCK, LENGTH].reduce(
    (rest, pattern) => rest.replace(pattern, " "),
    text,
  );

function isOnADate({ dates }: Times, wall: number): boolean {
  return dates.length === 0 || dates.includes(midnightOf(wall));
}

/** The clocks that, in some zone, are `moment` or up to `delay` seconds after it. */
export function clocksAt(times: Times, moment: number, delay = 0): number[] {
  return times.clocks.filter((clock) => {
    const late = (((clock - moment) % ZONE_STEP) + ZONE_STEP) % ZONE_STEP;
    if (late > delay) return false;
    const walls = OFFSETS.map((offset) => moment + late + offset);
    return walls.some((wall) => wall % DAY === clock && isOnADate(times, wall));
  });
}

export function isTimeInZone(times: Times, moment: number, zone: string): boolean {
  const wall = toWall(moment, zone);
  return times.clocks.includes(wall % DAY) && isOnADate(times, wall);
}

/** Whether a text with these times can have been written about something that lasted for `life`. */
export function couldDescribe({ dates, clocks }: Times, life: Window, now: number): boolean {
  // A date to come, such as a certificate's expiry, is no event's.
  const past = dates.filter((date) => date < now + WIDEST_OFFSET);
  const [earliest, latest] =
    clocks.length > 0 ? [Math.min(...clocks), Math.max(...clocks)] : [0, DAY];
  const overlaps = (date: number): boolean =>
    date + latest >= life.from - WIDEST_OFFSET && date + earliest <= life.to + WIDEST_OFFSET;
  return past.length === 0 || past.some(overlaps);
}

/** Where in time to look: around each date's clocks, and as far before them as an age says. */
export function windowsOf({ dates, clocks, lengths }: Times): Window[] {
  if (clocks.length === 0) return [];
  const [first, last] = [Math.min(...clocks), Math.max(...clocks)];
  const ages = [0, ...lengths.filter((length) => length > HOUR)];
  return dates
    .flatMap((date) => ages.map((age) => date - age))
    .map((date) => ({
      from: date + first - WIDEST_OFFSET - HOUR,
      to: date + last + WIDEST_OFFSET + SENDING_DELAY,
    }))
    .filter(({ from, to }) => from > 0 && to < LAST_TIME)
    .slice(0, MOST_WINDOWS);
}
