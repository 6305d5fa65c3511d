// The triggers whose problems count as a host being down, and which of them cannot fire.
import { unique, uniqueBy } from "../../core/collections.ts";
import { DEPENDENT_ITEM, ENABLED } from "../../domain/codes.ts";
import type { Break } from "../../domain/watch/facts.ts";
import { NOT_SUPPORTED } from "../../domain/watch/item-types.ts";
import { allRows, ROWS_PER_CALL, rowsById, rowsOfHosts } from "../../zabbix/bulk.ts";
import type { Row } from "../../zabbix/client/rows.ts";
import type { Context } from "../../zabbix/context.ts";
import type { Scope } from "../../zabbix/lookups.ts";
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
const SIGNS = { output: ITEM_FIELDS, ...STEPS, selectTriggers: TRIGGER_FIELDS } as const;
const TRIGGERS = { output: TRIGGER_FIELDS, selectItems: ITEM_FIELDS } as const;

type Item = Witness & Record<(typeof ITEM_FIELDS)[number], string>;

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
  /** Those that count only because they tell of a lost host, each with just its life signs. */
  ofLoss: CountedTrigger[];
  /** The enabled life signs. */
  signs: Witness[];
}

const isEnabled = ({ status }: { status: string }): boolean => status === ENABLED;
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

function lossTriggers(signs: Row<typeof SIGNS>[], severities: number[]): CountedTrigger[] {
  const found = new Map<string, CountedTrigger>();
  for (const sign of signs) {
    for (const trigger of sign.triggers) {
      if (severities.includes(Number(trigger.priority))) continue;
      found.getOrInsert(trigger.triggerid, { ...trigger, items: [] }).items.push(sign);
    }
  }
  return [...found.values()];
}

export async function readCounted(
  context: Context,
  scope: Scope,
  hostids: Promise<string[]>,
  { severities, countsLoss }: Terms,
): Promise<Counted> {
  const readSigns = (key_: string[], lane: string) =>
    allRows(context, "item", { ...scope, templated: false, filter: { key_ } }, SIGNS, lane);
  const [severe, found, pings, monitored] = await Promise.all([
    readSevere(context, scope, hostids, severities),
    readSigns(LIFE_SIGNS, "life signs"),
    readSigns([AGENT_PING], "triggers"),
    hostids.then((ids) => new Set(ids)),
  ]);
  const signs = [...found, ...pings].filter(({ hostid }) => monitored.has(hostid));
  const withSteps = new Map<string, Item>(signs.map((sign) => [sign.itemid, sign]));
  return {
    severe: severe.map((trigger) => ({
      ...trigger,
      items: trigger.items.map((item) => withSteps.get(item.itemid) ?? item),
    })),
    ofLoss: countsLoss ? lossTriggers(signs, severities) : [],
    signs: signs.filter(isEnabled),
  };
}

/** By trigger id, why each of some live triggers that cannot fire cannot. */
export async function readFaults(
  context: Context,
  triggers: CountedTrigger[],
): Promise<Map<string, Break>> {
  const mastersOf = ({ items }: CountedTrigger): string[] =>
    items.filter(({ type }) => type === DEPENDENT_ITEM).map((item) => item.master_itemid);
  const masters = await rowsById(context, "item", unique(triggers.flatMap(mastersOf)), {
    output: ["itemid", "status", "state"],
  });
  const broken = masters.filter((master) => !isEnabled(master) || isMarked(master));
  const off = new Set(broken.map(({ itemid }) => itemid));
  const isSuspect = (trigger: CountedTrigger): boolean =>
    isMarked(trigger) ||
    trigger.items.some(isMarked) ||
    mastersOf(trigger).some((itemid) => off.has(itemid));
  const triggerids = triggers.filter(isSuspect).map(({ triggerid }) => triggerid);
  return readTriggerFaults(context, triggerids);
}
