// Ranks items by how soon they will be full.
import { unique } from "../../../core/collections.ts";
import { invalid } from "../../../core/errors.ts";
import { DAY } from "../../../domain/calendar.ts";
import { rfc3339 } from "../../../domain/time.ts";
import { inChunks } from "../../../zabbix/bulk.ts";
import type { Context } from "../../../zabbix/context.ts";
import { capacityOf } from "../model/capacity.ts";
import { currentLevel, forecast, type Refusal } from "../model/forecast.ts";
import type { Item } from "../one-metric.ts";
import { judgeSeries } from "./fleet-series.ts";
import { LAST_VALUES_PER_CALL } from "./last-values.ts";
import type { FleetPoint } from "./trends.ts";
import type { Figures, Ranking, Verdict } from "./verdicts.ts";

/** How far back a forecast looks for an item that is checked too rarely for the default window. */
const SPARSE_SPAN = 30 * DAY;
const MAX_SPARSE = 1000;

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

function qualityOf(r2: number): "good" | "fair" | "poor" {
  if (r2 >= 0.9) return "good";
  return r2 >= 0.6 ? "fair" : "poor";
}

export const byTimeToFull: Ranking = async (context, items, window, mayWiden) => {
  const limits = await limitsOf(context, items);
  if (limits.size === 0) {
    throw invalid(
      `nothing says when '${items[0]?.name}' is full`,
      "time-to-full needs a percentage, free space, or used space whose total is also an item; for disks, search 'disk space'",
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
    const figures: Figures = {
      value: currentLevel(points),
      data_from: since < window.from ? rfc3339(since) : undefined,
      seconds_to_full: seconds,
      full_at: rfc3339(window.to + seconds),
      per_day: Number((direction * slope * DAY).toPrecision(3)),
      fit: {
        quality: qualityOf(r2),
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
      { field: "value_avg", needsTimes: true, fromWholeHour: true },
      judge,
    );
  const verdicts = [...(await read([...limits.keys()], window.from)), ...unbounded];
  if (!mayWiden || sparse.size > MAX_SPARSE) return verdicts;
  return [
    ...verdicts.filter(({ item }) => !sparse.has(item)),
    ...(await read([...sparse], window.to - SPARSE_SPAN)),
  ];
};
