import { some, unique } from "../../core/collections.ts";
import { id } from "../../core/params.ts";
import { WEEK } from "../../domain/calendar.ts";
import { ENABLED } from "../../domain/codes.ts";
import { type MacroLookup, macrosIn, showMacros } from "../../domain/macros.ts";
import { maskKey, maskLink, maskMacro } from "../../domain/secrets.ts";
import { severityName } from "../../domain/severity.ts";
import { formatTag } from "../../domain/tags.ts";
import { rfc3339 } from "../../domain/time.ts";
import { formatValue } from "../../domain/values.ts";
import type { Context } from "../../zabbix/context.ts";
import { describeEvent, findEvent, type ProblemEvent } from "../../zabbix/events.ts";
import { itemLabel, lastReading, type Reading, storedReading } from "../../zabbix/items.ts";
import { loadMacros } from "../../zabbix/macros.ts";
import { authorNamer, operationsOf } from "../../zabbix/updates.ts";
import { defineRead } from "../define.ts";
import { problemState, timeAndAge } from "../views.ts";

const MAX_NOTES = 20;
const MAX_ITEMS = 10;

async function readNotes(context: Context, { acknowledges }: ProblemEvent) {
  const newest = acknowledges
    .toSorted((a, b) => Number(b.clock) - Number(a.clock))
    .slice(0, MAX_NOTES);
  if (newest.length === 0) return undefined;
  if (acknowledges.length > MAX_NOTES)
    context.warn(`Showing the newest ${MAX_NOTES} of ${acknowledges.length} updates.`);
  const authorOf = await authorNamer(context, newest);
  return newest.map((update) => {
    const operations = operationsOf(update);
    return {
      time: rfc3339(update.clock),
      user: authorOf(update),
      operations,
      message: update.message || undefined,
      severity: operations.includes("severity") ? severityName(update.new_severity) : undefined,
    };
  });
}

async function readThresholds(context: Context, references: string[], macros: MacroLookup) {
  const thresholds = unique(references).map((macro) => {
    const found = macros(macro);
    return {
      macro,
      value: found ? maskMacro(macro, found.value) : null,
      origin: found?.origin ?? null,
    };
  });
  const seesAll = await context.zabbix.seesEverything();
  for (const { macro, origin } of thresholds) {
    if (origin === null && seesAll) context.warn(`${macro} is not defined.`);
    else if (origin === null)
      context.incomplete(
        `${macro} is not defined where this token can read; a template may hold it.`,
      );
    else if (!origin.startsWith("host") && !seesAll)
      context.warn(`A template that this token cannot read may override ${macro}.`);
  }
  return some(thresholds);
}

async function readTrigger(context: Context, event: ProblemEvent) {
  const { zabbix } = context;
  const triggerids = [event.objectid];
  const [[trigger], items] = await Promise.all([
    zabbix.get("trigger", {
      output: ["expression", "recovery_expression", "comments", "url", "status", "manual_close"],
      // Asked for by name, `function` is silently left out.
      selectFunctions: "extend",
      triggerids,
    }),
    zabbix.get("item", {
      output: ["itemid", "hostid", "name", "key_", "units", "value_type", "lastclock", "lastvalue"],
      selectValueMap: ["mappings"],
      triggerids,
      webitems: true,
    }),
  ]);
  if (!trigger) return undefined;

  const hostName = (hostid?: string): string =>
    event.hosts.find((host) => host.hostid === hostid)?.host ?? "?";
  // Zabbix's own expansion would print text macros, which may be secrets.
  const spellOut = (expression: string): string =>
    expression.replace(/\{(\d+)\}/g, (reference, functionid) => {
      const call = trigger.functions.find((candidate) => candidate.functionid === functionid);
      const item = items.find(({ itemid }) => itemid === call?.itemid);
      if (!call || !item) return reference;
      const query = `/${hostName(item.hostid)}/${maskKey(item.key_, item.name)}`;
      return `${call.function}(${call.parameter?.replace(/\$(?=,|$)/, () => query)})`;
    });
  const [expression, recovery] = [
    spellOut(trigger.expression),
    spellOut(trigger.recovery_expression),
  ];
  const shown = items.slice(0, MAX_ITEMS);
  const hostids = event.hosts.map(({ hostid }) => hostid);
  const isShared = hostids.length > 1;
  const [macros, ownMacros, readings] = await Promise.all([
    loadMacros(zabbix, hostids, [
      expression,
      recovery,
      trigger.comments,
      ...shown.map(({ name }) => name),
    ]),
    Promise.all(
      shown.map(({ hostid, name }) =>
        isShared ? loadMacros(zabbix, [hostid], [name]) : undefined,
      ),
    ),
    Promise.all(
      shown.map((item) =>
        Promise.all([storedReading(zabbix, item, event), lastReading(zabbix, item)]),
      ),
    ),
  ]);

  const values = shown.map((item, index) => {
    const present = (reading: Reading | undefined) =>
      reading
        ? {
            value: formatValue(reading.value, item, item.valuemap.mappings ?? []),
            raw_value: reading.value,
            timestamp: rfc3339(reading.clock),
          }
        : null;
    const [fired, now] = readings[index] ?? [];
    return {
      host: isShared ? hostName(item.hostid) : undefined,
      ...itemLabel(item, ownMacros[index] ?? macros),
      when_fired: present(fired),
      now: present(now),
    };
  });
  const thresholdTexts = [
    trigger.expression,
    trigger.recovery_expression,
    ...trigger.functions.map((f) => f.parameter ?? ""),
  ];
  return {
    expression: showMacros(expression, macros),
    recovery_expression: showMacros(recovery, macros) || undefined,
    thresholds: await readThresholds(context, thresholdTexts.flatMap(macrosIn), macros),
    values,
    description: showMacros(trigger.comments, macros) || undefined,
    trigger_url: maskLink(trigger.url) || undefined,
    trigger_disabled: trigger.status !== ENABLED || undefined,
    manual_close: trigger.manual_close === "1" || undefined,
  };
}

export const problemsGet = defineRead({
  name: "problems.get",
  tool: "zabbix_problem",
  summary: "One problem, open or resolved, in detail",
  details: "Expression, thresholds, the value that fired and the value now, notes.",
  input: { event: id("Event id") },
  positional: ["event"],
  examples: { "Why this fired": { event: "48213" } },
  async run(input, context) {
    const event = await findEvent(context, input.event);
    const ofTrigger = event.source === "0";
    const firings = { objectids: [event.objectid], value: 1, time_from: context.now - WEEK };
    const [row, trigger, notes, fired] = await Promise.all([
      describeEvent(context, event),
      ofTrigger ? context.optional("the trigger", readTrigger(context, event)) : undefined,
      readNotes(context, event),
      ofTrigger
        ? context.optional("earlier firings", context.zabbix.count("event", firings))
        : undefined,
    ]);
    const unread = trigger === null ? { expression: null, values: null } : undefined;
    return {
      data: {
        ...row,
        tags: some(event.tags.map(formatTag)),
        ...trigger,
        ...unread,
        fired_last_7d: fired,
        notes,
      },
    };
  },
  view(problem, ui) {
    const reading = (found: { value: string; timestamp: string } | null): string =>
      found ? `${found.value} ${ui.paint("dim", `at ${ui.time(found.timestamp)}`)}` : "none stored";
    return [
      `${ui.severity(problem.severity)}  ${ui.paint("bold", problem.name)}`,
      ui.fields({
        Event: problem.eventid,
        Host: problem.hosts?.join(", "),
        Started: timeAndAge(ui, problem.started),
        Resolved: problem.resolved && timeAndAge(ui, problem.resolved),
        State: problemState(problem) || "open",
        Tags: problem.tags?.join(", "),
        Expression: problem.expression,
        Recovery: problem.recovery_expression,
        Trigger:
          problem.triggerid &&
          `${problem.triggerid}${problem.trigger_disabled ? " (disabled)" : ""}`,
        "Fired in 7 days": problem.fired_last_7d,
        Description: problem.description,
        Runbook: problem.trigger_url,
        Link: problem.url,
      }),
      ui.table(problem.values ?? [], {
        Host: (item) => item.host,
        Item: (item) => item.name,
        "When it fired": (item) => reading(item.when_fired),
        Now: (item) => reading(item.now),
      }),
      ui.table(problem.thresholds ?? [], {
        Threshold: (threshold) => threshold.macro,
        Value: (threshold) => threshold.value,
        From: (threshold) => threshold.origin,
      }),
      ui.table(problem.notes ?? [], {
        Updated: (note) => ui.time(note.time),
        By: (note) => note.user,
        Did: (note) => note.operations.join(", "),
        Note: (note) => note.message,
      }),
    ];
  },
});
