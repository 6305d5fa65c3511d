// Judges API calls by the method table.
import type { WriteScope } from "../config/config-file.ts";
import { isRecord, some, unique } from "../core/collections.ts";
import { Failure, invalid } from "../core/errors.ts";
import { nearest } from "../core/spelling.ts";
import { type ApiCall, isLaterId } from "../domain/change.ts";
import { DISABLED, JAVASCRIPT_STEP } from "../domain/codes.ts";
import { AFTER, AT_ONCE } from "../domain/lost-resources.ts";
import { isMacroReference } from "../domain/masking/fields.ts";
import { MASK } from "../domain/masking/secrets.ts";
import { READS, REFUSED } from "./method-table.ts";
import { EXCEPTIONS, INTERNAL, REASONS, WRITES, type WriteRule } from "./write-table.ts";

export type Risk = "write" | "destructive";
export type Fields = Record<string, unknown>;

/** What a call's method and parameters tell, without asking Zabbix. */
export interface Classification {
  scope: WriteScope;
  risk: Risk;
  /** Why it needs a person even while writes are on. */
  person?: string;
}

/** Agent, trapper, simple, internal, active agent, IPMI, SNMP trap, dependent and SNMP. */
export const ORDINARY_ITEM_TYPES = ["0", "2", "3", "5", "7", "12", "17", "18", "20"];
const EXECUTING_KEY = /^\s*(system\.run|vfs\.file\.(contents|regexp|regmatch)|web\.page\.|wmi\.)/i;
const IN_THE_UI = "a person can do this in Zabbix's web UI";
/**
 * Zabbix expands these wherever they are shown or sent, which would hand out what masking hides.
 */
const REVEALING_MACRO = /\{(\$|\?|INVENTORY|PROFILE|ITEM\.KEY|TRIGGER\.EXPRESSION)/;
const CREDENTIAL_FIELD = /community|passphrase|password|psk/;
const COLLECTORS = /^(host|item|itemprototype|discoveryrule)\.update$/;

/** Zabbix ignores case and anything after a second dot. */
export const normaliseMethod = (text: string): string =>
  text.trim().toLowerCase().split(".").slice(0, 2).join(".");

export const objectOf = (method: string): string => method.split(".")[0] as string;

/** `create`, `update`, `delete`, `massadd` and so on. A global macro's are named like a host's. */
export const verbOf = (method: string): string =>
  (method.split(".")[1] ?? "").replace(/global$/, "");

export const rowsOf = (params: unknown): unknown[] => [params ?? []].flat();

/** The rows that are objects, and not ids. */
export const recordsOf = (params: unknown): Fields[] => rowsOf(params).filter(isRecord);

export const denied = (what: string, reason: string, suggestion?: string): Failure =>
  new Failure("OPERATION_DENIED", `${what} is refused: ${reason}`, { suggestion });

const refusalOf = (method: string): string =>
  REFUSED.get(method) ?? REFUSED.get(objectOf(method)) ?? "it is not in the table of known methods";

function alternativesTo(method: string): string {
  const object = objectOf(method);
  const allowed = [...READS.keys(), ...WRITES.keys(), ...EXCEPTIONS.keys()];
  const own = allowed.filter((name) => objectOf(name) === object);
  if (own.length > 0) return `the ${object} methods allowed are: ${own.join(", ")}`;
  if (REFUSED.has(object)) return IN_THE_UI;
  const meant = nearest(method, allowed);
  if (meant) return `did you mean ${meant}?`;
  return `the objects allowed are: ${unique(allowed.map(objectOf)).sort().join(", ")}`;
}

export function writeRule(method: string, { raw }: { raw: boolean }): WriteRule {
  const rule =
    WRITES.get(method) ?? EXCEPTIONS.get(method) ?? (raw ? undefined : INTERNAL.get(method));
  if (!rule) throw denied(method, refusalOf(method), alternativesTo(method));
  return rule;
}

/** The id field of the objects that a write creates, changes or deletes. */
export const keyOf = (method: string): string => writeRule(method, { raw: false }).key;

export const isRead = (method: string): boolean => READS.has(method);

function personNote(method: string, { person, guarded, fields }: WriteRule): string | undefined {
  if (person) return `needs a person: ${person}`;
  if (!fields) return "needs a person, unless its plan can be undone";
  const names = [...(guarded?.keys() ?? []), ...(COLLECTORS.test(method) ? ["enabling"] : [])];
  if (names.length === 0 || EXCEPTIONS.has(method)) return undefined;
  return `needs a person for ${names.join(", ")}`;
}

/**
 * The whole table, as `schema api-methods` prints it. `accepts` lists a read's selects, or a
 * write's fields.
 */
export const methodTable = (): object[] => [
  ...[...READS].map(([method, selects]) => ({ method, risk: "read", accepts: some(selects) })),
  ...[...WRITES, ...EXCEPTIONS].map(([method, rule]) => ({
    method,
    risk: rule.fields ? "write" : "destructive",
    scope: rule.scope,
    accepts: rule.fields,
    note: personNote(method, rule),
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

/** Every member at any depth, with its name. */
export function* members(value: unknown): Generator<[string, unknown]> {
  if (typeof value !== "object" || value === null) return;
  for (const member of Object.entries(value)) {
    yield member;
    yield* members(member[1]);
  }
}

export const textsIn = (value: unknown): string[] =>
  [...members([value])].flatMap(([, member]) => (typeof member === "string" ? member : []));

function codeInItem(method: string, item: Fields): Failure | undefined {
  if (item.type !== undefined && !ORDINARY_ITEM_TYPES.includes(String(item.type))) {
    const ordinary = "agent, SNMP, IPMI, simple, internal, trapper and dependent";
    return denied(`${method} with this type`, `only ${ordinary} items carry no code`, IN_THE_UI);
  }
  if (EXECUTING_KEY.test(String(item.key_))) {
    return denied(
      `${method} with this key`,
      "it runs a command, reads a file or fetches a page",
      IN_THE_UI,
    );
  }
  // Zabbix also takes a lone step, and a list keyed like an object.
  const hasScript = members(item.preprocessing).some(
    ([key, type]) =>
      key === "type" && (!/^\d+$/.test(String(type)) || Number(type) === Number(JAVASCRIPT_STEP)),
  );
  if (!hasScript) return undefined;
  return denied(`${method} with this preprocessing`, "JavaScript steps carry code", IN_THE_UI);
}

function unlistedFields(method: string, row: Fields, allowed: string[]): Failure | undefined {
  const extra = Object.keys(row).filter((field) => !allowed.includes(field));
  const isException = EXCEPTIONS.has(method);
  if (extra.length === 0 && !(isException && Object.keys(row).length < 2)) return undefined;
  const reason = isException
    ? refusalOf(method)
    : "a field may hold code or credentials unless it is known not to";
  const what = extra.length > 0 ? `${method} with '${extra.slice(0, 5).join("', '")}'` : method;
  return denied(what, reason, `the fields allowed are: ${allowed.join(", ")}`);
}

function credentialIn(method: string, row: Fields): Failure | undefined {
  const found = members(row).find(
    ([key, value]) => CREDENTIAL_FIELD.test(key) && value !== "" && !isMacroReference(value),
  );
  const suggestion = "refer to a macro, such as {$SNMP_COMMUNITY}";
  return found && denied(`${method} with '${found[0]}'`, "it changes credentials", suggestion);
}

/** Why a row is outside the table, if it is. */
const objectionTo = (method: string, row: Fields, allowed: string[]): Failure | undefined =>
  unlistedFields(method, row, allowed) ??
  credentialIn(method, row) ??
  (/^item(prototype)?\./.test(method) ? codeInItem(method, row) : undefined);

/** Masked text that is written back would replace the real value. A note replaces nothing. */
export function refuseMask({ method, params }: ApiCall): void {
  if (method === "event.acknowledge") return;
  for (const row of recordsOf(params)) {
    const field = Object.keys(row).find((name) =>
      textsIn(row[name]).some((text) => text.includes(MASK)),
    );
    if (field === undefined) continue;
    throw invalid(
      `'${field}' holds ${MASK}, which stands for a hidden value, and would be written in its place`,
      field === "macros"
        ? 'add one macro with usermacro.create {"hostid":…,"macro":…,"value":…}, or use usermacro.update'
        : "send the real text, or leave the field out to keep what it holds",
    );
  }
}

const setsStatus = (method: string, row: Fields): boolean =>
  COLLECTORS.test(method) && row.status !== undefined;

/** Whether a row switches off a host, an item or a discovery rule. */
export const stopsCollection = (method: string, row: Fields): boolean =>
  setsStatus(method, row) && row.status?.toString() === DISABLED;

function personFor(method: string, rule: WriteRule, row: Fields): string | undefined {
  if (rule.person) return rule.person;
  const guarded = rule.guarded?.entries().find(([field]) => row[field] !== undefined);
  if (guarded) return guarded[1];
  if (setsStatus(method, row) && !stopsCollection(method, row)) return REASONS.switchesOn;
  const expands = rule.scope === "configuration" && !EXCEPTIONS.has(method);
  const reveals = expands && textsIn(row).some((text) => REVEALING_MACRO.test(text));
  return reveals ? REASONS.revealsMacro : undefined;
}

function deletesLostResources({ lifetime_type, lifetime }: Fields): boolean {
  if (lifetime_type === undefined) return lifetime !== undefined;
  return [AFTER, AT_ONCE].includes(String(lifetime_type));
}

const ERASING: (string | undefined)[] = [REASONS.erasesHistory, REASONS.shortensHistory];

function assessDelete(
  method: string,
  { scope, person }: WriteRule,
  ids: unknown[],
): Classification {
  if (ids.length > 0 && ids.every(isId)) return { scope, risk: "destructive", person };
  throw invalid(`${method} takes a list of ids`, 'for example ["42"]');
}

/**
 * Classifies a write, or refuses it. A raw call must keep to the table. A named operation may copy
 * other settings from what is in Zabbix, and then needs a person.
 */
export function assessCall({ method, params }: ApiCall, origin: { raw: boolean }): Classification {
  const rule = writeRule(method, origin);
  const { scope, fields, namedFields = [] } = rule;
  const rows = rowsOf(params);
  if (!fields) return assessDelete(method, rule, rows);
  if (rows.length === 0 || !rows.every(isRecord)) {
    const malformed = invalid(`${method} takes an object, or a list of objects that is not empty`);
    throw unlistedFields(method, {}, fields) ?? malformed;
  }
  // The gate would look such an id up only when sending, after the call's reach was counted.
  if (origin.raw && textsIn(rows).some(isLaterId)) throw invalid(`${method} needs numeric ids`);
  const allowed = origin.raw ? fields : [...fields, ...namedFields];
  const objection = rows.map((row) => objectionTo(method, row, allowed)).find(Boolean);
  if (objection && (origin.raw || !WRITES.has(method))) throw objection;

  const reasons = rows.map((row) => personFor(method, rule, row));
  const erasing = reasons.find((reason) => ERASING.includes(reason));
  const isDestructive = erasing !== undefined || rows.some(deletesLostResources);
  return {
    scope,
    risk: isDestructive ? "destructive" : "write",
    person: erasing ?? reasons.find(Boolean) ?? (objection && REASONS.unlisted),
  };
}
