import { unique } from "../../core/collections.ts";
import { invalid } from "../../core/errors.ts";
import { type Paging, paginate } from "../../core/paging.ts";
import { group, host, optional, paging, text } from "../../core/params.ts";
import type { Ui } from "../../core/ui.ts";
import { pick } from "../../domain/change.ts";
import { ENABLED, NOT_INHERITED } from "../../domain/codes.ts";
import { describeDelay, LOST_RESOURCE_FIELDS, type Policy } from "../../domain/lost-resources.ts";
import { distinctName } from "../../domain/names.ts";
import { NOT_SUPPORTED } from "../../domain/watch/item-types.ts";
import type { Row } from "../../zabbix/client/rows.ts";
import type { Context } from "../../zabbix/context.ts";
import { isOnTemplate, RULE, type Rule } from "../../zabbix/discovery.ts";
import { findScope, searchFor } from "../../zabbix/lookups.ts";
import { findTemplate } from "../../zabbix/templates.ts";
import { watchRules } from "../../zabbix/watch/estate.ts";
import { explain } from "../../zabbix/watch/explain.ts";
import { ITEM_QUERY } from "../../zabbix/watch/facts.ts";
import { defineRead } from "../define.ts";
import { isNews, reasonNotes } from "../gaps.ts";

export const template = optional(text("Template name or id"));
export const ownerOf = (rule: Rule): string =>
  `${isOnTemplate(rule) ? "template" : "host"} ${rule.hosts[0]?.host}`;
export const fatesOf = (policy: Policy) => ({
  delete_lost: describeDelay(policy.lifetime_type, policy.lifetime),
  disable_lost: describeDelay(policy.enabled_lifetime_type, policy.enabled_lifetime),
});

export function checkOneOwner(input: { host?: string; group?: string; template?: string }): void {
  if (!input.template || !(input.host ?? input.group)) return;
  const other = input.host ? "host" : "group";
  throw invalid(
    "a rule is on a host or on a template",
    `give only one of '${other}' and 'template'`,
  );
}

const QUERY = {
  output: unique([...RULE.output, ...ITEM_QUERY.output]),
  selectHosts: [...RULE.selectHosts, "name"],
} as const;

type ListedRule = Row<typeof QUERY>;
type ListInput = Paging & Partial<Record<"host" | "group" | "template" | "search", string>>;

function ownerFields(rule: ListedRule) {
  const { host, name, status } = rule.hosts[0] ?? {};
  if (isOnTemplate(rule)) return { template: host };
  return {
    host,
    host_name: distinctName({ host, name }),
    host_disabled: status !== ENABLED || undefined,
  };
}

async function listRules(input: ListInput, context: Context) {
  checkOneOwner(input);
  const { zabbix } = context;
  const scope = input.template
    ? { hostids: [await findTemplate(zabbix, input.template, { exact: false })] }
    : await findScope(context, input);
  const reading = zabbix.get("discoveryrule", {
    ...QUERY,
    ...scope,
    ...searchFor(input.search, "name"),
  });
  const [all, watch] = await Promise.all([reading, watchRules(context, scope, reading)]);
  const { rows, page } = paginate(all, input, (rule) => [ownerOf(rule), rule.name, rule.itemid]);
  const faults = rows.map(({ itemid, status, hosts }) => {
    const isRunning = status === ENABLED && hosts[0]?.status === ENABLED;
    const fault = isRunning ? watch.ofItem(itemid) : undefined;
    return fault && isNews(fault) ? fault : undefined;
  });
  const reasons = await explain(context, faults);
  const data = rows.map((rule, index) => ({
    itemid: rule.itemid,
    name: rule.name,
    ...ownerFields(rule),
    enabled: rule.status === ENABLED,
    inherited: rule.templateid !== NOT_INHERITED || undefined,
    unsupported: rule.state === NOT_SUPPORTED || undefined,
    reason: reasons[index]?.message,
    fix: reasons[index]?.fix,
    ...fatesOf(rule),
    ...pick(rule, LOST_RESOURCE_FIELDS),
  }));
  return { data, page };
}

type RuleRow = Awaited<ReturnType<typeof listRules>>["data"][number];

function notesOf(row: RuleRow, ui: Ui): string {
  const fault = row.unsupported ? "unsupported" : row.reason && "failing";
  const notes = [
    fault && ui.paint("red", fault),
    !row.enabled && "disabled",
    row.host_disabled && "host off",
    row.inherited && "inherited",
  ];
  return notes.filter(Boolean).join(", ");
}

export const discoveryRulesList = defineRead({
  name: "discoveryrules.list",
  summary: "Low-level discovery rules, why any fails, and what they do with lost resources",
  input: {
    host: optional(host),
    group,
    template,
    search: optional(text("Part of the rule's name")),
    ...paging,
  },
  examples: {
    "Of a host": { host: "web1" },
    "Of a template": { template: "Linux by Zabbix agent" },
  },
  run: listRules,
  view: (rows, ui) => [
    ui.table(rows, {
      Id: (row) => ui.paint("dim", row.itemid),
      Host: (row) => row.host_name ?? row.host,
      Template: (row) => row.template,
      Rule: (row) => row.name,
      "Disable lost": (row) => row.disable_lost,
      "Delete lost": (row) => row.delete_lost,
      Notes: (row) => notesOf(row, ui),
    }) || "No discovery rules match.",
    reasonNotes(ui, rows, ({ itemid }) => itemid),
  ],
});
