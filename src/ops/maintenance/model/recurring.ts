// Turns a recurrence on the user's clock into Zabbix's periods, which follow its server's clock.
import { invalid } from "../../../core/errors.ts";
import { DAY, fromWall, HOUR, MONTHS, midnightOf, toWall } from "../../../domain/calendar.ts";
import { parseEnd } from "../../../domain/instants.ts";
import {
  ceilEnd,
  describeTime,
  oneTimePeriod,
  SHORTEST_PERIOD,
  type WindowInput,
  wantedWindow,
} from "../../../domain/maintenance-window.ts";
import {
  clockText,
  occurrences,
  PERIOD_TYPE,
  type Schedule,
  type TimePeriod,
} from "../../../domain/schedules.ts";
import { formatDuration, type Window } from "../../../domain/time.ts";
import { splitZone } from "../../../domain/zones.ts";
import { daysOf, describeRepeat, parseRepeat, type Repeat } from "./repeat.ts";

const DEFAULT_DAYS = 366;
const MAX_LISTED_RUNS = 500;
/** No two clocks move further apart than this. */
const LARGEST_DRIFT = 2 * HOUR;
const EVERY_MONTH = String(2 ** MONTHS.length - 1);
const SHORTEST_MONTH = 28;

export interface RecurringInput extends WindowInput {
  repeat: string;
  ends?: string;
}

export interface Recurring {
  schedule: Schedule;
  /** Such as `every Tuesday at 02:00 Europe/Riga for 2h`. */
  words: string;
  /** The zone in which it was asked for. */
  zone: string;
  /** As Zabbix will run it. */
  runs: Window[];
  notes: string[];
}

interface Wanted {
  repeat: Repeat;
  zone: string;
  /** Seconds after midnight in `zone`. */
  clock: number;
  length: number;
  runs: [Window, ...Window[]];
  ends: number;
}

/** People also write the time of day into the recurrence: `second sunday at 02:00`. */
function withStart(input: RecurringInput): RecurringInput & { start_at: string } {
  const [, repeat, time] = /^(.*?),? (?:at )?(\d\d?:\d\d.*)$/i.exec(input.repeat) ?? [];
  if (time && input.start_at)
    throw invalid("'repeat' and 'start_at' both hold a time of day", "give it only in 'start_at'");
  const start_at = time ?? input.start_at;
  if (start_at && !input.start_in) return { ...input, repeat: repeat ?? input.repeat, start_at };
  throw invalid(
    "a recurring window needs its time of day in 'start_at', and takes no 'start_in'",
    "for example, start_at 02:00; a date before the time says from when it recurs",
  );
}

function wantedRuns(given: RecurringInput, now: number, userZone: string): Wanted {
  const input = withStart(given);
  const repeat = parseRepeat(input.repeat);
  const zone = splitZone(input.start_at).zone ?? userZone;
  const earliest = wantedWindow(input, now, zone);
  if (earliest.from < now - HOUR)
    throw invalid("a recurring window cannot start in the past", "give only the time of day");
  const wall = toWall(earliest.from, zone);
  const clock = wall - midnightOf(wall);
  const length = input.for
    ? ceilEnd(Math.max(earliest.length, SHORTEST_PERIOD))
    : earliest.to - earliest.from;
  const ends = ceilEnd(
    input.ends === undefined
      ? fromWall(midnightOf(wall) + DEFAULT_DAYS * DAY, zone)
      : parseEnd(input.ends, now, zone, "future"),
  );
  const runs: Window[] = [];
  for (const day of daysOf(repeat, midnightOf(wall))) {
    const from = fromWall(day + clock, zone);
    if (from < ends) runs.push({ from, to: from + length });
    else if (runs.length > 0) break;
    else
      throw invalid(
        `the first run, at ${describeTime(from, zone)}, is after 'ends'`,
        "choose a later end",
      );
  }
  return { repeat, zone, clock, length, ends, runs: runs as Wanted["runs"] };
}

const maskOf = (weekdays: number[], shift = 0): string =>
  String(weekdays.reduce((mask, weekday) => mask | (1 << ((weekday - 1 + shift + 7) % 7)), 0));

/**
 * `shift` is how many days later each run's date is on the server's calendar. Undefined where
 * Zabbix has no such rule: the day before the second Sunday is not always the second Saturday.
 */
function rulesFor(repeat: Repeat, shift: number): Omit<TimePeriod, "period">[] | undefined {
  const monthly = { timeperiod_type: PERIOD_TYPE.monthly, month: EVERY_MONTH };
  switch (repeat.kind) {
    case "daily":
      return [{ timeperiod_type: PERIOD_TYPE.daily, every: String(repeat.every) }];
    case "weekly": {
      if (shift !== 0 && repeat.every > 1 && repeat.weekdays.length > 1) return undefined;
      const dayofweek = maskOf(repeat.weekdays, shift);
      return [{ timeperiod_type: PERIOD_TYPE.weekly, every: String(repeat.every), dayofweek }];
    }
    case "week of month":
      if (shift !== 0) return undefined;
      return repeat.weeks.map((week) => ({
        ...monthly,
        every: String(week),
        dayofweek: maskOf(repeat.weekdays),
      }));
    case "day of month": {
      const days = repeat.days.map((day) => day + shift);
      const leavesMonth = [...repeat.days, ...days].some((day) => day < 1 || day > SHORTEST_MONTH);
      if (shift !== 0 && leavesMonth) return undefined;
      return days.map((day) => ({ ...monthly, day: String(day) }));
    }
    case "last day of month":
      return shift === 1 ? [{ ...monthly, day: "1" }] : undefined;
  }
}

function recurringPeriods(wanted: Wanted, serverZone: string): TimePeriod[] | undefined {
  const [{ from }] = wanted.runs;
  const serverWall = toWall(from, serverZone);
  const shift = (midnightOf(serverWall) - midnightOf(toWall(from, wanted.zone))) / DAY;
  const start_time = String(serverWall - midnightOf(serverWall));
  const period = String(wanted.length);
  return rulesFor(wanted.repeat, shift)?.map((rule) => ({ ...rule, start_time, period }));
}

function listedPeriods({ runs }: Wanted): TimePeriod[] {
  if (runs.length <= MAX_LISTED_RUNS) return runs.map(oneTimePeriod);
  throw invalid(
    `Zabbix has no rule for this on its server's calendar, and its ${runs.length} runs are more than the ${MAX_LISTED_RUNS} that can be listed`,
    "choose an earlier 'ends'",
  );
}

/** Where Zabbix's runs first part from those that were asked for, as clocks change. */
function clockChangeNotes(
  { runs: wanted, zone }: Wanted,
  runs: Window[],
  serverZone: string,
): string[] {
  let next = 0;
  const pairs = wanted.map(({ from }) => {
    while ((runs[next]?.to ?? Infinity) <= from - LARGEST_DRIFT) next++;
    const run = runs[next];
    return { from, actual: run && run.from <= from + LARGEST_DRIFT ? run.from : undefined };
  });
  const skipped = pairs.find(({ actual }) => actual === undefined);
  const moved = pairs.find(
    ({ from, actual = from }) => actual !== from && Math.abs(actual - from) <= LARGEST_DRIFT,
  );
  const notes = [];
  if (moved?.actual) {
    notes.push(
      `Zabbix repeats it by its server's clock (${serverZone}), which drifts from ${zone} as clocks change: ` +
        `the first run to move begins at ${describeTime(moved.actual, zone)}.`,
    );
  }
  if (skipped) {
    notes.push(
      `Zabbix will skip the run of ${describeTime(skipped.from, zone)}, as its server's clock (${serverZone}) changes; cover that one with a one-time window.`,
    );
  }
  return notes;
}

export function recurringWindow(
  input: RecurringInput,
  now: number,
  userZone: string,
  serverZone: string,
): Recurring {
  const wanted = wantedRuns(input, now, userZone);
  const { repeat, zone, clock, length } = wanted;
  const periods = recurringPeriods(wanted, serverZone);
  const range = {
    from: wanted.runs[0].from,
    to: ceilEnd(Math.max(wanted.ends, wanted.runs.at(-1)?.to ?? 0)),
  };
  const schedule = {
    active_since: String(range.from),
    active_till: String(range.to),
    timeperiods: periods ?? listedPeriods(wanted),
  };
  const runs = occurrences(schedule, range, serverZone);
  const notes = clockChangeNotes(wanted, runs, serverZone);
  if (!periods)
    notes.push(
      "Zabbix has no rule for this on its server's calendar, so each run is listed as a one-time period.",
    );
  if (repeat.kind === "day of month" && repeat.days.some((day) => day > SHORTEST_MONTH))
    notes.push("A month without that day has no run; 'last day' runs in every month.");
  if (input.ends === undefined) notes.push("It recurs for a year; 'ends' sets another last day.");
  const words = `${describeRepeat(repeat)} at ${clockText(clock)} ${zone} for ${formatDuration(length)}`;
  return { schedule, words, zone, runs, notes };
}
