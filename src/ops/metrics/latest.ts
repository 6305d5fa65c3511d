import { DEFAULT_LIMIT, paginate } from "../../core/paging.ts";
import { host, optional, paging, text } from "../../core/params.ts";
import { MINUTE } from "../../domain/calendar.ts";
import { ENABLED } from "../../domain/codes.ts";
import { itemName } from "../../domain/item-names.ts";
import { rankItems } from "../../domain/item-search.ts";
import { macrosIn } from "../../domain/macros.ts";
import { zabbixSeconds } from "../../domain/time.ts";
import { BINARY, formatValue } from "../../domain/values.ts";
import { NOT_SUPPORTED } from "../../domain/watch/item-types.ts";
import { completeRows } from "../../zabbix/client/reader.ts";
import type { Row } from "../../zabbix/client/rows.ts";
import type { Context } from "../../zabbix/context.ts";
import { firstDelivery } from "../../zabbix/item-health.ts";
import {
  ITEM_FIELDS,
  itemSearch,
  lastReading,
  loadDeadlines,
  type Reading,
  RHYTHM_QUERY,
  showItem,
  withHost,
} from "../../zabbix/items.ts";
import { showErrors } from "../../zabbix/shown.ts";
import { defineRead } from "../define.ts";
import { hostFields, visibleName } from "./hosts.ts";
import { ageCell, stampOf } from "./stamps.ts";

const VALUE_QUERY = {
  ...RHYTHM_QUERY,
  output: [...RHYTHM_QUERY.output, "lastvalue", "units"],
  selectValueMap: ["mappings"],
} as const;

type Item = Row<typeof VALUE_QUERY>;

/** Zabbix sorts names a little differently, and disabled items take up places. */
const SPARE_ROWS = 15;
const WIDEST_VALUE = 120;

/** Zabbix spends a query on each last value, so those are asked for about a page of items only. */
function readItems({ zabbix }: Context, name: string, search: string | undefined, limit: number) {
  const query = { host: name, ...itemSearch(search) };
  return Promise.all([
    zabbix.get("item", { output: ITEM_FIELDS, ...query }),
    zabbix.get("item", { ...VALUE_QUERY, ...query, sortfield: "name", limit: limit + SPARE_ROWS }),
  ]);
}

/** Null where the value could not be read. */
async function readingOf(context: Context, item: Item): Promise<Reading | null | undefined> {
  if (item.lastclock === "0" && zabbixSeconds(item.history) === 0) return undefined;
  return context.optional("some older values", lastReading(context.zabbix, item));
}

/** No item is stale within a minute of its last value, so only older ones need their intervals. */
const isFresh = ({ lastclock }: Item, now: number): boolean => Number(lastclock) + MINUTE >= now;

async function describeItems(context: Context, hostid: string, items: Item[], atHand: Item[]) {
  const doubtful = items.filter(
    (item) => !isFresh(item, context.now) || macrosIn(itemName(item)).length > 0,
  );
  const [rhythm, readings, failures] = await Promise.all([
    context.optional("the items' intervals", loadDeadlines(context, hostid, doubtful, atHand)),
    Promise.all(items.map((item) => readingOf(context, item))),
    showErrors(
      context,
      "item",
      items.filter(({ state }) => state === NOT_SUPPORTED),
    ),
  ]);
  const awaitsFirst = items.some(
    (item, index) => readings[index] === undefined && rhythm?.deadlineOf(item),
  );
  const began = awaitsFirst
    ? await context.optional("the host's first values", firstDelivery(context, hostid))
    : 0;

  function staleness(item: Item, reading: Reading | null | undefined): true | null | undefined {
    if (isFresh(item, context.now)) return undefined;
    if (!rhythm || reading === null) return null;
    const deadline = rhythm.deadlineOf(item);
    return (deadline && deadline(reading?.clock ?? began ?? 0) < context.now) || undefined;
  }
  return items.map((item, index) => {
    const reading = readings[index];
    return {
      ...showItem(context, item, rhythm?.macros),
      value: reading ? formatValue(reading.value, item, item.valuemap.mappings ?? []) : null,
      raw_value: reading && item.value_type !== BINARY ? reading.value : null,
      ...(reading ? stampOf(reading, context.now) : { timestamp: null, future: undefined }),
      stale: staleness(item, reading),
      error: failures.find(({ itemid }) => itemid === item.itemid)?.error,
    };
  });
}

export const metricsLatest = defineRead({
  name: "metrics.latest",
  tool: "zabbix_metrics_latest",
  summary: "A host's latest values",
  input: { host, search: optional(text("Words of an item name or key")), ...paging },
  positional: ["host", "search"],
  examples: { "Everything about memory": { host: "web1", search: "memory" } },
  async run(input, context) {
    const { search, limit = DEFAULT_LIMIT } = input;
    const [found, [listed, likely]] = await withHost(context, input.host, (name) =>
      readItems(context, name, search, limit),
    );
    const matching = rankItems(listed, search);
    const enabled = matching.filter(({ item }) => item.status === ENABLED);
    if (enabled.length < matching.length && search)
      context.warn(`Left out: ${matching.length - enabled.length} disabled.`);
    const { rows, page } = paginate(enabled, input, ({ item, order }) => [
      ...order,
      Number(item.itemid),
    ]);
    const ids = rows.map(({ item }) => item.itemid);
    const fetched = await completeRows("itemid", ids, likely, (itemids) =>
      context.zabbix.get("item", { ...VALUE_QUERY, itemids }),
    );
    const items = ids.flatMap((itemid) => fetched.get(itemid) ?? []);
    const values = await describeItems(context, found.hostid, items, [...fetched.values()]);
    return { data: { ...hostFields(found), values }, page: { ...page, field: "values" } };
  },
  view: (data, ui) => [
    ui.table(data.values, {
      Item: (item) => item.name,
      Value: ({ value }) =>
        value === null
          ? ui.paint("dim", "no data")
          : ui.paint("bold", Bun.sliceAnsi(value, 0, WIDEST_VALUE, "…")),
      Age: (item) =>
        item.timestamp !== null &&
        ui.paint(item.stale ? "red" : "dim", ageCell(ui, item.timestamp, item)),
      Key: (item) => ui.paint("dim", item.key),
      Note: (item) => ui.paint("red", item.error ?? (item.stale ? "stale" : "")),
    }) || `No items of ${visibleName(data)} match.`,
  ],
});
