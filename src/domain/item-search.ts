// The item search of every command: an exact name or key, a pattern, or words in any order.
import { compareKeys, type SortKey } from "../core/paging.ts";
import { DISABLED } from "./codes.ts";
import { itemName, metricName, type NamedItem } from "./item-names.ts";
import { maskItemKey } from "./masking/keys.ts";
import { foldCase, isPattern, matcher } from "./patterns.ts";
import { sum } from "./statistics.ts";
import { STOCK_METRICS, type StockMetric } from "./stock-metrics.ts";
import { isNumeric } from "./values.ts";

export interface SearchedItem extends NamedItem {
  units?: string;
  value_type?: string;
  status?: string;
}

/** How an item answers a search. In each number, lower is better. */
export interface Match {
  /** The search is the item's name or key, or the name of its metric, or neither. */
  closeness: number;
  /** Adds up how far each word is from being a whole word of the name. */
  looseness: number;
  /** Stock metrics in their order, then utilizations, other numbers, and text. */
  prominence: number;
}

export const EXACT = 0;
const [SAME_METRIC, PARTIAL] = [1, 2];
const [WHOLE_WORD, START_OF_WORD, IN_KEY, INSIDE_WORD] = [0, 1, 2, 3];

export const USED_WORDS = /\b(used|usage|utili[sz]ation)\b/i;
const WRAPPING = /^[[("']+|[\])"',:]+$/g;
const DRIVE = /^[a-z]:/;
const SEPARATORS = /[\s[\](),"]+/;

const fold = (text: string): string => foldCase(text).replaceAll("utilisation", "utilization");

/** A word without its punctuation or its plural, so that `disks` finds `Disk:`. */
function stem(word: string): string {
  const bare = word.replace(WRAPPING, "");
  if (bare.length === 1 && DRIVE.test(word)) return `${bare}:`;
  return bare.replace(/(?<=^[a-z]{2,}[^s])s$/, "") || word;
}

export const searchWords = (search: string): string[] =>
  fold(search).split(/\s+/).filter(Boolean).map(stem);

const describes = (word: string, { topics, qualifiers }: StockMetric): boolean =>
  topics.includes(word) || qualifiers.includes(word);

/** The stock metrics that account for most of these words. */
export function stockMetricsFor(words: string[]): StockMetric[] {
  const named = STOCK_METRICS.filter(({ topics }) => words.some((word) => topics.includes(word)));
  const counts = named.map((metric) => words.filter((word) => describes(word, metric)).length);
  return named.filter((_, index) => counts[index] === Math.max(...counts));
}

function loosenessOf(word: string, names: string, nameWords: string[], key: string): number {
  if (nameWords.includes(word)) return WHOLE_WORD;
  if (nameWords.some((own) => own.startsWith(word))) return START_OF_WORD;
  if (key.split(/[^\p{L}\d]+/u).includes(word)) return IN_KEY;
  return names.includes(word) || key.includes(word) ? INSIDE_WORD : Infinity;
}

function prominenceOf(item: SearchedItem, stock: StockMetric | undefined): number {
  if (stock) return STOCK_METRICS.indexOf(stock);
  const { value_type, units, name } = item;
  const isText = value_type !== undefined && !isNumeric({ value_type });
  const flaws = [isText, isText || !USED_WORDS.test(name), isText || units !== "%"];
  return STOCK_METRICS.length + flaws.filter(Boolean).length;
}

/** Judges items against a search. Keys count as shown, so that no search spells out a secret. */
export function matchOf(search: string): (item: SearchedItem) => Match | undefined {
  const whole = fold(search.trim());
  const fitsPattern = isPattern(search) ? matcher(search) : undefined;
  const words = searchWords(search);
  const meant = fitsPattern ? [] : stockMetricsFor(words);

  return (item) => {
    const names = [...new Set([itemName(item), item.name_resolved || item.name, item.name])];
    const key = maskItemKey(item);
    const stock = meant.find((metric) => metric.key.test(item.key_));
    const prominence = prominenceOf(item, stock);
    if ([item.key_, key].includes(search) || names.some((name) => fold(name) === whole))
      return { closeness: EXACT, looseness: 0, prominence };
    if (fitsPattern) {
      const fits = [...names, key].some(fitsPattern);
      return fits ? { closeness: PARTIAL, looseness: 0, prominence } : undefined;
    }

    const text = fold(names.join(" "));
    const nameWords = text.split(SEPARATORS).map(stem);
    const ownWords = words.filter((word) => !(stock && describes(word, stock)));
    const looseness = sum(ownWords.map((word) => loosenessOf(word, text, nameWords, fold(key))));
    if (looseness === Infinity) return undefined;
    const isMetric = [metricName(item), stock?.name].some((name) => name && fold(name) === whole);
    return { closeness: isMetric ? SAME_METRIC : PARTIAL, looseness, prominence };
  };
}

/** Pads numbers, so that port 9 sorts before port 10. */
export const naturalOrder = (name: string): string =>
  foldCase(name).replace(/\d+/g, (digits) => digits.padStart(12, "0"));

export interface Ranked<Item> {
  item: Item;
  match: Match;
  /** Sorts the likeliest first. With the item's id added, it can serve as a cursor. */
  order: SortKey;
}

/** All that an item's place in a search depends on. */
function likenessOf(item: SearchedItem): string {
  const { key_, name, name_resolved, type, flags, units, value_type, status } = item;
  const { key_: prototype } = (item.itemDiscovery ?? {}) as { key_?: string };
  return `${key_}\n${name}\n${name_resolved}\n${prototype}\n${units}\n${type} ${flags} ${value_type} ${status}`;
}

function placeOf(
  item: SearchedItem,
  match: Match | undefined,
): Omit<Ranked<never>, "item"> | undefined {
  if (!match) return undefined;
  const { closeness, looseness, prominence } = match;
  const isDisabled = Number(item.status === DISABLED);
  const length = metricName(item).split(" ").length;
  const name = naturalOrder(itemName(item));
  return { match, order: [closeness, isDisabled, looseness, prominence, length, name] };
}

const ANY_MATCH: Match = { closeness: PARTIAL, looseness: 0, prominence: 0 };

/** The items that match, the likeliest to be meant first. Without a search, all of them by name. */
export function rankItems<Item extends SearchedItem>(
  items: readonly Item[],
  search: string | undefined,
): Ranked<Item>[] {
  const judge = search?.trim() ? matchOf(search) : undefined;
  // Hosts repeat their templates' items, so each kind of item is judged once.
  const kinds = [...Map.groupBy(items, likenessOf).values()].flatMap((alike) => {
    const item = alike[0] as Item;
    const place = judge
      ? placeOf(item, judge(item))
      : { match: { ...ANY_MATCH }, order: [naturalOrder(itemName(item))] };
    return place ? { alike, ...place } : [];
  });
  return kinds
    .sort((a, b) => compareKeys(a.order, b.order))
    .flatMap(({ alike, match, order }) => alike.map((item) => ({ item, match, order })));
}

/**
 * As `rankItems`, but an exact name or key stands alone. For commands that act on what is found.
 */
export function pickItems<Item extends SearchedItem>(
  items: readonly Item[],
  search: string | undefined,
): Item[] {
  const ranked = rankItems(items, search);
  const exact = ranked.filter(({ match }) => match.closeness === EXACT);
  return (exact.length > 0 ? exact : ranked).map(({ item }) => item);
}
