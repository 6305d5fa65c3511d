// When a maintenance kept Zabbix from collecting a host's values.
import { NO_DATA_COLLECTION } from "../../../domain/codes.ts";
import type { Window } from "../../../domain/time.ts";
import type { Context } from "../../../zabbix/context.ts";
import { maintenancePeriods } from "../../../zabbix/maintenance-periods.ts";

export interface Pause extends Window {
  name: string;
  hostid: string;
}

export async function readPauses(
  context: Context,
  hostids: string[],
  window: Window,
): Promise<Pause[]> {
  const [maintenances, hosts] = await Promise.all([
    maintenancePeriods(context, window),
    context.zabbix.get("host", { output: ["hostid"], selectHostGroups: ["name"], hostids }),
  ]);
  return maintenances
    .filter(({ maintenance }) => maintenance.maintenance_type === NO_DATA_COLLECTION)
    .flatMap(({ maintenance: { name }, periods, covers }) =>
      hosts
        .filter(covers)
        .flatMap(({ hostid }) => periods.map((period) => ({ ...period, name, hostid }))),
    );
}
