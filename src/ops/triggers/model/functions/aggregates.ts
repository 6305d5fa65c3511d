// The least, the greatest, the sum and their kin. The server adds from the newest value to the
// oldest.
import type { ItemHistory, Range } from "../history.ts";
import type { Period } from "../periods.ts";
import { counter, slidingOrder, slidingSummary } from "../sliding.ts";
import { fromUnsigned, suffixedNumber } from "../values.ts";
import { BadParameter, type HistoryFunction } from "./types.ts";
import { numbersOf, type Summarise, windowed } from "./windows.ts";

type Numeric = number | bigint;

/** Unlike `numbersOf`, this keeps large integers exact. */
function exactValues(history: ItemHistory): Numeric[] {
  numbersOf(history);
  return history.values as Numeric[];
}

const extreme = (beats: (a: Numeric, b: Numeric) => boolean): HistoryFunction =>
  windowed(1, (history) => {
    const values = exactValues(history);
    return slidingSummary(
      (index) => values[index] as Numeric,
      (a, b) => (beats(a, b) ? a : b),
    );
  });

export function sumOver({ start, end }: Range, termAt: (index: number) => number): number {
  let sum = 0;
  for (let index = end - 1; index >= start; index--) sum += termAt(index);
  return sum;
}

/** The sum of a window's terms, which may be empty. */
function floatSum(terms: number[]): Summarise {
  const termAt = (index: number): number => terms[index] as number;
  const estimate = slidingSummary(termAt, (a, b) => a + b);
  return (range, moment) =>
    moment.worksThrough(range.end - range.start) ? sumOver(range, termAt) : estimate(range);
}

/** It wraps around at 64 bits. */
function unsignedSum(values: Numeric[]): Summarise {
  const totals = [0n];
  for (const value of values) totals.push((totals.at(-1) as bigint) + BigInt(value));
  return ({ start, end }) =>
    fromUnsigned(BigInt.asUintN(64, (totals[end] as bigint) - (totals[start] as bigint)));
}

function runningMean(numbers: number[], { start, end }: Range): number {
  let mean = 0;
  for (let seen = 1; seen <= end - start; seen++) {
    mean += (numbers[end - seen] as number) / seen - mean / seen;
  }
  return mean;
}

function average(history: ItemHistory): Summarise {
  const numbers = numbersOf(history);
  const sum = floatSum(numbers);
  const mean: Summarise = (range, moment) => Number(sum(range, moment)) / (range.end - range.start);
  if (history.kind === "unsigned") return mean;
  const changes = counter(numbers.length, (index) => numbers[index] !== numbers[index - 1]);
  return (range, moment) => {
    // A flat line at the threshold would otherwise need a recheck at every value.
    if (changes(range.start + 1, range.end) === 0) return numbers[range.start] as number;
    return moment.worksThrough(range.end - range.start)
      ? runningMean(numbers, range)
      : mean(range, moment);
  };
}

function percentile(history: ItemHistory, [text = ""]: string[]): Summarise {
  const percent = /\d\.?$/.test(text) ? suffixedNumber(text) : undefined;
  if (percent === undefined || percent < 0 || percent > 100) {
    throw new BadParameter("its percentage is not between 0 and 100");
  }
  const sorted = slidingOrder(exactValues(history));
  return (range) => {
    const rank = Math.ceil((range.end - range.start) * (percent / 100));
    return sorted(range)(Math.max(0, rank - 1));
  };
}

function medianOf(count: number, valueAt: (position: number) => number): number {
  const upper = valueAt(count >> 1);
  return count % 2 === 1 ? upper : (valueAt((count >> 1) - 1) + upper) / 2;
}

function medianDeviation(history: ItemHistory): Summarise {
  const sorted = slidingOrder(numbersOf(history));
  return (range, moment) => {
    const count = range.end - range.start;
    const valueAt = sorted(range);
    const median = medianOf(count, valueAt);
    moment.spend(4 * Math.log2(count) ** 2);
    // The values nearest to the median are neighbours in sorted order, so bisection finds them.
    const deviationAt = (position: number): number => {
      let [low, high] = [0, count - position - 1];
      while (low < high) {
        const first = (low + high) >> 1;
        if (median - valueAt(first) > valueAt(first + position + 1) - median) low = first + 1;
        else high = first;
      }
      return Math.max(Math.abs(valueAt(low) - median), Math.abs(valueAt(low + position) - median));
    };
    return medianOf(count, deviationAt);
  };
}

/** A counter's increase a second, stretched towards the edges of the period as Prometheus does. */
function rate(history: ItemHistory, _: string[], period: Period): Summarise {
  const numbers = numbersOf(history);
  const valueAt = (index: number): number => numbers[index] as number;
  const timeAt = (index: number): number =>
    (history.clocks[index] as number) + (history.nanoseconds[index] as number) / 1e9;
  const lostAtReset = numbers.map((value, index) =>
    value < valueAt(index - 1) ? valueAt(index - 1) : 0,
  );
  const resets = floatSum(lostAtReset);
  return ({ start, end }, moment) => {
    const increase =
      valueAt(end - 1) - valueAt(start) + Number(resets({ start: start + 1, end }, moment));
    const sampled = timeAt(end - 1) - timeAt(start);
    const length = period.seconds ?? sampled;
    const periodEnd = period.endAt(moment.clock) + moment.ns / 1e9;
    const spacing = sampled / (end - start - 1);
    const stretch = (gap: number): number => (gap < spacing * 1.1 ? gap : spacing / 2);
    const sinceZero =
      increase > 0 && valueAt(start) >= 0 ? sampled * (valueAt(start) / increase) : Infinity;
    const before = Math.min(sinceZero, timeAt(start) - (periodEnd - length));
    const covered = sampled + stretch(before) + stretch(periodEnd - timeAt(end - 1));
    return (increase * (covered / sampled)) / length;
  };
}

export const AGGREGATE_FUNCTIONS: Record<string, HistoryFunction> = {
  min: extreme((a, b) => a < b),
  max: extreme((a, b) => a > b),
  sum: windowed(0, (history) =>
    history.kind === "unsigned" ? unsignedSum(exactValues(history)) : floatSum(numbersOf(history)),
  ),
  sumofsquares: windowed(1, (history) => floatSum(numbersOf(history).map((x) => x * x))),
  avg: windowed(1, average),
  percentile: windowed(1, percentile),
  mad: windowed(1, medianDeviation),
  rate: windowed(2, rate),
};
