import { abridge } from "../../core/collections.ts";
import { paginate } from "../../core/paging.ts";
import { flag, group, host, optional, paging, text } from "../../core/params.ts";
import { ENABLED } from "../../domain/codes.ts";
import { severityName } from "../../domain/severity.ts";
import { rfc3339 } from "../../domain/time.ts";
import { completeRows } from "../../zabbix/client/reader.ts";
import { findScope, searchFor } from "../../zabbix/lookups.ts";
import { defineRead } from "../define.ts";

const USUAL_ON_A_HOST = 150;
const DETAILS = {
  output: ["triggerid", "description", "status", "lastchange", "state"],
  selectHosts: ["name", "status"],
  expandDescription: true,
} as const;

export const triggersList = defineRead({
  name: "triggers.list",
  summary: "Hosts' triggers, firing ones first",
  input: {
    host: optional(host),
    group,
    search: optional(text("Part of the trigger name")),
    problems: flag("Only triggers in the problem state"),
    ...paging,
  },
  examples: {
    "Of one host": { host: "web1" },
    "Firing disk triggers": { search: "disk", problems: true },
  },
  async run(input, context) {
    const { zabbix } = context;
    const scope = await findScope(context, input);
    const where = {
      templated: false,
      ...scope,
      ...searchFor(input.search, "description"),
      filter: input.problems ? { value: 1 } : undefined,
    };
    const [all, likely] = await Promise.all([
      zabbix.get("trigger", { output: ["triggerid", "priority", "value"], ...where }),
      scope.hostids ? zabbix.get("trigger", { ...DETAILS, ...where, limit: USUAL_ON_A_HOST }) : [],
    ]);
    const { rows, page } = paginate(all, input, (row) => [
      -Number(row.value),
      -Number(row.priority),
      Number(row.triggerid),
    ]);
    const ids = rows.map(({ triggerid }) => triggerid);
    const byId = await completeRows("triggerid", ids, likely, (triggerids) =>
      zabbix.get("trigger", { ...DETAILS, triggerids }),
    );
    const data = rows.map(({ triggerid, priority, value }) => {
      const trigger = byId.get(triggerid);
      return {
        triggerid,
        name: trigger?.description ?? null,
        severity: severityName(priority),
        hosts: trigger?.hosts.map(({ name }) => name) ?? null,
        enabled: trigger ? trigger.status === ENABLED : null,
        host_disabled: trigger?.hosts.some(({ status }) => status !== ENABLED) || undefined,
        state: trigger?.state === "1" ? "unknown" : value === "1" ? "problem" : "ok",
        since: Number(trigger?.lastchange) ? rfc3339(Number(trigger?.lastchange)) : undefined,
      };
    });
    return { data, page };
  },
  view: (rows, ui) => [
    ui.table(rows, {
      Id: (row) => ui.paint("dim", row.triggerid),
      State: (row) =>
        row.enabled && !row.host_disabled
          ? ui.paint(row.state === "ok" ? "green" : "red", row.state)
          : ui.paint("dim", row.enabled ? "host off" : "disabled"),
      For: (row) => row.since && ui.age(row.since),
      Severity: (row) => ui.severity(row.severity),
      Host: (row) => row.hosts && abridge(row.hosts),
      Trigger: (row) => row.name,
    }) || "No triggers match.",
  ],
});
