// From a search to the items of one metric, all in the same units.

import { abridge, plural } from "../../core/collections.ts";
import { Failure, invalid } from "../../core/errors.ts";
import { isPattern } from "../../domain/patterns.ts";
import { isNumeric } from "../../domain/values.ts";
import { allRows } from "../../zabbix/bulk.ts";
import type { Context } from "../../zabbix/context.ts";
import { itemMatcher, itemSearch } from "../../zabbix/items.ts";
import { findScope } from "../../zabbix/lookups.ts";
import { clip } from "../wording.ts";
import { capacityOf } from "./model/capacity.ts";
import { metricName, metricsAmong } from "./model/metrics.ts";
import { ITEM_QUERY, type Item } from "./rankings.ts";

const NO_UNITS = "none";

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

async function numericMatches(
  context: Context,
  input: { search: string; group?: string },
): Promise<Item[]> {
  const { search } = input;
  const where = { ...(await findScope(context, input)), monitored: true, ...itemSearch(search) };
  const matching = (await allRows(context, "item", where, ITEM_QUERY)).filter(itemMatcher(search));
  const numeric = matching.filter(isNumeric);
  if (numeric.length > 0) return numeric;
  throw new Failure(
    "NOT_FOUND",
    `no ${matching.length > 0 ? "numeric" : "monitored"} item matches '${search}'`,
    {
      suggestion: (suggest) =>
        `${suggest("metrics.latest", { host: "HOST" })} shows one host's item names and keys`,
    },
  );
}

/** An exact name or key stands alone, a pattern takes all that it matches, and any other search finds one metric. */
export async function chooseItems(
  context: Context,
  input: { search: string; group?: string; units?: string },
  isForecast: boolean,
): Promise<Item[]> {
  const { search } = input;
  const numeric = await numericMatches(context, input);
  const isExact = (item: Item): boolean =>
    item.key_ === search ||
    [item.name, metricName(item)].some((name) => name.toLowerCase() === search.toLowerCase());
  const exact = numeric.filter(isExact);
  const matches = exact.length > 0 ? exact : numeric;
  const eligible = matches.filter((item) => unitsOf(item) === (input.units ?? unitsOf(item)));
  if (eligible.length === 0) {
    throw invalid(
      `no matching item has the units '${input.units}'`,
      `there are ${listUnits(matches)}`,
    );
  }

  const fillable = isForecast ? eligible.filter(capacityOf) : [];
  const candidates = fillable.length > 0 ? fillable : eligible;
  const [likeliest] = exact.length > 0 || isPattern(search) ? [] : metricsAmong(candidates);
  const [units, items] = byUnits(likeliest?.items ?? candidates)[0] as [string, Item[]];

  const chosen = new Set(items);
  const rest = eligible.filter((item) => !chosen.has(item));
  const { rivals = [], foreign = [] } = Object.groupBy(rest, (item) =>
    unitsOf(item) === units ? "rivals" : "foreign",
  );
  if (likeliest && rivals.length > 0) {
    context.warn(
      `Ranked ${listMetrics([likeliest])} only. Other metrics match too (${listMetrics(metricsAmong(rivals))}); search for one, or for '*${search}*' to rank them together.`,
    );
  }
  const mixed = isPattern(search) ? metricsAmong(items) : [];
  if (mixed.length > 1)
    context.warn(`The pattern takes in ${mixed.length} metrics: ${listMetrics(mixed)}.`);
  if (foreign.length > 0) {
    context.warn(
      `Ranked the items ${inUnits(units)}. Others match too (${listUnits(foreign)}); units chooses among them.`,
    );
  }
  if (matches.length < numeric.length) {
    const others = plural(numeric.length - exact.length, "other item");
    context.warn(`Ranked the exact matches only; '*${search}*' takes in ${others}.`);
  }
  // Those of unknown capacity go along, so that they are counted among the unranked.
  return likeliest ? items : items.concat(rivals);
}
