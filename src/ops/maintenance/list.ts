import { paginate } from "../../core/paging.ts";
import { flag, host, optional, paging, text } from "../../core/params.ts";
import { findScope, searchFor } from "../../zabbix/lookups.ts";
import { covers, maintenanceRow, readMaintenances } from "../../zabbix/maintenance.ts";
import { defineRead } from "../define.ts";
import { maintenanceTable } from "../views.ts";

const STATE_ORDER = { active: 0, upcoming: 1, expired: 2 };

export const maintenanceList = defineRead({
  name: "maintenance.list",
  tool: "zabbix_maintenance_list",
  summary: "Maintenance windows, expired ones too",
  input: {
    host: optional(host),
    search: optional(text("Part of the window's name")),
    active: flag("Only windows in effect now"),
    ...paging,
  },
  examples: {
    "In effect now": { active: true },
    "Covering a host, also through its groups": { host: "web1" },
  },
  async run(input, context) {
    const { zabbix } = context;
    const [windows, hosts] = await Promise.all([
      readMaintenances(context, searchFor(input.search, "name")),
      findScope(context, input).then(
        ({ hostids }) =>
          hostids &&
          zabbix.get("host", { output: ["hostid"], selectHostGroups: ["name"], hostids }),
      ),
    ]);
    const matching = windows
      .filter((window) => hosts?.some((candidate) => covers(window, candidate)) ?? true)
      .map((window) => maintenanceRow(context, window))
      .filter((row) => row.active || !input.active);
    if (!(await zabbix.seesEverything())) {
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
