import { isRecord } from "../../core/collections.ts";
import type { Result } from "../../core/declaration.ts";
import { invalid } from "../../core/errors.ts";
import { DEFAULT_LIMIT } from "../../core/paging.ts";
import type { ApiCall } from "../../domain/change.ts";
import { macrosIn } from "../../domain/macros.ts";
import { maskCall, OPEN_INVENTORY } from "../../domain/masking.ts";
import { hasOpenArguments, MASK, suggestsSecret } from "../../domain/secrets.ts";
import { SEARCHABLE } from "../../gate/method-table.ts";
import { assessCall, denied, type Fields, isRead, objectOf, rowsOf } from "../../gate/methods.ts";
import type { Reader } from "../../zabbix/client/reader.ts";
import { SELECTED } from "../../zabbix/client/rows.ts";
import type { Context } from "../../zabbix/context.ts";
import { refuseIgnoredConditions } from "./conditions.ts";
import { queryOf } from "./options.ts";

const UNLIMITED = ["apiinfo.version", "settings.get", "housekeeping.get", "task.get", "sla.getsli"];
const MOST_ROWS = 100_000;
/** Elsewhere a `value` is a state; here it is a macro's text or collected data. */
const TEXT_VALUES = ["usermacro", "history"];
/** Elsewhere a `username` is half of a login. */
const PEOPLE = ["user", "auditlog"];
const EXPRESSIONS = ["expression", "recovery_expression"] as const;
const KEY_FAMILY = /^[a-z]+(\.[a-z0-9_]*)*$/i;

/** A key's arguments may be secret and its start never is, so a search on `key_` is held to the start. */
function checkKeySearch(query: Fields, warn: Context["warn"]): void {
  const { search = {}, filter = {} } = query as Record<string, Fields>;
  const refusal = denied(
    "this search on 'key_'",
    "a key's arguments may hold credentials",
    'search for its start alone, as in {"search":{"key_":"vfs.fs"}}, or by name; add "startSearch":true for a start without a dot',
  );
  if (
    rowsOf(filter.key_).some(
      (key) => !KEY_FAMILY.test(String(key)) && maskCall("item", { key_: key }).key_ !== key,
    )
  )
    throw refusal;
  if (search.key_ === undefined) return;
  const wildcards = query.searchWildcardsEnabled !== undefined;
  const starts = rowsOf(search.key_).map((text) =>
    wildcards ? String(text).replace(/\*$/, "") : String(text),
  );
  const isOpen = (text: string): boolean => {
    const [family = ""] = text.toLowerCase().split("[");
    return KEY_FAMILY.test(family) && (!text.includes("[") || hasOpenArguments(family));
  };
  if (!starts.every(isOpen)) throw refusal;
  if (query.startSearch === true) return;
  if (Object.keys(search).length > 1 || !starts.every((text) => text.includes("."))) throw refusal;
  query.startSearch = true;
  if (!wildcards)
    warn("'key_' was matched from its start only, since a key's arguments may hold credentials.");
}

/** Zabbix matches on columns that it never returns, and the matches would give a secret away piece by piece. */
function checkProbing(method: string, query: Fields): void {
  const object = objectOf(method);
  const isOpen = (field: string): boolean => {
    if (field === "value") return !TEXT_VALUES.includes(object);
    if (field === "username") return PEOPLE.includes(object);
    return /^[a-z_]+id$/.test(field) ? field !== "sessionid" : SEARCHABLE.has(field);
  };
  for (const name of ["search", "filter", "searchInventory"]) {
    const fields = query[name] ?? {};
    if (!isRecord(fields))
      throw invalid(`'${name}' must be an object`, `for example {"${name}":{"name":"web"}}`);
    const closed = Object.keys(fields).find((field) =>
      name === "searchInventory" ? !OPEN_INVENTORY.includes(field) : !isOpen(field),
    );
    if (closed)
      throw denied(
        `${name} on '${closed}'`,
        "the field is secret, or not known to be safe",
        "match on names, ids, states or tags instead",
      );
  }
  const sorted = rowsOf(query.sortfield).find(
    (field) => typeof field !== "string" || /key_|sendto/.test(field),
  );
  if (sorted !== undefined)
    throw denied(
      "this sortfield",
      "the order would reveal a masked field",
      "sort by name or id instead",
    );
}

function limitOf(method: string, { limit = 0, countOutput }: Fields): number | undefined {
  if (UNLIMITED.includes(method) || (countOutput && limit === 0)) return undefined;
  if (!/^\d+$/.test(String(limit)) || Number(limit) > MOST_ROWS)
    throw invalid(`'limit' must be a whole number up to ${MOST_ROWS}`);
  // To Zabbix, 0 means no limit at all.
  return Number(limit) || DEFAULT_LIMIT;
}

function warnOfIgnored(query: Fields, row: unknown, warn: Context["warn"]): void {
  if (!isRecord(row) || query.countOutput) return;
  const members = Object.entries({ ...SELECTED, selectGroups: "groups" }).filter(
    ([select, member]) => query[select] && !(member in row),
  );
  const fields = Array.isArray(query.output)
    ? query.output.filter((field) => !(String(field) in row))
    : [];
  const ignored = [...members.map(([select]) => select), ...fields];
  if (ignored.length > 0)
    warn(
      `Zabbix ignored ${ignored.join(", ")}: this version lacks it, or withholds it from this token.`,
    );
}

/** Once expanded, a secret macro that holds a number looks like any threshold, so such an expression is hidden whole. */
async function hideExpandedSecrets(zabbix: Reader, object: string, answer: object): Promise<void> {
  const rows = Object.values(answer).filter(isRecord);
  const stored = await zabbix.get(object, {
    output: ["triggerid", ...EXPRESSIONS],
    selectFunctions: ["parameter"],
    triggerids: rows.map(({ triggerid }) => triggerid),
  });
  const open = new Set<unknown>(
    stored
      .filter(
        (trigger) =>
          !macrosIn(
            [
              trigger.expression,
              trigger.recovery_expression,
              ...trigger.functions.map(({ parameter }) => parameter),
            ].join(),
          ).some(suggestsSecret),
      )
      .map(({ triggerid }) => triggerid),
  );
  for (const row of rows.filter(({ triggerid }) => !open.has(triggerid))) {
    for (const field of EXPRESSIONS) row[field] &&= MASK;
  }
}

export async function readRaw(call: ApiCall, context: Context): Promise<Result> {
  const { zabbix, warn } = context;
  const { method } = call;
  if (!isRead(method)) {
    assessCall(call, { raw: true });
    throw denied(
      method,
      "it changes Zabbix, and this tool only reads",
      "where changes are allowed, plan it as the operation api.call of zabbix_plan_create",
    );
  }
  const query = queryOf(call, warn);
  checkProbing(method, query);
  checkKeySearch(query, warn);

  // One row more than is shown tells whether there are more.
  const limit = limitOf(method, query);
  const sent = { ...query, limit: limit && limit + (query.preservekeys ? 0 : 1) };
  const [answer] = await Promise.all([
    zabbix.call(method, sent, { verbatim: true }),
    refuseIgnoredConditions(context, method, query),
  ]);
  if ("expandExpression" in query && method.startsWith("trigger"))
    await hideExpandedSecrets(zabbix, objectOf(method), answer as object);
  const data = (result: unknown) => ({ method, risk: "read", result: maskCall(method, result) });
  if (limit === undefined || !Array.isArray(answer)) {
    if (isRecord(answer) && Object.keys(answer).length === limit)
      warn(`There may be more than these ${limit} rows; raise 'limit'.`);
    return { data: data(answer) };
  }
  const rows = answer.slice(0, limit);
  const more = answer.length > limit;
  if (more) warn(`There are more than these ${limit} rows; narrow the query, or raise 'limit'.`);
  warnOfIgnored(query, rows[0], warn);
  if (method === "history.get" && rows.length === 0 && query.history === undefined)
    warn(
      "Only unsigned values were searched; set 'history' to the item's value_type, such as 0 for floats.",
    );
  return {
    data: data(rows),
    page: {
      total: more ? undefined : rows.length,
      limit,
      keys: rows.map(() => []),
      more,
      field: "result",
    },
  };
}
