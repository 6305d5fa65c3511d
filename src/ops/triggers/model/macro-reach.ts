import { isSameMacro, type MacroLookup, macroLookup } from "../../../domain/macros.ts";

/**
 * Whether `macro`, set on the host, would give `reference` its value. It also serves each context
 * that has no definition.
 */
export function wouldServe(macro: string, reference: string, lookup: MacroLookup): boolean {
  if (isSameMacro(macro, reference)) return true;
  const candidate = { macro, origin: "host" };
  const inEffect = lookup(reference);
  const rivals = inEffect && !isSameMacro(inEffect.macro, macro) ? [inEffect] : [];
  return macroLookup([candidate, ...rivals])(reference) === candidate;
}
