// The macros and items that some triggers, and the expressions typed for them, refer to.
import { unique } from "../../../core/collections.ts";
import { scheduleZone } from "../../../zabbix/clock.ts";
import type { Context } from "../../../zabbix/context.ts";
import { loadMacroDefinitions } from "../../../zabbix/macros.ts";
import { once } from "../../../zabbix/once.ts";
import { dialectOf } from "../model/moment.ts";
import type { ItemReference } from "../model/syntax.ts";
import type { Host, Item } from "../model/trigger.ts";
import { type Configuration, meansOwnHost } from "../model/variant.ts";
import { HOST_FIELDS, ITEM_DETAILS } from "./triggers.ts";

export type FoundItem = Item & { owner: Host };

const sorted = (texts: string[]): string[] => unique(texts).sort();

const readDefinitions = ({ zabbix }: Context, hostids: string[]) =>
  once(zabbix, ["macros", hostids], () => loadMacroDefinitions(zabbix, hostids));

/** `//key` is looked for on each of `hostids`. */
export function readNamedItems(
  { zabbix }: Context,
  references: ItemReference[],
  hostids: string[],
): Promise<FoundItem[]> {
  const byHost = Map.groupBy(references, (item) => (meansOwnHost(item) ? "" : item.host));
  const queries = [...byHost].map(([host, items]) => ({
    ...(host === "" ? { hostids } : { host }),
    filter: { key_: sorted(items.map(({ key }) => key)) },
  }));
  return once(zabbix, ["named items", queries], async () => {
    const details = { output: ITEM_DETAILS, selectHosts: HOST_FIELDS, webitems: true } as const;
    const rows = await Promise.all(
      queries.map((where) => zabbix.get("item", { ...details, ...where, templated: false })),
    );
    return rows.flat().map(({ hosts, ...item }) => {
      const owner = hosts[0] as Host;
      return { ...item, host: owner.host, owner };
    });
  });
}

/**
 * Each part is read once in a run, so a call made early with the likely hosts saves a later one its
 * round.
 */
export async function readConfiguration(
  context: Context,
  triggerHostids: string[],
  references: ItemReference[] = [],
): Promise<Configuration> {
  const hostids = sorted(triggerHostids);
  const [items, isRevised] = await Promise.all([
    readNamedItems(context, references, hostids),
    context.zabbix.supports("revised trigger functions"),
    readDefinitions(context, hostids),
  ]);
  const allHostids = sorted([...hostids, ...items.map(({ hostid }) => hostid)]);
  return {
    dialect: dialectOf(scheduleZone(context), isRevised),
    definitions: await readDefinitions(context, allHostids),
    otherItems: Map.groupBy(items, ({ key_ }) => key_),
  };
}
