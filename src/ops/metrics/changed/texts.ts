// The changes among text items, such as a new version or checksum.

import { lengthOf } from "../../../domain/time.ts";
import { CHARACTER, TEXT } from "../../../domain/values.ts";
import { inChunks } from "../../../zabbix/bulk.ts";
import type { Context } from "../../../zabbix/context.ts";
import { EVENT_SCORES, stateChangeIn } from "../model/events.ts";
import { valuesBefore } from "./earlier-values.ts";
import type { Finding } from "./numbers.ts";
import type { Item, Periods } from "./scope.ts";

/** A character value has at most 255 letters, and a text 65,535. */
const MOST_VALUES: Record<string, number> = { [CHARACTER]: 40_000, [TEXT]: 1500 };
const ITEMS_PER_REQUEST: Record<string, number> = { [CHARACTER]: 600, [TEXT]: 300 };
/** More different values than this in a window are a stream of data, and not a state. */
const MOST_STATES = 3;

async function changesOfType(
  context: Context,
  items: Item[],
  { window }: Periods,
  lane: string,
): Promise<Finding[]> {
  const history = (items[0] as Item).value_type;
  const limit = MOST_VALUES[history] as number;
  const from = window.from - lengthOf(window);
  const query = {
    output: ["itemid", "clock", "value"],
    history,
    itemids: items.map(({ itemid }) => itemid),
    time_from: from,
    time_till: window.to,
    sortfield: "clock",
    sortorder: "DESC",
    limit,
  } as const;
  const rows = await context.zabbix.get("history", query, { lane });
  const byItem = Map.groupBy(rows.reverse(), ({ itemid }) => itemid);
  if (rows.length === limit && Number(rows[0]?.clock) >= window.from)
    context.incomplete("Text items hold too many values for all to be compared; add a search.");

  const fresh = items.filter(({ itemid }) => Number(byItem.get(itemid)?.[0]?.clock) >= window.from);
  const earlier = await valuesBefore(context, fresh, window.from, lane);
  return items.flatMap((item) => {
    const stored = (byItem.get(item.itemid) ?? []).map(({ clock, value }) => ({
      clock: Number(clock),
      value,
    }));
    const readings = [earlier.get(item.itemid) ?? [], stored].flat();
    if (new Set(readings.map(({ value }) => value)).size > MOST_STATES) return [];
    const change = stateChangeIn(readings, window, EVENT_SCORES.text);
    return change ? { item, change, points: [], mappings: [] } : [];
  });
}

/** Logs are no states, and nor is the raw data that a master item holds for its dependents. */
export async function textChanges(
  context: Context,
  items: Item[],
  periods: Periods,
): Promise<Finding[]> {
  const masters = new Set(items.map(({ master_itemid }) => master_itemid));
  const found = [CHARACTER, TEXT].map((type) => {
    const own = items.filter(
      ({ itemid, value_type }) => value_type === type && !masters.has(itemid),
    );
    return inChunks(
      context,
      `texts of type ${type}`,
      own,
      ITEMS_PER_REQUEST[type] as number,
      (chunk, lane = `text ${type}`) => changesOfType(context, chunk, periods, lane),
    );
  });
  return (await Promise.all(found)).flat();
}
