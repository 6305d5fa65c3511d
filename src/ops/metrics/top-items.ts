// From a search to the items of one metric, all in the same units.

import { abridge, firstFilled, plural, unique } from "../../core/collections.ts";
import { Failure, invalid } from "../../core/errors.ts";
import { metricName } from "../../domain/item-names.ts";
import { EXACT, type Ranked, rankItems } from "../../domain/item-search.ts";
import { foldCase, isPattern } from "../../domain/patterns.ts";
import { isNumeric } from "../../domain/values.ts";
import { allRows } from "../../zabbix/bulk.ts";
import type { Context } from "../../zabbix/context.ts";
import { itemSearch } from "../../zabbix/items.ts";
import { findScope } from "../../zabbix/lookups.ts";
import { clip } from "../wording.ts";
import { capacityOf } from "./model/capacity.ts";
import { metricsAmong } from "./model/metrics.ts";
import { ITEM_QUERY, type Item } from "./rankings.ts";

const NO_UNITS = "none";
/** Three words have six orders, and the database tries each on every item. */
const WORDS_TOGETHER = 3;

interface Choice {
  search: string;
  host?: string;
  group?: string;
  units?: string;
}

const inUnits = (units: string): string =>
  units === NO_UNITS ? `with units '${NO_UNITS}'` : `in ${units}`;
const unitsOf = ({ units }: Item): string => units.replace(/^!/, "") || NO_UNITS;

const byUnits = (items: Item[]): [string, Item[]][] =>
  [...Map.groupBy(items, unitsOf)].sort(
    (a, b) => b[1].length - a[1].length || (a[0] < b[0] ? -1 : 1),
  );

const listUnits = (items: Item[]): string =>
  abridge(
    byUnits(items).map(([units, { length }]) => `${length} ${inUnits(units)}`),
    5,
  );

const listMetrics = (metrics: { name: string }[]): string =>
  abridge(
    metrics.map(({ name }) => `'${clip(name, 60)}'`),
    5,
  );

async function numericMatches(context: Context, input: Choice): Promise<Ranked<Item>[]> {
  const { search } = input;
  const scope = { ...(await findScope(context, input)), monitored: true };
  async function matches(wordsTogether: number): Promise<Ranked<Item>[]> {
    const where = { ...scope, ...itemSearch(search, { wordsTogether }) };
    return rankItems(await allRows(context, "item", where, ITEM_QUERY), search);
  }
  let found = await matches(WORDS_TOGETHER);
  if (found.length === 0 && search.includes(" ")) found = await matches(1);
  const numeric = found.filter(({ item }) => isNumeric(item));
  if (numeric.length > 0) return numeric;
  const kind = found.length > 0 ? "numeric" : "monitored";
  throw new Failure("NOT_FOUND", `no ${kind} item matches '${search}'`, {
    suggestion: (suggest) =>
      `${suggest("metrics.latest", { host: "HOST" })} shows one host's item names and keys`,
  });
}

const itemsOf = (ranked: Ranked<Item>[]): Item[] => ranked.map(({ item }) => item);

/** An exact key stands alone, and so does a name with its instance, such as `/var: Free space`. */
function narrowToExact(context: Context, search: string, found: Ranked<Item>[]): Ranked<Item>[] {
  const exact = found.filter(({ match }) => match.closeness === EXACT);
  const namesMetric = exact.some(({ item }) => foldCase(metricName(item)) === foldCase(search));
  if (exact.length === 0 || namesMetric) return found;
  if (exact.length < found.length) {
    const others = plural(found.length - exact.length, "other item");
    context.warn(`Ranked the exact matches only, and not ${others} with the same words.`);
  }
  return exact;
}

function withUnits(found: Ranked<Item>[], units: string | undefined): Ranked<Item>[] {
  const eligible = found.filter(({ item }) => units === undefined || unitsOf(item) === units);
  if (eligible.length > 0) return eligible;
  const present = listUnits(itemsOf(found));
  throw invalid(`no matching item has the units '${units}'`, `there are ${present}`);
}

/** The likeliest metric, and with it whatever has the very name or key that was asked for. */
function likeliestMetric(candidates: Ranked<Item>[]): Item[] {
  const exact = candidates.filter(({ match }) => match.closeness === EXACT);
  return unique([...(metricsAmong(candidates)[0]?.items ?? []), ...itemsOf(exact)]);
}

/** A pattern takes all that it matches, and any other search finds one metric. */
export async function chooseItems(
  context: Context,
  input: Choice,
  isForecast: boolean,
): Promise<Item[]> {
  const { search } = input;
  const found = narrowToExact(context, search, await numericMatches(context, input));
  const eligible = withUnits(found, input.units);
  const fillable = isForecast ? eligible.filter(({ item }) => capacityOf(item)) : [];
  const candidates = firstFilled([fillable, eligible]);
  const takesAll = isPattern(search);
  const wanted = takesAll ? itemsOf(candidates) : likeliestMetric(candidates);
  const [units, items] = byUnits(wanted)[0] as [string, Item[]];

  const isChosen = new Set(items);
  const {
    chosen = [],
    rivals = [],
    foreign = [],
  } = Object.groupBy(eligible, ({ item }) => {
    if (isChosen.has(item)) return "chosen";
    return unitsOf(item) === units ? "rivals" : "foreign";
  });
  if (!takesAll && rivals.length > 0) {
    context.warn(
      `Ranked ${listMetrics(metricsAmong(chosen))} only. Other metrics match too ` +
        `(${listMetrics(metricsAmong(rivals))}); search for one, or for a pattern with *.`,
    );
  }
  const mixed = takesAll ? metricsAmong(chosen) : [];
  if (mixed.length > 1)
    context.warn(`The pattern takes in ${mixed.length} metrics: ${listMetrics(mixed)}.`);
  if (foreign.length > 0) {
    context.warn(
      `Ranked the items ${inUnits(units)}. Others match too (${listUnits(itemsOf(foreign))}); ` +
        "units chooses among them.",
    );
  }
  // Those of unknown capacity go along, so that they are counted among the unranked.
  return takesAll ? items.concat(itemsOf(rivals)) : items;
}
