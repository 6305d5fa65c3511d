// A trigger's earlier expression, as a plan shows it and as an undo keeps it.
import { indexBy, isRecord, unique } from "../../core/collections.ts";
import { Failure } from "../../core/errors.ts";
import type { ApiCall } from "../../domain/change.ts";
import { type StoredFunction, spellExpression } from "../../domain/expressions.ts";
import { maskQueriedKeys } from "../../domain/masking/keys.ts";
import type { Reader } from "../../zabbix/client/reader.ts";
import { type Fields, recordsOf, rowsOf } from "../methods.ts";

export const EXPRESSION_FIELDS = ["expression", "recovery_expression"];

const ITEM_NUMBER = /(?<=\()\/\{item (\d+)\}/g;

interface Parts {
  functions: StoredFunction[];
  items: { itemid: string; hostid: string; key_: string }[];
  hosts: { hostid: string; host: string }[];
}

/** With items' ids in place of their keys, which may hold credentials. This form is stored. */
export function withItemIds(trigger: Fields, field: string): string {
  const { functions } = trigger as unknown as Parts;
  return spellExpression(String(trigger[field]), functions, (itemid) => `/{item ${itemid}}`);
}

const spell = (expression: string, paths: Map<string, string>): string =>
  expression.replace(ITEM_NUMBER, (text, itemid: string) => paths.get(itemid) ?? text);

/** `/host/key` of each of a trigger's items, by id. */
function pathsIn(trigger: Fields): Map<string, string> {
  const { items = [], hosts = [] } = trigger as Partial<Parts>;
  const byId = indexBy(hosts, "hostid");
  const paths = items.map(({ itemid, hostid, key_ }): [string, string] => [
    itemid,
    `/${byId.get(hostid)?.host}/${key_}`,
  ]);
  return new Map(paths);
}

/** Spells out a stored form that was made from `trigger`. */
export const speltOut = (expression: string, trigger: Fields): string =>
  spell(expression, pathsIn(trigger));

/** Whether an expression has a masked key that `trigger` does not use already. */
export function hidesNewKey(expression: string, trigger: Fields): boolean {
  const withArguments = [...pathsIn(trigger).values()].filter((path) => path.endsWith("]"));
  const rest = withArguments.reduce((text, path) => text.replaceAll(path, "//key"), expression);
  return maskQueriedKeys(rest) !== rest;
}

const expressionsIn = (row: Fields): [string, string][] =>
  EXPRESSION_FIELDS.flatMap((field): [string, string][] =>
    typeof row[field] === "string" ? [[field, row[field]]] : [],
  );

async function pathsOf(zabbix: Reader, itemids: string[]): Promise<Map<string, string>> {
  const query = { output: ["itemid", "key_"], selectHosts: ["host"], itemids } as const;
  const found = await Promise.all([
    zabbix.get("item", { ...query, webitems: true }),
    zabbix.get("itemprototype", query),
  ]);
  const paths = new Map(
    found.flat().map(({ itemid, key_, hosts }) => [itemid, `/${hosts[0]?.host}/${key_}`]),
  );
  const gone = itemids.find((itemid) => !paths.has(itemid));
  if (gone === undefined) return paths;
  const message = `the earlier expression cannot be restored: its item ${gone} no longer exists`;
  throw new Failure("PLAN_PRECONDITION_FAILED", message);
}

/** The calls of an undo, with their expressions spelt out by the keys that the items have now. */
export async function withItemKeys(zabbix: Reader, calls: ApiCall[]): Promise<ApiCall[]> {
  const texts = calls.flatMap(({ params }) => recordsOf(params).flatMap(expressionsIn));
  const found = texts.flatMap(([, text]) => [...text.matchAll(ITEM_NUMBER)]);
  if (found.length === 0) return calls;
  const paths = await pathsOf(zabbix, unique(found.map(([, itemid]) => itemid as string)));
  const spellRow = (row: unknown): unknown => {
    if (!isRecord(row)) return row;
    const spelt = expressionsIn(row).map(([field, text]) => [field, spell(text, paths)]);
    return { ...row, ...Object.fromEntries(spelt) };
  };
  return calls.map(({ method, params }) => ({ method, params: rowsOf(params).map(spellRow) }));
}
