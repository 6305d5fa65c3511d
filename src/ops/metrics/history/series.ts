// One item over a window, from whichever of history and trends holds more of each hour.
import { HOUR, hourOf } from "../../../domain/calendar.ts";
import { UNSIGNED } from "../../../domain/codes.ts";
import { byClock, type Sample } from "../../../domain/series.ts";
import { lengthOf, type Window } from "../../../domain/time.ts";
import type { CallOptions, Reader } from "../../../zabbix/client/reader.ts";
import {
  type Chunk,
  FIRST_CHUNK,
  historyQuery,
  hourAround,
  MAX_VALUES,
  type NumericItem,
  readBulk,
  readChunk,
  readHistory,
  readTrends,
  split,
  tooMany,
} from "../../../zabbix/series.ts";

/** A window of up to this many hours is read value by value, however few points are wanted. */
const ALWAYS_FINE_HOURS = 26;
/**
 * Enough to get past the hour that housekeeping has half emptied, whose trend outnumbers its
 * history.
 */
const COARSE_FIRST_CHUNK = 500;
/** Above this many values, trends stand in for history wherever they agree with it. */
const AFFORDABLE_VALUES = 100_000;
const AUDIT_SLICES = 48;

export interface Series {
  /** In time order. */
  samples: Sample[];
  source: "history" | "trends" | "both" | "none";
  /** The starts of the hours that are known only as trends. */
  trendHours: Set<number>;
  /**
   * Trends of hours that the window cuts and history has lost, so that their values may lie on
   * either side of its edge. They are among the samples only if there is nothing else.
   */
  cutHours: Sample[];
}

export interface SeriesOptions extends CallOptions {
  /**
   * How many points the window will be shown as. History is preferred where trends would give
   * fewer.
   */
  points?: number;
  /** How many series are being read together, and so share the limit on values. */
  among?: number;
  /** Told how many values history holds, when they need more requests. */
  onLongRead?(values: number): void;
}

const isWithin = (clock: number, { from, to }: Window): boolean =>
  clock >= from && clock + HOUR - 1 <= to;
const total = (parts: { count: number }[]): number =>
  parts.reduce((sum, { count }) => sum + count, 0);

/**
 * How far the average may be too low because Zabbix rounds down the hourly average of an unsigned
 * item; 0 if it hardly matters.
 */
export function roundingLoss(item: NumericItem, samples: Sample[]): number {
  if (item.value_type !== UNSIGNED) return 0;
  const rounded = total(samples.filter(({ min, max }) => min !== max));
  const sum = samples.reduce((sum, { avg, count }) => sum + avg * count, 0);
  return rounded > sum / 1000 ? rounded / total(samples) : 0;
}

/**
 * The history of those parts of a window where it holds more than the trends: they are off, or
 * values arrived late.
 */
async function readUntrended(
  zabbix: Reader,
  item: NumericItem,
  window: Window,
  trends: Sample[],
  most: number,
): Promise<Sample[]> {
  const slices = split(
    window,
    Math.ceil((window.to - window.from + 1) / AUDIT_SLICES / HOUR) * HOUR,
  );
  const counted = await Promise.all(
    slices.map(async (slice) => ({
      slice,
      count: await zabbix.count("history", historyQuery(item, slice)),
    })),
  );
  const lacking = counted.filter(
    ({ slice, count }) => count > total(trends.filter((t) => isWithin(t.clock, slice))),
  );
  if (total(lacking) > most) throw tooMany();
  // Neighbours are read as one, so that an item without trends takes few requests.
  const parts: Window[] = [];
  for (const { slice } of lacking) {
    const last = parts.at(-1);
    if (last?.to === slice.from - 1) last.to = slice.to;
    else parts.push(slice);
  }
  return (await Promise.all(parts.map((part) => readBulk(zabbix, item, part)))).flat();
}

function sourceOf(hasHistory: boolean, hasTrends: boolean): Series["source"] {
  if (hasTrends) return hasHistory ? "both" : "trends";
  return hasHistory ? "history" : "none";
}

/** For each whole hour, the source that holds more of it. */
function merge(history: Sample[], wholeHours: Sample[], cutHours: Sample[]): Series {
  const byHour = Map.groupBy(history, ({ clock }) => hourOf(clock));
  const fuller = wholeHours.flatMap((trend) => {
    const values = byHour.get(trend.clock) ?? [];
    if (values.length >= trend.count) return [];
    // A value that came late may be missing from even the fuller trend.
    const min = values.reduce((least, value) => Math.min(least, value.min), trend.min);
    const max = values.reduce((most, value) => Math.max(most, value.max), trend.max);
    return { ...trend, min, max };
  });
  const used = history.length + fuller.length > 0 ? fuller : cutHours;
  const trendHours = new Set(used.map(({ clock }) => clock));
  const kept = history.filter(({ clock }) => !trendHours.has(hourOf(clock)));
  return {
    samples: used.concat(kept).sort(byClock),
    source: sourceOf(kept.length > 0, used.length > 0),
    trendHours,
    cutHours,
  };
}

/** The first of a window's values, and how many history holds in it and in its two end hours. */
interface Opening {
  head: Chunk;
  stored: number;
  inFirstHour: number;
  inLastHour: number;
}

async function readOpening(
  zabbix: Reader,
  item: NumericItem,
  window: Window,
  head: Promise<Chunk> | Chunk,
  options: CallOptions,
): Promise<Opening> {
  const spans = [window, hourAround(window.from), hourAround(window.to)];
  const counts = spans.map((span) => zabbix.count("history", historyQuery(item, span), options));
  const [read, [stored = 0, inFirstHour = 0, inLastHour = 0]] = await Promise.all([
    head,
    Promise.all(counts),
  ]);
  return { head: read, stored, inFirstHour, inLastHour };
}

/** A short window is read out to whole hours, which usually saves Zabbix the three counts. */
async function readShortOpening(
  zabbix: Reader,
  item: NumericItem,
  window: Window,
  options: CallOptions,
): Promise<Opening> {
  const hours = { from: hourOf(window.from), to: hourAround(window.to).to };
  const { values, resume } = await readChunk(zabbix, item, hours, FIRST_CHUNK, options);
  const within = ({ from, to }: Window): Sample[] =>
    values.filter(({ clock }) => clock >= from && clock <= to);
  if (resume !== undefined) {
    const rest = resume > window.to ? undefined : Math.max(resume, window.from);
    return readOpening(zabbix, item, window, { values: within(window), resume: rest }, options);
  }
  return {
    head: { values: within(window) },
    stored: within(window).length,
    inFirstHour: within(hourAround(window.from)).length,
    inLastHour: within(hourAround(window.to)).length,
  };
}

/**
 * All that Zabbix holds of an item in a window. Retention settings can mislead, so the data chooses
 * the source.
 */
export async function readSeries(
  zabbix: Reader,
  item: NumericItem,
  window: Window,
  { points = 0, among = 1, onLongRead, ...options }: SeriesOptions = {},
): Promise<Series> {
  const isShort = lengthOf(window) <= ALWAYS_FINE_HOURS * HOUR;
  const isFine = isShort || lengthOf(window) <= points * HOUR;
  const readHead = (): Promise<Chunk> =>
    readChunk(zabbix, item, window, isFine ? FIRST_CHUNK : COARSE_FIRST_CHUNK, options);
  // The last two hours may not have their trends yet.
  const recent = { from: Math.max(window.from, hourOf(window.to) - HOUR), to: window.to };
  const [trends, tail, { head, stored, inFirstHour, inLastHour }] = await Promise.all([
    readTrends(zabbix, item, window, options),
    isFine ? undefined : readHistory(zabbix, item, recent, options),
    isShort
      ? readShortOpening(zabbix, item, window, options)
      : readOpening(zabbix, item, window, readHead(), options),
  ]);
  const wholeHours = trends.filter(({ clock }) => isWithin(clock, window));
  const cutHours = trends.filter(
    ({ clock, count }) =>
      !isWithin(clock, window) &&
      clock < window.to &&
      count > (clock <= window.from ? inFirstHour : inLastHour),
  );
  const merged = (...parts: Sample[][]): Series => merge(parts.flat(), wholeHours, cutHours);

  if (head.resume === undefined) return merged(head.values);
  onLongRead?.(stored);
  const needsValues = isFine || roundingLoss(item, wholeHours) > 0;
  if (needsValues && stored <= AFFORDABLE_VALUES)
    return merged(head.values, await readBulk(zabbix, item, { ...window, from: head.resume }));

  const middle = {
    from: Math.max(window.from, Math.min(hourOf(head.resume), recent.from)),
    to: recent.from - 1,
  };
  const before = head.values.filter(({ clock }) => clock < middle.from);
  const after = tail ?? (await readHistory(zabbix, item, recent, options));
  const trended = total(wholeHours.filter(({ clock }) => isWithin(clock, middle)));
  const agrees = middle.from > middle.to || before.length + trended + after.length === stored;
  return merged(
    before,
    agrees ? [] : await readUntrended(zabbix, item, middle, wholeHours, MAX_VALUES / among),
    after,
  );
}
