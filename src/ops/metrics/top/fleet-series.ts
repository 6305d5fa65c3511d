// One metric across many hosts. Items are read a chunk at a time, and only a figure for each is
// kept.
import { invalid } from "../../../core/errors.ts";
import { HOUR, MINUTE } from "../../../domain/calendar.ts";
import { byClock, type Point } from "../../../domain/series.ts";
import { sum } from "../../../domain/statistics.ts";
import { lengthOf, rfc3339, type Window } from "../../../domain/time.ts";
import { inChunks } from "../../../zabbix/bulk.ts";
import type { Context } from "../../../zabbix/context.ts";
import type { NumericItem } from "../../../zabbix/series.ts";

/** A row takes about half a kilobyte of the frontend's memory. */
const USUAL_ROWS = 50_000;
/** How many trends an item has is known beforehand, so they need no room to spare. */
const TREND_ROWS = 90_000;
const MOST_ROWS = 100_000;
const MAX_VALUES = 8_000_000;
/** A window up to this long is read from history alone. */
const RAW_SPAN = 2 * HOUR;
/** The most history that one end of a longer window usually needs. */
const END = 1.5 * HOUR;
/** An item that is checked rarely lacks most hours, and has no history in them either. */
const MOST_HOLES = 12;

/** A history value, or a trend hour stamped at its middle. */
export interface FleetPoint extends Point {
  weight: number;
}

export type TrendField = "value_avg" | "value_max";

export interface Reading {
  field: TrendField;
  /** For an average, which needs the number of values behind each hour. */
  weighs?: boolean;
  /** An instant that no trend hour may straddle. */
  split?: number;
  /** Does without the part of an hour that precedes the trends. */
  fromWholeHour?: boolean;
}

/** Some items of one type that all lack the same stretch. */
interface Gap extends Window {
  type: string;
  itemids: string[];
}

function refuseBeyondLimit(values: number): void {
  if (values <= MAX_VALUES) return;
  throw invalid(
    `this would read more than ${MAX_VALUES} values`,
    "use a shorter window, a group, or a search that matches fewer items",
  );
}

const straddles = ({ from, to }: Window, instant = -1): boolean => from < instant && instant <= to;

/**
 * What of the window each item's trends leave out. Zabbix loses the running hour's trend when it
 * crashes.
 */
function gapsOf(
  items: NumericItem[],
  trends: Map<string, FleetPoint[]>,
  window: Window,
  reading: Reading,
): Gap[] {
  const gaps = new Map<string, Gap>();
  for (const { itemid, value_type: type } of items) {
    const add = (from: number, to: number): void => {
      if (from <= to)
        gaps
          .getOrInsert(`${type} ${from} ${to}`, { from, to, type, itemids: [] })
          .itemids.push(itemid);
    };
    let from = window.from;
    for (const { clock } of trends.get(itemid)?.sort(byClock) ?? []) {
      const start = clock - HOUR / 2;
      if (!reading.fromWholeHour || start - from >= HOUR) add(from, start - 1);
      from = start + HOUR;
    }
    add(from, window.to);
  }
  const { ends = [], holes = [] } = Object.groupBy(gaps.values(), (gap) =>
    gap.from === window.from || gap.to === window.to || straddles(gap, reading.split)
      ? "ends"
      : "holes",
  );
  const extent = ({ from, to, itemids }: Gap): number => (to - from) * itemids.length;
  return [...ends, ...holes.sort((a, b) => extent(b) - extent(a)).slice(0, MOST_HOLES)];
}

/** Chunks of equal size finish together. */
function chunkSize(items: number, window: Window, hours: number, reading: Reading): number {
  const ends = reading.fromWholeHour ? END : 2 * END;
  const requests =
    hours > 0
      ? (items * Math.max(hours, ends / MINUTE)) / TREND_ROWS
      : (items * Math.max(10, lengthOf(window) / MINUTE)) / USUAL_ROWS;
  return Math.ceil(items / Math.ceil(requests));
}

/**
 * Calls `judge` with each item's values in time order: whole hours from trends, and the rest from
 * history.
 */
export async function judgeSeries<Item extends NumericItem, Verdict>(
  context: Context,
  items: Item[],
  window: Window,
  reading: Reading,
  judge: (item: Item, points: FleetPoint[]) => Verdict,
): Promise<Verdict[]> {
  const { zabbix } = context;
  const { field, weighs, split } = reading;
  const length = window.to - window.from;
  const hours = length > RAW_SPAN ? Math.ceil(length / HOUR) : 0;
  let spent = items.length * hours;
  refuseBeyondLimit(spent);

  async function readChunk(
    chunk: Item[],
    lane = `values since ${window.from}`,
  ): Promise<Verdict[]> {
    const series = new Map(chunk.map(({ itemid }): [string, FleetPoint[]] => [itemid, []]));
    const output = ["itemid", "clock", field, ...(weighs ? ["num" as const] : [])] as const;
    const wholeHours = {
      itemids: [...series.keys()],
      time_from: window.from,
      time_till: window.to - HOUR + 1,
    };
    for (const row of hours > 0
      ? await zabbix.get("trend", { output, ...wholeHours }, { lane })
      : []) {
      const from = Number(row.clock);
      if (straddles({ from, to: from + HOUR - 1 }, split)) continue;
      const point = {
        clock: from + HOUR / 2,
        value: Number(row[field]),
        weight: Number(row.num ?? 1),
      };
      series.get(row.itemid)?.push(point);
    }

    const queryOf = (gap: Gap) => ({
      history: gap.type,
      itemids: gap.itemids,
      time_from: gap.from,
      time_till: gap.to,
    });

    /** False, and nothing is kept, if the gap holds as many values as `limit`. */
    async function fill(gap: Gap, limit: number): Promise<boolean> {
      const rows = await zabbix.get(
        "history",
        { output: ["itemid", "clock", "value"], ...queryOf(gap), limit },
        { lane },
      );
      if (rows.length >= limit) return false;
      spent += rows.length;
      refuseBeyondLimit(spent);
      for (const row of rows)
        series
          .get(row.itemid)
          ?.push({ clock: Number(row.clock), value: Number(row.value), weight: 1 });
      return true;
    }

    async function fillInParts(gap: Gap): Promise<void> {
      const count = await zabbix.count("history", queryOf(gap), { lane });
      // The other chunks are likely to be as dense as this one, and a refusal should come now.
      refuseBeyondLimit(
        gap.from === gap.to && count >= MOST_ROWS
          ? Infinity
          : (count * items.length) / chunk.length,
      );
      const step = Math.ceil((gap.to - gap.from + 1) / Math.ceil(count / USUAL_ROWS));
      for (let from = gap.from; from <= gap.to; from += step) {
        const part = { ...gap, from, to: Math.min(gap.to, from + step - 1) };
        if (!(await fill(part, MOST_ROWS))) await fillInParts(part);
      }
    }

    // How often items are sampled is not known. The gaps share one request, and each gets its share
    // of the limit.
    const gaps = gapsOf(chunk, series, window, reading);
    const shareOf = ({ from, to, itemids }: Gap): number =>
      itemids.length * Math.min(to - from + MINUTE, RAW_SPAN);
    const whole = sum(gaps.map(shareOf));
    const filled = await Promise.all(
      gaps.map((gap) => fill(gap, Math.ceil((MOST_ROWS * shareOf(gap)) / whole))),
    );
    for (const gap of gaps.filter((_, index) => !filled[index])) await fillInParts(gap);
    return chunk.map((item) => judge(item, series.get(item.itemid)?.sort(byClock) ?? []));
  }

  const size = chunkSize(items.length, window, hours, reading);
  return inChunks(context, `values since ${rfc3339(window.from)}`, items, size, readChunk);
}
