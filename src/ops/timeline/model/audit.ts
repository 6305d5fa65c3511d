// The audit log's details hold macros, headers, passwords and item keys in clear, so a value shows only if listed here.
import { isRecord } from "../../../core/collections.ts";
import { MASK, maskMacro } from "../../../domain/secrets.ts";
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

/** Zabbix records `[verb, new value, old value]` for each path, such as `template.macros[12].value`. */
function parseDetails(details: string): Map<string, (string | undefined)[]> {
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

/** What an update changed. `macroName` gives the name of a plain-text macro: by id, or the updated global one's. */
export function fieldChanges(
  details: string,
  macroName: (id?: string) => string | undefined,
): AuditedField[] {
  const entries = parseDetails(details);

  function describe(path: string, after?: string, before?: string): AuditedField {
    const [object, ...parts] = path.replace(/\[[^\]]*\]/g, "").split(".");
    const field = parts.join(".");
    const shown = (name: string, show: (value: string) => string): AuditedField => ({
      field: name,
      before: before === undefined ? undefined : show(before),
      after: after === undefined ? undefined : show(after),
    });

    const [, macro, id] = MACRO_PATH.exec(path) ?? [];
    if (macro) {
      // A macro that was renamed, or was a secret before or after, is judged by its most sensitive state.
      const names = entries.get(`${macro}.macro`)?.slice(1) ?? [macroName(id)];
      const isPlain =
        entries
          .get(`${macro}.type`)
          ?.slice(1)
          .every((type) => type === "0") ?? true;
      if (names[0] === undefined) return { field: "macros" };
      const label = id === undefined ? "value" : names[0];
      return isPlain
        ? shown(label, (value) => maskMacro(names.join(" "), value))
        : { field: label };
    }
    if (field === "expression" && before && after) {
      const change = shown("threshold", thresholds);
      if (change.before && change.after && change.before !== change.after) return change;
    }
    const show = HARMLESS.get(`${object}.${field}`) ?? HARMLESS.get(field);
    // Deeper parts of a path can be a user's own text, such as the name of a header.
    return show ? shown(field, show) : { field: parts[0] ?? field };
  }

  const changes = [...entries].flatMap(([path, [, after, before]]) =>
    path.includes(".") ? describe(path, after, before) : [],
  );
  return [...new Map(changes.map((change) => [JSON.stringify(change), change])).values()];
}
