// When a new window is in effect, once or again and again, and how its plan says so.
import { invalid } from "../../../core/errors.ts";
import { MINUTE, toWall, WEEKDAYS, weekdayOf } from "../../../domain/calendar.ts";
import { isSame } from "../../../domain/change.ts";
import {
  describeTime,
  oneTimePeriod,
  SHORTEST_PERIOD,
  type WindowInput,
  wantedWindow,
  writablePeriod,
} from "../../../domain/maintenance-window.ts";
import { recurs, type Schedule } from "../../../domain/schedules.ts";
import { formatDuration, rfc3339, type Window } from "../../../domain/time.ts";
import { recurringWindow } from "./recurring.ts";

const RUNS_SHOWN = 3;
const RETRY_SPAN = 15 * MINUTE;

export interface TimingInput extends WindowInput {
  repeat?: string;
  ends?: string;
}

export interface Timing {
  /** From the start of the first run to the end of the last. */
  range: Window;
  schedule: Schedule;
  /** Tells it from other windows of the same hosts, in its name. */
  label: string;
  /** The plan's summary, given what it covers. */
  summary(covered: string): string;
  /** Its lines among the plan's changes. */
  shown: Record<string, string | string[]>;
  notes: (string | false)[];
  /** Whether a window is what the same request, made moments ago, left. */
  isRetryOf(earlier: Schedule): boolean;
}

interface Clocks {
  now: number;
  zone: string;
  serverZone?: string;
}

function once(input: WindowInput, { now, zone }: Clocks): Timing {
  const wanted = wantedWindow(input, now, zone);
  const { from, to } = wanted;
  const length = formatDuration(wanted.length);
  const isNear = (earlier: number, later: number): boolean =>
    earlier <= later && later - earlier <= RETRY_SPAN;
  return {
    range: { from, to },
    schedule: {
      active_since: String(from),
      active_till: String(to),
      timeperiods: [oneTimePeriod(wanted)],
    },
    label: `${length} from ${describeTime(from, "UTC")}`,
    summary: (covered) =>
      `Create maintenance for ${length} on ${covered}, ${describeTime(from, zone)} to ${describeTime(to, zone)}`,
    shown: { from: rfc3339(from), until: rfc3339(to) },
    notes: [wanted.length < SHORTEST_PERIOD && "Zabbix's shortest window is 5 minutes."],
    isRetryOf(earlier) {
      const [since, till] = [Number(earlier.active_since), Number(earlier.active_till)];
      const isWhole = earlier.timeperiods.some(
        ({ start_date, period }) => Number(start_date) === since && Number(period) === till - since,
      );
      return isWhole && !recurs(earlier) && till > now && isNear(since, from) && isNear(till, to);
    },
  };
}

function describeRun({ from }: Window, zone: string): string {
  const weekday = WEEKDAYS[weekdayOf(toWall(from, zone)) - 1];
  return `${weekday?.slice(0, 3)} ${describeTime(from, zone)}`;
}

function recurring(input: TimingInput & { repeat: string }, clocks: Clocks): Timing {
  const serverZone = clocks.serverZone ?? clocks.zone;
  const { schedule, words, zone, runs, notes } = recurringWindow(
    input,
    clocks.now,
    clocks.zone,
    serverZone,
  );
  const range = { from: Number(schedule.active_since), to: Number(schedule.active_till) };
  const essentials = ({ active_since, active_till, timeperiods }: Schedule): object => ({
    active_since,
    active_till,
    timeperiods: timeperiods.map(writablePeriod),
  });
  return {
    range,
    schedule,
    label: words,
    summary: (covered) =>
      `Create maintenance on ${covered}: ${words}, until ${describeTime(range.to, zone)}`,
    shown: {
      schedule: words,
      next_runs: runs.slice(0, RUNS_SHOWN).map((run) => describeRun(run, zone)),
      from: rfc3339(range.from),
      until: rfc3339(range.to),
    },
    notes: [
      !clocks.serverZone &&
        recurs(schedule) &&
        `Zabbix repeats it by its server's clock, whose zone it does not reveal; ${serverZone} is assumed. ` +
          "If the server is elsewhere, set the profile's 'timezone' and plan again.",
      ...notes,
    ],
    isRetryOf: (earlier) => isSame(essentials(earlier), essentials(schedule)),
  };
}

export function timingOf(input: TimingInput, clocks: Clocks): Timing {
  const { repeat } = input;
  if (repeat !== undefined) return recurring({ ...input, repeat }, clocks);
  if (input.ends === undefined) return once(input, clocks);
  throw invalid("'ends' is the last day of a recurring window", "add 'repeat', or use 'until'");
}
