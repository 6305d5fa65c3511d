// Narrows a large field by hourly trends, and by the history that has no trends yet.
import { HOUR, hourOf, MINUTE } from "../../../domain/calendar.ts";
import { type Point, sampleOf } from "../../../domain/series.ts";
import { lengthOf } from "../../../domain/time.ts";
import { inChunks } from "../../../zabbix/bulk.ts";
import type { Context } from "../../../zabbix/context.ts";
import { itemsPerRequest, likelyValues } from "../many-values.ts";
import { promiseOf, type Stretch } from "../model/screen.ts";
import type { Item, Periods } from "./scope.ts";
import { readPoints, readTrendHours } from "./values.ts";

/** History is read for as many items as make this many values, but for no fewer than these. */
const AFFORDABLE_VALUES = 120_000;
const FEWEST_CANDIDATES = 50;
/** Zabbix writes an hour's trend when the first value of the next arrives. */
const TREND_DELAY = 5 * MINUTE;

const asStretch = (point: Point): Stretch => ({ ...sampleOf(point), seconds: 0 });

/** Each item's promise, from its trends and from the history that has none yet. */
async function screen(
  context: Context,
  items: Item[],
  { baseline, window }: Periods,
  lane?: string,
): Promise<{ item: Item; promise?: number }[]> {
  const untrendedFrom = Math.max(window.from, hourOf(context.now - TREND_DELAY));
  const recentSpan = { from: untrendedFrom, to: window.to };
  const trendSpan = { from: hourOf(baseline.from), to: Math.min(window.to, untrendedFrom - 1) };
  const [trends, recent] = await Promise.all([
    readTrendHours(context, items, [trendSpan], lane),
    readPoints(context, untrendedFrom <= window.to ? items : [], recentSpan, lane),
  ]);
  const isBefore = ({ clock }: { clock: number }): boolean => clock + HOUR <= window.from;
  const lastHour = trendSpan.to >= window.from ? hourOf(trendSpan.to) : undefined;
  const untrended = items.filter(({ itemid }) => {
    const hours = trends.get(itemid) ?? [];
    return !hours.some(isBefore) || (lastHour !== undefined && hours.at(-1)?.clock !== lastHour);
  });
  const lead = { from: window.from - Math.min(lengthOf(window), HOUR), to: trendSpan.to };
  const earlier = await readPoints(context, untrended, lead, lane);

  return items.map((item) => {
    const hours = (trends.get(item.itemid) ?? []).map((hour) => ({ ...hour, seconds: HOUR }));
    const points = [earlier, recent].flatMap((part) => part.get(item.itemid) ?? []).map(asStretch);
    const all = earlier.has(item.itemid) ? points : [...hours, ...points];
    const { before = [], during = [] } = Object.groupBy(all, ({ clock, seconds }) =>
      clock + Math.max(1, seconds) <= window.from ? "before" : "during",
    );
    return { item, promise: promiseOf(item, before, during, window) };
  });
}

/** The items whose history is worth reading, and how many of the others were seen to be calm. */
export async function candidatesAmong(
  context: Context,
  items: Item[],
  periods: Periods,
): Promise<{ candidates: Item[]; calm: number }> {
  const { baseline, window } = periods;
  const span = { from: baseline.from, to: window.to };
  const most = Math.max(FEWEST_CANDIDATES, Math.floor(AFFORDABLE_VALUES / likelyValues(span)));
  if (items.length <= most) return { candidates: items, calm: 0 };
  const rowsEach = lengthOf(span) / HOUR + Math.min(likelyValues(window), HOUR / MINUTE) + 2;
  const screened = await inChunks(
    context,
    "trends",
    items,
    itemsPerRequest(items.length, rowsEach),
    (chunk, lane) => screen(context, chunk, periods, lane),
  );
  const seen = screened.flatMap(({ item, promise }) =>
    promise === undefined ? [] : { item, promise },
  );
  const candidates = seen
    .filter(({ promise }) => promise > 0)
    .sort((a, b) => b.promise - a.promise)
    .slice(0, most)
    .map(({ item }) => item);
  return { candidates, calm: seen.length - candidates.length };
}
