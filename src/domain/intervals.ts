import {
  DAY,
  dateOf,
  fromWall,
  HOUR,
  MINUTE,
  midnightOf,
  mondayOf,
  toWall,
  WEEK,
  weekdayOf,
} from "./calendar.ts";
import { zabbixSeconds } from "./time.ts";
import { parsePeriod, periodCovers, type WeeklyPeriod } from "./weekly-periods.ts";

const MISSED_CHECKS = 3;
const GRACE = MINUTE;
/** Far enough for three turns of the rarest schedule, a 31st that falls on a given weekday. */
const HORIZON = 6 * 365 * DAY;
const A_MONDAY = 4 * DAY;

/** A part of the week, in seconds after Monday's midnight, that is polled every `delay` seconds. */
interface Stretch {
  from: number;
  to: number;
  delay: number;
}

/** The values that a scheduling interval such as `wd1-5h9` allows, in ascending order. */
type Timetable = Record<"md" | "wd" | "h" | "m" | "s", number[]>;

interface Cadence {
  week: Stretch[];
  timetables: Timetable[];
}

const FIELDS = [
  ["md", 1, 31],
  ["wd", 1, 7],
  ["h", 0, 23],
  ["m", 0, 59],
  ["s", 0, 59],
] as const;
const SCHEDULING =
  /^(?:md([\d,/-]+))?(?:wd([\d,/-]+))?(?:h([\d,/-]+))?(?:m([\d,/-]+))?(?:s([\d,/-]+))?$/;

function parseFilter(filter: string, min: number, max: number): number[] | undefined {
  const values = new Set<number>();
  for (const part of filter.split(",")) {
    const [matched, first, last = first, step = "1"] =
      /^(?:(\d\d?)(?:-(\d\d?))?)?(?:\/(\d\d?))?$/.exec(part) ?? [];
    const [from, to] = [Number(first ?? min), Number(last ?? max)];
    if (!matched || from < min || from > to || to > max || Number(step) < 1) return undefined;
    for (let value = from; value <= to; value += Number(step)) values.add(value);
  }
  return [...values].sort((a, b) => a - b);
}

function parseTimetable(text: string): Timetable | undefined {
  const [matched, ...filters] = SCHEDULING.exec(text) ?? [];
  if (!matched) return undefined;
  const finest = filters.findLastIndex(Boolean);
  // A field left out allows anything, except that time fields below the finest one given are 0.
  const [md, wd, h, m, s] = FIELDS.map(([, min, max], field) =>
    parseFilter(filters[field] ?? (field > finest && min === 0 ? "0" : "/1"), min, max),
  );
  return md && wd && h && m && s && { md, wd, h, m, s };
}

/** Flexible intervals replace the base while they hold. The smallest wins, and 0 stops polling. */
function pollingWeek(base: number, flexible: (WeeklyPeriod & { delay: number })[]): Stretch[] {
  const edges = [...new Set([0, ...flexible.flatMap(({ from, to }) => [from, to]), DAY])].sort(
    (a, b) => a - b,
  );
  const week: Stretch[] = [];
  for (let day = 0; day < WEEK; day += DAY) {
    edges.slice(0, -1).forEach((edge, index) => {
      const delays = flexible
        .filter((period) => periodCovers(period, A_MONDAY + day + edge))
        .map(({ delay }) => delay);
      const delay = delays.length ? Math.min(...delays) : base;
      if (delay) week.push({ from: day + edge, to: day + (edges[index + 1] ?? DAY), delay });
    });
  }
  return week;
}

function parseCadence(delay: string): Cadence | undefined {
  const [first = "", ...custom] = delay.trim().replace(/;$/, "").split(";");
  const base = zabbixSeconds(first);
  const flexible = [];
  const timetables = [];
  for (const entry of custom) {
    const [, every = "", when = ""] = /^(\d\w*)\/(.*)$/.exec(entry) ?? [];
    const [seconds, period, timetable] = [
      zabbixSeconds(every),
      parsePeriod(when),
      parseTimetable(entry),
    ];
    if (seconds !== undefined && period) flexible.push({ ...period, delay: seconds });
    else if (timetable) timetables.push(timetable);
    else return undefined;
  }
  return base === undefined ? undefined : { week: pollingWeek(base, flexible), timetables };
}

// Thousands of items share a handful of intervals.
const cadences = new Map<string, Cadence | undefined>();

function cadenceOf(delay: string): Cadence | undefined {
  if (cadences.size > 1000) cadences.clear();
  if (!cadences.has(delay)) cadences.set(delay, parseCadence(delay));
  return cadences.get(delay);
}

/**
 * The wall time by which `checks` polls fall due. Where in its interval an item is polled is
 * unknown, so time is summed.
 */
function polledBy(week: Stretch[], start: number, checks: number): number {
  if (checks === 0) return start;
  let owed = checks;
  for (let monday = mondayOf(start); week.length && monday < start + HORIZON; monday += WEEK) {
    for (const stretch of week) {
      const from = Math.max(start, monday + stretch.from);
      const length = Math.max(0, monday + stretch.to - from);
      const needed = Math.max(1, Math.round(owed * stretch.delay));
      if (needed <= length) return from + needed;
      owed -= length / stretch.delay;
    }
  }
  return Infinity;
}

function* timesOnDay({ h, m, s }: Timetable, day: number, start: number): Generator<number> {
  for (const hour of h.filter((candidate) => day + (candidate + 1) * HOUR > start)) {
    for (const minute of m) {
      const wall = day + hour * HOUR + minute * MINUTE;
      yield* s.map((second) => wall + second).filter((time) => time > start);
    }
  }
}

function* scheduledAfter(timetable: Timetable, start: number): Generator<number> {
  const { md, wd } = timetable;
  for (let day = midnightOf(start); day < start + HORIZON; day += DAY) {
    if (wd.includes(weekdayOf(day)) && md.includes(dateOf(day).getUTCDate()))
      yield* timesOnDay(timetable, day, start);
  }
}

/**
 * The instant after which an item counts as silent: it has missed three checks, and a minute has
 * passed. Infinity if it is never polled, undefined if `delay` (with its macros expanded) does not
 * parse.
 */
export function silenceDeadline(
  delay: string,
  lastClock: number,
  zone: string,
  heartbeat = 0,
): number | undefined {
  const start = lastClock + heartbeat;
  const plain = zabbixSeconds(delay);
  if (plain !== undefined) return plain ? start + Math.max(MISSED_CHECKS * plain, GRACE) : Infinity;

  const cadence = cadenceOf(delay);
  if (!cadence) return undefined;
  const wall = toWall(start, zone);
  const upcoming = cadence.timetables.flatMap((timetable) =>
    scheduledAfter(timetable, wall).take(MISSED_CHECKS).toArray(),
  );
  const scheduled = [...new Set(upcoming)].sort((a, b) => a - b).slice(0, MISSED_CHECKS);
  // The missed checks can be any mix of scheduled ones and polls.
  const due = Math.min(
    ...[wall, ...scheduled].map((at, count) =>
      Math.max(at, polledBy(cadence.week, wall, MISSED_CHECKS - count)),
    ),
  );
  // Across a clock change, wall time and elapsed time differ; the later one never calls a live item
  // silent.
  return due === Infinity ? due : Math.max(fromWall(due, zone), start + due - wall, start + GRACE);
}
