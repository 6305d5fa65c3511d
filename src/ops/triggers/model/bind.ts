// Puts macros' values into a parsed expression, as the server does before each evaluation.
import { expandMacros, type MacroLookup, macrosIn } from "../../../domain/macros.ts";
import type { Dialect } from "./moment.ts";
import type { HistoryCall, ItemReference, Node } from "./syntax.ts";
import { CannotReplay, type Known, suffixedNumber, unsignedNumber } from "./values.ts";

export const TRIGGER_VALUE = "{TRIGGER.VALUE}";

/** What the names in an expression stand for. */
export interface Bindings {
  dialect: Dialect;
  /** Of all the trigger's hosts. */
  macros: MacroLookup;
  /** A function's parameters take their macros from its item's host alone. */
  macrosOf(item: ItemReference): MacroLookup;
}

function expand(text: string, macros: MacroLookup): string {
  if (/\{\{\$[^}]*\}\.\w+\(/.test(text)) {
    throw new CannotReplay("unmodelled", "macro functions are not replayed");
  }
  for (const reference of macrosIn(text)) {
    const definition = macros(reference);
    if (!definition) throw new CannotReplay("undefined macro", `${reference} is not defined`);
    if (definition.value === undefined) {
      throw new CannotReplay(
        "secret macro",
        `${reference} is a secret, so its value cannot be read`,
      );
    }
  }
  return expandMacros(text, macros);
}

/** The value of a number, a string or a macro other than `{TRIGGER.VALUE}`. */
export function constantOf(node: Node & { text: string }, { macros }: Bindings): Known {
  const { kind, text } = node;
  if (kind === "number") return unsignedNumber(text) ?? suffixedNumber(text) ?? Number.NaN;
  if (kind === "string") return expand(text.slice(1, -1).replace(/\\(.)/gs, "$1"), macros);
  if (!text.includes("{$")) throw new CannotReplay("invalid", `${text} has no value in a trigger`);
  const value = expand(text, macros);
  return suffixedNumber(value) ?? value;
}

export function parametersOf(call: HistoryCall, { dialect, macrosOf }: Bindings): string[] {
  const escaped = dialect.escapesBackslashes ? /\\(["\\])/g : /\\(")/g;
  return call.parameters.map(({ text }) => {
    const unquoted = text.startsWith('"') ? text.slice(1, -1).replace(escaped, "$1") : text;
    return expand(unquoted, macrosOf(call.item));
  });
}
