// Pages of the web UI.
import type { Context } from "./context.ts";

export const eventLink = (context: Context, event: { eventid: string; objectid: string }): string =>
  context.link("tr_events.php", { triggerid: event.objectid, eventid: event.eventid });

export const hostLink = (context: Context, hostid: string): string =>
  context.link("zabbix.php", { action: "problem.view", filter_set: "1", "hostids[]": hostid });
