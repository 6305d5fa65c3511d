export const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

/** NaN for no values, as is the median. */
export const mean = (values: readonly number[]): number => sum(values) / values.length;

export function median(values: readonly number[]): number {
  const sorted = Float64Array.from(values).sort();
  return ((sorted[(sorted.length - 1) >> 1] as number) + (sorted[sorted.length >> 1] as number)) / 2;
}

/** A typical duration in whole seconds, or null when there is none to go by. */
export const typical = (average: typeof mean, seconds: readonly number[]): number | null =>
  seconds.length > 0 ? Math.round(average(seconds)) : null;
