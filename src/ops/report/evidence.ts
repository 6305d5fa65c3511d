// When each host was being monitored. Zabbix keeps no record of that, so stored values stand in.
import { indexBy } from "../../core/collections.ts";
import { DAY, HOUR } from "../../domain/calendar.ts";
import { mayDiscard } from "../../domain/silence.ts";
import { type Window, zabbixSeconds } from "../../domain/time.ts";
import { INTERNAL, isPolled, SIMPLE_CHECK } from "../../domain/watch/item-types.ts";
import { inChunks } from "../../zabbix/bulk.ts";
import type { Row } from "../../zabbix/client/rows.ts";
import type { Context } from "../../zabbix/context.ts";
import { hourOf, steadyCoverage, trendClocks } from "./steady-evidence.ts";

const NUMERIC = ["0", "3"];
const LONGEST_STEADY_INTERVAL = HOUR / 4;
const HOSTS_PER_CALL = 200;
const MOST_WITNESSES = 10;
const IDS_PER_CALL = 10_000;
const VALUES_PER_CALL = 10_000;
/** How long before the window a value still shows that a host with no interval was monitored. */
const LOOK_BACK = 30 * DAY;

export const WITNESS_QUERY = {
  output: ["itemid", "hostid", "type", "delay", "value_type", "trends"],
  selectPreprocessing: ["type", "error_handler"],
} as const;

export type Witness = Row<typeof WITNESS_QUERY>;

/** It stores a value several times in every hour in which its host is monitored. */
function isSteady({ type, delay, value_type, trends, preprocessing }: Witness): boolean {
  const interval = zabbixSeconds(delay) || Infinity;
  const hasTrends = NUMERIC.includes(value_type) && zabbixSeconds(trends) !== 0;
  return (
    isPolled(type) &&
    interval <= LONGEST_STEADY_INTERVAL &&
    hasTrends &&
    !preprocessing.some(mayDiscard)
  );
}

/** The oldest, among those that have a value also while the host is down if there are any. */
function steadiest(items: Witness[]): Witness | undefined {
  const steady = items.filter(isSteady).sort((a, b) => Number(a.itemid) - Number(b.itemid));
  return steady.find(({ type }) => type === INTERNAL || type === SIMPLE_CHECK) ?? steady[0];
}

const idsOf = (items: Witness[]): string[] => items.map(({ itemid }) => itemid);

/** The time of the first value of each host that has one, among items of one type. */
async function firstValues(
  context: Context,
  items: Witness[],
  span: Window,
  lane?: string,
): Promise<[string, number][]> {
  const rows = await context.zabbix.get(
    "history",
    {
      output: ["itemid", "clock"],
      history: items[0]?.value_type,
      itemids: idsOf(items),
      time_from: span.from,
      time_till: span.to,
      sortfield: "clock",
      limit: VALUES_PER_CALL,
    },
    { lane },
  );
  const byId = indexBy(items, "itemid");
  const firsts = new Map(
    rows.toReversed().map(({ itemid, clock }) => [byId.get(itemid)?.hostid ?? "", Number(clock)]),
  );
  const rest = items.filter(({ hostid }) => !firsts.has(hostid));
  if (rows.length < VALUES_PER_CALL || rest.length === 0) return [...firsts];
  return [...firsts, ...(await firstValues(context, rest, span, lane))];
}

function earliest(entries: [string, number][]): Map<string, number> {
  const firsts = new Map<string, number>();
  for (const [hostid, clock] of entries)
    firsts.set(hostid, Math.min(clock, firsts.get(hostid) ?? clock));
  return firsts;
}

/**
 * Where values come at no interval, a gap proves nothing: a host is monitored from its first value
 * on.
 */
async function firstEvidence(
  context: Context,
  items: Witness[],
  window: Window,
): Promise<Map<string, number>> {
  const byId = indexBy(items, "itemid");
  const trendStarts = async (witnesses: Witness[], span: Window, size: number) => {
    const rows = await inChunks(context, "trends", idsOf(witnesses), size, (ids, lane = "trends") =>
      trendClocks(context, ids, span, lane),
    );
    return earliest(rows.map(({ itemid, clock }) => [byId.get(itemid)?.hostid ?? "", clock]));
  };
  // One hour's trends settle most hosts, at a row an item.
  const opening = hourOf(window.from);
  const settled = await trendStarts(items, { from: opening - HOUR, to: opening }, IDS_PER_CALL);
  const rest = items.filter(({ hostid }) => !settled.has(hostid));
  const span = { from: window.from - LOOK_BACK, to: window.to };
  const [hours, ...values] = await Promise.all([
    trendStarts(rest, span, HOSTS_PER_CALL),
    ...[...Map.groupBy(rest, ({ value_type }) => value_type).values()].map((own) =>
      inChunks(context, "first values", own, IDS_PER_CALL, (part, lane) =>
        firstValues(context, part, span, lane),
      ),
    ),
  ]);
  const exact = earliest(values.flat());
  // A trend gives only the hour, so it counts where history no longer reaches that hour.
  const older = [...hours].filter(
    ([hostid, hour]) => hour + HOUR <= (exact.get(hostid) ?? Infinity),
  );
  return new Map([...exact, ...older, ...settled]);
}

/** The items that triggers read, of hosts that have no steady sign of life. */
function triggeredItems(context: Context, hostids: string[]): Promise<Witness[]> {
  return inChunks(context, "items", hostids, HOSTS_PER_CALL * 5, (chunk, lane = "witnesses") =>
    context.zabbix.get(
      "item",
      { ...WITNESS_QUERY, hostids: chunk, with_triggers: true, monitored: true, webitems: true },
      { lane },
    ),
  );
}

const byHost = (items: Witness[]): Witness[][] => [
  ...Map.groupBy(items, ({ hostid }) => hostid).values(),
];

/** The stretches for which there is evidence that a host was monitored, beside its problems. */
export type Evidence = (hostid: string, problems: { from: number }[]) => Window[];

export async function readEvidence(
  context: Context,
  hostids: string[],
  signs: Witness[],
  window: Window,
): Promise<Evidence> {
  const chosen = byHost(signs).flatMap((own) => steadiest(own) ?? []);
  const served = new Set(chosen.map(({ hostid }) => hostid));
  const unserved = hostids.filter((hostid) => !served.has(hostid));
  const others = triggeredItems(context, unserved).then(byHost);
  const [ofSigns, ofOthers, firsts] = await Promise.all([
    steadyCoverage(context, chosen, window),
    others.then((hosts) => {
      const steady = hosts.flatMap((own) => steadiest(own) ?? []);
      return steadyCoverage(context, steady, window);
    }),
    others.then((hosts) => {
      const sporadic = hosts.filter((own) => !own.some(isSteady));
      const witnesses = sporadic.flatMap((own) => own.slice(0, MOST_WITNESSES));
      return firstEvidence(context, witnesses, window);
    }),
  ]);
  return (hostid, problems) => {
    const covered = ofSigns.get(hostid) ?? ofOthers.get(hostid);
    if (covered) return covered;
    // A problem outlasts the value that raised it.
    const first = firsts.get(hostid) ?? Infinity;
    const from = problems.reduce((clock, problem) => Math.min(clock, problem.from), first);
    return from < window.to ? [{ from, to: window.to }] : [];
  };
}
