// The item.create rows that give a copy its original's own items.
import { indexBy, words } from "../../../core/collections.ts";
import { createdId, foundId, pick } from "../../../domain/change.ts";
import { DEPENDENT_ITEM } from "../../../domain/codes.ts";
import { CALCULATED, isScheduled } from "../../../domain/watch/item-types.ts";
import type { Interface } from "../edit/interfaces.ts";
import { type ItemRow, MADE_BY_HAND, type Original } from "./original.ts";

const COMMON_FIELDS = words(`name key_ type value_type units history trends status description tags
  delay preprocessing logtimefmt inventory_link`);
/** By item type. Zabbix refuses another type's fields, which an item may hold from earlier. */
const TYPE_FIELDS: Record<string, string> = {
  0: "timeout",
  2: "trapper_hosts",
  3: "username password timeout",
  7: "timeout",
  10: "timeout",
  11: "username password params timeout",
  12: "ipmi_sensor",
  13: "authtype username password publickey privatekey params timeout",
  14: "username password params timeout",
  15: "params",
  16: "jmx_endpoint username password",
  19: `url query_fields request_method post_type posts headers status_codes follow_redirects
    retrieve_mode output_format http_proxy authtype username password verify_peer verify_host
    ssl_cert_file ssl_key_file ssl_key_password timeout allow_traps trapper_hosts`,
  20: "snmp_oid timeout",
  21: "parameters params timeout",
  22: "parameters params timeout",
};

export interface Copy {
  original: Original;
  /** The technical name. */
  host: string;
  /** Stands for its id. */
  hostid: string;
  interfaces: Interface[];
  /** The keys that it gets from templates which the original lacks. */
  linkedKeys: Set<string>;
  /** How many value maps the plan creates before this copy's. */
  earlierValueMaps: number;
}

/** Points a formula or an event name at the copy. */
export const readdressed = (text: string, { original, host }: Copy): string =>
  text.replaceAll(`(/${original.host}/`, `(/${host}/`);

/** The original's own items that can be copied, each with the number of own masters above it. */
export function copyableItems({ items, allItems }: Original): Map<ItemRow, number> {
  const [own, all] = [indexBy(items, "itemid"), indexBy(allItems, "itemid")];
  const depthOf = (item: ItemRow): number => {
    if (item.type !== DEPENDENT_ITEM) return 0;
    const master = own.get(item.master_itemid);
    if (master) return depthOf(master) + 1;
    // A web item or a discovered one is not there yet.
    return all.get(item.master_itemid)?.flags === MADE_BY_HAND ? 0 : Infinity;
  };
  const depths = items.map((item) => [item, depthOf(item)] as const);
  return new Map(depths.filter(([, depth]) => depth < Infinity));
}

function references(item: ItemRow, copy: Copy): object {
  const { original, host, hostid } = copy;
  const place = original.settings.interfaces.findIndex(
    (one) => one.interfaceid === item.interfaceid,
  );
  const via = copy.interfaces[place];
  const map = original.valueMaps.findIndex(({ valuemapid }) => valuemapid === item.valuemapid);
  const key_ = original.allItems.find(({ itemid }) => itemid === item.master_itemid)?.key_;
  return {
    hostid,
    interfaceid:
      via &&
      foundId(
        "hostinterface",
        { hostids: [hostid] },
        { type: via.type, main: via.main, port: via.port },
      ),
    valuemapid:
      map < 0 ? undefined : createdId("valuemap", copy.earlierValueMaps + map, "value map"),
    master_itemid: key_ && foundId("item", { host, filter: { key_ } }, { key_ }),
  };
}

export function itemRow(item: ItemRow, copy: Copy): object {
  const fields = [...COMMON_FIELDS, ...words(TYPE_FIELDS[item.type] ?? "")];
  const filled = Object.entries(pick(item, fields)).filter(
    ([, value]) => (value as string | unknown[]).length !== 0,
  );
  const row = Object.fromEntries(filled);
  if (!isScheduled(item.type)) row.delay = "0";
  if (item.type === CALCULATED) row.params = readdressed(String(row.params), copy);
  return { ...row, ...references(item, copy) };
}
