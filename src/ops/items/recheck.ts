import { indexBy, plural, unique } from "../../core/collections.ts";
import { invalid } from "../../core/errors.ts";
import { optional, text } from "../../core/params.ts";
import { pin } from "../../domain/change.ts";
import { DEPENDENT_ITEM } from "../../domain/codes.ts";
import { itemMatcher } from "../../zabbix/items.ts";
import { probe } from "../../zabbix/probes.ts";
import { exactHost, hostTarget } from "../../zabbix/write-targets.ts";
import { defineWrite } from "../define.ts";

/** Trapper, active agent, web scenario and SNMP trap items wait for their values. */
const UNPOLLED_TYPES = ["2", "7", "9", "17"];
const CHECK_NOW = 6;
const OUTPUT = ["itemid", "name", "key_", "type", "master_itemid"] as const;

export const itemsRecheck = defineWrite({
  name: "items.recheck",
  summary: "Have Zabbix poll a host's items now",
  details:
    "A dependent item is rechecked through its master. Trapper and active items cannot be polled.",
  scope: "configuration",
  input: {
    host: text("The host's exact name"),
    search: optional(text("Part of the item's name or key")),
  },
  positional: ["host"],
  examples: { "After freeing disk space": { host: "db1", search: "vfs.fs" } },
  async plan({ search = "*", ...input }, { zabbix }) {
    const host = await exactHost(zabbix, input.host);
    const items = await zabbix.get("item", {
      output: OUTPUT,
      hostids: [host.hostid],
      monitored: true,
    });
    const byId = indexBy(items, "itemid");
    type Item = (typeof items)[number];
    const sourceOf = (item: Item | undefined): Item | undefined =>
      item?.type === DEPENDENT_ITEM ? sourceOf(byId.get(item.master_itemid)) : item;
    const wanted = items.filter(itemMatcher(search));
    const sources = wanted
      .map(sourceOf)
      .filter((item): item is Item => item !== undefined && !UNPOLLED_TYPES.includes(item.type));
    const polled = unique(sources);
    if (polled.length === 0) {
      const reason =
        wanted.length === 0
          ? "no enabled item matches, or the host is disabled"
          : "the matching items are not polled; their values are pushed to Zabbix";
      throw invalid(
        `there is nothing to recheck on ${host.host}: ${reason}`,
        (suggest) => `see its items with ${suggest("metrics.latest", { host: host.host })}`,
      );
    }
    const itemids = polled.map(({ itemid }) => itemid);
    const skipped = wanted.length - sources.length;
    return {
      summary: `Poll ${plural(polled.length, "item")} on ${host.host} now`,
      targets: [hostTarget(host)],
      changes: [{ field: "poll now", before: null, after: polled.map(({ name }) => name).sort() }],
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
        pin(probe("an item", "item", { output: OUTPUT, itemids, monitored: true }), polled),
      ],
      undo: { impossible: "it changes no configuration, and a check cannot be taken back" },
    };
  },
});
