import { paginate } from "../../core/paging.ts";
import { flag, host, optional, paging, text } from "../../core/params.ts";
import type { Context } from "../../zabbix/context.ts";
import { findScope, searchFor } from "../../zabbix/lookups.ts";
import {
  coverageTest,
  type Maintenance,
  maintenanceRow,
  readMaintenances,
  triggeridsOf,
} from "../../zabbix/maintenance.ts";
import { defineRead } from "../define.ts";
import { maintenanceTable } from "../views.ts";

const STATE_ORDER = { active: 0, upcoming: 1, expired: 2 };

/** The windows that cover some hosts, or from 8.0 one of their triggers. */
async function concerning(
  context: Context,
  reading: Promise<Maintenance[]>,
  host: string,
): Promise<Maintenance[]> {
  const { zabbix } = context;
  const { hostids } = await findScope(context, { host });
  const [windows, hosts] = await Promise.all([
    reading,
    zabbix.get("host", { output: ["hostid"], selectHostGroups: ["name"], hostids }),
  ]);
  const triggerids = windows.flatMap(triggeridsOf);
  const own =
    triggerids.length > 0
      ? await zabbix.get("trigger", { output: ["triggerid"], triggerids, hostids })
      : [];
  return windows.filter(
    (window) =>
      hosts.some(coverageTest(window)) ||
      own.some(({ triggerid }) => triggeridsOf(window).includes(triggerid)),
  );
}

export const maintenanceList = defineRead({
  name: "maintenance.list",
  tool: "zabbix_maintenance_list",
  summary: "Maintenance windows, expired ones too",
  input: {
    host: optional(host),
    search: optional(text("Part of the window's name")),
    active: flag("true: only those in effect now; false: only the others"),
    ...paging,
  },
  examples: {
    "In effect now": { active: true },
    "Covering a host, also through its groups": { host: "web1" },
  },
  async run(input, context) {
    const reading = readMaintenances(context, searchFor(input.search, "name"));
    const [windows] = await Promise.all([
      input.host === undefined ? reading : concerning(context, reading, input.host),
      reading,
    ]);
    const matching = windows
      .map((window) => maintenanceRow(context, window))
      .filter((row) => input.active === undefined || row.active === input.active);
    if (!(await context.zabbix.seesEverything())) {
      context.warn(
        "Windows that include a host or group that this token may not read are not listed.",
      );
    }
    const { rows, page } = paginate(matching, input, (row) => [
      STATE_ORDER[row.state],
      -Number(row.maintenanceid),
    ]);
    return { data: rows, page };
  },
  view: (rows, ui) => [maintenanceTable(ui, rows) || "No maintenance windows match."],
});
