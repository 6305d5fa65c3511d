// The value that each of a trigger's items had as a problem began.

import { MINUTE } from "../../../domain/calendar.ts";
import { UNSIGNED } from "../../../domain/codes.ts";
import { byMoment, type Moment } from "../../../domain/series.ts";
import type { Reader } from "../../../zabbix/client/reader.ts";
import { type Reading, storedReading } from "../../../zabbix/items.ts";

const FLOAT = "0";
const MAX_ROWS = 100;

type StoredValue = Moment & { itemid: string; value: string };
type Item = Record<"itemid" | "value_type" | "lastclock" | "lastns" | "lastvalue", string>;

/**
 * The numbers that some hosts stored in the minute before a problem. They can be asked for before
 * the trigger's items are known, and mostly hold the value that fired it.
 */
export async function numbersBefore(
  zabbix: Reader,
  hostids: string[],
  clock: string,
): Promise<StoredValue[]> {
  const read = async (history: string): Promise<StoredValue[]> => {
    const rows = await zabbix.get("history", {
      output: ["itemid", "clock", "ns", "value"],
      history,
      hostids,
      time_from: Number(clock) - MINUTE,
      time_till: clock,
      sortfield: "clock",
      sortorder: "DESC",
      limit: MAX_ROWS,
    });
    // The limit may have cut the oldest second in two.
    return rows.length < MAX_ROWS ? rows : rows.filter((row) => row.clock !== rows.at(-1)?.clock);
  };
  // Without them the values cost a request more, and nothing else.
  const byType = await Promise.all([FLOAT, UNSIGNED].map(read)).catch(() => []);
  return byType.flat();
}

export async function readingAt(
  zabbix: Reader,
  item: Item,
  moment: Moment,
  atHand: StoredValue[],
): Promise<Reading | undefined> {
  const last = {
    itemid: item.itemid,
    clock: item.lastclock,
    ns: item.lastns,
    value: item.lastvalue,
  };
  const [newest] = [...atHand, ...(last.clock === "0" ? [] : [last])]
    .filter((row) => row.itemid === item.itemid && byMoment(row, moment) <= 0)
    .sort((a, b) => byMoment(b, a));
  if (!newest) return storedReading(zabbix, item, moment);
  return { clock: Number(newest.clock), value: newest.value };
}
