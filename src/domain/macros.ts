import { unique } from "../core/collections.ts";
import { invalid } from "../core/errors.ts";
import { maskMacro } from "./masking/secrets.ts";
import { regexFinds } from "./patterns.ts";

export interface MacroDefinition {
  macro: string;
  /** Zabbix withholds the value of a secret macro. */
  value?: string;
  /** `host` (`host NAME` among several), `template NAME` or `global`. */
  origin: string;
}

/** Finds the definition in effect for a reference such as `{$LOW_SPACE:"/var"}`. */
export type MacroLookup = (reference: string) => MacroDefinition | undefined;

/** A host or a template, with the macros set on it and the templates that it links. */
export interface MacroOwner<Definition = MacroDefinition> {
  definitions: Definition[];
  templateids: string[];
}

export interface MacroName {
  name: string;
  context?: string;
  isRegex: boolean;
}

export const MACRO_REFERENCE =
  /\{\$([A-Z0-9_.]+)(?::\s*(regex:\s*)?("(?:[^"\\]|\\.)*"\s*|[^}]*))?\}/;
const REFERENCE = new RegExp(MACRO_REFERENCE, "g");

export const macrosIn = (text: string): string[] =>
  text.includes("{$") ? (text.match(REFERENCE) ?? []) : [];

export function parseMacro(reference: string): MacroName {
  const [, name = "", regex, context] = MACRO_REFERENCE.exec(reference) ?? [];
  const unquoted = context?.startsWith('"')
    ? context.trim().slice(1, -1).replaceAll('\\"', '"')
    : context;
  return { name, context: unquoted, isRegex: regex !== undefined };
}

/** `{$A:x}` and `{$A:"x"}` are one macro. */
export const isSameMacro = (a: string, b: string): boolean =>
  Bun.deepEquals(parseMacro(a), parseMacro(b));

/** A macro as a person types it, with or without its braces. */
export function macroName(typed: string): string {
  const macro = typed.startsWith("{") ? typed : `{$${typed.replace(/^\$/, "")}}`;
  if (macrosIn(macro)[0] === macro) return macro;
  throw invalid(
    `'${typed}' is not a user macro`,
    "write it as {$CPU.UTIL.CRIT}, in single quotes at a shell",
  );
}

/**
 * The templates' definitions in Zabbix's order of precedence: level by level, and by id within a
 * level.
 */
export function inheritedDefinitions<Definition>(
  templateids: string[],
  templates: ReadonlyMap<string, MacroOwner<Definition>>,
): Definition[] {
  const definitions: Definition[] = [];
  const seen = new Set<string>();
  for (let level = templateids; level.length > 0; ) {
    const ids = unique(level).filter((id) => !seen.has(id));
    const owners = ids
      .sort((a, b) => Number(a) - Number(b))
      .flatMap((id) => templates.get(id) ?? []);
    for (const id of ids) seen.add(id);
    definitions.push(...owners.flatMap((owner) => owner.definitions));
    level = owners.flatMap((owner) => owner.templateids);
  }
  return definitions;
}

function servesContext(entry: MacroName, context: string | undefined): boolean {
  if (context === undefined || entry.context === undefined) return false;
  return entry.isRegex ? regexFinds(entry.context, context) === true : entry.context === context;
}

/**
 * `definitions` come in Zabbix's order of precedence: the host, its templates, then global.
 * A definition for the context, at any level, beats one without a context.
 */
export function macroLookup(definitions: readonly MacroDefinition[]): MacroLookup {
  const parsed = definitions.map((definition) => ({ definition, ...parseMacro(definition.macro) }));
  const byName = Map.groupBy(parsed, ({ name }) => name);
  return (reference) => {
    const { name, context } = parseMacro(reference);
    const named = byName.get(name) ?? [];
    const fitting = named.filter((entry) => servesContext(entry, context));
    const nearest = fitting.filter(
      ({ definition }) => definition.origin === fitting[0]?.definition.origin,
    );
    // On one host or template, an exact context wins, and then the first expression by its text.
    const best =
      nearest.find((entry) => !entry.isRegex) ??
      nearest.sort((a, b) => (String(a.context) < String(b.context) ? -1 : 1))[0];
    return (best ?? named.find((entry) => entry.context === undefined))?.definition;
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
