// A raw reply holds whichever fields were asked for, which is often too little to judge a key, an
// error or an expression by. Where that would hide one, its origin is read as well.
import { indexBy, isRecord, unique } from "../../core/collections.ts";
import { spellExpression } from "../../domain/expressions.ts";
import { expandMacros, macrosIn } from "../../domain/macros.ts";
import { INTERNAL_SOURCE, type Masked, maskDeep } from "../../domain/masking/fields.ts";
import { type KeyOwner, maskItemKey, maskQueriedKeys } from "../../domain/masking/keys.ts";
import { MASK, maskMacro } from "../../domain/masking/secrets.ts";
import { type Fields, objectOf } from "../../gate/methods.ts";
import type { Reader } from "../../zabbix/client/reader.ts";
import type { Context } from "../../zabbix/context.ts";
import { KEY_FIELDS, KEY_ORIGIN, showErrors, showEventNames } from "../../zabbix/shown.ts";
import { readsInternalEvents } from "./probing.ts";

type Row = Record<string, string>;
type Shown = [row: object, field: string, text: string];

interface RawRead {
  method: string;
  query: Fields;
  reply: unknown;
}

/** Further errors show only their familiar words. */
const MOST_ERRORS_TRACED = 200;
const EXPRESSIONS = ["expression", "recovery_expression"] as const;
/** Stands for a macro while an expression is matched with its expansion. */
const GAP = "\0";

/** The rows at any depth. */
function rowsIn(value: unknown): Row[] {
  if (Array.isArray(value)) return value.flatMap(rowsIn);
  return isRecord(value) ? [value as Row, ...Object.values(value).flatMap(rowsIn)] : [];
}

/** By id, all that is known of those items, rules and prototypes whose key would be masked. */
async function readKeyOwners(zabbix: Reader, rows: Row[]): Promise<Map<string, KeyOwner>> {
  const doubtful = rows.filter(
    ({ itemid, key_ }) => itemid && key_ && maskItemKey({ key_ }) !== key_,
  );
  if (doubtful.length === 0) return new Map();
  const query = {
    output: ["itemid", ...KEY_FIELDS],
    itemids: unique(doubtful.map(({ itemid }) => itemid)),
  } as const;
  const owners = await Promise.all([
    zabbix.get("item", { ...query, ...KEY_ORIGIN, webitems: true }),
    zabbix.get("itemprototype", query),
    zabbix.get("discoveryrule", query),
  ]);
  return indexBy(owners.flat(), "itemid");
}

async function shownKeys(zabbix: Reader, rows: Row[]): Promise<Shown[]> {
  const owners = await readKeyOwners(zabbix, rows);
  return rows.flatMap((row): Shown[] => {
    const owner = owners.get(row.itemid ?? "");
    return owner && owner.key_ === row.key_ ? [[row, "key_", maskItemKey(owner)]] : [];
  });
}

function failedKind(row: Row, object: string) {
  if (row.alertid) return "alert";
  if (row.triggerid) return "trigger";
  if (!row.itemid) return undefined;
  return object === "discoveryrule" ? "discoveryrule" : "item";
}

async function shownErrors(context: Context, rows: Row[], object: string): Promise<Shown[]> {
  const failed = rows.filter(({ error }) => error).slice(0, MOST_ERRORS_TRACED);
  const byKind = [...Map.groupBy(failed, (row) => failedKind(row, object))];
  const shown = byKind.map(async ([kind, group]) => {
    const masked = kind ? await showErrors(context, kind, group as never[]) : [];
    return masked.map(({ error }, index): Shown => [group[index] as Row, "error", error]);
  });
  return (await Promise.all(shown)).flat();
}

async function shownEventNames(context: Context, rows: Row[], query: Fields): Promise<Shown[]> {
  const named = rows.filter(({ name }) => name);
  if (named.length === 0) return [];
  const kind = { source: INTERNAL_SOURCE, object: String(query.object ?? 0) };
  const eventids = named.slice(0, MOST_ERRORS_TRACED).flatMap(({ eventid }) => eventid ?? []);
  const traced = indexBy(
    await context.zabbix.get("event", { output: ["eventid", "objectid"], ...kind, eventids }),
    "eventid",
  );
  const events = named.map((row) => ({
    row,
    ...kind,
    name: String(row.name),
    objectid: traced.get(row.eventid ?? "")?.objectid ?? "0",
  }));
  return (await showEventNames(context, events)).map(({ row, name }) => [row, "name", name]);
}

/**
 * What stands between the fixed `texts` in `expanded`. Nothing if it can be divided in two ways,
 * since a part of a secret could then pass for its neighbour's value.
 */
function valuesBetween(texts: string[], expanded: string): string[] {
  const divide = (gap: string): string[] =>
    new RegExp(`^${texts.map(RegExp.escape).join(gap)}$`, "s").exec(expanded)?.slice(1) ?? [];
  const [shortestFirst, longestFirst] = [divide("(.*?)"), divide("(.*)")];
  return Bun.deepEquals(shortestFirst, longestFirst) ? shortestFirst : [];
}

/** `written` with those macros filled in whose values, read off Zabbix's `expanded`, may show. */
function withOpenMacros(written: string, expanded: string): string {
  const texts = expandMacros(written, (macro) => ({ macro, value: GAP, origin: "" })).split(GAP);
  const values = valuesBetween(texts, expanded);
  const fillings = macrosIn(written).map((macro, index) => {
    // Zabbix quotes a value that is no number.
    const value = values[index];
    return maskMacro(macro, value?.replace(/^"(.*)"$/s, "$1")) === MASK ? macro : value;
  });
  return texts.map((text, index) => text + (fillings[index] ?? "")).join("");
}

/** `expandExpression` also fills in text macros, so each expression is spelt out afresh. */
async function shownExpressions(zabbix: Reader, rows: Row[], object: string): Promise<Shown[]> {
  const expanded = rows.filter((row) => EXPRESSIONS.some((field) => row[field]));
  if (expanded.length === 0) return [];
  const stored = await zabbix.get(object, {
    output: ["triggerid", ...EXPRESSIONS],
    selectFunctions: "extend",
    selectItems: ["itemid", "hostid", ...KEY_FIELDS],
    selectHosts: ["hostid", "host"],
    triggerids: unique(expanded.flatMap(({ triggerid }) => triggerid ?? [])),
  });
  const owners = await readKeyOwners(
    zabbix,
    stored.flatMap(({ items }) => items),
  );
  const triggers = indexBy(stored, "triggerid");
  const show = (row: Row, field: (typeof EXPRESSIONS)[number]): string => {
    const trigger = triggers.get(row.triggerid ?? "");
    if (!trigger) return MASK;
    const { functions, items, hosts } = trigger;
    const written = spellExpression(trigger[field], functions as never, (itemid) => {
      const item = items.find((each) => each.itemid === itemid);
      const host = hosts.find(({ hostid }) => hostid === item?.hostid);
      return item && host && `/${host.host}/${item.key_}`;
    });
    const keyOwners = items.map((item) => owners.get(item.itemid) ?? item);
    return maskQueriedKeys(withOpenMacros(written, row[field] ?? ""), keyOwners);
  };
  return expanded.flatMap((row) =>
    EXPRESSIONS.filter((field) => row[field]).map((field): Shown => [row, field, show(row, field)]),
  );
}

/** The reply, with its secrets masked unless a person asked to see them. */
export async function showReply(context: Context, { method, query, reply }: RawRead) {
  if (context.reveals) return reply;
  const { zabbix } = context;
  const object = objectOf(method);
  const rows = rowsIn(reply);
  const topRows = Object.values(typeof reply === "object" ? { ...reply } : {}) as Row[];
  const isExpanded = "expandExpression" in query && object.startsWith("trigger");
  const shown = await Promise.all([
    shownKeys(zabbix, rows),
    shownErrors(context, rows, object),
    readsInternalEvents(method, query) ? shownEventNames(context, topRows, query) : [],
    isExpanded ? shownExpressions(zabbix, topRows, object) : [],
  ]);
  const masked: Masked = new Map();
  for (const [row, field, text] of shown.flat()) masked.getOrInsert(row, {})[field] = text;
  return maskDeep(reply, object, masked);
}
