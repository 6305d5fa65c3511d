// What people changed in Zabbix's configuration of the hosts, as rows beside the metrics'.
import { rfc3339, type Window } from "../../../domain/time.ts";
import type { Context } from "../../../zabbix/context.ts";
import type { Scope } from "../../../zabbix/lookups.ts";
import { changeDrafts, reachOf } from "../../timeline/sources.ts";
import type { ChangeRow } from "./rows.ts";

/** The user in whose name discovery makes its changes. */
const SYSTEM = "System";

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
  const drafts = await changeDrafts(context, window, reachOf(context, scope, window));
  return drafts
    .filter(({ entry }) => entry.user !== SYSTEM)
    .sort((a, b) => b.clock - a.clock)
    .map(({ clock, entry }) => ({
      host: entry.hosts?.join(", ") ?? (entry.resource === "host" ? entry.name : null),
      name: entry.name,
      change: "reconfigured",
      summary: `${entry.user} ${entry.action} this ${entry.resource}`,
      before: null,
      during: null,
      since: rfc3339(clock),
    }));
}
