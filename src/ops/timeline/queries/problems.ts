// What happened to problems: their updates and messages, and the problems that hang on one event.
import { indexBy, unique } from "../../../core/collections.ts";
import { DAY, WEEK } from "../../../domain/calendar.ts";
import { upstream } from "../../../domain/dependencies.ts";
import type { Window } from "../../../domain/time.ts";
import { ALERT_STATUS, MESSAGE_ALERT } from "../../../zabbix/alerts.ts";
import { rowsById } from "../../../zabbix/bulk.ts";
import type { Row } from "../../../zabbix/client/rows.ts";
import type { Context } from "../../../zabbix/context.ts";
import type { ProblemEvent } from "../../../zabbix/events.ts";
import type { Scope } from "../../../zabbix/lookups.ts";
import { overlapping, type ProblemPeriod, problemPeriods } from "../../../zabbix/outages.ts";
import { isSet } from "../../../zabbix/suppressions.ts";
import { problemUpdates, type Update } from "../../../zabbix/updates.ts";
import { walkLinks } from "../../../zabbix/walk.ts";
import { isWithin } from "../model/entries.ts";
import type { Message } from "../model/lines.ts";

const MAX_MESSAGES = 5000;
const LINKS = { output: ["triggerid"], selectDependencies: ["triggerid"] } as const;

type AlertRow = Record<
  "eventid" | "clock" | "esc_step" | "status" | "userid" | "acknowledgeid" | "alerttype",
  string
> & {
  users: { username: string }[];
  mediatypes: { name: string }[];
};

export async function readUpdates(
  context: Context,
  where: Scope,
  window: Window,
): Promise<Update[]> {
  // Updates cannot be asked for by their own time, and a note may follow its problem's end.
  const from = Math.max(0, window.from - (where.hostids ? WEEK : DAY));
  const updates = await problemUpdates(context, {
    ...where,
    ...overlapping({ from, to: window.to }),
  });
  return updates.filter(({ clock }) => isWithin(Number(clock), window));
}

/** Those that have been sent or given up on. A recovery's carry the recovery's event id. */
export async function readMessages(
  context: Context,
  scope: Scope,
  window: Window,
): Promise<Message[]> {
  const query = {
    output: ["eventid", "clock", "esc_step", "status", "userid", "acknowledgeid", "alerttype"],
    selectUsers: ["username"],
    selectMediatypes: ["name"],
    ...scope,
    filter: { status: [ALERT_STATUS.sent, ALERT_STATUS.failed] },
    // These bounds are exclusive.
    time_from: Math.max(0, window.from - 1),
    time_till: window.to + 1,
    sortfield: "alertid",
    sortorder: "DESC",
    limit: MAX_MESSAGES,
  };
  const rows = await context.zabbix.list<AlertRow>("alert", query);
  if (rows.length === MAX_MESSAGES)
    context.incomplete(`Only the newest ${MAX_MESSAGES} messages were read; use a shorter window.`);
  return rows
    .filter(({ alerttype, acknowledgeid }) => alerttype === MESSAGE_ALERT && !isSet(acknowledgeid))
    .map((row) => ({
      eventid: row.eventid,
      clock: Number(row.clock),
      step: Number(row.esc_step),
      user: row.users[0]?.username ?? `user ${row.userid}`,
      mediaType: row.mediatypes[0]?.name,
      isSent: row.status === ALERT_STATUS.sent,
    }));
}

/** Zabbix can only be asked what a trigger depends on, so this asks it of each that has fired. */
async function dependentTriggers(
  context: Context,
  triggerids: string[],
  root: string,
): Promise<Set<string>> {
  type Link = Row<typeof LINKS>;
  const parentsOf = (link?: Link): string[] =>
    link?.dependencies.map(({ triggerid }) => triggerid) ?? [];
  const fired = await rowsById(context, "trigger", triggerids, { ...LINKS, dependent: true });
  const known = indexBy(fired, "triggerid");
  const aboveOthers = (link: Link): string[] => parentsOf(link).filter((id) => id !== root);
  await walkLinks<"triggerid", Link>(fired.flatMap(aboveOthers), {
    key: "triggerid",
    known,
    read: (ids) => rowsById(context, "trigger", ids, LINKS),
    next: aboveOthers,
  });
  const dependsOnRoot = (id: string): boolean =>
    upstream(id, (one) => parentsOf(known.get(one))).includes(root);
  return new Set(fired.map(({ triggerid }) => triggerid).filter(dependsOnRoot));
}

/** The window's problems, on any host, that are an event's symptoms or depend on its trigger. */
export async function readDependents(
  context: Context,
  event: ProblemEvent,
  narrowing: object,
  window: Window,
): Promise<ProblemPeriod[]> {
  const [begun, symptoms] = await Promise.all([
    problemPeriods(context, { ...narrowing, time_from: window.from }, window),
    context.zabbix.get("event", { output: ["eventid"], filter: { cause_eventid: event.eventid } }),
  ]);
  const triggerids = unique(begun.map(({ objectid }) => objectid));
  const dependents = await dependentTriggers(context, triggerids, event.objectid);
  const symptomids = new Set(symptoms.map(({ eventid }) => eventid));
  return begun.filter(
    ({ eventid, objectid }) => symptomids.has(eventid) || dependents.has(objectid),
  );
}
