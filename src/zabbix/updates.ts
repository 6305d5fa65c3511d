import type { Context } from "./context.ts";
import { problemEvents } from "./outages.ts";

const UPDATE_FIELDS = ["acknowledgeid", "clock", "userid", "action", "message", "new_severity"] as const;

export type Update = Record<(typeof UPDATE_FIELDS)[number] | "eventid" | "objectid" | "name" | "severity", string>;

/** Every acknowledgement, note and other update of the problems that match an event.get filter. */
export async function problemUpdates(context: Context, filter: object): Promise<Update[]> {
  const query = { output: ["eventid", "objectid", "name", "severity"], selectAcknowledges: UPDATE_FIELDS } as const;
  const events = await problemEvents(context, filter, query, "updates");
  return events.flatMap(({ acknowledges, ...event }) => acknowledges.map((update) => ({ ...update, ...event })));
}
