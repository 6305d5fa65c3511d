import type * as Levenshtein from "fastest-levenshtein";
import type { Declaration } from "./declaration.ts";
import { PRODUCT } from "./product.ts";
import { shellQuote } from "./quoting.ts";

export const flagName = (param: string): string => param.replaceAll("_", "-");
export const commandName = (operation: string): string =>
  operation.split(".").map(flagName).join(" ");
export const labelOf = (key: string): string =>
  key.charAt(0).toUpperCase() + key.slice(1).replaceAll("_", " ");

/** The known word that `typed` is most likely a slip for, if one is close. */
export function nearest(typed: string, known: readonly string[]): string | undefined {
  const { closest, distance }: typeof Levenshtein = require("fastest-levenshtein");
  const wanted = typed.toLowerCase().slice(0, 64);
  const best = closest(wanted, known);
  return best && distance(wanted, best) <= Math.max(2, wanted.length / 4) ? best : undefined;
}

function argumentText(value: unknown): string {
  if (typeof value !== "object") return String(value);
  const isPlainList =
    Array.isArray(value) && value.every((item) => typeof item === "string" && !/^\[|,/.test(item));
  return isPlainList ? value.join(",") : JSON.stringify(value);
}

/** The shell command for an operation and its input. */
export function commandLine(
  {
    name,
    positional = [],
    image,
    file,
  }: Pick<Declaration, "name" | "positional" | "image" | "file">,
  input: Record<string, unknown> = {},
): string {
  const remaining = new Map(Object.entries(input).filter(([, value]) => value !== undefined));
  if (image && remaining.get(image)) remaining.set(image, `${image}.png`);
  const words = [PRODUCT, commandName(name)];
  if (file && remaining.delete(file)) words.push(`FILE.${file}`);
  for (const param of positional) {
    if (!remaining.has(param) || /^-./.test(argumentText(remaining.get(param)))) break;
    words.push(shellQuote(argumentText(remaining.get(param))));
    remaining.delete(param);
  }
  for (const [param, value] of remaining) {
    const text = argumentText(value);
    const joiner = value === false || text.startsWith("-") ? "=" : " ";
    words.push(`--${flagName(param)}${value === true ? "" : joiner + shellQuote(text)}`);
  }
  return words.join(" ");
}
