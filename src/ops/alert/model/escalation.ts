import { HOUR, MINUTE, WEEK } from "../../../domain/calendar.ts";
import { zabbixSeconds } from "../../../domain/time.ts";
import type { Outcomes } from "./checkpoints.ts";
import type { Firing, Hold } from "./firing.ts";
import type { Action, ActionOperation, Rules } from "./rules.ts";
import { contains } from "./schedule.ts";

const EVERY_CONDITION = "1";
const YES = "1";
/**
 * Time periods recur weekly, so repeats are followed for one week of the shortest steps that Zabbix
 * accepts.
 */
const MAX_REPEATS = WEEK / MINUTE;

export interface Step {
  number: number;
  /** Infinity while it is held with no end in sight. */
  at: number;
  /** What holds it back, or may. */
  hold?: Hold;
  outcomes: Outcomes;
}

const lastStep = ({ esc_step_to }: ActionOperation): number =>
  Number(esc_step_to) || Number.POSITIVE_INFINITY;

const runsAt = (operation: ActionOperation, step: number): boolean =>
  Number(operation.esc_step_from) <= step && step <= lastStep(operation);

/** The shortest duration among a step's operations; NaN if a secret macro hides one. */
function durationOf(step: number, action: Action, rules: Rules): number {
  const seconds = (text: string, fallback: number): number => {
    const expanded = rules.expand(text);
    return expanded === undefined ? Number.NaN : zabbixSeconds(expanded) || fallback;
  };
  const usual = seconds(action.esc_period, HOUR);
  const running = action.operations.filter((operation) => runsAt(operation, step));
  return running.length > 0
    ? Math.min(...running.map(({ esc_period }) => seconds(esc_period, usual)))
    : usual;
}

export const pausesForSuppression = ({ pause_suppressed }: Action): boolean =>
  pause_suppressed === YES;

function pausesFor(action: Action, { checkpoint }: Hold): boolean {
  if (checkpoint === "suppression") return pausesForSuppression(action);
  return checkpoint === "dependency" || action.pause_symptoms === YES;
}

/** Every hold that is known to keep a step waiting, now or before its time. */
export function holdsAhead(action: Action, step: Step, firing: Firing): Hold[] {
  if (firing.resolved !== undefined) return [];
  const from = firing.hypothetical ? firing.clock : firing.now;
  return firing.holds.filter(
    (hold) => hold.certain && pausesFor(action, hold) && hold.to > from && hold.from < step.at,
  );
}

export const needsAcknowledged = ({ value }: { value: string }): boolean => value === YES;

function meetsOperationConditions(operation: ActionOperation, at: number, firing: Firing): boolean {
  const latest = firing.acknowledgements.findLast((update) => update.clock < at);
  const isMet = (condition: { value: string }): boolean =>
    needsAcknowledged(condition) === (latest?.acknowledged ?? false);
  const { opconditions, evaltype } = operation;
  return evaltype === EVERY_CONDITION ? opconditions.every(isMet) : opconditions.some(isMet);
}

function outcomesAt(
  { number, at, hold }: Omit<Step, "outcomes">,
  operation: ActionOperation,
  firing: Firing,
): Outcomes {
  const { resolved, now, clock } = firing;
  const isOver = resolved !== undefined && resolved < at;
  // The first step runs even for a problem that is over, unless it ended while suppressed.
  const outcomes: Outcomes = { suppression: true, step: number === 1 || !isOver };
  if (hold) {
    const isDropped = isOver && hold.checkpoint === "suppression";
    outcomes[hold.checkpoint] = hold.certain ? !isDropped : null;
  }
  // Zabbix does not say when a thing was disabled, so only a step to come is surely cancelled.
  if (firing.cancellation && at > clock && !isOver) outcomes.monitored = at > now ? false : null;
  if (operation.opconditions.length > 0)
    outcomes.acknowledgement = meetsOperationConditions(operation, at, firing);
  return outcomes;
}

type Moment = Pick<Step, "at" | "hold">;

/** Puts a step back past each certain hold that it falls in, and notes a hold that may apply. */
function afterHolds(planned: Moment, holds: Hold[], firing: Firing): Moment {
  const holdAt = (at: number, certain: boolean): Hold | undefined =>
    holds.find((hold) => hold.certain === certain && contains(hold, at));
  let { at, hold } = planned;
  for (let next = holdAt(at, true); next; next = holdAt(at, true)) {
    hold = next;
    at = next.to;
  }
  if (hold && hold.to > (firing.resolved ?? firing.now)) return { at, hold };
  // A hold that has ended explains no real problem's silence, but a supposed one would meet it.
  return { at, hold: holdAt(at, false) ?? (firing.hypothetical ? hold : undefined) };
}

/**
 * The steps at which an operation runs, in order. There is always a first, though it may be shut.
 */
export function* stepsOf(
  action: Action,
  operation: ActionOperation,
  firing: Firing,
  rules: Rules,
): Generator<Step> {
  const holds = firing.holds.filter((hold) => pausesFor(action, hold));
  const recorded = firing.stepsRun?.get(action.actionid);
  const last = Math.min(lastStep(operation), Number(operation.esc_step_from) + MAX_REPEATS);
  let moment: Moment = { at: firing.clock };
  let isTimeKnown = true;
  let horizon: number | undefined;

  for (let number = 1; number <= last; number++) {
    const ran = recorded?.get(number);
    moment = ran === undefined ? afterHolds(moment, holds, firing) : { at: ran };
    isTimeKnown ||= ran !== undefined;

    if (runsAt(operation, number)) {
      const outcomes = outcomesAt({ number, ...moment }, operation, firing);
      if (!isTimeKnown) outcomes.step = null;
      yield { number, ...moment, outcomes };
      horizon ??= moment.at + WEEK;
      if (moment.at >= horizon || outcomes.step === false || outcomes.suppression === false) return;
    }
    const duration = durationOf(number, action, rules);
    if (Number.isNaN(duration)) isTimeKnown = false;
    else moment = { ...moment, at: moment.at + duration };
  }
}
