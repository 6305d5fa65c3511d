import { unique } from "../../core/collections.ts";
import { paginate } from "../../core/paging.ts";
import { group, paging } from "../../core/params.ts";
import { distinctName } from "../../domain/names.ts";
import { findScope, rememberHosts } from "../../zabbix/lookups.ts";
import { isInMaintenance } from "../../zabbix/reachability.ts";
import { troubledHosts } from "../../zabbix/watch/hosts.ts";
import { stoppedServer } from "../../zabbix/watch/server.ts";
import { defineRead } from "../define.ts";
import { fixLine } from "../gaps.ts";
import { type Fault, faultsOf, reachFix } from "./faults.ts";

export const unreachable = defineRead({
  name: "unreachable",
  tool: "zabbix_unreachable",
  summary: "Monitored hosts that Zabbix cannot poll, with the error",
  input: { group, ...paging },
  examples: { Everywhere: {}, "In one group": { group: "EU" } },
  async run(input, context) {
    const scope = await findScope(context, input);
    const [troubled, server] = await Promise.all([
      troubledHosts(context, scope),
      stoppedServer(context),
    ]);
    // A stopped server hears from no proxy.
    const found = troubled
      .map(({ host, watched }) => ({ host, watched, faults: faultsOf(watched) }))
      .filter(({ faults: [fault] }) => fault && !(server && fault.via === "proxy"));
    const { rows, page } = paginate(found, input, ({ host }) => [host.host]);
    rememberHosts(
      context,
      rows.map(({ host }) => host),
    );
    const data = rows.map(({ host, watched, faults: [fault, ...others] }) => ({
      hostid: host.hostid,
      host: host.host,
      name: distinctName(host),
      ...(fault as Fault),
      other_faults: others.length > 0 ? others : undefined,
      fix: reachFix(watched),
      in_maintenance: isInMaintenance(host) || undefined,
    }));
    return { data, page };
  },
  view: (rows, ui) => [
    ui.table(rows, {
      Host: (row) =>
        (row.name ?? row.host) +
        (row.in_maintenance ? ui.paint("yellow", " (in maintenance)") : ""),
      Via: (row) => [row, ...(row.other_faults ?? [])].map(({ via }) => via).join(", "),
      For: (row) => row.since && ui.age(row.since),
      Error: (row) => ui.paint("red", row.error),
    }) || "Zabbix reports no unreachable hosts.",
    unique(rows.map(({ fix }) => fix))
      .map((fix) => fixLine(ui, fix))
      .join("\n"),
  ],
});
