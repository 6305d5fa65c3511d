import { plural, uniqueBy } from "../../core/collections.ts";
import { type Paging, paginate } from "../../core/paging.ts";
import { distinctName } from "../../domain/names.ts";
import { SEVERITIES, severitiesFrom, severityName } from "../../domain/severity.ts";
import { mean, sum, typical } from "../../domain/statistics.ts";
import { lengthOf, type Window } from "../../domain/time.ts";
import { allRows } from "../../zabbix/bulk.ts";
import type { Context } from "../../zabbix/context.ts";
import { HOST_NAMES, type Scope } from "../../zabbix/lookups.ts";
import { takesEveryProblem } from "../../zabbix/maintenance.ts";
import { type GroupedHost, maintenancePeriods } from "../../zabbix/maintenance-periods.ts";
import { type Counted, hostidsOf, isLive, readCounted, type Terms } from "./counted-triggers.ts";
import { type HostDowntime, readDowntime } from "./downtime.ts";
import { type Evidence, readEvidence } from "./evidence.ts";
import { type Availability, measureAvailability, uptimePercent } from "./model/availability.ts";

const HOST_QUERY = { output: HOST_NAMES, selectHostGroups: ["name"] } as const;
const HIGH = "4";
const NO_TRIGGER = "no enabled trigger that counts";
const NO_EVIDENCE = "no sign that it was monitored then";
const DEAD_TRIGGERS = "no trigger that counts can fire";
/** Sorts after every percentage. */
const UNMEASURED = 101;

interface AvailabilityInput extends Paging {
  host?: string;
  group?: string;
  severity?: string;
  exclude_maintenance?: boolean;
}

interface Measured {
  result?: Availability;
  /** Why there is no result. */
  reason?: string;
}

function figures(parts: Availability[]) {
  const total = (field: "measured" | "down" | "outages" | "downInMaintenance"): number =>
    sum(parts.map((part) => part[field]));
  const recoveries = parts.flatMap((part) => part.recoveries);
  return {
    uptime_percent: uptimePercent({ measured: total("measured"), down: total("down") }),
    downtime_seconds: total("down"),
    outages: total("outages"),
    mttr_seconds: typical(mean, recoveries),
    down_in_maintenance_seconds: total("downInMaintenance") || undefined,
  };
}

/** For each host, when a maintenance covered all of it. One with tags covers only some problems. */
async function plannedTime(
  context: Context,
  window: Window,
  isExcluded: boolean,
): Promise<(host: GroupedHost) => Window[]> {
  const reading = maintenancePeriods(context, window);
  const all = await (isExcluded ? reading : context.optional("the maintenance windows", reading));
  if (isExcluded && !(await context.zabbix.seesEverything())) {
    context.incomplete(
      "Maintenance that includes a host or group that this token may not read is not excluded.",
    );
  }
  const inEffect = all?.filter(({ periods }) => periods.length > 0) ?? [];
  return (host) =>
    inEffect
      .filter(({ covers }) => covers(host))
      .flatMap(({ maintenance, periods }) => {
        if (takesEveryProblem(maintenance)) return periods;
        if (isExcluded) context.warn("Maintenance that is limited by tags is not excluded.");
        return [];
      });
}

/** A host with no trigger that counts has no uptime, and needs no evidence unless it had problems. */
async function neededEvidence(
  context: Context,
  hostids: string[],
  { severe, ofLoss, signs }: Counted,
  downtime: Promise<(hostid: string) => HostDowntime>,
  window: Window,
): Promise<Evidence> {
  const triggers = [...severe, ...ofLoss];
  const counted = uniqueBy(
    triggers.flatMap(({ items }) => items),
    "itemid",
  );
  const read = (ids: string[]) => readEvidence(context, new Set(ids), { signs, counted }, window);
  const triggered = new Set(triggers.filter(isLive).flatMap(hostidsOf));
  const others = hostids.filter((hostid) => !triggered.has(hostid));
  const [ofTriggered, ofOthers] = await Promise.all([
    read(hostids.filter((hostid) => triggered.has(hostid))),
    downtime.then((of) => read(others.filter((hostid) => of(hostid).problems.length > 0))),
  ]);
  return (hostid, problems) => (triggered.has(hostid) ? ofTriggered : ofOthers)(hostid, problems);
}

/** A host that could not have been down, or was not being looked at, has no uptime. */
function judge(
  { problems, triggers, faults }: HostDowntime,
  result: Availability,
  wasSeen: boolean,
): Measured {
  if (problems.length > 0) return { result };
  if (triggers === 0) return { reason: NO_TRIGGER };
  if (faults.length >= triggers) return { reason: DEAD_TRIGGERS };
  return wasSeen ? { result } : { reason: NO_EVIDENCE };
}

function downMeans({ severities, countsLoss }: Terms): string {
  const severe = `an open problem of severity ${severityName(Math.min(...severities))} or worse`;
  return countsLoss ? `${severe}, or one of any severity for a lost agent, SNMP or ping` : severe;
}

function warnOfBlindness(
  context: Context,
  input: AvailabilityInput,
  { severities }: Terms,
  measured: (Measured & Pick<HostDowntime, "faults">)[],
): void {
  const untriggered = measured.filter(({ reason }) => reason === NO_TRIGGER).length;
  const lower = SEVERITIES[Math.min(...severities) - 1];
  if (untriggered > 0) {
    const milder = { ...input, kind: "availability", severity: lower, cursor: undefined };
    const advice = lower ? ` To count milder problems: ${context.suggest("report", milder)}` : "";
    const hosts = plural(untriggered, "host has", "hosts have");
    context.warn(`${hosts} ${NO_TRIGGER}, and so no uptime.${advice}`);
  }
  const impaired = measured.filter(({ faults }) => faults.length > 0).length;
  if (impaired > 0) {
    const next = context.suggest("report", {
      kind: "health",
      host: input.host,
      group: input.group,
    });
    context.warn(`On ${plural(impaired, "host")}, a trigger that counts cannot fire: ${next}`);
  }
}

export async function availabilityReport(
  context: Context,
  scope: Scope,
  window: Window,
  input: AvailabilityInput,
) {
  const excluded = input.exclude_maintenance ?? false;
  const severities = severitiesFrom(input.severity ?? HIGH) as number[];
  const terms = { severities, countsLoss: input.severity === undefined };
  const listing = allRows(context, "host", { ...scope, monitored_hosts: true }, HOST_QUERY);
  const hostids = listing.then((hosts) => hosts.map(({ hostid }) => hostid));
  const counting = readCounted(context, scope, hostids, terms);
  const downtime = readDowntime(context, { scope, counting }, window, terms);
  const [hosts, downtimeOf, evidence, plannedFor] = await Promise.all([
    listing,
    downtime,
    Promise.all([hostids, counting]).then((found) =>
      neededEvidence(context, ...found, downtime, window),
    ),
    plannedTime(context, window, excluded),
  ]);
  if (scope.hostids && hosts.length < scope.hostids.length)
    context.warn("Only monitored hosts are measured.");

  const measured = hosts.map((host) => {
    const own = downtimeOf(host.hostid);
    const observed = evidence(host.hostid, own.problems);
    const maintenance = { periods: plannedFor(host), excluded };
    const result = measureAvailability(own.problems, window, maintenance, observed);
    const wasSeen = observed.some(({ from, to }) => from < window.to && to > window.from);
    return { host, faults: own.faults, ...judge(own, result, wasSeen) };
  });
  warnOfBlindness(context, input, terms, measured);

  const results = measured.flatMap(({ result }) => result ?? []);
  const { rows, page } = paginate(measured, input, ({ host, result }) => [
    (result && uptimePercent(result)) ?? UNMEASURED,
    host.host,
  ]);
  const data = {
    kind: "availability" as const,
    severities: severities.map(severityName),
    down_means: downMeans(terms),
    maintenance: excluded ? "excluded" : "counted",
    summary: {
      hosts: results.length,
      hosts_not_measured: hosts.length - results.length || undefined,
      hosts_with_outages: results.filter(({ outages }) => outages > 0).length,
      ...figures(results),
    },
    rows: rows.map(({ host: { host, name }, result, reason, faults: [fault] }) => ({
      host,
      name: distinctName({ host, name }),
      uptime_percent: null,
      ...(result && figures([result])),
      measured_seconds: result && result.measured < lengthOf(window) ? result.measured : undefined,
      longest_seconds: result?.longest || undefined,
      down_at_end: result?.isDownAtEnd || undefined,
      not_measured: reason,
      cannot_fire: fault?.finding,
    })),
  };
  return { data, page };
}

export type AvailabilityReport = Awaited<ReturnType<typeof availabilityReport>>["data"];
