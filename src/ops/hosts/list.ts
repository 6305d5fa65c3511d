import { uniqueBy } from "../../core/collections.ts";
import { DEFAULT_LIMIT, paginate } from "../../core/paging.ts";
import { flag, group, list, optional, paging, text } from "../../core/params.ts";
import { ENABLED } from "../../domain/codes.ts";
import { completeRows } from "../../zabbix/client/reader.ts";
import {
  findScope,
  HOST_NAMES,
  rememberHosts,
  searchFor,
  tagFilter,
} from "../../zabbix/lookups.ts";
import { HOST_STATE_QUERY, hostAvailability, isInMaintenance } from "../../zabbix/reachability.ts";
import { defineRead } from "../define.ts";
import { availabilityWord } from "./views.ts";

export const hostList = defineRead({
  name: "host.list",
  tool: "zabbix_hosts",
  summary: "Find hosts",
  input: {
    search: optional(text("Part of a name or address, or a * pattern")),
    group,
    tag: optional(list("name or name=value")),
    monitored: flag("true: enabled hosts only; false: disabled only"),
    ...paging,
  },
  positional: ["search"],
  examples: {
    "By part of the name": { search: "web" },
    "By group and tag": { group: "EU", tag: ["env=prod"] },
  },
  async run(input, context) {
    const { zabbix } = context;
    const { search, limit = DEFAULT_LIMIT } = input;
    const query = {
      ...(await findScope(context, input)),
      tags: tagFilter(input.tag),
      inheritedTags: input.tag && true,
    };
    const byName = { ...query, ...searchFor(search, "host", "name") };
    const names = [...HOST_NAMES, "status"] as const;
    const [named, addressed, likely] = await Promise.all([
      zabbix.get("host", { output: names, ...byName }),
      search === undefined
        ? []
        : zabbix.get("host", { output: names, ...query, ...searchFor(search, "ip", "dns") }),
      zabbix.get("host", { ...HOST_STATE_QUERY, ...byName, sortfield: "name", limit: limit * 2 }),
    ]);
    const matching = uniqueBy([...named, ...addressed], "hostid").filter(
      ({ status }) => input.monitored === undefined || input.monitored === (status === ENABLED),
    );
    const { rows, page } = paginate(matching, input, ({ name }) => [name.toLowerCase(), name]);
    const ids = rows.map(({ hostid }) => hostid);
    const states = await completeRows("hostid", ids, likely, (hostids) =>
      zabbix.get("host", { ...HOST_STATE_QUERY, hostids }),
    );
    rememberHosts(context, rows);
    const data = rows.map(({ hostid, host, name, status }) => {
      const state = states.get(hostid);
      return {
        hostid,
        host,
        name,
        monitored: status === ENABLED,
        available: (state && hostAvailability(state)) ?? undefined,
        in_maintenance: (state && isInMaintenance(state)) || undefined,
      };
    });
    return { data, page };
  },
  view: (rows, ui) => [
    ui.table(rows, {
      Id: (row) => ui.paint("dim", row.hostid),
      Host: (row) => row.host,
      Name: (row) => row.name !== row.host && row.name,
      State: (row) => (row.monitored ? "monitored" : ui.paint("dim", "disabled")),
      Polling: (row) => ui.paint(row.available ? "green" : "red", availabilityWord(row.available)),
      Maintenance: (row) => row.in_maintenance && ui.paint("yellow", "yes"),
    }) || "No hosts match.",
  ],
});
