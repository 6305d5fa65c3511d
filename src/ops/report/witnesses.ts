// The items whose stored values can show that a host was being monitored.
import { indexBy, uniqueBy } from "../../core/collections.ts";
import { HOUR } from "../../domain/calendar.ts";
import { mayDiscard } from "../../domain/silence.ts";
import { zabbixSeconds } from "../../domain/time.ts";
import { isNumeric } from "../../domain/values.ts";
import { INTERNAL, isScheduled, SIMPLE_CHECK } from "../../domain/watch/item-types.ts";
import { rowsById, rowsOfHosts } from "../../zabbix/bulk.ts";
import type { Context } from "../../zabbix/context.ts";

const LONGEST_STEADY_INTERVAL = HOUR / 4;
/** For so few, every item's preprocessing costs less than a round trip for some items'. */
const FEW_HOSTS = 100;
/** Of one host's steady items, how many are asked. */
export const MOST_STEADY = 3;

export const WITNESS_FIELDS = [
  "itemid",
  "hostid",
  "type",
  "delay",
  "value_type",
  "trends",
] as const;
export const STEPS = { selectPreprocessing: ["type", "error_handler"] } as const;

const TRIGGERED = { output: WITNESS_FIELDS, with_triggers: true, webitems: true } as const;

export interface Witness extends Record<(typeof WITNESS_FIELDS)[number], string> {
  /** It costs Zabbix more than the item does, so it is read only where it decides something. */
  preprocessing?: Record<"type" | "error_handler", string>[];
}

function isFrequent({ type, delay, value_type, trends }: Witness): boolean {
  const interval = zabbixSeconds(delay) || Infinity;
  const hasTrends = isNumeric({ value_type }) && zabbixSeconds(trends) !== 0;
  return isScheduled(type) && interval <= LONGEST_STEADY_INTERVAL && hasTrends;
}

/** It stores a value several times in every hour in which its host is monitored. */
export const isSteady = (item: Witness): boolean =>
  item.preprocessing?.some(mayDiscard) === false && isFrequent(item);

const isUndecided = (item: Witness): boolean => !item.preprocessing && isFrequent(item);

/** Its gaps prove nothing. */
export const isSporadic = (item: Witness): boolean => !isSteady(item) && !isUndecided(item);

type OfHost = { hostid: string };

export const hostsOf = (rows: OfHost[]): Set<string> => new Set(rows.map(({ hostid }) => hostid));

export const onHosts = <Row extends OfHost>(rows: Row[], hostids: Set<string>): Row[] =>
  rows.filter(({ hostid }) => hostids.has(hostid));

const hasValueWhileDown = ({ type }: Witness): boolean =>
  type === INTERNAL || type === SIMPLE_CHECK;

const bestFirst = (a: Witness, b: Witness): number =>
  Number(hasValueWhileDown(b)) - Number(hasValueWhileDown(a)) ||
  Number(a.itemid) - Number(b.itemid);

/** The oldest of each host, after those that have a value also while the host is down. */
export const bestOfEach = (items: Witness[], most: number): Witness[] =>
  [...Map.groupBy(items, ({ hostid }) => hostid).values()].flatMap((own) =>
    own.sort(bestFirst).slice(0, most),
  );

/** The items, with the preprocessing of enough of them to find each host's steady ones. */
export async function withSteps(context: Context, items: Witness[]): Promise<Witness[]> {
  const read = async (all: Witness[], asked: Witness[]): Promise<Witness[]> => {
    const itemids = asked.map(({ itemid }) => itemid);
    const query = { output: ["itemid"], ...STEPS, webitems: true } as const;
    const steps = indexBy(await rowsById(context, "item", itemids, query), "itemid");
    return all.map((item) => ({ ...item, ...steps.get(item.itemid) }));
  };
  const first = await read(items, bestOfEach(items.filter(isUndecided), MOST_STEADY));
  const served = hostsOf(first.filter(isSteady));
  const rest = first.filter((item) => isUndecided(item) && !served.has(item.hostid));
  return rest.length > 0 ? read(first, rest) : first;
}

/** The items that any trigger reads, also those that are disabled now. */
export function triggeredItems(
  context: Context,
  hostids: Set<string>,
  where?: object,
): Promise<Witness[]> {
  const query = { ...TRIGGERED, ...where, ...(hostids.size <= FEW_HOSTS && STEPS) };
  return rowsOfHosts(context, "item", [...hostids], query);
}

/** Those at hand, and for a host that has no steady one among them, all that its triggers read. */
export async function findWitnesses(
  context: Context,
  hostids: Set<string>,
  atHand: Witness[],
): Promise<Witness[]> {
  const search = async (ids: Set<string>): Promise<Witness[]> =>
    withSteps(context, await triggeredItems(context, ids, { monitored: true }));
  const promising = hostsOf(atHand.filter(isFrequent));
  const [checked, more] = await Promise.all([
    withSteps(context, atHand),
    search(hostids.difference(promising)),
  ]);
  const served = hostsOf(checked.filter(isSteady));
  const instead = await search(promising.difference(served));
  return uniqueBy([...checked, ...more, ...instead], "itemid");
}
