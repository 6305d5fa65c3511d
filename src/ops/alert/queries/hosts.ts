// Hosts as the alerting model takes them: with their groups' parents, and their maintenance.
import type { Window } from "../../../domain/time.ts";
import type { Context } from "../../../zabbix/context.ts";
import {
  coverageTest,
  type Maintenance,
  readMaintenances,
  triggeridsOf,
} from "../../../zabbix/maintenance.ts";
import type { Host, MaintenanceHold } from "../model/firing.ts";
import { stretchesOf } from "../model/schedule.ts";
import type { Outline } from "./rules.ts";

export const HOST_QUERY = {
  output: ["hostid", "host", "name", "status"],
  selectHostGroups: ["groupid"],
} as const;

export type HostRow = Record<"hostid" | "host" | "name", string> & {
  hostgroups: { groupid: string }[];
};

export interface Calendar {
  hostOf(row: HostRow): Host;
  /** The runs of the windows that name a trigger itself. */
  ofTrigger(triggerid: string): MaintenanceHold[];
}

async function windowsDuring(
  context: Context,
  { windows }: Outline,
  { from, to }: Window,
): Promise<Maintenance[]> {
  const maintenanceids = windows
    .filter((window) => Number(window.active_since) <= to && Number(window.active_till) > from)
    .map(({ maintenanceid }) => maintenanceid);
  return maintenanceids.length > 0 ? readMaintenances(context, { maintenanceids }) : [];
}

const holdsOf = (window: Maintenance, range: Window, zone?: string): MaintenanceHold[] =>
  stretchesOf(window, range, zone).map((stretch) => ({
    ...stretch,
    checkpoint: "suppression",
    by: `maintenance '${window.name}'`,
    maintenanceid: window.maintenanceid,
    tags: window.tags,
    tags_evaltype: window.tags_evaltype,
    event_names: window.event_names ?? [],
  }));

/** The maintenance that is in effect during `range`. */
export async function readCalendar(
  context: Context,
  outline: Outline,
  range: Window,
): Promise<Calendar> {
  const running = (await windowsDuring(context, outline, range))
    .map((window) => ({
      covers: coverageTest(window),
      triggerids: triggeridsOf(window),
      holds: holdsOf(window, range, context.serverZone),
    }))
    .filter(({ holds }) => holds.length > 0);
  const idOf = new Map(outline.hostGroups.map(({ groupid, name }) => [name, groupid]));
  const groups = new Map(
    outline.hostGroups.map(({ groupid, name }) => {
      const paths = name.split("/").map((_, depth, parts) => parts.slice(0, depth + 1).join("/"));
      return [groupid, { name, withParents: paths.flatMap((path) => idOf.get(path) ?? []) }];
    }),
  );
  function hostOf({ hostid, name, hostgroups }: HostRow): Host {
    const groupids = hostgroups.map(({ groupid }) => groupid).sort();
    const own = groupids.flatMap((groupid) => groups.get(groupid) ?? []);
    return {
      hostid,
      name,
      groupids,
      within: new Set(own.flatMap(({ withParents }) => withParents)),
      maintenance: running
        .filter(({ covers }) => covers({ hostid, hostgroups: own }))
        // Whether a window that also names triggers takes its hosts' other problems is not
        // documented.
        .flatMap(({ holds, triggerids }) =>
          triggerids.length > 0 ? holds.map((hold) => ({ ...hold, certain: false })) : holds,
        ),
    };
  }
  return {
    hostOf,
    ofTrigger: (triggerid) =>
      running.flatMap(({ triggerids, holds }) => (triggerids.includes(triggerid) ? holds : [])),
  };
}
