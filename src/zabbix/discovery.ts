// Discovery rules, their copies on hosts, and what those have lost.
import { chunks } from "../core/collections.ts";
import { DISCOVERED, TEMPLATE } from "../domain/codes.ts";
import { LOST_RESOURCE_FIELDS } from "../domain/lost-resources.ts";
import type { Reader } from "./client/reader.ts";
import type { Row } from "./client/rows.ts";
import { listOnce, once } from "./once.ts";

export const RULE = {
  output: ["itemid", "name", "key_", "status", "templateid", ...LOST_RESOURCE_FIELDS],
  selectHosts: ["hostid", "host", "status"],
} as const;

export type Rule = Row<typeof RULE>;

export const isOnTemplate = ({ hosts }: Rule): boolean => hosts[0]?.status === TEMPLATE;

/** `known` holds rules that the caller has just read. */
export const readRules = (zabbix: Reader, itemids: string[], known?: Rule[]): Promise<Rule[]> =>
  once(zabbix, ["rules", itemids], async () => {
    return known ?? zabbix.get("discoveryrule", { ...RULE, itemids });
  });

/** Sorts `candidates` into the copies of `originals`, their copies in turn, and so on. */
export function generations<Copy extends Record<string, unknown>>(
  key: string,
  originals: Copy[],
  candidates: Copy[],
): Copy[][] {
  const parents = new Set(originals.map((row) => row[key]));
  const copies = candidates.filter(({ templateid }) => parents.has(templateid));
  return copies.length > 0 ? [copies, ...generations(key, copies, candidates)] : [];
}

/**
 * The copies of a template's rule, by level of nesting. All keep its key, so one read finds them.
 */
async function heirsOf(zabbix: Reader, rule: Rule): Promise<Rule[][]> {
  if (!isOnTemplate(rule)) return [];
  const query = { ...RULE, filter: { key_: rule.key_ } };
  return generations("itemid", [rule], await listOnce<Rule>(zabbix, "discoveryrule", query));
}

type Marks = Partial<Record<"parent_itemid" | "status" | "ts_delete" | "ts_disable", string>>;
type OfRule = { discoveryRule: { itemid?: string } };

const MARKS = ["status", "ts_delete", "ts_disable"];
const LOST = "1";

const isLost = ({ status, ts_delete, ts_disable }: Marks): boolean =>
  status === LOST || Number(ts_delete) > 0 || Number(ts_disable) > 0;

export const hostidsOf = (rules: Rule[]): string[] =>
  rules.flatMap(({ hosts }) => hosts.map(({ hostid }) => hostid));

/** An item, host or trigger that its rule no longer discovers. */
export interface Lost {
  id: string;
  ruleid: string;
}

async function lostItemsOf(zabbix: Reader, rules: Rule[], lane?: string): Promise<Lost[]> {
  const discoveryids = rules.map(({ itemid }) => itemid);
  const [prototypes, items] = await Promise.all([
    zabbix.list<OfRule & { itemid: string }>(
      "itemprototype",
      { output: ["itemid"], discoveryids, selectDiscoveryRule: ["itemid"] },
      { lane },
    ),
    zabbix.list<{ itemid: string; itemDiscovery: Marks }>(
      "item",
      {
        output: ["itemid"],
        hostids: hostidsOf(rules),
        filter: { flags: DISCOVERED },
        selectItemDiscovery: ["parent_itemid", ...MARKS],
      },
      { lane },
    ),
  ]);
  const ruleOf = new Map(prototypes.map((own) => [own.itemid, own.discoveryRule.itemid]));
  return items.flatMap(({ itemid, itemDiscovery }) => {
    const ruleid = ruleOf.get(itemDiscovery.parent_itemid ?? "");
    return ruleid && isLost(itemDiscovery) ? { id: itemid, ruleid } : [];
  });
}

async function lostOf(zabbix: Reader, object: "host" | "trigger", rules: Rule[], lane?: string) {
  const [select, member, scope] =
    object === "host"
      ? ["selectHostDiscovery", "hostDiscovery", {}]
      : ["selectTriggerDiscovery", "triggerDiscovery", { hostids: hostidsOf(rules) }];
  const query = {
    output: [`${object}id`],
    filter: { flags: DISCOVERED },
    selectDiscoveryRule: ["itemid"],
    [select]: MARKS,
    ...scope,
  };
  const rows = await zabbix.list<OfRule & Record<string, Marks>>(object, query, { lane });
  const own = new Set<unknown>(rules.map(({ itemid }) => itemid));
  return rows
    .filter((row) => own.has(row.discoveryRule.itemid) && isLost(row[member] ?? {}))
    .map(
      (row): Lost => ({ id: String(row[`${object}id`]), ruleid: String(row.discoveryRule.itemid) }),
    );
}

/** The discovered items of thousands of hosts would not fit one PHP process's memory. */
const HOSTS_PER_READ = 250;

async function inParts(
  rules: Rule[],
  read: (part: Rule[], lane?: string) => Promise<Lost[]>,
): Promise<Lost[]> {
  const parts = chunks(rules, HOSTS_PER_READ);
  const found = parts.map((part, index) => read(part, index > 0 ? `lost ${index}` : undefined));
  return (await Promise.all(found)).flat();
}

export const lostTriggersOf = (zabbix: Reader, rules: Rule[]): Promise<Lost[]> =>
  inParts(rules, (part, lane) => lostOf(zabbix, "trigger", part, lane));

export interface Spread {
  /** The rule's copies, by level of nesting. */
  heirs: Rule[][];
  /** The rules on hosts that a change to this one ends up in. */
  onHosts: Rule[];
  lostItems: Lost[];
  lostHosts: Lost[];
  discoversHosts: boolean;
}

export const spreadOf = (zabbix: Reader, rule: Rule): Promise<Spread> =>
  once(zabbix, ["spread", rule.itemid], async () => {
    const heirs = await heirsOf(zabbix, rule);
    const onHosts = [rule, ...heirs.flat()].filter((candidate) => !isOnTemplate(candidate));
    const [lostItems, lostHosts, hostPrototypes] = await Promise.all([
      inParts(onHosts, (part, lane) => lostItemsOf(zabbix, part, lane)),
      lostOf(zabbix, "host", onHosts),
      zabbix.count("hostprototype", { discoveryids: [rule.itemid] }),
    ]);
    return {
      heirs,
      onHosts,
      lostItems,
      lostHosts,
      discoversHosts: hostPrototypes + lostHosts.length > 0,
    };
  });
