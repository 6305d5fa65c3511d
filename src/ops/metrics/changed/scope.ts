// Which items to look at, and when: as given, or as an event implies.
import { unique } from "../../../core/collections.ts";
import { Failure, invalid } from "../../../core/errors.ts";
import { DAY, HOUR, MINUTE } from "../../../domain/calendar.ts";
import { resolveWindow } from "../../../domain/instants.ts";
import { rankItems } from "../../../domain/item-search.ts";
import { formatDuration, lengthOf, parseDuration, type Window } from "../../../domain/time.ts";
import { allRows, rowsById } from "../../../zabbix/bulk.ts";
import { completeRows } from "../../../zabbix/client/reader.ts";
import type { Row } from "../../../zabbix/client/rows.ts";
import type { Context } from "../../../zabbix/context.ts";
import { findEvent, TRIGGER_EVENTS } from "../../../zabbix/events.ts";
import { ITEM_FIELDS, itemSearch } from "../../../zabbix/items.ts";
import { findScope, type Scope } from "../../../zabbix/lookups.ts";
import { KEY_ORIGIN } from "../../../zabbix/shown.ts";
import { walkLinks } from "../../../zabbix/walk.ts";

export const DEFAULT_LAST = "30m";
/** What caused an event came before it, and what it caused shows soon after. */
const AROUND_EVENT = { before: 30 * MINUTE, after: 10 * MINUTE };
const LONGEST_WINDOW = DAY;
const SHORTEST_BASELINE = 4 * HOUR;
const WINDOWS_IN_BASELINE = 4;
const LONGEST_BASELINE = 14 * DAY;
const MAX_ITEMS = 25_000;
const FIRST_ITEMS = 2000;

const ITEM_QUERY = { output: [...ITEM_FIELDS, "hostid", "history", "master_itemid"] } as const;
export type Item = Row<typeof ITEM_QUERY>;

export interface Question {
  event?: string;
  host?: string;
  group?: string;
  search?: string;
  last?: string;
  from?: string;
  to?: string;
  period?: string;
  baseline?: string;
}

export interface Periods {
  baseline: Window;
  window: Window;
}

export function periodsOf(input: Question, { now, zone }: Context, eventClock?: number): Periods {
  const isFree = eventClock !== undefined && !input.to && !input.period;
  const end = isFree ? Math.min(now, eventClock + AROUND_EVENT.after) : now;
  const window =
    isFree && !input.last && !input.from
      ? { from: eventClock - AROUND_EVENT.before, to: end }
      : resolveWindow(isFree ? { ...input, to: String(end) } : input, DEFAULT_LAST, now, zone);
  // A calendar day has 25 hours once a year.
  if (lengthOf(window) > LONGEST_WINDOW + HOUR) {
    throw invalid(
      `the window is ${formatDuration(lengthOf(window))} long, and the longest is ${formatDuration(LONGEST_WINDOW)}`,
      (suggest) =>
        `use a shorter one, or compare one metric with ${suggest("metrics.top", { search: "METRIC", by: "change", last: "7d" })}`,
    );
  }
  const length = input.baseline
    ? parseDuration(input.baseline)
    : Math.max(SHORTEST_BASELINE, WINDOWS_IN_BASELINE * lengthOf(window));
  if (length > LONGEST_BASELINE)
    throw invalid(
      `the longest baseline is ${formatDuration(LONGEST_BASELINE)}`,
      "use a shorter one",
    );
  return { window, baseline: { from: Math.max(0, window.from - length), to: window.from - 1 } };
}

/** The hosts of a trigger, and of all those that it depends on. */
async function hostsBehind({ zabbix }: Context, triggerid: string): Promise<string[]> {
  const query = {
    output: ["triggerid"],
    selectHosts: ["hostid"],
    selectDependencies: ["triggerid"],
  } as const;
  const known = new Map<string, Row<typeof query>>();
  await walkLinks([triggerid], {
    key: "triggerid",
    known,
    read: (triggerids) => zabbix.get("trigger", { ...query, triggerids }),
    next: ({ dependencies }) => dependencies.map((parent) => parent.triggerid),
  });
  return [...known.values()].flatMap(({ hosts }) => hosts.map(({ hostid }) => hostid));
}

/** An event gives the time, and the hosts too unless they are named. */
export async function scopeOf(
  context: Context,
  input: Question,
): Promise<{ scope: Scope; eventClock?: number }> {
  const [scope, event] = await Promise.all([
    findScope(context, input),
    input.event === undefined ? undefined : findEvent(context, input.event),
  ]);
  if (!event) return { scope };
  const eventClock = Number(event.clock);
  if (scope.hostids || scope.groupids) return { scope, eventClock };
  if (event.hosts.length === 0)
    throw invalid(`event ${event.eventid} has no host`, "name a host or a group as well");
  const isTriggers = Number(event.source) === TRIGGER_EVENTS.source;
  const behind = isTriggers ? await hostsBehind(context, event.objectid) : [];
  const hostids = unique([...event.hosts.map(({ hostid }) => hostid), ...behind]);
  return { scope: { hostids }, eventClock };
}

/** The ids tell at once whether there are too many, and let the rest be read side by side. */
async function readItems(
  context: Context,
  where: object,
  query: typeof ITEM_QUERY,
): Promise<Item[]> {
  const { zabbix } = context;
  const onlyIds = { ...where, output: ["itemid"], selectItemDiscovery: undefined } as const;
  const [listed, first] = await Promise.all([
    zabbix.get("item", { ...onlyIds, limit: MAX_ITEMS + 1 }, { lane: "item ids" }),
    zabbix.get("item", { ...query, ...where, limit: FIRST_ITEMS }),
  ]);
  if (listed.length > MAX_ITEMS) {
    throw invalid(
      `${await zabbix.count("item", onlyIds)} items are in scope, and the most that can be compared is ${MAX_ITEMS}`,
      "name an event, a host or a smaller group, or add a search",
    );
  }
  const ids = listed.map(({ itemid }) => itemid).sort((a, b) => Number(a) - Number(b));
  const rows = await completeRows("itemid", ids, first, (rest) =>
    rowsById(context, "item", rest, { ...query, webitems: true }),
  );
  return [...rows.values()];
}

export async function itemsIn(context: Context, scope: Scope, search?: string): Promise<Item[]> {
  const where = {
    ...scope,
    monitored: true,
    ...(search ? itemSearch(search) : { webitems: true }),
  };
  const query = { ...ITEM_QUERY, ...(search && KEY_ORIGIN) };
  const found = await (scope.hostids?.length === 1
    ? allRows(context, "item", where, query)
    : readItems(context, where, query));
  const items = search ? rankItems(found, search).map(({ item }) => item) : found;
  if (items.length > 0) return items;
  const which = search ? `matches '${search}'` : "is in scope";
  throw new Failure("NOT_FOUND", `no monitored item ${which}`, {
    suggestion: (suggest) => `${suggest("host.list")} shows which hosts are monitored`,
  });
}
