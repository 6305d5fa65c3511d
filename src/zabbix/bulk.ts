// Reads whose size follows the estate's, split so that no request comes near the frontend's 128 MB.
import pLimit from "p-limit";
import { chunks } from "../core/collections.ts";
import { invalid } from "../core/errors.ts";
import type { Query, Row } from "./client/rows.ts";
import type { Context } from "./context.ts";

export const ROWS_PER_CALL = 5000;
const HOSTS_PER_CALL = { least: 500, most: 2000 };
const EVENTS_PER_CALL = 20_000;
const MAX_ROWS = 100_000;
/** Leaves the frontend some of its PHP workers for people. */
export const PARALLEL_CHUNKS = 4;

/** The lane for slow reads whose answers lead to no further read, and so can share a request. */
export const UNHURRIED = "unhurried";

/**
 * Runs `work` on each chunk, a few at a time, and gives each a lane of its own unless there is only
 * one.
 */
export async function inChunks<Item, Value>(
  context: Context,
  what: string,
  items: readonly Item[],
  size: number,
  work: (chunk: Item[], lane: string | undefined) => Promise<Value[]>,
): Promise<Value[]> {
  if (items.length <= size) return items.length > 0 ? work([...items], undefined) : [];
  const limit = pLimit(PARALLEL_CHUNKS);
  let done = 0;
  try {
    const parts = await limit.map(chunks(items, size), async (chunk, index) => {
      const values = await work(chunk, `${what} ${index}`);
      done += chunk.length;
      context.progress(`Reading ${what}`, done, items.length);
      return values;
    });
    return parts.flat();
  } finally {
    limit.clearQueue();
  }
}

type Listable = "host" | "item" | "trigger" | "triggerprototype";

const idField = (object: Listable): string => `${object.replace("prototype", "")}id`;

export const rowsById = <const Q extends Query>(
  context: Context,
  object: Listable,
  ids: readonly string[],
  query: Q,
  size = ROWS_PER_CALL,
): Promise<Row<Q>[]> =>
  inChunks(context, `${object}s`, ids, size, (chunk, lane) =>
    context.zabbix.get<Q>(object, { ...query, [`${idField(object)}s`]: chunk }, { lane }),
  );

/** Every row that matches `where`. These methods cannot page, so a long list is read by its ids. */
export async function allRows<const Q extends Query>(
  context: Context,
  object: Listable,
  where: object,
  query: Q,
  lane?: string,
): Promise<Row<Q>[]> {
  const { zabbix } = context;
  const first = await zabbix.get<Q>(object, { ...query, ...where, limit: ROWS_PER_CALL }, { lane });
  if (first.length < ROWS_PER_CALL) return first;

  const field = idField(object);
  const all = await zabbix.get(
    object,
    { output: [field], ...where, limit: MAX_ROWS + 1 },
    { lane },
  );
  if (all.length > MAX_ROWS) {
    const count = await zabbix.count(object, where, { lane });
    const narrower =
      object === "item" ? "name a group, or search for an exact item name or key" : "name a group";
    throw invalid(
      `${count} ${object}s match, and the most that can be read is ${MAX_ROWS}`,
      narrower,
    );
  }
  const idOf = (row: object): string => (row as Record<string, string>)[field] as string;
  const missing = new Set(all.map(idOf)).difference(new Set(first.map(idOf)));
  return first.concat(await rowsById(context, object, [...missing], query));
}

/**
 * Every row that matches on some hosts, however many. Each call can make the database scan a whole
 * table, so they are few, and are split only where the hosts prove to have many rows.
 */
export function rowsOfHosts<const Q extends Query>(
  context: Context,
  object: Listable,
  hostids: readonly string[],
  query: Q,
): Promise<Row<Q>[]> {
  async function read(ids: string[], lane?: string): Promise<Row<Q>[]> {
    const limit = ids.length > 1 ? 2 * ROWS_PER_CALL : undefined;
    const rows = await context.zabbix.get<Q>(object, { ...query, hostids: ids, limit }, { lane });
    if (rows.length !== limit) return rows;
    const parts: Row<Q>[][] = [];
    for (const part of chunks(ids, Math.ceil(ids.length / 4))) parts.push(await read(part, lane));
    return parts.flat();
  }
  // Two calls side by side finish sooner than one.
  const size = Math.min(HOSTS_PER_CALL.most, Math.max(HOSTS_PER_CALL.least, hostids.length / 2));
  return inChunks(context, `${object}s`, hostids, Math.ceil(size), read);
}

/** All rows of a problem.get or event.get, newest first. */
export async function allEvents<Item extends { eventid: string }>(
  fetchChunk: (page: object) => Promise<Item[]>,
): Promise<Item[]> {
  const page = { sortfield: ["eventid"], sortorder: "DESC", limit: EVENTS_PER_CALL };
  let chunk = await fetchChunk(page);
  let rows = chunk;
  while (chunk.length === EVENTS_PER_CALL) {
    chunk = await fetchChunk({
      ...page,
      eventid_till: String(BigInt((chunk.at(-1) as Item).eventid) - 1n),
    });
    rows = rows.concat(chunk);
  }
  return rows;
}
