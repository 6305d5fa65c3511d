// The model's prediction: every way in which an action could reach someone, with the answer of each gate.

import { unique } from "../../../core/collections.ts";
import { ALL_MEDIA, ENABLED } from "../../../domain/codes.ts";
import { accessGates } from "./access.ts";
import { filterHolds, meets } from "./conditions.ts";
import { type Step, stepsOf } from "./escalation.ts";
import type { Action, Gates, Incident, Medium, Operation, Rules, User } from "./model.ts";
import { isInPeriod, isValidPeriod, zoneOf } from "./schedule.ts";
import { all, type Truth } from "./truth.ts";

export interface Route {
  action: Action;
  operation: Operation;
  user: User;
  medium?: Medium;
  /** The first step that may send, or else the first of all. */
  step: Step;
  gates: Gates;
  /** The operation's first step, when that sends nothing but a repeat may. */
  firstTry?: Pick<Route, "step" | "gates">;
}

type Timing = Pick<Route, "step" | "gates" | "firstTry">;

export const passes = (gates: Gates): Truth => all(Object.values(gates));

const addressees = (
  { opmessage_usr = [], opmessage_grp = [] }: Operation,
  members: Rules["members"],
): string[] =>
  unique([
    ...opmessage_usr.map(({ userid }) => userid),
    ...opmessage_grp.flatMap(({ usrgrpid }) => members.get(usrgrpid) ?? []),
  ]);

export const recipientsOf = ({ operations }: Action, members: Rules["members"]): string[] =>
  unique(operations.flatMap((operation) => addressees(operation, members)));

/** Whether an action starts an escalation. One that has left a record did, whatever its conditions say today. */
export const actionGates = (action: Action, incident: Incident, rules: Rules): Gates => ({
  ...(incident.closedByCorrelation && { correlation: false }),
  action: action.status === ENABLED,
  conditions:
    incident.stepsRun?.has(action.actionid) ||
    filterHolds(action, (condition) => meets(incident, condition, rules)),
});

/** Media go by the trigger's severity at the time of sending, never by one that a person gave the problem. */
export const severityAt = ({ number, hold }: Step, incident: Incident): number =>
  number === 1 && !hold ? incident.severity : incident.priority;

function timingOf(steps: Iterable<Step>, gatesAt: (step: Step) => Gates): Timing {
  let firstTry: Timing | undefined;
  for (const step of steps) {
    const gates = { ...step.gates, ...gatesAt(step) };
    if (passes(gates) !== false) return { step, gates, firstTry };
    firstTry ??= { step, gates };
  }
  return firstTry as Timing;
}

function mediumGates(medium: Medium, { opmessage }: Operation, rules: Rules): Gates {
  const type = rules.mediaTypes.get(medium.mediatypeid);
  return {
    media: true,
    media_enabled: medium.active === ENABLED,
    media_type: type?.enabled ?? null,
    template: opmessage?.default_msg !== "1" || (type?.hasProblemTemplate ?? null),
  };
}

function* routesOfOperation(
  action: Action,
  operation: Operation,
  incident: Incident,
  rules: Rules,
): Generator<Route> {
  const wanted = operation.opmessage?.mediatypeid;
  const steps = (): Iterable<Step> => stepsOf(action, operation, incident, rules);
  // Most people's media are set alike, and following a repeating operation through a week is the costly part.
  const timings = new Map<string, Timing>();
  const timingFor = (medium: Medium, zone?: string): Timing =>
    timings.getOrInsertComputed(`${medium.severity} ${zone} ${medium.period}`, () => {
      const period = rules.expand(medium.period);
      const isValid = isValidPeriod(period) !== false;
      return timingOf(steps(), (step) => ({
        severity: ((Number(medium.severity) >> severityAt(step, incident)) & 1) === 1,
        ...(isValid ? { period: isInPeriod(period, step.at, zone) } : { period_valid: false }),
      }));
    });

  for (const user of addressees(operation, rules.members).flatMap(
    (userid) => rules.users.get(userid) ?? [],
  )) {
    const access = accessGates(user, incident, rules);
    const route = (timing: Timing, own: Gates, medium?: Medium): Route => ({
      ...{ action, operation, user, medium },
      ...timing,
      gates: { ...timing.gates, ...access, ...own },
    });
    const media = user.medias?.filter(
      ({ mediatypeid }) => wanted === ALL_MEDIA || wanted === mediatypeid,
    );
    if (!media?.length)
      yield route(
        timingOf(steps(), () => ({})),
        { media: media ? false : null },
      );
    for (const medium of media ?? [])
      yield route(
        timingFor(medium, zoneOf(user, rules)),
        mediumGates(medium, operation, rules),
        medium,
      );
  }
}

/** Lazy, so that a caller who needs only one open route pays for no more. */
export function* predict(incident: Incident, rules: Rules): Generator<Route> {
  for (const action of rules.actions) {
    const start = actionGates(action, incident, rules);
    if (passes(start) === false) continue;
    for (const operation of action.operations) {
      for (const route of routesOfOperation(action, operation, incident, rules))
        yield { ...route, gates: { ...start, recipients: true, ...route.gates } };
    }
  }
}
