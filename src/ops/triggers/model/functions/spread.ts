// Variance, skewness and kurtosis.
import type { Range } from "../history.ts";
import { slidingSummary } from "../sliding.ts";
import { isOrdinary, Unknown } from "../values.ts";
import { sumOver } from "./aggregates.ts";
import type { HistoryFunction } from "./types.ts";
import { numbersOf, windowed } from "./windows.ts";

const NO_SPREAD = new Unknown("a statistic is not defined for the values in its period");

/** The sums of the second, third and fourth powers of the distances from the mean. */
interface Spread {
  count: number;
  mean: number;
  squares: number;
  cubes: number;
  fourths: number;
}

export function spreadOver(numbers: number[], range: Range): Spread {
  const count = range.end - range.start;
  const mean = sumOver(range, (index) => numbers[index] as number) / count;
  let squares = 0;
  let cubes = 0;
  let fourths = 0;
  for (let index = range.end - 1; index >= range.start; index--) {
    const distance = (numbers[index] as number) - mean;
    squares += distance * distance;
    cubes += distance * distance * distance;
    fourths += distance * distance * distance * distance;
  }
  return { count, mean, squares, cubes, fourths };
}

/** Pébay's formulas, which lose no digits to large means as sums of raw powers would. */
function merge(a: Spread, b: Spread): Spread {
  const m = a.count;
  const n = b.count;
  const count = m + n;
  const step = (b.mean - a.mean) / count;
  const between = step * step * count * m * n;
  return {
    count,
    mean: a.mean + step * n,
    squares: a.squares + b.squares + between,
    cubes:
      a.cubes + b.cubes + between * step * (m - n) + 3 * step * (m * b.squares - n * a.squares),
    fourths:
      a.fourths +
      b.fourths +
      between * step * step * (m * m - m * n + n * n) +
      6 * step * step * (m * m * b.squares + n * n * a.squares) +
      4 * step * (m * b.cubes - n * a.cubes),
  };
}

const ofSpread = (least: number, calculate: (spread: Spread) => number): HistoryFunction =>
  windowed(least, (history) => {
    const numbers = numbersOf(history);
    const estimate = slidingSummary(
      (index) => ({ count: 1, mean: numbers[index] as number, squares: 0, cubes: 0, fourths: 0 }),
      merge,
    );
    return (range, moment) => {
      const isExact = moment.worksThrough(range.end - range.start);
      const spread = isExact ? spreadOver(numbers, range) : estimate(range);
      // The server's own rounding decides what a nearly flat window gives.
      if (spread.squares <= spread.count * (spread.mean * 1e-9) ** 2) moment.isClose = true;
      const result = calculate(spread);
      return isOrdinary(result) ? result : NO_SPREAD;
    };
  });

export const SPREAD_FUNCTIONS: Record<string, HistoryFunction> = {
  varpop: ofSpread(1, ({ squares, count }) => squares / count),
  varsamp: ofSpread(2, ({ squares, count }) => squares / (count - 1)),
  stddevpop: ofSpread(1, ({ squares, count }) => Math.sqrt(squares / count)),
  stddevsamp: ofSpread(2, ({ squares, count }) => Math.sqrt(squares / (count - 1))),
  skewness: ofSpread(1, ({ squares, cubes, count }) => {
    const deviation = Math.sqrt(squares / count);
    return cubes / (count * deviation * deviation * deviation);
  }),
  kurtosis: ofSpread(1, ({ squares, fourths, count }) => {
    const variance = squares / count;
    return fourths / count / (variance * variance);
  }),
};
