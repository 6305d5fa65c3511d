import type { ItemHistory } from "../history.ts";
import type { Dialect, Evaluate, Moment, Spend } from "../moment.ts";
import type { Known, Value } from "../values.ts";

/** A function of other values, such as `abs` or `concat`. */
export interface ValueFunction {
  operands: [least: number, most: number];
  apply(operands: Known[], moment: Moment, dialect: Dialect): Value;
}

/**
 * A function of an item's past. `parameters` follow the item, unquoted and with their macros
 * expanded.
 */
export type HistoryFunction = (
  history: ItemHistory,
  parameters: string[],
  dialect: Dialect,
  spend: Spend,
) => Evaluate;

/** The server would find the function's parameters wrong at every evaluation. */
export class BadParameter extends Error {}
