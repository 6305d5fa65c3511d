// How long, and on which hosts, a maintenance window or a suppression keeps alerts quiet.
import { isRecord, unique } from "../../core/collections.ts";
import { invalid } from "../../core/errors.ts";
import { HOUR } from "../../domain/calendar.ts";
import type { ApiCall } from "../../domain/change.ts";
import { NO_DATA_COLLECTION } from "../../domain/codes.ts";
import { ONCE, occurrences, type Schedule, type TimePeriod } from "../../domain/periods.ts";
import { type Window, zabbixSeconds } from "../../domain/time.ts";
import type { Reader } from "../../zabbix/client/reader.ts";
import type { Context } from "../../zabbix/context.ts";
import { isWithinGroup } from "../../zabbix/lookups.ts";
import { TAG_OPERATOR } from "../../zabbix/maintenance.ts";
import { listOnce } from "../../zabbix/once.ts";
import { type Fields, rowsOf, verbOf } from "../methods.ts";
import { type Problem, problemsWhere, unlessUnreadable } from "./hidden-problems.ts";
import { hostidsWhere, idsUnder, subjectIds } from "./reach.ts";

/** A shorter pause between two runs does not end a silence. */
const SHORTEST_BREAK = HOUR;
/** Zabbix keeps times in 32 bits. */
export const LAST_TIME = 2 ** 31 - 1;
const SUPPRESS = 32;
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

export function longestSilence(runs: Window[]): number {
  let [longest, start, end] = [0, 0, Number.NEGATIVE_INFINITY];
  for (const { from, to } of runs) {
    if (from - end >= SHORTEST_BREAK) start = from;
    end = to;
    longest = Math.max(longest, end - start);
  }
  return longest;
}

/** Whether an update leaves the window covering nothing that it did not cover before. */
function onlyShortens(update: Fields, before: Window[], after: Window[]): boolean {
  const fields = Object.keys(update).filter((field) => update[field] !== undefined);
  if (!fields.every((field) => LABELS.includes(field) || TIMES.includes(field))) return false;
  return after.every((run) => before.some(({ from, to }) => from <= run.from && run.to <= to));
}

const readGroups = (zabbix: Reader) =>
  listOnce<{ groupid: string; name: string }>(zabbix, "hostgroup", { output: ["groupid", "name"] });

/** The `hostids` and `groupids` conditions that together select what a window covers. */
async function scopesOf(zabbix: Reader, window: Fields) {
  const hostids = idsUnder(window.hosts ?? window.hostids, "hostid");
  const named = idsUnder(window.groups ?? window.groupids ?? window.hostgroups, "groupid");
  const all = named.length > 0 ? await readGroups(zabbix) : [];
  const parents = all.filter(({ groupid }) => named.includes(groupid));
  const within = all.filter(({ name }) => parents.some((own) => isWithinGroup(name, own.name)));
  return { hostids, groupids: within.map(({ groupid }) => groupid) };
}

async function coveredBy(zabbix: Reader, window: Fields): Promise<string[]> {
  const { hostids, groupids } = await scopesOf(zabbix, window);
  const triggerids = idsUnder(window.triggers, "triggerid");
  const indirect = await Promise.all([
    groupids.length > 0 ? hostidsWhere(zabbix, { groupids }) : [],
    triggerids.length > 0 ? hostidsWhere(zabbix, { triggerids }) : [],
  ]);
  return unique([...hostids, ...indirect.flat()]);
}

async function suppressedBy(zabbix: Reader, window: Fields): Promise<Problem[]> {
  const tags = rowsOf(window.tags)
    .filter(isRecord)
    .map(({ tag, value = "", operator = TAG_OPERATOR.contains }) => ({
      tag,
      value,
      operator: `${operator}`,
    }));
  const isFilterable = tags.every(({ operator }) => operator in PROBLEM_TAG_OPERATORS);
  const narrowing = isFilterable && {
    tags: tags.map((tag) => ({ ...tag, operator: PROBLEM_TAG_OPERATORS[tag.operator] })),
    evaltype: Number(window.tags_evaltype ?? 0),
  };
  const scopes = Object.entries(await scopesOf(zabbix, window)).filter(([, ids]) => ids.length > 0);
  const found = scopes.map(([name, ids]) =>
    problemsWhere(
      zabbix,
      { [name]: ids },
      { suppressed: false, ...(tags.length > 0 && narrowing) },
    ),
  );
  return (await Promise.all(found)).flat();
}

/** `row` is what the call says of the window; a deleted one has none. */
async function windowSilence(context: Context, old?: Fields, row?: Fields) {
  const { zabbix, now } = context;
  const next = { ...old, ...row };
  const runs = row ? runsOf(next, now) : [];
  const addsNothing =
    runs.length === 0 || (old && row && onlyShortens(row, runsOf(old, now), runs));
  const seconds = addsNothing ? 0 : longestSilence(runs);
  const stopsData = seconds > 0 && Number(next.maintenance_type) === Number(NO_DATA_COLLECTION);
  const startsSoon = seconds > 0 && (runs[0] as Window).from < now + HOUR;
  const [before, after, problems] = await Promise.all([
    coveredBy(zabbix, old ?? {}),
    coveredBy(zabbix, next),
    startsSoon ? unlessUnreadable(context, suppressedBy(zabbix, next)) : [],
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
  const rows = rowsOf(call.params).filter(isRecord);
  if (verbOf(call.method) === "create") {
    return Promise.all(rows.map((row) => windowSilence(context, undefined, row)));
  }
  const [windows] = await Promise.all([
    listOnce<Fields>(zabbix, "maintenance", {
      output: "extend",
      selectHosts: ["hostid"],
      selectHostGroups: ["groupid"],
      selectTimeperiods: "extend",
      selectTags: "extend",
      maintenanceids: subjectIds(call),
    }),
    // Read ahead, in case a window has groups.
    readGroups(zabbix).catch(() => []),
  ]);
  const updates = new Map(rows.map((row) => [String(row.maintenanceid), row]));
  return Promise.all(
    windows.map((old) => windowSilence(context, old, updates.get(String(old.maintenanceid)))),
  );
}

/** How long an `event.acknowledge` suppresses problems for. */
export function suppressionSeconds({ params }: ApiCall, now: number): number {
  const lengths = rowsOf(params)
    .filter(isRecord)
    .filter(({ action }) => Number(action) & SUPPRESS)
    .map(({ suppress_until }) => (Number(suppress_until) || Number.POSITIVE_INFINITY) - now);
  return Math.max(0, ...lengths);
}
