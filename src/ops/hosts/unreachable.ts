import { paginate } from "../../core/paging.ts";
import { group, paging } from "../../core/params.ts";
import { findScope, rememberHosts } from "../../zabbix/lookups.ts";
import { isInMaintenance } from "../../zabbix/reachability.ts";
import { troubledHosts } from "../../zabbix/watch/hosts.ts";
import { defineRead } from "../define.ts";
import { hostTitle } from "../views.ts";
import { type Fault, faultsOf } from "./faults.ts";

export const unreachable = defineRead({
  name: "unreachable",
  tool: "zabbix_unreachable",
  summary: "Monitored hosts that Zabbix cannot poll, with the error",
  input: { group, ...paging },
  examples: { Everywhere: {}, "In one group": { group: "EU" } },
  async run(input, context) {
    const found = (await troubledHosts(context, await findScope(context, input)))
      .map(({ host, watched }) => ({ host, faults: faultsOf(watched) }))
      .filter(({ faults }) => faults.length > 0);
    const { rows, page } = paginate(found, input, ({ host }) => [host.host]);
    rememberHosts(
      context,
      rows.map(({ host }) => host),
    );
    const data = rows.map(({ host, faults: [fault, ...others] }) => ({
      hostid: host.hostid,
      host: host.host,
      name: host.name === host.host ? undefined : host.name,
      ...(fault as Fault),
      other_faults: others.length > 0 ? others : undefined,
      in_maintenance: isInMaintenance(host) || undefined,
    }));
    return { data, page };
  },
  view: (rows, ui) => [
    ui.table(rows, {
      Host: (row) =>
        hostTitle(row) + (row.in_maintenance ? ui.paint("yellow", " (in maintenance)") : ""),
      Via: (row) => [row, ...(row.other_faults ?? [])].map(({ via }) => via).join(", "),
      For: (row) => row.since && ui.age(row.since),
      Error: (row) => ui.paint("red", row.error),
    }) || "Zabbix reports no unreachable hosts.",
  ],
});
