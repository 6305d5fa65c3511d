// From Zabbix's rows to the model's facts.
import { indexBy, unique } from "../../core/collections.ts";
import { DEPENDENT_ITEM, ENABLED } from "../../domain/codes.ts";
import { type MacroLookup, macroLookup, macrosIn } from "../../domain/macros.ts";
import { zabbixSeconds } from "../../domain/time.ts";
import { badMacroIn } from "../../domain/watch/expression.ts";
import type { BadMacro, WatchedItem, WatchedTrigger } from "../../domain/watch/facts.ts";
import { CALCULATED, masterOf, NOT_SUPPORTED, WEB } from "../../domain/watch/item-types.ts";
import { blamesItems } from "../../domain/watch/watch.ts";
import type { Row } from "../client/rows.ts";
import type { Context } from "../context.ts";
import type { Timing } from "../item-health.ts";
import { showItem } from "../items.ts";
import { loadMacroDefinitions } from "../macros.ts";
import { KEY_FIELDS } from "../shown.ts";
import { walkLinks } from "../walk.ts";
import { starvingFailure, type WebFailure } from "./web.ts";

export const ITEM_QUERY = {
  output: [
    ...KEY_FIELDS,
    "itemid",
    "hostid",
    "name_resolved",
    "status",
    "state",
    "error",
    "history",
    "interfaceid",
    "master_itemid",
  ],
} as const;

/** Expanding the macros in names can cost Zabbix more than all the rest. */
export const UNNAMED_TRIGGER_QUERY = {
  output: ["triggerid", "description", "priority", "status", "state", "error", "expression"],
  // Asked for by name, `function` is silently left out.
  selectFunctions: "extend" as unknown as ["functionid", "itemid", "function", "parameter"],
} as const;

export const TRIGGER_QUERY = { ...UNNAMED_TRIGGER_QUERY, expandDescription: true } as const;

export type ItemRow = Row<typeof ITEM_QUERY>;
export type TriggerRow = Row<typeof TRIGGER_QUERY>;

interface ItemRows {
  items: ItemRow[];
  rules: ItemRow[];
  scenarios: WebFailure[];
  timings?: Map<string, Timing>;
}

export async function readRules(context: Context, where: object, lane?: string) {
  const query = { ...ITEM_QUERY, selectHosts: ["hostid", "name"], ...where } as const;
  const reading = context.zabbix.get("discoveryrule", query, { lane });
  return (await context.optional("the discovery rules", reading)) ?? [];
}

/** The items, with their masters and with the items in `more`. */
export async function withMasters<Item extends ItemRow>(
  { zabbix }: Context,
  query: object,
  items: Item[],
  more: string[] = [],
): Promise<Item[]> {
  const known = new Map(items.map((item) => [item.itemid, item]));
  await walkLinks<"itemid", Item>([...known.keys(), ...more], {
    key: "itemid",
    known,
    read: (itemids) => zabbix.list<Item>("item", { ...query, itemids }),
    next: masterOf,
  });
  return [...known.values()];
}

/** A calculated item's error quotes the key of the item that it could not read. */
function sourceOf(item: ItemRow, siblings: ItemRow[]): string | undefined {
  if (item.type === DEPENDENT_ITEM) return item.master_itemid;
  if (item.type !== CALCULATED || !item.error) return undefined;
  const isQuoted = ({ key_ }: ItemRow): boolean =>
    [")", ",", '"'].some((end) => item.error.includes(`/${key_}${end}`));
  return siblings.find(isQuoted)?.itemid;
}

export function watchedItems(context: Context, rows: ItemRows): WatchedItem[] {
  const byHost = Map.groupBy(rows.items, ({ hostid }) => hostid);
  const common = (item: ItemRow): WatchedItem => ({
    ...showItem(context, item),
    hostid: item.hostid,
    type: item.type,
    enabled: item.status === ENABLED,
    unsupported: item.state === NOT_SUPPORTED,
    error: item.error || undefined,
    keepsHistory: zabbixSeconds(item.history ?? "") !== 0,
    interfaceid: item.interfaceid,
    sourceid: sourceOf(item, byHost.get(item.hostid) ?? []),
  });
  const items = rows.items.map((item) => {
    const timing = rows.timings?.get(item.itemid);
    const isOverdue = timing?.timing !== undefined && timing.timing !== "on_time";
    const scenario =
      item.type === WEB ? starvingFailure(item, rows.scenarios, isOverdue) : undefined;
    return { ...common(item), ...timing, scenario };
  });
  return [...items, ...rows.rules.map((rule) => ({ ...common(rule), isRule: true }))];
}

const isUnknown = ({ state }: TriggerRow): boolean => state === NOT_SUPPORTED;
const parametersOf = ({ functions }: TriggerRow): string[] =>
  functions.map(({ parameter }) => parameter);

const mayFailOnMacro = (trigger: TriggerRow): boolean =>
  isUnknown(trigger) &&
  !blamesItems(trigger.error) &&
  [trigger.expression, ...parametersOf(trigger)].some((text) => macrosIn(text).length > 0);

/** By trigger id. Zabbix's error quotes what a macro expanded to, and seldom its name. */
async function badMacros(
  { zabbix }: Context,
  triggers: TriggerRow[],
  items: Record<"itemid" | "hostid", string>[],
): Promise<Map<string, BadMacro | undefined>> {
  if (triggers.length === 0) return new Map();
  const byId = indexBy(items, "itemid");
  const hostsOf = ({ functions }: TriggerRow): string[] =>
    unique(functions.flatMap(({ itemid }) => byId.get(itemid)?.hostid ?? []));
  const [definitions, seesEverything] = await Promise.all([
    loadMacroDefinitions(zabbix, unique(triggers.flatMap(hostsOf))),
    zabbix.seesEverything(),
  ]);
  const lookups = new Map<string, MacroLookup>();
  const judge = (trigger: TriggerRow): BadMacro | undefined => {
    const hostids = hostsOf(trigger);
    const lookup = lookups.getOrInsertComputed(hostids.join(), () =>
      macroLookup(definitions(hostids)),
    );
    // A macro that seems undefined may be on a template that the token cannot read.
    const isUndefined = (macro: string) =>
      !lookup(macro) && (seesEverything || trigger.error.includes(macro));
    return badMacroIn(trigger.expression, parametersOf(trigger), lookup, isUndefined);
  };
  return new Map(triggers.map((trigger) => [trigger.triggerid, judge(trigger)]));
}

export async function watchedTriggers(
  context: Context,
  triggers: TriggerRow[],
  items: Record<"itemid" | "hostid", string>[],
): Promise<WatchedTrigger[]> {
  const macros = await context.optional(
    "the macros of unknown triggers",
    badMacros(context, triggers.filter(mayFailOnMacro), items),
  );
  return triggers.map((trigger) => ({
    triggerid: trigger.triggerid,
    name: trigger.description,
    level: Number(trigger.priority),
    enabled: trigger.status === ENABLED,
    error: isUnknown(trigger) ? trigger.error : undefined,
    expression: trigger.expression,
    functions: trigger.functions,
    badMacro: macros?.get(trigger.triggerid),
  }));
}
