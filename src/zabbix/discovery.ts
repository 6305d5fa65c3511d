import { chunks } from "../core/collections.ts";
import { DISCOVERED, TEMPLATE } from "../domain/codes.ts";
import { deletesSooner, type Policy } from "../domain/lost-resources.ts";
import { LOST_RESOURCE_FIELDS } from "../gate/method-table.ts";
import type { Reader } from "./client/reader.ts";
import type { Row } from "./client/rows.ts";

export const RULE = {
  output: ["itemid", "name", "status", "templateid", ...LOST_RESOURCE_FIELDS],
  selectHosts: ["hostid", "host", "status"],
} as const;

export type Rule = Row<typeof RULE>;

export const isOnTemplate = ({ hosts }: Rule): boolean => hosts[0]?.status === TEMPLATE;

/** The copies of a template's rules, through every level of nested templates. */
async function heirsOf(zabbix: Reader, rules: Rule[]): Promise<Rule[]> {
  const templateid = rules.filter(isOnTemplate).map(({ itemid }) => itemid);
  if (templateid.length === 0) return [];
  const heirs = await zabbix.get("discoveryrule", { ...RULE, filter: { templateid } });
  return [...heirs, ...(await heirsOf(zabbix, heirs))];
}

interface Discovered {
  itemDiscovery: Partial<Record<"parent_itemid" | "status" | "ts_delete" | "ts_disable", string>>;
}

const HOSTS_PER_READ = 100;

/** For each lost item of these rules, the id of its rule. */
async function lostByRule(zabbix: Reader, rules: Rule[]): Promise<string[]> {
  const [prototypes, items] = await Promise.all([
    zabbix.list<{ itemid: string; discoveryRule: { itemid: string } }>("itemprototype", {
      output: ["itemid"],
      discoveryids: rules.map(({ itemid }) => itemid),
      selectDiscoveryRule: ["itemid"],
    }),
    zabbix.list<Discovered>("item", {
      output: ["itemid"],
      hostids: rules.map(({ hosts }) => hosts[0]?.hostid),
      filter: { flags: DISCOVERED },
      selectItemDiscovery: ["parent_itemid", "status", "ts_delete", "ts_disable"],
    }),
  ]);
  const ruleOf = new Map(
    prototypes.map(({ itemid, discoveryRule }) => [itemid, discoveryRule.itemid]),
  );
  return items
    .map(({ itemDiscovery }) => itemDiscovery)
    .filter(
      ({ status, ts_delete, ts_disable }) =>
        status === "1" || Number(ts_delete) > 0 || Number(ts_disable) > 0,
    )
    .flatMap(({ parent_itemid = "" }) => ruleOf.get(parent_itemid) ?? []);
}

export interface Reach {
  /** The rules on hosts that a change to this one ends up in. */
  onHosts: Rule[];
  heirs: Rule[];
  /** The id of the rule behind each lost item. */
  lost: string[];
}

export async function reachOf(zabbix: Reader, rule: Rule): Promise<Reach> {
  const heirs = await heirsOf(zabbix, [rule]);
  const onHosts = [rule, ...heirs].filter((candidate) => !isOnTemplate(candidate));
  const lost: string[] = [];
  // In turn, since the items of thousands of hosts would not fit the frontend's memory together.
  for (const part of chunks(onHosts, HOSTS_PER_READ))
    lost.push(...(await lostByRule(zabbix, part)));
  return { onHosts, heirs, lost };
}

/** Whether `discoveryrule.update` with these rows would bring forward the deletion of items that are lost now. */
export async function erasesLostItems(
  zabbix: Reader,
  updates: Record<string, unknown>[],
): Promise<boolean> {
  const rules = await zabbix.get("discoveryrule", {
    ...RULE,
    itemids: updates.map(({ itemid }) => itemid),
  });
  const seesEverything = await zabbix.seesEverything();
  const verdicts = rules.map(async (rule) => {
    const next: Policy = { ...rule, ...updates.find(({ itemid }) => itemid === rule.itemid) };
    if (!isOnTemplate(rule) && !deletesSooner(rule, next)) return false;
    // Hosts that the token cannot see inherit the change too, and may have lost items.
    if (isOnTemplate(rule) && !seesEverything && deletesSooner(rule, next)) return true;
    const { onHosts, lost } = await reachOf(zabbix, rule);
    const affected = new Set(lost);
    return onHosts.some((own) => affected.has(own.itemid) && deletesSooner(own, next));
  });
  return (await Promise.all(verdicts)).includes(true);
}
