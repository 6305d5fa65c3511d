// A first look at an item from hourly trends, to choose the few whose history is worth reading.
import type { Sample } from "../../../domain/series.ts";
import { median } from "../../../domain/statistics.ts";
import { lengthOf, type Window } from "../../../domain/time.ts";
import { EVENT_SCORES, type Measurable, yardstickOf } from "./change.ts";
import { leastChange, scoreOf } from "./departure.ts";

/** A trend hour or a single value, with the time that it spans. */
export interface Stretch extends Sample {
  seconds: number;
}

const middleOf = ({ clock, seconds }: Stretch): number => clock + seconds / 2;

/** The growth per second of a counter, and 0 for anything else. */
function growthOf(before: Stretch[]): number {
  const [first, last] = [before[0] as Stretch, before.at(-1) as Stretch];
  const climbs = before.slice(1).every(({ min }, index) => min >= (before[index] as Stretch).max);
  return climbs && last !== first ? (last.avg - first.avg) / (middleOf(last) - middleOf(first)) : 0;
}

/** About the most that the item could score. Both lists are in time order. */
export function promiseOf(
  item: Measurable,
  before: Stretch[],
  during: Stretch[],
  window: Window,
): number {
  const last = before.at(-1);
  if (!last) return 0;
  // Only an item that reports often can be missed within one window.
  const isFrequent = last.count > 1 || before.length > 1;
  if (during.length === 0) return isFrequent && last.min !== last.max ? EVENT_SCORES.silent : 0;
  if (item.units === "unixtime") return 0;

  const growth = growthOf(before);
  const expected = (clock: number): number => growth * (clock - middleOf(last));
  const usual = median(before.map((own) => own.avg - expected(middleOf(own))));
  const strayOf = ({ clock, seconds, min, max }: Stretch): number =>
    Math.max(max - usual - expected(clock + seconds), usual + expected(clock) - min, 0);
  const size = during.reduce((most, own) => Math.max(most, strayOf(own)), 0);

  // A counter is judged by its growth, and not by how much it has already counted.
  const level = growth > 0 ? Math.min(usual, growth * lengthOf(window)) : Math.abs(usual);
  const yardstick = yardstickOf(item, usual);
  const reach = Math.max(median(before.map(strayOf)), leastChange(level, yardstick) / 3);
  return size > 0 ? scoreOf(size / reach, size / Math.max(level, yardstick.negligible), 1) : 0;
}
