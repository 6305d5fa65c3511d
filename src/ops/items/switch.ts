import { abridge, indexBy, plural, some, unique } from "../../core/collections.ts";
import { Failure } from "../../core/errors.ts";
import { text } from "../../core/params.ts";
import { pin } from "../../domain/change.ts";
import { DEPENDENT_ITEM, DISABLED, ENABLED } from "../../domain/codes.ts";
import { pickItems } from "../../domain/item-search.ts";
import { WEB } from "../../domain/watch/item-types.ts";
import { allRows } from "../../zabbix/bulk.ts";
import type { Context } from "../../zabbix/context.ts";
import { ITEM_FIELDS, itemSearch, showItem } from "../../zabbix/items.ts";
import { probe, requireWritable } from "../../zabbix/probes.ts";
import { exactHosts, hostTarget } from "../../zabbix/write-targets.ts";
import { defineWrite, type Write } from "../define.ts";
import { statusFor, switching, VERBS, verbFor } from "../switches.ts";

type Dependent = Record<"itemid" | "master_itemid" | "status", string>;

async function findItems(context: Context, hostids: string[], search: string) {
  const where = { hostids, ...itemSearch(search) };
  const found = await allRows(context, "item", where, { output: [...ITEM_FIELDS, "hostid"] });
  // A web scenario's items are switched with the scenario.
  return pickItems(
    found.filter(({ type }) => type !== WEB),
    search,
  );
}

/** The enabled items that are fed by these, at any depth. */
function fedBy(itemids: string[], dependents: Dependent[]): string[] {
  const byMaster = Map.groupBy(dependents, ({ master_itemid }) => master_itemid);
  const fed = new Set(itemids);
  for (const id of fed) {
    for (const { itemid, status } of byMaster.get(id) ?? [])
      if (status === ENABLED) fed.add(itemid);
  }
  return [...fed].slice(itemids.length);
}

/** What else stops when these items do. */
async function lossOf(
  context: Context,
  hostids: string[],
  itemids: string[],
  dependents: Dependent[],
) {
  const starved = fedBy(itemids, dependents);
  const triggers = await context.zabbix.get("trigger", {
    output: ["description"],
    hostids,
    itemids: [...itemids, ...starved],
    monitored: true,
    expandDescription: true,
  });
  return {
    dependent_items_stopped: starved.length || undefined,
    triggers_stopped: some(unique(triggers.map(({ description }) => description)).sort()),
  };
}

export const itemSwitches: Write[] = VERBS.map((verb) =>
  defineWrite({
    name: `items.${verb}`,
    summary: `${verbFor(statusFor(verb))} a host's items`,
    details: "An exact name or key means that item alone; other words mean all that match.",
    scope: "configuration",
    input: {
      host: text("The host's exact name, or a pattern"),
      search: text("An item's name or key, words of it, or a pattern"),
    },
    positional: ["host", "search"],
    examples: { "By key": { host: "db1", search: "pgsql.connections" } },
    async plan({ host, search }, context) {
      const { zabbix } = context;
      const after = statusFor(verb);
      const hosts = await exactHosts(zabbix, [host]);
      const hostids = hosts.map(({ hostid }) => hostid);
      const [items, dependents] = await Promise.all([
        findItems(context, hostids, search),
        allRows(
          context,
          "item",
          { hostids, filter: { type: DEPENDENT_ITEM } },
          { output: ["itemid", "master_itemid", "status"] },
        ),
        requireWritable(zabbix, "host", "hostid", hosts.map(hostTarget)),
      ]);
      const where = abridge(hosts.map(({ name }) => name));
      if (items.length === 0) {
        throw new Failure("NOT_FOUND", `no item of ${where} matches '${search}'`, {
          suggestion: (suggest) => `see them with ${suggest("items.list", { host })}`,
        });
      }

      const hostsById = indexBy(hosts, "hostid");
      const switches = items.map((item) => {
        const name = `${showItem(context, item).name} (${hostsById.get(item.hostid)?.name})`;
        return { target: { kind: "item", id: item.itemid, name }, before: item.status, after };
      });
      const itemids = items.map(({ itemid }) => itemid);
      const watch = probe("an item", "item", { output: ["itemid", "key_", "status"], itemids });
      const what =
        switches.length > 1
          ? `${plural(items.length, "item")} on ${where}`
          : `item ${switches[0]?.target.name}`;
      return {
        ...switching("item", switches, watch),
        summary: `${verbFor(after)} ${what}`,
        impact:
          after === DISABLED ? await lossOf(context, hostids, itemids, dependents) : undefined,
        preconditions: [pin(watch, items)],
      };
    },
  }),
);
