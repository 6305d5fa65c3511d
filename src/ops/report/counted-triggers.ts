// The triggers whose problems count as a host being down, and which of them cannot fire.
import { unique, uniqueBy } from "../../core/collections.ts";
import { DISABLED, isEnabled } from "../../domain/codes.ts";
import type { Break } from "../../domain/watch/facts.ts";
import { masterOf, NOT_SUPPORTED } from "../../domain/watch/item-types.ts";
import { allRows, ROWS_PER_CALL, rowsById, rowsOfHosts } from "../../zabbix/bulk.ts";
import type { Row } from "../../zabbix/client/rows.ts";
import type { Context } from "../../zabbix/context.ts";
import type { Scope } from "../../zabbix/lookups.ts";
import { walkLinks } from "../../zabbix/walk.ts";
import { readTriggerFaults } from "../../zabbix/watch/estate.ts";
import { STEPS, WITNESS_FIELDS, type Witness } from "./witnesses.ts";

/**
 * The items by which Zabbix tells that a host is there. Stock templates rate losing one below High.
 */
const LIFE_SIGNS = [
  "zabbix[host,agent,available]",
  "zabbix[host,active_agent,available]",
  "zabbix[host,snmp,available]",
  "icmpping",
  "icmpping[]",
];
/** Stock hosts have this one as well, and the two lists are read side by side. */
const AGENT_PING = "agent.ping";
const ITEM_FIELDS = [...WITNESS_FIELDS, "status", "state", "master_itemid"] as const;
const TRIGGER_FIELDS = ["triggerid", "priority", "status", "state"] as const;
const SIGNS = {
  output: ITEM_FIELDS,
  ...STEPS,
  selectTriggers: [...TRIGGER_FIELDS, "expression", "recovery_expression"],
} as const;
const TRIGGERS = { output: TRIGGER_FIELDS, selectItems: ITEM_FIELDS } as const;
const MASTERS = { output: ["itemid", "type", "master_itemid", "status", "state"] } as const;
/** How a stored expression refers to a function of an item. */
const FUNCTION_ID = /\{\d+\}/g;

export type Item = Witness & Record<(typeof ITEM_FIELDS)[number], string>;

export interface Terms {
  severities: number[];
  /** Whether losing the host counts, at whatever severity. */
  countsLoss: boolean;
}

export interface CountedTrigger extends Record<(typeof TRIGGER_FIELDS)[number], string> {
  items: Item[];
}

export interface Counted {
  /** The enabled triggers of the severities that count. */
  severe: CountedTrigger[];
  /** Those that count only because they tell of a lost host. */
  ofLoss: CountedTrigger[];
  /** The enabled life signs. */
  signs: Witness[];
}

const isMarked = ({ state }: { state: string }): boolean => state === NOT_SUPPORTED;

/** One disabled item stops the whole trigger. */
export const isLive = (trigger: CountedTrigger): boolean =>
  isEnabled(trigger) && trigger.items.every(isEnabled);

export const hostidsOf = ({ items }: CountedTrigger): string[] =>
  unique(items.map(({ hostid }) => hostid));

export const triggersById = (context: Context, ids: string[]): Promise<CountedTrigger[]> =>
  rowsById(context, "trigger", ids, TRIGGERS);

async function readSevere(
  context: Context,
  scope: Scope,
  hostids: Promise<string[]>,
  severities: number[],
): Promise<CountedTrigger[]> {
  const where = { active: true, min_severity: Math.min(...severities) };
  const query = { ...TRIGGERS, ...scope, ...where, limit: ROWS_PER_CALL };
  const first = await context.zabbix.get("trigger", query, { lane: "triggers" });
  if (first.length < ROWS_PER_CALL) return first;
  const all = await rowsOfHosts(context, "trigger", await hostids, { ...TRIGGERS, ...where });
  return uniqueBy(all, "triggerid");
}

/** A trigger with one function reads only its life sign. The few others are read with their items. */
async function lossTriggers(
  context: Context,
  signs: Row<typeof SIGNS>[],
  severities: number[],
): Promise<CountedTrigger[]> {
  const simple: CountedTrigger[] = [];
  const compound = new Set<string>();
  for (const sign of signs) {
    for (const { expression, recovery_expression, ...trigger } of sign.triggers) {
      if (severities.includes(Number(trigger.priority))) continue;
      const functions = new Set(`${expression} ${recovery_expression}`.match(FUNCTION_ID));
      if (functions.size > 1) compound.add(trigger.triggerid);
      else simple.push({ ...trigger, items: [sign] });
    }
  }
  const query = { ...TRIGGERS, selectHosts: ["status"] } as const;
  const rows = await rowsById(context, "trigger", [...compound], query);
  // One disabled host stops the whole trigger.
  const others = rows.map(({ hosts, ...trigger }) =>
    hosts.every(isEnabled) ? trigger : { ...trigger, status: DISABLED },
  );
  return [...simple, ...others];
}

export async function readCounted(
  context: Context,
  scope: Scope,
  hostids: Promise<string[]>,
  { severities, countsLoss }: Terms,
): Promise<Counted> {
  const readSigns = (key_: string[], lane: string) =>
    allRows(context, "item", { ...scope, templated: false, filter: { key_ } }, SIGNS, lane);
  const signing = Promise.all([
    readSigns(LIFE_SIGNS, "life signs"),
    readSigns([AGENT_PING], "triggers"),
    hostids.then((ids) => new Set(ids)),
  ]).then(([found, pings, monitored]) =>
    [...found, ...pings].filter(({ hostid }) => monitored.has(hostid)),
  );
  const [severe, signs, ofLoss] = await Promise.all([
    readSevere(context, scope, hostids, severities),
    signing,
    countsLoss ? signing.then((found) => lossTriggers(context, found, severities)) : [],
  ]);
  const byId = new Map<string, Item>(signs.map((sign) => [sign.itemid, sign]));
  const withFullSigns = (trigger: CountedTrigger): CountedTrigger => ({
    ...trigger,
    items: trigger.items.map((item) => byId.get(item.itemid) ?? item),
  });
  return {
    severe: severe.map(withFullSigns),
    ofLoss: ofLoss.map(withFullSigns),
    signs: signs.filter(isEnabled),
  };
}

/** By trigger id, why each of some live triggers that cannot fire cannot. */
export async function readFaults(
  context: Context,
  triggers: CountedTrigger[],
): Promise<Map<string, Break>> {
  type Link = Row<typeof MASTERS>;
  const known = new Map<string, Link>();
  await walkLinks<"itemid", Link>(triggers.flatMap(({ items }) => items).flatMap(masterOf), {
    key: "itemid",
    known,
    read: (ids) => rowsById(context, "item", ids, MASTERS),
    next: masterOf,
  });
  const isBroken = (item: Link | undefined): boolean =>
    item !== undefined &&
    (!isEnabled(item) || isMarked(item) || masterOf(item).some((id) => isBroken(known.get(id))));
  const isSuspect = (trigger: CountedTrigger): boolean =>
    isMarked(trigger) || trigger.items.some(isBroken);
  const triggerids = triggers.filter(isSuspect).map(({ triggerid }) => triggerid);
  return readTriggerFaults(context, triggerids);
}
