import { plural, unique } from "../../core/collections.ts";
import { type Paging, paginate } from "../../core/paging.ts";
import type { Block, Ui } from "../../core/ui.ts";
import { severityName } from "../../domain/severity.ts";
import { mean, sum, typical } from "../../domain/statistics.ts";
import { formatDuration, type Window } from "../../domain/time.ts";
import { allRows, inChunks, rowsById } from "../../zabbix/bulk.ts";
import type { Context } from "../../zabbix/context.ts";
import { HOST_NAMES, type Scope, tagFilter } from "../../zabbix/lookups.ts";
import { maintenancePeriods } from "../../zabbix/maintenance-periods.ts";
import {
  hostsByTrigger,
  overlapping,
  type ProblemPeriod,
  problemPeriods,
} from "../../zabbix/outages.ts";
import { hostTitle } from "../views.ts";
import { duration } from "../wording.ts";
import { type Availability, measureAvailability, uptimePercent } from "./model/availability.ts";

const HOSTS_PER_COUNT = 5000;
const AVAILABILITY_TAG = "scope=availability";

/** Nothing will ever close the open problem of a disabled trigger or item, so it says nothing about uptime. */
async function problemsByHost(
  context: Context,
  problems: ProblemPeriod[],
): Promise<Map<string, ProblemPeriod[]>> {
  const open = unique(
    problems.filter(({ to }) => to === undefined).map(({ objectid }) => objectid),
  );
  const [hosts, monitored] = await Promise.all([
    hostsByTrigger(context, problems),
    rowsById(context, "trigger", open, { output: ["triggerid"], monitored: true }),
  ]);
  const live = new Set(monitored.map(({ triggerid }) => triggerid));
  const counted = problems.filter(({ to, objectid }) => to !== undefined || live.has(objectid));
  if (counted.length < problems.length) {
    const stuck = plural(problems.length - counted.length, "open problem");
    context.warn(`Not counted: ${stuck} of disabled hosts, triggers or items.`);
  }
  const byHost = new Map<string, ProblemPeriod[]>();
  for (const problem of counted) {
    for (const { hostid } of hosts.get(problem.objectid) ?? [])
      byHost.getOrInsert(hostid, []).push(problem);
  }
  return byHost;
}

/** The hosts that have a trigger of these severities that is enabled, as are its items. The others could not have been down. */
async function watchedHosts(
  context: Context,
  hostids: string[],
  severities: number[],
): Promise<Set<string>> {
  const counts = await inChunks(
    context,
    "trigger counts",
    hostids,
    HOSTS_PER_COUNT,
    (chunk, lane = "counts") =>
      context.zabbix.list<{ hostid: string }>(
        "trigger",
        {
          hostids: chunk,
          monitored: true,
          filter: { priority: severities },
          countOutput: true,
          groupCount: true,
        },
        { lane },
      ),
  );
  return new Set(counts.map(({ hostid }) => hostid));
}

/** Stock templates rate a lost agent only Average, and a host without one must not pass for healthy unremarked. */
async function warnOfMilder(
  context: Context,
  scope: Scope,
  window: Window,
  minimum: number,
): Promise<void> {
  if (minimum === 0) return;
  const severities = Array.from({ length: minimum }, (_, level) => level);
  const query = {
    ...scope,
    ...overlapping(window),
    severities,
    tags: tagFilter([AVAILABILITY_TAG]),
  };
  const count = await context.optional(
    "milder problems",
    context.zabbix.count("event", query, { lane: "hosts" }),
  );
  if (count)
    context.warn(
      `Below this severity, and not counted: ${plural(count, "problem")} tagged ${AVAILABILITY_TAG}.`,
    );
}

const figures = (parts: Availability[]) => {
  const total = (field: "measured" | "down" | "outages" | "downInMaintenance"): number =>
    sum(parts.map((part) => part[field]));
  return {
    uptime_percent: uptimePercent({ measured: total("measured"), down: total("down") }),
    downtime_seconds: total("down"),
    outages: total("outages"),
    mttr_seconds: typical(
      mean,
      parts.flatMap(({ recoveries }) => recoveries),
    ),
    down_in_maintenance_seconds: total("downInMaintenance") || undefined,
  };
};

interface Terms {
  severities: number[];
  excludeMaintenance: boolean;
  /** The command for this report at the next lower severity. */
  milder?: string;
}

export async function availabilityReport(
  context: Context,
  scope: Scope,
  window: Window,
  { severities, excludeMaintenance, milder, ...paging }: Paging & Terms,
) {
  const hostQuery = { output: HOST_NAMES, selectHostGroups: ["name"] } as const;
  const listing = allRows(context, "host", { ...scope, monitored_hosts: true }, hostQuery, "hosts");
  const reading = maintenancePeriods(context, window);
  const [hosts, watched, problems, maintenances] = await Promise.all([
    listing,
    listing.then((found) =>
      watchedHosts(
        context,
        found.map(({ hostid }) => hostid),
        severities,
      ),
    ),
    problemPeriods(context, { ...scope, severities }, window).then((found) =>
      problemsByHost(context, found),
    ),
    excludeMaintenance ? reading : context.optional("the maintenance windows", reading),
    warnOfMilder(context, scope, window, Math.min(...severities)),
  ]);
  if (scope.hostids && hosts.length < scope.hostids.length)
    context.warn("Only monitored hosts are measured.");
  if (excludeMaintenance && !(await context.zabbix.seesEverything())) {
    context.incomplete(
      "Maintenance that includes a host or group that this token may not read is not excluded.",
    );
  }
  // A window with tags covers some of a host's problems, not the host.
  const { wholeHost = [], tagged } = Object.groupBy(
    maintenances?.filter(({ periods }) => periods.length > 0) ?? [],
    ({ maintenance }) => (maintenance.tags.length > 0 ? "tagged" : "wholeHost"),
  );
  if (excludeMaintenance && tagged?.some(({ covers }) => hosts.some(covers))) {
    context.warn("Maintenance that is limited by tags is not excluded.");
  }

  const measured = hosts.map((host) => {
    const own = problems.get(host.hostid);
    if (!own && !watched.has(host.hostid)) return { host };
    const periods = wholeHost
      .filter(({ covers }) => covers(host))
      .flatMap((entry) => entry.periods);
    return {
      host,
      result: measureAvailability(own ?? [], window, { periods, excluded: excludeMaintenance }),
    };
  });
  const results = measured.flatMap(({ result }) => result ?? []);
  if (results.length < hosts.length) {
    const unwatched = plural(hosts.length - results.length, "host has", "hosts have");
    context.warn(
      `${unwatched} no enabled trigger of these severities, and so no uptime.${milder === undefined ? "" : ` To count milder problems: ${milder}`}`,
    );
  }
  const { rows, page } = paginate(measured, paging, ({ host, result }) => [
    (result && uptimePercent(result)) ?? 101,
    host.host,
  ]);
  const data = {
    kind: "availability" as const,
    severities: severities.map(severityName),
    maintenance: excludeMaintenance ? "excluded" : "counted",
    summary: {
      hosts: results.length,
      hosts_with_outages: results.filter(({ outages }) => outages > 0).length,
      ...figures(results),
    },
    rows: rows.map(({ host: { host, name }, result }) => ({
      host,
      name: name === host ? undefined : name,
      uptime_percent: null,
      ...(result && figures([result])),
      longest_seconds: result?.longest || undefined,
      down_at_end: result?.isDownAtEnd || undefined,
    })),
  };
  return { data, page };
}

type Report = Awaited<ReturnType<typeof availabilityReport>>["data"];

export function availabilityView(
  { severities, maintenance, summary, rows }: Report,
  ui: Ui,
): Block[] {
  const uptime = (percent: number | null): string =>
    percent === null
      ? ui.paint("dim", "not measured")
      : ui.paint(
          percent < 99 ? "red" : percent < 99.9 ? "yellow" : "green",
          `${percent.toFixed(4)}%`,
        );
  return [
    ui.fields({
      Uptime: `${uptime(summary.uptime_percent)} over ${plural(summary.hosts, "host")}`,
      Outages:
        summary.hosts > 0 &&
        `${summary.outages} on ${plural(summary.hosts_with_outages, "host")}, ${formatDuration(summary.downtime_seconds)} in all`,
      "Mean recovery": duration(summary.mttr_seconds),
      "Down means": `an open problem of severity ${ui.severity(severities[0] ?? "")} or worse`,
      Maintenance:
        maintenance === "excluded" ? "left out of the calculation" : "counts like any other time",
    }),
    ui.table(rows, {
      Host: hostTitle,
      Uptime: (row) => uptime(row.uptime_percent),
      Down: (row) => duration(row.downtime_seconds || undefined),
      Outages: (row) => row.outages || undefined,
      MTTR: (row) => duration(row.mttr_seconds),
      Longest: (row) => duration(row.longest_seconds),
      "In maintenance": (row) => duration(row.down_in_maintenance_seconds),
      State: (row) => row.down_at_end && ui.paint("red", "down at the end"),
    }),
  ];
}
