// How long, and on which hosts, a maintenance window or a suppression keeps alerts quiet.
import { unique } from "../../core/collections.ts";
import { invalid } from "../../core/errors.ts";
import { HOUR } from "../../domain/calendar.ts";
import type { ApiCall } from "../../domain/change.ts";
import { NO_DATA_COLLECTION, UPDATE_BITS } from "../../domain/codes.ts";
import { ONCE, occurrences, type Schedule, type TimePeriod } from "../../domain/schedules.ts";
import { LAST_TIME, type Window, zabbixSeconds } from "../../domain/time.ts";
import type { Reader } from "../../zabbix/client/reader.ts";
import type { Context } from "../../zabbix/context.ts";
import { isWithinGroup } from "../../zabbix/lookups.ts";
import { MAINTENANCE_QUERY, type Maintenance, TAG_OPERATOR } from "../../zabbix/maintenance.ts";
import { listOnce } from "../../zabbix/once.ts";
import { allGroups } from "../../zabbix/write-targets.ts";
import { KnownRows } from "../known-rows.ts";
import { type Fields, recordsOf, rowsOf, verbOf } from "../methods.ts";
import {
  type Problem,
  problemsWhere,
  rareProblemsWhere,
  unlessUnreadable,
} from "./hidden-problems.ts";
import { hostidsWhere, idsUnder, subjectIds } from "./reach.ts";

/** A shorter pause between two runs does not end a silence. */
const SHORTEST_BREAK = HOUR;
/** `problem.get` numbers "equals" and "contains" otherwise than a window's tags do. */
const PROBLEM_TAG_OPERATORS: Record<string, number> = {
  [TAG_OPERATOR.equals]: 1,
  [TAG_OPERATOR.contains]: 0,
};
const TIMES = ["active_since", "active_till", "timeperiods"];
const LABELS = ["maintenanceid", "name", "description"];

export interface Silence {
  /** The hosts that the window covers, before or after. */
  hostids: string[];
  stoppedHostids: string[];
  silenceSeconds: number;
  noDataSeconds: number;
  /** Open problems that it is about to suppress. */
  problems: Problem[];
}

/** A period that is not understood could last any time, so it is refused. */
function periodNumber([field, value]: [string, unknown]): [string, string] {
  const number = typeof value === "object" ? undefined : zabbixSeconds(String(value));
  if (number !== undefined) return [field, String(number)];
  throw invalid(
    `'${field}' in 'timeperiods' is not a number`,
    'give a list such as [{"timeperiod_type":0,"start_date":1800000000,"period":3600}]',
  );
}

/** A call's periods, with the defaults that Zabbix fills in and its numbers as text. */
export function periodsOf(timeperiods: unknown, now: number): TimePeriod[] {
  const defaults = { timeperiod_type: ONCE, period: HOUR, start_date: now };
  return rowsOf(timeperiods).map((period) => {
    const given = Object.entries(period ?? {}).filter(([, value]) => value !== undefined);
    return Object.fromEntries(
      [...Object.entries(defaults), ...given].map(periodNumber),
    ) as unknown as TimePeriod;
  });
}

const scheduleOf = (window: Fields, now: number): Schedule => ({
  active_since: String(Number(window.active_since) || 0),
  active_till: String(Math.min(Number(window.active_till) || 0, LAST_TIME)),
  timeperiods: periodsOf(window.timeperiods, now),
});

/** The runs from now on. An hour's shift with the server's zone changes no length that matters. */
function runsOf(window: Fields, now: number): Window[] {
  const schedule = scheduleOf(window, now);
  const ahead = { from: now, to: Number(schedule.active_till) };
  if (ahead.to <= now) return [];
  const runs = occurrences(schedule, ahead, "UTC");
  return runs.map(({ from, to }) => ({ from: Math.max(from, now), to }));
}

function longestSilence(runs: Window[]): number {
  let [longest, start, end] = [0, 0, Number.NEGATIVE_INFINITY];
  for (const { from, to } of runs) {
    if (from - end >= SHORTEST_BREAK) start = from;
    end = to;
    longest = Math.max(longest, end - start);
  }
  return longest;
}

const onlyRetimes = (update: Fields): boolean =>
  Object.keys(update).every(
    (field) => update[field] === undefined || LABELS.includes(field) || TIMES.includes(field),
  );

const liesWithin = (runs: Window[], others: Window[]): boolean =>
  runs.every((run) => others.some(({ from, to }) => from <= run.from && run.to <= to));

const knownWindows = new KnownRows<Maintenance>();

/** A planner that finds its windows with this saves the gate a round trip. */
export async function readWindows(zabbix: Reader, where: object): Promise<Maintenance[]> {
  const windows = await listOnce<Maintenance>(zabbix, "maintenance", {
    ...MAINTENANCE_QUERY,
    ...where,
  });
  knownWindows.note(zabbix, "maintenance", "maintenanceid", windows);
  return windows;
}

/** In case a window that is being read has groups. */
export function foreseeGroups(zabbix: Reader): void {
  allGroups(zabbix).catch(() => {});
}

/** The `hostids` and `groupids` conditions that together select what a window covers. */
async function scopesOf(zabbix: Reader, window: Fields) {
  const hostids = idsUnder(window.hosts ?? window.hostids, "hostid");
  const named = idsUnder(window.groups ?? window.groupids ?? window.hostgroups, "groupid");
  const all = named.length > 0 ? await allGroups(zabbix) : [];
  const parents = all.filter(({ groupid }) => named.includes(groupid));
  const within = all.filter(({ name }) => parents.some((own) => isWithinGroup(name, own.name)));
  return { hostids, groupids: within.map(({ groupid }) => groupid) };
}

export async function hostsCoveredBy(zabbix: Reader, window: Fields): Promise<string[]> {
  const { hostids, groupids } = await scopesOf(zabbix, window);
  const triggerids = idsUnder(window.triggers, "triggerid");
  const indirect = await Promise.all([
    groupids.length > 0 ? hostidsWhere(zabbix, { groupids }) : [],
    triggerids.length > 0 ? hostidsWhere(zabbix, { triggerids }) : [],
  ]);
  return unique([...hostids, ...indirect.flat()]);
}

/** A window that `isRunning` has suppressed most of its problems already. */
async function suppressedBy(zabbix: Reader, window: Fields, isRunning: boolean) {
  const tags = recordsOf(window.tags).map(
    ({ tag, value = "", operator = TAG_OPERATOR.contains }) => ({
      tag,
      value,
      operator: `${operator}`,
    }),
  );
  const isFilterable = tags.every(({ operator }) => operator in PROBLEM_TAG_OPERATORS);
  const narrowing = isFilterable && {
    tags: tags.map((tag) => ({ ...tag, operator: PROBLEM_TAG_OPERATORS[tag.operator] })),
    evaltype: Number(window.tags_evaltype ?? 0),
  };
  const scopes = Object.entries(await scopesOf(zabbix, window)).filter(([, ids]) => ids.length > 0);
  const read = isRunning ? rareProblemsWhere : problemsWhere;
  const found = scopes.map(([name, ids]) =>
    read(zabbix, { [name]: ids }, { suppressed: false, ...(tags.length > 0 && narrowing) }),
  );
  return (await Promise.all(found)).flat();
}

/** `row` is what the call says of the window; a deleted one has none. */
async function windowSilence(context: Context, old?: Fields, row?: Fields) {
  const { zabbix, now } = context;
  const next = { ...old, ...row };
  const runs = row ? runsOf(next, now) : [];
  // Earlier runs count only if they covered the same things.
  const earlier = old && row && onlyRetimes(row) ? runsOf(old, now) : [];
  const seconds = liesWithin(runs, earlier) ? 0 : longestSilence(runs);
  const isRunning = earlier[0]?.from === now;
  const stopsData = seconds > 0 && Number(next.maintenance_type) === Number(NO_DATA_COLLECTION);
  const startsSoon = seconds > 0 && (runs[0] as Window).from < now + HOUR;
  const [before, after, problems] = await Promise.all([
    hostsCoveredBy(zabbix, old ?? {}),
    hostsCoveredBy(zabbix, next),
    startsSoon ? unlessUnreadable(context, suppressedBy(zabbix, next, isRunning)) : [],
  ]);
  return {
    hostids: unique([...before, ...after]),
    stoppedHostids: stopsData ? after : [],
    silenceSeconds: seconds,
    noDataSeconds: stopsData ? seconds : 0,
    problems,
  };
}

export async function maintenanceSilences(context: Context, call: ApiCall): Promise<Silence[]> {
  const { zabbix } = context;
  const rows = recordsOf(call.params);
  if (verbOf(call.method) === "create") {
    return Promise.all(rows.map((row) => windowSilence(context, undefined, row)));
  }
  const maintenanceids = subjectIds(call);
  foreseeGroups(zabbix);
  const windows =
    knownWindows.withIds(zabbix, "maintenance", maintenanceids) ??
    (await readWindows(zabbix, { maintenanceids }));
  const updates = new Map(rows.map((row) => [String(row.maintenanceid), row]));
  return Promise.all(
    windows.map((old) => windowSilence(context, { ...old }, updates.get(old.maintenanceid))),
  );
}

/** How long an `event.acknowledge` suppresses problems for. */
export function suppressionSeconds({ params }: ApiCall, now: number): number {
  const lengths = recordsOf(params)
    .filter(({ action }) => Number(action) & UPDATE_BITS.suppress)
    .map(({ suppress_until }) => (Number(suppress_until) || Number.POSITIVE_INFINITY) - now);
  return Math.max(0, ...lengths);
}
