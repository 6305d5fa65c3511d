// Zabbix answers many a mistaken option with a plausible result. Here each is put right, refused or
// warned of.
import { isRecord } from "../../core/collections.ts";
import { invalid } from "../../core/errors.ts";
import type { ApiCall } from "../../domain/change.ts";
import { READS, SEARCHABLE } from "../../gate/method-table.ts";
import { denied, type Fields, objectOf, rowsOf } from "../../gate/methods.ts";
import type { Context } from "../../zabbix/context.ts";

/**
 * Options for which false asks for the opposite. Zabbix takes any other as set, whatever its value.
 */
const TWO_WAY =
  /\.(acknowledged|suppressed|symptom|inherited|templated|dependent|expired|maintenance|withProblemsSuppressed)$|^(item|itemprototype|discoveryrule|httptest)\.(monitored|with_triggers)$/;
/** Fields that are also options; the rest count only inside `filter` or `search`. */
const FIELD_OPTIONS =
  /^(item|trigger|triggerprototype)\.host$|^(event|problem)\.(acknowledged|suppressed|source|object|action)$|^(alert\.eventsource|history\.history|usergroup\.status|graphitem\.type|sla\.slaid)$/;
const FIELD_LISTS = /^(output|select.*|sortfield)$/;

/** Models send nested lists and objects as strings. */
export function decoded(name: string, value: unknown): unknown {
  if (typeof value !== "string" || !/^\s*(\[|\{(?![$#]))/.test(value)) return value;
  try {
    return JSON.parse(value);
  } catch {
    throw invalid(
      `'${name}' is not valid JSON`,
      'use double quotes, as in {"search":{"name":"web"},"groupids":["69"]}',
    );
  }
}

/** Zabbix passes over a condition with no value. */
export const isBlank = (wanted: unknown): boolean => wanted === "" || rowsOf(wanted).length === 0;

/** Inside a filter, text that only looks like a list may be a name. */
const listInText = (value: unknown): unknown =>
  typeof value === "string" && /^\[\s*"[^"\\]*"(\s*,\s*"[^"\\]*")*\s*\]$/.test(value)
    ? JSON.parse(value)
    : value;

function meant(name: string, given: unknown): unknown {
  const value = given === "true" || given === "false" ? given === "true" : decoded(name, given);
  if (name === "sortorder")
    return Array.isArray(value)
      ? value.map((order) => String(order).toUpperCase())
      : String(value).toUpperCase();
  if (FIELD_LISTS.test(name) && typeof value === "string" && !/^(extend|count)$/.test(value))
    return value.split(",").map((field) => field.trim());
  if (name === "filter" && isRecord(value))
    return Object.fromEntries(
      Object.entries(value).map(([field, wanted]) => [field, listInText(wanted)]),
    );
  // PHP writes an empty object this way, so examples do.
  return /^(filter|search)/.test(name) && Array.isArray(value) && value.length === 0 ? {} : value;
}

function checkOptions(method: string, query: Fields): void {
  const selects = READS.get(method) ?? [];
  const names = Object.keys(query);
  const unknown = names.find((name) => /^select/i.test(name) && !selects.includes(name));
  if (unknown)
    throw invalid(
      `${method} has no '${unknown}'`,
      `its select parameters are: ${selects.join(", ") || "none"}`,
    );
  const field = names.find(
    (name) =>
      (SEARCHABLE.has(name) || /^[a-z_]+id$/.test(name)) &&
      !FIELD_OPTIONS.test(`${objectOf(method)}.${name}`),
  );
  if (field)
    throw invalid(
      `'${field}' is a field and not an option of ${method}, so it would narrow nothing`,
      `use ${field.endsWith("id") ? `"${field}s", or ` : ""}{"filter":{"${field}":…}}`,
    );
  if (query.output === "count")
    throw invalid(`Zabbix ignores "output": "count"`, 'use "countOutput": true');
  if ("expandComment" in query)
    throw denied("expandComment", "it reveals the values of macros", "leave it out");
}

function warnOfBlankFilters({ filter }: Fields, warn: Context["warn"]): void {
  for (const [field, wanted] of Object.entries(isRecord(filter) ? filter : {})) {
    if (isBlank(wanted)) warn(`The filter on '${field}' is empty, so it narrows nothing.`);
  }
}

/** The options of a raw read, as they were meant. */
export function queryOf({ method, params }: ApiCall, warn: Context["warn"]): Fields {
  if (Array.isArray(params) && params.length > 0)
    throw invalid(`${method} takes an object`, 'for example {"output":["name"]}');
  const query: Fields = {};
  for (const [name, given] of Object.entries(params)) {
    if (given === null || given === "") continue;
    const value = meant(name, given);
    if (value !== false || TWO_WAY.test(`${objectOf(method)}.${name}`)) query[name] = value;
    else if (/^(monitored|active|only_true|with)/.test(name))
      warn(`'${name}' can only be switched on, so false narrows nothing.`);
  }
  checkOptions(method, query);
  warnOfBlankFilters(query, warn);
  return query;
}
