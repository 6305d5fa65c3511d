import { DEFAULT_LIMIT, paginate } from "../../core/paging.ts";
import { host, optional, paging, text } from "../../core/params.ts";
import { ENABLED } from "../../domain/codes.ts";
import { rankItems } from "../../domain/item-search.ts";
import { maskItemError } from "../../domain/secrets.ts";
import { rfc3339 } from "../../domain/time.ts";
import { formatValue } from "../../domain/values.ts";
import { completeRows } from "../../zabbix/client/reader.ts";
import { firstDelivery } from "../../zabbix/item-health.ts";
import {
  ITEM_FIELDS,
  itemSearch,
  lastReading,
  loadDeadlines,
  RHYTHM_QUERY,
  showItem,
} from "../../zabbix/items.ts";
import { findHost } from "../../zabbix/lookups.ts";
import { defineRead } from "../define.ts";

const VALUE_QUERY = {
  ...RHYTHM_QUERY,
  output: [...RHYTHM_QUERY.output, "lastvalue", "units"],
  selectValueMap: ["mappings"],
} as const;

export const metricsLatest = defineRead({
  name: "metrics.latest",
  tool: "zabbix_metrics_latest",
  summary: "A host's latest values",
  input: { host, search: optional(text("Words of an item name or key")), ...paging },
  positional: ["host", "search"],
  examples: { "Everything about memory": { host: "web1", search: "memory" } },
  async run(input, context) {
    const { zabbix } = context;
    const { hostid, host } = await findHost(context, input.host);
    const query = { hostids: [hostid], ...itemSearch(input.search) };
    // Each last value is a history query for Zabbix, so they are asked only for about a page.
    const [found, likely] = await Promise.all([
      zabbix.get("item", { output: ITEM_FIELDS, ...query }),
      zabbix.get("item", {
        ...VALUE_QUERY,
        ...query,
        sortfield: "name",
        limit: (input.limit ?? DEFAULT_LIMIT) + 15,
      }),
    ]);
    const all = rankItems(found, input.search);
    const enabled = all.filter(({ item }) => item.status === ENABLED);
    if (enabled.length < all.length && input.search)
      context.warn(`Left out: ${all.length - enabled.length} disabled.`);
    const { rows, page } = paginate(enabled, input, ({ item, order }) => [
      ...order,
      Number(item.itemid),
    ]);
    const ids = rows.map(({ item }) => item.itemid);
    const fetched = await completeRows("itemid", ids, likely, (itemids) =>
      zabbix.get("item", { ...VALUE_QUERY, itemids }),
    );
    const items = ids.flatMap((itemid) => fetched.get(itemid) ?? []);

    const [rhythm, readings] = await Promise.all([
      context.optional(
        "the items' intervals",
        loadDeadlines(context, hostid, items, [...fetched.values()]),
      ),
      Promise.all(
        items.map((item) => context.optional("some older values", lastReading(zabbix, item))),
      ),
    ]);
    const now = context.now;
    const awaitsFirst = items.some(
      (item, index) => readings[index] === undefined && rhythm?.deadlineOf(item),
    );
    const began = awaitsFirst
      ? await context.optional("the host's first values", firstDelivery(context, hostid))
      : 0;
    const values = items.map((item, index) => {
      const reading = readings[index];
      const deadline = rhythm?.deadlineOf(item);
      return {
        ...showItem(context, item, rhythm?.macros),
        value: reading ? formatValue(reading.value, item, item.valuemap.mappings ?? []) : null,
        raw_value: reading?.value ?? null,
        timestamp: reading ? rfc3339(reading.clock) : null,
        stale:
          rhythm && reading !== null
            ? (deadline && deadline(reading?.clock ?? began ?? 0) < now) || undefined
            : null,
        error: item.state === "1" ? maskItemError(item, rhythm?.macros) : undefined,
      };
    });
    return { data: { host, values }, page: { ...page, field: "values" } };
  },
  view: ({ host, values }, ui) => [
    ui.table(values, {
      Item: (item) => item.name,
      Value: ({ value }) =>
        value === null
          ? ui.paint("dim", "no data")
          : ui.paint("bold", Bun.sliceAnsi(value, 0, 120, "…")),
      Age: (item) =>
        item.timestamp !== null && ui.paint(item.stale ? "red" : "dim", ui.age(item.timestamp)),
      Key: (item) => ui.paint("dim", item.key),
      Note: (item) => ui.paint("red", item.error ?? (item.stale ? "stale" : "")),
    }) || `No items of ${host} match.`,
  ],
});
