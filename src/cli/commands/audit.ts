import { invalid } from "../../core/errors.ts";
import { paginate } from "../../core/paging.ts";
import { optional, paging, period, text } from "../../core/params.ts";
import { parseEnd, parseInstant, resolveWindow } from "../../domain/instants.ts";
import type { Window } from "../../domain/time.ts";
import { openStore } from "../../execute/change.ts";
import { statusLabel } from "../../gate/plan-view.ts";
import { isChange } from "../../ops/define.ts";
import { operations } from "../../ops/registry.ts";
import { defineLocal } from "../command.ts";

function boundsOf(
  { since, until, period }: { since?: string; until?: string; period?: string },
  zone: string,
): Partial<Window> {
  const now = Math.floor(Date.now() / 1000);
  if (period) return resolveWindow({ period, from: since, to: until }, "", now, zone);
  return {
    from: since === undefined ? undefined : parseInstant(since, now, zone),
    to: until === undefined ? undefined : parseEnd(until, now, zone),
  };
}

export const auditList = defineLocal({
  name: "audit.list",
  summary: "Changes sent from this machine, newest first",
  details:
    "Every profile's, unless --profile names one. The status 'unknown' means that no reply was recorded.",
  input: {
    since: optional(text("From this time, such as 24h or 2026-03-09")),
    until: optional(text("Up to this time")),
    period,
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
    const store = await openStore(runtime);
    const numbers = await store.auditNumbers({
      ...boundsOf(input, ui.zone),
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
