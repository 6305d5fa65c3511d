// What the alerting model needs to know of hosts and triggers, whether a problem is real or supposed.

import { chunks, unique } from "../../../core/collections.ts";
import type { Window } from "../../../domain/time.ts";
import type { Reader } from "../../../zabbix/client/reader.ts";
import type { Context } from "../../../zabbix/context.ts";
import type { Group } from "../../../zabbix/lookups.ts";
import { covers, readMaintenances } from "../../../zabbix/maintenance.ts";
import { TYPE } from "../model/conditions.ts";
import type { Action, Host, Lineage } from "../model/model.ts";
import { stretchesOf } from "../model/schedule.ts";
import { type Outline, valuesOf } from "./rules.ts";

export const ROWS_PER_REQUEST = 4000;
export const HOST_QUERY = {
  output: ["hostid", "host", "name", "status"],
  selectHostGroups: ["groupid", "name"],
} as const;

type HostRow = { hostid: string; name: string; hostgroups: Group[] };

interface HostMaker {
  make(row: HostRow): Host;
  /** Whether any of that maintenance is limited to certain tags. */
  testsTags: boolean;
}

/** Makes the model's hosts, each with the maintenance that covers it during `range`. */
export async function hostMaker(
  context: Context,
  outline: Outline,
  range: Window,
): Promise<HostMaker> {
  const maintenanceids = outline.windows
    .filter(
      ({ active_since, active_till }) =>
        Number(active_since) <= range.to && Number(active_till) > range.from,
    )
    .map(({ maintenanceid }) => maintenanceid);
  const windows = (
    maintenanceids.length > 0 ? await readMaintenances(context, { maintenanceids }) : []
  ).map((window) => {
    const { maintenanceid, name, tags, tags_evaltype } = window;
    const common = {
      gate: "suppression" as const,
      by: `maintenance '${name}'`,
      maintenanceid,
      tags,
      tags_evaltype,
    };
    return {
      window,
      holds: stretchesOf(window, range, context.serverZone).map((run) => ({ ...run, ...common })),
    };
  });
  const idOf = new Map(outline.hostGroups.map(({ groupid, name }) => [name, groupid]));
  const withParents = ({ name }: Group): string[] =>
    name
      .split("/")
      .flatMap((_, depth, parts) => idOf.get(parts.slice(0, depth + 1).join("/")) ?? []);
  const make = (row: HostRow): Host => ({
    hostid: row.hostid,
    name: row.name,
    groupids: row.hostgroups.map(({ groupid }) => groupid).sort(),
    within: new Set(row.hostgroups.flatMap(withParents)),
    maintenance: windows.flatMap(({ window, holds }) =>
      holds.length > 0 && covers(window, row) ? holds : [],
    ),
  });
  return { make, testsTags: windows.some(({ window }) => window.tags.length > 0) };
}

/** A trigger or item, with the template's one or the prototype that it was made from. */
export interface Descendant {
  templateid: string;
  prototypeid?: string;
}

/** Follows triggers or items up through their templates, one round for each level. */
export async function readAncestry(
  zabbix: Reader,
  kind: "trigger" | "item",
  descendants: Descendant[],
): Promise<
  (descendant: Descendant) => { ids: string[]; templateids: string[]; complete: boolean }
> {
  type Ancestor = Record<`${typeof kind}id` | "templateid", string> & {
    hosts: { hostid: string }[];
  };
  const key = `${kind}id` as const;
  const ancestors = new Map<string, Ancestor>();
  async function climb(object: string, wanted: string[]): Promise<void> {
    const ids = unique(wanted).filter((id) => id !== "0" && !ancestors.has(id));
    const parts = await Promise.all(
      chunks(ids, ROWS_PER_REQUEST).map((part, index) =>
        zabbix.list<Ancestor>(
          object,
          {
            output: [key, "templateid"],
            [`${key}s`]: part,
            selectHosts: ["hostid"],
            ...(object === "item" && { webitems: true }),
          },
          { lane: index > 0 ? `${object} ${index}` : undefined },
        ),
      ),
    );
    for (const row of parts.flat()) ancestors.set(row[key], row);
    if (ids.length > 0)
      await climb(
        object,
        parts.flat().map(({ templateid }) => templateid),
      );
  }
  await Promise.all([
    climb(
      kind,
      descendants.map(({ templateid }) => templateid),
    ),
    climb(
      `${kind}prototype`,
      descendants.map(({ prototypeid = "0" }) => prototypeid),
    ),
  ]);

  return ({ templateid, prototypeid }) => {
    const found = { ids: [] as string[], templateids: [] as string[], complete: true };
    let id = prototypeid ? ancestors.get(prototypeid)?.templateid : templateid;
    for (; id && id !== "0"; id = ancestors.get(id)?.templateid) {
      found.ids.push(id);
      found.templateids.push(...(ancestors.get(id)?.hosts.map(({ hostid }) => hostid) ?? []));
    }
    return { ...found, complete: id === "0" };
  };
}

export const TRIGGER_ORIGIN = { selectTriggerDiscovery: ["parent_triggerid"] };

export interface TriggerOrigin {
  triggerid: string;
  templateid: string;
  triggerDiscovery?: { parent_triggerid?: string };
}

export const needsLineage = (actions: Action[]): boolean =>
  [TYPE.template, TYPE.trigger].some((type) => valuesOf(actions, type).length > 0);

/** Reads nothing unless one of `actions` has a template or trigger condition. */
export async function readLineages(
  zabbix: Reader,
  triggers: TriggerOrigin[],
  actions: Action[],
): Promise<(trigger: TriggerOrigin) => Lineage> {
  if (!needsLineage(actions))
    return ({ triggerid }) => ({ triggerids: [triggerid], templateids: [], complete: true });
  const descendant = ({ templateid, triggerDiscovery }: TriggerOrigin): Descendant => ({
    templateid,
    prototypeid: triggerDiscovery?.parent_triggerid,
  });
  const ancestryOf = await readAncestry(zabbix, "trigger", triggers.map(descendant));
  return (trigger) => {
    const { ids, ...rest } = ancestryOf(descendant(trigger));
    return { triggerids: [trigger.triggerid, ...ids], ...rest };
  };
}
