// Narrows a large field by hourly trends, and by the history that has no trends yet.
import { HOUR, hourOf, MINUTE } from "../../../domain/calendar.ts";
import type { Point, Sample } from "../../../domain/series.ts";
import { lengthOf, type Window } from "../../../domain/time.ts";
import { inChunks } from "../../../zabbix/bulk.ts";
import type { Context } from "../../../zabbix/context.ts";
import { likelyValues } from "../../../zabbix/series.ts";
import { itemsPerMixedRequest, MOST_ROWS } from "../many-values.ts";
import { promiseOf, type Stretch } from "../model/screen.ts";
import type { Item, Periods } from "./scope.ts";
import { readManyPoints, readPoints, readTrendHours } from "./values.ts";

/** History is read for as many items as make this many values, but for no fewer than these. */
const AFFORDABLE_VALUES = 120_000;
const FEWEST_CANDIDATES = 50;
/** Zabbix writes an hour's trend when the first value of the next arrives. */
const TREND_DELAY = 5 * MINUTE;

// Spreading would be shorter, and several times slower for the hundreds of thousands of these.
const ofValue = ({ clock, value }: Point): Stretch => ({
  clock,
  min: value,
  max: value,
  avg: value,
  count: 1,
  seconds: 0,
});
const ofHour = ({ clock, min, max, avg, count }: Sample): Stretch => ({
  clock,
  min,
  max,
  avg,
  count,
  seconds: HOUR,
});

/** What is read of every item: trends, and the end of the window, which has none yet. */
interface Spans {
  trended: Window;
  hours: number;
  recent?: Window;
}

function spansOf({ baseline, window }: Periods, now: number): Spans {
  const untrendedFrom = Math.max(window.from, hourOf(now - TREND_DELAY));
  const trended = { from: hourOf(baseline.from), to: Math.min(window.to, untrendedFrom - 1) };
  const recent = untrendedFrom <= window.to ? { from: untrendedFrom, to: window.to } : undefined;
  return { trended, hours: Math.floor(lengthOf(trended) / HOUR) + 1, recent };
}

/** Each item's promise, from its trends and from the history that has none yet. */
async function screen(
  context: Context,
  items: Item[],
  window: Window,
  spans: Spans,
  lane?: string,
): Promise<{ item: Item; promise?: number }[]> {
  const { trended } = spans;
  const room = MOST_ROWS - items.length * spans.hours;
  const [trends, recent] = await Promise.all([
    readTrendHours(context, items, [trended], lane),
    spans.recent && readPoints(context, items, spans.recent, { lane, room }),
  ]);
  const isBefore = ({ clock }: Sample): boolean => clock + HOUR <= window.from;
  const lastHour = trended.to >= window.from ? hourOf(trended.to) : undefined;
  const untrended = items.filter(({ itemid }) => {
    const hours = trends.get(itemid) ?? [];
    return !hours.some(isBefore) || (lastHour !== undefined && hours.at(-1)?.clock !== lastHour);
  });
  const lead = { from: window.from - Math.min(lengthOf(window), HOUR), to: trended.to };
  const earlier = await readManyPoints(context, untrended, lead, lane);

  return items.map((item) => {
    const { itemid } = item;
    const older = earlier.get(itemid)?.map(ofValue) ?? trends.get(itemid)?.map(ofHour) ?? [];
    const count =
      older.findLastIndex(({ clock, seconds }) => clock + Math.max(1, seconds) <= window.from) + 1;
    const during = older.slice(count).concat(recent?.get(itemid)?.map(ofValue) ?? []);
    return { item, promise: promiseOf(item, older.slice(0, count), during, window) };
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
  const spans = spansOf(periods, context.now);
  const size = itemsPerMixedRequest(items.length, spans.hours, spans.recent ? [spans.recent] : []);
  const screened = await inChunks(context, "trends", items, size, (chunk, lane) =>
    screen(context, chunk, window, spans, lane),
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
