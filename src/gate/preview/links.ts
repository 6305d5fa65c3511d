// Linking a template also takes over the host's own items of the same keys. Clearing that link
// would erase them, and merely unlinking leaves all the template's items behind.
import { unique } from "../../core/collections.ts";
import type { Reader } from "../../zabbix/client/reader.ts";
import { listOnce } from "../../zabbix/once.ts";

const ADOPTED: [object: string, name: string][] = [
  ["item", "key_"],
  ["discoveryrule", "key_"],
  ["httptest", "name"],
];

export const LEFT_BY_UNLINKING =
  "the items that a template added to a host that had some of them already, which stay unlinked";

export const LOST_BY_RELINKING =
  "what was changed on the unlinked template's items and triggers here, which a new link overwrites";

/** Those of `hostids` that have something of their own which these templates would take over. */
export async function adoptingHosts(
  zabbix: Reader,
  hostids: string[],
  templateids: string[],
): Promise<Set<string>> {
  if (templateids.length === 0) return new Set();
  const found = ADOPTED.map(async ([object, name]) => {
    const read = (query: object) =>
      listOnce<Record<string, string>>(zabbix, object, { output: ["hostid", name], ...query });
    const plainOnly = object === "item" && { filter: { flags: 0 } };
    const [own, offered] = await Promise.all([
      read({ hostids, inherited: false, ...plainOnly }),
      read({ hostids: unique(templateids) }),
    ]);
    const names = new Set(offered.map((row) => row[name]));
    return own.filter((row) => names.has(row[name])).map((row) => row.hostid as string);
  });
  return new Set((await Promise.all(found)).flat());
}
