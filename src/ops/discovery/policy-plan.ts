// The plan for a change of lost-resource policy, whether it is asked for by name or by raw call.
import { abridge, indexBy, plural, unique, uniqueBy } from "../../core/collections.ts";
import {
  type ApiCall,
  type Draft,
  type FieldChange,
  isSame,
  NOTHING_TO_UNDO,
  pick,
  pin,
} from "../../domain/change.ts";
import {
  AT_ONCE,
  LOST_RESOURCE_FIELDS,
  NEVER,
  type Policy,
  policyUpdate,
  restoring,
} from "../../domain/lost-resources.ts";
import { reachOf } from "../../gate/effects/reach.ts";
import type { Reader } from "../../zabbix/client/reader.ts";
import type { Context } from "../../zabbix/context.ts";
import { isOnTemplate, RULE, type Rule, readRules, spreadOf } from "../../zabbix/discovery.ts";
import { probe, requireAll, requireWritable } from "../../zabbix/probes.ts";
import { fatesOf, ownerOf } from "./list.ts";

const updating = (params: object[]): ApiCall => ({ method: "discoveryrule.update", params });

async function planRule(zabbix: Reader, rule: Rule, asked: Partial<Policy>) {
  const hasModes = await zabbix.supports("lost-resource modes");
  const rowOf = (
    { itemid }: Rule,
    policy: Partial<Policy>,
  ): Partial<Policy> & { itemid: string } => ({
    itemid,
    ...(hasModes ? policy : pick(policy, ["lifetime"])),
  });
  const update = policyUpdate(rule, asked);
  const spread = await spreadOf(zabbix, rule);
  const byId = indexBy([rule, ...spread.heirs.flat()], "itemid");
  const differ = (a: Policy, b: Policy): boolean =>
    !isSame(restoring(a, update), restoring(b, update));
  const customised = spread.heirs.map((level) =>
    level.filter((heir) => differ(heir, byId.get(heir.templateid) as Rule)),
  );
  const next = { ...rule, ...update };
  const isIdle = !differ(rule, next) && customised.flat().length === 0;
  // From the template downwards, since each update overwrites the copies beneath it.
  const restore = [[rule], ...customised]
    .filter((level) => level.length > 0 && !isIdle)
    .map((level) => updating(level.map((own) => rowOf(own, restoring(own, update)))));
  return {
    ...spread,
    rule,
    next,
    row: rowOf(rule, update),
    customised: customised.flat(),
    restore,
  };
}

type Part = Awaited<ReturnType<typeof planRule>>;

function summaryOf({ rule, next }: Part): string {
  const { disable_lost, delete_lost } = fatesOf(next);
  const fates = `disable lost resources ${disable_lost} and delete them ${delete_lost}`;
  return `Have "${rule.name}" on ${ownerOf(rule)} ${fates}`;
}

const MODES = ["after the duration", "never", "immediately"];

const changesOf = ({ rule, row }: Part, isOneOfSeveral: boolean): FieldChange[] =>
  LOST_RESOURCE_FIELDS.filter((field) => field in row).map((field) => ({
    target: isOneOfSeveral ? `${rule.name} on ${ownerOf(rule)}` : undefined,
    field,
    before: rule[field],
    after: row[field],
    in_words: field.endsWith("_type")
      ? { before: MODES[Number(rule[field])] ?? null, after: MODES[Number(row[field])] ?? null }
      : undefined,
  }));

function notesOf(parts: Part[], isLimited: boolean): Draft["notes"] {
  const customised = parts.flatMap((part) => part.customised).map(ownerOf);
  const copies = plural(customised.length, "inherited copy", "inherited copies");
  return [
    "It takes effect when each rule next runs.",
    parts.some(({ row }) => row.lifetime_type === AT_ONCE || row.lifetime === "0") &&
      "Deleting an item or a host erases its history for good.",
    parts.some(({ row }) => row.enabled_lifetime_type === NEVER) &&
      "Items that discovery has already disabled stay disabled.",
    customised.length > 0 && `This overwrites the own policy of ${copies}: ${abridge(customised)}.`,
    isLimited && "The counts cover only the hosts that this token may read.",
  ];
}

/**
 * `asked` holds the fields to change by rule id, and `known` the rules if they are read already.
 */
export async function planLostResources(
  { zabbix }: Context,
  asked: Map<string, Partial<Policy>>,
  known?: Rule[],
): Promise<Draft> {
  const itemids = [...asked.keys()];
  const found = await readRules(zabbix, itemids, known);
  const fields = [...asked.values()].flatMap(Object.keys);
  if (fields.some((field) => field !== "lifetime")) await zabbix.require("lost-resource modes");
  const rules = requireAll("discovery rule", "itemid", itemids, found, "discoveryrules.list");
  const targets = rules.map(({ itemid, name }) => ({ kind: "discovery rule", id: itemid, name }));
  const [parts, reach] = await Promise.all([
    Promise.all(rules.map((rule) => planRule(zabbix, rule, asked.get(rule.itemid) ?? {}))),
    reachOf(zabbix, updating(itemids.map((itemid) => ({ itemid })))),
    requireWritable(zabbix, "discoveryrule", "itemid", targets),
  ]);
  const touched = uniqueBy(
    parts.flatMap(({ rule, heirs }) => [rule, ...heirs.flat()]),
    "itemid",
  );
  const watch = probe("the discovery rule or a copy of it", "discoveryrule", {
    output: RULE.output,
    itemids: touched.map(({ itemid }) => itemid),
  });
  const restore = parts.flatMap((part) => part.restore);
  const leaves = "what discovery deletes or disables meanwhile";
  return {
    summary: parts.map(summaryOf).join("; "),
    targets,
    changes: parts.flatMap((part) => changesOf(part, parts.length > 1)),
    impactCount: reach.hostids.length,
    impact: {
      rule_on: unique(rules.map(ownerOf)).join(", "),
      hosts: reach.hostids.length,
      lost_items: parts.flatMap(({ lostItems }) => lostItems).length,
      ...(parts.some(({ discoversHosts }) => discoversHosts) && {
        lost_hosts: parts.flatMap(({ lostHosts }) => lostHosts).length,
      }),
    },
    notes: notesOf(parts, rules.some(isOnTemplate) && !(await zabbix.seesEverything())),
    calls: [updating(parts.map(({ row }) => row))],
    preconditions: [pin(watch, touched)],
    undo: restore.length > 0 ? { calls: restore, watch: [watch], leaves } : NOTHING_TO_UNDO,
  };
}
