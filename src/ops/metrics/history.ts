import { PICTURE_POINTS } from "../../chart/plot.ts";
import { abridge } from "../../core/collections.ts";
import { Failure } from "../../core/errors.ts";
import { flag, host, optional, text, whole, window } from "../../core/params.ts";
import { MINUTE, wallText } from "../../domain/calendar.ts";
import { ENABLED } from "../../domain/codes.ts";
import { itemName } from "../../domain/item-names.ts";
import { resolveWindow, rfc3339, type Window, zabbixSeconds } from "../../domain/time.ts";
import { formatUnits, isNumeric } from "../../domain/values.ts";
import { scheduleZone } from "../../zabbix/clock.ts";
import type { Context } from "../../zabbix/context.ts";
import { type FoundItem, findItems, showItem, storedReading } from "../../zabbix/items.ts";
import type { HostRef } from "../../zabbix/lookups.ts";
import { loadMacros } from "../../zabbix/macros.ts";
import { defineRead } from "../define.ts";
import { hostTitle } from "../views.ts";
import {
  BINARY,
  type Measurement,
  measureNumbers,
  measureText,
  type Request,
} from "./history-measure.ts";
import { type History, viewHistory } from "./history-view.ts";

const DEFAULT_ITEMS = 5;
const DEFAULT_POINTS = 30;
/** By default many items share this many points, so that the answer needs no cutting. */
const POINTS_IN_ALL = 240;
const MAX_POINTS = 500;
const ITEMS_PER_REQUEST = 5;

type Found = Measurement & { item: FoundItem; before?: { time: string; value: string } | null };

function chooseItems(
  context: Context,
  ref: HostRef,
  found: FoundItem[],
  search: string | undefined,
  most: number,
): FoundItem[] {
  if (found.length === 0) {
    throw new Failure("NOT_FOUND", `no item of ${ref.host} matches '${search ?? "*"}'`, {
      suggestion: (suggest) => `${suggest("metrics.latest", { host: ref.host })} lists its items`,
    });
  }
  const rank = (item: FoundItem): number => Number(item.status) * 2 + Number(!isNumeric(item));
  const ranked = search ? found : found.toSorted((a, b) => rank(a) - rank(b));
  const others = ranked.slice(most).map(itemName);
  if (others.length > 0) context.warn(`Also matching, and not shown: ${abridge(others)}.`);
  return ranked.slice(0, most);
}

/** A rarely stored item may have nothing in the window and still have a value. */
async function valueBefore(
  { zabbix }: Context,
  item: FoundItem,
  clock: number,
): Promise<Found["before"]> {
  const reading = await storedReading(zabbix, item, { clock: String(clock), ns: "0" });
  if (!reading) return undefined;
  const value = isNumeric(item) ? formatUnits(reading.value, item.units) : reading.value;
  return { time: rfc3339(reading.clock), value };
}

async function measure(context: Context, item: FoundItem, request: Request): Promise<Found> {
  const found = await (isNumeric(item) ? measureNumbers : measureText)(context, item, request);
  if (found.measured.summary.count > 0) return { item, ...found };
  if (item.status !== ENABLED) found.cautions.push("the item is disabled");
  if (zabbixSeconds(item.history) === 0) found.cautions.push("the item is set to keep no history");
  if (item.value_type === BINARY) return { item, ...found };
  const before = await context.optional(
    "an earlier value",
    valueBefore(context, item, request.window.from),
  );
  return { item, ...found, before };
}

/** The web UI's graph of the numeric items, or else its list of the first item's values. */
function historyLink(
  context: Context,
  items: FoundItem[],
  { from, to }: Window,
  endsNow: boolean,
): string {
  const numeric = items.filter(isNumeric);
  const shown = numeric.length > 0 ? numeric : items.slice(0, 1);
  // The page refuses a shorter period, and reads dates in its own zone, which is probably the server's.
  const length = Math.max(MINUTE, to - from);
  const zone = scheduleZone(context);
  return context.link("history.php", {
    action: ["showvalues", "showgraph"][numeric.length] ?? "batchgraph",
    ...Object.fromEntries(shown.map(({ itemid }, index) => [`itemids[${index}]`, itemid])),
    from: endsNow ? `now-${Math.ceil(length / MINUTE)}m` : wallText(to - length, zone),
    to: endsNow ? "now" : wallText(to, zone),
  });
}

export const metricsHistory = defineRead({
  name: "metrics.history",
  tool: "zabbix_metrics_history",
  summary: "A host's metrics over time",
  details: "The summary covers the whole window; points keep spikes.",
  input: {
    host,
    search: optional(text("Words of an item name or key")),
    ...window("1h"),
    items: optional(whole(`Most items (default ${DEFAULT_ITEMS})`, 1, 20)),
    limit: optional(whole(`Points for each item (default ${DEFAULT_POINTS})`, 1, MAX_POINTS)),
    chart: flag("Add a PNG"),
  },
  positional: ["host", "search"],
  image: "chart",
  examples: {
    "CPU over the last day": { host: "web1", search: "CPU", last: "24h" },
    "A fixed window": {
      host: "db1",
      search: "queue",
      from: "2026-03-09 03:00",
      to: "2026-03-09 05:00",
    },
    "A picture, with problems shaded": { host: "web1", search: "CPU", last: "7d", chart: true },
  },
  async run(input, context) {
    // A bad window is refused before Zabbix is asked anything, its time included.
    resolveWindow(input, "1h", context.now, context.zone);
    const [ref, matching] = await findItems(context, input.host, input.search);
    const items = chooseItems(context, ref, matching, input.search, input.items ?? DEFAULT_ITEMS);
    const span = resolveWindow(input, "1h", context.now, context.zone);

    const share = Math.min(DEFAULT_POINTS, Math.floor(POINTS_IN_ALL / items.length));
    // A terminal draws two dots in each column.
    const drawn = context.columns && Math.min(MAX_POINTS, context.columns * 2);
    const names = items.map(itemName);
    const [macros, ...all] = await Promise.all([
      context.optional("the macros in item names", loadMacros(context.zabbix, [ref.hostid], names)),
      ...items.map((item, index) => {
        const limit = input.limit ?? ((isNumeric(item) && drawn) || share);
        const points = Math.max(limit, input.chart ? PICTURE_POINTS : 0);
        const lane =
          index < ITEMS_PER_REQUEST ? undefined : `items ${Math.floor(index / ITEMS_PER_REQUEST)}`;
        const onLongRead = (values: number): void =>
          context.progress(`Reading a history of ${values} values`);
        return measure(context, item, {
          window: span,
          limit,
          points,
          lane,
          among: items.length,
          onLongRead,
        });
      }),
    ]);
    const found = all.map((one) => ({
      ...one,
      ...showItem(context, one.item, macros ?? undefined),
      units: one.item.units,
    }));

    for (const { name, cautions } of found)
      for (const caution of cautions) context.warn(`${name}: ${caution}.`);
    const short = found.filter(({ fallsShort }) => fallsShort).map(({ name }) => name);
    if (short.length > 0)
      context.warn(`Values cover only part of the window for: ${abridge(short)}.`);

    const data: History = {
      host: ref.host,
      from: rfc3339(span.from),
      to: rfc3339(span.to),
      series: found.map(({ itemid, name, key, units, measured, before }) => ({
        ...{ itemid, name, key, units: units || undefined },
        ...measured,
        last_before: before,
      })),
      url: historyLink(context, items, span, !input.from && !input.to),
    };
    if (!input.chart) return { data };
    const numeric = found.filter(({ item }) => isNumeric(item));
    if (numeric.length === 0) {
      context.warn("There is no chart, because no numeric item matches.");
      return { data };
    }
    const { drawHistory } = await import("./history-picture.ts");
    return { data, image: await drawHistory(context, hostTitle(ref), numeric, span) };
  },
  view: viewHistory,
});
