export const sum = (values: readonly number[]): number =>
  values.reduce((total, value) => total + value, 0);

/** NaN for no values, as is the median. */
export const mean = (values: readonly number[]): number => sum(values) / values.length;

/**
 * Moves the lesser values of a range to its left and the greater to its right, and says where they
 * meet.
 */
function partition(values: number[], low: number, high: number, pivot: number): [number, number] {
  let [left, right] = [low, high];
  while (left <= right) {
    while ((values[left] as number) < pivot) left++;
    while ((values[right] as number) > pivot) right--;
    if (left > right) break;
    const moved = values[left] as number;
    values[left++] = values[right] as number;
    values[right--] = moved;
  }
  return [left, right];
}

/**
 * Hoare's selection, in place. A forecast takes hundreds of medians an item, too many to sort for.
 */
function select(values: number[], rank: number): number {
  for (let [low, high] = [0, values.length - 1]; low < high; ) {
    const [left, right] = partition(values, low, high, values[rank] as number);
    if (right < rank) low = left;
    if (rank < left) high = right;
  }
  return values[rank] ?? Number.NaN;
}

export function median(values: readonly number[]): number {
  const copy = values.slice();
  const upper = select(copy, copy.length >> 1);
  return copy.length % 2 ? upper : (select(copy, (copy.length >> 1) - 1) + upper) / 2;
}

/** A typical duration in whole seconds, or null when there is none to go by. */
export const typical = (average: typeof mean, seconds: readonly number[]): number | null =>
  seconds.length > 0 ? Math.round(average(seconds)) : null;

/** The value that this share of the values do not exceed. NaN for no values. */
export const quantile = (values: readonly number[], share: number): number =>
  select(values.slice(), Math.max(0, Math.ceil(share * values.length) - 1));
