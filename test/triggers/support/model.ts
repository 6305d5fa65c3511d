// The evaluator on lists of values, without Zabbix.
import { macroLookup } from "../../../src/domain/macros.ts";
import { dialectOf } from "../../../src/ops/triggers/model/moment.ts";
import { replay, traceOf } from "../../../src/ops/triggers/model/replay.ts";
import { parseExpression } from "../../../src/ops/triggers/model/syntax.ts";

/** `points` are `[clock, value]` or `{ clock, ns, value }`. */
export function historyOf(kind, points, trends = []) {
  const rows = points.map((point) =>
    Array.isArray(point) ? { clock: point[0], ns: 0, value: point[1] } : point,
  );
  return {
    kind,
    clocks: rows.map(({ clock }) => clock),
    nanoseconds: rows.map(({ ns }) => ns),
    values: rows.map(({ value }) => value),
    logs: kind === "log" ? rows : [],
    trends,
  };
}

/** `items` are histories by key. The window runs from their first value to their last. */
export function pastOf(items, { macros = {}, zone = "UTC", isRevised = true, ...rest } = {}) {
  const lookup = macroLookup(
    Object.entries(macros).map(([macro, value]) => ({ macro, value, origin: "host" })),
  );
  const edges = Object.values(items).flatMap(({ clocks }) => [clocks[0], clocks.at(-1)]);
  const known = edges.filter((clock) => clock !== undefined);
  return {
    dialect: dialectOf(zone, isRevised),
    macros: lookup,
    macrosOf: () => lookup,
    historyOf: ({ key }) => items[key],
    window: { from: Math.min(...known), to: Math.max(...known) },
    ...rest,
  };
}

export const ruleOf = ({ expression, recovery, ...rest }) => ({
  problem: parseExpression(expression),
  recovery: recovery ? parseExpression(recovery) : undefined,
  ...rest,
});

/** As `[from, to]`, with null for an open one. */
export const problemsOf = (rule, past) =>
  replay(ruleOf(rule), past).problems.map(({ from, to }) => [from, to ?? null]);

/** An expression's number at each evaluation; undefined where it has none. */
export function valuesOf(expression, past) {
  const rule = ruleOf({ expression });
  const values = [];
  traceOf([rule.problem], rule, past, (_, [value]) => values.push(value));
  return values;
}
