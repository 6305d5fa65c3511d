export const unique = <Item>(items: Iterable<Item>): Item[] => [...new Set(items)];

export const indexBy = <Row, Key extends keyof Row>(
  rows: readonly Row[],
  key: Key,
): Map<Row[Key], Row> => new Map(rows.map((row) => [row[key], row]));

/** One row for each value of `key`. */
export const uniqueBy = <Row>(rows: readonly Row[], key: keyof Row): Row[] => [
  ...indexBy(rows, key).values(),
];

/** The first of several lists, best first, that holds anything. */
export const firstFilled = <Item>(lists: Item[][]): Item[] =>
  lists.find(({ length }) => length > 0) ?? [];

/** An empty list is left out of a row. */
export const some = <Item>(items: Item[]): Item[] | undefined =>
  items.length > 0 ? items : undefined;

export const chunks = <Item>(items: readonly Item[], size: number): Item[][] =>
  Array.from({ length: Math.ceil(items.length / size) }, (_, index) =>
    items.slice(index * size, (index + 1) * size),
  );

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const plural = (count: number, noun: string, nouns = `${noun}s`): string =>
  `${count} ${count === 1 ? noun : nouns}`;

/** `a, b, c and 4 more`, where `names` are the first of `count`. */
export const firstOf = (names: readonly string[], count = names.length): string =>
  names.join(", ") + (count > names.length ? ` and ${count - names.length} more` : "");

export const abridge = (names: readonly string[], most = 3): string =>
  firstOf(names.slice(0, most), names.length);

export const words = (text: string): string[] => text.split(/\s+/).filter(Boolean);

/** Leaves out the parts that do not apply. */
export const joined = (
  parts: (string | number | false | null | undefined)[],
  separator: string,
): string => parts.filter(Boolean).join(separator);
