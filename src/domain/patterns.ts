import type Picomatch from "picomatch";
import { invalid } from "../core/errors.ts";

const MAX_STARS = 16;
const MAX_LENGTH = 2048;

export const isPattern = (text: string): boolean => text.includes("*");

/** One spelling for text that differs only in case or composition. Greek has two small sigmas. */
export const foldCase = (text: string): string =>
  text.toLowerCase().normalize("NFC").replaceAll("ς", "σ");

/** Respells whatever picomatch could read as syntax or a path. Folded text has no capitals, so nothing collides. */
const neutral = (folded: string): string =>
  folded.replace(/[^a-z0-9\u0080-\u2027\u202a-\uffff]/g, (char) => `X${char.charCodeAt(0)}Z`);

/** Tests whole names, ignoring case. `*` stands for any text and is the only wildcard. */
export function matcher(pattern: string): (name: string) => boolean {
  const [head = "", ...inner] = foldCase(pattern).split(/\*+/);
  if (inner.length > MAX_STARS || pattern.length > MAX_LENGTH) {
    throw invalid(
      `A pattern can hold at most ${MAX_STARS} stars and ${MAX_LENGTH} characters.`,
      "Use a simpler one, such as web-*.",
    );
  }
  const tail = inner.pop();
  if (tail === undefined) return (name) => foldCase(name) === head;

  // Each further star multiplies picomatch's backtracking, so it gets one, and the inner parts are found in turn.
  // The outer letters let that star match an empty name.
  const picomatch: typeof Picomatch = require("picomatch");
  const hasEnds = picomatch(`A${neutral(head)}*${neutral(tail)}A`);
  return (name) => {
    const folded = foldCase(name);
    if (!hasEnds(`A${neutral(folded)}A`)) return false;
    let position = head.length;
    for (const part of inner) {
      const found = folded.indexOf(part, position);
      if (found < 0) return false;
      position = found + part.length;
    }
    return position <= folded.length - tail.length;
  };
}

/**
 * Regular expressions come from Zabbix's users, so they run on an engine that cannot stall.
 * The answer is undefined for one that needs more than RE2 has, which is the price of matching in linear time.
 */
export function regexFinds(expression: string, text: string): boolean | undefined {
  const { RE2JS }: typeof import("re2js") = require("re2js");
  try {
    return RE2JS.compile(expression).matcher(text).find();
  } catch {
    return undefined;
  }
}
