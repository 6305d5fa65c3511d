// The comparisons that an expression joins with `and` and `or`.
import { type Comparator, type HistoryCall, historyCallsIn, type Node } from "./syntax.ts";

const MIRRORED: Record<Comparator, Comparator> = {
  "<": ">",
  "<=": ">=",
  ">": "<",
  ">=": "<=",
  "=": "=",
  "<>": "<>",
};

/** Turned, if need be, so that what is measured stands on the left. */
export interface Comparison {
  node: Node;
  measure: Node;
  operator: Comparator;
  limit: Node;
  /** 1 if it holds above the limit, -1 if below, and 0 for `=` and `<>`. */
  direction: number;
}

export const isJunction = (node: Node): node is Node & { kind: "binary" } =>
  node.kind === "binary" && (node.operator === "and" || node.operator === "or");

export function comparisonOf(node: Node): Comparison | undefined {
  if (node.kind !== "binary" || !Object.hasOwn(MIRRORED, node.operator)) return undefined;
  const isTurned = historyCallsIn(node.left).length === 0 && historyCallsIn(node.right).length > 0;
  const written = node.operator as Comparator;
  const operator = isTurned ? MIRRORED[written] : written;
  const [measure, limit] = isTurned ? [node.right, node.left] : [node.left, node.right];
  const direction = Number(operator.includes(">")) - Number(operator.includes("<"));
  return { node, measure, operator, limit, direction };
}

export function comparisonsIn(node: Node): Comparison[] {
  if (isJunction(node)) return [...comparisonsIn(node.left), ...comparisonsIn(node.right)];
  const comparison = comparisonOf(node);
  return comparison && historyCallsIn(comparison.measure).length > 0 ? [comparison] : [];
}

/** The function that holds only while every value of its period is beyond a limit. */
export const sustainedBy = (direction: number): string => (direction > 0 ? "min" : "max");

/** Whether a node's result is in the units of its item. */
export const keepsItemScale = (node: Node): node is HistoryCall =>
  node.kind === "history" &&
  /^(last|first|min|max|avg|percentile|forecast|trend(avg|min|max))$/.test(node.name);
