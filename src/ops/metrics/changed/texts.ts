// The changes among text items, such as a new version or checksum.

import { lengthOf } from "../../../domain/time.ts";
import { CHARACTER, TEXT } from "../../../domain/values.ts";
import { inChunks } from "../../../zabbix/bulk.ts";
import type { Context } from "../../../zabbix/context.ts";
import type { Reading } from "../../../zabbix/items.ts";
import { historyQuery } from "../../../zabbix/series.ts";
import { EVENT_SCORES, stateChangeIn } from "../model/events.ts";
import type { Finding } from "./numbers.ts";
import type { Item, Periods } from "./scope.ts";

/** A character value has at most 255 letters, and a text 65,535. */
const MOST_VALUES: Record<string, number> = { [CHARACTER]: 40_000, [TEXT]: 1500 };
const ITEMS_PER_REQUEST = 300;
const MOST_EARLIER_VALUES = 600;
/** More different values than this in a window are a stream of data, and not a state. */
const MOST_STATES = 3;

/** Each item's last value before an instant, however old. Each takes a call of its own. */
export async function valuesBefore(
  context: Context,
  items: Item[],
  clock: number,
): Promise<Map<string, Reading | undefined>> {
  if (items.length > MOST_EARLIER_VALUES)
    context.incomplete("Some rarely stored items were not compared; name fewer hosts.");
  const asked = items.slice(0, MOST_EARLIER_VALUES);
  const newest = {
    output: ["clock", "value"],
    sortfield: "clock",
    sortorder: "DESC",
    limit: 1,
  } as const;
  const readings = await Promise.all(
    asked.map(async (item) => {
      const query = { ...newest, ...historyQuery(item, { from: 0, to: clock - 1 }) };
      const [row] = await context.zabbix.get("history", query);
      return row && { clock: Number(row.clock), value: row.value };
    }),
  );
  return new Map(asked.map(({ itemid }, index) => [itemid, readings[index]]));
}

async function changesOfType(
  context: Context,
  items: Item[],
  { window }: Periods,
  lane?: string,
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
  const rows = await context.zabbix.get("history", query, { lane: lane ?? `text ${history}` });
  const byItem = Map.groupBy(rows.reverse(), ({ itemid }) => itemid);
  if (rows.length === limit && Number(rows[0]?.clock) >= window.from)
    context.incomplete("Text items hold too many values for all to be compared; add a search.");

  const fresh = items.filter(({ itemid }) => Number(byItem.get(itemid)?.[0]?.clock) >= window.from);
  const earlier = await valuesBefore(context, fresh, window.from);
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
    return inChunks(context, `texts of type ${type}`, own, ITEMS_PER_REQUEST, (chunk, lane) =>
      changesOfType(context, chunk, periods, lane),
    );
  });
  return (await Promise.all(found)).flat();
}
