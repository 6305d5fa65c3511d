import { blanksIn, MISSED_VALUES } from "../../../chart/plot.ts";
import { some } from "../../../core/collections.ts";
import { HOUR } from "../../../domain/calendar.ts";
import {
  bucket,
  roundNumber,
  type Sample,
  type Summary,
  summarise,
} from "../../../domain/series.ts";
import { lengthOf, overlapOf, rfc3339, type Window } from "../../../domain/time.ts";
import { formatUnits } from "../../../domain/values.ts";
import type { Context } from "../../../zabbix/context.ts";
import { hourAround, type NumericItem, readHistory } from "../../../zabbix/series.ts";
import { readSeries, roundingLoss, type Series, type SeriesOptions } from "./series.ts";

/** A gap counts from this share of the window, which is about what a chart can show. */
const SHORTEST_GAP = 1 / 500;
const LISTED_GAPS = 5;
export const NO_NUMBERS = { min: null, max: null, avg: null };

export interface Period {
  from: string;
  to: string;
}

export interface Measured {
  source: Series["source"];
  /** From the first value in the window to the last. */
  covers?: Period;
  /** The longest ones, in time order. */
  gaps?: Period[];
  more_gaps?: number;
  summary: {
    min: number | null;
    max: number | null;
    avg: number | null;
    count: number;
    peak_at?: string;
    /** Only a trend knows of the peak, so it was at some time in the hour from `peak_at`. */
    peak_in_hour?: true;
  };
  /**
   * A point that stands for several values holds their average, with `min` and `max` if they
   * differ.
   */
  points: { time: string; value: number | string; min?: number; max?: number }[];
}

export interface Measurement {
  window: Window;
  measured: Measured;
  /** Sentences about the item that its figures need beside them. */
  cautions: string[];
  /** Whether the values begin or end well inside the window. */
  fallsShort?: boolean;
  /** For a picture, which shows more than the points do. */
  detail?: { series: Series; gaps: Window[] };
}

export interface Request extends SeriesOptions {
  window: Window;
  /** The most points in the answer. */
  limit: number;
  /** Text that a value must hold. */
  contains?: string;
}

export const periodOf = ({ from, to }: Window): Period => ({
  from: rfc3339(from),
  to: rfc3339(to),
});

/**
 * Shortens numbers, but keeps the extremes exact and enough digits to show a narrow range far from
 * zero.
 */
function rounderFor({ min, max }: Summary): (value: number) => number {
  const decimals = Math.max(0, Math.min(100, 2 - Math.floor(Math.log10(max - min))));
  return (exact) => {
    if (exact <= min) return min;
    if (exact >= max) return max;
    // The order of summing shows in a mean's last bits, which must not decide how a tie is rounded.
    const value = Number(exact.toFixed(Math.min(100, decimals + 6)));
    const [short, fine] = [roundNumber(value), Number(value.toFixed(decimals))];
    const nearest = Math.abs(short - value) <= Math.abs(fine - value) ? short : fine;
    return Math.max(min, Math.min(max, nearest));
  };
}

function cautionsOn(
  item: NumericItem & { units: string },
  series: Series,
  found: Summary,
): string[] {
  const cautions = series.cutHours.flatMap(({ clock, min, max }) => {
    const hour = `the hour from ${rfc3339(clock)} is kept only as a trend, and is partly outside the window`;
    if (series.trendHours.has(clock)) return `${hour}; the figures include all of it`;
    const beyond = [min < found.min && min, max > found.max && max].filter(
      (value) => value !== false,
    );
    const reached = beyond.map((value) => formatUnits(value, item.units)).join(" and ");
    return reached ? `${hour}; the figures leave it out, though it reached ${reached}` : [];
  });
  const loss = roundingLoss(item, series.samples);
  if (loss > 0)
    cautions.push(
      `the average may be up to ${roundNumber(loss)} too low, as Zabbix rounds an integer's trends down`,
    );
  return cautions;
}

/** A lone value tells nothing of the item's spacing, which is then taken to be up to an hour. */
function fallsShort(covers: Window, window: Window, count: number): boolean {
  const spacing = count > 1 ? lengthOf(covers) / (count - 1) : HOUR;
  const uncovered = lengthOf(window) - lengthOf(covers);
  return uncovered > Math.max(lengthOf(window) / 10, MISSED_VALUES * spacing);
}

export async function measureNumbers(
  { zabbix }: Context,
  item: NumericItem & { units: string },
  { window, limit, ...options }: Request,
): Promise<Measurement> {
  const series = await readSeries(zabbix, item, window, options);
  const { samples, source, trendHours } = series;
  const found = summarise(samples);
  if (!found)
    return {
      window,
      measured: { source, summary: { ...NO_NUMBERS, count: 0 }, points: [] },
      cautions: [],
    };

  const { min, max, avg, count, max_at } = found;
  // A trend gives only the hour of the peak; history may still hold its second.
  const peakAt = trendHours.has(max_at)
    ? (await readHistory(zabbix, item, overlapOf(window, hourAround(max_at)))).find(
        (value) => value.max === max,
      )?.clock
    : max_at;

  const [first = 0, last = 0] = [samples[0]?.clock, samples.at(-1)?.clock];
  const covers = overlapOf(window, {
    from: first,
    to: trendHours.has(last) ? last + HOUR - 1 : last,
  });
  const gaps = blanksIn(samples, trendHours, lengthOf(window) * SHORTEST_GAP);
  const listed = gaps.toSorted((a, b) => lengthOf(b) - lengthOf(a)).slice(0, LISTED_GAPS);
  const round = rounderFor(found);
  const toPoint = (point: Sample): Measured["points"][number] => ({
    time: rfc3339(Math.max(point.clock, window.from)),
    value: point.min === point.max ? point.min : round(point.avg),
    ...(point.min !== point.max && { min: round(point.min), max: round(point.max) }),
  });
  return {
    window,
    measured: {
      source,
      covers: periodOf(covers),
      gaps: some(gaps.filter((gap) => listed.includes(gap)).map(periodOf)),
      more_gaps: gaps.length - listed.length || undefined,
      summary: {
        ...{ min, max, avg: round(avg), count },
        peak_at: rfc3339(peakAt ?? max_at),
        peak_in_hour: peakAt === undefined || undefined,
      },
      points: bucket(samples, window, limit).map(toPoint),
    },
    cautions: cautionsOn(item, series, found),
    fallsShort: fallsShort(covers, window, count),
    detail: { series, gaps },
  };
}
