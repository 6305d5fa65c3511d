import { allEvents } from "./chunks.ts";
import type { Context } from "./context.ts";

const UPDATE_FIELDS = ["acknowledgeid", "clock", "userid", "action", "message", "new_severity"] as const;

export type Update = Record<(typeof UPDATE_FIELDS)[number] | "eventid" | "objectid" | "name" | "severity", string>;

/** Every acknowledgement, note and other update of the problems that match an event.get filter. */
export async function problemUpdates({ zabbix }: Context, filter: object): Promise<Update[]> {
  const query = { output: ["eventid", "objectid", "name", "severity"], selectAcknowledges: UPDATE_FIELDS } as const;
  const events = await allEvents((page) => zabbix.get("event", { ...query, ...filter, ...page }, { lane: "updates" }));
  return events.flatMap(({ acknowledges, ...event }) => acknowledges.map((update) => ({ ...update, ...event })));
}
