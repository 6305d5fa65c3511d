import { unique } from "../core/collections.ts";
import { expandMacros, type MacroLookup, showMacros } from "../domain/macros.ts";
import { foldCase, isPattern, matcher } from "../domain/patterns.ts";
import { errorSources, maskKey } from "../domain/secrets.ts";
import { type Deadline, deadlinesFor, rhythmTexts } from "../domain/silence.ts";
import { zabbixSeconds } from "../domain/time.ts";
import { allRows } from "./bulk.ts";
import { type Context, scheduleZone, zabbixNow } from "./context.ts";
import { searchFor } from "./lookups.ts";
import { loadMacros } from "./macros.ts";
import { completeRows, type Reader } from "./reader.ts";
import type { Row } from "./rows.ts";

/** `lastclock` is 0 when nothing was stored within the frontend's history period, which is at least this long. */
const SHORTEST_HISTORY_PERIOD = 86_400;
const DEPENDENT = "18";
const MAX_MASTER_DEPTH = 3;
/** A flexible interval, or a scheduling one that names days or hours. */
const FOLLOWS_WALL_CLOCK = /;(\d|[^;]*[dh]\d)/;
const OLDEST_ITEMS = 50;
const WITNESSES = 3;

export const isNumeric = ({ value_type }: { value_type: string }): boolean => value_type === "0" || value_type === "3";

/** Items whose name or key matches. */
export const itemSearch = (search: string | undefined): object => ({
  webitems: true,
  ...searchFor(search, "name", "key_"),
});

/** Narrows what `itemSearch` found to what matches as shown, so that a search cannot spell out a masked argument. */
export function itemMatcher(search = ""): (item: { name: string; key_: string }) => boolean {
  const matches = isPattern(search) ? matcher(search) : (text: string) => foldCase(text).includes(foldCase(search));
  return ({ name, key_ }) => matches(name) || matches(maskKey(key_, name)) || key_ === search;
}

export const RHYTHM_QUERY = {
  output: [
    "itemid",
    "name",
    "key_",
    "type",
    "delay",
    "history",
    "value_type",
    "master_itemid",
    "status",
    "state",
    "error",
    "parameters",
    "lastclock",
  ],
  selectPreprocessing: ["type", "params", "error_handler"],
  webitems: true,
} as const;

export type RhythmItem = Row<typeof RHYTHM_QUERY>;

export interface Reading {
  clock: number;
  value: string;
}

export const itemLabel = (
  item: { itemid: string; name: string; key_: string },
  macros: MacroLookup = () => undefined,
): { itemid: string; name: string; key: string } => ({
  itemid: item.itemid,
  name: showMacros(item.name, macros),
  key: maskKey(item.key_, item.name),
});

/** The newest stored value at or before `until`, however old. */
export async function storedReading(
  zabbix: Reader,
  item: { itemid: string; value_type: string },
  until?: { clock: string; ns: string },
): Promise<Reading | undefined> {
  const rows = await zabbix.get("history", {
    output: ["clock", "ns", "value"],
    itemids: [item.itemid],
    history: item.value_type,
    time_till: until?.clock,
    sortfield: "clock",
    sortorder: "DESC",
    // Zabbix sorts by the second only, and several values may share one.
    limit: until ? 100 : 5,
  });
  const [newest] = rows
    .filter(({ clock, ns }) => clock !== until?.clock || Number(ns) <= Number(until.ns))
    .sort((a, b) => Number(b.clock) - Number(a.clock) || Number(b.ns) - Number(a.ns));
  return newest && { clock: Number(newest.clock), value: newest.value };
}

/** Without a recent value Zabbix reports a `lastvalue` of "0", which is not a value. */
export const lastReading = async (
  zabbix: Reader,
  item: { itemid: string; value_type: string; lastclock: string; lastvalue: string },
): Promise<Reading | undefined> =>
  item.lastclock === "0" ? storedReading(zabbix, item) : { clock: Number(item.lastclock), value: item.lastvalue };

/** Each item's deadline by its real interval: macros expanded, and masters fetched if they are not among `items`. */
export async function loadDeadlines(
  context: Context,
  hostid: string,
  items: RhythmItem[],
  atHand: RhythmItem[] = [],
): Promise<{ deadlineOf: (item: RhythmItem) => Deadline | undefined; macros: MacroLookup }> {
  let family = items;
  for (let depth = 0; depth < MAX_MASTER_DEPTH; depth++) {
    const known = new Set(family.map(({ itemid }) => itemid));
    const masters = family.filter(({ type }) => type === DEPENDENT).map(({ master_itemid }) => master_itemid);
    const missing = unique(masters).filter((id) => !known.has(id));
    if (missing.length === 0) break;
    const rows = await completeRows("itemid", missing, atHand, (itemids) =>
      context.zabbix.get("item", { ...RHYTHM_QUERY, itemids }),
    );
    family = family.concat(missing.flatMap((id) => rows.get(id) ?? []));
  }
  const macros = await loadMacros(
    context.zabbix,
    [hostid],
    [
      ...family.flatMap(rhythmTexts),
      ...items.flatMap((item) => [item.name, ...(item.error ? errorSources(item) : [])]),
    ],
  );
  const expand = (text: string): string => expandMacros(text, macros);
  const zone = scheduleZone(context);
  if (
    !context.serverZone &&
    family.some(({ status, delay }) => status === "0" && FOLLOWS_WALL_CLOCK.test(expand(delay)))
  ) {
    context.warn(
      `Custom intervals are read in ${zone}; set the profile's 'timezone' if the Zabbix server is elsewhere.`,
    );
  }
  return { deadlineOf: deadlinesFor(family, expand, zone), macros };
}

/**
 * When a host that is less than a day old began to deliver, and otherwise 0. Zabbix does not record when a host
 * was added, so the first values of its oldest items stand in. An item without a value is late only from then.
 */
export async function firstDelivery(context: Context, hostid: string, all?: RhythmItem[]): Promise<number> {
  const { zabbix, now } = context;
  const oldest = all
    ? all.toSorted((a, b) => Number(a.itemid) - Number(b.itemid)).slice(0, OLDEST_ITEMS)
    : await zabbix.get("item", { ...RHYTHM_QUERY, hostids: [hostid], sortfield: "itemid", limit: OLDEST_ITEMS });
  const witnesses = oldest
    .filter(({ lastclock, history }) => lastclock !== "0" && (zabbixSeconds(history) ?? 0) > SHORTEST_HISTORY_PERIOD)
    .slice(0, WITNESSES);
  const firsts = await Promise.all(
    witnesses.map(({ itemid, value_type }) =>
      zabbix.get("history", {
        output: ["clock"],
        itemids: [itemid],
        history: value_type,
        sortfield: "clock",
        limit: 1,
      }),
    ),
  );
  const first = Math.min(...firsts.flat().map(({ clock }) => Number(clock)));
  return Number.isFinite(first) && first > now - SHORTEST_HISTORY_PERIOD ? first : 0;
}

export interface ItemHealth {
  enabled: number;
  /** Longest silent first. */
  silent: RhythmItem[];
  unsupported: RhythmItem[];
  /** Items that promise no values, so that silence says nothing about them. */
  unjudged: number;
  /** When any item last stored a value, if that was within the history period. */
  newestClock?: number;
  macros: MacroLookup;
}

/** Judges every enabled item of a host. */
export async function itemHealth(context: Context, hostid: string): Promise<ItemHealth> {
  const { zabbix } = context;
  const all = await allRows(context, "item", { hostids: [hostid], webitems: true }, RHYTHM_QUERY);
  const { deadlineOf, macros } = await loadDeadlines(context, hostid, all);
  const now = await zabbixNow(context);
  const enabled = all.filter(({ status }) => status === "0");
  const unsupported = enabled.filter(({ state }) => state === "1");
  const judged = enabled.flatMap((item) => {
    const deadline = item.state === "0" && deadlineOf(item);
    return deadline ? [{ item, deadline, clock: Number(item.lastclock) }] : [];
  });

  // For a rarely polled item, a day without a value proves nothing. Having few values, all are read together.
  const rare = judged.filter(({ clock, deadline }) => clock === 0 && deadline(now - SHORTEST_HISTORY_PERIOD) >= now);
  const [began, ...stored] = await Promise.all([
    judged.some(({ clock }) => clock === 0) ? firstDelivery(context, hostid, all) : 0,
    ...[...Map.groupBy(rare, ({ item }) => item.value_type)].map(([history, entries]) =>
      zabbix.get("history", {
        output: ["itemid", "clock"],
        history,
        itemids: entries.map(({ item }) => item.itemid),
        sortfield: "clock",
        sortorder: "DESC",
        limit: 50_000,
      }),
    ),
  ]);
  const olderClocks = new Map(stored.flatMap((rows) => rows.reverse()).map((row) => [row.itemid, Number(row.clock)]));

  return {
    enabled: enabled.length,
    silent: judged
      .filter(({ item, clock, deadline }) => deadline(clock || (olderClocks.get(item.itemid) ?? began)) < now)
      .sort((a, b) => a.clock - b.clock)
      .map(({ item }) => item),
    unsupported,
    unjudged: enabled.length - unsupported.length - judged.length,
    newestClock: enabled.reduce((newest, { lastclock }) => Math.max(newest, Number(lastclock)), 0) || undefined,
    macros,
  };
}
