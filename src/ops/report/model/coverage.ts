// What a host's other evidence adds to the time for which its steady items had values.
import { lengthOf, mergeWindows, type Window } from "../../../domain/time.ts";

export interface Traces {
  /** When items that are checked every few minutes had values. */
  steady: Window[];
  /** The first and last values of items whose gaps prove nothing. */
  first?: number;
  last?: number;
}

/** The parts of the window before, between and after some stretches. */
export function gapsAround(stretches: Window[], window: Window): Window[] {
  const merged = mergeWindows(stretches);
  const starts = [window.from, ...merged.map(({ to }) => Math.max(to, window.from))];
  return starts
    .map((from, index) => ({ from, to: Math.min(merged[index]?.from ?? Infinity, window.to) }))
    .filter((gap) => lengthOf(gap) > 0);
}

/**
 * A problem shows that its host was monitored, whatever the steady items say, so the good time
 * around it counts too. Before the earliest sign of any kind, the host may not have existed.
 */
export function monitoredTime(
  { steady, first = Infinity, last = -Infinity }: Traces,
  problems: { from: number }[],
  window: Window,
): Window[] {
  const onset = problems.reduce((clock, { from }) => Math.min(clock, from), first);
  const vouchedPart = (gap: Window): Window => {
    if (gap.from === window.from) return { from: Math.max(onset, gap.from), to: gap.to };
    if (problems.some(({ from }) => gap.from <= from && from < gap.to)) return gap;
    return { from: gap.from, to: gap.to === window.to ? Math.min(last, gap.to) : gap.from };
  };
  const vouched = gapsAround(steady, window).map(vouchedPart);
  return mergeWindows([...steady, ...vouched.filter((part) => lengthOf(part) > 0)]);
}
