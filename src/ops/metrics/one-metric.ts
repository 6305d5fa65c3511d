// From a search on many hosts to the items of one metric, all in the same units.

import { abridge, firstFilled, plural, unique, uniqueBy } from "../../core/collections.ts";
import { Failure, invalid } from "../../core/errors.ts";
import { metricName } from "../../domain/item-names.ts";
import { EXACT, type Ranked, rankItems } from "../../domain/item-search.ts";
import { maskItemKey } from "../../domain/masking/keys.ts";
import { foldCase, isPattern } from "../../domain/patterns.ts";
import { allRows } from "../../zabbix/bulk.ts";
import type { Row } from "../../zabbix/client/rows.ts";
import type { Context } from "../../zabbix/context.ts";
import { ITEM_FIELDS, itemSearch } from "../../zabbix/items.ts";
import { findScope, type Scope } from "../../zabbix/lookups.ts";
import { KEY_ORIGIN } from "../../zabbix/shown.ts";
import { clip } from "../wording.ts";
import { metricsAmong } from "./model/metrics.ts";

const NO_UNITS = "none";
/** Three words have six orders, and the database tries each on every item. */
const WORDS_TOGETHER = 3;
const MOST_LISTED = 5;
const KEY = /^[\w-]+(\.[\w.-]+|[\w.-]*\[.*\])$/;

const ITEM_QUERY = { output: [...ITEM_FIELDS, "hostid", "history"] } as const;
export type Item = Row<typeof ITEM_QUERY>;

const inUnits = (units: string): string =>
  units === NO_UNITS ? `with units '${NO_UNITS}'` : `in ${units}`;
const unitsOf = ({ units }: Item): string => units.replace(/^!/, "") || NO_UNITS;
const itemsOf = (ranked: Ranked<Item>[]): Item[] => ranked.map(({ item }) => item);
const isExact = ({ match }: Ranked<Item>): boolean => match.closeness === EXACT;

/** The commonest units first. */
const byUnits = (items: Item[]): [string, Item[]][] =>
  [...Map.groupBy(items, unitsOf)].sort(
    (a, b) => b[1].length - a[1].length || (a[0] < b[0] ? -1 : 1),
  );

function listUnits(ranked: Ranked<Item>[]): string {
  const counts = byUnits(itemsOf(ranked)).map(([units, own]) => `${own.length} ${inUnits(units)}`);
  return abridge(counts, MOST_LISTED);
}

function listMetrics(ranked: Ranked<Item>[]): string {
  const names = metricsAmong(ranked).map(({ name }) => `'${clip(name, 60)}'`);
  return abridge(names, MOST_LISTED);
}

/**
 * Ways to ask for the items, the cheapest first. A key is indexed, and a search reads every item's
 * name. What discovery made of a key costs a query more, and matters only if the key is masked.
 */
function queriesFor(search: string): object[] {
  const withoutOrigin = { selectItemDiscovery: undefined };
  const byKey = { webitems: true, filter: { key_: search } };
  const together = { ...itemSearch(search, { wordsTogether: WORDS_TOGETHER }), ...withoutOrigin };
  return [
    ...(KEY.test(search) && !isPattern(search) ? [byKey] : []),
    together,
    ...(search.includes(" ") ? [itemSearch(search)] : []),
  ];
}

/** By id, so that neighbours in Zabbix's indexes are read together. */
async function readMatches(context: Context, where: object): Promise<Item[]> {
  const read = (more?: object) => allRows(context, "item", { ...where, ...more }, ITEM_QUERY);
  const rows = await read();
  const isAnyMasked = uniqueBy(rows, "key_").some((item) => maskItemKey(item) !== item.key_);
  const lacksOrigin = isAnyMasked && !("itemDiscovery" in (rows[0] as Item));
  const items = lacksOrigin ? await read(KEY_ORIGIN) : rows;
  return items.sort((a, b) => Number(a.itemid) - Number(b.itemid));
}

async function lookUp(context: Context, scope: Scope, search: string): Promise<Ranked<Item>[]> {
  for (const query of queriesFor(search)) {
    const items = await readMatches(context, { ...scope, monitored: true, ...query });
    const found = rankItems(items, search);
    if (found.length > 0) return found;
  }
  throw new Failure("NOT_FOUND", `no monitored item matches '${search}'`, {
    suggestion: (suggest) =>
      `${suggest("metrics.latest", { host: "HOST" })} shows one host's item names and keys`,
  });
}

/**
 * The monitored items in scope that match, the likeliest first. With `remembers`, an earlier answer
 * is used while it is verified; that suits a run which is cheap to repeat.
 */
export async function matchingItems(
  context: Context,
  input: { search: string; host?: string; group?: string },
  { remembers = true } = {},
): Promise<Ranked<Item>[]> {
  const { search } = input;
  const scope = await findScope(context, input);
  if (!remembers) return lookUp(context, scope, search);
  const key = `matches ${JSON.stringify([scope, search])}`;
  const read = async (): Promise<Item[]> => itemsOf(await lookUp(context, scope, search));
  return rankItems(await context.zabbix.remembered(key, read), search);
}

interface Choice {
  search: string;
  units?: string;
  /** Whether the command has `units` to choose with. */
  takesUnits?: boolean;
  /** Opens a sentence about what was chosen, such as "Ranked". */
  verb: string;
  /** Metrics with such items are preferred. */
  suits?(item: Item): unknown;
}

/** An exact key stands alone, and so does a name with its instance, such as `/var: Free space`. */
function narrowToExact(context: Context, found: Ranked<Item>[], choice: Choice): Ranked<Item>[] {
  const exact = found.filter(isExact);
  const namesMetric = ({ item }: Ranked<Item>): boolean =>
    foldCase(metricName(item)) === foldCase(choice.search);
  if (exact.length === 0 || exact.some(namesMetric)) return found;
  if (exact.length < found.length) {
    const others = plural(found.length - exact.length, "other item");
    context.warn(`${choice.verb} the exact matches only, and not ${others} with the same words.`);
  }
  return exact;
}

function withUnits(found: Ranked<Item>[], units: string | undefined): Ranked<Item>[] {
  const eligible = found.filter(({ item }) => units === undefined || unitsOf(item) === units);
  if (eligible.length > 0) return eligible;
  throw invalid(`no matching item has the units '${units}'`, `there are ${listUnits(found)}`);
}

/** The likeliest metric, and with it whatever has the very name or key that was asked for. */
const likeliestMetric = (candidates: Ranked<Item>[]): Item[] =>
  unique([...(metricsAmong(candidates)[0]?.items ?? []), ...itemsOf(candidates.filter(isExact))]);

/** A pattern takes all that it matches, and any other search finds one metric. */
export function chooseMetric(context: Context, found: Ranked<Item>[], choice: Choice): Item[] {
  const { search, verb, suits } = choice;
  const eligible = withUnits(narrowToExact(context, found, choice), choice.units);
  const candidates = firstFilled([eligible.filter(({ item }) => suits?.(item)), eligible]);
  const takesAll = isPattern(search);
  const wanted = takesAll ? itemsOf(candidates) : likeliestMetric(candidates);
  const [units, items] = byUnits(wanted)[0] as [string, Item[]];

  const isChosen = new Set(items);
  const parts = Object.groupBy(eligible, ({ item }) => {
    if (isChosen.has(item)) return "chosen";
    return unitsOf(item) === units ? "rivals" : "foreign";
  });
  const { chosen = [], rivals = [], foreign = [] } = parts;
  if (!takesAll && rivals.length > 0) {
    context.warn(
      `${verb} ${listMetrics(chosen)} only. Other metrics match too (${listMetrics(rivals)}); ` +
        "search for one, or for a pattern with *.",
    );
  }
  const mixed = takesAll ? metricsAmong(chosen).length : 1;
  if (mixed > 1) context.warn(`The pattern takes in ${mixed} metrics: ${listMetrics(chosen)}.`);
  if (foreign.length > 0) {
    context.warn(
      `${verb} the items ${inUnits(units)}. Others match too (${listUnits(foreign)}): ` +
        `${listMetrics(foreign)}${choice.takesUnits ? "; units chooses among them" : ""}.`,
    );
  }
  // Those that do not suit go along, so that the caller can count them.
  return takesAll ? items.concat(itemsOf(rivals)) : items;
}
