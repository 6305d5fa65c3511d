// What people changed in Zabbix's configuration of the hosts, as rows beside the metrics'.
import { abridge } from "../../../core/collections.ts";
import type { Window } from "../../../domain/time.ts";
import type { Context } from "../../../zabbix/context.ts";
import type { Scope } from "../../../zabbix/lookups.ts";
import { configurationChanges } from "../../timeline/queries/changes.ts";
import { fieldText } from "../../timeline/view.ts";
import type { ChangeRow } from "./rows.ts";

/** Newest first, each with the visible names of its hosts as `host`. */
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
  const rows = entries.map(({ hosts, resource, name, user, action, changes, time }): ChangeRow => {
    const [first, ...others] = changes ?? [];
    const fields = changes?.length ? `: ${abridge(changes.map(fieldText))}` : "";
    const sole = others.length === 0 ? first : undefined;
    return {
      host: hosts?.join(", ") ?? (resource === "host" ? name : null),
      name,
      change: "reconfigured",
      summary: `${user} ${action} this ${resource}${fields}`,
      before: sole?.before ?? null,
      during: sole?.after ?? null,
      since: time,
    };
  });
  // Of a change made again and again, the newest is enough.
  const repeats = Map.groupBy(rows, ({ host, name, summary }) => `${host} ${name} ${summary}`);
  return [...repeats.values()].map(([newest]) => newest as ChangeRow);
}
