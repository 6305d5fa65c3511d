import { Failure } from "../core/errors.ts";
import { rfc3339 } from "../domain/time.ts";
import type { Reader } from "./client/reader.ts";
import type { Row } from "./client/rows.ts";
import type { Context } from "./context.ts";
import { eventLink } from "./links.ts";
import { HOST_NAMES } from "./lookups.ts";
import { maintenanceNamer } from "./maintenance.ts";
import { PROBLEM_FIELDS, type ProblemRow, problemRow } from "./problems.ts";
import { showEventNames } from "./shown.ts";
import { ruleNamer, SUPPRESSIONS, type Suppression, suppressionName } from "./suppressions.ts";
import type { ProblemUpdate } from "./updates.ts";

/** Zabbix refuses a query that holds a larger number. */
export const isZabbixId = (digits: string): boolean => BigInt(digits) < 2n ** 63n;

const EVENT_QUERY = {
  output: [...PROBLEM_FIELDS, "source", "object", "ns", "value", "r_eventid"],
  selectHosts: HOST_NAMES,
  selectTags: ["tag", "value"],
  ...SUPPRESSIONS,
  selectAcknowledges: "extend",
} as const;

export type ProblemEvent = Omit<Row<typeof EVENT_QUERY>, "suppression_data" | "acknowledges"> & {
  suppression_data: Suppression[];
  /** Newest first. */
  acknowledges: ProblemUpdate[];
  /** The trigger, for a trigger's problem. */
  relatedObject?: { templateid?: string };
};

export const TRIGGER_SOURCE = "0";
/** In place of the id of a recovery or a cause. */
export const NO_EVENT = "0";

/** An event's `value`. */
export const [RECOVERY, PROBLEM] = ["0", "1"];

export const isOfTrigger = ({ source }: { source: string }): boolean => source === TRIGGER_SOURCE;
export const isResolved = ({ r_eventid }: { r_eventid: string }): boolean => r_eventid !== NO_EVENT;

/** event.get returns one kind at a time, and trigger events unless told otherwise. */
export const TRIGGER_EVENTS = { source: 0, object: 0 };
const OTHER_EVENTS = [
  { source: 3, object: 0 },
  { source: 3, object: 4 },
  { source: 3, object: 5 },
  // A service has no hosts, and asking for them crashes the frontend.
  { source: 4, object: 6, selectHosts: undefined },
];
const EVENT_SOURCES: Record<string, string> = { 3: "internal", 4: "service" };

async function eventOfKind(
  zabbix: Reader,
  eventid: string,
  kind: object,
): Promise<ProblemEvent | undefined> {
  const [event] = await zabbix.list<ProblemEvent>("event", {
    ...EVENT_QUERY,
    ...kind,
    eventids: [eventid],
  });
  if (event?.value !== RECOVERY) return event && { ...event, hosts: event.hosts ?? [] };
  const earlier = await zabbix.get("event", {
    output: ["eventid", "r_eventid"],
    ...kind,
    objectids: [event.objectid],
    value: PROBLEM,
    eventid_till: eventid,
    sortfield: ["eventid"],
    sortorder: "DESC",
    limit: 1000,
  });
  const problem = earlier.find(({ r_eventid }) => r_eventid === eventid);
  return problem && eventOfKind(zabbix, problem.eventid, kind);
}

/**
 * The problem with this id, or that this recovery event ended, whether a trigger's, a service's or
 * an internal one.
 */
export async function lookUpEvent(
  zabbix: Reader,
  eventid: string,
): Promise<ProblemEvent | undefined> {
  if (!isZabbixId(eventid)) return undefined;
  const ofTrigger = await eventOfKind(zabbix, eventid, {
    ...TRIGGER_EVENTS,
    selectRelatedObject: ["templateid"],
  });
  if (ofTrigger) return ofTrigger;
  return (await Promise.all(OTHER_EVENTS.map((kind) => eventOfKind(zabbix, eventid, kind)))).find(
    Boolean,
  );
}

export async function findEvent(context: Context, eventid: string): Promise<ProblemEvent> {
  const event = await lookUpEvent(context.zabbix, eventid);
  if (!event) {
    throw new Failure("NOT_FOUND", `event ${eventid} was not found`, {
      suggestion: (suggest) =>
        `${suggest("problems.list")} lists open problems with their event ids`,
    });
  }
  if (event.eventid !== eventid)
    context.warn(`Event ${eventid} is the recovery of problem ${event.eventid}.`);
  return event;
}

/** When each of some problems ended, by the id of its recovery event. */
export async function recoveryClocks(
  zabbix: Reader,
  problems: { r_eventid: string }[],
  kind: object,
  lane?: string,
): Promise<Map<string, number>> {
  const eventids = problems.filter(isResolved).map(({ r_eventid }) => r_eventid);
  if (eventids.length === 0) return new Map();
  const recoveries = await zabbix.get(
    "event",
    { output: ["eventid", "clock"], ...kind, eventids },
    { lane },
  );
  return new Map(recoveries.map(({ eventid, clock }) => [eventid, Number(clock)]));
}

export interface EventRow extends ProblemRow {
  status: "open" | "resolved";
  resolved?: string | null;
  triggerid?: string;
  /** Set when the problem is not a trigger's. */
  source?: string;
  url?: string;
}

/** One problem as an answer shows it. Its trigger may have fired again, so its state is its own. */
export async function describeEvent(context: Context, event: ProblemEvent): Promise<EventRow> {
  const { source, object, r_eventid, suppression_data } = event;
  const [recoveries, nameWindow, nameRule, [shown = event]] = await Promise.all([
    context.optional(
      "the time of recovery",
      recoveryClocks(context.zabbix, [event], { source, object }),
    ),
    suppression_data.length > 0 ? maintenanceNamer(context) : undefined,
    ruleNamer(context, suppression_data),
    showEventNames(context, [event]),
  ]);
  const suppressedBy =
    nameWindow && suppression_data.map((one) => suppressionName(one, nameWindow, nameRule));
  const row = problemRow(shown, event.hosts, suppressedBy);
  const origin = isOfTrigger(event)
    ? { triggerid: event.objectid, url: eventLink(context, event) }
    : { source: EVENT_SOURCES[source] };
  if (!isResolved(event)) return { ...row, status: "open", ...origin };
  const recovered = recoveries?.get(r_eventid);
  return { ...row, status: "resolved", resolved: recovered ? rfc3339(recovered) : null, ...origin };
}
