import { RE2JS } from "re2js";
import type { Spend } from "../moment.ts";
import { CannotReplay } from "../values.ts";

const LARGEST_PROGRAM = 5000;
/** Comparing a character, or moving one of RE2's threads past it, is a small part of a step. */
const CHARACTERS_A_STEP = 8;
const LITERAL = /^(?!@)[^\\^$.|?*+()[\]{}]*$/;

function compile(pattern: string, ignoresCase: boolean): RE2JS {
  const unmodelled = (why: string): CannotReplay => new CannotReplay("unmodelled", why);
  if (pattern.startsWith("@")) throw unmodelled("global regular expressions are not replayed");
  let compiled: RE2JS;
  try {
    compiled = RE2JS.compile(pattern, RE2JS.MULTILINE | (ignoresCase ? RE2JS.CASE_INSENSITIVE : 0));
  } catch {
    throw unmodelled("a regular expression is not valid, or looks around or refers back");
  }
  if (compiled.programSize() > LARGEST_PROGRAM)
    throw unmodelled("a regular expression is too large");
  return compiled;
}

export const partTest =
  (part: string, spend: Spend) =>
  (text: string): boolean => {
    spend(text.length / CHARACTERS_A_STEP);
    return text.includes(part);
  };

/**
 * Matches in linear time, and each distinct text once, so that no expression can stall a replay.
 */
export function regexTest(
  pattern: string,
  spend: Spend,
  ignoresCase = false,
): (text: string) => boolean {
  if (!ignoresCase && LITERAL.test(pattern)) return partTest(pattern, spend);
  const compiled = compile(pattern, ignoresCase);
  const results = new Map<string, boolean>();
  const test = (text: string): boolean => {
    spend((text.length * compiled.programSize()) / CHARACTERS_A_STEP);
    return compiled.test(text);
  };
  return (text) => results.getOrInsertComputed(text, test);
}
