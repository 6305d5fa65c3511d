import { unique } from "../../../core/collections.ts";
import { Failure, invalid } from "../../../core/errors.ts";
import type { Reader } from "../../../zabbix/client/reader.ts";
import { exactGroups, exactHosts } from "../../../zabbix/write-targets.ts";

export interface Selection {
  hosts?: string[];
  group?: string;
}

/** The ids of the hosts that a change names, one by one or by their group. */
export async function selectedHostIds(
  zabbix: Reader,
  { hosts, group }: Selection,
): Promise<string[]> {
  if (hosts && group === undefined)
    return (await exactHosts(zabbix, hosts)).map(({ hostid }) => hostid);
  if (hosts || group === undefined) {
    throw invalid(
      "give either hosts or group",
      "both say which hosts to change; to put hosts in a group, use add_groups",
    );
  }
  const hostids = unique((await exactGroups(zabbix, [group])).flatMap((one) => one.hostids));
  if (hostids.length === 0) throw new Failure("HOST_NOT_FOUND", `group '${group}' has no hosts`);
  return hostids;
}
