// What one evaluation of an expression knows, and what a whole replay shares.
import { type Calendar, calendarOf } from "./periods.ts";
import { CannotReplay, type Value } from "./values.ts";

/** Windows of up to this many values are worked through value by value, in the server's order. */
const SMALL_WINDOW = 24;
/** A step is about one value visited, or one part of an expression evaluated. */
const MAX_STEPS = 60_000_000;
const MAX_RECHECK_STEPS = 20_000_000;

/** Counts work against the limit of a replay, and stops the replay when that is reached. */
export type Spend = (steps: number) => void;

export class Moment {
  clock = 0;
  ns = 0;
  /** `{TRIGGER.VALUE}`. */
  isInProblem = false;
  /**
   * A running total stood in for a long window, and may differ from the server's sum in its last
   * digits.
   */
  isEstimated = false;
  /** Those digits could decide the result, so the moment is worth evaluating again. */
  isClose = false;
  isRecheck = false;
  steps = 0;
  #recheckSteps = 0;

  spend(steps: number): void {
    this.steps += steps;
    if (this.steps > MAX_STEPS) {
      throw new CannotReplay("unmodelled", "it needs too much calculation over so long a window");
    }
  }

  /**
   * Whether a window of so many values is to be worked through as the server does, and not
   * estimated.
   */
  worksThrough(values: number): boolean {
    if (values <= SMALL_WINDOW) return true;
    if (this.isRecheck && this.#recheckSteps < MAX_RECHECK_STEPS) {
      this.#recheckSteps += values;
      return true;
    }
    this.isEstimated = true;
    return false;
  }

  noteComparison(a: number, b: number): void {
    if (this.isEstimated && Math.abs(a - b) <= 1e-9 * Math.max(1, Math.abs(a))) this.isClose = true;
  }
}

/** It is called with moments in time order, and may keep state between them. */
export type Evaluate = (moment: Moment) => Value;

/**
 * Evaluates quickly, and again in the server's own order of operations where rounding could matter.
 */
export function evaluateExactly(evaluate: Evaluate, moment: Moment): Value {
  moment.isEstimated = false;
  moment.isClose = false;
  const value = evaluate(moment);
  if (!moment.isEstimated || !moment.isClose) return value;
  moment.isRecheck = true;
  const exact = evaluate(moment);
  moment.isRecheck = false;
  return exact;
}

/** Where one server evaluates differently from another. */
export interface Dialect {
  calendar: Calendar;
  /** From 7.0, `\\` in a history function's quoted parameter is one backslash. */
  escapesBackslashes: boolean;
  /** From 7.0, a text such as `1.5` can be an integer argument. */
  cutsText: boolean;
  /**
   * What `timeleft` gives for a threshold that is never reached, and the most that `forecast`
   * gives.
   */
  never: number;
}

export const dialectOf = (zone: string, isRevised: boolean): Dialect => ({
  calendar: calendarOf(zone),
  escapesBackslashes: isRevised,
  cutsText: isRevised,
  never: isRevised ? Number.MAX_VALUE : 1e12 - 1e-4,
});
