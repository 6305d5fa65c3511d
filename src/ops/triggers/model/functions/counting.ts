// History functions that count values, or the steps between them.
import { holdsNumbers, type ItemHistory } from "../history.ts";
import type { Spend } from "../moment.ts";
import { counter, follower } from "../sliding.ts";
import { EPSILON, isZero, type Known, suffixedNumber, unsignedNumber } from "../values.ts";
import { partTest, regexTest } from "./regex.ts";
import { BadParameter, type HistoryFunction } from "./types.ts";
import { numbersOf, overPeriod, periodOf, type Summarise, windowed, wordOf } from "./windows.ts";

type Test = (value: Known) => boolean;

/** By the order of the value to the pattern: -1, 0 or 1. */
const COMPARISONS = new Map<string, (order: number) => boolean>([
  ["eq", (order) => order === 0],
  ["ne", (order) => order !== 0],
  ["gt", (order) => order > 0],
  ["ge", (order) => order >= 0],
  ["lt", (order) => order < 0],
  ["le", (order) => order <= 0],
]);

/** Unsigned integers are compared exactly, and floats within the server's tolerance. */
function orderOf({ kind }: ItemHistory, a: Known, b: Known): number {
  if (kind !== "float") return Number(a > b) - Number(a < b);
  const difference = Number(a) - Number(b);
  return isZero(difference) ? 0 : Math.sign(difference);
}

/** `mask`, or `wanted/mask`. */
function bitTest(pattern: string): Test {
  const [wanted, mask = wanted] = pattern.split("/").map((part) => {
    const integer = unsignedNumber(part);
    if (integer === undefined) throw new BadParameter("its bit mask is not a whole number");
    return BigInt(integer);
  });
  return (value) => (BigInt(value) & (mask as bigint)) === wanted;
}

function numericTest(history: ItemHistory, operator: string, pattern: string): Test {
  const isUnsigned = history.kind === "unsigned";
  if (operator === "bitand" && isUnsigned) return bitTest(pattern);
  const holds = COMPARISONS.get(operator);
  if (!holds) throw new BadParameter("its operator does not apply to this item");
  const limit = (isUnsigned ? unsignedNumber(pattern) : undefined) ?? suffixedNumber(pattern);
  if (limit === undefined || (isUnsigned && !/^\d+[a-zA-Z]?$/.test(pattern))) {
    throw new BadParameter("its pattern is not a number of the item's type");
  }
  return (value) => holds(orderOf(history, value, limit));
}

function patternTest(history: ItemHistory, spend: Spend, operator = "", pattern = ""): Test {
  if (pattern === "" && ["", "like", "regexp", "iregexp"].includes(operator)) return () => true;
  if (operator === "regexp" || operator === "iregexp") {
    const matches = regexTest(pattern, spend, operator === "iregexp");
    return (value) => matches(history.kind === "float" ? Number(value).toFixed(4) : String(value));
  }
  if (holdsNumbers(history)) return numericTest(history, operator || "eq", pattern);
  const textOperator = wordOf(operator, ["like", "eq", "ne"]);
  if (textOperator === "like") return partTest(pattern, spend) as Test;
  return (value) => (value === pattern) === (textOperator === "eq");
}

const matching =
  (
    prepare: (history: ItemHistory, passes: (index: number) => boolean) => Summarise,
  ): HistoryFunction =>
  (history, [period, operator, pattern], dialect, spend) => {
    const test = patternTest(history, spend, operator, pattern);
    const summarise = prepare(history, (index) => test(history.values[index] as Known));
    return overPeriod(history, periodOf(period, dialect), 0, summarise);
  };

function countDistinct(history: ItemHistory, passes: (index: number) => boolean): Summarise {
  const counts = new Map<Known, number>();
  const moveTo = follower((index, by) => {
    if (!passes(index)) return;
    const value = history.values[index] as Known;
    const key = history.kind === "log" ? `${history.logs[index]?.source}\0${value}` : value;
    const count = (counts.get(key) ?? 0) + by;
    if (count === 0) counts.delete(key);
    else counts.set(key, count);
  });
  return (range) => {
    moveTo(range);
    return counts.size;
  };
}

/** Counts a window's steps from one value to the next that pass a test. */
function stepCounter({ values }: ItemHistory, passes: (older: Known, newer: Known) => boolean) {
  const count = counter(
    values.length,
    (index) => index > 0 && passes(values[index - 1] as Known, values[index] as Known),
  );
  return ({ start, end }: { start: number; end: number }): number => count(start + 1, end);
}

const monotonic = (direction: 1 | -1): HistoryFunction =>
  windowed(1, (history, [mode]) => {
    numbersOf(history);
    const isStrict = wordOf(mode, ["weak", "strict"]) === "strict";
    const breaks = stepCounter(history, (older, newer) => {
      // The tolerance is added to the newer value, so that rounding swallows it above 2.
      const limit = history.kind === "float" ? Number(newer) + direction * EPSILON : newer;
      const order = direction * (Number(older > limit) - Number(older < limit));
      return isStrict ? order >= 0 : order > 0;
    });
    return (range) => Number(breaks(range) === 0);
  });

export const COUNTING_FUNCTIONS: Record<string, HistoryFunction> = {
  count: matching(({ values }, passes) => {
    const count = counter(values.length, passes);
    return ({ start, end }) => count(start, end);
  }),
  find: matching(({ values }, passes) => {
    const count = counter(values.length, passes);
    return ({ start, end }) => Math.min(1, count(start, end));
  }),
  countunique: matching(countDistinct),
  changecount: windowed(2, (history, [modeText]) => {
    const mode = wordOf(modeText, ["all", "inc", "dec"]);
    return stepCounter(history, (older, newer) => {
      const order = orderOf(history, newer, older);
      if (mode === "all" || !holdsNumbers(history)) return order !== 0;
      return order === (mode === "inc" ? 1 : -1);
    });
  }),
  monoinc: monotonic(1),
  monodec: monotonic(-1),
};
