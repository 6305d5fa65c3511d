// A first look at an item from hourly trends, to choose the few whose history is worth reading.
import type { Sample } from "../../../domain/series.ts";
import { median, sum } from "../../../domain/statistics.ts";
import { lengthOf, type Window } from "../../../domain/time.ts";
import type { Measurable } from "./change.ts";
import { FEWEST_BASELINE_VALUES, leastChange, scoreOf } from "./departure.ts";
import { EVENT_SCORES, MISSED_VALUES } from "./events.ts";
import { yardstickOf } from "./yardstick.ts";

/** A trend hour or a single value, with the time that it spans. */
export interface Stretch extends Sample {
  seconds: number;
}

const PROMISE_OF_FIRST_VALUE = 1;

const middleOf = ({ clock, seconds }: Stretch): number => clock + seconds / 2;

/** The growth per second of a counter, and 0 for anything else. */
function growthOf(before: Stretch[]): number {
  const [first, last] = [before[0] as Stretch, before.at(-1) as Stretch];
  const climbs = before.slice(1).every(({ min }, index) => min >= (before[index] as Stretch).max);
  return climbs && last !== first ? (last.avg - first.avg) / (middleOf(last) - middleOf(first)) : 0;
}

function hasFallenSilent(before: Stretch[], during: Stretch[], window: Window): boolean {
  const count = sum(before.map((own) => own.count));
  const spacing = (window.from - (before[0] as Stretch).clock) / count;
  const { clock, seconds } = (during.at(-1) ?? before.at(-1)) as Stretch;
  return count >= FEWEST_BASELINE_VALUES && window.to - clock - seconds > MISSED_VALUES * spacing;
}

/**
 * About the most that the item could score, or undefined if it has nothing to compare. Both lists
 * are in time order.
 */
export function promiseOf(
  item: Measurable,
  before: Stretch[],
  during: Stretch[],
  window: Window,
): number | undefined {
  // An item that discards unchanged values stores nothing until it changes.
  if (before.length === 0) return during.length > 0 ? PROMISE_OF_FIRST_VALUE : undefined;
  const silence = hasFallenSilent(before, during, window) ? EVENT_SCORES.silent : undefined;
  if (during.length === 0) return silence;
  const movement = item.units === "unixtime" ? 0 : movementOf(item, before, during, window);
  return Math.max(movement, silence ?? 0);
}

function movementOf(
  item: Measurable,
  before: Stretch[],
  during: Stretch[],
  window: Window,
): number {
  const last = before.at(-1) as Stretch;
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
