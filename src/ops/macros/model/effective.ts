import { type MacroDefinition, macroLookup, macrosIn, parseMacro } from "../../../domain/macros.ts";
import { searchMatcher } from "../../../domain/names.ts";

export const [ON_HOST, GLOBAL] = ["host", "global"];

export interface Effective<Definition> {
  definition: Definition;
  /** The one that would be in effect without it. */
  overridden?: Definition;
}

/** From a host's definitions, in order of precedence, to those in effect that `search` asks for. */
export function effectiveMacros<Definition extends MacroDefinition>(
  search = "",
): (definitions: Definition[]) => Effective<Definition>[] {
  const whole = macrosIn(search)[0] === search ? parseMacro(search) : undefined;
  if (whole?.context !== undefined && !whole.isRegex)
    return (definitions) => inEffectFor(search, definitions);

  const matches = searchMatcher(search);
  const isWanted = (macro: string): boolean =>
    whole ? parseMacro(macro).name === whole.name : matches(macro, parseMacro(macro).name);
  // Thousands of hosts share a few hundred names.
  const keys = new Map<string, string | undefined>();
  const keyOf = ({ macro }: Definition): string | undefined =>
    keys.getOrInsertComputed(macro, () =>
      isWanted(macro) ? JSON.stringify(parseMacro(macro)) : undefined,
    );
  return (definitions) =>
    [...Map.groupBy(definitions.filter(keyOf), keyOf).values()].map(([definition, overridden]) => ({
      definition: definition as Definition,
      overridden,
    }));
}

/** A macro with a context may be served by a regular expression, or by the macro without one. */
function inEffectFor<Definition extends MacroDefinition>(
  reference: string,
  definitions: Definition[],
): Effective<Definition>[] {
  const among = (some: Definition[]) => macroLookup(some)(reference) as Definition | undefined;
  const definition = among(definitions);
  if (!definition) return [];
  return [{ definition, overridden: among(definitions.filter((other) => other !== definition)) }];
}
