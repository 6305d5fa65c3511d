import { DAY } from "../domain/calendar.ts";
import { ENABLED } from "../domain/codes.ts";
import { zabbixSeconds } from "../domain/time.ts";
import type { WatchedItem } from "../domain/watch/facts.ts";
import { NOT_SUPPORTED } from "../domain/watch/item-types.ts";
import type { Context } from "./context.ts";
import { loadDeadlines, RHYTHM_QUERY, type RhythmItem, storedReading } from "./items.ts";

/**
 * `lastclock` is 0 when nothing was stored within the frontend's history period, which is at least
 * this long.
 */
const SHORTEST_HISTORY_PERIOD = DAY;
const OLDEST_ITEMS = 50;
const WITNESSES = 3;
const MOST_BLANK_ITEMS = 5000;
const MOST_RARE_VALUES = 50_000;
/** Finding when a long-silent item last spoke takes a call of its own. */
const MOST_DATED = 10;

/** Trends outlast history, so they tell a long-dead host from a new one. */
async function hasStoredAny({ zabbix }: Context, items: RhythmItem[]): Promise<boolean> {
  const anyOf = (own: RhythmItem[]) =>
    ({ output: ["itemid"], itemids: own.map(({ itemid }) => itemid), limit: 1 }) as const;
  const found = await Promise.all([
    zabbix.get("trend", anyOf(items)),
    ...[...Map.groupBy(items, ({ value_type }) => value_type)].map(([history, own]) =>
      zabbix.get("history", { ...anyOf(own), history }),
    ),
  ]);
  return found.flat().length > 0;
}

/**
 * When a host that is less than a day old began to deliver, `undefined` if it never has, and
 * otherwise 0. Zabbix does not record when a host was added, so the first values of its oldest
 * items stand in. An item without a value is late only from then.
 */
export async function firstDelivery(
  context: Context,
  hostid: string,
  all?: RhythmItem[],
): Promise<number | undefined> {
  const { zabbix, now } = context;
  const oldest = all
    ? all.toSorted((a, b) => Number(a.itemid) - Number(b.itemid)).slice(0, OLDEST_ITEMS)
    : await zabbix.get("item", {
        ...RHYTHM_QUERY,
        hostids: [hostid],
        sortfield: "itemid",
        limit: OLDEST_ITEMS,
      });
  const known = all ?? oldest;
  const blank = known.filter(({ lastclock }) => lastclock === "0").slice(0, MOST_BLANK_ITEMS);
  if (blank.length === known.length) return (await hasStoredAny(context, blank)) ? 0 : undefined;
  const witnesses = oldest
    .filter(
      ({ lastclock, history }) =>
        lastclock !== "0" && (zabbixSeconds(history) ?? 0) > SHORTEST_HISTORY_PERIOD,
    )
    .slice(0, WITNESSES);
  if (witnesses.length === 0) return 0;
  const anyValue = (history: string, items: RhythmItem[], order?: object) =>
    zabbix.get("history", {
      output: ["clock"],
      history,
      itemids: items.map(({ itemid }) => itemid),
      limit: 1,
      ...order,
    });
  // Any value of an item that has no recent one is older than a day, and so settles it.
  const firsts = await Promise.all([
    ...witnesses.map((item) => anyValue(item.value_type, [item], { sortfield: "clock" })),
    ...[...Map.groupBy(blank, ({ value_type }) => value_type)].map(([type, items]) =>
      anyValue(type, items),
    ),
  ]);
  const first = Math.min(...firsts.flat().map(({ clock }) => Number(clock)));
  return Number.isFinite(first) && first > now - SHORTEST_HISTORY_PERIOD ? first : 0;
}

/** The newest stored value's time, however old, for each of some items that have few values. */
async function olderClocks({ zabbix }: Context, items: RhythmItem[]): Promise<Map<string, number>> {
  const stored = await Promise.all(
    [...Map.groupBy(items, ({ value_type }) => value_type)].map(([history, own]) =>
      zabbix.get("history", {
        output: ["itemid", "clock"],
        history,
        itemids: own.map(({ itemid }) => itemid),
        sortfield: "clock",
        sortorder: "DESC",
        limit: MOST_RARE_VALUES,
      }),
    ),
  );
  const oldestFirst = stored.flatMap((rows) => rows.toReversed());
  return new Map(oldestFirst.map(({ itemid, clock }) => [itemid, Number(clock)]));
}

export type Timing = Pick<WatchedItem, "timing" | "lastValueAt">;

/**
 * Whether each of a host's items reports on time, by item id. `isWholeHost` if they are all its
 * items.
 */
export async function itemTimings(
  context: Context,
  hostid: string,
  items: RhythmItem[],
  isWholeHost: boolean,
): Promise<Map<string, Timing>> {
  // Without names and errors, only a macro in an interval makes it read the host's macros.
  const bare = items.map((item) => ({ ...item, name: "", error: "" }));
  const { deadlineOf } = await loadDeadlines(context, hostid, bare);
  const { now, zabbix } = context;
  const deadlines = new Map(
    items
      .filter(({ status, state }) => status === ENABLED && state !== NOT_SUPPORTED)
      .map((item) => [item, deadlineOf(item)]),
  );
  const blank = items.filter((item) => deadlines.get(item) && item.lastclock === "0");
  // For a rarely polled item, a day without a value proves nothing.
  const isRare = (item: RhythmItem): boolean =>
    (deadlines.get(item)?.(now - SHORTEST_HISTORY_PERIOD) ?? 0) >= now;
  const rare = blank.filter(isRare);
  const dated = blank.filter((item) => !isRare(item)).slice(0, MOST_DATED);
  const [began, older, readings] = await Promise.all([
    blank.length > 0 ? firstDelivery(context, hostid, isWholeHost ? items : undefined) : 0,
    olderClocks(context, rare),
    Promise.all(dated.map((item) => storedReading(zabbix, item))),
  ]);
  const lookedUp = new Map([
    ...rare.map((item) => [item, older.get(item.itemid) ?? 0] as const),
    ...dated.map((item, index) => [item, readings[index]?.clock ?? 0] as const),
  ]);

  const timingOf = (item: RhythmItem): Timing => {
    const lastValueAt = Number(item.lastclock) || lookedUp.get(item);
    const deadline = deadlines.get(item);
    if (!deadline) return { lastValueAt };
    if (began === undefined && !lastValueAt) return { timing: "unheard", lastValueAt };
    if (deadline(lastValueAt || (began ?? 0)) < now) return { timing: "silent", lastValueAt };
    return { timing: lastValueAt ? "on_time" : "awaited", lastValueAt };
  };
  return new Map(items.map((item) => [item.itemid, timingOf(item)]));
}
