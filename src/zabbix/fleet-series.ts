// One metric across many hosts. Items are read a chunk at a time, and only a figure for each is kept.
import { invalid } from "../core/errors.ts";
import { HOUR, MINUTE } from "../domain/calendar.ts";
import type { Point } from "../domain/forecast.ts";
import { sum } from "../domain/statistics.ts";
import { rfc3339, type Window } from "../domain/time.ts";
import { inChunks } from "./bulk.ts";
import type { Context } from "./context.ts";
import type { NumericItem } from "./series.ts";

/** A row takes about half a kilobyte of the frontend's memory. */
const USUAL_ROWS = 45_000;
const MOST_ROWS = 90_000;
const MAX_VALUES = 8_000_000;
/** A window up to this long is read from history alone. */
const RAW_SPAN = 2 * HOUR;
/** The most history that the two ends of a longer window usually need. */
const ENDS = 3 * HOUR;

/** A history value, or a trend hour stamped at its middle. */
export interface FleetPoint extends Point {
  weight: number;
}

export type TrendField = "value_avg" | "value_max";

/** Some items of one type that all lack the same stretch. */
interface Gap extends Window {
  type: string;
  itemids: string[];
}

const byClock = (a: Point, b: Point): number => a.clock - b.clock;

function refuseBeyondLimit(values: number): void {
  if (values <= MAX_VALUES) return;
  throw invalid(
    `this would read more than ${MAX_VALUES} values`,
    "use a shorter window, a group, or a search that matches fewer items",
  );
}

/** What of the window lies before and after each item's trends. */
function gapsOf(items: NumericItem[], trends: Map<string, FleetPoint[]>, { from, to }: Window): Gap[] {
  const gaps = new Map<string, Gap>();
  for (const { itemid, value_type: type } of items) {
    const hours = trends.get(itemid)?.sort(byClock) ?? [];
    const [first, last] = [hours[0], hours.at(-1)];
    const before = { from, to: first ? first.clock - HOUR / 2 - 1 : to };
    for (const span of last ? [before, { from: last.clock + HOUR / 2, to }] : [before]) {
      gaps.getOrInsert(`${type} ${span.from} ${span.to}`, { ...span, type, itemids: [] }).itemids.push(itemid);
    }
  }
  return [...gaps.values()].filter((gap) => gap.from <= gap.to);
}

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
  let spent = items.length * hours;
  refuseBeyondLimit(spent);

  async function readChunk(chunk: Item[], lane = `values since ${window.from}`): Promise<Verdict[]> {
    const series = new Map(chunk.map(({ itemid }): [string, FleetPoint[]] => [itemid, []]));
    const output = ["itemid", "clock", field, ...(weighs ? ["num" as const] : [])] as const;
    const wholeHours = { itemids: [...series.keys()], time_from: window.from, time_till: window.to - HOUR + 1 };
    for (const row of hours > 0 ? await zabbix.get("trend", { output, ...wholeHours }, { lane }) : []) {
      const point = { clock: Number(row.clock) + HOUR / 2, value: Number(row[field]), weight: Number(row.num ?? 1) };
      series.get(row.itemid)?.push(point);
    }

    const queryOf = (gap: Gap) => ({ history: gap.type, itemids: gap.itemids, time_from: gap.from, time_till: gap.to });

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
        series.get(row.itemid)?.push({ clock: Number(row.clock), value: Number(row.value), weight: 1 });
      return true;
    }

    async function fillInParts(gap: Gap): Promise<void> {
      const count = await zabbix.count("history", queryOf(gap), { lane });
      // The other chunks are likely to be as dense as this one, and a refusal should come now.
      refuseBeyondLimit(gap.from === gap.to && count >= MOST_ROWS ? Infinity : (count * items.length) / chunk.length);
      const step = Math.ceil((gap.to - gap.from + 1) / Math.ceil(count / USUAL_ROWS));
      for (let from = gap.from; from <= gap.to; from += step) {
        const part = { ...gap, from, to: Math.min(gap.to, from + step - 1) };
        if (!(await fill(part, MOST_ROWS))) await fillInParts(part);
      }
    }

    // How often items are sampled is not known. The gaps share one request, and each gets its share of the limit.
    const gaps = gapsOf(chunk, series, window);
    const share = Math.floor(MOST_ROWS / sum(gaps.map(({ itemids }) => itemids.length)));
    const filled = await Promise.all(gaps.map((gap) => fill(gap, share * gap.itemids.length)));
    for (const gap of gaps.filter((_, index) => !filled[index])) await fillInParts(gap);
    return chunk.map((item) => judge(item, series.get(item.itemid)?.sort(byClock) ?? []));
  }

  const rowsPerItem = Math.max(hours, (hours > 0 ? ENDS : length) / MINUTE, 10);
  const size = Math.ceil(USUAL_ROWS / rowsPerItem);
  return inChunks(context, `values since ${rfc3339(window.from)}`, items, size, readChunk);
}
