import { indexBy, unique } from "../core/collections.ts";
import { UPDATE_BITS } from "../domain/codes.ts";
import type { Context } from "./context.ts";
import { problemEvents } from "./outages.ts";
import { isSet, type Origin, ruleNamer, type Suppression } from "./suppressions.ts";

/** An acknowledgement, a note or another change to a problem. */
export type ProblemUpdate = Suppression &
  Record<
    "acknowledgeid" | "clock" | "userid" | "action" | "message" | "old_severity" | "new_severity",
    string
  >;

export type Update = ProblemUpdate & Record<"eventid" | "objectid" | "name" | "severity", string>;

/** Every update of the problems that match an event.get filter. */
export async function problemUpdates(context: Context, filter: object): Promise<Update[]> {
  const query = {
    output: ["eventid", "objectid", "name", "severity"],
    selectAcknowledges: "extend",
  } as const;
  const events = await problemEvents(context, filter, query, "updates");
  return events.flatMap(({ acknowledges, ...event }) =>
    acknowledges.map((update) => ({ ...(update as ProblemUpdate), ...event })),
  );
}

export type UpdateName = keyof typeof UPDATE_BITS;

/** The named operations in the `action` bit mask of a problem update. */
export const updateNames = (action: string): UpdateName[] =>
  (Object.keys(UPDATE_BITS) as UpdateName[]).filter((name) => Number(action) & UPDATE_BITS[name]);

/** As `updateNames`, with a word for the updates that Zabbix 8.0 makes by itself. */
export function operationsOf({ action, maintenanceid }: ProblemUpdate): string[] {
  const names = updateNames(action);
  if (names.length > 0) return names;
  return [isSet(maintenanceid) ? "suppression" : "processing"];
}

/** Names the users, rules and maintenance behind some updates. */
export async function authorNamer(
  context: Context,
  updates: Origin[],
): Promise<(update: Origin) => string> {
  const userids = unique(updates.map(({ userid }) => userid).filter(isSet));
  const maintenanceids = unique(updates.map(({ maintenanceid }) => maintenanceid).filter(isSet));
  const { zabbix, optional } = context;
  const [users, windows, nameRule] = await Promise.all([
    userids.length > 0
      ? optional("user names", zabbix.get("user", { output: ["userid", "username"], userids }))
      : [],
    maintenanceids.length > 0
      ? optional(
          "the names of maintenance windows",
          zabbix.get("maintenance", { output: ["maintenanceid", "name"], maintenanceids }),
        )
      : [],
    ruleNamer(context, updates),
  ]);
  const usersById = indexBy(users ?? [], "userid");
  const windowsById = indexBy(windows ?? [], "maintenanceid");
  return ({ userid, cep_ruleid, maintenanceid }) => {
    if (isSet(userid)) return usersById.get(userid)?.username ?? `user ${userid} (not visible)`;
    if (isSet(cep_ruleid)) return nameRule(cep_ruleid);
    if (!isSet(maintenanceid)) return "Zabbix";
    const name = windowsById.get(maintenanceid)?.name;
    return name === undefined ? `maintenance ${maintenanceid}` : `maintenance '${name}'`;
  };
}
