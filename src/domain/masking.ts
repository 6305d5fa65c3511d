// Masks API objects by field, at any depth, for replies and requests alike.
import { isRecord } from "../core/collections.ts";
import type { ApiCall } from "./change.ts";
import { isPlainQuantity, MASK, maskKey, maskMacro } from "./secrets.ts";

const CREDENTIAL =
  /passw|passphrase|community|psk|secret|token$|^sessionid$|^(headers|posts|query_fields|parameters|exec_params|script|command|variables|http_proxy|http_user|jmx_endpoint|privatekey|config|error_handler_params)$/;
const USER_PLACES = ["user", "users", "auditlog", "acknowledges"];
const NOTE_PLACES = ["acknowledges", "event"];
const INTERFACE_PLACES = ["hostinterface", "interfaces", "interface"];
const MACRO_PLACES = ["usermacro", "macros"];
/** Zabbix's own fixed sentences; other errors quote keys, addresses and replies. */
const FIXED_ERROR =
  /^(No (media|message) defined for (user|media type)|Media type disabled|Invalid media activity period)\.?$/;
const AUDITED_VALUE =
  /\.(status|priority|severity|active_since|active_till|delay|history|trends|\w*lifetime\w*)$/;
const RECIPIENT = /^([\w.+-]{1,64}@[\w.-]+\.[a-z]+|\+[\d ()-]{6,20}|[#@][\w.-]{1,32})$/i;
const EXPRESSION_WORD = /^(and|or|not|now|"(eq|ne|gt|ge|lt|le|like|regexp|iregexp|bitand)")$/;
const EXPRESSION_PART =
  /(\/[^/,()]*\/)([\w.*-]+(?:\[(?:"(?:[^"\\]|\\.)*"|\[[^\]]*\]|[^\]"])*\])?)|\{[^{}]*\}|"(?:[^"\\]|\\.)*"|[\w.]+\(?/g;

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

/** Paths and queries carry tokens, so only the site shows. */
function maskUrl(url: string): string {
  const parsed = URL.parse(url);
  if (!parsed || !/^https?:$/.test(parsed.protocol)) return MASK;
  return parsed.href === `${parsed.origin}/` ? url : `${parsed.origin}/${MASK}`;
}

/** An e-mail address, phone number or channel shows; a webhook address or routing key does not. */
const maskRecipient = (recipient: string): string =>
  RECIPIENT.test(recipient) ? recipient : maskUrl(recipient);

/** Keeps functions, operators and numbers, and hides key arguments and text, which may be an expanded macro. */
export const maskExpression = (expression: string): string =>
  expression.replace(EXPRESSION_PART, (part, host?: string, key?: string) => {
    if (key !== undefined) return host + maskKey(key, "");
    return /^\{(\d+|[$#][^{}]*|TRIGGER\.VALUE)\}$|\($/.test(part) ||
      isPlainQuantity(part) ||
      EXPRESSION_WORD.test(part)
      ? part
      : MASK;
  });

/** Which fields changed, with values only for switches and times. */
function maskAuditDetails(details: string): string {
  try {
    const entries = Object.entries(JSON.parse(details) as Record<string, string[]>).map(
      ([path, [action, ...values]]) => [
        path,
        [
          action,
          ...values.map((value) =>
            AUDITED_VALUE.test(path) && isPlainQuantity(value) ? value : MASK,
          ),
        ],
      ],
    );
    return JSON.stringify(Object.fromEntries(entries));
  } catch {
    return MASK;
  }
}

function maskValue(text: string, row: Record<string, unknown>, place: string): string {
  const macro = typeof row.macro === "string" ? row.macro : undefined;
  if (macro?.startsWith("{$")) return maskMacro(macro, text);
  // Without its name, a macro's value cannot be judged.
  if (MACRO_PLACES.includes(place) || "hostmacroid" in row || "globalmacroid" in row) return MASK;
  return place === "fields" && !isPlainQuantity(text) ? MASK : text;
}

function maskScalar(
  field: string,
  text: string,
  row: Record<string, unknown>,
  place: string,
): string {
  if (place === "inventory") return OPEN_INVENTORY.includes(field) ? text : MASK;
  if (/(^|_)url$/.test(field)) return maskUrl(text);
  switch (field) {
    case "value":
      return maskValue(text, row, place);
    case "key_":
      return maskKey(text, typeof row.name === "string" ? row.name : "");
    case "params":
      return place === "preprocessing" && isPlainQuantity(text) ? text : MASK;
    case "parameter":
    case "expression":
    case "recovery_expression":
      return place === "expressions" ? text : maskExpression(text);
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
      return INTERFACE_PLACES.includes(place) || FIXED_ERROR.test(text) ? text : MASK;
    default:
      return text;
  }
}

function maskMember(
  field: string,
  value: unknown,
  row: Record<string, unknown>,
  place: string,
): unknown {
  const isEmpty =
    value === "" ||
    value === null ||
    value === undefined ||
    (Array.isArray(value) && value.length === 0);
  if (isEmpty || isMacroReference(value)) return value;
  if (CREDENTIAL.test(field)) return MASK;
  if (Array.isArray(value)) return value.map((item) => maskMember(field, item, row, place));
  // Under `preservekeys`, rows sit beneath their ids; a search or filter names the fields of its own object.
  if (isRecord(value)) return maskDeep(value, /^(\d+|search|filter)$/.test(field) ? place : field);
  const masked = maskScalar(field, String(value), row, place);
  return masked === String(value) ? value : masked;
}

/** A masked copy. `place` is the API object, such as `host`, or the member that holds `value`. */
export function maskDeep<Value>(value: Value, place = ""): Value {
  if (Array.isArray(value)) return value.map((item) => maskDeep(item, place)) as Value;
  if (!isRecord(value)) return value;
  const members = Object.entries(value).map(([field, member]) => [
    field,
    maskMember(field, member, value, place),
  ]);
  return Object.fromEntries(members) as Value;
}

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
