// The model's prediction: every way in which an action could reach someone, and what it meets on
// the way.

import { unique } from "../../../core/collections.ts";
import { ALL_MEDIA, ENABLED } from "../../../domain/codes.ts";
import { accessOutcomes } from "./access.ts";
import { type Outcomes, passes } from "./checkpoints.ts";
import { filterHolds, meets } from "./conditions.ts";
import { type Step, stepsOf } from "./escalation.ts";
import type { Firing } from "./firing.ts";
import type { Action, ActionOperation, MediaType, Medium, Rules, User } from "./rules.ts";
import { isInPeriod, isValidPeriod, zoneOf } from "./schedule.ts";

const DEFAULT_MESSAGE = "1";

export interface Route {
  action: Action;
  operation: ActionOperation;
  user: User;
  medium?: Medium;
  /** The first step that may send, or else the first of all. */
  step: Step;
  outcomes: Outcomes;
  /** The operation's first step, when that sends nothing but a repeat may. */
  firstTry?: Pick<Route, "step" | "outcomes">;
}

type Timing = Pick<Route, "step" | "outcomes" | "firstTry">;

const addressees = (
  { opmessage_usr = [], opmessage_grp = [] }: ActionOperation,
  members: Rules["members"],
): string[] =>
  unique([
    ...opmessage_usr.map(({ userid }) => userid),
    ...opmessage_grp.flatMap(({ usrgrpid }) => members.get(usrgrpid) ?? []),
  ]);

export const recipientsOf = ({ operations }: Action, members: Rules["members"]): string[] =>
  unique(operations.flatMap((operation) => addressees(operation, members)));

/**
 * Whether an action starts an escalation. One that has left a record did, whatever its conditions
 * say today.
 */
export const actionOutcomes = (action: Action, firing: Firing, rules: Rules): Outcomes => ({
  ...(firing.closedByCorrelation && { correlation: false }),
  action: action.status === ENABLED,
  conditions:
    firing.stepsRun?.has(action.actionid) ||
    filterHolds(action, (condition) => meets(firing, condition, rules)),
});

/**
 * Media go by the trigger's severity at the time of sending, never by one that a person gave the
 * problem.
 */
export const severityAt = ({ number, hold }: Step, firing: Firing): number =>
  number === 1 && !hold ? firing.severity : firing.priority;

function timingOf(steps: Iterable<Step>, outcomesAt: (step: Step) => Outcomes): Timing {
  let firstTry: Timing | undefined;
  for (const step of steps) {
    const outcomes = { ...step.outcomes, ...outcomesAt(step) };
    if (passes(outcomes) !== false) return { step, outcomes, firstTry };
    firstTry ??= { step, outcomes };
  }
  return firstTry as Timing;
}

export const acceptsSeverity = (medium: Medium, level: number): boolean =>
  ((Number(medium.severity) >> level) & 1) === 1;

/** That of the route's medium or, if the user has none, the one that the operation asks for. */
export const mediaTypeOf = (
  { medium, operation }: Pick<Route, "medium" | "operation">,
  rules: Rules,
): MediaType | undefined =>
  rules.mediaTypes.get(medium?.mediatypeid ?? operation.opmessage?.mediatypeid ?? "");

function mediaOutcomes(
  user: User,
  medium: Medium | undefined,
  operation: ActionOperation,
  rules: Rules,
): Outcomes {
  if (!user.medias) return { media: null };
  const type = mediaTypeOf({ medium, operation }, rules);
  const needsTemplate = operation.opmessage?.default_msg === DEFAULT_MESSAGE;
  const ofType = {
    media_type: type?.enabled ?? null,
    template: !needsTemplate || (type?.hasProblemTemplate ?? null),
  };
  if (medium) return { media: true, media_enabled: medium.active === ENABLED, ...ofType };
  return { media: false, ...(type && ofType) };
}

/** What a medium says to a step, which can differ from one repeat to the next. */
function mediumTest(medium: Medium, zone: string | undefined, firing: Firing, rules: Rules) {
  const period = rules.expand(medium.period);
  const isValid = isValidPeriod(period) !== false;
  return (step: Step): Outcomes => ({
    severity: acceptsSeverity(medium, severityAt(step, firing)),
    ...(isValid ? { period: isInPeriod(period, step.at, zone) } : { period_valid: false }),
  });
}

function* routesOfOperation(
  action: Action,
  operation: ActionOperation,
  firing: Firing,
  rules: Rules,
): Generator<Route> {
  // Most people's media are set alike, and following repeats through a week is the costly part.
  const timings = new Map<string, Timing>();
  const timingFor = (medium: Medium | undefined, zone: string | undefined): Timing =>
    timings.getOrInsertComputed(`${medium?.severity} ${medium?.period} ${zone}`, () => {
      const test = medium ? mediumTest(medium, zone, firing, rules) : () => ({});
      return timingOf(stepsOf(action, operation, firing, rules), test);
    });
  const wanted = operation.opmessage?.mediatypeid;
  const isWanted = ({ mediatypeid }: Medium): boolean =>
    wanted === ALL_MEDIA || wanted === mediatypeid;

  for (const userid of addressees(operation, rules.members)) {
    const user = rules.users.get(userid);
    if (!user) continue;
    const access = accessOutcomes(user, firing, rules);
    const media = user.medias?.filter(isWanted) ?? [];
    for (const medium of media.length > 0 ? media : [undefined]) {
      const timing = timingFor(medium, zoneOf(user, rules));
      const ofMedia = mediaOutcomes(user, medium, operation, rules);
      const outcomes = { recipients: true, ...timing.outcomes, ...access, ...ofMedia };
      yield { action, operation, user, medium, ...timing, outcomes };
    }
  }
}

/** The routes that an action would take if it started. */
export function* routesOfAction(action: Action, firing: Firing, rules: Rules): Generator<Route> {
  for (const operation of action.operations)
    yield* routesOfOperation(action, operation, firing, rules);
}

/** The routes of every action that starts, or may. */
export function* predict(firing: Firing, rules: Rules): Generator<Route> {
  for (const action of rules.actions) {
    const start = actionOutcomes(action, firing, rules);
    if (passes(start) === false) continue;
    for (const route of routesOfAction(action, firing, rules))
      yield { ...route, outcomes: { ...start, ...route.outcomes } };
  }
}
