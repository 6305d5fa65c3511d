// One metric across many hosts. Items are read a chunk at a time, and only a figure for each is kept.
import { chunks } from "../core/collections.ts";
import { invalid } from "../core/errors.ts";
import { HOUR, MINUTE } from "../domain/calendar.ts";
import type { Point } from "../domain/forecast.ts";
import { rfc3339, type Window } from "../domain/time.ts";
import { inChunks } from "./bulk.ts";
import type { Context } from "./context.ts";
import type { NumericItem } from "./series.ts";

/** A row takes about half a kilobyte of the frontend's memory. */
const USUAL_ROWS = 45_000;
const MOST_ROWS = 90_000;
const MAX_VALUES = 8_000_000;
/** A window up to this long is read from history alone; so are the ends of a longer one. */
const RAW_SPAN = 2 * HOUR;

/** A history value, or a trend hour stamped at its middle. */
export interface FleetPoint extends Point {
  weight: number;
}

export type TrendField = "value_avg" | "value_max";

const tooMuch = (): Error =>
  invalid(
    `this would read more than ${MAX_VALUES} values`,
    "use a shorter window, a group, or a search that matches fewer items",
  );

/**
 * Calls `judge` with each item's values in time order: whole hours from trends, and from history whatever lies before
 * and after those. `weighs` is for an average, which needs the number of values behind each hour.
 */
export async function judgeSeries<Item extends NumericItem, Verdict>(
  context: Context,
  items: Item[],
  window: Window,
  { field, weighs = false }: { field: TrendField; weighs?: boolean },
  judge: (item: Item, points: FleetPoint[]) => Verdict,
): Promise<Verdict[]> {
  const { zabbix } = context;
  const length = window.to - window.from;
  const hours = length > RAW_SPAN ? Math.ceil(length / HOUR) : 0;
  let spent = 0;
  const spend = (values: number): void => {
    spent += values;
    if (spent > MAX_VALUES) throw tooMuch();
  };
  spend(items.length * hours);

  type Values = Record<"itemid" | "clock" | "value", string>[];

  /** How often items are sampled is not known, so a reply that reaches the limit is counted and asked for in parts. */
  async function history(type: string, itemids: string[], { from, to }: Window, lane?: string): Promise<Values> {
    if (from > to) return [];
    const query = { history: type, itemids, time_from: from, time_till: to };
    const rows = await zabbix.get(
      "history",
      { output: ["itemid", "clock", "value"], ...query, limit: MOST_ROWS },
      { lane },
    );
    if (rows.length < MOST_ROWS) {
      spend(rows.length);
      return rows;
    }
    const count = await zabbix.count("history", query, { lane });
    // The other items are likely to be as dense as these, and a refusal should come now.
    const expected = itemids.length > 1 ? (count * items.length) / itemids.length : count;
    if (expected > MAX_VALUES || from === to) throw tooMuch();
    const parts = Math.ceil(count / USUAL_ROWS);
    const step = Math.ceil((to - from + 1) / parts);
    const pieces: Values[] = [];
    for (let start = from; start <= to; start += step) {
      pieces.push(await history(type, itemids, { from: start, to: Math.min(to, start + step - 1) }, lane));
    }
    return pieces.flat();
  }

  async function readChunk(chunk: Item[], lane?: string): Promise<Verdict[]> {
    const series = new Map(chunk.map(({ itemid }): [string, FleetPoint[]] => [itemid, []]));
    const output = ["itemid", "clock", field, ...(weighs ? ["num" as const] : [])] as const;
    const wholeHours = { itemids: [...series.keys()], time_from: window.from, time_till: window.to - HOUR + 1 };
    for (const row of hours > 0 ? await zabbix.get("trend", { output, ...wholeHours }, { lane }) : []) {
      const point = { clock: Number(row.clock) + HOUR / 2, value: Number(row[field]), weight: Number(row.num ?? 1) };
      series.get(row.itemid)?.push(point);
    }

    const gaps = chunk.flatMap(({ itemid, value_type }) => {
      const trends = series.get(itemid)?.sort(byClock) ?? [];
      const [first, last] = [trends[0], trends.at(-1)];
      const spans =
        first && last
          ? [
              { ...window, to: first.clock - HOUR / 2 - 1 },
              { ...window, from: last.clock + HOUR / 2 },
            ]
          : [window];
      return spans.map((span) => ({ itemid, value_type, span }));
    });
    const alike = [...Map.groupBy(gaps, ({ value_type, span }) => `${value_type} ${span.from} ${span.to}`).values()];
    // Calls that share a request share its memory.
    for (const together of chunks(alike, 2)) {
      const replies = together.map((same) => {
        const { value_type, span } = same[0] as (typeof gaps)[number];
        return history(
          value_type,
          same.map(({ itemid }) => itemid),
          span,
          lane,
        );
      });
      for (const { itemid, clock, value } of (await Promise.all(replies)).flat()) {
        series.get(itemid)?.push({ clock: Number(clock), value: Number(value), weight: 1 });
      }
    }
    return chunk.map((item) => judge(item, series.get(item.itemid)?.sort(byClock) ?? []));
  }

  const rowsPerItem = Math.max(hours, Math.min(length, RAW_SPAN) / MINUTE, 10);
  return inChunks(
    context,
    `values since ${rfc3339(window.from)}`,
    items,
    Math.ceil(USUAL_ROWS / rowsPerItem),
    readChunk,
  );
}

const byClock = (a: Point, b: Point): number => a.clock - b.clock;
