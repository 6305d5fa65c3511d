import { invalid } from "../../core/errors.ts";
import { paginate } from "../../core/paging.ts";
import { host, optional, paging, text } from "../../core/params.ts";
import { pick } from "../../domain/change.ts";
import { ENABLED } from "../../domain/codes.ts";
import { describeDelay, type Policy } from "../../domain/lost-resources.ts";
import { LOST_RESOURCE_FIELDS } from "../../gate/method-table.ts";
import { isOnTemplate, RULE, type Rule } from "../../zabbix/discovery.ts";
import { findScope, searchFor } from "../../zabbix/lookups.ts";
import { findTemplate } from "../../zabbix/templates.ts";
import { defineRead } from "../define.ts";

export const template = optional(text("Template name or id"));
export const ownerOf = (rule: Rule): string =>
  `${isOnTemplate(rule) ? "template" : "host"} ${rule.hosts[0]?.host}`;
export const fatesOf = (policy: Policy) => ({
  delete_lost: describeDelay(policy.lifetime_type, policy.lifetime),
  disable_lost: describeDelay(policy.enabled_lifetime_type, policy.enabled_lifetime),
});

export function checkOneOwner(input: { host?: string; template?: string }): void {
  if (input.host && input.template)
    throw invalid("a rule is on a host or on a template", "give only one of 'host' and 'template'");
}

export const discoveryRulesList = defineRead({
  name: "discoveryrules.list",
  summary: "Low-level discovery rules, and what they do with lost resources",
  input: {
    host: optional(host),
    template,
    search: optional(text("Part of the rule's name")),
    ...paging,
  },
  examples: {
    "Of a host": { host: "web1" },
    "Of a template": { template: "Linux by Zabbix agent" },
  },
  async run(input, context) {
    checkOneOwner(input);
    const { zabbix } = context;
    const scope = input.template
      ? { hostids: [await findTemplate(zabbix, input.template, { exact: false })] }
      : await findScope(context, input);
    const all = await zabbix.get("discoveryrule", {
      ...RULE,
      ...scope,
      ...searchFor(input.search, "name"),
    });
    const { rows, page } = paginate(all, input, (rule) => [ownerOf(rule), rule.name, rule.itemid]);
    const data = rows.map((rule) => ({
      itemid: rule.itemid,
      name: rule.name,
      host: isOnTemplate(rule) ? undefined : rule.hosts[0]?.host,
      template: isOnTemplate(rule) ? rule.hosts[0]?.host : undefined,
      enabled: rule.status === ENABLED,
      inherited: rule.templateid !== "0" || undefined,
      ...fatesOf(rule),
      ...pick(rule, LOST_RESOURCE_FIELDS),
    }));
    return { data, page };
  },
  view: (rows, ui) => [
    ui.table(rows, {
      Id: (row) => ui.paint("dim", row.itemid),
      Host: (row) => row.host,
      Template: (row) => row.template,
      Rule: (row) => row.name,
      "Disable lost": (row) => row.disable_lost,
      "Delete lost": (row) => row.delete_lost,
      Notes: (row) =>
        [!row.enabled && "disabled", row.inherited && "inherited"].filter(Boolean).join(", "),
    }) || "No discovery rules match.",
  ],
});
