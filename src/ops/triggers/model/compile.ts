// Turns a parsed expression into a function of the moment.
import { type Bindings, constantOf, parametersOf, TRIGGER_VALUE } from "./bind.ts";
import { AGGREGATE_FUNCTIONS } from "./functions/aggregates.ts";
import { CLOCK_FUNCTIONS } from "./functions/clock.ts";
import { COUNTING_FUNCTIONS } from "./functions/counting.ts";
import { LATEST_FUNCTIONS } from "./functions/latest.ts";
import { MATHS_FUNCTIONS } from "./functions/maths.ts";
import { PREDICTION_FUNCTIONS } from "./functions/prediction.ts";
import { SPREAD_FUNCTIONS } from "./functions/spread.ts";
import { TEXT_FUNCTIONS } from "./functions/text.ts";
import { TREND_FUNCTIONS } from "./functions/trends.ts";
import { BadParameter } from "./functions/types.ts";
import type { ItemHistory } from "./history.ts";
import type { Evaluate, Spend } from "./moment.ts";
import { binary, unary } from "./operators.ts";
import type { HistoryCall, ItemReference, Node } from "./syntax.ts";
import { CannotReplay, type Known, Unknown } from "./values.ts";

const VALUE_FUNCTIONS = new Map(
  Object.entries({ ...MATHS_FUNCTIONS, ...TEXT_FUNCTIONS, ...CLOCK_FUNCTIONS }),
);
const HISTORY_FUNCTIONS = new Map(
  Object.entries({
    ...{ ...LATEST_FUNCTIONS, ...AGGREGATE_FUNCTIONS, ...SPREAD_FUNCTIONS },
    ...{ ...COUNTING_FUNCTIONS, ...PREDICTION_FUNCTIONS, ...TREND_FUNCTIONS },
  }),
);
/** Zabbix's functions that have no model here. */
const UNMODELLED = [
  "rand",
  "trendstl",
  "xmlxpath",
  "histogram_quantile",
  "firstclock",
  "lastclock",
  "logtimestamp",
];
/** Preparing a function costs about this many steps for each of its item's values. */
const STEPS_TO_PREPARE = 10;

export interface Environment extends Bindings {
  historyOf(item: ItemReference): ItemHistory;
  spend: Spend;
}

/** What Zabbix would refuse in a call. */
export function faultOf(node: Node): string | undefined {
  if ((node.kind !== "call" && node.kind !== "history") || UNMODELLED.includes(node.name))
    return undefined;
  const { name } = node;
  const [ofValues, ofHistory] = [VALUE_FUNCTIONS.get(name), HISTORY_FUNCTIONS.has(name)];
  if (!ofValues && !ofHistory) return `there is no function ${name}()`;
  if (node.kind === "history")
    return ofHistory ? undefined : `${name}() takes values, not /host/key`;
  if (!ofValues) return `${name}() needs /host/key`;
  const [least, most] = ofValues.operands;
  const fits = node.operands.length >= least && node.operands.length <= most;
  return fits ? undefined : `${name}() has the wrong number of arguments`;
}

const notReplayed = (name: string): CannotReplay =>
  new CannotReplay("unmodelled", `${name}() is not replayed`);

function compileHistoryCall(call: HistoryCall, environment: Environment): Evaluate {
  const prepare = HISTORY_FUNCTIONS.get(call.name);
  if (!prepare) throw notReplayed(call.name);
  const history = environment.historyOf(call.item);
  environment.spend(history.values.length * STEPS_TO_PREPARE);
  try {
    return prepare(
      history,
      parametersOf(call, environment),
      environment.dialect,
      environment.spend,
    );
  } catch (error) {
    if (!(error instanceof BadParameter)) throw error;
    const unknown = new Unknown(`${call.name}() cannot work: ${error.message}`);
    return () => unknown;
  }
}

function compileCall(name: string, nodes: Node[], environment: Environment): Evaluate {
  const known = VALUE_FUNCTIONS.get(name);
  if (!known) throw notReplayed(name);
  const operands = nodes.map((node) => compile(node, environment));
  return (moment) => {
    const values = operands.map((operand) => operand(moment));
    const unknowns = values.filter((value) => value instanceof Unknown);
    const unknown = unknowns.find(({ isFatal }) => isFatal) ?? unknowns[0];
    return unknown ?? known.apply(values as Known[], moment, environment.dialect);
  };
}

export function compile(node: Node, environment: Environment): Evaluate {
  switch (node.kind) {
    case "history":
      return compileHistoryCall(node, environment);
    case "call":
      return compileCall(node.name, node.operands, environment);
    case "unary":
      return unary(node.operator, compile(node.operand, environment));
    case "binary":
      return binary(
        node.operator,
        compile(node.left, environment),
        compile(node.right, environment),
      );
    default: {
      if (node.text === TRIGGER_VALUE) return (moment) => Number(moment.isInProblem);
      const value = constantOf(node, environment);
      return () => value;
    }
  }
}
