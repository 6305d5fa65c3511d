import { indexBy, unique } from "../../core/collections.ts";
import { rowsById } from "../../zabbix/bulk.ts";
import type { Context } from "../../zabbix/context.ts";
import { HOST_NAMES, type HostRef } from "../../zabbix/lookups.ts";

export interface HostFields {
  /** Null for a host that was deleted meanwhile. */
  host: string | null;
  /** The name that the web UI shows, where it differs. */
  host_name?: string;
}

export const hostFields = (found: HostRef | undefined): HostFields => ({
  host: found?.host ?? null,
  host_name: found?.name === found?.host ? undefined : found?.name,
});

export const visibleName = (row: { host?: string | null; host_name?: string }): string =>
  row.host_name ?? row.host ?? "";

/** The hosts of some items. Asked for beside their values, the names cost no round trip. */
export async function hostsOf(
  context: Context,
  items: { hostid: string }[],
): Promise<Map<string, HostRef>> {
  const hostids = unique(items.map(({ hostid }) => hostid));
  return indexBy(await rowsById(context, "host", hostids, { output: HOST_NAMES }), "hostid");
}
