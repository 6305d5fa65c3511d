import { abridge, indexBy, plural, uniqueBy } from "../../core/collections.ts";
import { Failure, invalid } from "../../core/errors.ts";
import { id, optional, text, whole } from "../../core/params.ts";
import {
  type ApiCall,
  type Draft,
  isSame,
  NOTHING_TO_UNDO,
  pick,
  pin,
} from "../../domain/change.ts";
import { type Policy, policyUpdate, restoring } from "../../domain/lost-resources.ts";
import { LOST_RESOURCE_FIELDS } from "../../gate/method-table.ts";
import type { Reader } from "../../zabbix/client/reader.ts";
import type { Context } from "../../zabbix/context.ts";
import { isOnTemplate, RULE, type Rule, reachOf } from "../../zabbix/discovery.ts";
import { ambiguous } from "../../zabbix/lookups.ts";
import { probe, requireAll, requireWritable } from "../../zabbix/probes.ts";
import { findTemplate } from "../../zabbix/templates.ts";
import { exactHost } from "../../zabbix/write-targets.ts";
import { defineWrite } from "../define.ts";

import { checkOneOwner, fatesOf, ownerOf, template } from "./list.ts";

async function planRule(
  { zabbix }: Context,
  rule: Rule,
  asked: Partial<Policy>,
  hasModes: boolean,
) {
  // Before 7.0 a rule has only `lifetime`.
  const sendable = (policy: Partial<Policy>): Partial<Policy> =>
    hasModes ? policy : pick(policy, ["lifetime"]);
  const update = policyUpdate(rule, asked);
  const { heirs, onHosts, lost } = await reachOf(zabbix, rule);
  const byId = indexBy([rule, ...heirs], "itemid");
  const differ = (a: Policy, b: Policy): boolean =>
    !isSame(restoring(a, update), restoring(b, update));
  const customised = heirs.filter((heir) => differ(heir, byId.get(heir.templateid) as Rule));
  // From the template downwards, since each update overwrites the copies beneath it.
  const restore = [rule, ...customised].map((own) => ({
    itemid: own.itemid,
    ...sendable(restoring(own, update)),
  }));
  const next = { ...rule, ...update };
  const isIdle = !differ(rule, next) && customised.length === 0;
  return {
    rule,
    next,
    row: { itemid: rule.itemid, ...sendable(update) },
    heirs,
    onHosts,
    lost,
    customised,
    restore: isIdle ? [] : restore,
  };
}

/** `asked` holds the fields to change by rule id. */
export async function planLostResources(
  context: Context,
  asked: Map<string, Partial<Policy>>,
  known?: Rule[],
): Promise<Draft> {
  const { zabbix } = context;
  const itemids = [...asked.keys()];
  const found = known ?? (await zabbix.get("discoveryrule", { ...RULE, itemids }));
  if (
    [...asked.values()].some((fields) => Object.keys(fields).some((field) => field !== "lifetime"))
  )
    await zabbix.require("lost-resource modes");
  const rules = requireAll("discovery rule", "itemid", itemids, found, "discoveryrules.list");
  const targets = rules.map(({ itemid, name }) => ({ kind: "discovery rule", id: itemid, name }));
  const hasModes = await zabbix.supports("lost-resource modes");
  const [parts] = await Promise.all([
    Promise.all(
      rules.map((rule) => planRule(context, rule, asked.get(rule.itemid) ?? {}, hasModes)),
    ),
    requireWritable(zabbix, "discoveryrule", "itemid", targets),
  ]);
  const hosts = new Set(parts.flatMap(({ onHosts }) => onHosts.map((own) => own.hosts[0]?.hostid)))
    .size;
  const touched = uniqueBy(
    parts.flatMap(({ rule, heirs }) => [rule, ...heirs]),
    "itemid",
  );
  const watch = probe("the discovery rule or a copy of it", "discoveryrule", {
    output: RULE.output,
    itemids: touched.map(({ itemid }) => itemid),
  });
  const customised = parts.flatMap((part) => part.customised);
  const undoCalls = parts.flatMap(({ restore }) =>
    restore.map((params): ApiCall => ({ method: "discoveryrule.update", params })),
  );
  const isLimited = rules.some(isOnTemplate) && !(await zabbix.seesEverything());
  return {
    summary: parts
      .map(
        ({ rule, next }) =>
          `Have "${rule.name}" on ${ownerOf(rule)} disable lost resources ${fatesOf(next).disable_lost} and delete them ${fatesOf(next).delete_lost}`,
      )
      .join("; "),
    targets,
    changes: parts.flatMap(({ rule, row }) =>
      LOST_RESOURCE_FIELDS.filter((field) => field in row).map((field) => ({
        target: parts.length > 1 ? `${rule.name} on ${ownerOf(rule)}` : undefined,
        field,
        before: rule[field],
        after: row[field],
      })),
    ),
    impactCount: hosts,
    impact: {
      rule_on: rules.map(ownerOf).join(", "),
      hosts,
      lost_items: parts.reduce((sum, { lost }) => sum + lost.length, 0),
    },
    notes: [
      "It takes effect when each rule next runs. Lost hosts and other discovered objects are affected too, and are not counted.",
      parts.some(({ row }) => row.lifetime_type === "2" || row.lifetime === "0") &&
        "Deleting an item erases its history for good.",
      parts.some(({ row }) => row.enabled_lifetime_type === "1") &&
        "Items that discovery has already disabled stay disabled.",
      customised.length > 0 &&
        `This overwrites the own policy of ${plural(customised.length, "inherited copy", "inherited copies")}: ${abridge(customised.map(ownerOf))}.`,
      isLimited && "The counts cover only the hosts that this token may read.",
    ],
    calls: [{ method: "discoveryrule.update", params: parts.map(({ row }) => row) }],
    preconditions: [pin(watch, touched)],
    undo:
      undoCalls.length > 0
        ? {
            calls: undoCalls,
            watch: [watch],
            leaves: "what discovery deletes or disables meanwhile",
          }
        : NOTHING_TO_UNDO,
  };
}

async function findRule(
  zabbix: Reader,
  input: { host?: string; template?: string; name?: string },
): Promise<Rule> {
  const { host, template, name } = input;
  const owner = host ?? template;
  if (owner === undefined || name === undefined)
    throw invalid(
      "name the rule by 'itemid', or by 'name' with 'host' or 'template'",
      (suggest) => `see ${suggest("discoveryrules.list")}`,
    );
  const hostid = host
    ? (await exactHost(zabbix, host)).hostid
    : await findTemplate(zabbix, owner, { exact: true });
  const rules = await zabbix.get("discoveryrule", { ...RULE, hostids: [hostid] });
  const named = rules.filter((rule) => rule.name === name);
  if (named.length > 1)
    throw ambiguous(
      "discovery rules",
      name,
      named.map(({ itemid }) => `itemid ${itemid}`),
    );
  if (named[0]) return named[0];
  throw new Failure("NOT_FOUND", `'${owner}' has no discovery rule named '${name}'`, {
    suggestion: `its rules are: ${
      abridge(
        rules.map((rule) => rule.name),
        30,
      ) || "none"
    }`,
  });
}

export const askedPolicy = (fields: object): Partial<Policy> =>
  Object.fromEntries(
    Object.entries(pick(fields, LOST_RESOURCE_FIELDS)).map(([field, value]) => [
      field,
      String(value),
    ]),
  );

export const setLostResources = defineWrite({
  name: "discoveryrules.set_lost_resources",
  summary: "Set when a discovery rule disables and deletes what it no longer finds",
  scope: "configuration",
  hint: "lifetime deletes, enabled_lifetime disables; types: 0 after, 1 never, 2 at once",
  input: {
    itemid: optional(id("The rule's id")),
    host: optional(text("The rule's host, by exact name")),
    template,
    name: optional(text("The rule's exact name")),
    lifetime_type: optional(whole("Delete: 0 after lifetime, 1 never, 2 immediately", 0, 2)),
    lifetime: optional(text("Time until deletion: 7d, seconds or a user macro", 255)),
    enabled_lifetime_type: optional(
      whole("Disable: 0 after enabled_lifetime, 1 never, 2 immediately", 0, 2),
    ),
    enabled_lifetime: optional(text("Time until disabling", 255)),
  },
  examples: {
    "Disable lost items at once": {
      template: "Linux by Zabbix agent",
      name: "Block devices discovery",
      enabled_lifetime_type: 2,
    },
    "Delete them after a month": { itemid: "48120", lifetime_type: 0, lifetime: "30d" },
  },
  async plan(input, context) {
    checkOneOwner(input);
    const asked = askedPolicy(input);
    if (Object.keys(asked).length === 0)
      throw invalid("there is nothing to set", `give any of: ${LOST_RESOURCE_FIELDS.join(", ")}`);
    if (input.itemid && (input.host ?? input.template ?? input.name))
      throw invalid(
        "'itemid' and a name could mean different rules",
        "give either 'itemid', or 'name' with 'host' or 'template'",
      );
    if (input.itemid) return planLostResources(context, new Map([[input.itemid, asked]]));
    const rule = await findRule(context.zabbix, input);
    return planLostResources(context, new Map([[rule.itemid, asked]]), [rule]);
  },
});
