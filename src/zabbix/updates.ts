import { indexBy, unique } from "../core/collections.ts";
import type { Context } from "./context.ts";
import { problemEvents } from "./outages.ts";

const UPDATE_FIELDS = [
  "acknowledgeid",
  "clock",
  "userid",
  "action",
  "message",
  "new_severity",
] as const;

export type Update = Record<
  (typeof UPDATE_FIELDS)[number] | "eventid" | "objectid" | "name" | "severity",
  string
>;

/** Every acknowledgement, note and other update of the problems that match an event.get filter. */
export async function problemUpdates(context: Context, filter: object): Promise<Update[]> {
  const query = {
    output: ["eventid", "objectid", "name", "severity"],
    selectAcknowledges: UPDATE_FIELDS,
  } as const;
  const events = await problemEvents(context, filter, query, "updates");
  return events.flatMap(({ acknowledges, ...event }) =>
    acknowledges.map((update) => ({ ...update, ...event })),
  );
}

const UPDATE_BITS = [
  "close",
  "ack",
  "message",
  "severity",
  "unack",
  "suppress",
  "unsuppress",
  "cause",
  "symptom",
];

/** The named operations in the `action` bit mask of a problem update. */
export const updateNames = (action: string): string[] =>
  UPDATE_BITS.filter((_, bit) => Number(action) & (1 << bit));

/** Names the users who made some updates. */
export async function authorNamer(
  context: Context,
  userids: string[],
): Promise<(userid: string) => string> {
  const query = { output: ["userid", "username"], userids: unique(userids) } as const;
  const users =
    userids.length > 0
      ? await context.optional("user names", context.zabbix.get("user", query))
      : [];
  const byId = indexBy(users ?? [], "userid");
  return (userid) => byId.get(userid)?.username ?? `user ${userid} (not visible)`;
}
