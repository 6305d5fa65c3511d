// One variant of a trigger, as it stands or changed: parsed, with its items and macros found.
import { unique, uniqueBy } from "../../../core/collections.ts";
import {
  type MacroDefinition,
  type MacroLookup,
  macroLookup,
  macrosIn,
} from "../../../domain/macros.ts";
import { maskItemKey } from "../../../domain/masking/keys.ts";
import { maskMacro } from "../../../domain/masking/secrets.ts";
import type { Bindings } from "./bind.ts";
import type { Dialect } from "./moment.ts";
import type { Rule } from "./replay.ts";
import {
  BadSyntax,
  type HistoryCall,
  historyCallsIn,
  type ItemReference,
  type Node,
  parseExpression,
} from "./syntax.ts";
import { type Change, expressionsOf, type Item, type Trigger } from "./trigger.ts";
import { CannotReplay } from "./values.ts";

/** What Zabbix holds besides the trigger itself. */
export interface Configuration {
  dialect: Dialect;
  definitions(hostids: string[]): MacroDefinition[];
  /** Items that a typed expression names, by their key. */
  otherItems: Map<string, Item[]>;
}

export interface Variant extends Bindings {
  expression: string;
  recoveryExpression?: string;
  rule: Rule;
  calls: HistoryCall[];
  items: Item[];
  itemOf(reference: ItemReference): Item;
}

export const meansOwnHost = ({ host }: ItemReference): boolean =>
  host === "" || host.startsWith("{");

function parsed(text: string): Node {
  try {
    return parseExpression(text);
  } catch (error) {
    if (!(error instanceof BadSyntax)) throw error;
    throw new CannotReplay("unmodelled", `its expression cannot be read: ${error.message}`);
  }
}

/**
 * A key may be typed as it is shown, with its arguments masked, if that fits one of the trigger's
 * own items.
 */
function findItem(
  trigger: Trigger,
  reference: ItemReference,
  otherItems: Configuration["otherItems"],
): Item | undefined {
  const host = meansOwnHost(reference) ? trigger.hosts[0].host : reference.host;
  const own = trigger.items.filter((item) => item.host === host);
  const shownAlike = own.filter((item) => maskItemKey(item) === reference.key);
  return (
    own.find((item) => item.key_ === reference.key) ??
    otherItems.get(reference.key)?.find((item) => item.host === host) ??
    (shownAlike.length === 1 ? shownAlike[0] : undefined)
  );
}

export function variantOf(trigger: Trigger, change: Change, configuration: Configuration): Variant {
  const { expression, recoveryExpression } = expressionsOf(trigger, change);
  const problem = parsed(expression);
  const recovery = recoveryExpression ? parsed(recoveryExpression) : undefined;
  const calls = [problem, recovery ?? []].flat().flatMap(historyCallsIn);
  const itemOf = (reference: ItemReference): Item => {
    const item = findItem(trigger, reference, configuration.otherItems);
    if (item) return item;
    const host = meansOwnHost(reference) ? trigger.hosts[0].host : reference.host;
    const key = maskItemKey({ key_: reference.key });
    throw new CannotReplay("invalid", `${host} has no item with the key ${key}`);
  };
  const items = uniqueBy(
    calls.map(({ item }) => itemOf(item)),
    "itemid",
  );
  const lookupOn = (hostids: string[]): MacroLookup => {
    const given = hostids.includes(trigger.hosts[0].hostid) ? (change.macros ?? []) : [];
    return macroLookup([...given, ...configuration.definitions(hostids)]);
  };
  const hostids = unique(items.map(({ hostid }) => hostid));
  const lookups = new Map(hostids.map((hostid) => [hostid, lookupOn([hostid])]));
  const neverRecovers = trigger.neverRecovers && !recovery;
  return {
    expression,
    recoveryExpression,
    rule: { problem, recovery, neverRecovers, opensMany: trigger.opensMany },
    calls,
    items,
    itemOf,
    dialect: configuration.dialect,
    macros: lookupOn(hostids),
    macrosOf: (item) => lookups.get(itemOf(item).hostid) as MacroLookup,
  };
}

export const macrosUsed = ({ expression, recoveryExpression = "", calls }: Variant): string[] => {
  // A macro in an item's key is part of its name, and is not evaluated.
  const withoutKeys = (text: string): string =>
    calls.reduce((rest, { item }) => rest.replaceAll(`/${item.key}`, ""), text);
  return unique([expression, recoveryExpression].map(withoutKeys).flatMap(macrosIn));
};

/** Whether a macro has a value that answers do not show. */
export function isMasked(reference: string, macros: MacroLookup): boolean {
  const { value, origin } = macros(reference) ?? {};
  return value !== undefined && origin !== GIVEN && maskMacro(reference, value) !== value;
}

/** The origin of a macro that the caller supplied. */
export const GIVEN = "given";
