import { abridge } from "../../core/collections.ts";
import { flag, group, host, optional, paging, text } from "../../core/params.ts";
import type { Ui } from "../../core/ui.ts";
import { ENABLED, FIRING } from "../../domain/codes.ts";
import { severityName } from "../../domain/severity.ts";
import { timeIfSet } from "../../domain/time.ts";
import type { Break } from "../../domain/watch/facts.ts";
import { NOT_SUPPORTED } from "../../domain/watch/item-types.ts";
import type { Watch } from "../../domain/watch/watch.ts";
import type { Context } from "../../zabbix/context.ts";
import { findScope } from "../../zabbix/lookups.ts";
import { explain } from "../../zabbix/watch/explain.ts";
import { readWatch } from "../../zabbix/watch/read.ts";
import { defineRead } from "../define.ts";
import { isNews, reasonNotes } from "../gaps.ts";
import { type ListedTrigger, triggerPage, type Wanted } from "./queries/listing.ts";

const FAULTS = "why triggers cannot fire";

function stateOf(value: string, trigger: ListedTrigger | undefined): "unknown" | "problem" | "ok" {
  if (trigger?.state === NOT_SUPPORTED) return "unknown";
  return value === FIRING ? "problem" : "ok";
}

function faultOf(watch: Watch | null, triggerid: string): Break | undefined {
  const fault = watch?.ofTrigger(triggerid) ?? watch?.doubtOf(triggerid);
  return fault && fault.code !== "trigger_disabled" && isNews(fault) ? fault : undefined;
}

async function listTriggers(input: Wanted & { host?: string; group?: string }, context: Context) {
  const scope = await findScope(context, input);
  const { hostids = [] } = scope;
  const [{ rows, page, details }, ofHost] = await Promise.all([
    triggerPage(context, scope, input),
    hostids.length === 1 ? context.optional(FAULTS, readWatch(context, { hostids })) : undefined,
  ]);
  const triggerids = rows.map(({ triggerid }) => triggerid);
  const needsWatch = ofHost === undefined && rows.length > 0;
  const [byId, watch] = await Promise.all([
    details,
    needsWatch
      ? context.optional(FAULTS, readWatch(context, { triggerids }, { silence: false }))
      : (ofHost ?? null),
  ]);
  const reasons = await explain(
    context,
    triggerids.map((id) => faultOf(watch, id)),
  );
  const data = rows.map(({ triggerid, priority, value }, index) => {
    const trigger = byId.get(triggerid);
    const reason = reasons[index];
    const changed = Number(trigger?.lastchange);
    return {
      triggerid,
      name: trigger?.description ?? null,
      severity: severityName(priority),
      hosts: trigger?.hosts.map(({ name }) => name) ?? null,
      enabled: trigger ? trigger.status === ENABLED : null,
      host_disabled: trigger?.hosts.some(({ status }) => status !== ENABLED) || undefined,
      state: stateOf(value, trigger),
      since: timeIfSet(changed),
      cannot_fire: (reason && watch?.ofTrigger(triggerid) !== undefined) || undefined,
      reason: reason?.message,
      fix: reason?.fix,
    };
  });
  return { data, page };
}

type TriggerRow = Awaited<ReturnType<typeof listTriggers>>["data"][number];

function stateCell({ enabled, host_disabled, state, cannot_fire }: TriggerRow, ui: Ui): string {
  if (!enabled) return ui.paint("dim", "disabled");
  if (host_disabled) return ui.paint("dim", "host off");
  if (state === "problem") return ui.paint("red", state);
  if (cannot_fire) return ui.paint("red", "cannot fire");
  return ui.paint(state === "ok" ? "green" : "yellow", state);
}

export const triggersList = defineRead({
  name: "triggers.list",
  summary: "Hosts' triggers, firing ones first, and why any cannot fire",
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
  run: listTriggers,
  view: (rows, ui) => [
    ui.table(rows, {
      Id: (row) => ui.paint("dim", row.triggerid),
      State: (row) => stateCell(row, ui),
      For: (row) => row.since && ui.age(row.since),
      Severity: (row) => ui.severity(row.severity),
      Host: (row) => row.hosts && abridge(row.hosts),
      Trigger: (row) => row.name,
    }) || "No triggers match.",
    reasonNotes(ui, rows, ({ triggerid }) => triggerid),
  ],
});
