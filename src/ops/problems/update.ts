// Plans `event.acknowledge`, for the named operation and for the raw call.
import { abridge, plural, unique } from "../../core/collections.ts";
import { Failure } from "../../core/errors.ts";
import {
  type Draft,
  type FieldChange,
  NOTHING_TO_UNDO,
  type Precondition,
  pin,
  reversed,
  type Undo,
} from "../../domain/change.ts";
import { MANUAL_SUPPRESSION } from "../../domain/codes.ts";
import { describeTime } from "../../domain/maintenance-window.ts";
import type { Context } from "../../zabbix/context.ts";
import { probe, requireAll, requireWritable } from "../../zabbix/probes.ts";
import { SUPPRESSIONS } from "../../zabbix/suppressions.ts";
import {
  callsFor,
  changeOf,
  checkRequest,
  type Event,
  idleReason,
  isServerStep,
  obstacle,
  type Step,
  suppressedByHandUntil,
  type UpdateRequest,
  VERBS,
} from "./model/steps.ts";

const MAX_EVENTS_NAMED = 10;
const MAX_EVENTS_DETAILED = 50;

const EVENT_QUERY = {
  output: ["eventid", "source", "value", "name", "severity", "acknowledged", "r_eventid"],
  selectHosts: ["name"],
  selectRelatedObject: ["triggerid", "manual_close"],
  ...SUPPRESSIONS,
};

/** The steps that do something to one problem, each with its change. */
interface Work {
  event: Event;
  steps: Step[];
  changes: FieldChange[];
}

interface EventReason {
  eventid: string;
  reason: string;
}

const labelOf = ({ eventid, name, hosts }: Event): string =>
  `${eventid} ${name} (${abridge(hosts.map((host) => host.name))})`;

const touchesSuppression = ({ steps }: UpdateRequest): boolean =>
  steps.includes("suppress") || steps.includes("unsuppress");

/** The message is the same for every problem, and is shown once. */
const stateChanges = (work: Work[]): FieldChange[] =>
  work.flatMap(({ changes }) => changes).filter(({ field }) => field !== "message");

function inverseOf({ event, steps, changes }: Work): UpdateRequest {
  const suppressUntil = suppressedByHandUntil(event);
  const restore = suppressUntil === undefined ? "unsuppress" : "suppress";
  const opposites: Partial<Record<Step, Step>> = {
    ack: "unack",
    unack: "ack",
    severity: "severity",
    suppress: restore,
    unsuppress: restore,
  };
  const effective = steps.filter((_, index) => changes[index]?.before !== changes[index]?.after);
  return {
    eventids: [event.eventid],
    steps: effective.flatMap((step) => opposites[step] ?? []),
    severity: Number(event.severity),
    suppressUntil,
  };
}

/**
 * The server suppresses a few seconds later, and until then Zabbix silently ignores an unsuppress.
 */
function onceSuppressed(events: Event[]): Precondition[] | undefined {
  if (events.length === 0) return undefined;
  const query = {
    output: ["eventid"],
    selectSuppressionData: ["maintenanceid"],
    eventids: events.map(({ eventid }) => eventid),
  };
  const expected = events.map(({ eventid, suppression_data }) => ({
    eventid,
    suppression_data: [
      ...suppression_data.map(({ maintenanceid }) => ({ maintenanceid })),
      { maintenanceid: MANUAL_SUPPRESSION },
    ],
  }));
  return [pin(probe("the suppression", "event", query), expected)];
}

function undoOf(work: Work[], { eventids, steps }: UpdateRequest): Undo {
  if (work.some((own) => own.steps.includes("close")))
    return { impossible: "a closed problem cannot be reopened" };
  const calls = callsFor(work.map(inverseOf));
  const hasMessage = steps.includes("message");
  if (calls.length === 0)
    return hasMessage ? { impossible: "Zabbix cannot delete a message" } : NOTHING_TO_UNDO;
  const suppressed = work.filter((own) => inverseOf(own).steps.includes("unsuppress"));
  const state = {
    output: ["eventid", "acknowledged", "severity"],
    selectAcknowledges: ["acknowledgeid"],
    eventids,
  };
  return {
    calls,
    watch: [probe("the problem", "event", state)],
    settled: onceSuppressed(suppressed.map(({ event }) => event)),
    changes: reversed(stateChanges(work)),
    leaves: hasMessage ? "the message, which Zabbix cannot delete" : undefined,
  };
}

const reasonsOf = (
  events: Event[],
  reasons: (event: Event) => (string | undefined)[],
): EventReason[] =>
  events.flatMap((event) =>
    unique(reasons(event)).flatMap((reason) => (reason ? { eventid: event.eventid, reason } : [])),
  );

function refusal(reasons: EventReason[]): Failure {
  const sentences = reasons.map(({ eventid, reason }) => `event ${eventid} ${reason}`);
  return new Failure("INVALID_ARGUMENTS", abridge(sentences, MAX_EVENTS_NAMED), {
    suggestion: "nothing was planned; leave out those events or that operation",
    details: { events: reasons.slice(0, MAX_EVENTS_DETAILED) },
  });
}

function skippedNotes(idle: EventReason[]): string[] {
  return [...Map.groupBy(idle, ({ reason }) => reason)].map(([reason, own]) => {
    const ids = abridge(
      own.map(({ eventid }) => eventid),
      MAX_EVENTS_NAMED,
    );
    return `${own.length > 1 ? "Each of events" : "Event"} ${ids} ${reason}, so that step is skipped.`;
  });
}

async function readUpdatable({ zabbix }: Context, request: UpdateRequest): Promise<Event[]> {
  const { eventids, steps } = request;
  const [found] = await Promise.all([
    zabbix.list<Event>("event", { ...EVENT_QUERY, eventids }),
    touchesSuppression(request) && zabbix.require("manual suppression"),
  ]);
  const events = requireAll("event", "eventid", eventids, found, "problems.list");
  const obstacles = reasonsOf(events, (event) => [obstacle(event, steps)]);
  if (obstacles.length > 0) throw refusal(obstacles);
  if (steps.includes("close") || steps.includes("severity")) {
    const targets = events.map((event) => ({ id: event.eventid, name: labelOf(event) }));
    await requireWritable(zabbix, "event", "eventid", targets);
  }
  return events;
}

function summaryOf(work: Work[], { steps, suppressUntil }: UpdateRequest, zone: string): string {
  const done = steps.filter((step) => work.some((own) => own.steps.includes(step)));
  const verbs = new Intl.ListFormat("en-GB").format(done.map((step) => VERBS[step]));
  const [{ event }] = work as [Work];
  const hosts = unique(work.flatMap((own) => own.event.hosts.map(({ name }) => name)));
  const problems =
    work.length > 1
      ? `${plural(work.length, "problem")} on ${abridge(hosts)}`
      : `problem ${labelOf(event)}`;
  const until = suppressUntil ? `, until ${describeTime(suppressUntil, zone)}` : "";
  return `${verbs.charAt(0).toUpperCase()}${verbs.slice(1)} ${problems}${until}`;
}

/** A problem that recovers meanwhile can still be acknowledged, but not closed or suppressed. */
function stillAsRead(events: Event[], request: UpdateRequest): Precondition {
  const output = ["eventid", "acknowledged", "severity"];
  if (request.steps.some(isServerStep)) output.push("r_eventid");
  const query = {
    output,
    eventids: request.eventids,
    ...(touchesSuppression(request) && SUPPRESSIONS),
  };
  return pin(probe("the problem", "event", query), events);
}

export async function planProblemUpdate(context: Context, request: UpdateRequest): Promise<Draft> {
  checkRequest(request);
  const { steps, message } = request;
  const events = await readUpdatable(context, request);
  const work = events.map((event): Work => {
    const own = steps.filter((step) => !idleReason(event, step));
    const target = events.length > 1 ? labelOf(event) : undefined;
    const changes = own.map((step) => ({ target, ...changeOf(event, step, request) }));
    return { event, steps: own, changes };
  });
  const idle = reasonsOf(events, (event) => steps.map((step) => idleReason(event, step)));
  const calls = callsFor(
    work.map((own) => ({ ...request, eventids: [own.event.eventid], steps: own.steps })),
  );
  if (calls.length === 0) throw refusal(idle);

  const note = steps.includes("message")
    ? [{ field: "message", before: null, after: message }]
    : [];
  return {
    summary: summaryOf(work, request, context.zone),
    targets: events.map(({ eventid, name }) => ({ kind: "problem", id: eventid, name })),
    changes: [...note, ...stateChanges(work)],
    notes: [
      ...skippedNotes(idle),
      steps.some(isServerStep) && "The Zabbix server acts on this a few seconds after it is sent.",
    ],
    calls,
    preconditions: [stillAsRead(events, request)],
    uselessAfter: request.suppressUntil || undefined,
    undo: undoOf(work, request),
  };
}
