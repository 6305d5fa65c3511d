// Plans for a maintenance window that exists.

import { unique } from "../../core/collections.ts";
import {
  type Draft,
  type FieldChange,
  NOTHING_TO_UNDO,
  type Probe,
  pick,
  pin,
  type Target,
} from "../../domain/change.ts";
import { type Retiming, writablePeriod } from "../../domain/maintenance-window.ts";
import { describeSchedule, type TimePeriod } from "../../domain/periods.ts";
import { formatTag } from "../../domain/tags.ts";
import { rfc3339 } from "../../domain/time.ts";
import type { Context } from "../../zabbix/context.ts";
import { MAINTENANCE_QUERY, type Maintenance, readMaintenances } from "../../zabbix/maintenance.ts";
import { probe, requireAll, requireWritable } from "../../zabbix/probes.ts";
import { exactGroups } from "../../zabbix/write-targets.ts";

export const windowProbe = (name: string, query: object): Probe =>
  probe(`maintenance '${name}'`, "maintenance", { ...MAINTENANCE_QUERY, ...query });

const targetOf = ({ maintenanceid, name }: Maintenance): Target => ({
  kind: "maintenance",
  id: maintenanceid,
  name,
});

export async function findWindow(context: Context, maintenanceid: string): Promise<Maintenance> {
  const found = await readMaintenances(context, { maintenanceids: [maintenanceid] });
  const [window] = requireAll(
    "maintenance",
    "maintenanceid",
    [maintenanceid],
    found,
    "maintenance.list",
  ) as [Maintenance];
  await requireWritable(context.zabbix, "maintenance", "maintenanceid", [targetOf(window)]);
  return window;
}

const coveredBy = ({ hosts, hostgroups }: Maintenance): string[] => [
  ...hosts.map(({ name }) => name),
  ...hostgroups.map(({ name }) => `group ${name}`),
];

async function impactOf(
  { zabbix }: Context,
  windows: Maintenance[],
): Promise<Pick<Draft, "impact" | "impactCount">> {
  const groups = await exactGroups(
    zabbix,
    windows.flatMap(({ hostgroups }) => hostgroups.map(({ name }) => name)),
  );
  const named = windows.flatMap(({ hosts }) => hosts.map(({ hostid }) => hostid));
  const hosts = new Set([...named, ...groups.flatMap(({ hostids }) => hostids)]).size;
  return { impactCount: hosts, impact: { covers: unique(windows.flatMap(coveredBy)), hosts } };
}

/** Sends only the times that change; Zabbix keeps every list that is left out. */
export async function retime(
  context: Context,
  window: Maintenance,
  summary: string,
  times: Retiming,
  changes: FieldChange[],
  notes: Draft["notes"],
): Promise<Draft> {
  const { maintenanceid, name } = window;
  const update = (values: { timeperiods?: TimePeriod[] }) => ({
    method: "maintenance.update",
    params: { maintenanceid, ...values, timeperiods: values.timeperiods?.map(writablePeriod) },
  });
  const watch = windowProbe(name, { maintenanceids: [maintenanceid] });
  const isSameTime = changes.every(({ before, after }) => before === after);
  return {
    summary,
    targets: [targetOf(window)],
    ...(await impactOf(context, [window])),
    changes,
    notes,
    calls: [update(times)],
    preconditions: [pin(watch, [window])],
    undo: isSameTime
      ? NOTHING_TO_UNDO
      : { calls: [update(pick(window, Object.keys(times)))], watch: [watch] },
  };
}

export const timeChange = (field: string, before: number | string, after: number): FieldChange => ({
  field,
  before: rfc3339(before),
  after: rfc3339(after),
});

const idsOnly = (rows: object[], key: string): object[] => rows.map((row) => pick(row, [key]));

/** The parameters that would create `window` again. */
function creationOf(window: Maintenance): object {
  const hasTags = window.tags.length > 0;
  return {
    ...pick(window, ["name", "description", "maintenance_type", "active_since", "active_till"]),
    ...(window.maintenance_type === "0" && { tags_evaltype: window.tags_evaltype }),
    ...(hasTags && { tags: window.tags }),
    hosts: idsOnly(window.hosts, "hostid"),
    groups: idsOnly(window.hostgroups, "groupid"),
    timeperiods: window.timeperiods.map(writablePeriod),
  };
}

export async function planDeletion(context: Context, ids: string[]): Promise<Draft> {
  const windows = await Promise.all(ids.map((maintenanceid) => findWindow(context, maintenanceid)));
  const names = windows.map(({ name }) => name);
  const changes = windows.flatMap((window) =>
    Object.entries({
      name: window.name,
      active_since: rfc3339(window.active_since),
      active_till: rfc3339(window.active_till),
      schedule: describeSchedule(window),
      covers: coveredBy(window),
      ...(window.tags.length > 0 && { tags: window.tags.map(formatTag) }),
    }).map(([field, before]) => ({
      target: ids.length > 1 ? window.name : undefined,
      field,
      before,
      after: null,
    })),
  );
  return {
    summary: `Delete maintenance "${names.join('", "')}"`,
    targets: windows.map(targetOf),
    ...(await impactOf(context, windows)),
    changes,
    calls: [{ method: "maintenance.delete", params: ids }],
    preconditions: [pin(windowProbe(names.join(), { maintenanceids: ids }), windows)],
    undo: {
      calls: [{ method: "maintenance.create", params: windows.map(creationOf) }],
      watch: [windowProbe(names.join(), { filter: { name: names } })],
      leaves: "the window's id, which will be a new one",
    },
  };
}
