// What a stored trigger expression, such as `{12}>{$MAX} or {13}=0`, needs in order to be true.
import { type MacroLookup, macrosIn } from "../macros.ts";
import type { BadMacro } from "./facts.ts";

const TOKEN = /\{\$[^}"]*(?:"(?:[^"\\]|\\.)*"\s*)?\}|"(?:[^"\\]|\\.)*"|\{\d+\}|\w+|\S/g;
const NUMBER = /^\s*[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?[KMGTsmhdw]?\s*$/i;

const tokensOf = (expression: string): string[] => expression.match(TOKEN) ?? [];

/** Splits at each `operator` that is outside all brackets. */
function split(tokens: string[], operator: string): string[][] {
  const parts: string[][] = [[]];
  let depth = 0;
  for (const token of tokens) {
    if (token === "(") depth++;
    if (token === ")") depth--;
    if (depth === 0 && token === operator) parts.push([]);
    else parts.at(-1)?.push(token);
  }
  return parts;
}

function isBracketed(tokens: string[]): boolean {
  let depth = 0;
  const closed = tokens.findIndex((token) => {
    if (token === "(") depth++;
    if (token === ")") depth--;
    return depth === 0;
  });
  return tokens[0] === "(" && closed === tokens.length - 1;
}

/** Zabbix takes "true or unknown" as true, so one side of an `or` is enough. */
export function canBeTrue(expression: string, works: (functionid: string) => boolean): boolean {
  const judge = (tokens: string[]): boolean => {
    const alternatives = split(tokens, "or");
    if (alternatives.length > 1) return alternatives.some(judge);
    const conditions = split(tokens, "and");
    if (conditions.length > 1) return conditions.every(judge);
    if (isBracketed(tokens)) return judge(tokens.slice(1, -1));
    return tokens.every((token) => !/^\{\d+\}$/.test(token) || works(token.slice(1, -1)));
  };
  return judge(tokensOf(expression));
}

/**
 * The first macro that keeps a trigger from being evaluated. In quotes any text will do, and so
 * will a function's parameter, if it is defined.
 */
export function badMacroIn(
  expression: string,
  parameters: string[],
  lookup: MacroLookup,
  isUndefined = (macro: string): boolean => !lookup(macro),
): BadMacro | undefined {
  const operands = tokensOf(expression).filter((token) => token.startsWith("{$"));
  const periods = parameters.flatMap((text) => macrosIn(text.split(",")[1] ?? ""));
  const missing = [...operands, ...periods].find((macro) => isUndefined(macro));
  if (missing) return { macro: missing };
  const macro = operands.find((operand) => !NUMBER.test(lookup(operand)?.value ?? "0"));
  return macro === undefined ? undefined : { macro, origin: lookup(macro)?.origin };
}
