import { occurrences, recurs } from "../domain/schedules.ts";
import type { Window } from "../domain/time.ts";
import { scheduleZone, warnOfGuessedZone } from "./clock.ts";
import type { Context } from "./context.ts";
import { coverageTest, type Maintenance, readMaintenances } from "./maintenance.ts";

export interface GroupedHost {
  hostid: string;
  hostgroups: { name: string }[];
}

export interface MaintenancePeriods {
  maintenance: Maintenance;
  /** Whole, not cut to the window; none if it was not in effect then. */
  periods: Window[];
  covers(host: GroupedHost): boolean;
}

/**
 * When each maintenance was in effect during a window. Zabbix keeps no record, so this follows
 * today's definitions.
 */
export async function maintenancePeriods(
  context: Context,
  window: Window,
): Promise<MaintenancePeriods[]> {
  return (await readMaintenances(context)).map((maintenance) => {
    const periods = occurrences(maintenance, window, scheduleZone(context));
    if (periods.length > 0 && recurs(maintenance)) warnOfGuessedZone(context, "Recurring windows");
    return { maintenance, periods, covers: coverageTest(maintenance) };
  });
}
