// The one measure of change: how far some values went from their usual level, and for how long,
// against how far the baseline went by itself.
import { chunks } from "../../../core/collections.ts";
import { median, quantile } from "../../../domain/statistics.ts";

/** What counts as a change in one series, whatever its noise. */
export interface Yardstick {
  /** The least difference that is worth telling. */
  least: number;
  /** A level below this is as good as zero, and is not divided by. */
  negligible: number;
}

export interface Departure {
  usual: number;
  /** From the usual level to the average of the stretch; negative for a fall. */
  amount: number;
  /** The stretch that departed most, as its first index in the window and its length. */
  start: number;
  length: number;
  /** How far the baseline's single values commonly stray. */
  noise: number;
  score: number;
}

export const FEWEST_BASELINE_VALUES = 5;
/** A departure must be this many times the baseline's own. */
const UNUSUAL = 3;
/** Past this a departure is certainly no noise, and only its size ranks it. */
const CERTAIN = 30;
/** A series that never moves still has to move by this share of its level. */
const LEAST_SHARE = 0.01;
const LASTING_VALUES = 5;
const FEWEST_BLOCKS = 5;
/** Turns a median deviation into a standard one. */
const MEDIAN_TO_STANDARD = 1.5;

/** The average of each run of `length` values. */
function runningMeans(values: number[], length: number): number[] {
  const means: number[] = [];
  let total = 0;
  for (const [index, value] of values.entries()) {
    total += value - (values[index - length] ?? 0);
    if (index >= length - 1) means.push(total / length);
  }
  return means;
}

const largest = (values: number[]): number => values.reduce((a, b) => Math.max(a, b), 0);

interface Reach {
  /** Between the common and the record, so that one earlier incident cannot hide the next. */
  typical: number;
  /** The furthest that it went in any other episode than its record. */
  runnerUp: number;
}

/** How far the baseline goes by itself, given each block's deviations from its usual level. */
function reachOf(blocks: number[][], length: number): Reach {
  const extremes = blocks.map((block) => largest(runningMeans(block, length).map(Math.abs)));
  const record = largest(extremes);
  const recordAt = extremes.indexOf(record);
  const apart = extremes.filter((_, index) => Math.abs(index - recordAt) > 1);
  // Too few blocks cannot tell an episode from the series' habits.
  const ordinary = apart.length >= FEWEST_BLOCKS - 1 ? apart : extremes;
  const common = Math.max(quantile(ordinary, 0.75), record / 20);
  const typical = Math.sqrt(common * record);
  return { typical, runnerUp: Math.max(typical, largest(apart)) };
}

/** Bursty series have a few high values all the time, which say less than many do. */
function isBrief(deviations: number[]): boolean {
  const distances = deviations.map(Math.abs);
  const mark = largest(distances) / 3;
  const enough = Math.min(LASTING_VALUES, Math.max(2, deviations.length / 3));
  return distances.filter((distance) => distance >= mark).length < enough;
}

export const scoreOf = (unusualness: number, relativeSize: number, shareOfWindow: number): number =>
  Math.min(unusualness, CERTAIN) * Math.log1p(relativeSize) * Math.sqrt(shareOfWindow);

export const leastChange = (usual: number, { least }: Yardstick): number =>
  Math.max(least, LEAST_SHARE * Math.abs(usual));

/**
 * A baseline that is short, or short beside the window, has seen little of what a series can do.
 */
const neededUnusualness = (baselineValues: number, windowValues: number): number =>
  UNUSUAL * (1 + Math.min(1.5, (3 * windowValues) / baselineValues) + 5 / baselineValues);

/** Tries stretches of 1, 2, 4 and more values, so that both a spike and a slight shift are seen. */
function furthestStretch(
  window: number[],
  usual: number,
  blocks: number[][],
  yardstick: Yardstick,
): Departure | undefined {
  const deviations = window.map((value) => value - usual);
  const noise = MEDIAN_TO_STANDARD * median(blocks.flat().map(Math.abs));
  const longest = Math.min(window.length, largest(blocks.map(({ length }) => length)));
  const needed = neededUnusualness(blocks.flat().length, window.length);
  const floor = Math.max(noise, leastChange(usual, yardstick) / needed);
  const bar = isBrief(deviations) ? "runnerUp" : "typical";
  let best: Departure | undefined;
  for (let length = 1; length <= longest; length *= 2) {
    const means = runningMeans(deviations, length);
    const size = largest(means.map(Math.abs));
    if (size === 0 || size < needed * floor) continue;
    const unusualness = size / Math.max(floor, reachOf(blocks, length)[bar]);
    if (unusualness < needed) continue;

    const start = means.findIndex((mean) => Math.abs(mean) === size);
    const level = Math.max(Math.abs(usual), yardstick.negligible);
    const score = scoreOf(unusualness, size / level, length / window.length);
    if (score > (best?.score ?? 0))
      best = { usual, amount: means[start] as number, start, length, noise, score };
  }
  return best;
}

/**
 * The baseline is cut into blocks about as long as the window. The usual level is either the whole
 * baseline's, which shows a change that came gradually, or that of the block before carried
 * forward, which shows a break in a series that is always drifting.
 */
export function departureOf(
  baseline: number[],
  window: number[],
  yardstick: Yardstick,
): Departure | undefined {
  const wanted = Math.max(window.length, FEWEST_BASELINE_VALUES);
  const size = Math.max(2, Math.min(wanted, Math.floor(baseline.length / FEWEST_BLOCKS)));
  const blocks = chunks(baseline.slice(baseline.length % size), size);
  const levels = blocks.map(median);
  const overall = median(baseline);
  const fromOverall = blocks.map((block) => block.map((value) => value - overall));
  const gradual = furthestStretch(window, overall, fromOverall, yardstick);
  if (gradual || blocks.length < FEWEST_BLOCKS) return gradual;

  const drift = median(levels.slice(1).map((level, index) => level - (levels[index] as number)));
  const driftBy = (index: number): number => drift * (0.5 + index / size);
  const levelled = (values: number[], level = 0): number[] =>
    values.map((value, index) => value - level - driftBy(index));
  const fromPrevious = blocks.slice(1).map((block, index) => levelled(block, levels[index]));
  const sudden = furthestStretch(
    levelled(window),
    levels.at(-1) as number,
    fromPrevious,
    yardstick,
  );
  return sudden && { ...sudden, usual: sudden.usual + driftBy(sudden.start) };
}
