// Finds triggers by their names as the web UI shows them, or by the items that they watch.
import { uniqueBy } from "../../../core/collections.ts";
import { Failure, invalid } from "../../../core/errors.ts";
import { EXACT, matchOf, pickItems, searchWords } from "../../../domain/item-search.ts";
import { macrosIn } from "../../../domain/macros.ts";
import { isPattern } from "../../../domain/patterns.ts";
import { allRows } from "../../../zabbix/bulk.ts";
import { completeRows } from "../../../zabbix/client/reader.ts";
import type { Row } from "../../../zabbix/client/rows.ts";
import type { Context } from "../../../zabbix/context.ts";
import { isZabbixId } from "../../../zabbix/events.ts";
import { ITEM_FIELDS, itemSearch } from "../../../zabbix/items.ts";
import { ambiguous, type Scope, searchFor } from "../../../zabbix/lookups.ts";
import type { Trigger } from "../model/trigger.ts";
import {
  isOnTemplate,
  readTriggerRows,
  TRIGGER_DETAILS,
  type TriggerRow,
  triggerOf,
} from "./triggers.ts";

const USUAL_ON_A_HOST = 150;
const NAMES = { output: ["triggerid", "description"], expandDescription: true } as const;
const WATCHED_ITEM = { output: ITEM_FIELDS, selectTriggers: ["triggerid"] } as const;

export type MatchedItem = Row<typeof WATCHED_ITEM> & { triggers: { triggerid: string }[] };

/** Gives triggers in the order asked for. */
type LoadTriggers = (triggerids: string[]) => Promise<Trigger[]>;

export interface Matches {
  /** Whether the search is some trigger's whole name. Then `byName` holds only those. */
  isExact: boolean;
  byName: string[];
  /** The likeliest first. */
  items: MatchedItem[];
  load: LoadTriggers;
}

export async function matchNames(context: Context, scope: Scope, search: string) {
  if (search.trim() === "") throw invalid("search is empty", "give part of a trigger's name");
  const [longest] = searchWords(search).sort((a, b) => b.length - a.length);
  const read = (text: string | undefined) =>
    allRows(context, "trigger", { ...scope, ...searchFor(text, "description") }, NAMES);
  // Zabbix searches names before it fills in their macros, so those with one are judged here.
  const rows = await Promise.all([read(isPattern(search) ? search : longest), read("{")]);
  const judge = matchOf(search);
  const matches = uniqueBy(rows.flat(), "triggerid").flatMap(({ triggerid, description }) => {
    const match = judge({ name: description, key_: "" });
    return match ? { triggerid, ...match } : [];
  });
  const exact = matches.filter(({ closeness }) => closeness === EXACT);
  const best = exact.length > 0 ? exact : matches.sort((a, b) => a.looseness - b.looseness);
  return { isExact: exact.length > 0, byName: best.map(({ triggerid }) => triggerid) };
}

const soleHost = ({ hostids }: Scope): string | undefined =>
  hostids?.length === 1 ? hostids[0] : undefined;

/** Asks at once for the details of a usual host's triggers, which saves a round after a search. */
export async function rowLoader(context: Context, scope: Scope) {
  const likely = soleHost(scope)
    ? await context.zabbix.get("trigger", { ...TRIGGER_DETAILS, ...scope, limit: USUAL_ON_A_HOST })
    : [];
  return async (triggerids: string[]): Promise<TriggerRow[]> => {
    const rows = await completeRows("triggerid", triggerids, likely, (missing) =>
      readTriggerRows(context, missing),
    );
    return triggerids.flatMap((id) => rows.get(id) ?? []);
  };
}

export async function triggerLoader(context: Context, scope: Scope): Promise<LoadTriggers> {
  const load = await rowLoader(context, scope);
  return async (triggerids) =>
    (await load(triggerids)).map((row) => triggerOf(row, soleHost(scope)));
}

export async function matchTriggers(
  context: Context,
  scope: Scope,
  search: string,
): Promise<Matches> {
  const [names, items, load] = await Promise.all([
    matchNames(context, scope, search),
    allRows(context, "item", { ...scope, ...itemSearch(search) }, WATCHED_ITEM),
    triggerLoader(context, scope),
  ]);
  return { ...names, items: pickItems(items as MatchedItem[], search), load };
}

export const triggersOn = (items: MatchedItem[]): string[] => [
  ...new Set(items.flatMap(({ triggers }) => triggers.map(({ triggerid }) => triggerid))),
];

/**
 * Of ranked items, those that answer a search as well as the first does, such as each disk's free
 * space.
 */
export function likeliestItems(items: MatchedItem[], search: string): MatchedItem[] {
  const judge = matchOf(search);
  const best = items[0] && judge(items[0]);
  return items.filter((item) => Bun.deepEquals(judge(item), best));
}

/** The triggers of the likeliest items that have any. */
export function triggersOnLikeliest(items: MatchedItem[], search: string): string[] {
  const watched = items.filter(({ triggers }) => triggers.length > 0);
  return triggersOn(likeliestItems(watched, search));
}

export interface OneTrigger<Id = string> {
  id?: Id;
  host?: string;
  search?: string;
}

export function requireOneWay<Id>({
  id,
  host,
  search,
}: OneTrigger<Id>): { id: Id } | { host: string; search: string } {
  if (id !== undefined && (host ?? search) === undefined) return { id };
  if (id === undefined && host !== undefined && search !== undefined) return { host, search };
  throw invalid("give either host and search, or id", "search is part of the trigger's name");
}

export const noSuchTrigger = (search: string, where: { host?: string; group?: string }): Failure =>
  new Failure("NOT_FOUND", `no trigger of ${where.host ?? where.group} matches '${search}'`, {
    suggestion: (suggest) =>
      `${suggest("triggers.list", { host: where.host, group: where.group })} lists them`,
  });

export function soleTrigger(triggers: Trigger[], search: string): Trigger {
  const [first, ...others] = triggers;
  if (first && others.length === 0) return first;
  const labels = triggers.map(({ name, triggerid }) => `${name} (id ${triggerid})`);
  throw ambiguous("triggers", search, labels, "give more of its name, or its id");
}

export async function triggerById(context: Context, triggerid: string): Promise<Trigger> {
  const [row] = isZabbixId(triggerid) ? await readTriggerRows(context, [triggerid]) : [];
  if (!row) {
    throw new Failure("NOT_FOUND", `trigger ${triggerid} was not found`, {
      suggestion: (suggest) => `${suggest("triggers.list")} gives the ids`,
    });
  }
  return requireOnHost(triggerOf(row));
}

export function requireOnHost(trigger: Trigger): Trigger {
  if (!isOnTemplate(trigger)) return trigger;
  throw invalid(
    `trigger ${trigger.triggerid} belongs to template '${trigger.hosts[0].name}', ` +
      `and so to every host linked to it`,
    (suggest) => `take a host's own copy from ${suggest("triggers.list")}`,
  );
}

export interface MacroUser {
  triggerid: string;
  /** The macros in its expressions. */
  references: string[];
}

/** The triggers whose expressions use any macro. */
export async function macroUsers(context: Context, scope: Scope): Promise<MacroUser[]> {
  const rows = await allRows(context, "trigger", scope, {
    output: ["triggerid", "expression", "recovery_expression"],
    selectFunctions: ["parameter"],
  });
  return rows.flatMap(({ triggerid, expression, recovery_expression, functions }) => {
    const texts = [expression, recovery_expression, ...functions.map((call) => call.parameter)];
    const references = texts.flatMap(macrosIn);
    return references.length > 0 ? { triggerid, references } : [];
  });
}
