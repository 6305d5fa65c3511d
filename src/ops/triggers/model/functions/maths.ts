// Mathematical, bitwise and operator functions.
import { mean, sum } from "../../../../domain/statistics.ts";
import {
  checked,
  fatal,
  fromUnsigned,
  isZero,
  type Known,
  NOT_A_NUMBER,
  toArgument,
  toText,
  toUnsigned,
} from "../values.ts";
import type { ValueFunction } from "./types.ts";

export const NOT_UNSIGNED = fatal("a function is given something other than a whole number");

/** `calculate` gives NaN for arguments that the server refuses. */
function ofNumbers(
  least: number,
  most: number,
  calculate: (...numbers: number[]) => number,
): ValueFunction {
  return {
    operands: [least, most],
    apply(operands) {
      const numbers = operands.map(toArgument);
      return numbers.includes(undefined)
        ? NOT_A_NUMBER
        : checked(calculate(...(numbers as number[])));
    },
  };
}

const ofOne = (calculate: (x: number) => number): ValueFunction => ofNumbers(1, 1, calculate);

/** For a function with jumps, where an estimate's last digit could decide the result. */
const stepwise = ({ operands, apply }: ValueFunction): ValueFunction => ({
  operands,
  apply(values, moment, dialect) {
    moment.isClose = true;
    return apply(values, moment, dialect);
  },
});

function ofBits(count: number, calculate: (a: bigint, b: bigint) => bigint): ValueFunction {
  return stepwise({
    operands: [count, count],
    apply(operands, _, { cutsText }) {
      const integers = operands.map((operand) => toUnsigned(operand, cutsText));
      if (integers.includes(undefined)) return NOT_UNSIGNED;
      return fromUnsigned(BigInt.asUintN(64, calculate(...(integers as [bigint, bigint]))));
    },
  });
}

/** `toWhole` is applied to the size of the number, so halves round away from zero. */
const toPlaces = (toWhole: (size: number) => number): ValueFunction =>
  stepwise(
    ofNumbers(2, 2, (x, places) => {
      if (places < 0 || !Number.isInteger(places)) return Number.NaN;
      return (Math.sign(x) * toWhole(Math.abs(x) * 10 ** places)) / 10 ** places;
    }),
  );

function isAmong([value, ...others]: Known[]): number {
  const [number, ...numbers] = [value as Known, ...others].map(toArgument);
  if (number === undefined || numbers.includes(undefined)) {
    return Number(others.map(toText).includes(toText(value as Known)));
  }
  return Number(numbers.some((other) => isZero(number - (other as number))));
}

const AS_IN_JAVASCRIPT = [
  ...(["abs", "acos", "asin", "atan", "cbrt", "cos", "cosh", "exp", "expm1"] as const),
  ...(["log", "log10", "sin", "sinh", "sqrt", "tan"] as const),
] as const;

export const MATHS_FUNCTIONS: Record<string, ValueFunction> = {
  ...Object.fromEntries(AS_IN_JAVASCRIPT.map((name) => [name, ofOne(Math[name])])),
  ceil: stepwise(ofOne(Math.ceil)),
  floor: stepwise(ofOne(Math.floor)),
  signum: stepwise(ofOne((x) => Math.sign(x) || 0)),
  round: toPlaces(Math.round),
  truncate: toPlaces(Math.floor),
  cot: ofOne((x) => Math.cos(x) / Math.sin(x)),
  degrees: ofOne((x) => x * (180 / Math.PI)),
  radians: ofOne((x) => x * (Math.PI / 180)),
  atan2: ofNumbers(2, 2, (y, x) => (x === 0 && y === 0 ? Number.NaN : Math.atan2(y, x))),
  power: ofNumbers(2, 2, Math.pow),
  mod: stepwise(ofNumbers(2, 2, (x, divisor) => x % divisor)),
  pi: ofNumbers(0, 0, () => Math.PI),
  e: ofNumbers(0, 0, () => Math.E),
  min: ofNumbers(1, Infinity, Math.min),
  max: ofNumbers(1, Infinity, Math.max),
  sum: ofNumbers(1, Infinity, (...numbers) => sum(numbers)),
  avg: ofNumbers(1, Infinity, (...numbers) => mean(numbers)),
  between: stepwise(ofNumbers(3, 3, (x, low, high) => Number(low <= x && x <= high))),
  in: stepwise({ operands: [2, Infinity], apply: isAmong }),
  bitand: ofBits(2, (a, b) => a & b),
  bitor: ofBits(2, (a, b) => a | b),
  bitxor: ofBits(2, (a, b) => a ^ b),
  bitnot: ofBits(1, (a) => ~a),
  // The processor takes a shift modulo 64.
  bitlshift: ofBits(2, (a, by) => a << (by % 64n)),
  bitrshift: ofBits(2, (a, by) => a >> (by % 64n)),
};
