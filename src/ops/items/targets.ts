import { abridge } from "../../core/collections.ts";
import { Failure } from "../../core/errors.ts";
import { text } from "../../core/params.ts";
import { DEPENDENT_ITEM } from "../../domain/codes.ts";
import { pickItems } from "../../domain/item-search.ts";
import { isPattern } from "../../domain/patterns.ts";
import { WEB } from "../../domain/watch/item-types.ts";
import { allRows } from "../../zabbix/bulk.ts";
import type { Context } from "../../zabbix/context.ts";
import { ITEM_FIELDS, itemSearch } from "../../zabbix/items.ts";
import { exactHosts } from "../../zabbix/write-targets.ts";

export const targetParams = {
  host: text("The host's exact name, or a pattern"),
  search: text("An item's name or key, words of it, or a pattern"),
};

const WITH_TRIGGERS = { selectTriggers: ["description", "status"] } as const;

async function readItems(context: Context, owners: object, search: string) {
  const [found, dependents] = await Promise.all([
    allRows(
      context,
      "item",
      { ...owners, ...itemSearch(search) },
      { output: [...ITEM_FIELDS, "hostid"], ...WITH_TRIGGERS },
    ),
    allRows(
      context,
      "item",
      { ...owners, filter: { type: DEPENDENT_ITEM } },
      { output: ["itemid", "hostid", "master_itemid", "status"], ...WITH_TRIGGERS },
    ),
  ]);
  // A web scenario's items are changed with the scenario.
  const changeable = found.filter(({ type }) => type !== WEB);
  return { items: pickItems(changeable, search), dependents };
}

export type Targets = Awaited<ReturnType<typeof readTargets>>;

async function readByHost(context: Context, host: string, search: string) {
  // Most people give the technical name, by which items can be asked for at once.
  const [hosts, guessed] = await Promise.all([
    exactHosts(context.zabbix, [host]),
    isPattern(host) ? undefined : readItems(context, { host }, search),
  ]);
  if (guessed && hosts[0]?.host === host) return { hosts, ...guessed };
  const hostids = hosts.map(({ hostid }) => hostid);
  return { hosts, ...(await readItems(context, { hostids }, search)) };
}

/** The hosts, their items that `search` means, and all their dependent items. */
export async function readTargets(
  context: Context,
  { host, search }: Record<"host" | "search", string>,
) {
  const found = await readByHost(context, host, search);
  const place = abridge(found.hosts.map(({ name }) => name));
  if (found.items.length === 0) {
    throw new Failure("NOT_FOUND", `no item of ${place} matches '${search}'`, {
      suggestion: (suggest) => `see them with ${suggest("items.list", { host })}`,
    });
  }
  return { ...found, place };
}
