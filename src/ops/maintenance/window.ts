// What the changes to an existing maintenance window share.
import { unique } from "../../core/collections.ts";
import { Failure, invalid } from "../../core/errors.ts";
import { id, optional, text } from "../../core/params.ts";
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
import type { TimePeriod } from "../../domain/schedules.ts";
import { rfc3339 } from "../../domain/time.ts";
import { foresee } from "../../gate/assess.ts";
import { foreseeGroups, hostsCoveredBy, readWindows } from "../../gate/effects/silence.ts";
import type { Context } from "../../zabbix/context.ts";
import { MAINTENANCE_QUERY, type Maintenance, triggerNames } from "../../zabbix/maintenance.ts";
import { foreseeRights, requireAll, requireWritable } from "../../zabbix/probes.ts";
import { WINDOW_FIELDS } from "./model/unknown-fields.ts";

export const WINDOW = {
  id: optional(id("The window's id, from maintenance list")),
  name: optional(text("Or its exact name")),
};

export const windowProbe = (name: string, query: object): Probe => ({
  what: `maintenance '${name}'`,
  object: "maintenance",
  query: { ...MAINTENANCE_QUERY, ...query },
  fields: WINDOW_FIELDS,
});

export const targetOf = ({ maintenanceid, name }: Maintenance): Target => ({
  kind: "maintenance",
  id: maintenanceid,
  name,
});

async function lookUp({ zabbix }: Context, { id, name }: { id?: string; name?: string }) {
  if ((id === undefined) === (name === undefined))
    throw invalid(
      "give the window's 'id' or its 'name', and not both",
      (suggest) => `${suggest("maintenance.list")} shows both`,
    );
  foreseeGroups(zabbix);
  if (id !== undefined) {
    foreseeRights(zabbix, "maintenance", "maintenanceid", [id]);
    const found = await readWindows(zabbix, { maintenanceids: [id] });
    return requireAll("maintenance", "maintenanceid", [id], found, "maintenance.list");
  }
  const found = await readWindows(zabbix, { filter: { name } });
  if (found.length > 0) return found;
  throw new Failure("NOT_FOUND", `maintenance '${name}' was not found`, {
    suggestion: (suggest) => `find its exact name with ${suggest("maintenance.list")}`,
  });
}

export async function findWindow(
  context: Context,
  reference: { id?: string; name?: string },
): Promise<Maintenance> {
  const [window] = (await lookUp(context, reference)) as [Maintenance];
  await requireWritable(context.zabbix, "maintenance", "maintenanceid", [targetOf(window)]);
  return window;
}

export const coveredBy = (window: Maintenance): string[] => [
  ...window.hosts.map(({ name }) => name),
  ...window.hostgroups.map(({ name }) => `group ${name}`),
  ...triggerNames(window).map((name) => `trigger ${name}`),
];

export async function impactOf(
  { zabbix }: Context,
  windows: Maintenance[],
): Promise<Pick<Draft, "impact" | "impactCount">> {
  const covered = await Promise.all(windows.map((window) => hostsCoveredBy(zabbix, { ...window })));
  const hosts = new Set(covered.flat()).size;
  return { impactCount: hosts, impact: { covers: unique(windows.flatMap(coveredBy)), hosts } };
}

export const timeChange = (field: string, before: number | string, after: number): FieldChange => ({
  field,
  before: rfc3339(before),
  after: rfc3339(after),
});

/** Sends only the times that change; Zabbix keeps every list that is left out. */
export async function retime(
  context: Context,
  window: Maintenance,
  times: Retiming,
  words: Pick<Draft, "summary" | "changes" | "notes">,
): Promise<Draft> {
  const { maintenanceid, name } = window;
  const update = (values: { timeperiods?: TimePeriod[] }) => ({
    method: "maintenance.update",
    params: { maintenanceid, ...values, timeperiods: values.timeperiods?.map(writablePeriod) },
  });
  const watch = windowProbe(name, { maintenanceids: [maintenanceid] });
  const isSameTime = words.changes.every(({ before, after }) => before === after);
  const calls = [update(times)];
  foresee(context, calls);
  return {
    ...words,
    ...(await impactOf(context, [window])),
    targets: [targetOf(window)],
    calls,
    preconditions: [pin(watch, [window])],
    undo: isSameTime
      ? NOTHING_TO_UNDO
      : { calls: [update(pick(window, Object.keys(times)))], watch: [watch] },
  };
}
