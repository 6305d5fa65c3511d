import { some } from "../../core/collections.ts";
import { id } from "../../core/params.ts";
import { WEEK } from "../../domain/calendar.ts";
import { type Severity, severityName } from "../../domain/severity.ts";
import { formatTag } from "../../domain/tags.ts";
import { rfc3339 } from "../../domain/time.ts";
import type { Context } from "../../zabbix/context.ts";
import { knownSubject, subjectOf } from "../../zabbix/event-subjects.ts";
import {
  describeEvent,
  type EventRow,
  findEvent,
  isOfTrigger,
  PROBLEM,
  type ProblemEvent,
} from "../../zabbix/events.ts";
import { authorNamer, operationsOf } from "../../zabbix/updates.ts";
import { defineRead } from "../define.ts";
import { problemView } from "./get-view.ts";
import { readTriggerDetails, type TriggerDetails } from "./queries/trigger.ts";

const MAX_NOTES = 20;

interface Note {
  time: string;
  user: string;
  operations: string[];
  message?: string;
  severity?: Severity;
}

/** The expression and the values are null if the trigger could not be read. */
export interface ProblemDetails
  extends EventRow,
    Partial<Omit<TriggerDetails, "expression" | "values">> {
  expression?: string | null;
  values?: TriggerDetails["values"] | null;
  tags?: string[];
  fired_last_7d?: number | null;
  notes?: Note[];
  /** The question that usually follows. */
  next?: string;
}

async function readNotes(context: Context, { acknowledges }: ProblemEvent): Promise<Note[]> {
  const newest = acknowledges
    .toSorted((a, b) => Number(b.clock) - Number(a.clock))
    .slice(0, MAX_NOTES);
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

/** Nothing for a problem that is not a trigger's. */
async function aboutTrigger(context: Context, eventid: string, finding: Promise<ProblemEvent>) {
  const lookup = finding.then((event) =>
    isOfTrigger(event) ? subjectOf(event, event.hosts) : null,
  );
  const subject = await knownSubject(context, eventid, lookup);
  if (!subject) return {};
  const firings = { objectids: [subject.triggerid], value: PROBLEM, time_from: context.now - WEEK };
  const [details, fired] = await Promise.all([
    context.optional("the trigger", readTriggerDetails(context, subject, finding)),
    context.optional("earlier firings", context.zabbix.count("event", firings)),
  ]);
  return {
    ...(details === null ? { expression: null, values: null } : details),
    fired_last_7d: fired,
    next: details ? context.suggest("metrics.changed", { event: subject.eventid }) : undefined,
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
    const finding = findEvent(context, input.event);
    const [{ tags }, row, notes, trigger] = await Promise.all([
      finding,
      finding.then((event) => describeEvent(context, event)),
      finding.then((event) => readNotes(context, event)),
      aboutTrigger(context, input.event, finding),
    ]);
    const data: ProblemDetails = {
      ...row,
      tags: some(tags.map(formatTag)),
      ...trigger,
      notes: some(notes),
    };
    return { data };
  },
  view: problemView,
});
