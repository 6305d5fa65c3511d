import { abridge } from "../../core/collections.ts";
import { Failure } from "../../core/errors.ts";
import { DEFAULT_LIMIT } from "../../core/paging.ts";
import { host, optional, text, whole, window } from "../../core/params.ts";
import { bucket, roundNumber, type Sample, sparkline, summarise } from "../../domain/series.ts";
import { resolveWindow, rfc3339, type Window } from "../../domain/time.ts";
import { formatUnits } from "../../domain/values.ts";
import type { Context } from "../../zabbix/context.ts";
import { isNumeric, itemLabel, itemSearch, storedReading } from "../../zabbix/items.ts";
import { findHost, type HostRef } from "../../zabbix/lookups.ts";
import type { Row } from "../../zabbix/rows.ts";
import { readHistory, readSeries } from "../../zabbix/series.ts";
import { defineRead } from "../define.ts";

const HOUR = 3600;
const DEFAULT_ITEMS = 5;
const ITEM_QUERY = { output: ["itemid", "name", "key_", "units", "value_type", "status"] } as const;

type Item = Row<typeof ITEM_QUERY>;

interface Measured {
  source: string;
  summary: { min: number | null; max: number | null; avg: number | null; count: number; peak_at?: string };
  /** A point that stands for several values holds their average, with `min` and `max` if they differ. */
  points: { time: string; value: number | string; min?: number; max?: number }[];
}

const NO_NUMBERS = { min: null, max: null, avg: null };

/** An exact name or key stands alone; otherwise enabled and numeric items come first. */
async function chooseItems(context: Context, ref: HostRef, search: string | undefined, most: number): Promise<Item[]> {
  const { zabbix } = context;
  const matching = await zabbix.remembered(`items ${ref.hostid} ${search}`, () =>
    zabbix.get("item", { ...ITEM_QUERY, hostids: [ref.hostid], ...itemSearch(search), sortfield: ["name", "itemid"] }),
  );
  if (matching.length === 0) {
    throw new Failure("NOT_FOUND", `no item of ${ref.host} matches '${search ?? "*"}'`, {
      suggestion: (suggest) => `${suggest("metrics.latest", { host: ref.host })} lists its items`,
    });
  }
  const exact = matching.filter(({ name, key_ }) => key_ === search || name.toLowerCase() === search?.toLowerCase());
  const rank = (item: Item): number => Number(item.status) * 2 + Number(!isNumeric(item));
  const ranked = (exact.length > 0 ? exact : matching).toSorted((a, b) => rank(a) - rank(b));
  const others = ranked.slice(most).map(({ name }) => name);
  if (others.length > 0) context.warn(`Also matching, and not shown: ${abridge(others)}.`);
  return ranked.slice(0, most);
}

const toPoint = ({ clock, min, max, avg }: Sample): Measured["points"][number] =>
  min === max
    ? { time: rfc3339(clock), value: min }
    : { time: rfc3339(clock), value: roundNumber(avg), min: roundNumber(min), max: roundNumber(max) };

async function measureNumbers(context: Context, item: Item, span: Window, limit: number): Promise<Measured> {
  const { samples, source, trendHours } = await readSeries(context.zabbix, item, span);
  const found = summarise(samples);
  if (!found) return { source, summary: { ...NO_NUMBERS, count: 0 }, points: [] };

  const { min, max, avg, count, min_at, max_at } = found;
  if ([min_at, max_at].some((at) => trendHours.has(at) && (at < span.from || at + HOUR - 1 > span.to))) {
    context.warn(`An extreme of '${item.name}' is from an hourly trend that reaches outside the window.`);
  }
  // A trend gives only the hour of the peak; history may still hold its second.
  const peakHour = trendHours.has(max_at)
    ? await readHistory(context.zabbix, item, { from: max_at, to: max_at + HOUR - 1 })
    : [];
  const peak = peakHour.find((sample) => sample.max === max)?.clock ?? max_at;
  return {
    source,
    summary: { min, max, avg: roundNumber(avg), count, peak_at: rfc3339(peak) },
    points: bucket(samples, span, limit).map(toPoint),
  };
}

async function measureText({ zabbix, warn }: Context, item: Item, span: Window, limit: number): Promise<Measured> {
  const query = { itemids: [item.itemid], history: item.value_type, time_from: span.from, time_till: span.to };
  const [count, newest] = await Promise.all([
    zabbix.count("history", query),
    zabbix.get("history", { output: ["clock", "value"], ...query, sortfield: "clock", sortorder: "DESC", limit }),
  ]);
  if (count > newest.length) warn(`'${item.name}' is text: showing the newest ${newest.length} of ${count} values.`);
  return {
    source: count > 0 ? "history" : "none",
    summary: { ...NO_NUMBERS, count },
    points: newest.toReversed().map(({ clock, value }) => ({ time: rfc3339(clock), value })),
  };
}

export const metricsHistory = defineRead({
  name: "metrics.history",
  tool: "zabbix_metrics_history",
  summary: "A host's metrics over time",
  details: "The summary covers the whole window; points keep spikes.",
  input: {
    host,
    search: optional(text("Part of an item name or key")),
    ...window("1h"),
    items: optional(whole(`Most items (default ${DEFAULT_ITEMS})`, 1, 20)),
    limit: optional(whole("Points for each item (default 50)", 1, 500)),
  },
  positional: ["host", "search"],
  examples: {
    "CPU over the last day": { host: "web1", search: "CPU", last: "24h" },
    "A fixed window": { host: "db1", search: "queue", from: "2026-03-09 03:00", to: "2026-03-09 05:00" },
  },
  async run(input, context) {
    const span = resolveWindow(input, "1h", context.now, context.zone);
    const ref = await findHost(context, input.host);
    const items = await chooseItems(context, ref, input.search, input.items ?? DEFAULT_ITEMS);
    const series = items.map(async (item) => {
      const measure = isNumeric(item) ? measureNumbers : measureText;
      const measured = await measure(context, item, span, input.limit ?? DEFAULT_LIMIT);
      // A rarely stored item may have nothing in the window and still have a value.
      const before =
        measured.summary.count === 0 &&
        (await storedReading(context.zabbix, item, { clock: String(span.from), ns: "0" }));
      return {
        ...itemLabel(item),
        units: item.units || undefined,
        ...measured,
        last_before: before ? { time: rfc3339(before.clock), value: before.value } : undefined,
      };
    });
    return {
      data: { host: ref.host, from: rfc3339(span.from), to: rfc3339(span.to), series: await Promise.all(series) },
    };
  },
  view: ({ host, from, to, series }, ui) => [
    `${ui.paint("bold", host)}  ${ui.time(from)} to ${ui.time(to)}`,
    ...series.map(({ name, units = "", summary, points, source, last_before }) => {
      const show = (value: number | null): string => formatUnits(value ?? 0, units);
      if (summary.count === 0) {
        const earlier = last_before
          ? `; the last one before it was ${last_before.value}, at ${ui.time(last_before.time)}`
          : "";
        return ui.section(name, `No values in this window${earlier}.`);
      }
      if (!summary.peak_at)
        return ui.section(name, ui.table(points, { Time: (p) => ui.time(p.time), Value: (p) => p.value }));
      return ui.section(
        name,
        `${ui.paint("cyan", sparkline(points.map((point) => point.max ?? Number(point.value))))}\n` +
          `min ${show(summary.min)}  avg ${show(summary.avg)}  max ${show(summary.max)} at ${ui.time(summary.peak_at)}  ` +
          ui.paint("dim", `${summary.count} values from ${source}`),
      );
    }),
  ],
});
