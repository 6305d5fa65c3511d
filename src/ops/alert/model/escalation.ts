import { HOUR, MINUTE, WEEK } from "../../../domain/calendar.ts";
import { zabbixSeconds } from "../../../domain/time.ts";
import type { Action, Gates, Hold, Incident, Operation, Rules } from "./model.ts";
import { contains } from "./schedule.ts";

const EVERY_CONDITION = "1";
/** Time periods recur weekly, so repeats are followed for one week of the shortest steps that Zabbix accepts. */
const MAX_REPEATS = WEEK / MINUTE;

export interface Step {
  number: number;
  /** Infinity while it is held with no end in sight. */
  at: number;
  /** What holds it back, or may. */
  hold?: Hold;
  gates: Gates;
}

const lastStep = ({ esc_step_to }: Operation): number =>
  Number(esc_step_to) || Number.POSITIVE_INFINITY;

const runsAt = (operation: Operation, step: number): boolean =>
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

const pausesFor = (action: Action, { gate }: Hold): boolean =>
  gate === "dependency" ||
  (gate === "suppression" ? action.pause_suppressed : action.pause_symptoms) === "1";

function gatesAt(
  { number, at, hold }: Omit<Step, "gates">,
  operation: Operation,
  incident: Incident,
): Gates {
  const { resolved, now, clock } = incident;
  const isOver = resolved !== undefined && resolved < at;
  // The first step runs even for a problem that is over, unless it ended while suppressed.
  const gates: Gates = { suppression: true, step: number === 1 || !isOver };
  if (hold) gates[hold.gate] = hold.certain ? !(isOver && hold.gate === "suppression") : null;
  // Zabbix does not say when a thing was disabled, so only a step still to come is surely cancelled.
  if (incident.cancellation && at > clock && !isOver) gates.monitored = at > now ? false : null;
  if (operation.opconditions.length > 0) {
    const acknowledged =
      incident.acknowledgements.findLast((update) => update.clock < at)?.acknowledged ?? false;
    const met = operation.opconditions.map(({ value }) => (value === "1") === acknowledged);
    gates.acknowledgement =
      operation.evaltype === EVERY_CONDITION ? !met.includes(false) : met.includes(true);
  }
  return gates;
}

/** The steps at which an operation runs, in order. There is always a first, though its gates may be shut. */
export function* stepsOf(
  action: Action,
  operation: Operation,
  incident: Incident,
  rules: Rules,
): Generator<Step> {
  const holds = incident.holds.filter((hold) => pausesFor(action, hold));
  const holdAt = (at: number, certain: boolean): Hold | undefined =>
    holds.find((hold) => hold.certain === certain && contains(hold, at));
  const known = incident.stepsRun?.get(action.actionid);
  const last = Math.min(lastStep(operation), Number(operation.esc_step_from) + MAX_REPEATS);
  const judgedAt = incident.resolved ?? incident.now;
  let [at, isTimed] = [incident.clock, true];
  let hold: Hold | undefined;
  let horizon: number | undefined;

  for (let number = 1; number <= last; number++) {
    const ran = known?.get(number);
    if (ran === undefined) {
      for (let next = holdAt(at, true); next; next = holdAt(at, true)) [hold, at] = [next, next.to];
      if (!hold || hold.to <= judgedAt)
        hold = holdAt(at, false) ?? (incident.hypothetical ? hold : undefined);
    } else [at, isTimed, hold] = [ran, true, undefined];

    if (runsAt(operation, number)) {
      const gates = gatesAt({ number, at, hold }, operation, incident);
      if (!isTimed) gates.step = null;
      yield { number, at, hold, gates };
      horizon ??= at + WEEK;
      if (at >= horizon || gates.step === false || gates.suppression === false) return;
    }
    const duration = durationOf(number, action, rules);
    if (Number.isNaN(duration)) isTimed = false;
    else at += duration;
  }
}
