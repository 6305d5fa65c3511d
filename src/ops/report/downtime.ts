// Which problems count as a host being down, and which hosts could have had one.
import { indexBy, plural, unique } from "../../core/collections.ts";
import type { Window } from "../../domain/time.ts";
import type { Break } from "../../domain/watch/facts.ts";
import { rowsById, UNHURRIED } from "../../zabbix/bulk.ts";
import { completeRows } from "../../zabbix/client/reader.ts";
import type { Context } from "../../zabbix/context.ts";
import { type Scope, tagFilter } from "../../zabbix/lookups.ts";
import {
  overlapping,
  type ProblemPeriod,
  problemPeriods,
  recoveriesDuring,
} from "../../zabbix/outages.ts";
import {
  type Counted,
  type CountedTrigger,
  hostidsOf,
  isLive,
  readFaults,
  type Terms,
  triggersById,
} from "./counted-triggers.ts";

const AVAILABILITY_TAG = "scope=availability";

export interface HostDowntime {
  problems: ProblemPeriod[];
  /** How many enabled triggers would count it as down. */
  triggers: number;
  /** Why each of those that cannot fire cannot, the most severe first. */
  faults: Break[];
}

const triggerIds = (problems: ProblemPeriod[]): string[] =>
  unique(problems.map(({ objectid }) => objectid));

function byHost<Entry>(entries: Entry[], hostsOf: (entry: Entry) => string[]) {
  const found = new Map<string, Entry[]>();
  for (const entry of entries)
    for (const hostid of hostsOf(entry)) found.getOrInsert(hostid, []).push(entry);
  return found;
}

/**
 * Nothing will ever close the open problem of a disabled trigger or item, so it says nothing about
 * uptime.
 */
async function withoutStuck(context: Context, problems: ProblemPeriod[]): Promise<ProblemPeriod[]> {
  const open = triggerIds(problems.filter(({ to }) => to === undefined));
  const query = { output: ["triggerid"], monitored: true } as const;
  const live = indexBy(await rowsById(context, "trigger", open, query), "triggerid");
  const counted = problems.filter(({ to, objectid }) => to !== undefined || live.has(objectid));
  if (counted.length < problems.length) {
    const stuck = plural(problems.length - counted.length, "open problem");
    context.warn(`Not counted: ${stuck} of disabled hosts, triggers or items.`);
  }
  return counted;
}

/** By host id. A problem's severity can have been changed, so its trigger may not be at hand. */
async function problemsByHost(context: Context, all: ProblemPeriod[], atHand: CountedTrigger[]) {
  const [problems, triggers] = await Promise.all([
    withoutStuck(context, all),
    completeRows("triggerid", triggerIds(all), atHand, (ids) => triggersById(context, ids)),
  ]);
  return byHost(problems, ({ objectid }) => {
    const trigger = triggers.get(objectid);
    return trigger ? hostidsOf(trigger) : [];
  });
}

/** A service that is down below the severity that counts must not pass unremarked. */
async function warnOfMilder(context: Context, where: object, counted: Promise<ProblemPeriod[]>) {
  const query = { output: ["eventid"], ...where, tags: tagFilter([AVAILABILITY_TAG]) } as const;
  const [events, losses] = await Promise.all([
    context.optional("milder problems", context.zabbix.get("event", query, { lane: UNHURRIED })),
    counted,
  ]);
  const known = new Set(losses.map(({ eventid }) => eventid));
  const count = events?.filter(({ eventid }) => !known.has(eventid)).length;
  if (!count) return;
  const problems = plural(count, "problem");
  context.warn(`Below this severity, and not counted: ${problems} tagged ${AVAILABILITY_TAG}.`);
}

async function readProblems(
  context: Context,
  { scope, counting }: Subjects,
  window: Window,
  { severities }: Terms,
): Promise<ProblemPeriod[]> {
  const milder = Array.from({ length: Math.min(...severities) }, (_, level) => level);
  const recoveries = recoveriesDuring(context, scope, window);
  const losing = counting.then(({ ofLoss }) => {
    if (ofLoss.length === 0) return [];
    const objectids = ofLoss.map(({ triggerid }) => triggerid);
    return problemPeriods(context, { objectids, severities: milder }, window, recoveries);
  });
  const [severe, losses] = await Promise.all([
    problemPeriods(context, { ...scope, severities }, window, recoveries),
    losing,
    milder.length > 0 &&
      warnOfMilder(context, { ...scope, ...overlapping(window), severities: milder }, losing),
  ]);
  return [...severe, ...losses];
}

export interface Subjects {
  scope: Scope;
  counting: Promise<Counted>;
}

export async function readDowntime(
  context: Context,
  subjects: Subjects,
  window: Window,
  terms: Terms,
): Promise<(hostid: string) => HostDowntime> {
  const listing = subjects.counting.then(({ severe, ofLoss }) => [...severe, ...ofLoss]);
  const [triggers, problemsOf, faults] = await Promise.all([
    listing,
    Promise.all([readProblems(context, subjects, window, terms), listing]).then((found) =>
      problemsByHost(context, ...found),
    ),
    listing.then((all) =>
      context.optional("which triggers cannot fire", readFaults(context, all.filter(isLive))),
    ),
  ]);
  const worstFirst = triggers
    .filter(isLive)
    .sort((a, b) => Number(b.priority) - Number(a.priority));
  const triggersOf = byHost(worstFirst, hostidsOf);
  return (hostid) => {
    const own = triggersOf.get(hostid) ?? [];
    return {
      problems: problemsOf.get(hostid) ?? [],
      triggers: own.length,
      faults: own.flatMap(({ triggerid }) => faults?.get(triggerid) ?? []),
    };
  };
}
