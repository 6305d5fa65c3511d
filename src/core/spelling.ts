import type { Declaration } from "./declaration.ts";
import { PRODUCT } from "./product.ts";

export const flagName = (param: string): string => param.replaceAll("_", "-");
export const commandName = (operation: string): string =>
  operation.split(".").map(flagName).join(" ");
export const labelOf = (key: string): string =>
  key.charAt(0).toUpperCase() + key.slice(1).replaceAll("_", " ");

/** Names from Zabbix end up in commands that people paste, so anything a shell would interpret is quoted. */
export const shellQuote = (text: string): string =>
  /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;

function argumentText(value: unknown): string {
  if (typeof value !== "object") return String(value);
  const isPlainList =
    Array.isArray(value) && value.every((item) => typeof item === "string" && !/^\[|,/.test(item));
  return isPlainList ? value.join(",") : JSON.stringify(value);
}

/** The shell command for an operation and its input. */
export function commandLine(
  { name, positional = [], image }: Pick<Declaration, "name" | "positional" | "image">,
  input: Record<string, unknown> = {},
): string {
  const remaining = new Map(Object.entries(input).filter(([, value]) => value !== undefined));
  if (image && remaining.get(image)) remaining.set(image, `${image}.png`);
  const words = [PRODUCT, commandName(name)];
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
