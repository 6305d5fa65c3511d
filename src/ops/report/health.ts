import { firstOf, plural } from "../../core/collections.ts";
import { type Paging, paginate } from "../../core/paging.ts";
import type { Block, Cell, Ui } from "../../core/ui.ts";
import { sum } from "../../domain/statistics.ts";
import { noItems, noTriggers } from "../../domain/watch/breaks.ts";
import { bareGap, type Gap, gapsIn, isWaiting, rankGap } from "../../domain/watch/gaps.ts";
import type { Context } from "../../zabbix/context.ts";
import type { Scope } from "../../zabbix/lookups.ts";
import { fixLine, gapRows, gapSentences } from "../gaps.ts";
import { MOST_HOSTS_JUDGED, type Survey, surveyHosts } from "./health-queries.ts";
import type { Load } from "./model/vitals.ts";
import { type ZabbixHealth, zabbixHealth } from "./zabbix-health.ts";

const HOSTS_NAMED = 3;
/** Each has a message and a fix, so a page of them is shorter than one of plain rows. */
const USUAL_PAGE = 20;

function allGaps({ watch, hostids, withoutItems, withoutTriggers }: Survey): Gap[] {
  const gaps = gapsIn(watch, hostids);
  // A host whose triggers are all stopped by a disabled item has been told of already.
  const told = new Set(
    gaps
      .filter(({ example, triggers }) => example.code === "item_disabled" && triggers > 0)
      .flatMap(({ hosts }) => hosts.map(({ hostid }) => hostid)),
  );
  const untriggered = withoutTriggers.filter(({ hostid }) => !told.has(hostid));
  return [...gaps, ...bareGap(withoutItems, noItems), ...bareGap(untriggered, noTriggers)];
}

function summaryOf({ hostids, judgesSilence }: Survey, gaps: Gap[]) {
  const faults = gaps.filter(({ example }) => !isWaiting(example));
  const affected = new Set(faults.flatMap(({ hosts }) => hosts.map(({ hostid }) => hostid)));
  return {
    hosts: hostids.length,
    hosts_affected: hostids.filter((hostid) => affected.has(hostid)).length,
    causes: faults.length,
    triggers_that_cannot_fire: sum(faults.map(({ triggers }) => triggers)),
    silence_judged: judgesSilence,
  };
}

export async function healthReport(context: Context, scope: Scope, paging: Paging) {
  const [zabbix, survey] = await Promise.all([zabbixHealth(context), surveyHosts(context, scope)]);
  if (!survey.judgesSilence && survey.hostids.length > 0) {
    context.warn(
      `An item that is silent without an error is found only among up to ${MOST_HOSTS_JUDGED} ` +
        "hosts: name a host or a group.",
    );
  }
  const gaps = allGaps(survey);
  const { rows: shown, page } = paginate(
    gaps,
    { ...paging, limit: paging.limit ?? USUAL_PAGE },
    rankGap,
  );
  const rows = (await gapRows(context, shown)).map((row, index) => {
    const { hosts } = shown[index] as Gap;
    const names = hosts.slice(0, HOSTS_NAMED).map(({ name }) => name);
    return { ...row, hosts: names, host_count: hosts.length };
  });
  const data = { kind: "health" as const, zabbix, summary: summaryOf(survey, gaps), rows };
  return { data, page: { ...page, field: "rows" } };
}

type Report = Awaited<ReturnType<typeof healthReport>>["data"];

function serverCell({ running, inferred }: ZabbixHealth["server"], ui: Ui): Cell {
  if (running === null) return null;
  const state = running ? ui.paint("green", "running") : ui.paint("red", "stopped");
  return inferred ? `${state} (inferred from the age of data)` : state;
}

const loadsCell = (loads: Load[] | null): Cell =>
  loads?.map(({ name, percent }) => `${name} ${percent}%`).join(", ") ?? null;

function proxiesCell({ proxies, proxy_count: count }: ZabbixHealth): Cell {
  if (!proxies) return null;
  const described = proxies.map(({ name, state, version }) =>
    [name, version, state.replace("_", " ")].filter(Boolean).join(" "),
  );
  return firstOf(described, count ?? 0);
}

function zabbixBlocks(zabbix: ZabbixHealth, ui: Ui): Block[] {
  const { nodes, queue_over_10m: queue } = zabbix;
  const fields = ui.fields({
    Server: serverCell(zabbix.server, ui),
    Nodes:
      nodes && nodes.length > 1
        ? nodes.map(({ name, state }) => `${name} ${state}`).join(", ")
        : "",
    Queue: queue === null ? null : `${plural(queue, "item")} over ten minutes late`,
    Busiest: loadsCell(zabbix.busiest_processes),
    Caches: loadsCell(zabbix.fullest_caches),
    Proxies: proxiesCell(zabbix),
  });
  const findings = zabbix.findings.map(
    ({ message, fix }) => `${ui.bullets([message])}\n${fixLine(ui, fix)}`,
  );
  return [ui.section("Zabbix itself", fields), findings.join("\n")];
}

function headline({ summary }: Report, ui: Ui): string {
  const { hosts, hosts_affected: affected, causes, triggers_that_cannot_fire: dead } = summary;
  if (causes === 0) return `No fault found on ${plural(hosts, "host")}.`;
  const triggers = dead > 0 ? `; ${plural(dead, "trigger")} cannot fire` : "";
  const reach = `${plural(causes, "cause")} on ${affected} of ${plural(hosts, "host")}${triggers}`;
  return `${ui.paint("bold", "Not being watched")}  ${reach}`;
}

export function healthView(report: Report, ui: Ui): Block[] {
  const rows = report.rows.map((row) =>
    [
      ui.bullets([gapSentences(row)]),
      row.host_count > 0 &&
        ui.bullets([firstOf(row.hosts, row.host_count)], ui.paint("dim", "  on:  ")),
      fixLine(ui, row.fix),
    ]
      .filter(Boolean)
      .join("\n"),
  );
  return [...zabbixBlocks(report.zabbix, ui), headline(report, ui), ...rows];
}
