// When items that have no steady rhythm, such as trappers, first had values.
import { indexBy } from "../../core/collections.ts";
import { DAY, HOUR, hourOf } from "../../domain/calendar.ts";
import type { Window } from "../../domain/time.ts";
import { inChunks } from "../../zabbix/bulk.ts";
import type { Context } from "../../zabbix/context.ts";
import { atOnceIfFew, trendClocks } from "./steady-evidence.ts";

const IDS_PER_CALL = 10_000;
const VALUES_PER_CALL = 10_000;
/** How long before the window a value still shows that a host with no interval was monitored. */
export const LOOK_BACK = 30 * DAY;

type SporadicItem = Record<"itemid" | "hostid" | "value_type", string>;

const idsOf = (items: SporadicItem[]): string[] => items.map(({ itemid }) => itemid);

/** The time of the first value of each host that has one, among items of one type. */
async function firstValues(
  context: Context,
  items: SporadicItem[],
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
export async function firstEvidence(
  context: Context,
  items: SporadicItem[],
  window: Window,
): Promise<Map<string, number>> {
  const byId = indexBy(items, "itemid");
  const trendStarts = async (witnesses: SporadicItem[], span: Window) => {
    const rows = await atOnceIfFew(context, "trends", idsOf(witnesses), (ids, lane, limit) =>
      trendClocks(context, ids, span, lane, limit),
    );
    return earliest(rows.map(({ itemid, clock }) => [byId.get(itemid)?.hostid ?? "", clock]));
  };
  // One hour's trends settle most hosts, at a row an item.
  const opening = hourOf(window.from);
  const settled = await trendStarts(items, { from: opening - HOUR, to: opening });
  const rest = items.filter(({ hostid }) => !settled.has(hostid));
  const span = { from: window.from - LOOK_BACK, to: window.to };
  const [hours, ...values] = await Promise.all([
    // The values of the last hour may all be from after the window.
    trendStarts(rest, { ...span, to: span.to - HOUR }),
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
