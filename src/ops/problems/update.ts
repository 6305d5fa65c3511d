// Plans `event.acknowledge`, for the named operation and for the raw call.

import { abridge, plural, unique } from "../../core/collections.ts";
import { Failure, invalid } from "../../core/errors.ts";
import {
  type ApiCall,
  type Draft,
  type FieldChange,
  NOTHING_TO_UNDO,
  pin,
  reversed,
  type Undo,
} from "../../domain/change.ts";
import { MANUAL_SUPPRESSION } from "../../domain/codes.ts";
import { severityName } from "../../domain/severity.ts";
import { rfc3339 } from "../../domain/time.ts";
import type { Row } from "../../zabbix/client/rows.ts";
import type { Context } from "../../zabbix/context.ts";
import { probe, requireAll, requireWritable } from "../../zabbix/probes.ts";

export const STEP_BITS = {
  ack: 2,
  message: 4,
  close: 1,
  severity: 8,
  unack: 16,
  suppress: 32,
  unsuppress: 64,
};
export type Step = keyof typeof STEP_BITS;

export interface ProblemUpdate {
  eventids: string[];
  steps: Step[];
  message?: string;
  severity?: number;
  /** 0 is for as long as the problem lasts. */
  suppressUntil?: number;
}

const CLASHES: [Step, Step][] = [
  ["ack", "unack"],
  ["suppress", "unsuppress"],
  ["close", "suppress"],
  ["close", "unsuppress"],
];
const VERBS: Record<Step, string> = {
  ack: "acknowledge",
  message: "comment on",
  close: "close",
  severity: "change the severity of",
  unack: "unacknowledge",
  suppress: "suppress",
  unsuppress: "unsuppress",
};

const EVENT = {
  output: ["eventid", "source", "value", "name", "severity", "acknowledged", "r_eventid"],
  selectHosts: ["name"],
  selectRelatedObject: ["triggerid", "manual_close"],
  selectSuppressionData: ["maintenanceid", "suppress_until"],
} as const;

type Event = Row<typeof EVENT> & { relatedObject: { triggerid?: string; manual_close?: string } };

const isResolved = ({ r_eventid }: Event): boolean => r_eventid !== "0";
const manualUntil = ({ suppression_data }: Event): number | undefined =>
  suppression_data
    .filter(({ maintenanceid }) => maintenanceid === MANUAL_SUPPRESSION)
    .map(({ suppress_until }) => Number(suppress_until))[0];
const labelOf = ({ eventid, name, hosts }: Event): string =>
  `${eventid} ${name} (${abridge(hosts.map((host) => host.name))})`;
const suppression = (until: number | undefined): string =>
  until === undefined ? "no" : until === 0 ? "indefinitely" : `until ${rfc3339(until)}`;

function checkRequest({ steps, message, severity }: ProblemUpdate): void {
  const clash = CLASHES.find((pair) => pair.every((step) => steps.includes(step)));
  if (clash) throw invalid(`'${clash[0]}' and '${clash[1]}' cannot go together`, "leave one out");
  if (steps.includes("message") && !message)
    throw invalid("the operation 'message' needs a 'message'");
  if (steps.includes("severity") && severity === undefined)
    throw invalid("the operation 'severity' needs a 'severity'");
}

/** Zabbix would fail the whole call with "no permissions", without saying for which event or why. */
function obstacle(event: Event, steps: Step[]): string | undefined {
  if (event.source !== "0") return "is not a trigger's event";
  if (event.value !== "1") return "is a recovery; use the id of the problem that it ended";
  if (steps.includes("close") && !isResolved(event) && event.relatedObject.manual_close !== "1")
    return `cannot be closed: trigger ${event.relatedObject.triggerid} does not allow manual close`;
  return undefined;
}

/** Why a step would do nothing to this event. */
function idleReason(event: Event, step: Step): string | undefined {
  if (isResolved(event) && ["close", "suppress", "unsuppress"].includes(step))
    return "is already resolved";
  if (step !== "unsuppress" || manualUntil(event) !== undefined) return undefined;
  return event.suppression_data.length > 0
    ? "is suppressed by maintenance, which only ending the window lifts"
    : "is not suppressed";
}

function changeOf(event: Event, step: Step, update: ProblemUpdate): FieldChange {
  const acknowledged = { field: "acknowledged", before: event.acknowledged === "1" };
  const suppressed = { field: "suppressed", before: suppression(manualUntil(event)) };
  const changes: Record<Step, FieldChange> = {
    ack: { ...acknowledged, after: true },
    unack: { ...acknowledged, after: false },
    message: { field: "message", before: null, after: update.message },
    close: { field: "status", before: "problem", after: "closed" },
    severity: {
      field: "severity",
      before: severityName(event.severity),
      after: severityName(update.severity ?? 0),
    },
    suppress: { ...suppressed, after: suppression(update.suppressUntil ?? 0) },
    unsuppress: { ...suppressed, after: suppression(undefined) },
  };
  return changes[step];
}

/** One call for each set of steps: in a mixed one, Zabbix pairs its suppression tasks with the wrong events. */
function callsFor(updates: ProblemUpdate[]): ApiCall[] {
  const fieldsOf = ({ steps, message, severity, suppressUntil = 0 }: ProblemUpdate) => ({
    action: steps.reduce((bits, step) => bits | STEP_BITS[step], 0),
    ...(steps.includes("message") && { message }),
    ...(steps.includes("severity") && { severity }),
    ...(steps.includes("suppress") && { suppress_until: suppressUntil }),
  });
  const alike = Map.groupBy(
    updates.filter(({ steps }) => steps.length > 0),
    (update) => JSON.stringify(fieldsOf(update)),
  );
  return [...alike].map(([fields, group]) => ({
    method: "event.acknowledge",
    params: { eventids: group.flatMap(({ eventids }) => eventids), ...JSON.parse(fields) },
  }));
}

interface Work {
  event: Event;
  steps: Step[];
  changes: FieldChange[];
}

/** The message is the same for every problem, and is shown once. */
const stateChanges = (work: Work[]): FieldChange[] =>
  work.flatMap(({ changes }) => changes).filter(({ field }) => field !== "message");

function inverseOf({ event, steps, changes }: Work): ProblemUpdate {
  const suppressUntil = manualUntil(event);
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

function undoOf(work: Work[], { eventids, steps }: ProblemUpdate): Undo {
  if (work.some((own) => own.steps.includes("close")))
    return { impossible: "a closed problem cannot be reopened" };
  const inverses = work.map(inverseOf);
  const calls = callsFor(inverses);
  const hasMessage = steps.includes("message");
  if (calls.length === 0)
    return hasMessage ? { impossible: "Zabbix cannot delete a message" } : NOTHING_TO_UNDO;
  const suppressed = work
    .filter((_, index) => inverses[index]?.steps.includes("unsuppress"))
    .map(({ event }) => event);
  const query = {
    output: ["eventid"],
    selectSuppressionData: ["maintenanceid"],
    eventids: suppressed.map(({ eventid }) => eventid),
  };
  const expected = suppressed.map(({ eventid, suppression_data }) => ({
    eventid,
    suppression_data: [
      ...suppression_data.map(({ maintenanceid }) => ({ maintenanceid })),
      { maintenanceid: MANUAL_SUPPRESSION },
    ],
  }));
  return {
    calls,
    watch: [
      probe("the problem", "event", {
        output: ["eventid", "acknowledged", "severity"],
        selectAcknowledges: ["acknowledgeid"],
        eventids,
      }),
    ],
    // The server suppresses a few seconds later, and until then Zabbix silently ignores an unsuppress.
    settled:
      suppressed.length > 0 ? [pin(probe("the suppression", "event", query), expected)] : undefined,
    changes: reversed(stateChanges(work)),
    leaves: hasMessage ? "the message, which Zabbix cannot delete" : undefined,
  };
}

const refusal = (reasons: [Event, string][]): Failure =>
  new Failure(
    "INVALID_ARGUMENTS",
    abridge(unique(reasons.map(([{ eventid }, reason]) => `event ${eventid} ${reason}`)), 10),
    {
      suggestion: "nothing was planned; leave out those events or that operation",
      details: {
        events: reasons.slice(0, 50).map(([{ eventid }, reason]) => ({ eventid, reason })),
      },
    },
  );

export async function planProblemUpdate(
  { zabbix }: Context,
  update: ProblemUpdate,
): Promise<Draft> {
  checkRequest(update);
  const { eventids, steps, suppressUntil } = update;
  const suppresses = steps.includes("suppress") || steps.includes("unsuppress");
  const [found] = await Promise.all([
    zabbix.get("event", { ...EVENT, eventids }),
    suppresses && zabbix.require("manual suppression"),
  ]);
  const events = requireAll("event", "eventid", eventids, found as Event[], "problems.list");
  const reasons = (reasonsOf: (event: Event) => (string | undefined)[]): [Event, string][] =>
    events.flatMap((event) =>
      reasonsOf(event).flatMap((reason): [Event, string][] => (reason ? [[event, reason]] : [])),
    );
  const obstacles = reasons((event) => [obstacle(event, steps)]);
  if (obstacles.length > 0) throw refusal(obstacles);
  if (steps.includes("close") || steps.includes("severity"))
    await requireWritable(
      zabbix,
      "event",
      "eventid",
      events.map((event) => ({ id: event.eventid, name: labelOf(event) })),
    );

  const work = events.map((event): Work => {
    const own = steps.filter((step) => !idleReason(event, step));
    const target = events.length > 1 ? labelOf(event) : undefined;
    return {
      event,
      steps: own,
      changes: own.map((step) => ({ target, ...changeOf(event, step, update) })),
    };
  });
  const idle = reasons((event) => steps.map((step) => idleReason(event, step)));
  const calls = callsFor(
    work.map(({ event, steps }) => ({ ...update, eventids: [event.eventid], steps })),
  );
  if (calls.length === 0) throw refusal(idle);

  const verbs = new Intl.ListFormat("en-GB").format(
    steps.filter((step) => work.some((own) => own.steps.includes(step))).map((step) => VERBS[step]),
  );
  // A problem that recovers meanwhile can still be acknowledged, but no longer closed or suppressed.
  const output = [
    "eventid",
    "acknowledged",
    "severity",
    ...(suppresses || steps.includes("close") ? ["r_eventid"] : []),
  ];
  const { selectSuppressionData } = EVENT;
  return {
    summary: `${verbs.charAt(0).toUpperCase()}${verbs.slice(1)} ${events.length > 1 ? plural(events.length, "problem") : `problem ${labelOf(events[0] as Event)}`}`,
    targets: events.map(({ eventid, name }) => ({ kind: "problem", id: eventid, name })),
    changes: [
      ...(steps.includes("message")
        ? [{ field: "message", before: null, after: update.message }]
        : []),
      ...stateChanges(work),
    ],
    notes: [
      ...idle.map(
        ([{ eventid }, reason]) => `Event ${eventid} ${reason}, so that step is skipped.`,
      ),
      (suppresses || steps.includes("close")) &&
        "The Zabbix server acts on this a few seconds after it is sent.",
    ],
    calls,
    preconditions: [
      pin(
        probe("the problem", "event", {
          output,
          eventids,
          ...(suppresses && { selectSuppressionData }),
        }),
        events,
      ),
    ],
    uselessAfter: suppressUntil || undefined,
    undo: undoOf(work, update),
  };
}
