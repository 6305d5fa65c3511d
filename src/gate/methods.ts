// Judges API calls by the method table.
import type { WriteScope } from "../config/config-file.ts";
import { isRecord, some } from "../core/collections.ts";
import { Failure, invalid } from "../core/errors.ts";
import type { ApiCall } from "../domain/change.ts";
import { isMacroReference } from "../domain/masking.ts";
import {
  ERASES,
  EXCEPTIONS,
  INTERNAL,
  READS,
  REDIRECTS,
  REFUSED,
  WRITES,
  type WriteRule,
} from "./method-table.ts";

export type Risk = "write" | "destructive";
export type Fields = Record<string, unknown>;

export interface Assessment {
  scope: WriteScope;
  risk: Risk;
  /** Why it needs a person even while writes are on. */
  person?: string;
}

/** Agent, trapper, simple, internal, active agent, IPMI, SNMP trap, dependent and SNMP. */
export const ORDINARY_ITEM_TYPES = ["0", "2", "3", "5", "7", "12", "17", "18", "20"];
const EXECUTING_KEY = /^\s*(system\.run|vfs\.file\.(contents|regexp|regmatch)|web\.page\.|wmi\.)/i;
const JAVASCRIPT_STEP = 21;
/** Zabbix expands these wherever they are shown or sent, which would hand out what masking hides. */
const REVEALING_MACRO = /\{(\$|\?|INVENTORY|PROFILE|ITEM\.KEY|TRIGGER\.EXPRESSION)/;
const DELETES_AFTER_OR_AT_ONCE = ["0", "2"];

/** Zabbix ignores case and anything after a second dot. */
export const normaliseMethod = (text: string): string =>
  text.trim().toLowerCase().split(".").slice(0, 2).join(".");

export const objectOf = (method: string): string => method.split(".")[0] as string;

export const rowsOf = (params: unknown): unknown[] => [params ?? []].flat();

export const denied = (what: string, reason: string, suggestion?: string): Failure =>
  new Failure("OPERATION_DENIED", `${what} is refused: ${reason}`, {
    suggestion:
      suggestion ??
      ((suggest) => `${suggest("schema", { operation: "api-methods" })} lists what is allowed`),
  });

const refusalOf = (method: string): string =>
  REFUSED.get(method) ?? REFUSED.get(objectOf(method)) ?? "it is not in the table of known methods";

export function writeRule(method: string, { raw }: { raw: boolean }): WriteRule {
  const rule =
    WRITES.get(method) ?? EXCEPTIONS.get(method) ?? (raw ? undefined : INTERNAL.get(method));
  if (!rule) throw denied(method, refusalOf(method));
  return rule;
}

export const isRead = (method: string): boolean => READS.has(method);

function personNote({ person, guarded = [] }: WriteRule): string | undefined {
  if (person) return `needs a person: ${person}`;
  return guarded.length > 0 ? `needs a person for ${guarded.join(", ")}` : undefined;
}

/** The whole table, as `schema api-methods` prints it. `accepts` lists a read's selects, or a write's fields. */
export const methodTable = (): object[] => [
  ...[...READS].map(([method, selects]) => ({ method, risk: "read", accepts: some(selects) })),
  ...[...WRITES, ...EXCEPTIONS].map(([method, rule]) => ({
    method,
    risk: rule.fields ? "write" : "destructive",
    scope: rule.scope,
    accepts: rule.fields,
    note: personNote(rule),
  })),
  ...[...REFUSED].map(([name, note]) => ({
    method: name.includes(".") ? name : `${name}.*`,
    risk: "denied",
    note,
  })),
];

export const isId = (value: unknown): boolean =>
  (typeof value === "string" || Number.isSafeInteger(value)) &&
  /^[1-9]\d{0,18}$/.test(String(value));

function* members(value: unknown): Generator<[string, unknown]> {
  if (typeof value !== "object" || value === null) return;
  for (const member of Object.entries(value)) {
    yield member;
    yield* members(member[1]);
  }
}

function checkItem(method: string, item: Fields): void {
  if (item.type !== undefined && !ORDINARY_ITEM_TYPES.includes(String(item.type)))
    throw denied(
      `${method} with this type`,
      "only agent, SNMP, IPMI, simple, internal, trapper and dependent items carry no code",
    );
  if (EXECUTING_KEY.test(String(item.key_)))
    throw denied(`${method} with this key`, "it runs a command, reads a file or fetches a page");
  // Zabbix also takes a lone step, and a list keyed like an object.
  for (const [key, type] of members(item.preprocessing)) {
    if (key === "type" && (!/^\d+$/.test(String(type)) || Number(type) === JAVASCRIPT_STEP))
      throw denied(`${method} with this preprocessing`, "JavaScript steps carry code");
  }
}

function checkFields(method: string, row: Fields, allowed: string[]): void {
  const extra = Object.keys(row).filter((field) => !allowed.includes(field));
  if (extra.length > 0 || (EXCEPTIONS.has(method) && Object.keys(row).length < 2)) {
    const reason = EXCEPTIONS.has(method)
      ? refusalOf(method)
      : "a field may hold code or credentials unless it is known not to";
    const what = extra.length > 0 ? `${method} with '${extra.slice(0, 5).join("', '")}'` : method;
    throw denied(what, reason, `the fields allowed are: ${allowed.join(", ")}`);
  }
  for (const [key, value] of members(row)) {
    if (/community|passphrase|password|psk/.test(key) && value !== "" && !isMacroReference(value))
      throw denied(
        `${method} with '${key}'`,
        "it changes credentials",
        "refer to a macro, such as {$SNMP_COMMUNITY}",
      );
  }
  if (/^item(prototype)?\./.test(method)) checkItem(method, row);
}

const clearsTemplates = (row: Fields): boolean =>
  "templates_clear" in row || "templateids_clear" in row;

function isDestructive(method: string, row: Fields): boolean {
  if (method !== "discoveryrule.update")
    return clearsTemplates(row) || shortensHistory(method, row);
  return "lifetime_type" in row
    ? DELETES_AFTER_OR_AT_ONCE.includes(String(row.lifetime_type))
    : "lifetime" in row;
}

const shortensHistory = (method: string, row: Fields): boolean =>
  /^item(prototype)?\.update$/.test(method) &&
  ["history", "trends", "value_type"].some((field) => field in row);

function personFor(method: string, rule: WriteRule, row: Fields): string | undefined {
  if (clearsTemplates(row) || shortensHistory(method, row)) return ERASES;
  const enablesHost = method === "host.update" && "status" in row && String(row.status) !== "1";
  if (rule.person || enablesHost || rule.guarded?.some((field) => field in row))
    return rule.person ?? REDIRECTS;
  const expands = rule.scope === "configuration" && !EXCEPTIONS.has(method);
  if (
    expands &&
    [...members(row)].some(([, value]) => typeof value === "string" && REVEALING_MACRO.test(value))
  )
    return "it refers to a macro, whose value Zabbix would then show";
  return undefined;
}

/** Classifies a write from its method and parameters alone, or refuses it. */
export function assessCall({ method, params }: ApiCall, origin: { raw: boolean }): Assessment {
  const rule = writeRule(method, origin);
  const { scope, fields } = rule;
  const rows = rowsOf(params);
  if (!fields) {
    if (rows.length === 0 || !rows.every(isId))
      throw invalid(`${method} takes a list of ids`, 'for example ["42"]');
    return { scope, risk: "destructive", person: rule.person };
  }
  if (rows.length === 0 || !rows.every(isRecord)) {
    if (EXCEPTIONS.has(method)) checkFields(method, {}, fields);
    throw invalid(`${method} takes an object, or a list of objects that is not empty`);
  }
  for (const row of rows) checkFields(method, row, fields);
  return {
    scope,
    risk: rows.some((row) => isDestructive(method, row)) ? "destructive" : "write",
    person: rows.map((row) => personFor(method, rule, row)).find(Boolean),
  };
}
