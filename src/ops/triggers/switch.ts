import { plural, some, unique } from "../../core/collections.ts";
import { id, list, optional, text } from "../../core/params.ts";
import { pin } from "../../domain/change.ts";
import { DISABLED } from "../../domain/codes.ts";
import { foresee } from "../../gate/assess.ts";
import { surveyProblems } from "../../gate/effects/hidden-problems.ts";
import { noteOwners } from "../../gate/effects/reach.ts";
import type { Context } from "../../zabbix/context.ts";
import { foreseeRights, probe, requireAll, requireWritable } from "../../zabbix/probes.ts";
import { exactHosts } from "../../zabbix/write-targets.ts";
import { defineWrite, type Write } from "../define.ts";
import { statusFor, switching, switchingAll, VERBS, verbFor } from "../switches.ts";
import {
  matchNames,
  noSuchTrigger,
  type OneTrigger,
  requireOneWay,
  requireOnHost,
  rowLoader,
} from "./queries/search.ts";
import { readTriggerRows, type TriggerRow, triggerOf } from "./queries/triggers.ts";
import { triggerTarget } from "./views.ts";

const WATCHED = ["triggerid", "expression", "priority", "status"] as const;

async function findRows(
  context: Context,
  input: OneTrigger<string[]>,
  status: string,
): Promise<TriggerRow[]> {
  const { zabbix } = context;
  const named = requireOneWay({ ...input, id: some(input.id ?? []) });
  if ("id" in named) {
    const ids = unique(named.id);
    foresee(context, [switchingAll("trigger", ids, status)]);
    foreseeRights(zabbix, "trigger", "triggerid", ids);
    const rows = await readTriggerRows(context, ids);
    return requireAll("trigger", "triggerid", ids, rows, "triggers.list");
  }
  const { host, search } = named;
  const hosts = await exactHosts(zabbix, [host]);
  const scope = { hostids: hosts.map(({ hostid }) => hostid) };
  if (status === DISABLED) surveyProblems(zabbix, scope.hostids);
  const [{ byName }, load] = await Promise.all([
    matchNames(context, scope, search),
    rowLoader(context, scope),
  ]);
  if (byName.length === 0) throw noSuchTrigger(search, { host });
  const rows = await load(byName);
  noteOwners(zabbix, "trigger", rows);
  return rows;
}

export const triggerSwitches: Write[] = VERBS.map((verb) =>
  defineWrite({
    name: `triggers.${verb}`,
    summary: `${verbFor(statusFor(verb))} hosts' triggers`,
    scope: "configuration",
    input: {
      id: optional(list("Trigger ids, from triggers list", id(""))),
      host: optional(text("A host's exact name, or a pattern")),
      search: optional(text("Part of the triggers' names; a whole name means only that one")),
    },
    positional: ["id"],
    examples: { "By name": { host: "web1", search: "High CPU" }, "By id": { id: ["23145"] } },
    async plan(input, context) {
      const after = statusFor(verb);
      const rows = await findRows(context, input, after);
      const switches = rows.map((row) => ({
        target: triggerTarget(requireOnHost(triggerOf(row))),
        before: row.status,
        after,
      }));
      const triggerids = rows.map(({ triggerid }) => triggerid);
      const watch = probe("the trigger", "trigger", { output: WATCHED, triggerids });
      const change = switching("trigger", switches, watch);
      await requireWritable(context.zabbix, "trigger", "triggerid", change.targets);
      const subject =
        rows.length > 1 ? plural(rows.length, "trigger") : `trigger ${change.targets[0]?.name}`;
      return {
        ...change,
        summary: `${verbFor(after)} ${subject}`,
        preconditions: [pin(watch, rows)],
      };
    },
  }),
);
