import { invalid } from "../core/errors.ts";
import type { Sample } from "../domain/series.ts";
import type { Window } from "../domain/time.ts";
import type { Reader } from "./reader.ts";

const HOUR = 3600;
/** Up to this length a window is read from history in full; beyond it, whole hours come from trends. */
const LONGEST_RAW_WINDOW = 26 * HOUR;
const FIRST_CHUNK = 5000;
const LATER_CHUNK = 50_000;
const MAX_VALUES = 1_000_000;

export interface NumericItem {
  itemid: string;
  value_type: string;
}

export interface Series {
  /** In no particular order. */
  samples: Sample[];
  source: "history" | "trends" | "both" | "none";
  /** The starts of the hours that are known only as trends. */
  trendHours: Set<number>;
}

const hourOf = (clock: number): number => clock - (clock % HOUR);

const historyQuery = (item: NumericItem, { from, to }: Window): object => ({
  itemids: [item.itemid],
  history: item.value_type,
  time_from: from,
  time_till: to,
});

const tooMany = (): Error =>
  invalid(`an item has more than ${MAX_VALUES} values in this window and no trends for them`, "use a shorter window");

/** Every stored value in the window, in chunks that fit the frontend's memory. */
export async function readHistory(zabbix: Reader, item: NumericItem, window: Window): Promise<Sample[]> {
  const samples: Sample[] = [];
  for (let from = window.from, limit = FIRST_CHUNK; ; limit = LATER_CHUNK) {
    const rows = await zabbix.get(
      "history",
      { output: ["clock", "value"], ...historyQuery(item, { ...window, from }), sortfield: "clock", limit },
      { lane: limit === LATER_CHUNK ? item.itemid : undefined },
    );
    // A full chunk may end in the middle of a second, which the next one then reads whole.
    const resume = rows.length === limit ? Number(rows.at(-1)?.clock) : Number.POSITIVE_INFINITY;
    for (const row of rows) {
      const [clock, value] = [Number(row.clock), Number(row.value)];
      if (clock < resume) samples.push({ clock, min: value, max: value, avg: value, count: 1 });
    }
    if (rows.length < limit) return samples;
    if (samples.length > MAX_VALUES || (resume === from && limit === LATER_CHUNK)) throw tooMany();
    from = resume;
  }
}

async function readTrends(zabbix: Reader, item: NumericItem, { from, to }: Window): Promise<Sample[]> {
  const rows = await zabbix.get("trend", {
    output: ["clock", "num", "value_min", "value_avg", "value_max"],
    itemids: [item.itemid],
    time_from: hourOf(from),
    time_till: to,
  });
  return rows.map((row) => ({
    clock: Number(row.clock),
    min: Number(row.value_min),
    max: Number(row.value_max),
    avg: Number(row.value_avg),
    count: Number(row.num),
  }));
}

/** For each hour, the source that holds more of it. An hour that the window cuts uses its trend only as a last resort. */
function merge(history: Sample[], trends: Sample[], { from, to }: Window, oldestValue: number): Series {
  const byHour = Map.groupBy(history, ({ clock }) => hourOf(clock));
  const used = trends.filter(({ clock, count }) => {
    const values = byHour.get(clock)?.length ?? 0;
    const isWhole = clock >= from && clock + HOUR - 1 <= to;
    return isWhole ? count > values : clock + HOUR <= oldestValue;
  });
  const trendHours = new Set(used.map(({ clock }) => clock));
  const kept = history.filter(({ clock }) => !trendHours.has(hourOf(clock)));
  const source = used.length > 0 ? (kept.length > 0 ? "both" : "trends") : kept.length > 0 ? "history" : "none";
  return { samples: [...used, ...kept], source, trendHours };
}

/** All that Zabbix holds for a numeric item in a window. The data chooses the source, since retention settings can mislead. */
export async function readSeries(zabbix: Reader, item: NumericItem, window: Window): Promise<Series> {
  const isShort = window.to - window.from <= LONGEST_RAW_WINDOW;
  // The first hour may be cut by the window, and the last two may not have their trends yet.
  const edges = [
    { from: window.from, to: hourOf(window.from) + HOUR - 1 },
    { from: hourOf(window.to) - HOUR, to: window.to },
  ];
  const [trends, parts, stored, [oldest]] = await Promise.all([
    readTrends(zabbix, item, window),
    Promise.all((isShort ? [window] : edges).map((part) => readHistory(zabbix, item, part))),
    isShort ? 0 : zabbix.count("history", historyQuery(item, window)),
    zabbix.get("history", {
      output: ["clock"],
      ...historyQuery(item, { ...window, from: hourOf(window.from) }),
      sortfield: "clock",
      limit: 1,
    }),
  ]);
  const oldestValue = oldest ? Number(oldest.clock) : Number.POSITIVE_INFINITY;
  const series = merge(parts.flat(), trends, window, oldestValue);
  const covered = series.samples.reduce((sum, { clock, count }) => sum + (clock >= hourOf(oldestValue) ? count : 0), 0);
  if (covered >= stored) return series;
  // History holds values that the trends lack: trends are off, or values arrived late.
  if (stored > MAX_VALUES) throw tooMany();
  return merge(await readHistory(zabbix, item, window), trends, window, oldestValue);
}
