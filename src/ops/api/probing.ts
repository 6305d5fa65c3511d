// Zabbix matches on columns that it never returns, and on those that are masked here. The matches
// would give a secret away piece by piece, so such conditions are refused.
import { isRecord } from "../../core/collections.ts";
import { invalid } from "../../core/errors.ts";
import { INTERNAL_SOURCE, OPEN_INVENTORY } from "../../domain/masking/fields.ts";
import { hasOpenArguments, maskItemKey } from "../../domain/masking/keys.ts";
import { SEARCHABLE } from "../../gate/method-table.ts";
import { denied, type Fields, objectOf, rowsOf } from "../../gate/methods.ts";
import type { Context } from "../../zabbix/context.ts";

/** Elsewhere a `value` is a state; here it is a macro's text or collected data. */
const TEXT_VALUES = ["usermacro", "history"];
/** Elsewhere a `username` is half of a login. */
const PEOPLE = ["user", "auditlog"];
const KEY_FAMILY = /^[a-z]+(\.[a-z0-9_]*)*$/i;

/** Whether the read is of internal events, which are named with an error. */
export const readsInternalEvents = (method: string, { source }: Fields): boolean =>
  /^(event|problem)\./.test(method) && Number(source) === Number(INTERNAL_SOURCE);

function isOpenField(method: string, query: Fields, field: string): boolean {
  if (field === "value") return !TEXT_VALUES.includes(objectOf(method));
  if (field === "username") return PEOPLE.includes(objectOf(method));
  if (field === "name") return !readsInternalEvents(method, query);
  return /^[a-z_]+id$/.test(field) ? field !== "sessionid" : SEARCHABLE.has(field);
}

function checkConditions(method: string, query: Fields): void {
  for (const name of ["search", "filter", "searchInventory"]) {
    const fields = query[name] ?? {};
    if (!isRecord(fields))
      throw invalid(`'${name}' must be an object`, `for example {"${name}":{"name":"web"}}`);
    const isOpen = (field: string): boolean =>
      name === "searchInventory"
        ? OPEN_INVENTORY.includes(field)
        : isOpenField(method, query, field);
    const closed = Object.keys(fields).find((field) => !isOpen(field));
    if (closed === undefined) continue;
    throw denied(
      `${name} on '${closed}'`,
      "the field is secret, or not known to be safe",
      "match on names, ids, states or tags instead",
    );
  }
}

function checkOrder({ sortfield }: Fields): void {
  if (rowsOf(sortfield).every((field) => typeof field === "string" && !/key_|sendto/.test(field)))
    return;
  throw denied("this sortfield", "the order would reveal a masked field", "sort by name or id");
}

function isOpenKeyStart(text: string): boolean {
  const [family = ""] = text.toLowerCase().split("[");
  return KEY_FAMILY.test(family) && (!text.includes("[") || hasOpenArguments(family));
}

/** A key's arguments may be secret and its start never is, so a search is held to the start. */
function holdKeySearchToStart(query: Fields, warn: Context["warn"]): void {
  const { search = {}, filter = {} } = query as Record<string, Fields>;
  const refusal = denied(
    "this search on 'key_'",
    "a key's arguments may hold credentials",
    'search for its start alone, as in {"search":{"key_":"vfs.fs"}}, or by name; ' +
      'add "startSearch":true for a start without a dot',
  );
  const wholeKeys = rowsOf(filter.key_).map(String);
  if (wholeKeys.some((key_) => maskItemKey({ key_ }) !== key_)) throw refusal;
  if (search.key_ === undefined) return;

  const hasWildcards = query.searchWildcardsEnabled !== undefined;
  const starts = rowsOf(search.key_)
    .map(String)
    .map((text) => (hasWildcards ? text.replace(/\*$/, "") : text));
  if (!starts.every(isOpenKeyStart)) throw refusal;
  if (query.startSearch === true) return;
  if (Object.keys(search).length > 1 || !starts.every((text) => text.includes("."))) throw refusal;
  query.startSearch = true;
  if (!hasWildcards)
    warn("'key_' was matched from its start only, since a key's arguments may hold credentials.");
}

/** May add `startSearch` to the query. */
export function refuseProbing(method: string, query: Fields, warn: Context["warn"]): void {
  checkConditions(method, query);
  checkOrder(query);
  holdKeySearchToStart(query, warn);
}
