// What the history functions share: reading their parameters, and finding their window.
import { holdsNumbers, type ItemHistory, type Range, rangeFinder } from "../history.ts";
import type { Dialect, Evaluate, Moment } from "../moment.ts";
import { type Period, parsePeriod } from "../periods.ts";
import { Unknown, type Value } from "../values.ts";
import { BadParameter, type HistoryFunction } from "./types.ts";

export const TOO_FEW_VALUES = new Unknown("there are too few values in a function's period");

export function periodOf(text: string | undefined, { calendar }: Dialect): Period {
  const period = parsePeriod(text ?? "", calendar);
  if (!period) throw new BadParameter("its period is not valid");
  return period;
}

export function requiredPeriod(text: string | undefined, dialect: Dialect): Period {
  const period = periodOf(text, dialect);
  if ((period.seconds ?? period.count) === undefined) throw new BadParameter("it needs a period");
  return period;
}

/** The history's own list where that will do, so it must not be changed. */
export function numbersOf(history: ItemHistory): number[] {
  if (!holdsNumbers(history)) throw new BadParameter("its item is not numeric");
  return history.kind === "float" ? (history.values as number[]) : history.values.map(Number);
}

/** One of some words, of which the first is the default. */
export function wordOf<const Word extends string>(text: string | undefined, words: Word[]): Word {
  const word = text ? words.find((candidate) => candidate === text) : words[0];
  if (!word) throw new BadParameter(`it takes only ${words.join(", ")}`);
  return word;
}

export type Summarise = (range: Range, moment: Moment) => Value;

/** Summarises the period's values at each moment; unknown with fewer than `least` of them. */
export function overPeriod(
  history: ItemHistory,
  period: Period,
  least: number,
  summarise: Summarise,
): Evaluate {
  const rangeAt = rangeFinder(history, period);
  return (moment) => {
    const range = rangeAt(moment);
    return range.end - range.start < least ? TOO_FEW_VALUES : summarise(range, moment);
  };
}

/**
 * A function whose first parameter is a period that it cannot do without. `prepare` gets the
 * others.
 */
export const windowed =
  (
    least: number,
    prepare: (
      history: ItemHistory,
      parameters: string[],
      period: Period,
      dialect: Dialect,
    ) => Summarise,
  ): HistoryFunction =>
  (history, [periodText, ...others], dialect) => {
    const period = requiredPeriod(periodText, dialect);
    return overPeriod(history, period, least, prepare(history, others, period, dialect));
  };
