import { plural } from "../../core/collections.ts";
import type { Block, Style, Ui } from "../../core/ui.ts";
import { formatDuration } from "../../domain/time.ts";
import { duration } from "../wording.ts";
import type { AvailabilityReport } from "./availability.ts";

function styleOf(percent: number): Style {
  if (percent < 99) return "red";
  return percent < 99.9 ? "yellow" : "green";
}

export function availabilityView(report: AvailabilityReport, ui: Ui): Block[] {
  const { down_means, maintenance, summary, rows } = report;
  const uptime = (percent: number | null): string =>
    percent === null
      ? ui.paint("dim", "not measured")
      : ui.paint(styleOf(percent), `${percent.toFixed(4)}%`);
  const hit = plural(summary.hosts_with_outages, "host");
  const leftOut = summary.hosts_not_measured ? `; ${summary.hosts_not_measured} not measured` : "";
  return [
    ui.fields({
      Uptime:
        summary.hosts > 0
          ? `${uptime(summary.uptime_percent)} over ${plural(summary.hosts, "host")}${leftOut}`
          : uptime(null),
      Outages:
        summary.hosts > 0 &&
        `${summary.outages} on ${hit}, ${formatDuration(summary.downtime_seconds)} in all`,
      "Mean recovery": duration(summary.mttr_seconds),
      "Down means": down_means,
      Maintenance:
        maintenance === "excluded" ? "left out of the calculation" : "counts like any other time",
    }),
    ui.table(rows, {
      Host: (row) => row.name ?? row.host,
      Uptime: (row) => uptime(row.uptime_percent),
      Measured: (row) => duration(row.measured_seconds),
      Down: (row) => duration(row.downtime_seconds || undefined),
      Outages: (row) => row.outages || undefined,
      MTTR: (row) => duration(row.mttr_seconds),
      Longest: (row) => duration(row.longest_seconds),
      "In maintenance": (row) => duration(row.down_in_maintenance_seconds),
      Notes: (row) =>
        [row.down_at_end && ui.paint("red", "down at the end"), row.not_measured, row.cannot_fire]
          .filter(Boolean)
          .join("; "),
    }),
  ];
}
