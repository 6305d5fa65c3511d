import { paginate } from "../../core/paging.ts";
import { group, host, optional, paging, text } from "../../core/params.ts";
import { DISCOVERED } from "../../domain/codes.ts";
import { plainName, searchMatcher } from "../../domain/names.ts";
import { findScope } from "../../zabbix/lookups.ts";
import { defineRead } from "../define.ts";
import { warnOfHidden } from "../sight.ts";

interface CountedGroup {
  groupid: string;
  name: string;
  flags: string;
  hosts: string;
}

export const groupsList = defineRead({
  name: "groups.list",
  summary: "Host groups",
  details: "hosts counts a group's own members, not those of its subgroups.",
  input: { search: optional(text("Part of the name")), host: optional(host), group, ...paging },
  positional: ["search"],
  examples: { All: {}, "Those of a host": { host: "web1" } },
  async run(input, context) {
    const { zabbix } = context;
    const scope = await findScope(context, input);
    const [groups, all] = await Promise.all([
      zabbix.list<CountedGroup>("hostgroup", {
        output: ["groupid", "name", "flags"],
        selectHosts: "count",
        ...scope,
      }),
      zabbix.get("hostgroup", { output: ["name"] }),
      warnOfHidden(context, "groups and hosts"),
    ]);
    const matches = searchMatcher(input.search);
    const wanted = groups.filter(({ name }) => matches(name));
    const { rows, page } = paginate(wanted, input, ({ name }) => [plainName(name), name]);
    const data = rows.map(({ groupid, name, flags, hosts }) => ({
      groupid,
      name,
      hosts: Number(hosts),
      subgroups: all.filter((other) => other.name.startsWith(`${name}/`)).length || undefined,
      discovered: flags === DISCOVERED || undefined,
    }));
    return { data, page };
  },
  view: (rows, ui) => [
    ui.table(rows, {
      Id: (row) => ui.paint("dim", row.groupid),
      Group: (row) => row.name,
      Hosts: (row) => row.hosts,
      Subgroups: (row) => row.subgroups,
      Notes: (row) => row.discovered && "made by discovery",
    }) || "No host groups match.",
  ],
});
