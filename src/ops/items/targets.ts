import { abridge } from "../../core/collections.ts";
import { Failure } from "../../core/errors.ts";
import { text } from "../../core/params.ts";
import { pickItems } from "../../domain/item-search.ts";
import { isPattern } from "../../domain/patterns.ts";
import { WEB } from "../../domain/watch/item-types.ts";
import { noteOwners } from "../../gate/effects/reach.ts";
import { allRows } from "../../zabbix/bulk.ts";
import type { Context } from "../../zabbix/context.ts";
import { ITEM_FIELDS, itemSearch } from "../../zabbix/items.ts";
import { exactHosts, likelyTargets } from "../../zabbix/write-targets.ts";

export const targetParams = {
  host: text("The host's exact name, or a pattern"),
  search: text("An item's name or key, words of it, or a pattern"),
};

export const WITH_TRIGGERS = { selectTriggers: ["description", "status"] } as const;
const ITEM_QUERY = {
  output: [...ITEM_FIELDS, "hostid"],
  selectHosts: ["hostid", "status"],
  ...WITH_TRIGGERS,
} as const;

/** The condition that selects the hosts' items. */
export type Owners = { host: string } | { hostids: string[] };

/** What else a planner reads of the same hosts, in the same request. */
type Alongside<More> = (owners: Owners) => Promise<More>;

async function readByHost<More>(
  context: Context,
  { host, search }: Record<"host" | "search", string>,
  alongside: Alongside<More>,
) {
  const { zabbix } = context;
  const read = async (owners: Owners) => {
    const [found, more] = await Promise.all([
      allRows(context, "item", { ...owners, ...itemSearch(search) }, ITEM_QUERY),
      alongside(owners),
    ]);
    // A web scenario's items are changed with the scenario.
    const changeable = found.filter(({ type }) => type !== WEB);
    return { items: pickItems(changeable, search), more };
  };
  // Most people give the technical name, by which items can be asked for before the id is known.
  const [hosts, guessed] = await Promise.all([
    exactHosts(zabbix, [host]),
    isPattern(host) || likelyTargets(zabbix, host) ? undefined : read({ host }),
  ]);
  if (guessed && hosts[0]?.host === host) return { hosts, ...guessed };
  return { hosts, ...(await read({ hostids: hosts.map(({ hostid }) => hostid) })) };
}

/** The hosts, and their items that `search` means. */
export async function readTargets<More>(
  context: Context,
  input: Record<"host" | "search", string>,
  alongside: Alongside<More>,
) {
  const { host, search } = input;
  const found = await readByHost(context, input, alongside);
  const place = abridge(found.hosts.map(({ name }) => name));
  if (found.items.length === 0) {
    throw new Failure("NOT_FOUND", `no item of ${place} matches '${search}'`, {
      suggestion: (suggest) => `see them with ${suggest("items.list", { host })}`,
    });
  }
  noteOwners(context.zabbix, "item", found.items);
  return { ...found, place };
}
