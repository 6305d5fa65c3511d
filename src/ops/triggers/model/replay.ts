// Runs a trigger over stored values, as the server would have.
import type { Window } from "../../../domain/time.ts";
import { compile, type Environment } from "./compile.ts";
import { evaluateExactly, Moment } from "./moment.ts";
import { asCondition } from "./operators.ts";
import type { Problem } from "./problems.ts";
import { scheduleOf } from "./schedule.ts";
import { type Node, nodesIn } from "./syntax.ts";
import { toNumber, Unknown } from "./values.ts";

export interface Rule {
  problem: Node;
  recovery?: Node;
  /** Only a person closes its problems. */
  neverRecovers?: boolean;
  /** Every evaluation that is true opens another problem. */
  opensMany?: boolean;
}

export interface Past extends Omit<Environment, "spend"> {
  window: Window;
  triggerid?: string;
  /** The problems that were open as the window began. */
  open?: number[];
  /**
   * The problems of the triggers that this one depends on. While one is open, this one's state is
   * frozen.
   */
  holds?: Problem[];
  /** When a person closed its problems, in order. */
  closings?: number[];
}

export interface Replay {
  /** Oldest first. */
  problems: Problem[];
  evaluations: number;
  lastEvaluated: number;
  /** The work that it took. */
  steps: number;
  /** The evaluations that gave no result, and so left the state as it was. */
  unknowns: number;
  lastUnknown?: string;
  /** The last moment at which a problem would have opened but for a dependency. */
  heldAt?: number;
}

/** For clocks asked in order. */
function holdChecker(holds: Problem[]): (clock: number) => boolean {
  const waiting = holds.toSorted((a, b) => b.from - a.from);
  let heldUntil = 0;
  return (clock) => {
    while (waiting.length > 0 && (waiting.at(-1) as Problem).from <= clock) {
      heldUntil = Math.max(heldUntil, waiting.pop()?.to ?? Infinity);
    }
    return clock < heldUntil;
  };
}

export function replay(rule: Rule, past: Past): Replay {
  const moment = new Moment();
  const environment = { ...past, spend: (steps: number) => moment.spend(steps) };
  const schedule = scheduleOf(rule, past.historyOf, past.window, past.triggerid);
  const parts = nodesIn(rule.problem).length + (rule.recovery ? nodesIn(rule.recovery).length : 0);
  moment.spend(schedule.size * parts);
  const isProblem = asCondition(compile(rule.problem, environment));
  const hasRecovered = rule.recovery && asCondition(compile(rule.recovery, environment));
  const isHeld = holdChecker(past.holds ?? []);

  let open: Problem[] = (past.open ?? []).map((from) => ({ from, to: undefined }));
  const result: Replay = {
    problems: [...open],
    evaluations: 0,
    lastEvaluated: 0,
    steps: 0,
    unknowns: 0,
  };
  const noteUnknown = ({ reason }: Unknown): void => {
    result.unknowns++;
    result.lastUnknown = reason;
  };
  const raise = (clock: number): void => {
    if (isHeld(clock)) {
      result.heldAt = clock;
      return;
    }
    const problem = { from: clock, to: undefined };
    open.push(problem);
    result.problems.push(problem);
  };
  const close = (clock: number): void => {
    for (const problem of open) problem.to = clock;
    open = [];
  };
  const recover = (clock: number): void => {
    const outcome = hasRecovered ? evaluateExactly(hasRecovered, moment) : 1;
    if (outcome instanceof Unknown) noteUnknown(outcome);
    if (outcome === 1 && !isHeld(clock)) close(clock);
  };
  const closings = (past.closings ?? []).toReversed();
  const closeByHandUntil = (clock: number): void => {
    while ((closings.at(-1) ?? Infinity) < clock) close(closings.pop() as number);
  };

  schedule.forEach((clock, ns, canOpen) => {
    if (closings.length > 0) closeByHandUntil(clock);
    moment.clock = clock;
    moment.ns = ns;
    moment.isInProblem = open.length > 0;
    result.evaluations++;
    result.lastEvaluated = clock;
    const outcome = evaluateExactly(isProblem, moment);
    if (outcome instanceof Unknown) noteUnknown(outcome);
    if (outcome === 1 && canOpen && (open.length === 0 || rule.opensMany)) raise(clock);
    if (outcome === 0 && open.length > 0 && !rule.neverRecovers) recover(clock);
  });
  closeByHandUntil(past.window.to + 1);
  return { ...result, steps: moment.steps };
}

/** Tells `visit` what some parts of a rule came to at each evaluation: a number, or undefined. */
export function traceOf(
  parts: Node[],
  rule: Rule,
  past: Past,
  visit: (clock: number, values: (number | undefined)[]) => void,
): void {
  const moment = new Moment();
  const environment = { ...past, spend: (steps: number) => moment.spend(steps) };
  const compiled = parts.map((part) => compile(part, environment));
  scheduleOf(rule, past.historyOf, past.window, past.triggerid).forEach((clock, ns) => {
    moment.clock = clock;
    moment.ns = ns;
    const values = compiled.map((evaluate) => evaluate(moment));
    visit(
      clock,
      values.map((value) => (value instanceof Unknown ? undefined : toNumber(value))),
    );
  });
}
