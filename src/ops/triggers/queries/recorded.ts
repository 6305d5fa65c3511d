// The problems that Zabbix recorded for some triggers, and for those that they depend on.
import { unique } from "../../../core/collections.ts";
import { ENABLED } from "../../../domain/codes.ts";
import { upstream } from "../../../domain/dependencies.ts";
import type { Window } from "../../../domain/time.ts";
import type { Context } from "../../../zabbix/context.ts";
import { type ProblemPeriod, problemPeriods } from "../../../zabbix/outages.ts";
import type { Trigger } from "../model/trigger.ts";

export interface Recorded {
  /** Oldest first. */
  problemsOf(trigger: Trigger): ProblemPeriod[];
  /** Those of the enabled triggers that it depends on, at any depth. */
  holdsOn(trigger: Trigger): ProblemPeriod[];
}

/** One round, and one more for each level of dependencies beyond the first. */
export async function readRecorded(
  context: Context,
  triggers: Trigger[],
  window: Window,
): Promise<Recorded> {
  const parents = new Map<string, string[]>();
  const enabled = new Set<string>();
  const periods: ProblemPeriod[][] = [];
  const seen = new Set<string>();
  let level = unique(
    triggers.flatMap(({ triggerid, dependsOn }) => [triggerid ?? [], dependsOn].flat()),
  );
  while (level.length > 0) {
    const [problems, rows] = await Promise.all([
      problemPeriods(context, { objectids: level }, window),
      context.zabbix.get("trigger", {
        output: ["triggerid", "status"],
        selectDependencies: ["triggerid"],
        triggerids: level,
      }),
    ]);
    periods.push(problems);
    for (const id of level) seen.add(id);
    for (const { triggerid, status, dependencies } of rows) {
      parents.set(
        triggerid,
        dependencies.map((parent) => parent.triggerid),
      );
      if (status === ENABLED) enabled.add(triggerid);
    }
    level = unique([...parents.values()].flat()).filter((id) => !seen.has(id));
  }
  const byTrigger = Map.groupBy(periods.flat(), ({ objectid }) => objectid);
  return {
    problemsOf: ({ triggerid = "" }) => byTrigger.get(triggerid) ?? [],
    holdsOn: ({ triggerid = "" }) =>
      upstream(triggerid, (id) => parents.get(id) ?? [])
        .filter((id) => enabled.has(id))
        .flatMap((id) => byTrigger.get(id) ?? []),
  };
}
