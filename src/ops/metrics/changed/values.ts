// The values of many items over a span, read in parts that fit the frontend's memory.
import { chunks } from "../../../core/collections.ts";
import { HOUR, hourOf, MINUTE } from "../../../domain/calendar.ts";
import {
  inTimeOrder,
  type Point,
  type Sample,
  sampleOf,
  summarise,
} from "../../../domain/series.ts";
import { sum } from "../../../domain/statistics.ts";
import { lengthOf, type Window } from "../../../domain/time.ts";
import { inChunks } from "../../../zabbix/bulk.ts";
import type { Context } from "../../../zabbix/context.ts";
import { type NumericItem, TREND_FIELDS, trendSample } from "../../../zabbix/series.ts";
import {
  Allowance,
  type BlockOptions,
  blocksOf,
  idsOf,
  itemsPerMixedRequest,
  itemsPerRequest,
  listsFor,
  readBlocks,
  USUAL_ROWS,
} from "../many-values.ts";

const MAX_VALUES = 1_500_000;
const MOST_ROWS_AHEAD = 5000;
const ADVICE = "use a shorter window or baseline, fewer hosts, or a search";

/** Each item's values in time order, in one request unless they prove too many. */
export async function readPoints(
  { zabbix }: Context,
  items: NumericItem[],
  span: Window,
  where: Pick<BlockOptions, "lane" | "room"> = {},
): Promise<Map<string, Point[]>> {
  const points = listsFor<Point>(items);
  const options = { allowance: new Allowance(MAX_VALUES, ADVICE), ...where };
  await readBlocks(zabbix, blocksOf(items, span), options, (itemid, clock, value) =>
    points.get(itemid)?.push({ clock, value }),
  );
  for (const own of points.values()) inTimeOrder(own);
  return points;
}

/** The same for more items than one request is likely to hold, a request at a time. */
export async function readManyPoints(
  context: Context,
  items: NumericItem[],
  span: Window,
  lane?: string,
): Promise<Map<string, Point[]>> {
  const parts: [string, Point[]][][] = [];
  for (const chunk of chunks(items, itemsPerMixedRequest(items.length, 0, [span])))
    parts.push([...(await readPoints(context, chunk, span, { lane }))]);
  return new Map(parts.flat());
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
  const hours = listsFor<Sample>(items);
  for (const rows of parts) for (const row of rows) hours.get(row.itemid)?.push(trendSample(row));
  // The spans of a long window overlap.
  const distinct = (own: Sample[]): Sample[] =>
    inTimeOrder(own).filter(({ clock }, index) => clock !== own[index - 1]?.clock);
  return new Map([...hours].map(([itemid, own]) => [itemid, distinct(own)]));
}

function hoursOf(points: Point[]): Sample[] {
  return [...Map.groupBy(points, ({ clock }) => hourOf(clock))].flatMap(([clock, own]) => {
    const summary = summarise(own.map(sampleOf));
    return summary ? { ...summary, clock } : [];
  });
}

const hoursWithin = (spans: Window[]): number =>
  sum(spans.map((span) => lengthOf(span) / HOUR + 1));

/** The trends that `readHours` may be asked for, if they are few enough to read on that chance. */
export async function readHoursAhead(
  context: Context,
  items: NumericItem[],
  spans: Window[],
): Promise<Map<string, Sample[]> | undefined> {
  if (items.length === 0 || items.length * hoursWithin(spans) > MOST_ROWS_AHEAD) return undefined;
  // `readHours` asks again, and reports a failure where it matters.
  return readTrendHours(context, items, spans).catch(() => undefined);
}

/** As `readTrendHours`, but an item that keeps no trends has its hours worked out from history. */
export async function readHours(
  context: Context,
  items: NumericItem[],
  spans: Window[],
  ahead?: Map<string, Sample[]>,
): Promise<Map<string, Sample[]>> {
  const rowsEach = hoursWithin(spans);
  const size = itemsPerRequest(items.length, rowsEach);
  const hours = new Map(
    ahead ??
      (await inChunks(context, "earlier days", items, size, async (chunk, lane) => [
        ...(await readTrendHours(context, chunk, spans, lane)),
      ])),
  );
  const untrended = items
    .filter(({ itemid }) => hours.get(itemid)?.length === 0)
    .slice(0, Math.max(1, USUAL_ROWS / (rowsEach * (HOUR / MINUTE))));
  const days = await Promise.all(spans.map((span) => readPoints(context, untrended, span)));
  for (const { itemid } of untrended)
    hours.set(itemid, hoursOf(days.flatMap((day) => day.get(itemid) ?? [])));
  return hours;
}
