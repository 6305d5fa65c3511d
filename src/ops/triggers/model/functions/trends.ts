// Functions of hourly trends.
import { HOUR, hourOf } from "../../../../domain/calendar.ts";
import type { Sample } from "../../../../domain/series.ts";
import type { ItemHistory } from "../history.ts";
import type { Dialect, Evaluate, Moment } from "../moment.ts";
import { addUnits, parseTrendPeriod, type TrendPeriod } from "../periods.ts";
import { CannotReplay, EPSILON, Unknown, type Value } from "../values.ts";
import { spreadOver } from "./spread.ts";
import { BadParameter, type HistoryFunction } from "./types.ts";
import { numbersOf, wordOf } from "./windows.ts";

const NO_TRENDS = new Unknown("there are no trends in a function's period");
const MOST_SEASONS = 400;

function trendPeriodOf(text: string | undefined, { calendar }: Dialect): TrendPeriod {
  const period = parseTrendPeriod(text ?? "", calendar);
  if (!period) throw new BadParameter("its period is not valid");
  return period;
}

/**
 * Summarises the period as it lies at `clock`. It moves by whole hours, so each place is worked out
 * once.
 */
function overTrends(
  history: ItemHistory,
  period: TrendPeriod,
  summarise: (trends: Sample[]) => Value,
): (moment: Moment, clock?: number) => Value {
  numbersOf(history);
  const results = new Map<string, Value>();
  return (moment, clock = moment.clock) => {
    const { from, to: end } = period(clock);
    // An hour has no trend until it is over.
    const to = Math.min(end, hourOf(moment.clock) - HOUR);
    return results.getOrInsertComputed(`${from} ${to}`, () => {
      moment.spend(history.trends.length);
      return summarise(history.trends.filter((trend) => trend.clock >= from && trend.clock <= to));
    });
  };
}

const ofTrends =
  (summarise: (trends: Sample[]) => Value): HistoryFunction =>
  (history, [period], dialect) =>
    overTrends(history, trendPeriodOf(period, dialect), summarise);

function average([first, ...others]: Sample[]): Value {
  if (!first) return NO_TRENDS;
  let { avg: mean, count: seen } = first;
  for (const { avg, count } of others) {
    mean = (mean / (seen + count)) * seen + (avg / (seen + count)) * count;
    seen += count;
  }
  return mean;
}

const extreme =
  (field: "min" | "max") =>
  (trends: Sample[]): Value =>
    trends.length === 0 ? NO_TRENDS : Math[field](...trends.map((trend) => trend[field]));

/**
 * The times at which a baseline's period is read: now, and then the same time in each earlier
 * season.
 */
export function seasonsOf([, unitText, countText]: string[], { calendar }: Dialect) {
  const unit = wordOf(unitText || "?", ["h", "d", "w", "M", "y"]);
  const count = Number(countText);
  if (!Number.isInteger(count) || count < 1) throw new BadParameter("it needs a number of seasons");
  if (count > MOST_SEASONS) {
    throw new CannotReplay("unmodelled", `a baseline has more than ${MOST_SEASONS} seasons`);
  }
  return (clock: number): number[] =>
    Array.from({ length: count + 1 }, (_, back) =>
      calendar.fromWall(addUnits(calendar.toWall(clock), -back, unit)),
    );
}

/** `calculate` gets the period's average in each season, the current one first. */
const ofSeasons =
  (calculate: (averages: Value[]) => Value): HistoryFunction =>
  (history, parameters, dialect): Evaluate => {
    if (parameters[0]?.includes("/w") && parameters[1] === "y") {
      throw new CannotReplay("unmodelled", "baselines by week of the year are not replayed");
    }
    const averageAt = overTrends(history, trendPeriodOf(parameters[0], dialect), average);
    const seasonsAt = seasonsOf(parameters, dialect);
    return (moment) => {
      const seasons = seasonsAt(moment.clock);
      moment.spend(seasons.length * 10);
      return calculate(seasons.map((clock) => averageAt(moment, clock)));
    };
  };

function weightedAverage([, ...earlier]: Value[]): Value {
  let [sum, weights] = [0, 0];
  for (const [index, value] of earlier.entries()) {
    if (typeof value !== "number") continue;
    sum += value * (earlier.length - index);
    weights += earlier.length - index;
  }
  return weights === 0 ? NO_TRENDS : sum / weights;
}

function deviations(averages: Value[]): Value {
  const [current] = averages;
  const known = averages.filter((value) => typeof value === "number").reverse();
  if (typeof current !== "number" || known.length < 2) return NO_TRENDS;
  const { mean, squares, count } = spreadOver(known, { start: 0, end: known.length });
  const deviation = Math.sqrt(squares / count);
  return deviation < EPSILON ? 0 : Math.abs(current - mean) / deviation;
}

export const TREND_FUNCTIONS: Record<string, HistoryFunction> = {
  trendavg: ofTrends(average),
  trendcount: ofTrends((trends) => trends.reduce((sum, { count }) => sum + count, 0)),
  trendsum: ofTrends((trends) => trends.reduce((sum, { avg, count }) => sum + avg * count, 0)),
  trendmin: ofTrends(extreme("min")),
  trendmax: ofTrends(extreme("max")),
  baselinewma: ofSeasons(weightedAverage),
  baselinedev: ofSeasons(deviations),
};
