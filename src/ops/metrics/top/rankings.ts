// The ways to rank one metric. Each gives figures for the items that it can, and warns of those
// that it cannot.

import { HOUR } from "../../../domain/calendar.ts";
import { UNSIGNED } from "../../../domain/codes.ts";
import { roundNumber } from "../../../domain/series.ts";
import { sum } from "../../../domain/statistics.ts";
import { rfc3339, type Window } from "../../../domain/time.ts";
import type { Context } from "../../../zabbix/context.ts";
import type { Item } from "../one-metric.ts";
import { stampOf } from "../stamps.ts";
import { judgeSeries } from "./fleet-series.ts";
import { lastValues } from "./last-values.ts";
import { byTimeToFull } from "./time-to-full.ts";
import type { FleetPoint, TrendReading } from "./trends.ts";
import type { Ranking, Verdict } from "./verdicts.ts";

/** Below this, dropping a fraction can change an order. */
const SMALL_INTEGER = 100;

const NO_VALUES = "with no value in the window";

const byLast: Ranking = async (context, items, window) => {
  const readings = await lastValues(context, items, window);
  return items.map((item) => {
    const reading = readings.get(item.itemid);
    if (!reading || reading.clock < window.from) return { item, without: NO_VALUES };
    return { item, figures: { value: Number(reading.value), ...stampOf(reading, context.now) } };
  });
};

type Measure = (item: Item, points: FleetPoint[]) => number;

/**
 * One figure for each item that has values. `data_from` owns up to a window that is a quarter empty
 * at its start.
 */
const overWindow = (
  context: Context,
  items: Item[],
  window: Window,
  field: TrendReading["field"],
  measure: Measure,
): Promise<Verdict[]> =>
  judgeSeries(context, items, window, { field, weighs: field === "value_avg" }, (item, points) => {
    const [first] = points;
    if (!first) return { item, without: NO_VALUES };
    const isLate = first.clock - window.from > Math.max(HOUR, (window.to - window.from) / 4);
    return {
      item,
      figures: {
        value: measure(item, points),
        data_from: isLate ? rfc3339(first.clock) : undefined,
      },
    };
  });

function averageOf(context: Context, item: Item, points: FleetPoint[]): number {
  const average =
    sum(points.map(({ value, weight }) => value * weight)) /
    sum(points.map(({ weight }) => weight));
  if (
    item.value_type === UNSIGNED &&
    average < SMALL_INTEGER &&
    points.some(({ weight }) => weight > 1)
  ) {
    context.warn(
      "Zabbix rounds the hourly averages of integer items down, so these can be low by up to 1.",
    );
  }
  return average;
}

const byAverage: Ranking = (context, items, window) =>
  overWindow(context, items, window, "value_avg", (item, points) =>
    averageOf(context, item, points),
  );

const byMaximum: Ranking = (context, items, window) =>
  overWindow(context, items, window, "value_max", (_, points) =>
    points.reduce((most, { value }) => Math.max(most, value), -Infinity),
  );

const byChange: Ranking = (context, items, { from, to }) => {
  const both = { from: Math.max(0, 2 * from - to), to };
  return judgeSeries(
    context,
    items,
    both,
    { field: "value_avg", weighs: true, split: from },
    (item, points) => {
      const { now, before } = Object.groupBy(points, ({ clock }) =>
        clock < from ? "before" : "now",
      );
      if (!now) return { item, without: NO_VALUES };
      if (!before) return { item, without: "with no value in the window before" };
      const [current, previous] = [averageOf(context, item, now), averageOf(context, item, before)];
      const value = current - previous;
      const change_percent =
        previous === 0 ? undefined : roundNumber((100 * value) / Math.abs(previous));
      return {
        item,
        figures: { value, previous: tidy(previous), current: tidy(current), change_percent },
      };
    },
  );
};

/** Six digits: enough to tell rows apart, without the dust of floating-point sums. */
export const tidy = (value: number): number =>
  Math.abs(value) >= 1e5 ? Math.round(value) : Number(value.toPrecision(6));

export const RANKINGS = {
  last: { rank: byLast, defaultLast: "24h" },
  avg: { rank: byAverage, defaultLast: "1h" },
  max: { rank: byMaximum, defaultLast: "1h" },
  change: { rank: byChange, defaultLast: "1h" },
  // Long enough to see that a nightly clean-up is routine.
  "time-to-full": { rank: byTimeToFull, defaultLast: "4d" },
};
