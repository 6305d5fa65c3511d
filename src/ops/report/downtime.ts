// Which problems count as a host being down, and which hosts could have had one.
import { plural, unique } from "../../core/collections.ts";
import { ENABLED } from "../../domain/codes.ts";
import type { Window } from "../../domain/time.ts";
import type { Break } from "../../domain/watch/facts.ts";
import { allRows, inChunks, rowsById } from "../../zabbix/bulk.ts";
import type { Row } from "../../zabbix/client/rows.ts";
import type { Context } from "../../zabbix/context.ts";
import { type Scope, tagFilter } from "../../zabbix/lookups.ts";
import {
  hostsByTrigger,
  overlapping,
  type ProblemPeriod,
  problemPeriods,
} from "../../zabbix/outages.ts";
import { readTriggerFaults } from "../../zabbix/watch/estate.ts";
import { WITNESS_QUERY } from "./evidence.ts";

const HOSTS_PER_COUNT = 5000;
const AVAILABILITY_TAG = "scope=availability";
/**
 * The items by which Zabbix tells that a host is there. Stock templates rate losing one below High.
 */
const LIFE_SIGNS = [
  "zabbix[host,agent,available]",
  "zabbix[host,active_agent,available]",
  "zabbix[host,snmp,available]",
  "agent.ping",
  "icmpping",
  "icmpping[]",
];
const LIFE_SIGN_QUERY = {
  ...WITNESS_QUERY,
  selectTriggers: ["triggerid", "priority", "status"],
} as const;

export type LifeSign = Row<typeof LIFE_SIGN_QUERY> & {
  triggers: Record<"triggerid" | "priority" | "status", string>[];
};

export interface Terms {
  severities: number[];
  /** Whether losing the host counts, at whatever severity. */
  countsLoss: boolean;
}

export interface HostDowntime {
  problems: ProblemPeriod[];
  /** How many enabled triggers would count it as down. */
  triggers: number;
  /** Why each of those that cannot fire cannot. */
  faults: Break[];
}

export function readLifeSigns(context: Context, scope: Scope): Promise<LifeSign[]> {
  const where = { ...scope, monitored: true, filter: { key_: LIFE_SIGNS } };
  return allRows(context, "item", where, LIFE_SIGN_QUERY, "life signs") as Promise<LifeSign[]>;
}

/** The triggers that count only because they tell of a lost host. */
function lossTriggers(signs: LifeSign[], { severities, countsLoss }: Terms) {
  if (!countsLoss) return [];
  return signs.flatMap(({ hostid, triggers }) =>
    triggers
      .filter(({ priority }) => !severities.includes(Number(priority)))
      .map((trigger) => ({ ...trigger, hostid })),
  );
}

/**
 * Nothing will ever close the open problem of a disabled trigger or item, so it says nothing about
 * uptime.
 */
async function problemsByHost(context: Context, problems: ProblemPeriod[]) {
  const open = unique(
    problems.filter(({ to }) => to === undefined).map(({ objectid }) => objectid),
  );
  const [hosts, monitored] = await Promise.all([
    hostsByTrigger(context, problems),
    rowsById(context, "trigger", open, { output: ["triggerid"], monitored: true }),
  ]);
  const live = new Set(monitored.map(({ triggerid }) => triggerid));
  const counted = problems.filter(({ to, objectid }) => to !== undefined || live.has(objectid));
  return {
    stuck: problems.length - counted.length,
    owned: counted.flatMap((problem) =>
      (hosts.get(problem.objectid) ?? []).map(({ hostid }) => ({ hostid, problem })),
    ),
  };
}

/** By host id, the triggers of these severities that are enabled, as are their items. */
async function triggerCounts(context: Context, hostids: string[], severities: number[]) {
  const query = {
    monitored: true,
    filter: { priority: severities },
    countOutput: true,
    groupCount: true,
  };
  const counts = await inChunks(
    context,
    "trigger counts",
    hostids,
    HOSTS_PER_COUNT,
    (chunk, lane = "counts") =>
      context.zabbix.list<Record<"hostid" | "rowscount", string>>(
        "trigger",
        { ...query, hostids: chunk },
        { lane },
      ),
  );
  return new Map(counts.map(({ hostid, rowscount }) => [hostid, Number(rowscount)]));
}

/** A service that is down below the severity that counts must not pass unremarked. */
async function warnOfMilder(context: Context, where: object, counted: Promise<ProblemPeriod[]>) {
  const query = { output: ["eventid"], ...where, tags: tagFilter([AVAILABILITY_TAG]) } as const;
  const [events, losses] = await Promise.all([
    context.optional("milder problems", context.zabbix.get("event", query, { lane: "hosts" })),
    counted,
  ]);
  const known = new Set(losses.map(({ eventid }) => eventid));
  const count = events?.filter(({ eventid }) => !known.has(eventid)).length;
  if (!count) return;
  const problems = plural(count, "problem");
  context.warn(`Below this severity, and not counted: ${problems} tagged ${AVAILABILITY_TAG}.`);
}

export interface Subjects {
  scope: Scope;
  hostids: Promise<string[]>;
  signs: Promise<LifeSign[]>;
}

export async function readDowntime(
  context: Context,
  { scope, hostids, signs }: Subjects,
  window: Window,
  terms: Terms,
): Promise<(hostid: string) => HostDowntime> {
  const { severities } = terms;
  const milder = Array.from({ length: Math.min(...severities) }, (_, level) => level);
  const losing = signs.then((found) => lossTriggers(found, terms));
  const losses = losing.then((triggers) => {
    const objectids = unique(triggers.map(({ triggerid }) => triggerid));
    if (objectids.length === 0) return [];
    return problemPeriods(context, { objectids, severities: milder }, window);
  });
  const [severe, lost, counts, ofLoss, watch] = await Promise.all([
    problemPeriods(context, { ...scope, severities }, window).then((found) =>
      problemsByHost(context, found),
    ),
    losses.then((found) => problemsByHost(context, found)),
    hostids.then((ids) => triggerCounts(context, ids, severities)),
    losing,
    context.optional("which triggers cannot fire", readTriggerFaults(context, scope)),
    milder.length > 0 &&
      warnOfMilder(context, { ...scope, ...overlapping(window), severities: milder }, losses),
  ]);
  const stuck = severe.stuck + lost.stuck;
  if (stuck > 0)
    context.warn(
      `Not counted: ${plural(stuck, "open problem")} of disabled hosts, triggers or items.`,
    );

  const enabled = ofLoss.filter(({ status }) => status === ENABLED);
  const lossIds = new Set(enabled.map(({ triggerid }) => triggerid));
  const faults = [...(watch?.triggers.values() ?? [])]
    .filter(({ triggerid, level }) => severities.includes(level) || lossIds.has(triggerid))
    .sort((a, b) => b.level - a.level)
    .flatMap((trigger) => {
      const fault = watch?.ofTrigger(trigger.triggerid);
      // One whose own item is disabled is not among those counted.
      if (!fault || (fault.code === "item_disabled" && fault.link === "item")) return [];
      return watch?.hostsOf(trigger).map(({ hostid }) => ({ hostid, fault })) ?? [];
    });
  const byHost = <Entry extends { hostid: string }>(entries: Entry[]) =>
    Map.groupBy(entries, ({ hostid }) => hostid);
  const [problemsOf, lossesOf, faultsOf] = [
    byHost([...severe.owned, ...lost.owned]),
    byHost(enabled),
    byHost(faults),
  ];
  return (hostid) => ({
    problems: problemsOf.get(hostid)?.map(({ problem }) => problem) ?? [],
    triggers:
      (counts.get(hostid) ?? 0) +
      new Set(lossesOf.get(hostid)?.map(({ triggerid }) => triggerid)).size,
    faults: faultsOf.get(hostid)?.map(({ fault }) => fault) ?? [],
  });
}
