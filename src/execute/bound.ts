import { isRecord } from "../core/collections.ts";
import type { Success } from "../core/envelope.ts";
import { type BoundPage, encodeCursor } from "../core/paging.ts";

const sizeOf = (value: unknown): number => JSON.stringify(value).length;

export function pageMeta(
  { keys, total, limit, more, filter }: BoundPage,
  returned = keys.length,
): Partial<Success["meta"]> {
  const isCut = returned < keys.length;
  const limitReached = isCut ? "byte_limit" : "row_limit";
  const last = keys[returned - 1];
  return {
    returned,
    total,
    limit,
    truncated: more || isCut,
    truncated_reason: more || isCut ? limitReached : undefined,
    next_cursor: (more || isCut) && last?.length ? encodeCursor(last, filter) : "",
  };
}

interface List {
  path: string;
  rows: unknown[];
}

/** The outermost lists that can lose a row; a list of one is looked into. */
function listsIn(value: unknown, path: string): List[] {
  if (Array.isArray(value))
    return value.length > 1 ? [{ path, rows: value }] : listsIn(value[0], `${path}[0]`);
  return isRecord(value)
    ? Object.entries(value).flatMap(([key, member]) => listsIn(member, `${path}.${key}`))
    : [];
}

/**
 * Drops whole rows from the end of the largest lists, in place, until the envelope fits.
 * Returns false if there is nothing left to drop.
 */
export function fitEnvelope(
  envelope: Success,
  page: BoundPage | undefined,
  maxChars: number,
): boolean {
  const pagedPath = page && (page.field ? `data.${page.field}` : "data");
  const cut = new Map<string, string>();
  const { warnings } = envelope;
  for (
    let excess = sizeOf(envelope) - maxChars;
    excess >= 0;
    excess = sizeOf(envelope) - maxChars
  ) {
    const [largest] = listsIn(envelope.data, "data").sort(
      (a, b) => sizeOf(b.rows) - sizeOf(a.rows),
    );
    if (!largest) return false;
    const { path, rows } = largest;
    // At most half in one go, so that several large lists share the loss.
    for (const floor = Math.ceil(rows.length / 2); excess >= 0 && rows.length > floor; )
      excess -= sizeOf(rows.pop()) + 1;
    if (page && path === pagedPath) Object.assign(envelope.meta, pageMeta(page, rows.length));
    else
      cut.set(
        path,
        `${path} was cut to its first ${rows.length} entries to fit; ask for less to see the rest.`,
      );
    Object.assign(envelope.meta, { truncated: true, truncated_reason: "byte_limit" });
    envelope.warnings = [...warnings, ...cut.values()];
  }
  return true;
}
