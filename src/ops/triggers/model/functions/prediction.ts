// `forecast` and `timeleft`. Time is counted in seconds from the period's oldest value.
import { zabbixSeconds } from "../../../../domain/time.ts";
import type { ItemHistory, Range } from "../history.ts";
import type { Moment } from "../moment.ts";
import { slidingSummary } from "../sliding.ts";
import { suffixedNumber } from "../values.ts";
import { derivativeOf, fitPolynomial, integralAt, polynomialAt, rootsOf } from "./polynomials.ts";
import { BadParameter, type HistoryFunction } from "./types.ts";
import { numbersOf, windowed, wordOf } from "./windows.ts";

/** What both functions give when no curve fits. */
const NO_FIT = -1;
const FARTHEST_ROOT = 1e40;
const ROOT_TOLERANCE = 1e-6;
const ROOT_STEPS = 150;
const MODES = ["value", "max", "min", "delta", "avg"] as const;

/** Each fit is a polynomial, of the time or its logarithm, giving the value or its logarithm. */
interface Fit {
  degree: number;
  isPolynomial?: boolean;
  logsTime?: boolean;
  logsValue?: boolean;
}

const FITS = {
  linear: { degree: 1 },
  exponential: { degree: 1, logsValue: true },
  logarithmic: { degree: 1, logsTime: true },
  power: { degree: 1, logsTime: true, logsValue: true },
};

function fitOf(text: string | undefined): Fit {
  const degree = /^polynomial([1-6])$/.exec(text ?? "")?.[1];
  if (degree) return { degree: Number(degree), isPolynomial: true };
  return FITS[wordOf(text, Object.keys(FITS) as (keyof typeof FITS)[])];
}

interface Curve {
  fit: Fit;
  coefficients: number[];
  now: number;
}

/** The means of time and value, and the sums of products of the distances from them. */
interface Line {
  count: number;
  time: number;
  value: number;
  timeSquares: number;
  products: number;
}

function mergeLines(a: Line, b: Line): Line {
  const count = a.count + b.count;
  const timeStep = b.time - a.time;
  const valueStep = b.value - a.value;
  const weight = (a.count * b.count) / count;
  return {
    count,
    time: a.time + (timeStep * b.count) / count,
    value: a.value + (valueStep * b.count) / count,
    timeSquares: a.timeSquares + b.timeSquares + timeStep * timeStep * weight,
    products: a.products + b.products + timeStep * valueStep * weight,
  };
}

/** Straight lines are estimated from running sums. Other curves are fitted anew at each moment. */
function curveFitter(history: ItemHistory, fit: Fit): (range: Range, moment: Moment) => Curve {
  const { clocks, nanoseconds } = history;
  const ys = fit.logsValue ? numbersOf(history).map(Math.log) : numbersOf(history);
  const since = (origin: number, index: number): number =>
    (clocks[index] as number) -
    (clocks[origin] as number) +
    1e-9 * ((nanoseconds[index] as number) - (nanoseconds[origin] as number) + 1);
  const lineOver = slidingSummary<Line>((index) => {
    return {
      count: 1,
      time: since(0, index),
      value: ys[index] as number,
      timeSquares: 0,
      products: 0,
    };
  }, mergeLines);
  const canSlide = fit.degree === 1 && !fit.logsTime;

  return (range, moment) => {
    const { start, end } = range;
    const count = end - start;
    const now = moment.clock - (clocks[start] as number) - 1e-9 * ((nanoseconds[start] ?? 0) + 1);
    if (canSlide && !moment.worksThrough(count)) {
      const line = lineOver(range);
      const slope = line.products / line.timeSquares;
      // A flat line's slope is only the server's rounding, which then decides the result.
      if (slope === 0) moment.isClose = true;
      const constant = line.value - slope * (line.time - since(0, start));
      return { fit, now, coefficients: [constant, slope] };
    }
    if (!canSlide) moment.spend(count * (fit.degree + 1) ** 2);
    const times: number[] = [];
    const values: number[] = [];
    for (let index = end - 1; index >= start; index--) {
      times.push(fit.logsTime ? Math.log(since(start, index)) : since(start, index));
      values.push(ys[index] as number);
    }
    return {
      fit,
      now,
      coefficients: fitPolynomial(times, values, Math.min(fit.degree, count - 1)),
    };
  };
}

function valueAt({ coefficients, fit: { logsTime, logsValue } }: Curve, time: number): number {
  const value = polynomialAt(coefficients, logsTime ? Math.log(time) : time);
  return logsValue ? Math.exp(value) : value;
}

function averageAhead(curve: Curve, ahead: number): number {
  const { now, coefficients } = curve;
  const { logsTime, logsValue } = curve.fit;
  const [left, right] = [valueAt(curve, now), valueAt(curve, now + ahead)];
  const slope = coefficients[1] as number;
  if (logsTime && logsValue) return (right * (now + ahead) - left * now) / ahead / (slope + 1);
  if (logsTime) return right + slope * ((Math.log(1 + ahead / now) * now) / ahead - 1);
  if (logsValue) return (right - left) / ahead / slope;
  if (!curve.fit.isPolynomial) return 0.5 * (left + right);
  return (integralAt(coefficients, now + ahead) - integralAt(coefficients, now)) / ahead;
}

function forecast(curve: Curve, ahead: number, mode: (typeof MODES)[number]): number {
  const { now, coefficients } = curve;
  if (mode === "value" || (mode === "avg" && ahead === 0)) return valueAt(curve, now + ahead);
  if (mode === "avg") return averageAhead(curve, ahead);
  const slopes = derivativeOf(coefficients);
  // The server fails to find the turning points of a flat polynomial.
  if (curve.fit.isPolynomial && ahead !== 0 && slopes.every((slope) => slope === 0))
    return Number.NaN;
  const turns = rootsOf(slopes, now, now + ahead);
  const values = [now, now + ahead, ...turns].map((time) => valueAt(curve, time));
  return mode === "delta" ? Math.max(...values) - Math.min(...values) : Math[mode](...values);
}

function timeLeft(curve: Curve, threshold: number): number {
  const { now, coefficients } = curve;
  const { logsTime, logsValue } = curve.fit;
  if (valueAt(curve, now) === threshold) return 0;
  const constant = coefficients[0] as number;
  if (curve.fit.isPolynomial) {
    const shifted = coefficients.with(0, constant - threshold);
    const isReached = (time: number): boolean =>
      time > now && Math.abs(polynomialAt(shifted, time)) < ROOT_TOLERANCE;
    return (rootsOf(shifted, now, FARTHEST_ROOT).find(isReached) ?? Infinity) - now;
  }
  const x =
    ((logsValue ? Math.log(threshold) : threshold) - constant) / (coefficients[1] as number);
  return (logsTime ? Math.exp(x) : x) - now;
}

const fits = ({ coefficients }: Curve): boolean => coefficients.every(Number.isFinite);

function secondsAhead(text: string): number {
  const seconds = zabbixSeconds(text.replace(/^-/, ""));
  if (seconds === undefined) throw new BadParameter("it needs a time to look ahead");
  return text.startsWith("-") ? -seconds : seconds;
}

export const PREDICTION_FUNCTIONS: Record<string, HistoryFunction> = {
  forecast: windowed(0, (history, [aheadText = "", fitText, modeText], _, { never }) => {
    const [ahead, fit, mode] = [
      secondsAhead(aheadText),
      fitOf(fitText),
      wordOf(modeText, [...MODES]),
    ];
    const curveOver = curveFitter(history, fit);
    return (range, moment) => {
      const count = range.end - range.start;
      if (count === 1) return mode === "delta" ? 0 : Number(history.values[range.start]);
      if (count <= fit.degree) return NO_FIT;
      moment.spend(ROOT_STEPS * Math.max(0, fit.degree - 2) ** 2);
      const curve = curveOver(range, moment);
      const result = forecast(curve, ahead, mode);
      if (!fits(curve) || Number.isNaN(result)) return NO_FIT;
      return Math.max(-never, Math.min(never, result));
    };
  }),

  timeleft: windowed(0, (history, [thresholdText = "", fitText], _, { never }) => {
    const [threshold, fit] = [suffixedNumber(thresholdText), fitOf(fitText)];
    if (threshold === undefined || (fit.logsValue && threshold <= 0)) {
      throw new BadParameter("its threshold is not valid");
    }
    const curveOver = curveFitter(history, fit);
    return (range, moment) => {
      const count = range.end - range.start;
      if (count === 0) return NO_FIT;
      if (count === 1) return Number(history.values[range.start]) === threshold ? 0 : never;
      moment.spend(ROOT_STEPS * Math.max(0, fit.degree - 2) ** 2);
      const curve = curveOver(range, moment);
      const result = timeLeft(curve, threshold);
      if (!fits(curve) || Number.isNaN(result)) return NO_FIT;
      return result < 0 ? never : Math.min(never, result);
    };
  }),
};
