import { paginate } from "../../core/paging.ts";
import { host } from "../../core/params.ts";
import type { Ui } from "../../core/ui.ts";
import { DAY } from "../../domain/calendar.ts";
import { maskItemError } from "../../domain/secrets.ts";
import { rfc3339 } from "../../domain/time.ts";
import { allEvents } from "../../zabbix/bulk.ts";
import { itemLabel, storedReading } from "../../zabbix/items.ts";
import { hostLink } from "../../zabbix/links.ts";
import { findHost } from "../../zabbix/lookups.ts";
import { covers, maintenanceRow, readMaintenances } from "../../zabbix/maintenance.ts";
import { PROBLEM_FIELDS, problemRow, warnOfHidden, worstFirst } from "../../zabbix/problems.ts";
import { defineRead } from "../define.ts";
import { hostTitle, maintenanceTable, problemTable } from "../views.ts";
import { hostFindings } from "./findings.ts";
import { type HostStatus, hostHealth } from "./health.ts";

const MAX_PROBLEMS = 20;
const MAX_ROWS = 10;

const statusFields = (status: HostStatus, url: string, ui: Ui): string =>
  ui.fields({
    State: status.monitored ? "monitored" : ui.paint("yellow", "disabled"),
    Agent:
      status.agent_available !== null &&
      (status.agent_available ? ui.paint("green", "available") : ui.paint("red", "unreachable")),
    Fault: status.unreachable?.map(({ error }) => error).join("; "),
    Maintenance: status.maintenance_name,
    Problems:
      status.active_problems &&
      `${status.active_problems}, the worst ${ui.severity(String(status.highest_severity))}${status.suppressed_problems ? ` (${status.suppressed_problems} suppressed)` : ""}`,
    "Silent items": status.stale_items,
    Unsupported: status.unsupported_items,
    "Last data": status.last_data && `${ui.age(status.last_data)} ago`,
    Link: url,
  });

export const hostStatus = defineRead({
  name: "host.status",
  tool: "zabbix_host_status",
  summary: "A host's health in counts",
  input: { host },
  positional: ["host"],
  examples: { "Is it well": { host: "web1" } },
  async run(input, context) {
    const ref = await findHost(context, input.host);
    const { status, problems } = await hostHealth(context, ref);
    if (problems) warnOfHidden(context, problems);
    return { data: { ...ref, ...status, url: hostLink(context, ref.hostid) } };
  },
  view: (status, ui) => [ui.paint("bold", hostTitle(status)), statusFields(status, status.url, ui)],
});

export const hostInvestigate = defineRead({
  name: "host.investigate",
  tool: "zabbix_host_investigate",
  summary: "What is wrong with a host, or why it is silent",
  details: "Findings, problems, the last day's events, silent and unsupported items, maintenance.",
  input: { host },
  positional: ["host"],
  examples: { "Why it is silent": { host: "db1" } },
  async run(input, context) {
    const { zabbix, now } = context;
    const ref = await findHost(context, input.host);
    const firings = {
      output: [...PROBLEM_FIELDS, "r_eventid"],
      hostids: [ref.hostid],
      value: 1,
      time_from: now - DAY,
    } as const;
    const [health, recent, windows] = await Promise.all([
      hostHealth(context, ref),
      context.optional(
        "recent events",
        allEvents((page) => zabbix.get("event", { ...firings, ...page })),
      ),
      context.optional("maintenance windows", readMaintenances(context)),
    ]);
    const { status, problems, items } = health;
    const first = <Item>(what: string, rows: Item[], most = MAX_ROWS): Item[] => {
      if (rows.length > most) context.warn(`Showing ${most} of ${rows.length} ${what}.`);
      return rows.slice(0, most);
    };

    if (problems) warnOfHidden(context, problems);
    const sorted =
      problems && paginate(problems.shown, { limit: problems.shown.length }, worstFirst).rows;
    const active =
      sorted &&
      first("open problems", sorted, MAX_PROBLEMS).map((row) =>
        problemRow(row, undefined, problems.suppressedBy.get(row.eventid)),
      );
    const silent = items
      ? first("silent items", items.silent).map(async (item) => {
          const clock = Number(item.lastclock) || (await storedReading(zabbix, item))?.clock;
          return {
            ...itemLabel(item, items.macros),
            last_value_at: clock ? rfc3339(clock) : "never",
          };
        })
      : null;
    const data = {
      ...ref,
      findings: hostFindings(health, active?.[0], recent, now),
      status,
      active_problems: active,
      recent_events:
        recent &&
        first(
          "events of the last day",
          recent.toSorted((a, b) => Number(b.clock) - Number(a.clock)),
        ).map((event) => ({
          ...problemRow(event),
          status: event.r_eventid === "0" ? "open" : "resolved",
        })),
      no_data_items:
        silent && (await context.optional("the silent items' last values", Promise.all(silent))),
      unsupported_items:
        items &&
        first("unsupported items", items.unsupported).map((item) => ({
          ...itemLabel(item, items.macros),
          error: maskItemError(item, items.macros),
        })),
      maintenance:
        windows
          ?.filter(
            (window) =>
              Number(window.active_till) > now &&
              covers(window, { ...ref, hostgroups: health.groups }),
          )
          .map((window) => ({ ...maintenanceRow(context, window), hosts: undefined }))
          .filter(({ state }) => state !== "expired") ?? null,
      url: hostLink(context, ref.hostid),
    };
    return { data };
  },
  view: (found, ui) => [
    ui.paint("bold", hostTitle(found)),
    ui.bullets(found.findings),
    statusFields({ ...found.status, unreachable: undefined }, found.url, ui),
    ui.section("Open problems", problemTable(ui, found.active_problems ?? [])),
    ui.section(
      "Resolved in the last day",
      problemTable(ui, found.recent_events?.filter(({ status }) => status === "resolved") ?? []),
    ),
    ui.section(
      "Silent items",
      ui.table(found.no_data_items ?? [], {
        Item: (item) => item.name,
        Key: (item) => ui.paint("dim", item.key),
        "Last value": ({ last_value_at: at }) =>
          at === "never" ? "none stored" : `${ui.age(at)} ago`,
      }),
    ),
    ui.section(
      "Unsupported items",
      ui.table(found.unsupported_items ?? [], {
        Item: (item) => item.name,
        Error: (item) => item.error,
      }),
    ),
    ui.section("Maintenance", maintenanceTable(ui, found.maintenance ?? [])),
  ],
});
