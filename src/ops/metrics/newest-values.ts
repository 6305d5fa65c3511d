// The newest values of many items in one query, where a query for each would cost Zabbix far more.
import { byMoment } from "../../domain/series.ts";
import type { Reader } from "../../zabbix/client/reader.ts";
import type { Reading } from "../../zabbix/items.ts";
import type { Block } from "./many-values.ts";

/** Leaves room for the items that are checked more often than the others. */
export const NEWEST_ROWS_EACH = 2;

export interface Newest {
  found: [itemid: string, Reading][];
  /** Whether the other items have no value in the span, and were not merely crowded out. */
  isWhole: boolean;
}

/** Without `to`, values that are dated in the future count too. */
export async function newestValues(
  zabbix: Reader,
  { type, itemids, from, to }: Omit<Block, "to"> & { to?: number },
  lane?: string,
): Promise<Newest> {
  const limit = NEWEST_ROWS_EACH * itemids.length;
  const query = {
    output: ["itemid", "clock", "ns", "value"],
    ...{ history: type, itemids, time_from: from, time_till: to },
    ...{ sortfield: "clock", sortorder: "DESC", limit },
  } as const;
  const rows = await zabbix.get("history", query, { lane });
  // Zabbix sorts by the second only, so the limit may have cut a newer value out of the last one.
  const cut = rows[limit - 1]?.clock;
  const byItem = Map.groupBy(
    rows.filter(({ clock }) => clock !== cut),
    ({ itemid }) => itemid,
  );
  const found = [...byItem].map(([itemid, own]): [string, Reading] => {
    const { clock, value } = own.reduce((a, b) => (byMoment(a, b) < 0 ? b : a));
    return [itemid, { clock: Number(clock), value }];
  });
  return { found, isWhole: cut === undefined };
}
