// The values of many items over a span, read in parts that fit the frontend's memory.
import { chunks } from "../../../core/collections.ts";
import { invalid } from "../../../core/errors.ts";
import { HOUR, hourOf, MINUTE } from "../../../domain/calendar.ts";
import { byClock, type Point, type Sample, sampleOf, summarise } from "../../../domain/series.ts";
import { lengthOf, type Window } from "../../../domain/time.ts";
import { inChunks } from "../../../zabbix/bulk.ts";
import type { Context } from "../../../zabbix/context.ts";
import { type NumericItem, TREND_FIELDS, trendSample } from "../../../zabbix/series.ts";

/** A row takes about half a kilobyte of the frontend's memory. */
const USUAL_ROWS = 40_000;
const MOST_ROWS = 80_000;
const MAX_VALUES = 1_500_000;

const idsOf = (items: NumericItem[]): string[] => items.map(({ itemid }) => itemid);

/** How many values an item holds if it is checked every minute, as most are. */
export const likelyValues = (span: Window): number => Math.ceil(lengthOf(span) / MINUTE) + 1;

/** How many items make one request of the usual size. */
export const itemsPerRequest = (rowsEach: number): number =>
  Math.max(1, Math.floor(USUAL_ROWS / rowsEach));

function refuseBeyondLimit(values: number): void {
  if (values <= MAX_VALUES) return;
  throw invalid(
    `this would read more than ${MAX_VALUES} values`,
    "use a shorter window or baseline, fewer hosts, or a search",
  );
}

/** Each item's values in time order, in one request unless they prove too many. */
export async function readPoints(
  { zabbix }: Context,
  items: NumericItem[],
  span: Window,
  lane?: string,
): Promise<Map<string, Point[]>> {
  const points = new Map(items.map(({ itemid }): [string, Point[]] => [itemid, []]));
  let total = 0;

  async function read(history: string, itemids: string[], { from, to }: Window): Promise<void> {
    const query = { history, itemids, time_from: from, time_till: to };
    const output = ["itemid", "clock", "value"] as const;
    const rows = await zabbix.get("history", { output, ...query, limit: MOST_ROWS }, { lane });
    if (rows.length < MOST_ROWS) {
      total += rows.length;
      for (const { itemid, clock, value } of rows)
        points.get(itemid)?.push({ clock: Number(clock), value: Number(value) });
      return;
    }
    const count = await zabbix.count("history", query, { lane });
    refuseBeyondLimit(from === to ? Infinity : total + count);
    const step = Math.ceil((to - from + 1) / Math.max(2, Math.ceil(count / USUAL_ROWS)));
    for (let start = from; start <= to; start += step)
      await read(history, itemids, { from: start, to: Math.min(to, start + step - 1) });
  }

  const byType = Map.groupBy(items, ({ value_type }) => value_type);
  await Promise.all([...byType].map(([type, own]) => read(type, idsOf(own), span)));
  for (const own of points.values()) own.sort(byClock);
  return points;
}

/** Each item's trends for the hours that begin in any of `spans`, in time order. */
export async function readTrendHours(
  { zabbix }: Context,
  items: NumericItem[],
  spans: Window[],
  lane?: string,
): Promise<Map<string, Sample[]>> {
  const output = ["itemid", ...TREND_FIELDS] as const;
  const itemids = idsOf(items);
  const parts = await Promise.all(
    spans.map(({ from, to }) =>
      zabbix.get("trend", { output, itemids, time_from: from, time_till: to }, { lane }),
    ),
  );
  const hours = new Map(items.map(({ itemid }) => [itemid, new Map<string, Sample>()]));
  for (const row of parts.flat()) hours.get(row.itemid)?.set(row.clock, trendSample(row));
  return new Map([...hours].map(([itemid, own]) => [itemid, [...own.values()].sort(byClock)]));
}

function hoursOf(points: Point[]): Sample[] {
  return [...Map.groupBy(points, ({ clock }) => hourOf(clock))].flatMap(([clock, own]) => {
    const summary = summarise(own.map(sampleOf));
    return summary ? { ...summary, clock } : [];
  });
}

/** As `readTrendHours`, but an item that keeps no trends has its hours worked out from history. */
export async function readHours(
  context: Context,
  items: NumericItem[],
  spans: Window[],
): Promise<Map<string, Sample[]>> {
  const rowsEach = spans.reduce((rows, span) => rows + lengthOf(span) / HOUR + 1, 0);
  const hours = new Map(
    await inChunks(
      context,
      "earlier days",
      items,
      itemsPerRequest(rowsEach),
      async (chunk, lane) => [...(await readTrendHours(context, chunk, spans, lane))],
    ),
  );
  const [untrended = []] = chunks(
    items.filter(({ itemid }) => hours.get(itemid)?.length === 0),
    itemsPerRequest(rowsEach * (HOUR / MINUTE)),
  );
  const days = await Promise.all(spans.map((span) => readPoints(context, untrended, span)));
  for (const { itemid } of untrended)
    hours.set(itemid, hoursOf(days.flatMap((day) => day.get(itemid) ?? [])));
  return hours;
}
