import { unique } from "../core/collections.ts";
import { ENABLED } from "../domain/codes.ts";
import { itemName, type NamedItem } from "../domain/item-names.ts";
import { pickItems, searchWords, stockMetricsFor } from "../domain/item-search.ts";
import { expandMacros, type MacroLookup, showMacros } from "../domain/macros.ts";
import { maskItemKey } from "../domain/masking/keys.ts";
import { foldCase, isPattern } from "../domain/patterns.ts";
import { byMoment } from "../domain/series.ts";
import { type Deadline, deadlinesFor, rhythmTexts } from "../domain/silence.ts";
import { masterOf } from "../domain/watch/item-types.ts";
import { completeRows, type Reader } from "./client/reader.ts";
import type { Row } from "./client/rows.ts";
import { leaveOpen } from "./client/search.ts";
import { scheduleZone, warnOfGuessedZone } from "./clock.ts";
import type { Context } from "./context.ts";
import { findHost, type HostRef, searchFor } from "./lookups.ts";
import { loadMacros } from "./macros.ts";
import { KEY_FIELDS, KEY_ORIGIN, showKey } from "./shown.ts";

const SEARCHED_FIELDS = ["name", "name_resolved", "key_"];
/** Few names hold a macro, and taking them all costs less than searching `name_resolved`. */
const WITH_MACRO = "*{$*";
const ANY_ITEM = { webitems: true, ...KEY_ORIGIN };
const MAX_MASTER_DEPTH = 3;
/** A flexible interval, or a scheduling one that names days or hours. */
const FOLLOWS_WALL_CLOCK = /;(\d|[^;]*[dh]\d)/;

/** What `rankItems`, `pickItems` and `showItem` need to know of an item. */
export const ITEM_FIELDS = [
  "itemid",
  ...KEY_FIELDS,
  "name_resolved",
  "flags",
  "units",
  "value_type",
  "status",
] as const;

/** Every order of some words, each as a pattern that finds them anywhere in a field. */
function wordPatterns(words: string[]): string[] {
  if (words.length === 0) return ["*"];
  return words.flatMap((word, index) => {
    const spelling = word.replaceAll("utilization", "utili*ation");
    return wordPatterns(words.toSpliced(index, 1)).map((rest) => `*${spelling}${rest}`);
  });
}

/**
 * Query parameters that take in every item that could match, for `rankItems` or `pickItems` to
 * judge. Zabbix then joins the fields of a `filter` with OR, so the query must not have one.
 *
 * Zabbix cannot ask for words that may each be in any field, so it is asked for the longest.
 * `wordsTogether` asks for more of them in one field: far fewer rows, and the best matches only.
 */
export function itemSearch(search = "", { wordsTogether = 1 } = {}): object {
  if (isPattern(search)) return { ...ANY_ITEM, ...searchFor(search, ...SEARCHED_FIELDS) };
  const words = searchWords(search);
  if (words.length === 0) return ANY_ITEM;
  // Zabbix never finds a letter whose capital is longer, such as ß, so that is left open.
  const longestFirst = words.map(leaveOpen).sort((a, b) => b.length - a.length);
  const patterns = wordPatterns(longestFirst.slice(0, wordsTogether));
  const stock = stockMetricsFor(words);
  // The database tries each pattern on every item, so none is sent that another takes in.
  const otherNames = stock.filter(
    ({ name }) => !words.every((word) => foldCase(name).includes(word)),
  );
  const onKeys = Math.min(wordsTogether, words.length) === 1 ? patterns : [];
  return {
    ...ANY_ITEM,
    search: {
      name: [...patterns, WITH_MACRO, ...otherNames.map(({ name }) => `*${name}`)],
      key_: [...onKeys, ...stock.flatMap(({ keyPatterns }) => keyPatterns)],
    },
    searchWildcardsEnabled: true,
    searchByAny: true,
  };
}

const MOST_ITEMS_IN_A_HINT = 20;
const ITEM_QUERY = { output: [...ITEM_FIELDS, "history"] } as const;

export type FoundItem = Row<typeof ITEM_QUERY>;

/**
 * Finds a host, and reads something by its technical name. Most people give that name, so the read
 * starts while the host is still being looked up.
 */
export async function withHost<Value>(
  context: Context,
  text: string,
  read: (technicalName: string) => Promise<Value>,
): Promise<[HostRef, Value]> {
  const guessed = read(text);
  // A failure matters only if the guess is used.
  guessed.catch(() => {});
  const host = await findHost(context, text);
  return [host, await (host.host === text ? guessed : read(host.host))];
}

/** A host, and those of its items that a search picks, the likeliest first. */
export function findItems(
  context: Context,
  host: string,
  search: string | undefined,
): Promise<[HostRef, FoundItem[]]> {
  const { zabbix } = context;
  return withHost(context, host, (name) =>
    zabbix.remembered(`items ${name} ${search}`, async () => {
      const query = { ...ITEM_QUERY, host: name, ...itemSearch(search), sortfield: "itemid" };
      return pickItems(await zabbix.get("item", query), search);
    }),
  );
}

/**
 * Whether a remembered lookup is a short one of `findItems`, with no key that an answer would mask.
 */
export const isOpenItemLookup = (key: string, items: unknown): boolean =>
  key.startsWith("items ") &&
  Array.isArray(items) &&
  items.length > 0 &&
  items.length <= MOST_ITEMS_IN_A_HINT &&
  items.every((item: FoundItem) => maskItemKey(item) === item.key_);

export const RHYTHM_QUERY = {
  output: [
    "itemid",
    "name",
    "name_resolved",
    "key_",
    "flags",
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
  ...ANY_ITEM,
} as const;

export type RhythmItem = Row<typeof RHYTHM_QUERY>;

export interface Reading {
  clock: number;
  value: string;
}

export const showItem = (
  viewer: Pick<Context, "reveals">,
  item: NamedItem & { itemid: string },
  macros: MacroLookup = () => undefined,
): { itemid: string; name: string; key: string } => ({
  itemid: item.itemid,
  name: showMacros(itemName(item), macros),
  key: showKey(viewer, item),
});

/** The newest stored value at or before `until`, however old. */
export async function storedReading(
  zabbix: Reader,
  item: { itemid: string; value_type: string },
  until?: { clock: string; ns?: string },
): Promise<Reading | undefined> {
  const rows = await zabbix.get("history", {
    output: ["clock", "ns", "value"],
    itemids: [item.itemid],
    history: item.value_type,
    time_till: until?.clock,
    sortfield: "clock",
    sortorder: "DESC",
    // Zabbix sorts by the second only, and several values may share one.
    limit: until?.ns ? 100 : 5,
  });
  const [newest] = rows
    .filter(({ clock, ns }) => clock !== until?.clock || Number(ns) <= Number(until.ns ?? ns))
    .sort((a, b) => byMoment(b, a));
  return newest && { clock: Number(newest.clock), value: newest.value };
}

/** Without a recent value Zabbix reports a `lastvalue` of "0", which is not a value. */
export const lastReading = async (
  zabbix: Reader,
  item: { itemid: string; value_type: string; lastclock: string; lastvalue: string },
): Promise<Reading | undefined> =>
  item.lastclock === "0"
    ? storedReading(zabbix, item)
    : { clock: Number(item.lastclock), value: item.lastvalue };

/**
 * Each item's deadline by its real interval: macros expanded, and masters fetched if they are not
 * among `items`.
 */
export async function loadDeadlines(
  context: Context,
  hostid: string,
  items: RhythmItem[],
  atHand: RhythmItem[] = [],
): Promise<{ deadlineOf: (item: RhythmItem) => Deadline | undefined; macros: MacroLookup }> {
  let family = items;
  for (let depth = 0; depth < MAX_MASTER_DEPTH; depth++) {
    const known = new Set(family.map(({ itemid }) => itemid));
    const masters = family.flatMap(masterOf);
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
    [...family.flatMap(rhythmTexts), ...items.map(itemName)],
  );
  const expand = (text: string): string => expandMacros(text, macros);
  if (
    family.some(({ status, delay }) => status === ENABLED && FOLLOWS_WALL_CLOCK.test(expand(delay)))
  )
    warnOfGuessedZone(context, "Custom intervals");
  return { deadlineOf: deadlinesFor(family, expand, scheduleZone(context)), macros };
}
