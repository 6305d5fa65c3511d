import { invalid } from "../../core/errors.ts";
import { paginate } from "../../core/paging.ts";
import { optional, paging, text } from "../../core/params.ts";
import { parseInstant } from "../../domain/instants.ts";
import { openStore } from "../../execute/change.ts";
import { statusLabel } from "../../gate/plan-view.ts";
import { isChange } from "../../ops/define.ts";
import { operations } from "../../ops/registry.ts";
import { defineLocal } from "../command.ts";

export const auditList = defineLocal({
  name: "audit.list",
  summary: "Changes sent from this machine, newest first",
  details:
    "Every profile's, unless --profile names one. The status 'unknown' means that no reply was recorded.",
  input: {
    since: optional(text("From this time, such as 24h or 2026-03-09")),
    until: optional(text("Up to this time")),
    operation: optional(text("An operation, or a noun such as maintenance")),
    ...paging,
  },
  examples: {
    "The last day": { since: "24h" },
    "Maintenance changes": { operation: "maintenance" },
  },
  async run(input, { runtime, ui }) {
    const names = operations.filter(isChange).map(({ name }) => name);
    const operation = input.operation?.replace(" ", ".").replaceAll("-", "_");
    if (operation && !names.some((name) => `${name}.`.startsWith(`${operation}.`)))
      throw invalid(
        `'${input.operation}' is not an operation that changes Zabbix`,
        `use one of: ${names.join(", ")}`,
      );
    const [from, to] = [input.since, input.until].map((time) =>
      time === undefined ? undefined : parseInstant(time, Math.floor(Date.now() / 1000), ui.zone),
    );
    const store = await openStore(runtime);
    const numbers = await store.auditNumbers({
      from,
      to,
      operation,
      profile: runtime.settings.profile,
    });
    const { rows, page } = paginate(numbers, input, (seq) => [-seq]);
    return { data: await store.auditEntries(rows), page };
  },
  view: (rows, ui) => [
    ui.table(rows, {
      Time: (row) => ui.time(row.at),
      Plan: (row) => ui.paint("dim", row.plan_id),
      Status: (row) => statusLabel(ui, row.status),
      By: (row) => row.authorised_by,
      User: (row) => row.zabbix_user,
      Profile: (row) => row.profile,
      Change: (row) => row.summary,
    }) || "No changes match.",
  ],
});
