import { regexFinds } from "./patterns.ts";
import { maskMacro } from "./secrets.ts";

export interface MacroDefinition {
  macro: string;
  /** Zabbix withholds the value of a secret macro. */
  value?: string;
  /** `host` (`host NAME` among several), `template NAME` or `global`. */
  origin: string;
}

/** Finds the definition in effect for a reference such as `{$LOW_SPACE:"/var"}`. */
export type MacroLookup = (reference: string) => MacroDefinition | undefined;

const REFERENCE = /\{\$([A-Z0-9_.]+)(?::\s*(regex:\s*)?("(?:[^"\\]|\\.)*"\s*|[^}]*))?\}/g;

export const macrosIn = (text: string): string[] =>
  text.includes("{$") ? (text.match(REFERENCE) ?? []) : [];

export function parseMacro(reference: string): {
  name: string;
  context?: string;
  isRegex: boolean;
} {
  const [, name = "", regex, context] = new RegExp(REFERENCE.source).exec(reference) ?? [];
  const unquoted = context?.startsWith('"')
    ? context.trim().slice(1, -1).replaceAll('\\"', '"')
    : context;
  return { name, context: unquoted, isRegex: regex !== undefined };
}

/**
 * `definitions` come in Zabbix's order of precedence: the host, its templates level by level, then global.
 * A definition for the context, at any level, beats one without a context.
 */
export function macroLookup(definitions: readonly MacroDefinition[]): MacroLookup {
  const parsed = definitions.map((definition) => ({ definition, ...parseMacro(definition.macro) }));
  const byName = Map.groupBy(parsed, ({ name }) => name);
  return (reference) => {
    const { name, context } = parseMacro(reference);
    const named = byName.get(name) ?? [];
    const fitting = named.filter(
      (entry) =>
        context !== undefined &&
        entry.context !== undefined &&
        (entry.isRegex ? regexFinds(entry.context, context) : entry.context === context),
    );
    const exact = fitting.find(
      (entry) => !entry.isRegex && entry.definition.origin === fitting[0]?.definition.origin,
    );
    return (exact ?? fitting[0] ?? named.find((entry) => entry.context === undefined))?.definition;
  };
}

/** For calculation only: the result may hold secrets. */
export const expandMacros = (text: string, lookup: MacroLookup): string =>
  text.replace(REFERENCE, (reference) => lookup(reference)?.value ?? reference);

/** For display: a macro whose value may not be shown stays a reference. */
export const showMacros = (text: string, lookup: MacroLookup): string =>
  text.replace(REFERENCE, (reference) => {
    const value = lookup(reference)?.value;
    return value !== undefined && maskMacro(reference, value) === value ? value : reference;
  });

/** A trigger's text with the names of its one host filled in, as far as they are known. */
export const withHostNames = (
  text: string,
  { name, host }: { name: string; host?: string },
): string =>
  text.replace(/\{HOST\.(NAME|HOST)1?\}/g, (macro, field) =>
    field === "NAME" ? name : (host ?? macro),
  );
