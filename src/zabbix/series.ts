// One item's values and trends, in parts that fit the frontend's memory.
import { invalid } from "../core/errors.ts";
import { HOUR, hourOf, MINUTE } from "../domain/calendar.ts";
import { type Sample, sampleOf } from "../domain/series.ts";
import { lengthOf, type Window } from "../domain/time.ts";
import type { CallOptions, Reader } from "./client/reader.ts";

export const FIRST_CHUNK = 5000;
const LATER_CHUNK = 50_000;
const TREND_CHUNK = 9000 * HOUR;
export const MAX_VALUES = 2_000_000;

export interface NumericItem {
  itemid: string;
  value_type: string;
}

export const hourAround = (clock: number): Window => ({
  from: hourOf(clock),
  to: hourOf(clock) + HOUR - 1,
});
/** Consecutive parts of a window, which meet on the hour. */
export function split({ from, to }: Window, length: number): Window[] {
  const start = hourOf(from);
  return Array.from({ length: Math.floor((to - start) / length) + 1 }, (_, index) => ({
    from: Math.max(from, start + index * length),
    to: Math.min(to, start + (index + 1) * length - 1),
  }));
}

/** How many values an item holds if it is checked every minute, as most are. */
export const likelyValues = (span: Window): number => Math.ceil(lengthOf(span) / MINUTE) + 1;

export const historyQuery = (item: NumericItem, { from, to }: Window): object => ({
  itemids: [item.itemid],
  history: item.value_type,
  time_from: from,
  time_till: to,
});

export const tooMany = (): Error =>
  invalid(
    `this window holds values that have no trends, and at most ${MAX_VALUES} can be read, shared among the items`,
    "use a shorter window or fewer items",
  );

/** The oldest values of a window, and where to resume if there are more. */
export interface Chunk {
  values: Sample[];
  resume?: number;
}

export async function readChunk(
  zabbix: Reader,
  item: NumericItem,
  window: Window,
  limit: number,
  options?: CallOptions,
): Promise<Chunk> {
  const query = {
    output: ["clock", "value"],
    ...historyQuery(item, window),
    sortfield: "clock",
    limit,
  } as const;
  const rows = await zabbix.get("history", query, options);
  const values = rows.map((row) =>
    sampleOf({ clock: Number(row.clock), value: Number(row.value) }),
  );
  if (rows.length < limit) return { values };
  // A full chunk may end in the middle of a second, which the next one then reads whole.
  const resume = values.at(-1)?.clock;
  return { values: values.filter(({ clock }) => clock !== resume), resume };
}

/** The rest of a window, in large chunks that each have the frontend's memory to themselves. */
export async function readBulk(
  zabbix: Reader,
  item: NumericItem,
  window: Window,
): Promise<Sample[]> {
  let samples: Sample[] = [];
  for (let from: number | undefined = window.from; from !== undefined; ) {
    const lane = `history ${item.itemid} ${from}`;
    const { values, resume } = await readChunk(zabbix, item, { ...window, from }, LATER_CHUNK, {
      lane,
    });
    samples = samples.concat(values);
    if (samples.length > MAX_VALUES || resume === from) throw tooMany();
    from = resume;
  }
  return samples;
}

/** Every stored value in the window, oldest first. */
export async function readHistory(
  zabbix: Reader,
  item: NumericItem,
  window: Window,
  options?: CallOptions,
): Promise<Sample[]> {
  const { values, resume } = await readChunk(zabbix, item, window, FIRST_CHUNK, options);
  return resume === undefined
    ? values
    : values.concat(await readBulk(zabbix, item, { ...window, from: resume }));
}

export const TREND_FIELDS = ["clock", "num", "value_min", "value_avg", "value_max"] as const;

export const trendSample = (row: Record<(typeof TREND_FIELDS)[number], string>): Sample => ({
  clock: Number(row.clock),
  min: Number(row.value_min),
  max: Number(row.value_max),
  avg: Number(row.value_avg),
  count: Number(row.num),
});

export async function readTrends(
  zabbix: Reader,
  item: NumericItem,
  window: Window,
  options: CallOptions,
): Promise<Sample[]> {
  const parts = split(window, TREND_CHUNK).map(({ from, to }, index) =>
    zabbix.get(
      "trend",
      { output: TREND_FIELDS, itemids: [item.itemid], time_from: hourOf(from), time_till: to },
      index === 0 ? options : { lane: `trends ${item.itemid} ${index}` },
    ),
  );
  return (await Promise.all(parts)).flat().map(trendSample);
}
