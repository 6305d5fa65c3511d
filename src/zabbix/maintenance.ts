import { some } from "../core/collections.ts";
import { NO_DATA_COLLECTION } from "../domain/codes.ts";
import {
  describeSchedule,
  lastRun,
  recurs,
  type Schedule,
  scheduleState,
} from "../domain/schedules.ts";
import { formatTag, type Tag } from "../domain/tags.ts";
import { rfc3339 } from "../domain/time.ts";
import { scheduleZone, warnOfGuessedZone } from "./clock.ts";
import type { Context } from "./context.ts";
import { type Group, isWithinGroup } from "./lookups.ts";

/** Every field is asked for, so that one which is not known here can be noticed. */
export const MAINTENANCE_QUERY = {
  output: "extend",
  selectHosts: ["hostid", "name"],
  selectHostGroups: ["groupid", "name"],
  selectTags: "extend",
  selectTimeperiods: "extend",
  // Releases before 8.0 ignore these two.
  selectTriggers: ["triggerid", "description"],
  selectEventNames: ["operator", "value"],
} as const;

/** The negative ones came with 8.0. A test of an event's name uses the last two. */
export const TAG_OPERATOR = { equals: "0", differs: "1", contains: "2", lacks: "3" } as const;

export interface TextTest {
  operator: string;
  value: string;
}

export interface Maintenance
  extends Schedule,
    Record<
      "maintenanceid" | "name" | "description" | "maintenance_type" | "tags_evaltype",
      string
    > {
  hosts: { hostid: string; name: string }[];
  hostgroups: Group[];
  tags: (Tag & TextTest)[];
  triggers?: { triggerid: string; description?: string }[];
  event_names?: TextTest[];
}

export const triggeridsOf = ({ triggers = [] }: Maintenance): string[] =>
  triggers.map(({ triggerid }) => triggerid);

export const triggerNames = ({ triggers = [] }: Maintenance): string[] =>
  triggers.map(({ triggerid, description }) => description ?? triggerid);

/** Whether it suppresses every problem of the hosts that it covers, rather than only some. */
export const takesEveryProblem = ({ tags, triggers, event_names }: Maintenance): boolean =>
  tags.length === 0 && !triggers?.length && !event_names?.length;

export function describeNameTest({ operator, value }: TextTest): string {
  if (operator === TAG_OPERATOR.contains) return `contains '${value}'`;
  return operator === TAG_OPERATOR.lacks ? `lacks '${value}'` : `operator ${operator} '${value}'`;
}

export function describeTagTest(test: Tag & TextTest): string {
  const { tag, operator, value } = test;
  if (operator === TAG_OPERATOR.equals) return formatTag(test);
  if (operator === TAG_OPERATOR.differs) return `${tag}!=${value}`;
  return operator === TAG_OPERATOR.contains && value === ""
    ? tag
    : `${tag} ${describeNameTest(test)}`;
}

export interface MaintenanceRow {
  maintenanceid: string;
  name: string;
  state: "active" | "upcoming" | "expired";
  active: boolean;
  /**
   * The current or next occurrence; for an expired window its last, or the whole range of a
   * recurring one.
   */
  from: string;
  until: string;
  /** How it recurs, if it does. */
  schedule?: string;
  hosts?: string[];
  /** Set when `hosts` holds only the first of them. */
  host_count?: number;
  groups?: string[];
  triggers?: string[];
  /** These two narrow it to some problems. */
  tags?: string[];
  event_names?: string[];
  no_data_collection?: true;
  description?: string;
}

const MAX_HOSTS_NAMED = 20;

export const readMaintenances = ({ zabbix }: Context, query: object = {}): Promise<Maintenance[]> =>
  zabbix.list("maintenance", { ...MAINTENANCE_QUERY, ...query });

/** Zabbix's own `hostids` filter misses windows that reach a host through a group. */
export const covers = (
  window: Maintenance,
  host: { hostid: string; hostgroups: { name: string }[] },
): boolean =>
  window.hosts.some(({ hostid }) => hostid === host.hostid) ||
  window.hostgroups.some((parent) =>
    host.hostgroups.some(({ name }) => isWithinGroup(name, parent.name)),
  );

/** As `covers`, for many hosts. */
export function coverageTest(window: Maintenance): (host: Parameters<typeof covers>[1]) => boolean {
  const named = new Set(window.hosts.map(({ hostid }) => hostid));
  const byGroup = { ...window, hosts: [] };
  return (host) => named.has(host.hostid) || covers(byGroup, host);
}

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
    schedule:
      recurs(window) || window.timeperiods.length > 1 ? describeSchedule(window) : undefined,
    hosts: some(window.hosts.slice(0, MAX_HOSTS_NAMED).map(({ name }) => name)),
    host_count: window.hosts.length > MAX_HOSTS_NAMED ? window.hosts.length : undefined,
    groups: some(window.hostgroups.map(({ name }) => name)),
    triggers: some(triggerNames(window).slice(0, MAX_HOSTS_NAMED)),
    tags: some(window.tags.map(describeTagTest)),
    event_names: some(window.event_names?.map(describeNameTest) ?? []),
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
  return ({ maintenanceid }) =>
    names.get(maintenanceid) ?? `maintenance ${maintenanceid} (not visible)`;
}
