// The ways to rank one metric. Each gives figures for the items that it can, and warns of those that it cannot.

import { plural, unique } from "../../../core/collections.ts";
import { invalid } from "../../../core/errors.ts";
import { DAY, HOUR } from "../../../domain/calendar.ts";
import { UNSIGNED } from "../../../domain/codes.ts";
import { roundNumber } from "../../../domain/series.ts";
import { sum } from "../../../domain/statistics.ts";
import { rfc3339, type Window } from "../../../domain/time.ts";
import { inChunks, rowsById } from "../../../zabbix/bulk.ts";
import type { Context } from "../../../zabbix/context.ts";
import { storedReading } from "../../../zabbix/items.ts";
import { capacityOf } from "../model/capacity.ts";
import { currentLevel, type Forecast, forecast, type Refusal } from "../model/forecast.ts";
import type { Item } from "../one-metric.ts";
import { type Stamp, stampOf } from "../stamps.ts";
import { type FleetPoint, judgeSeries, type TrendField } from "./fleet-series.ts";

/** Zabbix runs two queries for each last value. */
const LAST_VALUES_PER_CALL = 1000;
const MAX_OLD_VALUES = 2000;
/** How far back a forecast looks for an item that is checked too rarely for the default window. */
const SPARSE_SPAN = 30 * DAY;
const MAX_SPARSE = 1000;
/** Below this, dropping a fraction can change an order. */
const SMALL_INTEGER = 100;

export interface Figures extends Partial<Stamp> {
  value: number;
  data_from?: string;
  previous?: number;
  current?: number;
  change_percent?: number;
  seconds_to_full?: number;
  full_at?: string;
  per_day?: number;
  fit?: {
    quality: "good" | "fair" | "poor";
    r2: number;
    points: number;
    basis: Forecast["basis"];
    cleanups?: number;
  };
}

/** An item's figures, or why it has none: words that complete "12 items ...". */
export type Verdict = { item: Item } & ({ figures: Figures } | { without: string });

/** `mayWiden` if the window is only the default one. */
type Ranking = (
  context: Context,
  items: Item[],
  window: Window,
  mayWiden: boolean,
) => Promise<Verdict[]>;

const NO_VALUES = "with no value in the window";

async function lastValues(
  context: Context,
  itemids: string[],
): Promise<Map<string, { clock: number; value: string }>> {
  const query = { output: ["itemid", "lastclock", "lastvalue"], webitems: true } as const;
  const rows = await rowsById(context, "item", itemids, query, LAST_VALUES_PER_CALL);
  // Without a recent value Zabbix reports "0", which is not one.
  const stored = rows.filter(({ lastclock }) => lastclock !== "0");
  return new Map(
    stored.map((row) => [row.itemid, { clock: Number(row.lastclock), value: row.lastvalue }]),
  );
}

const byLast: Ranking = async (context, items, window) => {
  const readings = await lastValues(
    context,
    items.map(({ itemid }) => itemid),
  );
  const older =
    window.to - window.from > DAY ? items.filter(({ itemid }) => !readings.has(itemid)) : [];
  if (older.length > MAX_OLD_VALUES) {
    throw invalid(
      `${older.length} items have no value from the last day, and older ones can be read for ${MAX_OLD_VALUES}`,
      "leave last out, or name a group",
    );
  }
  await inChunks(context, "older values", older, 200, (chunk) =>
    Promise.all(
      chunk.map(async (item) => {
        const reading = await storedReading(context.zabbix, item);
        if (reading) readings.set(item.itemid, reading);
      }),
    ),
  );
  return items.map((item) => {
    const reading = readings.get(item.itemid);
    if (!reading || reading.clock < window.from) return { item, without: NO_VALUES };
    return { item, figures: { value: Number(reading.value), ...stampOf(reading, context.now) } };
  });
};

type Measure = (item: Item, points: FleetPoint[]) => number;

/** One figure for each item that has values. `data_from` owns up to a window that is a quarter empty at its start. */
const overWindow = (
  context: Context,
  items: Item[],
  window: Window,
  field: TrendField,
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

/** For each item, the direction in which it fills and the value at which it is full. */
async function limitsOf(
  context: Context,
  items: Item[],
): Promise<Map<Item, { direction: number; limit: number }>> {
  const capacities = items.map((item) => ({ item, capacity: capacityOf(item) }));
  const needed = capacities.flatMap(({ item, capacity }) =>
    capacity && "totalKey" in capacity ? { hostid: item.hostid, key: capacity.totalKey } : [],
  );
  const totals = await inChunks(
    context,
    "capacities",
    needed,
    LAST_VALUES_PER_CALL,
    (chunk, lane) =>
      context.zabbix.get(
        "item",
        {
          output: ["hostid", "key_", "lastclock", "lastvalue"],
          hostids: unique(chunk.map(({ hostid }) => hostid)),
          filter: { key_: unique(chunk.map(({ key }) => key)) },
        },
        { lane },
      ),
  );
  const sizes = new Map(
    totals.map(({ hostid, key_, lastvalue }) => [`${hostid} ${key_}`, Number(lastvalue)]),
  );
  return new Map(
    capacities.flatMap(({ item, capacity }) => {
      if (!capacity) return [];
      // A total of 0 is one that has no recent value.
      const limit =
        "limit" in capacity
          ? capacity.limit
          : sizes.get(`${item.hostid} ${capacity.totalKey}`) || undefined;
      return limit === undefined ? [] : [[item, { direction: capacity.direction, limit }] as const];
    }),
  );
}

const REFUSALS: Record<Refusal, string> = {
  too_little_data: "with too little data for a forecast",
  not_filling: "not filling up",
  no_clear_trend: "with no clear trend",
};

const byTimeToFull: Ranking = async (context, items, window, mayWiden) => {
  const limits = await limitsOf(context, items);
  if (limits.size === 0) {
    throw invalid(
      `nothing says when '${items[0]?.name}' is full`,
      "time-to-full needs a percentage, free space, or used space whose total is also an item; for disks, search 'vfs.fs.*size*pused]'",
    );
  }
  const sparse = new Set<Item>();
  function judge(item: Item, points: FleetPoint[]): Verdict {
    const { direction = 1, limit = 0 } = limits.get(item) ?? {};
    const age = window.to - (points.at(-1)?.clock ?? window.to);
    if (age > Math.max(DAY / 8, (window.to - window.from) / 4))
      return { item, without: "with no recent value" };
    const rising =
      direction > 0 ? points : points.map(({ clock, value }) => ({ clock, value: -value }));
    const found = forecast(rising, direction * limit);
    const since = points[0]?.clock ?? window.to;
    if (found === "too_little_data" && since < (window.from + window.to) / 2) sparse.add(item);
    if (typeof found === "string") return { item, without: REFUSALS[found] };
    const { at, slope, r2, points: count, basis, cleanups } = found;
    const seconds = Math.max(0, Math.round(at - window.to));
    const quality = r2 >= 0.9 ? "good" : r2 >= 0.6 ? "fair" : "poor";
    const figures: Figures = {
      value: currentLevel(points),
      data_from: since < window.from ? rfc3339(since) : undefined,
      seconds_to_full: seconds,
      full_at: rfc3339(window.to + seconds),
      per_day: Number((direction * slope * DAY).toPrecision(3)),
      fit: {
        quality,
        r2: Number(r2.toFixed(2)),
        points: count,
        basis,
        cleanups: cleanups || undefined,
      },
    };
    return { item, figures };
  }
  const unbounded = items
    .filter((item) => !limits.has(item))
    .map((item) => ({ item, without: "of unknown capacity" }));
  const read = (some: Item[], from: number): Promise<Verdict[]> =>
    judgeSeries(
      context,
      some,
      { ...window, from },
      { field: "value_avg", fromWholeHour: true },
      judge,
    );
  const verdicts = [...(await read([...limits.keys()], window.from)), ...unbounded];
  if (!mayWiden || sparse.size > MAX_SPARSE) return verdicts;
  return [
    ...verdicts.filter(({ item }) => !sparse.has(item)),
    ...(await read([...sparse], window.to - SPARSE_SPAN)),
  ];
};

export const RANKINGS = {
  last: { rank: byLast, defaultLast: "24h" },
  avg: { rank: byAverage, defaultLast: "1h" },
  max: { rank: byMaximum, defaultLast: "1h" },
  change: { rank: byChange, defaultLast: "1h" },
  // Long enough to see that a nightly clean-up is routine.
  "time-to-full": { rank: byTimeToFull, defaultLast: "4d" },
};

export function warnOfUnranked(context: Context, verdicts: Verdict[]): void {
  const reasons = verdicts.flatMap((verdict) => ("without" in verdict ? verdict.without : []));
  const parts = [...Map.groupBy(reasons, (reason) => reason)].map(
    ([why, { length }]) => `${plural(length, "item")} ${why}`,
  );
  if (parts.length > 0) context.warn(`Not ranked: ${parts.join("; ")}.`);
}
