// What people changed in Zabbix's configuration of the hosts, as rows beside the metrics'.
import type { Window } from "../../../domain/time.ts";
import type { Context } from "../../../zabbix/context.ts";
import type { Scope } from "../../../zabbix/lookups.ts";
import { configurationChanges } from "../../timeline/queries/changes.ts";
import type { ChangeRow } from "./rows.ts";

/** Newest first. */
export async function configurationRows(
  context: Context,
  scope: Scope,
  window: Window,
): Promise<ChangeRow[]> {
  if (!(await context.zabbix.seesEverything())) {
    context.warn("Configuration changes are not shown: only a Super admin may read them.");
    return [];
  }
  const entries = await configurationChanges(context, scope, window);
  return entries.map((entry) => ({
    host: entry.hosts?.join(", ") ?? (entry.resource === "host" ? entry.name : null),
    name: entry.name,
    change: "reconfigured",
    summary: `${entry.user} ${entry.action} this ${entry.resource}`,
    before: null,
    during: null,
    since: entry.time,
  }));
}
