// The change that a caller typed, checked before Zabbix is asked anything.
import { invalid } from "../../../core/errors.ts";
import {
  isSameMacro,
  MACRO_REFERENCE,
  type MacroDefinition,
  macroName,
} from "../../../domain/macros.ts";
import { faultOf } from "../model/compile.ts";
import {
  BadSyntax,
  historyCallsIn,
  type ItemReference,
  type Node,
  nodesIn,
  parseExpression,
} from "../model/syntax.ts";
import type { Change } from "../model/trigger.ts";
import { GIVEN } from "../model/variant.ts";

const EXAMPLE =
  "write it as in min(/web1/system.cpu.util,5m)>90, where //key means the host's own item";
const ASSIGNMENT = new RegExp(`^(?<name>${MACRO_REFERENCE.source}|[^={]*)=(?<value>.*)$`, "s");

export interface Typed {
  /** Undefined if nothing is to change. */
  change?: Change;
  /** The items that the typed expressions name. */
  references: ItemReference[];
}

interface TypedInput {
  expression?: string;
  recovery_expression?: string;
  macros?: string[];
}

function parsed(parameter: string, text: string): Node {
  try {
    return parseExpression(text);
  } catch (error) {
    if (!(error instanceof BadSyntax)) throw error;
    throw invalid(`${parameter} cannot be read: ${error.message}`, EXAMPLE);
  }
}

function itemsNamedIn(parameter: string, text: string): ItemReference[] {
  const root = parsed(parameter, text);
  const fault = nodesIn(root).map(faultOf).find(Boolean);
  if (fault) throw invalid(`${parameter} is not valid: ${fault}`, EXAMPLE);
  const references = historyCallsIn(root).map(({ item }) => item);
  if (references.length === 0) throw invalid(`${parameter} names no item`, EXAMPLE);
  return references;
}

function macrosOf(assignments: string[]): MacroDefinition[] {
  const definitions = assignments.map((assignment) => {
    const { name, value } = ASSIGNMENT.exec(assignment.trim())?.groups ?? {};
    if (name && value !== undefined) return { macro: macroName(name.trim()), value, origin: GIVEN };
    throw invalid("each of macros needs a name and a value", "write it as {$CPU.UTIL.CRIT}=95");
  });
  const repeated = definitions.find(({ macro }, index) =>
    definitions.slice(0, index).some((earlier) => isSameMacro(earlier.macro, macro)),
  );
  if (repeated) throw invalid(`${repeated.macro} is given twice`, "give it one value");
  return definitions;
}

/** An empty recovery expression, or `none`, takes the present one away. */
export function readTyped(input: TypedInput): Typed {
  const expression = input.expression?.trim();
  const recoveryExpression = input.recovery_expression?.trim().replace(/^none$/i, "");
  const macros = macrosOf(input.macros ?? []);
  const references = [
    ...(expression === undefined ? [] : itemsNamedIn("expression", expression)),
    ...(recoveryExpression ? itemsNamedIn("recovery_expression", recoveryExpression) : []),
  ];
  const isChanged = (expression ?? recoveryExpression) !== undefined || macros.length > 0;
  return { change: isChanged ? { expression, recoveryExpression, macros } : undefined, references };
}
