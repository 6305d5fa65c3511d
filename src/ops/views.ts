// Pieces of terminal pages that several operations share.
import { abridge } from "../core/collections.ts";
import type { Ui } from "../core/ui.ts";
import type { MaintenanceRow } from "../zabbix/maintenance.ts";
import type { ProblemRow } from "../zabbix/problems.ts";

export const hostTitle = ({ host, name }: { host: string; name?: string }): string =>
  name && name !== host ? `${name} (${host})` : host;

export const timeAndAge = (ui: Ui, time: string): string =>
  `${ui.time(time)} (${ui.age(time)} ago)`;

export const problemState = (row: ProblemRow & { status?: string }): string =>
  [
    row.status === "resolved" && "resolved",
    row.acknowledged && "acknowledged",
    row.suppressed_by && `suppressed by ${row.suppressed_by.join(", ")}`,
    row.symptom_of && `symptom of ${row.symptom_of}`,
  ]
    .filter(Boolean)
    .join(", ");

export const problemTable = (ui: Ui, rows: readonly ProblemRow[]): string =>
  ui.table(rows, {
    Event: (row) => ui.paint("dim", row.eventid),
    Severity: (row) => ui.severity(row.severity),
    Age: (row) => ui.age(row.started),
    Host: (row) => row.hosts && abridge(row.hosts),
    Problem: (row) => row.name,
    State: (row) => ui.paint("dim", problemState(row)),
  });

export const maintenanceTable = (ui: Ui, rows: readonly MaintenanceRow[]): string =>
  ui.table(rows, {
    Id: (row) => ui.paint("dim", row.maintenanceid),
    State: (row) =>
      ui.paint(
        ({ active: "yellow", upcoming: "cyan", expired: "dim" } as const)[row.state],
        row.state,
      ),
    Name: (row) => row.name,
    From: (row) => ui.time(row.from),
    Until: (row) => ui.time(row.until),
    Covers: (row) =>
      [
        row.host_count ? `${row.host_count} hosts` : abridge(row.hosts ?? []),
        ...(row.groups ?? []).map((g) => `group ${g}`),
      ]
        .filter(Boolean)
        .join(", "),
    Notes: (row) =>
      [
        row.schedule,
        row.tags && `only ${row.tags.join(", ")}`,
        row.no_data_collection && "no data collection",
      ]
        .filter(Boolean)
        .join("; "),
  });
