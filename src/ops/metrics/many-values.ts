// The history of many items, read in parts that fit the frontend's memory.
import { invalid } from "../../core/errors.ts";
import { HOUR, MINUTE } from "../../domain/calendar.ts";
import { sum } from "../../domain/statistics.ts";
import { lengthOf, type Window } from "../../domain/time.ts";
import { PARALLEL_CHUNKS } from "../../zabbix/bulk.ts";
import type { Reader } from "../../zabbix/client/reader.ts";
import { likelyValues, type NumericItem } from "../../zabbix/series.ts";

/** In one request. A whole trend takes 1.1 kB of the frontend's 128 MB, and a value about half. */
export const MOST_ROWS = 80_000;
export const USUAL_ROWS = 60_000;
const LEAST_SPARE = 1.1;
/** A longer span is usually a hole in an item's life, with few values or none. */
const LONGEST_FULL_SPAN = 2 * HOUR;

/** Some items of one type, over one span. */
export interface Block extends Window {
  type: string;
  itemids: string[];
}

export const idsOf = (items: NumericItem[]): string[] => items.map(({ itemid }) => itemid);

/** An empty list for each item, by its id. */
export const listsFor = <Entry>(items: NumericItem[]): Map<string, Entry[]> =>
  new Map(items.map(({ itemid }) => [itemid, []]));

export const blocksOf = <Span extends Partial<Window>>(
  items: NumericItem[],
  span: Span,
): (Span & Omit<Block, keyof Window>)[] =>
  [...Map.groupBy(items, ({ value_type }) => value_type)].map(([type, own]) => ({
    ...span,
    type,
    itemids: idsOf(own),
  }));

/**
 * How many of the items go in one request. Each request costs Zabbix a database connection, so they
 * are few, and of equal size so that they finish together.
 */
export function itemsPerRequest(items: number, rowsEach: number, rows = USUAL_ROWS): number {
  const most = Math.max(1, Math.floor(rows / rowsEach));
  const requests = Math.max(1, Math.ceil(items / most));
  return Math.max(1, Math.ceil(items / requests));
}

/**
 * The same, for some hours of trends and some spans of history. History alone gets twice the room
 * that it is likely to need. Beside many trends it gets less, since little is lost if it overflows.
 */
export function itemsPerMixedRequest(items: number, hours: number, spans: Window[]): number {
  const values = sum(spans.map(likelyValues));
  const rowsEach = Math.max(hours + LEAST_SPARE * values, 2 * values);
  // Up to a few requests run side by side, and finish sooner than one that is full.
  const rows = Math.min(
    MOST_ROWS,
    Math.max(USUAL_ROWS, (items * rowsEach) / PARALLEL_CHUNKS + rowsEach),
  );
  return itemsPerRequest(items, rowsEach, rows);
}

/** Counts the values that are read, and refuses too many. */
export class Allowance {
  #spent = 0;

  constructor(
    readonly most: number,
    readonly advice: string,
  ) {}

  require(values: number): void {
    if (this.#spent + values > this.most)
      throw invalid(`this would read more than ${this.most} values`, this.advice);
  }

  spend(values: number): void {
    this.require(values);
    this.#spent += values;
  }
}

export interface BlockOptions {
  allowance: Allowance;
  lane?: string;
  /** How many rows the first request has room for. */
  room?: number;
  /** How many reads as dense as this one share the allowance, so that a refusal comes early. */
  alike?: number;
}

/** Hands `take` every value, in no order. The blocks share one request unless they prove too full. */
export async function readBlocks(
  zabbix: Reader,
  blocks: Block[],
  { allowance, lane, room = MOST_ROWS, alike = 1 }: BlockOptions,
  take: (itemid: string, clock: number, value: number) => void,
): Promise<void> {
  const queryOf = ({ type, itemids, from, to }: Block) => ({
    history: type,
    itemids,
    time_from: from,
    time_till: to,
  });

  /** False, and nothing is taken, if the block holds as many values as `limit`. */
  async function readWhole(block: Block, limit: number): Promise<boolean> {
    const output = ["itemid", "clock", "value"] as const;
    const rows = await zabbix.get("history", { output, ...queryOf(block), limit }, { lane });
    if (rows.length >= limit) return false;
    allowance.spend(rows.length);
    for (const { itemid, clock, value } of rows) take(itemid, Number(clock), Number(value));
    return true;
  }

  async function readInParts(block: Block): Promise<void> {
    const count = await zabbix.count("history", queryOf(block), { lane });
    const isIndivisible = block.from === block.to && count >= MOST_ROWS;
    allowance.require(isIndivisible ? Infinity : count * alike);
    const step = Math.ceil((lengthOf(block) + 1) / Math.ceil(count / USUAL_ROWS));
    for (let from = block.from; from <= block.to; from += step) {
      const part = { ...block, from, to: Math.min(block.to, from + step - 1) };
      if (!(await readWhole(part, MOST_ROWS))) await readInParts(part);
    }
  }

  // How often items are sampled is not known, so each block gets a share of the room.
  const shareOf = (block: Block): number =>
    block.itemids.length * Math.min(lengthOf(block) + MINUTE, LONGEST_FULL_SPAN);
  const whole = sum(blocks.map(shareOf));
  const wasRead = await Promise.all(
    blocks.map((block) => readWhole(block, Math.ceil((room * shareOf(block)) / whole))),
  );
  for (const block of blocks.filter((_, index) => !wasRead[index])) await readInParts(block);
}
