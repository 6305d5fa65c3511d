import { RE2JS } from "re2js";
import { CannotReplay } from "../values.ts";

const LARGEST_PROGRAM = 5000;
/** Characters read, times the size of the compiled expression: the most that RE2 can need. */
const MAX_WORK = 300_000_000;
const LITERAL = /^[^\\^$.|?*+()[\]{}]*$/;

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

/** Matches in linear time, and each distinct text once, so that no expression can stall a replay. */
export function regexTest(pattern: string, ignoresCase = false): (text: string) => boolean {
  if (!ignoresCase && LITERAL.test(pattern) && !pattern.startsWith("@")) {
    return (text) => text.includes(pattern);
  }
  const compiled = compile(pattern, ignoresCase);
  const results = new Map<string, boolean>();
  let work = 0;
  const test = (text: string): boolean => {
    work += text.length * compiled.programSize();
    if (work > MAX_WORK) {
      throw new CannotReplay("unmodelled", "a regular expression has too much text to search");
    }
    return compiled.test(text);
  };
  return (text) => results.getOrInsertComputed(text, test);
}
