import { DAY } from "../domain/calendar.ts";
import { ENABLED } from "../domain/codes.ts";
import type { MacroLookup } from "../domain/macros.ts";
import { zabbixSeconds } from "../domain/time.ts";
import { allRows } from "./bulk.ts";
import type { Context } from "./context.ts";
import { loadDeadlines, RHYTHM_QUERY, type RhythmItem } from "./items.ts";

/** `lastclock` is 0 when nothing was stored within the frontend's history period, which is at least this long. */
const SHORTEST_HISTORY_PERIOD = DAY;
const OLDEST_ITEMS = 50;
const WITNESSES = 3;
const MOST_BLANK_ITEMS = 5000;

/**
 * When a host that is less than a day old began to deliver, and otherwise 0. Zabbix does not record when a host
 * was added, so the first values of its oldest items stand in. An item without a value is late only from then.
 */
export async function firstDelivery(
  context: Context,
  hostid: string,
  all?: RhythmItem[],
): Promise<number> {
  const { zabbix, now } = context;
  const oldest = all
    ? all.toSorted((a, b) => Number(a.itemid) - Number(b.itemid)).slice(0, OLDEST_ITEMS)
    : await zabbix.get("item", {
        ...RHYTHM_QUERY,
        hostids: [hostid],
        sortfield: "itemid",
        limit: OLDEST_ITEMS,
      });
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
  const blank = (all ?? oldest)
    .filter(({ lastclock }) => lastclock === "0")
    .slice(0, MOST_BLANK_ITEMS);
  const firsts = await Promise.all([
    ...witnesses.map((item) => anyValue(item.value_type, [item], { sortfield: "clock" })),
    ...[...Map.groupBy(blank, ({ value_type }) => value_type)].map(([type, items]) =>
      anyValue(type, items),
    ),
  ]);
  const first = Math.min(...firsts.flat().map(({ clock }) => Number(clock)));
  return Number.isFinite(first) && first > now - SHORTEST_HISTORY_PERIOD ? first : 0;
}

export interface ItemHealth {
  enabled: number;
  /** Longest silent first. */
  silent: RhythmItem[];
  /** With no value yet, and not late for their first. */
  awaited: RhythmItem[];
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
  const now = context.now;
  const enabled = all.filter(({ status }) => status === ENABLED);
  const unsupported = enabled.filter(({ state }) => state === "1");
  const judged = enabled.flatMap((item) => {
    const deadline = item.state === "0" && deadlineOf(item);
    return deadline ? [{ item, deadline, clock: Number(item.lastclock) }] : [];
  });

  // For a rarely polled item, a day without a value proves nothing. Having few values, all are read together.
  const rare = judged.filter(
    ({ clock, deadline }) => clock === 0 && deadline(now - SHORTEST_HISTORY_PERIOD) >= now,
  );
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
  const olderClocks = new Map(
    stored.flatMap((rows) => rows.reverse()).map((row) => [row.itemid, Number(row.clock)]),
  );

  const { silent = [], awaited = [] } = Object.groupBy(judged, ({ item, clock, deadline }) => {
    const last = clock || olderClocks.get(item.itemid);
    return deadline(last ?? began) < now ? "silent" : last === undefined ? "awaited" : "on time";
  });
  return {
    enabled: enabled.length,
    silent: silent.sort((a, b) => a.clock - b.clock).map(({ item }) => item),
    awaited: awaited.map(({ item }) => item),
    unsupported,
    unjudged: enabled.length - unsupported.length - judged.length,
    newestClock:
      enabled.reduce((newest, { lastclock }) => Math.max(newest, Number(lastclock)), 0) ||
      undefined,
    macros,
  };
}
