// The one rule: without a person, only a change that can be taken back and whose reach is small.
import { plural } from "../core/collections.ts";
import { DAY, MINUTE } from "../domain/calendar.ts";
import { formatDuration } from "../domain/time.ts";

/** By the names of the profile's settings. */
export const DEFAULT_LIMITS = {
  max_changed_objects: 100,
  max_stopped_hosts: 10,
  max_no_data_days: 1,
  max_silence_days: 7,
};

export type Limits = typeof DEFAULT_LIMITS;

/** A window's start is rounded down to the minute, and its end up. */
const ROUNDING = 2 * MINUTE;

/** What a plan's calls would do. */
export interface Effects {
  /** Why it erases something, could redirect credentials or switches checks on. */
  harm?: string;
  /** Why it cannot be taken back. */
  lasting?: string;
  /** Whether it is only notes, closing problems or polling, which may last if they are few. */
  isExempt: boolean;
  hosts: number;
  objects: number;
  stoppedHosts: number;
  /** Whether it also reaches hosts that the token may not be shown. */
  hasUnseenHosts: boolean;
  silenceSeconds: number;
  noDataSeconds: number;
}

export interface Need {
  /** Completes "it needs a person, because". */
  reason: string;
  /** Whether `--apply` needs `--confirm`. A change that is only wide or long does not. */
  isGrave: boolean;
}

const UNSEEN = "hosts that this token may not read, and so cannot count";

const beyond = (limits: Limits, name: keyof Limits): string => `(${name} is ${limits[name]})`;

function lasts(seconds: number, days: number): string | undefined {
  if (seconds <= days * DAY + ROUNDING) return undefined;
  if (seconds === Number.POSITIVE_INFINITY) return "with no end";
  return `for ${formatDuration(Math.floor(seconds / MINUTE) * MINUTE)} on end`;
}

function width({ hosts, objects, hasUnseenHosts }: Effects, limits: Limits): string | undefined {
  if (Math.max(hosts, objects) > limits.max_changed_objects) {
    const touched = hosts >= objects ? plural(hosts, "host") : plural(objects, "object");
    return `it touches ${touched} ${beyond(limits, "max_changed_objects")}`;
  }
  return hasUnseenHosts ? `it may reach ${UNSEEN}` : undefined;
}

function stoppage(effects: Effects, limits: Limits): string | undefined {
  if (effects.stoppedHosts > limits.max_stopped_hosts) {
    const hosts = plural(effects.stoppedHosts, "host");
    return `it stops collection on ${hosts} ${beyond(limits, "max_stopped_hosts")}`;
  }
  const length = lasts(effects.noDataSeconds, limits.max_no_data_days);
  return length && `it collects no data ${length} ${beyond(limits, "max_no_data_days")}`;
}

function permanence(effects: Effects, limits: Limits): string | undefined {
  const { lasting, isExempt } = effects;
  if (lasting === undefined) return undefined;
  if (!isExempt) return `it cannot be undone: ${lasting}`;
  const wide = width(effects, limits);
  return wide && `${wide}, and cannot be undone: ${lasting}`;
}

function silence({ silenceSeconds }: Effects, limits: Limits): string | undefined {
  const length = lasts(silenceSeconds, limits.max_silence_days);
  return length && `it silences alerts ${length} ${beyond(limits, "max_silence_days")}`;
}

/** Why a change needs a person, if it does. */
export function needOf(effects: Effects, limits: Limits): Need | undefined {
  const grave = effects.harm ?? stoppage(effects, limits) ?? permanence(effects, limits);
  if (grave) return { reason: grave, isGrave: true };
  const reason = width(effects, limits) ?? silence(effects, limits);
  return reason === undefined ? undefined : { reason, isGrave: false };
}

/** An undo needs no more authority than its change did. */
export const needOfUndo = (own?: Need, original?: Need): Need | undefined =>
  own && original && { reason: own.reason, isGrave: own.isGrave && original.isGrave };
