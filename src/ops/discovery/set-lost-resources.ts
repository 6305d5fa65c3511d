import { abridge } from "../../core/collections.ts";
import { Failure, invalid } from "../../core/errors.ts";
import { id, optional, text, whole } from "../../core/params.ts";
import { askedPolicy, LOST_RESOURCE_FIELDS } from "../../domain/lost-resources.ts";
import type { Reader } from "../../zabbix/client/reader.ts";
import { RULE, type Rule } from "../../zabbix/discovery.ts";
import { ambiguous } from "../../zabbix/lookups.ts";
import { findTemplate } from "../../zabbix/templates.ts";
import { exactHost } from "../../zabbix/write-targets.ts";
import { defineWrite } from "../define.ts";
import { checkOneOwner, template } from "./list.ts";
import { planLostResources } from "./policy-plan.ts";

async function ownerId(zabbix: Reader, host: string | undefined, owner: string): Promise<string> {
  if (host) return (await exactHost(zabbix, host)).hostid;
  return findTemplate(zabbix, owner, { exact: true });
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
  // The owner is usually given by its technical name, and then its rules come in the same request.
  const [hostid, likely] = await Promise.all([
    ownerId(zabbix, host, owner),
    zabbix.get("discoveryrule", { ...RULE, filter: { host: owner } }),
  ]);
  const isRight = likely[0]?.hosts[0]?.hostid === hostid;
  const rules = isRight
    ? likely
    : await zabbix.get("discoveryrule", { ...RULE, hostids: [hostid] });
  const named = rules.filter((rule) => rule.name === name);
  if (named.length > 1)
    throw ambiguous(
      "discovery rules",
      name,
      named.map(({ itemid }) => `itemid ${itemid}`),
    );
  if (named[0]) return named[0];
  const names = rules.map((rule) => rule.name);
  throw new Failure("NOT_FOUND", `'${owner}' has no discovery rule named '${name}'`, {
    suggestion: `its rules are: ${abridge(names, 30) || "none"}`,
  });
}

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
