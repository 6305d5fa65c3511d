import { indexBy, plural, unique } from "../../core/collections.ts";
import { pin } from "../../domain/change.ts";
import { DEPENDENT_ITEM, DISABLED, isEnabled } from "../../domain/codes.ts";
import { withHostNames } from "../../domain/macros.ts";
import { surveyProblems } from "../../gate/effects/hidden-problems.ts";
import { allRows } from "../../zabbix/bulk.ts";
import type { Row } from "../../zabbix/client/rows.ts";
import type { Context } from "../../zabbix/context.ts";
import { showItem } from "../../zabbix/items.ts";
import type { HostRef } from "../../zabbix/lookups.ts";
import { foreseeRights, probe, requireWritable } from "../../zabbix/probes.ts";
import { hostTarget } from "../../zabbix/write-targets.ts";
import { defineWrite, type Write } from "../define.ts";
import { statusFor, switching, VERBS, verbFor } from "../switches.ts";
import { type Owners, readTargets, targetParams, WITH_TRIGGERS } from "./targets.ts";

const DEPENDENT_QUERY = {
  output: ["itemid", "hostid", "master_itemid", "status"],
  ...WITH_TRIGGERS,
} as const;

type Dependent = Row<typeof DEPENDENT_QUERY>;
type Item = Omit<Dependent, "master_itemid">;

/** The dependent items that could stop too. What the gate will ask goes in the same request. */
async function readAround(context: Context, owners: Owners, status: string): Promise<Dependent[]> {
  const hostids = "hostids" in owners && owners.hostids;
  if (hostids) foreseeRights(context.zabbix, "host", "hostid", hostids);
  if (status !== DISABLED) return [];
  if (hostids) surveyProblems(context.zabbix, hostids);
  return allRows(context, "item", { ...owners, filter: { type: DEPENDENT_ITEM } }, DEPENDENT_QUERY);
}

/**
 * What else stops when the items do: those that they feed, at any depth, and the triggers of all.
 */
function lossOf(hosts: HostRef[], items: Item[], dependents: Dependent[]) {
  const fedBy = Map.groupBy(dependents.filter(isEnabled), ({ master_itemid }) => master_itemid);
  const running = items.filter(isEnabled);
  const stopped = indexBy(running, "itemid");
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
      const after = statusFor(verb);
      const {
        hosts,
        items,
        place,
        more: dependents,
      } = await readTargets(context, input, (owners) => readAround(context, owners, after));
      await requireWritable(context.zabbix, "host", "hostid", hosts.map(hostTarget));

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
        impact: after === DISABLED ? lossOf(hosts, items, dependents) : undefined,
        preconditions: [pin(watch, items)],
      };
    },
  }),
);
