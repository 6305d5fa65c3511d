import type { Evaluate, Moment } from "./moment.ts";
import type { BinaryOperator } from "./syntax.ts";
import {
  areEqual,
  checked,
  EPSILON,
  fatal,
  isZero,
  type Known,
  NOT_A_NUMBER,
  toNumber,
  Unknown,
  type Value,
} from "./values.ts";

type Calculate = (a: number, b: number, moment: Moment) => Value;

const DIVISION_BY_ZERO = fatal("it divides by zero");

const comparing =
  (holds: (difference: number) => boolean): Calculate =>
  (a, b, moment) => {
    moment.noteComparison(a, b);
    // A `rate` of two values at one instant is not a number, which the server takes as equal to
    // any.
    return holds(a - b || 0) ? 1 : 0;
  };

function isTrue(value: number, moment: Moment): boolean {
  // The result of a comparison is exactly 0 or 1, and has been looked at already.
  if (value !== 0) moment.noteComparison(value, 0);
  return !isZero(value);
}

const ON_NUMBERS: Record<BinaryOperator, Calculate> = {
  "+": (a, b) => checked(a + b),
  "-": (a, b) => checked(a - b),
  "*": (a, b) => checked(a * b),
  "/": (a, b, moment) => (isTrue(b, moment) ? checked(a / b) : DIVISION_BY_ZERO),
  "<": comparing((difference) => difference < -EPSILON),
  "<=": comparing((difference) => difference <= EPSILON),
  ">": comparing((difference) => difference > EPSILON),
  ">=": comparing((difference) => difference >= -EPSILON),
  "=": comparing(isZero),
  "<>": comparing((difference) => !isZero(difference)),
  and: (a, b, moment) => Number(isTrue(a, moment) && isTrue(b, moment)),
  or: (a, b, moment) => Number(isTrue(a, moment) || isTrue(b, moment)),
};

/** `0 and unknown` is 0, and `1 or unknown` is 1. Anything else with an unknown side is unknown. */
function withUnknown(operator: BinaryOperator, unknown: Unknown, other: Value): Value {
  if (unknown.isFatal) return unknown;
  if (other instanceof Unknown) return other.isFatal ? other : unknown;
  const known = toNumber(other);
  if (known === undefined) return unknown;
  if (operator === "and" && isZero(known)) return 0;
  return operator === "or" && !isZero(known) ? 1 : unknown;
}

function withConversion(operator: BinaryOperator, a: Known, b: Known, moment: Moment): Value {
  if (operator === "=" || operator === "<>") {
    moment.isClose = true;
    return Number(areEqual(a, b) === (operator === "="));
  }
  const [x, y] = [toNumber(a), toNumber(b)];
  return x === undefined || y === undefined ? NOT_A_NUMBER : ON_NUMBERS[operator](x, y, moment);
}

/** Both sides are always evaluated, since a fatal error on either one stops the server. */
export function binary(operator: BinaryOperator, left: Evaluate, right: Evaluate): Evaluate {
  const calculate = ON_NUMBERS[operator];
  return (moment) => {
    const a = left(moment);
    const b = right(moment);
    if (typeof a === "number" && typeof b === "number") return calculate(a, b, moment);
    if (a instanceof Unknown) return withUnknown(operator, a, b);
    if (b instanceof Unknown) return withUnknown(operator, b, a);
    return withConversion(operator, a, b, moment);
  };
}

export function unary(operator: "-" | "not", operand: Evaluate): Evaluate {
  return (moment) => {
    const value = operand(moment);
    if (value instanceof Unknown) return value;
    const number = toNumber(value);
    if (number === undefined) return NOT_A_NUMBER;
    return operator === "-" ? -number : Number(!isTrue(number, moment));
  };
}

/** The outcome of a whole expression, as 1 or 0. */
export const asCondition = (expression: Evaluate): Evaluate =>
  unary("not", unary("not", expression));
