// An item's values as the server's functions see them: unrounded, and timed to the nanosecond.
import { byClock, byMoment } from "../../../domain/series.ts";
import type { Window } from "../../../domain/time.ts";
import type { Reader } from "../../../zabbix/client/reader.ts";
import { historyQuery } from "../../../zabbix/series.ts";
import type { ItemHistory, LogDetails, StoredHistory, Trend, ValueKind } from "../model/history.ts";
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

async function readTrends(
  zabbix: Reader,
  item: Item,
  span: Window,
  lane: string,
): Promise<Trend[]> {
  const output = ["clock", "num", "value_min", "value_avg", "value_max"] as const;
  const query = { output, itemids: [item.itemid], time_from: span.from, time_till: span.to };
  const rows = await zabbix.get("trend", query, { lane });
  return rows
    .map((row) => ({
      clock: Number(row.clock),
      count: Number(row.num),
      min: Number(row.value_min),
      avg: Number(row.value_avg),
      max: Number(row.value_max),
    }))
    .sort(byClock);
}

/** Each item has a request to itself, since a batch's results share the frontend's memory. */
export async function readItemHistory(
  zabbix: Reader,
  item: Item,
  need: Need,
  usage: { bytes: number },
): Promise<StoredHistory> {
  const kind = KINDS[item.value_type];
  if (!kind) throw new CannotReplay("unmodelled", "an item's type of value is not replayed");
  if (need.earlier > CHUNKS[kind]) throw tooMuch();
  const lane = `history ${item.itemid}`;
  const read = async (span: Window, limit: number, sortorder = "ASC"): Promise<ValueRow[]> => {
    const output = kind === "log" ? LOG_FIELDS : VALUE_FIELDS;
    const query = { output, ...historyQuery(item, span), sortfield: "clock", sortorder, limit };
    const rows = await zabbix.list<ValueRow>("history", query, { lane });
    usage.bytes += rows.reduce((sum, { value }) => sum + value.length + BYTES_A_VALUE, 0);
    if (usage.bytes > MAX_BYTES) throw tooMuch();
    return rows;
  };
  const before = { from: 0, to: need.values.from - 1 };
  const anyTrend = { output: ["clock"], itemids: [item.itemid], time_till: before.to, limit: 1 };
  const [earlier, first, trends, olderTrends] = await Promise.all([
    // Zabbix sorts by the second only, so a few more are read in case the limit cuts through one.
    read(before, need.earlier + 10, "DESC"),
    read(need.values, CHUNKS[kind]),
    need.trends ? readTrends(zabbix, item, need.trends, lane) : [],
    kind === "float" || kind === "unsigned" ? zabbix.list("trend", anyTrend, { lane }) : [],
  ]);

  const history = { kind, clocks: [], nanoseconds: [], values: [], logs: [], trends };
  append(history, earlier);
  let chunk = first;
  while (chunk.length === CHUNKS[kind]) {
    // A full chunk may end in the middle of a second, which the next one then reads whole.
    const resume = chunk.at(-1)?.clock;
    const whole = chunk.filter(({ clock }) => clock !== resume);
    append(history, whole);
    if (whole.length === 0) throw tooMuch();
    chunk = await read({ ...need.values, from: Number(resume) }, CHUNKS[kind]);
  }
  append(history, chunk);
  return { ...history, hasOnlyOlderTrends: earlier.length === 0 && olderTrends.length > 0 };
}
