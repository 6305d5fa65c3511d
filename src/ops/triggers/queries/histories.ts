// An item's values as the server's functions see them: unrounded, and timed to the nanosecond.
import { byMoment, inTimeOrder } from "../../../domain/series.ts";
import type { Window } from "../../../domain/time.ts";
import { isNumeric } from "../../../domain/values.ts";
import type { Reader } from "../../../zabbix/client/reader.ts";
import { historyQuery, readTrends } from "../../../zabbix/series.ts";
import type { ItemHistory, LogDetails, StoredHistory, ValueKind } from "../model/history.ts";
import type { Need } from "../model/needs.ts";
import type { Item } from "../model/trigger.ts";
import { CannotReplay, type Known, unsignedNumber } from "../model/values.ts";

const KINDS: Record<string, ValueKind> = {
  0: "float",
  1: "text",
  2: "log",
  3: "unsigned",
  4: "text",
};
const VALUE_FIELDS = ["clock", "ns", "value"];
const LOG_FIELDS = [...VALUE_FIELDS, "logeventid", "severity", "source"];
/** A number's row takes about 500 bytes of the frontend's 128 MB. A text may be 64 KB long. */
const CHUNKS = { float: 50_000, unsigned: 50_000, text: 11_000, log: 11_000 };
/** For the items that are read together. A value counts as its text and this much more. */
const MAX_BYTES = 60_000_000;
const BYTES_A_VALUE = 40;
const MOST_SHARED_EARLIER = 100;

type ValueRow = Record<"clock" | "ns" | "value", string> & LogDetails;

const tooMuch = (): CannotReplay =>
  new CannotReplay("unmodelled", "its items have too many values in so long a window");

function append(history: ItemHistory, rows: ValueRow[]): void {
  const { kind } = history;
  for (const row of rows.sort(byMoment)) {
    history.clocks.push(Number(row.clock));
    history.nanoseconds.push(Number(row.ns));
    history.values.push(readValue(kind, row.value));
    if (kind === "log") history.logs.push(row);
  }
}

function readValue(kind: ValueKind, text: string): Known {
  if (kind === "float") return Number(text);
  return kind === "unsigned" ? (unsignedNumber(text) ?? Number(text)) : text;
}

/** A request that several items share, and how many of its rows one of them may fill. */
export interface Seat {
  lane: string;
  rows: number;
}

/** Completes a history, and counts its size against that of those which are read with it. */
export type PendingHistory = (usage: { bytes: number }) => Promise<StoredHistory>;

/** Whether an item's first rows can be foreseen to be small, and so can share a request. */
export const canShare = (item: Item, need: Need): boolean =>
  isNumeric(item) && !need.trends && need.earlier <= MOST_SHARED_EARLIER;

/**
 * Reads the start of an item's history, which is usually all of it. Without a seat the item has a
 * request to itself, since a batch's results share the frontend's memory.
 */
export async function beginHistory(
  zabbix: Reader,
  item: Item,
  need: Need,
  seat?: Seat,
): Promise<PendingHistory> {
  const kind = KINDS[item.value_type];
  if (!kind) throw new CannotReplay("unmodelled", "an item's type of value is not replayed");
  const most = CHUNKS[kind];
  if (need.earlier > most) throw tooMuch();
  const own = { lane: `history ${item.itemid}`, rows: most };
  const opening = seat ?? own;
  const read = (span: Window, { lane, rows: limit }: Seat, sortorder = "ASC") => {
    const output = kind === "log" ? LOG_FIELDS : VALUE_FIELDS;
    const query = { output, ...historyQuery(item, span), sortfield: "clock", sortorder, limit };
    return zabbix.list<ValueRow>("history", query, { lane });
  };
  const { lane } = opening;
  const before = { from: 0, to: need.values.from - 1 };
  const anyTrend = { output: ["clock"], itemids: [item.itemid], time_till: before.to, limit: 1 };
  const [earlier, first, trends, olderTrends] = await Promise.all([
    // Zabbix sorts by the second only, so a few more are read in case the limit cuts through one.
    read(before, { lane, rows: need.earlier + 10 }, "DESC"),
    read(need.values, opening),
    need.trends ? readTrends(zabbix, item, need.trends, { lane }) : [],
    isNumeric(item) ? zabbix.list("trend", anyTrend, { lane }) : [],
  ]);

  return async (usage) => {
    const history = {
      kind,
      clocks: [],
      nanoseconds: [],
      values: [],
      logs: [],
      trends: inTimeOrder(trends),
    };
    const keep = (rows: ValueRow[]): void => {
      usage.bytes += rows.reduce((sum, { value }) => sum + value.length + BYTES_A_VALUE, 0);
      if (usage.bytes > MAX_BYTES) throw tooMuch();
      append(history, rows);
    };
    keep(earlier);
    let chunk = first;
    for (let limit = opening.rows; chunk.length === limit; limit = most) {
      // A full chunk may end in the middle of a second, which the next one then reads whole.
      const resume = chunk.at(-1)?.clock;
      const whole = chunk.filter(({ clock }) => clock !== resume);
      if (whole.length === 0 && limit >= most) throw tooMuch();
      keep(whole);
      chunk = await read({ ...need.values, from: Number(resume) }, own);
    }
    keep(chunk);
    return { ...history, hasOnlyOlderTrends: earlier.length === 0 && olderTrends.length > 0 };
  };
}
