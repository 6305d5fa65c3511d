// How much of each item's past an expression needs, to be replayed over a window.

import { HOUR } from "../../../domain/calendar.ts";
import type { Window } from "../../../domain/time.ts";
import { spanOf } from "../../../domain/time.ts";
import { type Bindings, parametersOf } from "./bind.ts";
import { seasonsOf, TREND_FUNCTIONS } from "./functions/trends.ts";
import { BadParameter } from "./functions/types.ts";
import { parsePeriod, parseTrendPeriod } from "./periods.ts";
import type { HistoryCall } from "./syntax.ts";

export interface Need {
  /** Every value in this span. */
  values: Window;
  /** And so many of the newest before it. */
  earlier: number;
  trends?: Window;
}

export const isTrendCall = ({ name }: HistoryCall): boolean => Object.hasOwn(TREND_FUNCTIONS, name);

function trendsNeeded(call: HistoryCall, bindings: Bindings, window: Window): Window | undefined {
  const parameters = parametersOf(call, bindings);
  const period = parseTrendPeriod(parameters[0] ?? "", bindings.dialect.calendar);
  if (!period) return undefined;
  try {
    const isBaseline = call.name.startsWith("baseline");
    const seasons = isBaseline ? seasonsOf(parameters, bindings.dialect)(window.from) : [];
    return { from: period(seasons.at(-1) ?? window.from).from - HOUR, to: period(window.to).to };
  } catch (error) {
    if (error instanceof BadParameter) return undefined;
    throw error;
  }
}

export function needOf(call: HistoryCall, bindings: Bindings, window: Window): Need {
  // Even for a trend function, the values' times are when the server evaluates.
  const least = { values: window, earlier: call.name === "change" ? 2 : 1 };
  if (isTrendCall(call)) return { ...least, trends: trendsNeeded(call, bindings, window) };
  const period = parsePeriod(parametersOf(call, bindings)[0] ?? "", bindings.dialect.calendar);
  if (!period) return least;
  const { seconds = 0, count = least.earlier, endAt } = period;
  const shifted = { from: Math.max(0, endAt(window.from) - seconds), to: endAt(window.to) };
  return { values: spanOf([window, shifted]), earlier: count };
}

export const mergeNeeds = (a: Need, b: Need): Need => ({
  values: spanOf([a.values, b.values]),
  earlier: Math.max(a.earlier, b.earlier),
  trends: a.trends && b.trends ? spanOf([a.trends, b.trends]) : (a.trends ?? b.trends),
});
