import { invalid } from "./errors.ts";

export const DEFAULT_LIMIT = 50;

/** Sorts ascending, element by element, and must be unique to its row. */
export type SortKey = (string | number)[];

export interface Page {
  /** Absent when it would take a second query. */
  total?: number;
  limit: number;
  /**
   * One for each row returned, so that a page cut for size can still say where to continue. They
   * are empty in a list that has no cursors.
   */
  keys: SortKey[];
  more: boolean;
  /** The member of `data` that holds the rows, when `data` is not the list itself. */
  field?: string;
}

export interface Paging {
  limit?: number;
  cursor?: string;
}

export function compareKeys(left: SortKey, right: SortKey): number {
  for (let index = 0; index < left.length; index++) {
    const a = left[index] as string | number;
    const b = right[index] as string | number;
    if (a !== b) return a < b ? -1 : 1;
  }
  return 0;
}

/** A page, with a digest of the question that it answers. */
export type BoundPage = Page & { filter: string };

export function filterDigest(name: string, input: Record<string, unknown>): string {
  const { limit: _limit, cursor: _cursor, ...filter } = input;
  return Bun.hash.crc32(JSON.stringify([name, filter])).toString(36);
}

export const encodeCursor = (key: SortKey, filter: string): string =>
  `${Buffer.from(JSON.stringify(key)).toString("base64url")}.${filter}`;

/** In another list, the same place would skip rows without a word. */
export function requireOwnCursor(cursor: unknown, filter: string): void {
  if (typeof cursor !== "string" || cursor.endsWith(`.${filter}`)) return;
  throw invalid(
    "cursor is not one that this list returned with these filters",
    "repeat the request with only cursor and limit changed, or leave cursor out",
  );
}

function decodeCursor(cursor: string, sample: SortKey | undefined): SortKey {
  try {
    const [place = ""] = cursor.split(".");
    const key: unknown = JSON.parse(Buffer.from(place, "base64url").toString());
    const shape = (parts: unknown[]): string => parts.map((part) => typeof part).join();
    if (Array.isArray(key) && shape(key) === shape(sample ?? key)) return key;
  } catch {
    // Refused below, like any other cursor that this list did not hand out.
  }
  throw invalid(
    "cursor is not one that this list returned",
    "pass meta.next_cursor unchanged, or leave cursor out",
  );
}

/**
 * A cursor names the last row seen, not an offset, so rows that come and go between pages shift
 * nothing.
 */
export function paginate<Row>(
  all: readonly Row[],
  { limit = DEFAULT_LIMIT, cursor }: Paging,
  keyOf: (row: Row) => SortKey,
): { rows: Row[]; page: Page } {
  const keyed = all.map((row) => ({ row, key: keyOf(row) }));
  const after = cursor === undefined ? undefined : decodeCursor(cursor, keyed[0]?.key);
  const remaining = after ? keyed.filter(({ key }) => compareKeys(key, after) > 0) : keyed;
  const shown = remaining.sort((a, b) => compareKeys(a.key, b.key)).slice(0, limit);
  return {
    rows: shown.map(({ row }) => row),
    page: {
      total: all.length,
      limit,
      keys: shown.map(({ key }) => key),
      more: remaining.length > limit,
    },
  };
}
