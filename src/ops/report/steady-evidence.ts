// When items that are checked every few minutes had values: by the hour from trends, and to the
// minute from history for the last hours, which have no trends yet.

import { chunks, indexBy } from "../../core/collections.ts";
import { HOUR, hourOf, MINUTE } from "../../domain/calendar.ts";
import { silenceDeadline } from "../../domain/intervals.ts";
import type { Window } from "../../domain/time.ts";
import { mergeWindows } from "../../domain/time.ts";
import { inChunks } from "../../zabbix/bulk.ts";
import type { Context } from "../../zabbix/context.ts";

/** Trends are counted a tile at a time, and read only from a tile that has holes. */
const TILE = { items: 50, hours: 168 };
const TILES_PER_REQUEST = 25;
/** Up to this many rows, reading costs less than a round trip for counts. */
const FEW_ROWS = 10_000;
const ITEMS_PER_PROBE = 4000;
const ITEMS_PER_READ = 100;
const MOST_AT_ONCE = 40_000;
const PROBE = 3 * MINUTE;
/** A value this long before a stretch can still vouch for its start. */
const LEAD_IN = HOUR / 4;

interface SteadyItem {
  itemid: string;
  hostid: string;
  delay: string;
  value_type: string;
}

interface Stretch extends Window {
  itemid: string;
}

interface Tile {
  itemids: string[];
  /** The starts of its first and last hours. */
  hours: Window;
}

const within = (itemids: string[], { from, to }: Window): object => ({
  itemids,
  time_from: from,
  time_till: to,
});

export async function trendClocks(
  { zabbix }: Context,
  itemids: string[],
  span: Window,
  lane?: string,
  limit?: number,
) {
  const rows = await zabbix.get(
    "trend",
    { output: ["itemid", "clock"], ...within(itemids, span), limit },
    { lane },
  );
  return rows.map(({ itemid, clock }) => ({ itemid, clock: Number(clock) }));
}

const hourCount = ({ from, to }: Window): number => (to - from) / HOUR + 1;

function tilesOf(items: SteadyItem[], hours: Window): Tile[] {
  const starts = Array.from({ length: hourCount(hours) }, (_, index) => hours.from + index * HOUR);
  const spans = chunks(starts, TILE.hours).map((part) => ({
    from: Math.min(...part),
    to: Math.max(...part),
  }));
  // Items of a like age are together, so that the holes of new hosts fall in few tiles.
  const ids = items.map(({ itemid }) => itemid).sort((a, b) => Number(a) - Number(b));
  return chunks(ids, TILE.items).flatMap((itemids) =>
    spans.map((span) => ({ itemids, hours: span })),
  );
}

async function trendedHours(
  context: Context,
  items: SteadyItem[],
  hours: Window,
): Promise<Stretch[]> {
  if (hours.to < hours.from) return [];
  const countsFirst = items.length * hourCount(hours) > FEW_ROWS;
  const readTile = async ({ itemids, hours: span }: Tile, lane?: string): Promise<Stretch[]> => {
    const counting = countsFirst
      ? context.zabbix.count("trend", within(itemids, span), { lane })
      : undefined;
    // Elasticsearch cannot count.
    const count = await counting?.catch(() => undefined);
    if (count === 0) return [];
    if (count === itemids.length * hourCount(span))
      return itemids.map((itemid) => ({ itemid, from: span.from, to: span.to + HOUR }));
    const rows = await trendClocks(context, itemids, span, lane);
    return rows.map(({ itemid, clock }) => ({ itemid, from: clock, to: clock + HOUR }));
  };
  return inChunks(
    context,
    "trends",
    tilesOf(items, hours),
    TILES_PER_REQUEST,
    async (tiles, lane) => (await Promise.all(tiles.map((tile) => readTile(tile, lane)))).flat(),
  );
}

/**
 * Many items are first asked for at once. That is enough where rows are few, as they are for hosts
 * that are newer than the span, and otherwise they are read a few items at a time.
 */
export function atOnceIfFew<Row>(
  context: Context,
  what: string,
  itemids: string[],
  read: (itemids: string[], lane?: string, limit?: number) => Promise<Row[]>,
): Promise<Row[]> {
  return inChunks(context, what, itemids, ITEMS_PER_PROBE, async (part, lane) => {
    if (part.length <= ITEMS_PER_READ) return read(part, lane);
    const rows = await read(part, lane, MOST_AT_ONCE);
    if (rows.length < MOST_AT_ONCE) return rows;
    return inChunks(context, what, part, ITEMS_PER_READ, read);
  });
}

function valueClocks(context: Context, items: SteadyItem[], span: Window) {
  const itemids = items.map(({ itemid }) => itemid);
  return atOnceIfFew(context, "values", itemids, (ids, lane, limit) =>
    context.zabbix.get(
      "history",
      { output: ["itemid", "clock"], history: items[0]?.value_type, ...within(ids, span), limit },
      { lane },
    ),
  );
}

/** Each value vouches for the time until its item would be called silent. */
async function storedStretches(
  context: Context,
  items: SteadyItem[],
  span: Window,
): Promise<Stretch[]> {
  const byId = indexBy(items, "itemid");
  const parts = [...Map.groupBy(items, ({ value_type }) => value_type).values()].map((own) =>
    valueClocks(context, own, span),
  );
  return (await Promise.all(parts)).flat().map(({ itemid, clock }) => {
    const from = Number(clock);
    const deadline = silenceDeadline(byId.get(itemid)?.delay ?? "", from, "UTC");
    return { itemid, from, to: deadline ?? from };
  });
}

const idSet = (stretches: Stretch[]): Set<string> => new Set(stretches.map(({ itemid }) => itemid));

/**
 * Of many items, one that has values at both ends of the span is taken to have had them in between.
 */
async function recentStretches(
  context: Context,
  items: SteadyItem[],
  span: Window,
): Promise<Stretch[]> {
  if (span.to <= span.from) return [];
  const whole = (own: SteadyItem[]) =>
    storedStretches(context, own, { from: span.from - LEAD_IN, to: span.to });
  if (items.length <= ITEMS_PER_READ) return whole(items);
  const probe = async (to: number) =>
    idSet(await storedStretches(context, items, { from: to - PROBE, to }));
  const [atStart, atEnd] = await Promise.all([probe(span.from), probe(span.to)]);
  const unbroken = atStart.intersection(atEnd);
  const others = await whole(items.filter(({ itemid }) => !unbroken.has(itemid)));
  return [...[...unbroken].map((itemid) => ({ itemid, ...span })), ...others];
}

/** By host id, the stretches in which any of its items had values. */
export async function steadyCoverage(
  context: Context,
  items: SteadyItem[],
  window: Window,
): Promise<Map<string, Window[]>> {
  if (items.length === 0) return new Map();
  // An hour's trend is written with the first value after it, or else late in the next hour.
  const recent = hourOf(context.now) - HOUR;
  const hours = { from: hourOf(window.from), to: Math.min(hourOf(window.to - 1), recent - HOUR) };
  const stretches = await Promise.all([
    trendedHours(context, items, hours),
    recentStretches(context, items, { from: Math.max(recent, window.from), to: window.to }),
  ]);
  const byId = indexBy(items, "itemid");
  const byHost = Map.groupBy(stretches.flat(), ({ itemid }) => byId.get(itemid)?.hostid);
  return new Map(items.map(({ hostid }) => [hostid, mergeWindows(byHost.get(hostid) ?? [])]));
}
