// The newest value of each of many items.
import { invalid } from "../../../core/errors.ts";
import { DAY, MINUTE } from "../../../domain/calendar.ts";
import { lengthOf, type Window } from "../../../domain/time.ts";
import { inChunks, rowsById } from "../../../zabbix/bulk.ts";
import type { Context } from "../../../zabbix/context.ts";
import { type Reading, storedReading } from "../../../zabbix/items.ts";
import type { NumericItem } from "../../../zabbix/series.ts";
import { blocksOf, idsOf, itemsPerRequest } from "../many-values.ts";
import { NEWEST_ROWS_EACH, type Newest, newestValues } from "../newest-values.ts";

/** Zabbix runs a query or two for each `lastvalue`. */
export const LAST_VALUES_PER_CALL = 1000;
/** Up to here, those queries take less time than the round trip that avoiding them may add. */
const FEW_ITEMS = 2000;
/** Takes in the items that are checked every five minutes, with time for a proxy to deliver. */
const RECENT = 6 * MINUTE;
const MAX_OLD_VALUES = 2000;
const OLD_VALUES_PER_REQUEST = 200;

type Found = Newest["found"];

function recentValues(context: Context, items: NumericItem[]): Promise<Found> {
  const size = itemsPerRequest(items.length, NEWEST_ROWS_EACH);
  return inChunks(context, "recent values", items, size, async (chunk, lane = "recent values") => {
    const reads = blocksOf(chunk, { from: context.now - RECENT }).map((block) =>
      newestValues(context.zabbix, block, lane),
    );
    return (await Promise.all(reads)).flatMap(({ found }) => found);
  });
}

async function valuesOfLastDay(context: Context, items: NumericItem[]): Promise<Found> {
  const query = { output: ["itemid", "lastclock", "lastvalue"], webitems: true } as const;
  const size = itemsPerRequest(items.length, 1, LAST_VALUES_PER_CALL);
  const rows = await rowsById(context, "item", idsOf(items), query, size);
  // Without a recent value Zabbix reports "0", which is not one.
  return rows
    .filter(({ lastclock }) => lastclock !== "0")
    .map((row) => [row.itemid, { clock: Number(row.lastclock), value: row.lastvalue }]);
}

function olderValues(context: Context, items: NumericItem[]): Promise<Found> {
  if (items.length > MAX_OLD_VALUES) {
    throw invalid(
      `${items.length} items have no value from the last day, and older ones can be read for ${MAX_OLD_VALUES}`,
      "leave last out, or name a group",
    );
  }
  return inChunks(context, "older values", items, OLD_VALUES_PER_REQUEST, async (chunk) => {
    const found = chunk.map(async (item): Promise<Found> => {
      const reading = await storedReading(context.zabbix, item);
      return reading ? [[item.itemid, reading]] : [];
    });
    return (await Promise.all(found)).flat();
  });
}

/** Each way costs Zabbix more for an item than the one before, and gets only what that left. */
export async function lastValues(
  context: Context,
  items: NumericItem[],
  window: Window,
): Promise<Map<string, Reading>> {
  const readings = new Map<string, Reading>();
  const add = (found: Found): void => {
    for (const [itemid, reading] of found) readings.set(itemid, reading);
  };
  const unread = (): NumericItem[] => items.filter(({ itemid }) => !readings.has(itemid));

  if (items.length > FEW_ITEMS) add(await recentValues(context, items));
  add(await valuesOfLastDay(context, unread()));
  if (lengthOf(window) > DAY) add(await olderValues(context, unread()));
  return readings;
}
