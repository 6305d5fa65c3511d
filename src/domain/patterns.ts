// Name patterns: `*`, `?`, `{a,b}` and `{01..20}`. Everything else, brackets included, is literal.
import type Picomatch from "picomatch";
import { invalid } from "../core/errors.ts";

const MAX_STARS = 16;
const MAX_LENGTH = 2048;
const MAX_ALTERNATIVES = 10_000;
const PRIVATE_USE = 0xe000;

/** A list or a range in braces. Zabbix's macros, such as `{$A:"x,y"}`, are neither. */
const BRACES = /\{(?![$#?])(?:[^{}]*,[^{}]*|\d{1,9}\.\.\d{1,9})\}/g;
const WILDCARDS = new RegExp(`(${BRACES.source}|[*?])`, "g");

export const isPattern = (text: string): boolean => text.search(WILDCARDS) >= 0;

/** The pattern in stars alone, which is all that Zabbix's search knows. It matches no less. */
export const outlineOf = (pattern: string): string =>
  pattern.replace(WILDCARDS, "*").replace(/\*+/g, "*");

/** One spelling for text that differs only in case or composition. Greek has two small sigmas. */
export const foldCase = (text: string): string =>
  text.toLowerCase().normalize("NFC").replaceAll("ς", "σ");

/** Respells, letter for letter, whatever picomatch would read as syntax or as part of a path. */
const neutral = (folded: string): string =>
  folded.replace(/[^a-z0-9\u0080-\uffff]/g, (char) =>
    String.fromCharCode(PRIVATE_USE + char.charCodeAt(0)),
  );

const tooComplex = (limit: string): Error =>
  invalid(`A pattern can hold at most ${limit}.`, "Use a simpler one, such as web-*.");

function alternativesIn(braces: string): string[] {
  const inside = braces.slice(1, -1);
  if (inside.includes(",")) return inside.split(",");
  const ends = inside.split("..");
  const [low = 0, high = 0] = ends.map(Number).sort((a, b) => a - b);
  if (high - low >= MAX_ALTERNATIVES) throw tooComplex(`${MAX_ALTERNATIVES} alternatives`);
  const isPadded = ends.some((end) => /^0\d/.test(end));
  const width = isPadded ? Math.max(...ends.map(({ length }) => length)) : 0;
  return Array.from({ length: high - low + 1 }, (_, step) => `${low + step}`.padStart(width, "0"));
}

/** The regular expression for a stretch of a pattern between two stars. */
function sourceOf(stretch: string): string {
  const picomatch: typeof Picomatch = require("picomatch");
  const spell = (text: string): string => text.split("?").map(neutral).join("?");
  // Splitting on a captured separator puts the braces at the odd places.
  const parts = stretch.split(new RegExp(`(${BRACES.source})`)).map((part, index) => {
    if (index % 2 === 0) return spell(part);
    const alternatives = alternativesIn(part).map(spell);
    return alternatives.length > 1 ? `{${alternatives.join(",")}}` : alternatives[0];
  });
  const glob = parts.join("");
  return glob && picomatch.parse(glob, { dot: true, fastpaths: false } as object).output;
}

function checkSize(pattern: string): void {
  if (pattern.length > MAX_LENGTH || pattern.split(/\*+/).length - 1 > MAX_STARS) {
    throw tooComplex(`${MAX_STARS} stars and ${MAX_LENGTH} characters`);
  }
  const sizes = (pattern.match(BRACES) ?? []).map((braces) => alternativesIn(braces).length);
  if (sizes.reduce((product, size) => product * size, 1) > MAX_ALTERNATIVES) {
    throw tooComplex(`${MAX_ALTERNATIVES} alternatives`);
  }
}

/** Tests whole names, ignoring case. A name that is spelt as the pattern is matches it too. */
export function matcher(pattern: string): (name: string) => boolean {
  checkSize(pattern);
  const folded = foldCase(pattern);
  const fits = isPattern(folded) ? wildcardTest(folded) : () => false;
  return (name) => {
    const foldedName = foldCase(name);
    return foldedName === folded || fits(neutral(foldedName));
  };
}

/** Each star would multiply picomatch's backtracking, so the stretches are found in turn. */
function wildcardTest(pattern: string): (name: string) => boolean {
  const starred = pattern.match(BRACES)?.find((braces) => braces.includes("*"));
  if (starred) {
    const tests = alternativesIn(starred).map((one) =>
      wildcardTest(pattern.replace(starred, () => one)),
    );
    return (name) => tests.some((test) => test(name));
  }
  const stretches = pattern.split(/\*+/).map(sourceOf);
  // Looking behind finds where a stretch can end soonest, which leaves most for the rest.
  const steps = stretches.map((source, index) => {
    const start = index === 0 ? "^" : "";
    const isLast = index === stretches.length - 1;
    return new RegExp(isLast ? `${start}(?:${source})$` : `(?<=${start}(?:${source}))`, "u");
  });
  return (name) => {
    let rest = name;
    for (const step of steps) {
      const found = step.exec(rest);
      if (!found) return false;
      rest = rest.slice(found.index);
    }
    return true;
  };
}

/**
 * Regular expressions come from Zabbix's users, so they run on an engine that cannot stall.
 * The answer is undefined for one that needs more than RE2 has, which is the price of matching in
 * linear time.
 */
export function regexFinds(expression: string, text: string): boolean | undefined {
  const { RE2JS }: typeof import("re2js") = require("re2js");
  try {
    return RE2JS.compile(expression).matcher(text).find();
  } catch {
    return undefined;
  }
}
