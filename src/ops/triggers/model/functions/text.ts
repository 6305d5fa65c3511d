// String functions. Positions count characters, from 1.
import { isRecord } from "../../../../core/collections.ts";
import { CannotReplay, fatal, type Known, toText, toUnsigned, type Value } from "../values.ts";
import { NOT_UNSIGNED } from "./maths.ts";
import type { ValueFunction } from "./types.ts";

const WHITESPACE = " \t\r\n";
const LONGEST_REPEAT = 2048;
const LONGEST_RESULT = 1_000_000;
const LAST_ASCII = 127;
const OUT_OF_BOUNDS = fatal("a string function is given a position or a length out of bounds");
const NO_JSON_VALUE = fatal("jsonpath finds no value");
/** `.name`, `['name']` or `[3]`. */
const PATH_STEP = /\.([\w-]+)(?![\w(-])|\[\s*(?:'([^'\\]*)'|"([^"\\]*)"|(-?\d+))\s*\]/gy;

/**
 * `kinds` has a letter for each operand: `t` for text, `n` for a whole number. Capitals are
 * optional.
 */
function ofText<Operands extends (string | number | undefined)[]>(
  kinds: string,
  calculate: (...operands: Operands) => Value,
): ValueFunction {
  return {
    operands: [kinds.replace(/[A-Z]/g, "").length, kinds.length],
    apply(operands, moment, { cutsText }) {
      const converted = operands.map((operand, index) =>
        kinds[index] === "n" ? Number(toUnsigned(operand, cutsText)) : toText(operand),
      );
      if (converted.includes(Number.NaN)) return NOT_UNSIGNED;
      const result = calculate(...(converted as Operands));
      moment.isClose = true;
      for (const text of [...converted, result]) {
        if (typeof text === "string") moment.spend(text.length);
      }
      return result;
    },
  };
}

function insert(text: string, start: number, length: number, addition: string): Value {
  const letters = [...text];
  if (start === 0 || start > letters.length || start - 1 + length > letters.length) {
    return OUT_OF_BOUNDS;
  }
  return letters.toSpliced(start - 1, length, addition).join("");
}

function mid(text: string, start: number, length: number): Value {
  const letters = [...text];
  if (start === 0 || start > letters.length) return OUT_OF_BOUNDS;
  return letters.slice(start - 1, start - 1 + length).join("");
}

function replace(text: string, old: string, replacement: string): Value {
  if (old === "") return text;
  const parts = text.split(old);
  if (parts.length * replacement.length > LONGEST_RESULT) {
    throw new CannotReplay("unmodelled", "replace() makes a text of over a million characters");
  }
  return parts.join(replacement);
}

function repeat(text: string, times: number): Value {
  if (text === "") return "";
  return [...text].length * times >= LONGEST_REPEAT ? OUT_OF_BOUNDS : text.repeat(times);
}

function trimmed(text: string, fromStart: string, fromEnd: string): string {
  const letters = [...text];
  const [heads, tails] = [new Set(fromStart), new Set(fromEnd)];
  const first = letters.findIndex((letter) => !heads.has(letter));
  const last = letters.findLastIndex((letter) => !tails.has(letter));
  return first < 0 ? "" : letters.slice(first, last + 1).join("");
}

function ascii(text: string): Value {
  const code = text.codePointAt(0) ?? 0;
  return code > LAST_ASCII ? OUT_OF_BOUNDS : code;
}

/** A whole number is measured as an integer, and anything else as text. */
const sizeIn = (unitBits: number): ValueFunction => ({
  operands: [1, 1],
  apply([operand], _, { cutsText }) {
    const integer = toUnsigned(operand as Known, cutsText);
    if (integer === undefined) return (Buffer.byteLength(toText(operand as Known)) * 8) / unitBits;
    return integer === 0n ? 0 : Math.ceil(integer.toString(2).length / unitBits);
  },
});

function follow(document: unknown, path: string): unknown {
  const steps = [...path.slice(1).matchAll(PATH_STEP)];
  if (`$${steps.map(([text]) => text).join("")}` !== path) {
    throw new CannotReplay("unmodelled", "jsonpath() is replayed only for a path to one member");
  }
  return steps.reduce((parent, [, dotted, single, double, index]) => {
    if (index !== undefined) return Array.isArray(parent) ? parent.at(Number(index)) : undefined;
    const name = dotted ?? single ?? double ?? "";
    return isRecord(parent) && Object.hasOwn(parent, name) ? parent[name] : undefined;
  }, document);
}

function jsonpath(text: string, path: string, fallback?: string): Value {
  let document: unknown;
  try {
    document = JSON.parse(text);
  } catch {
    return NO_JSON_VALUE;
  }
  if (typeof document !== "object" || document === null) return NO_JSON_VALUE;
  const found = follow(document, path);
  if (found === undefined) return fallback ?? NO_JSON_VALUE;
  return typeof found === "string" || typeof found === "number"
    ? toText(found)
    : JSON.stringify(found);
}

export const TEXT_FUNCTIONS: Record<string, ValueFunction> = {
  ascii: ofText("t", ascii),
  char: ofText("n", (code: number) =>
    code > LAST_ASCII ? OUT_OF_BOUNDS : String.fromCharCode(code).replace("\0", ""),
  ),
  concat: {
    ...ofText("", (...texts: string[]) => texts.join("")),
    operands: [2, Infinity],
  },
  insert: ofText("tnnt", insert),
  left: ofText("tn", (text: string, count: number) => [...text].slice(0, count).join("")),
  right: ofText("tn", (text: string, count: number) =>
    count === 0 ? "" : [...text].slice(-count).join(""),
  ),
  mid: ofText("tnn", mid),
  length: ofText("t", (text: string) => [...text].length),
  bitlength: sizeIn(1),
  bytelength: sizeIn(8),
  repeat: ofText("tn", repeat),
  replace: ofText("ttt", replace),
  trim: ofText("tT", (text: string, letters: string = WHITESPACE) =>
    trimmed(text, letters, letters),
  ),
  ltrim: ofText("tT", (text: string, letters: string = WHITESPACE) => trimmed(text, letters, "")),
  rtrim: ofText("tT", (text: string, letters: string = WHITESPACE) => trimmed(text, "", letters)),
  jsonpath: ofText("ttT", jsonpath),
};
