// The values of many items over a span, read in parts that fit the frontend's memory.
import { HOUR, hourOf, MINUTE } from "../../../domain/calendar.ts";
import {
  byClock,
  inTimeOrder,
  type Point,
  type Sample,
  sampleOf,
  summarise,
} from "../../../domain/series.ts";
import { lengthOf, type Window } from "../../../domain/time.ts";
import { inChunks } from "../../../zabbix/bulk.ts";
import type { Context } from "../../../zabbix/context.ts";
import { type NumericItem, TREND_FIELDS, trendSample } from "../../../zabbix/series.ts";
import {
  Allowance,
  blocksOf,
  idsOf,
  itemsPerRequest,
  listsFor,
  readBlocks,
  USUAL_ROWS,
} from "../many-values.ts";

const MAX_VALUES = 1_500_000;
const ADVICE = "use a shorter window or baseline, fewer hosts, or a search";

/** Each item's values in time order, in one request unless they prove too many. */
export async function readPoints(
  { zabbix }: Context,
  items: NumericItem[],
  span: Window,
  lane?: string,
): Promise<Map<string, Point[]>> {
  const points = listsFor<Point>(items);
  const options = { allowance: new Allowance(MAX_VALUES, ADVICE), lane };
  await readBlocks(zabbix, blocksOf(items, span), options, (itemid, clock, value) =>
    points.get(itemid)?.push({ clock, value }),
  );
  for (const own of points.values()) inTimeOrder(own);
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
      itemsPerRequest(items.length, rowsEach),
      async (chunk, lane) => [...(await readTrendHours(context, chunk, spans, lane))],
    ),
  );
  const untrended = items
    .filter(({ itemid }) => hours.get(itemid)?.length === 0)
    .slice(0, Math.max(1, USUAL_ROWS / (rowsEach * (HOUR / MINUTE))));
  const days = await Promise.all(spans.map((span) => readPoints(context, untrended, span)));
  for (const { itemid } of untrended)
    hours.set(itemid, hoursOf(days.flatMap((day) => day.get(itemid) ?? [])));
  return hours;
}
