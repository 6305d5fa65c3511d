// Where the rules see only a trigger's severity and its host, its like need only be counted.
// Zabbix counts an estate's triggers ten times as fast as it lists them with their hosts.

import { ENABLED } from "../../../domain/codes.ts";
import { withHostNames } from "../../../domain/macros.ts";
import { SEVERITIES } from "../../../domain/severity.ts";
import type { Context } from "../../../zabbix/context.ts";

/** For each severity, how many triggers each host has. */
export type TriggerCounts = Map<number, Map<string, number>>;

export interface Census {
  counts: TriggerCounts;
  /**
   * The severities that are not in `counts`, since a trigger of several hosts would count twice.
   */
  uncounted: number[];
}

export interface Example {
  triggerid: string;
  name: string;
}

const sumOf = (counts: Iterable<number>): number => [...counts].reduce((sum, n) => sum + n, 0);

/** `matching` must select just the enabled triggers of `hostids`, from `minSeverity` up. */
export async function countTriggers(
  { zabbix }: Context,
  matching: object,
  hostids: string[],
  minSeverity = 0,
): Promise<Census> {
  const levels = [...SEVERITIES.keys()].slice(minSeverity);
  const countByHost = async (priority: number): Promise<[number, Map<string, number>]> => {
    const query = {
      countOutput: true,
      groupCount: true,
      hostids,
      filter: { status: ENABLED, priority },
    };
    const lane = `counts ${priority % 2}`;
    const rows = await zabbix.list<Record<"hostid" | "rowscount", string>>("trigger", query, {
      lane,
    });
    return [priority, new Map(rows.map(({ hostid, rowscount }) => [hostid, Number(rowscount)]))];
  };
  const [total, ...byLevel] = await Promise.all([
    zabbix.count("trigger", matching),
    ...levels.map(countByHost),
  ]);
  const counts = new Map(byLevel);
  const sums = new Map(byLevel.map(([level, byHost]) => [level, sumOf(byHost.values())]));
  if (sumOf(sums.values()) === total) return { counts, uncounted: [] };

  const totals = await Promise.all(
    levels.map((priority) => zabbix.count("trigger", { ...matching, filter: { priority } })),
  );
  const uncounted = levels.filter((level, index) => sums.get(level) !== totals[index]);
  for (const level of uncounted) counts.delete(level);
  return { counts, uncounted };
}

/**
 * One of the triggers that were only counted. `others` are the host's that were read by themselves.
 */
export async function readExample(
  { zabbix }: Context,
  host: { hostid: string; name: string },
  priority: number,
  others: string[],
): Promise<Example | undefined> {
  const rows = await zabbix.get("trigger", {
    output: ["triggerid", "description", "event_name"],
    hostids: [host.hostid],
    filter: { status: ENABLED, priority },
    sortfield: "triggerid",
    limit: others.length + 1,
  });
  const row = rows.find(({ triggerid }) => !others.includes(triggerid));
  return (
    row && {
      triggerid: row.triggerid,
      name: withHostNames(row.event_name || row.description, host),
    }
  );
}
