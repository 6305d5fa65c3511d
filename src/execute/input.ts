// Models send numbers, booleans and lists as strings, and "" or null for options that they do not
// use. That is put right here, once, for every front end; anything that is not exactly one reading
// is refused.

import { Check } from "typebox/schema";
import { isRecord } from "../core/collections.ts";
import type { Declaration } from "../core/declaration.ts";
import { type CommandName, type Failure, invalid } from "../core/errors.ts";
import { notePieces, splitAtCommas, TypedList } from "../core/lists.ts";
import { type Param, type ParamSchema, paramsOf } from "../core/params.ts";

const MAX_JSON_LENGTH = 1024 * 1024;
const MAX_JSON_DEPTH = 16;
const BOOLEANS = new Map([
  ...["true", "yes", "1"].map((word) => [word, true] as const),
  ...["false", "no", "0"].map((word) => [word, false] as const),
]);

const isUnused = (value: unknown, { type }: ParamSchema): boolean =>
  value === undefined ||
  value === null ||
  (typeof value === "string" && value.trim() === "") ||
  (type !== "object" && Array.isArray(value) && value.length === 0);

const isTooDeep = (value: unknown, depth = 0): boolean =>
  typeof value === "object" &&
  value !== null &&
  (depth >= MAX_JSON_DEPTH || Object.values(value).some((member) => isTooDeep(member, depth + 1)));

const tooLarge = (name: string): Failure => invalid(`'${name}' is larger than 1 MiB`);

function decodeJson(name: string, text: string, example: string): unknown {
  if (text.length > MAX_JSON_LENGTH) throw tooLarge(name);
  try {
    // A double cannot hold every id, so a long integer is kept as it was written.
    return JSON.parse(text, (_key, value, context?: { source: string }) =>
      Number.isInteger(value) && !Number.isSafeInteger(value) ? context?.source : value,
    );
  } catch {
    throw invalid(`'${name}' is not valid JSON`, `use double quotes, as in ${example}`);
  }
}

function asObject(name: string, value: unknown): unknown {
  const decoded =
    typeof value === "string" ? decodeJson(name, value, '{"output":["name"]}') : value;
  if (isTooDeep(decoded)) throw invalid(`'${name}' is nested deeper than ${MAX_JSON_DEPTH} levels`);
  if (JSON.stringify(decoded).length > MAX_JSON_LENGTH) throw tooLarge(name);
  return decoded;
}

const looksLikeJsonList = (text: string): boolean => /^\[\s*(["'\]]|\d+\s*[,\]])/.test(text);

/** A list may be one, or be text: JSON, or values between commas. */
function asList(name: string, schema: ParamSchema, value: unknown): unknown[] {
  const tooLong = (): Failure => invalid(`'${name}' must be ${expectation(schema)}`);
  const most = schema.maxItems ?? Number.POSITIVE_INFINITY;
  const typed = typeof value === "string" ? new TypedList([value]) : value;
  const texts = typed instanceof TypedList ? typed.texts : undefined;
  if (texts?.some(({ length }) => length > MAX_JSON_LENGTH)) throw tooLarge(name);
  const pieces = texts?.flatMap((text): unknown[][] => {
    if (!looksLikeJsonList(text.trim())) return [splitAtCommas(text, most + 1)];
    return (decodeJson(name, text, '["a","b"]') as unknown[]).map((entry) => [entry]);
  });
  const entries = (pieces ?? [value]).flat();
  if (entries.length > most) throw tooLong();
  const list = entries.map((entry) => coerce(name, schema.items as ParamSchema, entry));
  notePieces(list, pieces?.map((row) => row.map(String)) ?? []);
  return list;
}

function asBoolean(value: unknown): unknown {
  if (typeof value === "object") return value;
  return BOOLEANS.get(String(value).toLowerCase()) ?? value;
}

const asNumber = (value: unknown): unknown =>
  typeof value === "string" && /^-?\d+(\.\d+)?$/.test(value) ? Number(value) : value;

function asText({ enum: options }: ParamSchema, value: unknown): unknown {
  // Past 2^53 a number has lost digits, and would name some other object.
  const isExact = typeof value === "number" && Math.abs(value) <= Number.MAX_SAFE_INTEGER;
  const text = isExact ? String(value) : value;
  if (typeof text !== "string") return text;
  const spelling = (word: string): string => word.toLowerCase().replaceAll("_", "-");
  return options?.find((option) => spelling(option) === spelling(text)) ?? text;
}

function coerce(name: string, schema: ParamSchema, given: unknown): unknown {
  const value = typeof given === "string" ? given.trim() : given;
  // The database would end the text at a NUL, and so match what was not asked for.
  if (typeof value === "string" && (value.includes("\0") || !value.isWellFormed())) {
    throw invalid(`'${name}' holds a NUL or a broken character`);
  }
  if (schema.type === "object") return asObject(name, value);
  if (schema.type === "array") return asList(name, schema, value);
  const isListOfOne = Array.isArray(value) && value.length === 1 && !Array.isArray(value[0]);
  if (isListOfOne) return coerce(name, schema, value[0]);
  if (schema.type === "boolean") return asBoolean(value);
  return schema.type === "string" ? asText(schema, value) : asNumber(value);
}

function expectation(schema: ParamSchema): string {
  if (schema.enum) return `one of: ${schema.enum.join(", ")}`;
  if (schema.pattern) return "a numeric id";
  const expectations: Record<ParamSchema["type"], () => string> = {
    string: () => `text of at most ${schema.maxLength} characters`,
    integer: () => `a whole number from ${schema.minimum} to ${schema.maximum}`,
    number: () => "a number",
    boolean: () => "true or false",
    object: () => "a JSON object or array",
    array: () =>
      `a list of at most ${schema.maxItems} entries, none empty, each ${expectation(schema.items as ParamSchema)}`,
  };
  return expectations[schema.type]();
}

function isValid(schema: ParamSchema, value: unknown): boolean {
  if (schema.type === "object") return typeof value === "object" && value !== null;
  // Dropping an empty entry could turn a narrow write into a wide one.
  return Check(schema, value) && !(Array.isArray(value) && value.includes(""));
}

const signature = (params: Param[]): string =>
  params.map(({ name, required }) => (required ? `${name}*` : name)).join(", ") || "none";

type Declared = Pick<Declaration, "name" | "input" | "examples" | "file">;

function refusal({ name, input, examples }: Declared, message: string): Failure {
  const [example] = Object.values(examples);
  return invalid(message, (suggest) => {
    const accepted = `accepted (* required): ${signature(paramsOf(input))}`;
    return example ? `${accepted}; for example ${suggest(name as CommandName, example)}` : accepted;
  });
}

/** Undefined for an option that is not used. */
function readParam(declared: Declared, { name, schema, required }: Param, given: unknown): unknown {
  const value = isUnused(given, schema) ? undefined : coerce(name, schema, given);
  if (isUnused(value, schema)) {
    if (required) throw refusal(declared, `${declared.name} needs '${name}'`);
    return undefined;
  }
  if (!isValid(schema, value)) throw refusal(declared, `'${name}' must be ${expectation(schema)}`);
  // A file keeps its leading lines, so that its errors can be told by line.
  return name === declared.file && typeof given === "string" ? given : value;
}

/** The input as the operation declared it, or INVALID_ARGUMENTS with what it does accept. */
export function readInput(declared: Declared, raw: unknown): Record<string, unknown> {
  const { name: operation, input } = declared;
  const given = raw ?? {};
  if (!isRecord(given)) throw refusal(declared, `the parameters of ${operation} must be an object`);
  const unknown = Object.keys(given).filter((key) => !Object.hasOwn(input, key));
  if (unknown.length > 0) {
    throw refusal(declared, `${operation} has no parameter '${unknown.slice(0, 5).join("', '")}'`);
  }
  const entries = paramsOf(input).map((param) => [
    param.name,
    readParam(declared, param, given[param.name]),
  ]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}
