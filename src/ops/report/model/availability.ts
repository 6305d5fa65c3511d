import type { Firing } from "../../../domain/flapping.ts";
import { sum } from "../../../domain/statistics.ts";
import { lengthOf, mergeWindows, overlapOf, type Window } from "../../../domain/time.ts";

export interface Availability {
  /** The seconds of the window that count. */
  measured: number;
  down: number;
  /** Seconds with a problem during maintenance, whether or not they count. */
  downInMaintenance: number;
  outages: number;
  /** The whole length of each outage that ended inside the window, also if it began earlier. */
  recoveries: number[];
  /** The most seconds that one outage took of the window. */
  longest: number;
  isDownAtEnd: boolean;
}

/**
 * One host's uptime, over the time for which it was `observed` or had a problem. Problems that
 * overlap or touch are one outage.
 */
export function measureAvailability(
  problems: readonly Firing[],
  window: Window,
  maintenance: { periods: Window[]; excluded: boolean },
  observed: Window[] = [window],
): Availability {
  const planned = mergeWindows(maintenance.periods);
  const plannedPart = (span: Window): number =>
    sum(planned.map((period) => lengthOf(overlapOf(period, span))));
  const counted = (span: Window): number =>
    lengthOf(span) - (maintenance.excluded ? plannedPart(span) : 0);
  const isExcused = ({ from, to }: Window): boolean =>
    maintenance.excluded && planned.some((period) => period.from <= from && to <= period.to);

  const all = mergeWindows(problems.map(({ from, to = Infinity }) => ({ from, to }))).filter(
    ({ from, to }) => from <= window.to && (to > window.from || from >= window.from),
  );
  const outages = all.filter((outage) => !isExcused(overlapOf(outage, window)));
  const known = mergeWindows([...observed, ...all]);
  const lengths = outages.map((outage) => counted(overlapOf(outage, window)));
  return {
    measured: sum(known.map((span) => counted(overlapOf(span, window)))),
    down: sum(lengths),
    downInMaintenance: sum(all.map((outage) => plannedPart(overlapOf(outage, window)))),
    outages: outages.length,
    recoveries: outages.filter(({ to }) => to <= window.to).map(counted),
    longest: lengths.reduce((a, b) => Math.max(a, b), 0),
    isDownAtEnd: all.some(({ to }) => to > window.to),
  };
}

/**
 * To four decimals, as Zabbix's own report shows it, except that any downtime keeps it under 100.
 */
export function uptimePercent({
  measured,
  down,
}: {
  measured: number;
  down: number;
}): number | null {
  if (measured === 0) return null;
  return Math.min(Number((100 * (1 - down / measured)).toFixed(4)), down > 0 ? 99.9999 : 100);
}
