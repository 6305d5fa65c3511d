import { indexBy, plural, unique } from "../../core/collections.ts";
import { invalid } from "../../core/errors.ts";
import { optional, text } from "../../core/params.ts";
import { pin } from "../../domain/change.ts";
import { DEPENDENT_ITEM } from "../../domain/codes.ts";
import { itemName } from "../../domain/item-names.ts";
import { pickItems } from "../../domain/item-search.ts";
import { ACTIVE_AGENT, isScheduled, WEB } from "../../domain/watch/item-types.ts";
import type { Row } from "../../zabbix/client/rows.ts";
import { ITEM_FIELDS } from "../../zabbix/items.ts";
import { probe } from "../../zabbix/probes.ts";
import { KEY_ORIGIN } from "../../zabbix/shown.ts";
import { exactHost, hostTarget } from "../../zabbix/write-targets.ts";
import { defineWrite } from "../define.ts";

const CHECK_NOW = 6;
const WATCHED = ["itemid", "name", "key_", "type", "master_itemid"] as const;
const ITEM_QUERY = { output: [...ITEM_FIELDS, "master_itemid"], ...KEY_ORIGIN } as const;

type Item = Row<typeof ITEM_QUERY>;

/** The others are pushed to Zabbix, or belong to a web scenario. */
const isPolled = (type: string): boolean =>
  isScheduled(type) && type !== ACTIVE_AGENT && type !== WEB;

/** For each of `wanted` that can be polled, the item to poll: itself, or its topmost master. */
function sourcesOf(wanted: Item[], all: Item[]): Item[] {
  const byId = indexBy(all, "itemid");
  const sourceOf = (item: Item | undefined): Item | undefined =>
    item?.type === DEPENDENT_ITEM ? sourceOf(byId.get(item.master_itemid)) : item;
  return wanted.flatMap((item) => sourceOf(item) ?? []).filter(({ type }) => isPolled(type));
}

export const itemsRecheck = defineWrite({
  name: "items.recheck",
  summary: "Have Zabbix poll a host's items now",
  details:
    "A dependent item is rechecked through its master. Trapper and active items cannot be polled.",
  scope: "configuration",
  input: {
    host: text("The host's exact name"),
    search: optional(text("An item's name or key, words of it, or a pattern")),
  },
  positional: ["host"],
  examples: { "After freeing disk space": { host: "db1", search: "vfs.fs" } },
  async plan({ search, ...input }, { zabbix }) {
    const host = await exactHost(zabbix, input.host);
    const items = await zabbix.get("item", {
      ...ITEM_QUERY,
      hostids: [host.hostid],
      monitored: true,
    });
    const wanted = pickItems(items, search);
    const sources = sourcesOf(wanted, items);
    const polled = unique(sources);
    if (polled.length === 0) {
      const reason =
        wanted.length === 0
          ? "no enabled item matches, or the host is disabled"
          : "the matching items are not polled; their values are pushed to Zabbix";
      throw invalid(
        `there is nothing to recheck on ${host.name}: ${reason}`,
        (suggest) => `see its items with ${suggest("items.list", { host: host.host })}`,
      );
    }
    const itemids = polled.map(({ itemid }) => itemid);
    const skipped = wanted.length - sources.length;
    return {
      summary: `Poll ${plural(polled.length, "item")} on ${host.name} now`,
      targets: [hostTarget(host)],
      changes: [{ field: "poll now", before: null, after: polled.map(itemName).sort() }],
      impactCount: polled.length,
      notes: [
        skipped > 0 && `${plural(skipped, "matching item")} cannot be polled.`,
        !(await zabbix.seesEverything()) &&
          "Zabbix 6.0 and early 7.0 releases let only a Super admin do this.",
      ],
      calls: [
        {
          method: "task.create",
          params: itemids.map((itemid) => ({ type: CHECK_NOW, request: { itemid } })),
        },
      ],
      preconditions: [
        pin(probe("an item", "item", { output: WATCHED, itemids, monitored: true }), polled),
      ],
      undo: { impossible: "it changes no configuration, and a check cannot be taken back" },
    };
  },
});
