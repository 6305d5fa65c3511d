import { indexBy, plural, unique } from "../../core/collections.ts";
import { pin } from "../../domain/change.ts";
import { DISABLED, ENABLED } from "../../domain/codes.ts";
import { withHostNames } from "../../domain/macros.ts";
import { showItem } from "../../zabbix/items.ts";
import type { HostRef } from "../../zabbix/lookups.ts";
import { probe, requireWritable } from "../../zabbix/probes.ts";
import { hostTarget } from "../../zabbix/write-targets.ts";
import { defineWrite, type Write } from "../define.ts";
import { statusFor, switching, VERBS, verbFor } from "../switches.ts";
import { readTargets, type Targets, targetParams } from "./targets.ts";

const isEnabled = ({ status }: { status: string }): boolean => status === ENABLED;

/**
 * What else stops when the items do: those that they feed, at any depth, and the triggers of all.
 */
function lossOf({ hosts, items, dependents }: Targets) {
  const fedBy = Map.groupBy(dependents.filter(isEnabled), ({ master_itemid }) => master_itemid);
  const running = items.filter(isEnabled);
  const stopped = indexBy<Omit<Targets["dependents"][number], "master_itemid">, "itemid">(
    running,
    "itemid",
  );
  for (const id of stopped.keys()) {
    for (const fed of fedBy.get(id) ?? []) stopped.set(fed.itemid, fed);
  }
  const hostsById = indexBy(hosts, "hostid");
  const triggers = [...stopped.values()].flatMap(({ hostid, triggers: own }) =>
    own
      .filter(isEnabled)
      .map(({ description }) => withHostNames(description, hostsById.get(hostid) as HostRef)),
  );
  return {
    dependent_items_stopped: stopped.size - running.length || undefined,
    triggers_stopped: unique(triggers).sort(),
  };
}

export const itemSwitches: Write[] = VERBS.map((verb) =>
  defineWrite({
    name: `items.${verb}`,
    summary: `${verbFor(statusFor(verb))} a host's items`,
    details: "An exact name or key means that item alone; other words mean all that match.",
    scope: "configuration",
    input: targetParams,
    positional: ["host", "search"],
    examples: { "By key": { host: "db1", search: "pgsql.connections" } },
    async plan(input, context) {
      const found = await readTargets(context, input);
      const { hosts, items, place } = found;
      await requireWritable(context.zabbix, "host", "hostid", hosts.map(hostTarget));

      const after = statusFor(verb);
      const hostsById = indexBy(hosts, "hostid");
      const switches = items.map((item) => {
        const name = `${showItem(context, item).name} (${hostsById.get(item.hostid)?.name})`;
        return { target: { kind: "item", id: item.itemid, name }, before: item.status, after };
      });
      const itemids = items.map(({ itemid }) => itemid);
      const watch = probe("an item", "item", { output: ["itemid", "key_", "status"], itemids });
      const what =
        switches.length > 1
          ? `${plural(items.length, "item")} on ${place}`
          : `item ${switches[0]?.target.name}`;
      return {
        ...switching("item", switches, watch),
        summary: `${verbFor(after)} ${what}`,
        impact: after === DISABLED ? lossOf(found) : undefined,
        preconditions: [pin(watch, items)],
      };
    },
  }),
);
