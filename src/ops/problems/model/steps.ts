// The steps of `event.acknowledge`: which go together, and what each does to a problem.
import { invalid } from "../../../core/errors.ts";
import type { ApiCall, FieldChange } from "../../../domain/change.ts";
import { UPDATE_BITS } from "../../../domain/codes.ts";
import { severityName } from "../../../domain/severity.ts";
import { rfc3339 } from "../../../domain/time.ts";
import { isOfTrigger, isResolved, PROBLEM } from "../../../zabbix/events.ts";
import { isAcknowledged } from "../../../zabbix/problems.ts";
import { isByHand, isSet, type Suppression } from "../../../zabbix/suppressions.ts";

export const STEPS = [
  "ack",
  "message",
  "close",
  "severity",
  "unack",
  "suppress",
  "unsuppress",
] as const;
export type Step = (typeof STEPS)[number];

export interface UpdateRequest {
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
export const VERBS: Record<Step, string> = {
  ack: "acknowledge",
  message: "comment on",
  close: "close",
  severity: "change the severity of",
  unack: "unacknowledge",
  suppress: "suppress",
  unsuppress: "unsuppress",
};

export interface Event
  extends Record<
    "eventid" | "source" | "value" | "name" | "severity" | "acknowledged" | "r_eventid",
    string
  > {
  hosts: { name: string }[];
  relatedObject: { triggerid?: string; manual_close?: string };
  suppression_data: Suppression[];
}

const ALLOWED = "1";

/** The server carries these out a few seconds later, and only on a problem that is open. */
export const isServerStep = (step: Step): boolean =>
  step === "close" || step === "suppress" || step === "unsuppress";

export function suppressedByHandUntil({ suppression_data }: Event): number | undefined {
  const suppression = suppression_data.find(isByHand);
  return suppression && Number(suppression.suppress_until);
}

function describeSuppression(until: number | undefined): string {
  if (until === undefined) return "no";
  return until === 0 ? "indefinitely" : `until ${rfc3339(until)}`;
}

export function checkRequest({ steps, message, severity }: UpdateRequest): void {
  const clash = CLASHES.find((pair) => pair.every((step) => steps.includes(step)));
  if (clash) throw invalid(`'${clash[0]}' and '${clash[1]}' cannot go together`, "leave one out");
  if (steps.includes("message") && !message)
    throw invalid("the operation 'message' needs a 'message'");
  if (steps.includes("severity") && severity === undefined)
    throw invalid("the operation 'severity' needs a 'severity'");
}

/**
 * Zabbix would fail the whole call with "no permissions", without saying for which event or why.
 */
export function obstacle(event: Event, steps: Step[]): string | undefined {
  if (!isOfTrigger(event)) return "is not a trigger's event";
  if (event.value !== PROBLEM) return "is a recovery; use the id of the problem that it ended";
  if (steps.includes("close") && !isResolved(event) && event.relatedObject.manual_close !== ALLOWED)
    return `cannot be closed: trigger ${event.relatedObject.triggerid} does not allow manual close`;
  return undefined;
}

/** Why a step would do nothing to this event. */
export function idleReason(event: Event, step: Step): string | undefined {
  if (isResolved(event) && isServerStep(step)) return "is already resolved";
  if (step !== "unsuppress" || suppressedByHandUntil(event) !== undefined) return undefined;
  if (event.suppression_data.length === 0) return "is not suppressed";
  return event.suppression_data.some(({ maintenanceid }) => isSet(maintenanceid))
    ? "is suppressed by maintenance, which only ending the window lifts"
    : "is suppressed by an event processing rule, and not by hand";
}

export function changeOf(event: Event, step: Step, update: UpdateRequest): FieldChange {
  const acknowledged = { field: "acknowledged", before: isAcknowledged(event) };
  const suppressed = {
    field: "suppressed",
    before: describeSuppression(suppressedByHandUntil(event)),
  };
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
    suppress: { ...suppressed, after: describeSuppression(update.suppressUntil ?? 0) },
    unsuppress: { ...suppressed, after: describeSuppression(undefined) },
  };
  return changes[step];
}

/**
 * One call for each set of steps: in a mixed one, Zabbix pairs its suppression tasks with the wrong
 * events.
 */
export function callsFor(updates: UpdateRequest[]): ApiCall[] {
  const fieldsOf = ({ steps, message, severity, suppressUntil = 0 }: UpdateRequest) => ({
    action: steps.reduce((bits, step) => bits | UPDATE_BITS[step], 0),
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
