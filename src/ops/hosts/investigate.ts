import { some } from "../../core/collections.ts";
import { compareKeys } from "../../core/paging.ts";
import { host } from "../../core/params.ts";
import type { Block, Ui } from "../../core/ui.ts";
import { DAY } from "../../domain/calendar.ts";
import { rfc3339 } from "../../domain/time.ts";
import type { WatchedItem } from "../../domain/watch/facts.ts";
import { itemTypeName } from "../../domain/watch/item-types.ts";
import { allEvents } from "../../zabbix/bulk.ts";
import type { Context } from "../../zabbix/context.ts";
import { hostLink } from "../../zabbix/links.ts";
import { findHost, type HostRef } from "../../zabbix/lookups.ts";
import { covers, maintenanceRow, readMaintenances } from "../../zabbix/maintenance.ts";
import {
  type OpenProblems,
  PROBLEM_FIELDS,
  problemRow,
  warnOfHiddenProblems,
  worstFirst,
} from "../../zabbix/problems.ts";
import { showErrors } from "../../zabbix/shown.ts";
import { defineRead } from "../define.ts";
import { fixLine, gapRows, gapSentences } from "../gaps.ts";
import { hostTitle, maintenanceTable, problemTable } from "../views.ts";
import { hostFindings } from "./findings.ts";
import { type HostHealth, hostHealth } from "./health.ts";
import { statusFields } from "./status.ts";

const MOST_PROBLEMS = 20;
const MOST_ROWS = 10;

function firstRows<Row>(context: Context, what: string, rows: Row[], most = MOST_ROWS): Row[] {
  if (rows.length > most) context.warn(`Showing ${most} of ${rows.length} ${what}.`);
  return rows.slice(0, most);
}

/** Newest first. */
async function recentFirings({ zabbix, now }: Context, hostid: string) {
  const output = [...PROBLEM_FIELDS, "r_eventid"] as const;
  const where = { hostids: [hostid], value: 1, time_from: now - DAY };
  const events = await allEvents((page) => zabbix.get("event", { output, ...where, ...page }));
  return events.sort((a, b) => Number(b.clock) - Number(a.clock));
}

async function comingMaintenance(context: Context, ref: HostRef) {
  const [windows, [found]] = await Promise.all([
    readMaintenances(context),
    context.zabbix.get("host", {
      output: ["hostid"],
      selectHostGroups: ["name"],
      hostids: [ref.hostid],
    }),
  ]);
  return windows
    .filter((window) => Number(window.active_till) > context.now)
    .filter((window) => covers(window, { ...ref, hostgroups: found?.hostgroups ?? [] }))
    .map((window) => ({ ...maintenanceRow(context, window), hosts: undefined }))
    .filter(({ state }) => state !== "expired");
}

function openRows(context: Context, { shown, suppressedBy }: OpenProblems) {
  const sorted = shown.toSorted((a, b) => compareKeys(worstFirst(a), worstFirst(b)));
  return firstRows(context, "open problems", sorted, MOST_PROBLEMS).map((problem) =>
    problemRow(problem, undefined, suppressedBy.get(problem.eventid)),
  );
}

/**
 * Longest silent first. Those whose last value was not looked for come last, past what is shown.
 */
function silentRows(context: Context, silent: WatchedItem[]) {
  const order = ({ lastValueAt }: WatchedItem): number => lastValueAt ?? Number.MAX_SAFE_INTEGER;
  const sorted = silent.toSorted((a, b) => order(a) - order(b));
  return firstRows(context, "silent items", sorted).map(
    ({ itemid, name, key, type, lastValueAt }) => ({
      itemid,
      name,
      key,
      type: itemTypeName(type),
      last_value_at: lastValueAt ? rfc3339(lastValueAt) : "never",
    }),
  );
}

/** An item that fails because its master does is counted with that master. */
async function unsupportedRows(context: Context, { watch, items }: HostHealth) {
  if (!watch || !items) return null;
  const failingRoot = (item: WatchedItem): WatchedItem =>
    watch.sourcesOf(item).findLast(({ unsupported }) => unsupported) ?? item;
  const families = [...Map.groupBy(items.unsupported, failingRoot)];
  const rows = firstRows(context, "unsupported items", families).map(([root, family]) => ({
    itemid: root.itemid,
    name: root.name,
    key: root.key,
    error: root.error ?? "",
    dependents: family.filter((item) => item !== root).length || undefined,
  }));
  return showErrors(context, "item", rows);
}

async function investigate(context: Context, ref: HostRef) {
  const [health, recent, maintenance] = await Promise.all([
    hostHealth(context, ref),
    context.optional("recent events", recentFirings(context, ref.hostid)),
    context.optional("maintenance windows", comingMaintenance(context, ref)),
  ]);
  const { status, problems, items } = health;
  if (problems) warnOfHiddenProblems(context, problems);
  const open = problems && openRows(context, problems);
  const [gaps, unsupported] = await Promise.all([
    gapRows(context, firstRows(context, "causes", health.gaps)),
    unsupportedRows(context, health),
  ]);
  return {
    ...ref,
    findings: hostFindings(health, { gaps, worst: open?.[0], recent, now: context.now }),
    status,
    not_watched: some(gaps),
    active_problems: open,
    recent_events:
      recent &&
      firstRows(context, "events of the last day", recent).map((event) => ({
        ...problemRow(event),
        status: event.r_eventid === "0" ? "open" : "resolved",
      })),
    no_data_items: items && silentRows(context, items.silent),
    unsupported_items: unsupported,
    maintenance,
    next: status.monitored ? context.suggest("metrics.changed", { host: ref.host }) : undefined,
    url: hostLink(context, ref.hostid),
  };
}

function investigationView(found: Awaited<ReturnType<typeof investigate>>, ui: Ui): Block[] {
  const fixes = new Map(found.not_watched?.map((row) => [gapSentences(row), row.fix]));
  const findings = found.findings.flatMap((finding) => {
    const fix = fixes.get(finding);
    return [ui.bullets([finding]), ...(fix ? [fixLine(ui, fix)] : [])];
  });
  const resolved = found.recent_events?.filter(({ status }) => status === "resolved");
  const silent = ui.table(found.no_data_items ?? [], {
    Item: (item) => item.name,
    Key: (item) => ui.paint("dim", item.key),
    Type: (item) => item.type,
    "Last value": ({ last_value_at: at }) => (at === "never" ? "none stored" : `${ui.age(at)} ago`),
  });
  const unsupported = ui.table(found.unsupported_items ?? [], {
    Item: (item) => item.name,
    Dependents: (item) => item.dependents,
    Error: (item) => item.error,
  });
  return [
    ui.paint("bold", hostTitle(found)),
    findings.join("\n"),
    statusFields(found.status, found.url, ui),
    ui.section("Open problems", problemTable(ui, found.active_problems ?? [])),
    ui.section("Resolved in the last day", problemTable(ui, resolved ?? [])),
    ui.section("Silent items", silent),
    ui.section("Unsupported items", unsupported),
    ui.section("Maintenance", maintenanceTable(ui, found.maintenance ?? [])),
    ui.fields({ "What changed": found.next }),
  ];
}

export const hostInvestigate = defineRead({
  name: "host.investigate",
  tool: "zabbix_host_investigate",
  summary: "What is wrong with a host, or why it is silent",
  details: "Findings, problems, the last day's events, silent and unsupported items, maintenance.",
  input: { host },
  positional: ["host"],
  examples: { "Why it is silent": { host: "db1" } },
  async run(input, context) {
    return { data: await investigate(context, await findHost(context, input.host)) };
  },
  view: investigationView,
});
