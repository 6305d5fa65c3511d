// Pieces of terminal pages that several operations share.
import { abridge, joined } from "../core/collections.ts";
import type { Ui } from "../core/ui.ts";
import type { MaintenanceRow } from "../zabbix/maintenance.ts";
import type { ProblemRow } from "../zabbix/problems.ts";

export const hostTitle = ({ host, name }: { host: string; name?: string }): string =>
  name && name !== host ? `${name} (${host})` : host;

export const timeAndAge = (ui: Ui, time: string): string =>
  `${ui.time(time)} (${ui.age(time)} ago)`;

export const problemState = (row: ProblemRow & { status?: string }): string =>
  joined(
    [
      row.status === "resolved" && "resolved",
      row.acknowledged && "acknowledged",
      row.suppressed_by && `suppressed by ${row.suppressed_by.join(", ")}`,
      row.symptom_of && `symptom of ${row.symptom_of}`,
    ],
    ", ",
  );

export const problemTable = (ui: Ui, rows: readonly ProblemRow[]): string =>
  ui.table(rows, {
    Event: (row) => ui.paint("dim", row.eventid),
    Severity: (row) => ui.severity(row.severity),
    Age: (row) => ui.age(row.started),
    Host: (row) => row.hosts && abridge(row.hosts),
    Problem: (row) => row.name,
    State: (row) => ui.paint("dim", problemState(row)),
  });

const STATE_STYLES = { active: "yellow", upcoming: "cyan", expired: "dim" } as const;

function whatItCovers({ hosts = [], host_count, groups = [], triggers }: MaintenanceRow): string {
  const ofHosts = host_count ? `${host_count} hosts` : abridge(hosts);
  const ofGroups = groups.map((group) => `group ${group}`);
  return joined([ofHosts, ...ofGroups, triggers && `triggers ${abridge(triggers)}`], ", ");
}

export const maintenanceTable = (ui: Ui, rows: readonly MaintenanceRow[]): string =>
  ui.table(rows, {
    Id: (row) => ui.paint("dim", row.maintenanceid),
    State: (row) => ui.paint(STATE_STYLES[row.state], row.state),
    Name: (row) => row.name,
    From: (row) => ui.time(row.from),
    Until: (row) => ui.time(row.until),
    Covers: whatItCovers,
    Notes: ({ schedule, tags, event_names, no_data_collection }) => {
      const notes = [
        schedule,
        tags && `only ${tags.join(", ")}`,
        event_names && `only if the name ${event_names.join(", ")}`,
        no_data_collection && "no data collection",
      ];
      return joined(notes, "; ");
    },
  });
