import { PICTURE_POINTS, type Plot } from "../../../chart/plot.ts";
import { bucket, sampleOf } from "../../../domain/series.ts";
import { lengthOf, type Window } from "../../../domain/time.ts";
import type { Finding } from "./numbers.ts";
import type { Periods } from "./scope.ts";

/** The window, after twice its length of baseline to show what was usual. */
export const shownSpan = ({ baseline, window }: Periods): Window => ({
  from: Math.max(baseline.from, window.from - 2 * lengthOf(window)),
  to: window.to,
});

/** Undefined for text. */
export function plotOf({ item, points }: Finding, span: Window): Plot | undefined {
  const samples = points.filter(({ clock }) => clock >= span.from).map(sampleOf);
  if (samples.length === 0) return undefined;
  return {
    window: span,
    units: item.units,
    points: bucket(samples, span, PICTURE_POINTS),
    gaps: [],
  };
}
