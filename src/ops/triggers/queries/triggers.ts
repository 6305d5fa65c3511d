// Triggers, with everything that it takes to evaluate them.

import { indexBy } from "../../../core/collections.ts";
import { DISCOVERED, ENABLED, NOT_INHERITED, TEMPLATE } from "../../../domain/codes.ts";
import { type StoredFunction, spellExpression } from "../../../domain/expressions.ts";
import { rowsById } from "../../../zabbix/bulk.ts";
import type { Row } from "../../../zabbix/client/rows.ts";
import type { Context } from "../../../zabbix/context.ts";
import { itemPath, type Trigger } from "../model/trigger.ts";

export const RECOVERY_MODES = { expression: "0", recoveryExpression: "1", none: "2" } as const;
const MULTIPLE_EVENTS = "1";
const CLOSES_BY_TAG = "1";
const DETAILS_PER_CALL = 1000;

export const HOST_FIELDS = ["hostid", "host", "name", "status"] as const;
export const ITEM_DETAILS = [
  ...(["itemid", "hostid", "name", "key_", "type", "value_type", "units"] as const),
  ...(["status", "history", "trends", "master_itemid"] as const),
] as const;

export const TRIGGER_DETAILS = {
  output: [
    ...(["triggerid", "description", "priority", "status", "value", "flags"] as const),
    ...(["expression", "recovery_mode", "recovery_expression", "type"] as const),
    ...(["correlation_mode", "templateid"] as const),
  ],
  // Asked for by name, `function` is silently left out.
  selectFunctions: "extend",
  selectItems: ITEM_DETAILS,
  selectHosts: HOST_FIELDS,
  selectDependencies: ["triggerid"],
  expandDescription: true,
} as const;

export type TriggerRow = Row<typeof TRIGGER_DETAILS>;

export const isOnTemplate = ({ hosts }: Pick<Trigger, "hosts">): boolean =>
  hosts.some(({ status }) => status === TEMPLATE);

export function triggerOf(row: TriggerRow, hostid?: string): Trigger {
  const hosts = row.hosts.toSorted(
    (a, b) => Number(b.hostid === hostid) - Number(a.hostid === hostid),
  );
  const hostsById = indexBy(hosts, "hostid");
  const items = row.items.map((item) => ({
    ...item,
    host: hostsById.get(item.hostid)?.host ?? "",
  }));
  const paths = new Map(items.map((item) => [item.itemid, itemPath(item)]));
  const spelt = (stored: string): string =>
    spellExpression(stored, row.functions as unknown as StoredFunction[], (id) => paths.get(id));
  const hasRecovery = row.recovery_mode === RECOVERY_MODES.recoveryExpression;
  return {
    triggerid: row.triggerid,
    name: row.description,
    priority: row.priority,
    isEnabled: row.status === ENABLED,
    expression: spelt(row.expression),
    recoveryExpression: hasRecovery ? spelt(row.recovery_expression) : undefined,
    neverRecovers: row.recovery_mode === RECOVERY_MODES.none,
    opensMany: row.type === MULTIPLE_EVENTS,
    closesByTag: row.correlation_mode === CLOSES_BY_TAG,
    inheritedFrom: row.templateid === NOT_INHERITED ? undefined : row.templateid,
    isDiscovered: row.flags === DISCOVERED,
    dependsOn: row.dependencies.map(({ triggerid }) => triggerid),
    hosts: hosts as Trigger["hosts"],
    items,
  };
}

export const readTriggerRows = (context: Context, triggerids: string[]): Promise<TriggerRow[]> =>
  rowsById(context, "trigger", triggerids, TRIGGER_DETAILS, DETAILS_PER_CALL);

export type TemplateTrigger = Record<"triggerid" | "host" | "name", string>;

/**
 * The template's trigger that an inherited one is finally a copy of, unless the token cannot see
 * it.
 */
export async function sourceOf(
  context: Context,
  inheritedFrom: string | undefined,
): Promise<TemplateTrigger | undefined> {
  if (inheritedFrom === undefined) return undefined;
  const [row] = await context.zabbix.get("trigger", {
    output: ["triggerid", "templateid"],
    selectHosts: ["host", "name"],
    triggerids: [inheritedFrom],
  });
  const template = row?.hosts[0];
  if (!row || !template) return undefined;
  if (row.templateid !== NOT_INHERITED) return sourceOf(context, row.templateid);
  return { triggerid: row.triggerid, host: template.host, name: template.name };
}
