import { invalid } from "../../core/errors.ts";
import { id, text } from "../../core/params.ts";
import { MINUTE } from "../../domain/calendar.ts";
import {
  type Draft,
  type FieldChange,
  NOTHING_TO_UNDO,
  type Probe,
  pick,
  pin,
  type Target,
} from "../../domain/change.ts";
import {
  ceilEnd,
  describeTime,
  floorMinute,
  ONCE,
  parseLength,
  writablePeriod,
} from "../../domain/maintenance-window.ts";
import { describeSchedule, occurrences, scheduleState, type TimePeriod } from "../../domain/periods.ts";
import { formatTag } from "../../domain/tags.ts";
import { formatDuration, rfc3339 } from "../../domain/time.ts";
import { type Context, scheduleZone } from "../../zabbix/context.ts";
import { type Maintenance, QUERY, readMaintenances } from "../../zabbix/maintenance.ts";
import { probe, requireAll, requireWritable } from "../../zabbix/probes.ts";
import { defineWrite } from "../define.ts";

const WINDOW = { id: id("The window's id, from maintenance list") };
const MOST_CLOCK_DRIFT = 30;
const SETTLES = "Zabbix takes up to two minutes to act on a changed window.";

export const windowProbe = (name: string, query: object): Probe =>
  probe(`maintenance '${name}'`, "maintenance", { ...QUERY, ...query });

const targetOf = ({ maintenanceid, name }: Maintenance): Target => ({ kind: "maintenance", id: maintenanceid, name });

export const recurs = ({ timeperiods }: Maintenance): boolean =>
  timeperiods.some(({ timeperiod_type }) => timeperiod_type !== ONCE);

/** A window follows Zabbix's clock, so where ours is off, that one is "now". */
export async function zabbixNow(context: Context): Promise<number> {
  const { clockOffset = 0 } = await context.zabbix.server();
  if (Math.abs(clockOffset) <= MOST_CLOCK_DRIFT) return context.now;
  context.warn(
    `This machine's clock differs from Zabbix's by ${formatDuration(Math.abs(clockOffset))}; times follow Zabbix's.`,
  );
  return context.now + clockOffset;
}

async function findWindow(context: Context, maintenanceid: string): Promise<Maintenance> {
  const found = await readMaintenances(context, { maintenanceids: [maintenanceid] });
  const [window] = requireAll("maintenance", "maintenanceid", [maintenanceid], found, "maintenance.list") as [
    Maintenance,
  ];
  await requireWritable(context.zabbix, "maintenance", "maintenanceid", [targetOf(window)]);
  return window;
}

const coverage = (window: Maintenance): Pick<Draft, "targets" | "impact" | "impactCount"> => ({
  targets: [targetOf(window)],
  impactCount: window.hosts.length + window.hostgroups.length,
  impact: {
    covers: [...window.hosts.map(({ name }) => name), ...window.hostgroups.map(({ name }) => `group ${name}`)],
  },
});

interface Retiming {
  active_since?: number;
  active_till: number;
  timeperiods?: TimePeriod[];
}

/** Sends only the times that change; Zabbix keeps every list that is left out. */
export function retime(
  window: Maintenance,
  summary: string,
  times: Retiming,
  changes: FieldChange[],
  notes: Draft["notes"],
): Draft {
  const { maintenanceid, name } = window;
  const update = (values: { timeperiods?: TimePeriod[] }) => ({
    method: "maintenance.update",
    params: { maintenanceid, ...values, timeperiods: values.timeperiods?.map(writablePeriod) },
  });
  const watch = windowProbe(name, { maintenanceids: [maintenanceid] });
  const isSameTime = changes.every(({ before, after }) => before === after);
  return {
    summary,
    ...coverage(window),
    changes,
    notes,
    calls: [update(times)],
    preconditions: [pin(watch, [window])],
    undo: isSameTime ? NOTHING_TO_UNDO : { calls: [update(pick(window, Object.keys(times)))], watch: [watch] },
  };
}

export const timeChange = (field: string, before: number | string, after: number): FieldChange => ({
  field,
  before: rfc3339(before),
  after: rfc3339(after),
});

/** The window in force is where the active range and a period overlap, so both must reach the new end. */
export function stretchedTo(window: Maintenance, oldEnd: number, end: number): Retiming {
  const endOf = ({ start_date, period }: TimePeriod): number => Number(start_date) + Number(period);
  const last = window.timeperiods.find((period) => Number(period.start_date) < oldEnd && endOf(period) >= oldEnd);
  const stretched = (period: TimePeriod): TimePeriod => ({
    ...period,
    period: String(end - Number(period.start_date)),
  });
  return {
    active_till: Math.max(Number(window.active_till), end),
    timeperiods: window.timeperiods.map((period) =>
      period === last && endOf(period) < end ? stretched(period) : period,
    ),
  };
}

export const maintenanceExtend = defineWrite({
  name: "maintenance.extend",
  summary: "Make a maintenance window last longer",
  details: "One that has ended runs again, from now. A recurring one keeps its schedule, and recurs for longer.",
  scope: "maintenance",
  input: { ...WINDOW, by: text("How much longer, such as 1h") },
  positional: ["id"],
  examples: { "One more hour": { id: "42", by: "1h" } },
  async plan(input, context) {
    const by = parseLength("by", input.by);
    const [window, now] = await Promise.all([findWindow(context, input.id), zabbixNow(context)]);
    const { name, active_since, active_till } = window;
    if (recurs(window)) {
      const till = ceilEnd(Math.max(Number(active_till), now) + by);
      const summary = `Keep maintenance "${name}" recurring ${formatDuration(by)} longer, until ${describeTime(till, context.zone)}`;
      const note = `It still runs ${describeSchedule(window)}, and no single run gets longer. To cover more of today, create a one-time window.`;
      return retime(window, summary, { active_till: till }, [timeChange("active_till", active_till, till)], [note]);
    }
    const oldEnd = occurrences(window, { from: Number(active_since), to: Number(active_till) }, "UTC").at(-1)?.to;
    if (oldEnd === undefined) {
      throw invalid(
        `maintenance '${name}' has no period inside its active range, so it has no end to move`,
        (suggest) =>
          `create a new window, as in ${suggest("maintenance.create", { hosts: window.hosts.slice(0, 3).map((host) => host.name), for: input.by })}`,
      );
    }
    const end = ceilEnd(Math.max(oldEnd, now) + by);
    const summary = `Extend maintenance "${name}" by ${formatDuration(by)}, until ${describeTime(end, context.zone)}`;
    const notes = [oldEnd <= now && "It had ended, so the extra time counts from now."];
    return retime(window, summary, stretchedTo(window, oldEnd, end), [timeChange("until", oldEnd, end)], notes);
  },
});

export const maintenanceExpire = defineWrite({
  name: "maintenance.expire",
  summary: "End a maintenance window now, and keep its record",
  scope: "maintenance",
  input: WINDOW,
  positional: ["id"],
  examples: { "The work is done": { id: "42" } },
  async plan(input, context) {
    const [window, now] = await Promise.all([findWindow(context, input.id), zabbixNow(context)]);
    const { name, active_since, active_till } = window;
    const till = Math.min(Number(active_till), floorMinute(now));
    // A range must start before it ends.
    const since = Math.min(Number(active_since), till - MINUTE);
    const changes = [
      ...(since < Number(active_since) ? [timeChange("active_since", active_since, since)] : []),
      timeChange("active_till", active_till, till),
    ];
    const { state } = scheduleState(window, now, scheduleZone(context));
    return retime(window, `End maintenance "${name}" now`, { active_since: since, active_till: till }, changes, [
      state === "expired" ? "It has already ended." : SETTLES,
      recurs(window) && state !== "expired" && `This also ends every later run (${describeSchedule(window)}).`,
    ]);
  },
});

const idsOnly = (rows: object[], key: string): object[] => rows.map((row) => pick(row, [key]));

/** The parameters that would create `window` again. */
export function creationOf(window: Maintenance): object {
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
      ...coverage(window).impact,
      ...(window.tags.length > 0 && { tags: window.tags.map(formatTag) }),
    }).map(([field, before]) => ({ target: ids.length > 1 ? window.name : undefined, field, before, after: null })),
  );
  return {
    summary: `Delete maintenance "${names.join('", "')}"`,
    targets: windows.map(targetOf),
    impactCount: windows.reduce((sum, { hosts, hostgroups }) => sum + hosts.length + hostgroups.length, 0),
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

export const maintenanceDelete = defineWrite({
  name: "maintenance.delete",
  summary: "Delete a maintenance window",
  scope: "maintenance",
  input: WINDOW,
  positional: ["id"],
  examples: { "By id": { id: "42" } },
  plan: (input, context) => planDeletion(context, [input.id]),
});
