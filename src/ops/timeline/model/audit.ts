// The audit log's details hold macros, headers, passwords and item keys in clear, so a value shows
// only if its field is listed here.
import { isRecord } from "../../../core/collections.ts";
import { TEXT_MACRO } from "../../../domain/codes.ts";
import { MASK, maskMacro } from "../../../domain/masking/secrets.ts";
import { severityName } from "../../../domain/severity.ts";
import { rfc3339 } from "../../../domain/time.ts";

export interface AuditedField {
  field: string;
  /** Both are left out where the values may not be shown. */
  before?: string;
  after?: string;
}

const asIs = (value: string): string => value;
const time = (value: string): string => (/^\d{1,10}$/.test(value) ? rfc3339(value) : MASK);
/** An item's interval can go on with a schedule, or be a macro. */
const interval = (value: string): string =>
  /^[\dsmhdw;/,:-]*$|^\{\$[\w.]+\}$/.test(value) ? value : MASK;
const status = (value: string): string => ({ 0: "enabled", 1: "disabled" })[value] ?? MASK;
const number = (value: string): string => (/^\d*$/.test(value) ? value : MASK);

/** By a field's path without its ids: with its object where the meaning depends on that. */
const HARMLESS = new Map<string, (value: string) => string>([
  ...["name", "host.host", "template.host", "trigger.description"].map(
    (path) => [path, asIs] as const,
  ),
  ...["active_since", "active_till", "timeperiods.start_date"].map((path) => [path, time] as const),
  ...[
    "delay",
    "history",
    "trends",
    "timeout",
    "lifetime",
    "enabled_lifetime",
    "esc_period",
    "timeperiods.period",
  ].map((path) => [path, interval] as const),
  ...[
    "proxyid",
    "proxy_hostid",
    "maintenance_type",
    "manual_close",
    "pause_suppressed",
    "value_type",
  ].map((path) => [path, number] as const),
  ["status", status],
  ["priority", severityName],
]);

const COMPARISON = /\)\s*(<=|>=|<>|[<>=])\s*(-?\d+(?:\.\d+)?[KMGTsmhdw]?)(?![\w.])/g;
const QUOTED = /"(?:[^"\\]|\\.)*"/g;
const KEY_ARGUMENTS = /\[[^[\]]*\]/g;

/** Of an expression, only the numbers that its functions are compared with. */
function thresholds(expression: string): string {
  const bare = expression.replace(QUOTED, "").replace(KEY_ARGUMENTS, "").replace(KEY_ARGUMENTS, "");
  return [...bare.matchAll(COMPARISON)]
    .map(([, operator, limit]) => `${operator}${limit}`)
    .join(", ");
}

/** `[verb, new value, old value]` for each path, such as `template.macros[12].value`. */
type Details = Map<string, (string | undefined)[]>;

function parseDetails(details: string): Details {
  try {
    const parsed: unknown = JSON.parse(details);
    const entries = Object.entries(isRecord(parsed) ? parsed : {});
    return new Map(
      entries.map(([path, entry]) => [path, Array.isArray(entry) ? entry.map(String) : []]),
    );
  } catch {
    return new Map();
  }
}

const MACRO_PATH = /^(usermacro|\w+\.macros\[(\d+)\])\.value$/;

/** The ids of the macros whose values changed. The log does not name them. */
export const macroIdsIn = (details: string): string[] =>
  [...parseDetails(details).keys()].flatMap((path) => MACRO_PATH.exec(path)?.[2] ?? []);

const RENAME_PATH = /^\w+\.macros\[(\d+)\]\.macro$/;

/** By macro id, the names that an update took from macros or gave them. */
export function macroRenamesIn(details: string): { id: string; name: string }[] {
  return [...parseDetails(details)].flatMap(([path, [, ...names]]) => {
    const id = RENAME_PATH.exec(path)?.[1];
    return id === undefined ? [] : names.map((name = "") => ({ id, name }));
  });
}

/**
 * Gives the names of a plain-text macro, its present one first: by its id, or without one the
 * updated global macro's.
 */
type MacroNamer = (id?: string) => string[];

function shown(
  field: string,
  [, after, before]: (string | undefined)[],
  show: (value: string) => string,
): AuditedField {
  return {
    field,
    before: before === undefined ? undefined : show(before),
    after: after === undefined ? undefined : show(after),
  };
}

/**
 * A macro that was renamed, or was a secret before or after, is judged by its most sensitive state.
 */
function macroChange(path: string, details: Details, macroNames: MacroNamer): AuditedField {
  const [, macro, id] = MACRO_PATH.exec(path) ?? [];
  const names = details.get(`${macro}.macro`)?.slice(1) ?? macroNames(id);
  if (names[0] === undefined) return { field: "macros" };
  const field = id === undefined ? "value" : names[0];
  const types = details.get(`${macro}.type`)?.slice(1) ?? [];
  if (types.some((type) => type !== TEXT_MACRO)) return { field };
  const show = (value: string): string =>
    names.every((name = "") => maskMacro(name, value) === value) ? value : MASK;
  return shown(field, details.get(path) ?? [], show);
}

function plainChange(path: string, recorded: (string | undefined)[]): AuditedField {
  const [object, ...parts] = path.replace(/\[[^\]]*\]/g, "").split(".");
  const field = parts.join(".");
  if (field === "expression") {
    const change = shown("threshold", recorded, thresholds);
    if (change.before && change.after && change.before !== change.after) return change;
  }
  const show = HARMLESS.get(`${object}.${field}`) ?? HARMLESS.get(field);
  // Deeper parts of a path can be a user's own text, such as the name of a header.
  return show ? shown(field, recorded, show) : { field: parts[0] ?? field };
}

/** What an update changed. */
export function fieldChanges(text: string, macroNames: MacroNamer): AuditedField[] {
  const details = parseDetails(text);
  const changes = [...details]
    .filter(([path]) => path.includes("."))
    .map(([path, recorded]) =>
      MACRO_PATH.test(path) ? macroChange(path, details, macroNames) : plainChange(path, recorded),
    );
  return [...new Map(changes.map((change) => [JSON.stringify(change), change])).values()];
}
