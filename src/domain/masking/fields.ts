// Masks API objects by field, at any depth, for replies and requests alike.
import { isRecord } from "../../core/collections.ts";
import type { ApiCall } from "../change.ts";
import { CALCULATED } from "../watch/item-types.ts";
import { maskError, UNKNOWN_ORIGIN } from "./errors.ts";
import { type KeyOwner, maskItemKey, maskQueriedKeys } from "./keys.ts";
import { isPlainQuantity, MASK, maskMacro } from "./secrets.ts";
import { isSecretTag, maskUrl } from "./text.ts";

type Row = Record<string, unknown>;

/** Fields of some rows that were masked with more knowledge than the row itself gives. */
export type Masked = Map<object, Record<string, string>>;

interface Place {
  /** The API object, such as `host`, or the member that holds the row. */
  name: string;
  masked?: Masked;
}

/** The `source` of events that report an unsupported item or rule, or an unknown trigger. */
export const INTERNAL_SOURCE = "3";
/** Preprocessing steps whose parameter is a path into the value: XPath and JSONPath. */
const PATH_STEPS = ["11", "12"];

const CREDENTIAL = /passw|passphrase|community|psk|secret|token$|^(sessionid|privatekey)$/;
/** Fields that are sent or run, where people write credentials as they are. */
const PAYLOADS = new Set(
  `headers posts query_fields parameters exec_params script command variables http_proxy http_user
  jmx_endpoint config error_handler_params`.split(/\s+/),
);
const USER_PLACES = ["user", "users", "auditlog", "acknowledges"];
const NOTE_PLACES = ["acknowledges", "event"];
const INTERFACE_PLACES = ["hostinterface", "interfaces", "interface"];
const MACRO_PLACES = ["usermacro", "macros"];
const TAG_PLACE = /tags$/i;
const AUDITED_VALUE =
  /\.(status|priority|severity|active_since|active_till|delay|history|trends|\w*lifetime\w*)$/;
const RECIPIENT = /^([\w.+-]{1,64}@[\w.-]+\.[a-z]+|\+[\d ()-]{6,20}|[#@][\w.-]{1,32})$/i;

/** Inventory fields that describe a machine. The rest are free text, where people keep logins. */
export const OPEN_INVENTORY = [
  "hostid",
  "inventory_mode",
  "os",
  "os_short",
  "os_full",
  "hw_arch",
  "vendor",
  "model",
  "location_lat",
  "location_lon",
];

export const isMacroReference = (value: unknown): boolean =>
  typeof value === "string" && /^\{\$[\w.]+\}$/.test(value);

/** An e-mail address, phone number or channel shows; a webhook address or routing key does not. */
const maskRecipient = (recipient: string): string =>
  RECIPIENT.test(recipient) ? recipient : maskUrl(recipient);

function maskAuditedField([path, [action, ...values]]: [string, string[]]) {
  const isOpen = (value: string): boolean => AUDITED_VALUE.test(path) && isPlainQuantity(value);
  return [path, [action, ...values.map((value) => (isOpen(value) ? value : MASK))]];
}

/** Which fields changed, with values only for switches and times. */
function maskAuditDetails(details: string): string {
  try {
    const fields = Object.entries<string[]>(JSON.parse(details));
    return JSON.stringify(Object.fromEntries(fields.map(maskAuditedField)));
  } catch {
    return MASK;
  }
}

function maskValue(text: string, row: Row, place: string): string {
  const macro = typeof row.macro === "string" ? row.macro : undefined;
  if (macro?.startsWith("{$")) return maskMacro(macro, text);
  if (isSecretTag(row)) return MASK;
  // Without its name, a tag's or a macro's value cannot be judged.
  if (TAG_PLACE.test(place) && !("tag" in row)) return MASK;
  if (MACRO_PLACES.includes(place) || "hostmacroid" in row || "globalmacroid" in row) return MASK;
  return place === "fields" && !isPlainQuantity(text) ? MASK : text;
}

/** An item's script, query or formula, or a preprocessing step's parameters. */
function maskParams(text: string, row: Row, place: string): string {
  const type = String(row.type);
  if (place !== "preprocessing") return type === CALCULATED ? maskQueriedKeys(text) : MASK;
  return isPlainQuantity(text) || PATH_STEPS.includes(type) ? text : MASK;
}

/** A request may give a number, or anything else, where a reply has text. */
const keyOwner = (key_: string, { name, type, itemDiscovery }: Row): KeyOwner => ({
  key_,
  name: typeof name === "string" ? name : undefined,
  type: String(type),
  itemDiscovery: isRecord(itemDiscovery) ? { key_: String(itemDiscovery.key_) } : undefined,
});

function maskScalar(field: string, text: string, row: Row, place: string): string {
  if (place === "inventory") return OPEN_INVENTORY.includes(field) ? text : MASK;
  if (/(^|_)url$/.test(field)) return maskUrl(text);
  switch (field) {
    case "value":
      return maskValue(text, row, place);
    case "key_":
      return maskItemKey(keyOwner(text, row));
    case "params":
      return maskParams(text, row, place);
    case "expression":
    case "recovery_expression":
      return maskQueriedKeys(text);
    case "sendto":
      return maskRecipient(text);
    case "details":
      return maskAuditDetails(text);
    case "username":
      return USER_PLACES.includes(place) ? text : MASK;
    case "message":
    case "subject":
      return NOTE_PLACES.includes(place) ? text : MASK;
    case "error":
    case "info":
      return INTERFACE_PLACES.includes(place) ? text : maskError(text, UNKNOWN_ORIGIN);
    default:
      return text;
  }
}

const isEmpty = (value: unknown): boolean =>
  (value ?? "") === "" || (Array.isArray(value) && value.length === 0);

function maskMember(field: string, value: unknown, row: Row, place: Place): unknown {
  if (isEmpty(value) || isMacroReference(value)) return value;
  if (CREDENTIAL.test(field) || PAYLOADS.has(field)) return MASK;
  if (Array.isArray(value)) return value.map((item) => maskMember(field, item, row, place));
  if (isRecord(value)) {
    // Under `preservekeys`, rows sit beneath their ids. A condition names its object's fields.
    const isSamePlace = /^(\d+|search|filter)$/.test(field);
    return maskRows(value, isSamePlace ? place : { ...place, name: field });
  }
  const masked = maskScalar(field, String(value), row, place.name);
  return masked === String(value) ? value : masked;
}

function maskRows(value: unknown, place: Place): unknown {
  if (Array.isArray(value)) return value.map((item) => maskRows(item, place));
  if (!isRecord(value)) return value;
  const masked = place.masked?.get(value);
  const members = Object.entries(value).map(([field, member]) => [
    field,
    masked && Object.hasOwn(masked, field)
      ? masked[field]
      : maskMember(field, member, value, place),
  ]);
  return Object.fromEntries(members);
}

/** A masked copy. `place` is the API object, such as `host`, or the member that holds `value`. */
export const maskDeep = <Value>(value: Value, place = "", masked?: Masked): Value =>
  maskRows(value, { name: place, masked }) as Value;

/** A call's parameters or result, safe to show. */
export const maskCall = <Value>(method: string, value: Value): Value =>
  maskDeep(value, method.split(".")[0]);

export const maskCalls = (calls: ApiCall[]): ApiCall[] =>
  calls.map(({ method, params }) => ({ method, params: maskCall(method, params) }));

const leaves = (value: unknown): string[] =>
  typeof value === "object" && value !== null
    ? Object.values(value).flatMap(leaves)
    : [String(value)];

/** Zabbix's errors quote what was sent, so whatever masking hid there is hidden here. */
export function maskEchoes(text: string, sent: unknown, shown: unknown): string {
  const visible = new Set(leaves(shown));
  const hidden = leaves(sent).filter((leaf) => leaf.length > 3 && !visible.has(leaf));
  return hidden.reduce((masked, secret) => masked.replaceAll(secret, MASK), text);
}
