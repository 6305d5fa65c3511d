// What a problem's trigger says, and what its items read. All but nested templates, text values
// and values that are long past come in one request.
import { some, unique } from "../../../core/collections.ts";
import { ENABLED } from "../../../domain/codes.ts";
import { type StoredFunction, spellExpression } from "../../../domain/expressions.ts";
import { type MacroLookup, macroLookup, macrosIn, showMacros } from "../../../domain/macros.ts";
import { rfc3339 } from "../../../domain/time.ts";
import { formatValue } from "../../../domain/values.ts";
import type { Row } from "../../../zabbix/client/rows.ts";
import type { Context } from "../../../zabbix/context.ts";
import type { EventSubject } from "../../../zabbix/event-subjects.ts";
import type { ProblemEvent } from "../../../zabbix/events.ts";
import { ITEM_FIELDS, lastReading, type Reading, showItem } from "../../../zabbix/items.ts";
import { loadMacroDefinitions } from "../../../zabbix/macros.ts";
import { KEY_ORIGIN, showExpression, showLink, showMacro } from "../../../zabbix/shown.ts";
import { filledText, type TriggerFacts, withSite } from "../model/trigger-text.ts";
import { numbersBefore, readingAt } from "./readings.ts";
import { readWebFailures, type WebStep } from "./web.ts";

const MAX_ITEMS = 10;
const YES = "1";

const TRIGGER_QUERY = {
  output: ["expression", "recovery_expression", "comments", "url", "status", "manual_close"],
  // Asked for by name, `function` is silently left out.
  selectFunctions: "extend",
} as const;
const ITEM_QUERY = {
  output: [...ITEM_FIELDS, "hostid", "lastclock", "lastns", "lastvalue"],
  selectValueMap: ["mappings"],
  webitems: true,
  ...KEY_ORIGIN,
} as const;
const INTERFACE_QUERY = {
  output: ["hostid", "type", "useip", "ip", "dns", "port"],
  filter: { main: YES },
} as const;

type Trigger = Row<typeof TRIGGER_QUERY>;
type Item = Row<typeof ITEM_QUERY>;

export interface ShownValue {
  value: string;
  raw_value: string;
  timestamp: string;
}

interface ItemValues extends ReturnType<typeof showItem> {
  /** Where the trigger has several. */
  host?: string;
  when_fired: ShownValue | null;
  now: ShownValue | null;
}

export interface TriggerDetails {
  expression: string;
  recovery_expression?: string;
  thresholds?: { macro: string; value: string | null; origin: string | null }[];
  values: ItemValues[];
  web_scenarios?: WebStep[];
  operational_data?: string;
  description?: string;
  trigger_url?: string;
  trigger_disabled?: true;
  manual_close?: true;
}

async function thresholdsOf(context: Context, trigger: Trigger, macros: MacroLookup) {
  const parameters = trigger.functions.map(({ parameter }) => parameter ?? "");
  const texts = [trigger.expression, trigger.recovery_expression, ...parameters];
  const seesAll = await context.zabbix.seesEverything();
  return unique(texts.flatMap(macrosIn)).map((macro) => {
    const found = macros(macro);
    if (found) {
      if (!seesAll && !found.origin.startsWith("host"))
        context.warn(`A template that this token cannot read may override ${macro}.`);
      return { macro, value: showMacro(context, macro, found.value), origin: found.origin };
    }
    if (seesAll) context.warn(`${macro} is not defined.`);
    else
      context.incomplete(
        `${macro} is not defined where this token can read; a template may hold it.`,
      );
    return { macro, value: null, origin: null };
  });
}

function shownValue(item: Item, reading: Reading | undefined): ShownValue | null {
  if (!reading) return null;
  const value = formatValue(reading.value, item, item.valuemap.mappings ?? []);
  return { value, raw_value: reading.value, timestamp: rfc3339(reading.clock) };
}

function spelledOut(
  context: Context,
  stored: string,
  trigger: Trigger,
  items: Item[],
  event: ProblemEvent,
): string {
  const pathOf = (itemid: string): string | undefined => {
    const item = items.find((one) => one.itemid === itemid);
    const host = event.hosts.find(({ hostid }) => hostid === item?.hostid);
    return item && `/${host?.host ?? "?"}/${item.key_}`;
  };
  const functions = trigger.functions as unknown as StoredFunction[];
  return showExpression(context, spellExpression(stored, functions, pathOf), items);
}

function operandsOf(
  trigger: Trigger,
  items: Item[],
  values: ItemValues[],
  event: ProblemEvent,
): TriggerFacts["operands"] {
  return [...trigger.expression.matchAll(/\{(\d+)\}/g)].map(([, functionid]) => {
    const itemid = trigger.functions.find((one) => one.functionid === functionid)?.itemid;
    const hostid = items.find((item) => item.itemid === itemid)?.hostid;
    const own = values.find((one) => one.itemid === itemid);
    return {
      host: event.hosts.find((host) => host.hostid === hostid),
      valueWhenFired: own?.when_fired?.value,
      lastValue: own?.now?.value,
    };
  });
}

async function readRows({ zabbix }: Context, { eventid, triggerid, hostids, clock }: EventSubject) {
  const triggerids = [triggerid];
  const [[trigger], items, interfaces, definitions, numbers, [rendered]] = await Promise.all([
    zabbix.get("trigger", { ...TRIGGER_QUERY, triggerids }),
    zabbix.get("item", { ...ITEM_QUERY, triggerids }),
    zabbix.get("hostinterface", { ...INTERFACE_QUERY, hostids }),
    loadMacroDefinitions(zabbix, hostids),
    numbersBefore(zabbix, hostids, clock),
    zabbix.get("event", { output: ["opdata"], eventids: [eventid] }),
  ]);
  return { trigger, items, interfaces, definitions, numbers, opdata: rendered?.opdata };
}

/** Undefined if the trigger has been deleted. */
export async function readTriggerDetails(
  context: Context,
  subject: EventSubject,
  finding: Promise<ProblemEvent>,
): Promise<TriggerDetails | undefined> {
  const { zabbix } = context;
  const [rows, event] = await Promise.all([readRows(context, subject), finding]);
  const { trigger, items, interfaces, definitions, numbers } = rows;
  if (!trigger) return undefined;
  if (items.length > MAX_ITEMS)
    context.warn(`Showing the values of ${MAX_ITEMS} of the trigger's ${items.length} items.`);

  const shown = items.slice(0, MAX_ITEMS);
  const readings = await Promise.all(
    shown.map(async (item) => {
      const [fired, last] = await Promise.all([
        readingAt(zabbix, item, event, numbers),
        lastReading(zabbix, item),
      ]);
      return { item, fired, last };
    }),
  );
  const web = await readWebFailures(context, readings, event);
  const values = readings.map(({ item, fired, last }): ItemValues => {
    const host = event.hosts.find(({ hostid }) => hostid === item.hostid);
    return {
      host: event.hosts.length > 1 ? host?.name : undefined,
      ...showItem(context, item, macroLookup(definitions([item.hostid]))),
      when_fired: web.reword(item, shownValue(item, fired)),
      now: web.reword(item, shownValue(item, last)),
    };
  });

  const macros = macroLookup(definitions(subject.hostids));
  const operands = operandsOf(trigger, items, values, event);
  const facts = { ...subject, operands, interfaces, macros };
  const expressionOf = (stored: string): string =>
    showMacros(spelledOut(context, stored, trigger, items, event), macros);
  return {
    expression: expressionOf(trigger.expression),
    recovery_expression: expressionOf(trigger.recovery_expression) || undefined,
    thresholds: some(await thresholdsOf(context, trigger, macros)),
    values,
    web_scenarios: some(web.failures),
    operational_data: rows.opdata || undefined,
    description: filledText(trigger.comments, facts) || undefined,
    trigger_url: filledText(showLink(context, withSite(trigger.url, macros)), facts) || undefined,
    trigger_disabled: trigger.status !== ENABLED || undefined,
    manual_close: trigger.manual_close === YES || undefined,
  };
}
