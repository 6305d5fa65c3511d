// Each source of a timeline gives drafts: enough to sort and count. Only those on the page are then looked into.

import { abridge, plural, unique } from "../../core/collections.ts";
import { DAY, WEEK } from "../../domain/calendar.ts";
import { flappingRuns } from "../../domain/flapping.ts";
import { type Severity, severityName } from "../../domain/severity.ts";
import { rfc3339, type Window } from "../../domain/time.ts";
import { allRows } from "../../zabbix/bulk.ts";
import type { Row } from "../../zabbix/client/rows.ts";
import type { Context } from "../../zabbix/context.ts";
import type { Scope } from "../../zabbix/lookups.ts";
import { type MaintenancePeriods, maintenancePeriods } from "../../zabbix/maintenance-periods.ts";
import { overlapping, type ProblemPeriod } from "../../zabbix/outages.ts";
import { templatesOf } from "../../zabbix/templates.ts";
import { problemUpdates, updateNames } from "../../zabbix/updates.ts";
import { type AuditRecord, readAuditLog } from "./audit.ts";
import type { FieldChange } from "./model/audit.ts";

/** In the order that entries of the same second take. */
export const KINDS = [
  "change",
  "maintenance_start",
  "problem",
  "flapping",
  "update",
  "resolved",
  "maintenance_end",
] as const;

export interface Entry {
  kind: (typeof KINDS)[number];
  /** Of the problem, the maintenance or the thing changed. */
  name: string;
  severity?: Severity;
  hosts?: string[] | null;
  eventid?: string;
  /** For a problem or a run of flapping: its last problem has not been resolved yet. */
  open?: true;
  duration_seconds?: number;
  /** The problems in a run of flapping, or the things changed by one request. */
  count?: number;
  until?: string;
  user?: string;
  operations?: string[];
  message?: string;
  action?: string;
  resource?: string;
  /** Where `count` is set, those of the first thing changed. */
  changes?: FieldChange[] | null;
}

export interface Draft {
  clock: number;
  /** Unique within its kind. */
  id: string;
  entry: Entry;
  objectid?: string;
  userid?: string;
  /** The record whose details say what was updated. */
  record?: AuditRecord;
}

const isWithin = (clock: number | undefined, { from, to }: Window): clock is number =>
  clock !== undefined && from <= clock && clock <= to;

const numbered = (id: string): string => id.padStart(20, "0");

/** `focus` is an event that keeps its own lines, even in a run of flapping. */
export function problemDrafts(problems: ProblemPeriod[], window: Window, focus?: string): Draft[] {
  const raised = problems.filter(({ from }) => from >= window.from);
  const runs = [...Map.groupBy(raised, ({ objectid }) => objectid).values()].flatMap(flappingRuns);
  const folded = new Set(runs.flat().filter(({ eventid }) => eventid !== focus));
  const draft = (
    kind: Entry["kind"],
    clock: number,
    problem: ProblemPeriod,
    more?: Partial<Entry>,
  ): Draft => {
    const { eventid, objectid, name, severity, to } = problem;
    const entry = { kind, name, severity, eventid, open: to === undefined || undefined, ...more };
    return { clock, id: numbered(eventid), objectid, entry };
  };
  const flapping = runs.map((run) => {
    const [first, last] = [run[0], run.at(-1)] as [ProblemPeriod, ProblemPeriod];
    const more = { count: run.length, until: rfc3339(last.to ?? last.from) };
    return { ...draft("flapping", first.from, last, more), id: numbered(first.eventid) };
  });
  const plain = problems.flatMap((problem) => {
    const { from, to } = problem;
    if (folded.has(problem)) return [];
    const length = { duration_seconds: to && to - from };
    return [
      ...(isWithin(from, window)
        ? [draft("problem", from, problem, to && to > window.to ? length : {})]
        : []),
      ...(isWithin(to, window) ? [draft("resolved", to, problem, length)] : []),
    ];
  });
  return [...flapping, ...plain];
}

export async function updateDrafts(
  context: Context,
  scope: Scope,
  window: Window,
): Promise<Draft[]> {
  // Updates cannot be asked for by their own time, and a note may be added after its problem has ended.
  const from = Math.max(0, window.from - (scope.hostids ? WEEK : DAY));
  const updates = await problemUpdates(context, {
    ...scope,
    ...overlapping({ from, to: window.to }),
  });
  return updates
    .filter(({ clock }) => isWithin(Number(clock), window))
    .map(
      ({
        acknowledgeid,
        clock,
        action,
        userid,
        objectid,
        eventid,
        name,
        message,
        severity,
        new_severity,
      }) => {
        const operations = updateNames(action);
        const level = severityName(operations.includes("severity") ? new_severity : severity);
        const entry: Entry = {
          kind: "update",
          name,
          severity: level,
          eventid,
          operations,
          message: message || undefined,
        };
        return { clock: Number(clock), id: numbered(acknowledgeid), objectid, userid, entry };
      },
    );
}

export const maintenanceDrafts = (windows: MaintenancePeriods[], window: Window): Draft[] =>
  windows.flatMap(({ maintenance: { maintenanceid: id, name }, periods }) =>
    periods
      .flatMap(({ from, to }): Draft[] => [
        { clock: from, id, entry: { kind: "maintenance_start", name, until: rfc3339(to) } },
        { clock: to, id, entry: { kind: "maintenance_end", name, duration_seconds: to - from } },
      ])
      .filter(({ clock }) => isWithin(clock, window)),
  );

const FEW_UPDATES = 3;
const HOST_QUERY = {
  output: ["hostid", "proxyid"],
  selectHostGroups: ["groupid", "name"],
  selectParentTemplates: ["templateid"],
} as const;

type ScopedHost = Row<typeof HOST_QUERY>;

/** The hosts of a timeline, unless it is the whole estate's, and the maintenance that they were in. */
export interface Reach {
  hosts?: ScopedHost[];
  windows: MaintenancePeriods[];
}

export async function reachOf(context: Context, scope: Scope, window: Window): Promise<Reach> {
  const [hosts, windows] = await Promise.all([
    scope.hostids || scope.groupids ? allRows(context, "host", scope, HOST_QUERY) : undefined,
    context.optional("the maintenance windows", maintenancePeriods(context, window)),
  ]);
  return { hosts, windows: windows?.filter(({ covers }) => hosts?.some(covers) ?? true) ?? [] };
}

/** The changes that reach some hosts: their own, and those of their templates, groups, proxies and maintenance. */
async function touching(
  context: Context,
  records: AuditRecord[],
  hosts: ScopedHost[],
  windows: MaintenancePeriods[],
): Promise<AuditRecord[]> {
  const templates = records.length > 0 ? await templatesOf(context.zabbix, hosts) : [];
  const owners = new Set([...hosts.map(({ hostid }) => hostid), ...templates]);
  const related: Record<string, Set<string>> = {
    host: owners,
    template: owners,
    proxy: new Set(hosts.map(({ proxyid }) => proxyid)),
    "host group": new Set(
      hosts.flatMap(({ hostgroups }) => hostgroups.map(({ groupid }) => groupid)),
    ),
    maintenance: new Set(windows.map(({ maintenance }) => maintenance.maintenanceid)),
  };
  const orphans = records.filter(
    ({ owners, action, resource }) =>
      owners?.length === 0 || (action === "deleted" && resource in related),
  ).length;
  if (orphans > 0) {
    context.warn(
      `${plural(orphans, "change")} to things since deleted cannot be traced to a host; a timeline without host, group or event lists them.`,
    );
  }
  return records.filter(
    (record) =>
      record.resource === "global macro" ||
      related[record.resource]?.has(record.resourceid) ||
      record.owners?.some(({ hostid }) => owners.has(hostid)),
  );
}

/** One line for each request, such as a template's update with all that it changed on the hosts. */
export async function changeDrafts(
  context: Context,
  window: Window,
  reach: Promise<Reach>,
): Promise<Draft[]> {
  const [all, { hosts, windows }] = await Promise.all([readAuditLog(context, window), reach]);
  const records = hosts ? await touching(context, all, hosts, windows) : all;
  const requests = Map.groupBy(
    records.toSorted((a, b) => (a.auditid < b.auditid ? -1 : 1)),
    ({ recordsetid, resource, action }) => `${recordsetid} ${resource} ${action}`,
  );
  // Updates made together may differ, so a few each keep their line.
  const lines = [...requests.values()].flatMap((together) =>
    together[0]?.action === "updated" && together.length <= FEW_UPDATES
      ? together.map((one) => [one])
      : [together],
  );
  return lines.map((together) => {
    const first = together[0] as AuditRecord;
    const { clock, auditid, user, action, resource } = first;
    const names = unique(together.map(({ name }) => name));
    const owners = unique(
      together.flatMap((record) => record.owners?.map(({ name }) => name) ?? []),
    );
    const entry: Entry = {
      kind: "change",
      user,
      action,
      resource,
      name: abridge(names),
      count: together.length > 1 ? together.length : undefined,
      hosts: owners.length > 3 ? [abridge(owners, 1)] : owners.length > 0 ? owners : undefined,
    };
    return { clock, id: auditid, entry, record: action === "updated" ? first : undefined };
  });
}
