// What rarely stored items held before a window.
import { DAY, HOUR } from "../../../domain/calendar.ts";
import type { Context } from "../../../zabbix/context.ts";
import { type Reading, storedReading } from "../../../zabbix/items.ts";
import { blocksOf } from "../many-values.ts";
import { newestValues } from "../newest-values.ts";
import type { Item } from "./scope.ts";

/** Up to this many items, a call for each costs less than another round trip. */
const FEW_ITEMS = 30;
const MOST_SINGLE_CALLS = 600;
/**
 * How far back each shared query looks. The first takes in the usual heartbeats, so that the second
 * is left with items that have few values to sort.
 */
const REACHES = [DAY + HOUR, Infinity];

/** Each item's last value before an instant, however old. */
export async function valuesBefore(
  context: Context,
  items: Item[],
  clock: number,
  lane?: string,
): Promise<Map<string, Reading | undefined>> {
  const readings = new Map<string, Reading | undefined>();
  const unread = (): Item[] => items.filter(({ itemid }) => !readings.has(itemid));
  for (const reach of REACHES) {
    if (unread().length <= FEW_ITEMS) break;
    const span = { from: Math.max(0, clock - reach), to: clock - 1 };
    const reads = blocksOf(unread(), span).map(async (block) => {
      const { found, isWhole } = await newestValues(context.zabbix, block, lane);
      if (isWhole && span.from === 0) for (const id of block.itemids) readings.set(id, undefined);
      for (const [itemid, reading] of found) readings.set(itemid, reading);
    });
    await Promise.all(reads);
  }

  const rest = unread();
  if (rest.length > MOST_SINGLE_CALLS)
    context.incomplete("Some rarely stored items were not compared; name fewer hosts.");
  const reads = rest.slice(0, MOST_SINGLE_CALLS).map(async (item) => {
    readings.set(
      item.itemid,
      await storedReading(context.zabbix, item, { clock: String(clock - 1) }),
    );
  });
  await Promise.all(reads);
  return readings;
}
