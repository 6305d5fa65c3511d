import { some } from "../core/collections.ts";
import { MANUAL_SUPPRESSION, NO_DATA_COLLECTION } from "../domain/codes.ts";
import {
  describeSchedule,
  lastRun,
  recurs,
  type Schedule,
  scheduleState,
} from "../domain/periods.ts";
import { formatTag } from "../domain/tags.ts";
import { rfc3339 } from "../domain/time.ts";
import type { Row } from "./client/rows.ts";
import { scheduleZone, warnOfGuessedZone } from "./clock.ts";
import type { Context } from "./context.ts";
import { isWithinGroup } from "./lookups.ts";

export const MAINTENANCE_QUERY = {
  output: [
    "maintenanceid",
    "name",
    "description",
    "maintenance_type",
    "active_since",
    "active_till",
    "tags_evaltype",
  ],
  selectHosts: ["hostid", "name"],
  selectHostGroups: ["groupid", "name"],
  selectTags: ["tag", "operator", "value"],
  selectTimeperiods: [
    "timeperiod_type",
    "every",
    "month",
    "dayofweek",
    "day",
    "start_time",
    "period",
    "start_date",
  ],
} as const;

export type Maintenance = Row<typeof MAINTENANCE_QUERY> & Schedule;

export interface MaintenanceRow {
  maintenanceid: string;
  name: string;
  state: "active" | "upcoming" | "expired";
  active: boolean;
  /** The current or next occurrence; for an expired window its last, or the whole range of a recurring one. */
  from: string;
  until: string;
  /** How it recurs, if it does. */
  schedule?: string;
  hosts?: string[];
  /** Set when `hosts` holds only the first of them. */
  host_count?: number;
  groups?: string[];
  tags?: string[];
  no_data_collection?: true;
  description?: string;
}

const MAX_HOSTS_NAMED = 20;

export const readMaintenances = ({ zabbix }: Context, query: object = {}): Promise<Maintenance[]> =>
  zabbix.get("maintenance", { ...MAINTENANCE_QUERY, ...query }) as Promise<Maintenance[]>;

/** Zabbix's own `hostids` filter misses windows that reach a host through a group. */
export const covers = (
  window: Maintenance,
  host: { hostid: string; hostgroups: { name: string }[] },
): boolean =>
  window.hosts.some(({ hostid }) => hostid === host.hostid) ||
  window.hostgroups.some((parent) =>
    host.hostgroups.some(({ name }) => isWithinGroup(name, parent.name)),
  );

export function maintenanceRow(context: Context, window: Maintenance): MaintenanceRow {
  const { state, ...current } = scheduleState(
    window,
    context.now,
    recurs(window) ? scheduleZone(context) : "UTC",
  );
  const { from, to } = (state === "expired" && !recurs(window) && lastRun(window)) || current;
  if (recurs(window) && state !== "expired") warnOfGuessedZone(context, "Recurring windows");
  return {
    maintenanceid: window.maintenanceid,
    name: window.name,
    state,
    active: state === "active",
    from: rfc3339(from ?? window.active_since),
    until: rfc3339(to ?? window.active_till),
    schedule: recurs(window) ? describeSchedule(window) : undefined,
    hosts: some(window.hosts.slice(0, MAX_HOSTS_NAMED).map(({ name }) => name)),
    host_count: window.hosts.length > MAX_HOSTS_NAMED ? window.hosts.length : undefined,
    groups: some(window.hostgroups.map(({ name }) => name)),
    tags: some(window.tags.map(formatTag)),
    no_data_collection: window.maintenance_type === NO_DATA_COLLECTION || undefined,
    description: window.description || undefined,
  };
}

/** Names the window behind a host's maintenance or a problem's suppression. */
export async function maintenanceNamer(
  context: Context,
): Promise<(cause: { maintenanceid: string }) => string> {
  const windows = await context.optional(
    "the names of maintenance windows",
    context.zabbix.get("maintenance", { output: ["maintenanceid", "name"] }),
  );
  const names = new Map(windows?.map(({ maintenanceid, name }) => [maintenanceid, name]));
  names.set(MANUAL_SUPPRESSION, "manual suppression");
  return ({ maintenanceid }) =>
    names.get(maintenanceid) ?? `maintenance ${maintenanceid} (not visible)`;
}
