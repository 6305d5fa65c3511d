// Plans a window's deletion, for the named operation and for the raw call.
import { abridge, some } from "../../core/collections.ts";
import { type Draft, type FieldChange, pick, pin, type Undo } from "../../domain/change.ts";
import { NO_DATA_COLLECTION } from "../../domain/codes.ts";
import { writablePeriod } from "../../domain/maintenance-window.ts";
import { describeSchedule } from "../../domain/schedules.ts";
import { rfc3339 } from "../../domain/time.ts";
import type { Context } from "../../zabbix/context.ts";
import { describeNameTest, describeTagTest, type Maintenance } from "../../zabbix/maintenance.ts";
import { unknownFields } from "./model/unknown-fields.ts";
import { coveredBy, findWindow, impactOf, targetOf, windowProbe } from "./window.ts";

const only = (rows: object[] = [], ...fields: string[]): object[] =>
  rows.map((row) => pick(row, fields));

/** The parameters that would create `window` again. */
const creationOf = (window: Maintenance): object => ({
  ...pick(window, ["name", "description", "maintenance_type", "active_since", "active_till"]),
  tags_evaltype: window.maintenance_type === NO_DATA_COLLECTION ? undefined : window.tags_evaltype,
  tags: some(only(window.tags, "tag", "operator", "value")),
  triggers: some(only(window.triggers, "triggerid")),
  event_names: some(only(window.event_names, "operator", "value")),
  hosts: only(window.hosts, "hostid"),
  groups: only(window.hostgroups, "groupid"),
  timeperiods: window.timeperiods.map(writablePeriod),
});

function undoOf(windows: Maintenance[]): Undo {
  const unknown = windows.flatMap(unknownFields);
  if (unknown.length > 0)
    return { impossible: `it has settings that could not be made again (${abridge(unknown)})` };
  const names = windows.map(({ name }) => name);
  return {
    calls: [{ method: "maintenance.create", params: windows.map(creationOf) }],
    watch: [windowProbe(names.join(), { filter: { name: names } })],
    leaves: "the window's id, which will be a new one",
  };
}

function whatGoes(window: Maintenance, target?: string): FieldChange[] {
  const fields = {
    name: window.name,
    active_since: rfc3339(window.active_since),
    active_till: rfc3339(window.active_till),
    schedule: describeSchedule(window),
    covers: coveredBy(window),
    tags: some(window.tags.map(describeTagTest)),
    event_names: some(window.event_names?.map(describeNameTest) ?? []),
  };
  return Object.entries(fields).flatMap(([field, before]) =>
    before ? { target, field, before, after: null } : [],
  );
}

export async function deletionOf(context: Context, windows: Maintenance[]): Promise<Draft> {
  const names = windows.map(({ name }) => name);
  const maintenanceids = windows.map(({ maintenanceid }) => maintenanceid);
  return {
    summary: `Delete maintenance "${names.join('", "')}"`,
    targets: windows.map(targetOf),
    ...(await impactOf(context, windows)),
    changes: windows.flatMap((window) =>
      whatGoes(window, windows.length > 1 ? window.name : undefined),
    ),
    calls: [{ method: "maintenance.delete", params: maintenanceids }],
    preconditions: [pin(windowProbe(names.join(), { maintenanceids }), windows)],
    undo: undoOf(windows),
  };
}

export const planDeletion = async (context: Context, ids: string[]): Promise<Draft> =>
  deletionOf(context, await Promise.all(ids.map((id) => findWindow(context, { id }))));
