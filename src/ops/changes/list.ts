import { abridge } from "../../core/collections.ts";
import { paginate } from "../../core/paging.ts";
import { group, host, optional, paging, text } from "../../core/params.ts";
import type { OwnChange } from "../../domain/change.ts";
import { searchMatcher } from "../../domain/names.ts";
import { rfc3339 } from "../../domain/time.ts";
import { statusLabel } from "../../gate/plan-view.ts";
import type { Context } from "../../zabbix/context.ts";
import { findScope } from "../../zabbix/lookups.ts";
import { defineRead } from "../define.ts";

const textsOf = ({ summary, operation, plan_id, targets }: OwnChange): string[] => [
  summary,
  operation,
  plan_id,
  ...targets.map(({ name }) => name),
];

async function hostidsIn(context: Context, input: { host?: string; group?: string }) {
  if (input.host === undefined && input.group === undefined) return undefined;
  const scope = await findScope(context, input);
  const hosts = await context.zabbix.get("host", { output: ["hostid"], ...scope });
  return new Set(hosts.map(({ hostid }) => hostid));
}

export const changesList = defineRead({
  name: "changes.list",
  summary: "Your changes to this Zabbix, newest first, with the plan ids that undo takes",
  input: {
    host: optional(host),
    group: optional(group),
    search: optional(text("Part of the summary, operation or a target's name")),
    ...paging,
  },
  examples: { All: {}, "On a host": { host: "web1" } },
  async run(input, context) {
    const [all, hostids] = await Promise.all([context.ownChanges(), hostidsIn(context, input)]);
    const matches = searchMatcher(input.search);
    const matching = all
      .filter((change) => matches(...textsOf(change)))
      .filter((change) => !hostids || change.hostids.some((hostid) => hostids.has(hostid)));
    const { rows, page } = paginate(matching, input, ({ seq }) => [-seq]);
    const data = rows.map(({ seq: _seq, hostids: _hostids, clock, targets, ...change }) => ({
      at: rfc3339(clock),
      ...change,
      targets: abridge(targets.map(({ name }) => name)),
    }));
    return { data, page };
  },
  view: (rows, ui) => [
    ui.table(rows, {
      Time: (row) => ui.time(row.at),
      Plan: (row) => ui.paint("dim", row.plan_id),
      Status: (row) => statusLabel(ui, row.undone_by ? "undone" : row.status),
      Undo: (row) => row.undoable && "possible",
      Change: (row) => row.summary,
    }) || "No changes match.",
  ],
});
