import type { Window } from "../../../domain/time.ts";
import { allRows } from "../../../zabbix/bulk.ts";
import type { Row } from "../../../zabbix/client/rows.ts";
import type { Context } from "../../../zabbix/context.ts";
import type { Scope } from "../../../zabbix/lookups.ts";
import {
  type MaintenancePeriods,
  maintenancePeriods,
} from "../../../zabbix/maintenance-periods.ts";

const HOST_QUERY = {
  output: ["hostid", "proxyid"],
  selectHostGroups: ["groupid", "name"],
  selectParentTemplates: ["templateid"],
} as const;

/**
 * The hosts of a timeline, unless it is the whole estate's, and the maintenance that covers them.
 */
export interface Surroundings {
  scope: Scope;
  hosts?: Row<typeof HOST_QUERY>[];
  windows: MaintenancePeriods[];
}

export async function readSurroundings(
  context: Context,
  scope: Scope,
  window: Window,
): Promise<Surroundings> {
  const [hosts, all] = await Promise.all([
    scope.hostids || scope.groupids ? allRows(context, "host", scope, HOST_QUERY) : undefined,
    context.optional("the maintenance windows", maintenancePeriods(context, window)),
  ]);
  const windows = all?.filter(({ covers }) => hosts?.some(covers) ?? true) ?? [];
  return { scope, hosts, windows };
}
