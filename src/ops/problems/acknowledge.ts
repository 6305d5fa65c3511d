import { plural, unique } from "../../core/collections.ts";
import { invalid } from "../../core/errors.ts";
import { choice, id, list, optional, text } from "../../core/params.ts";
import { parseLength } from "../../domain/maintenance-window.ts";
import { parseSeverity } from "../../domain/severity.ts";
import type { Context } from "../../zabbix/context.ts";
import { isAcknowledged } from "../../zabbix/problems.ts";
import { defineWrite } from "../define.ts";
import { STEPS, type Step } from "./model/steps.ts";
import { matchingProblems, type ProblemFilter } from "./queries/matching.ts";
import { planProblemUpdate } from "./update.ts";

const FILTERS = ["host", "group", "search", "tag"] as const;

async function chosenEvents(
  context: Context,
  input: ProblemFilter & { event?: string[] },
  steps: Step[],
): Promise<{ eventids: string[]; notes: (string | undefined)[] }> {
  const hasFilter = FILTERS.some((name) => input[name] !== undefined);
  if (hasFilter === (input.event !== undefined)) {
    throw invalid(
      `events.acknowledge needs either 'event' or a filter (${FILTERS.join(", ")}), and not both`,
      (suggest) => `${suggest("problems.list")} shows the event ids, and takes the same filters`,
    );
  }
  if (input.event) return { eventids: unique(input.event), notes: [] };
  const { problems, note } = await matchingProblems(context, input);
  const waiting = problems.filter((problem) => !isAcknowledged(problem));
  const chosen = steps.join() === "ack" && waiting.length > 0 ? waiting : problems;
  const taken = problems.length - chosen.length;
  const ofTaken =
    taken > 0 ? `Left out: ${plural(taken, "problem")} already acknowledged.` : undefined;
  return { eventids: chosen.map(({ eventid }) => eventid), notes: [note, ofTaken] };
}

export const eventsAcknowledge = defineWrite({
  name: "events.acknowledge",
  summary: "Acknowledge, comment on, close, suppress or regrade problems",
  scope: "acknowledge",
  hint: `event, or a filter; operations: ${STEPS.join("|")}`,
  input: {
    event: optional(list("Event ids", id(""))),
    host: optional(text("Instead: every open problem of this host, or of a pattern such as web*")),
    group: optional(text("Of this host group, with its subgroups")),
    search: optional(text("With this in its name")),
    tag: optional(list("With this tag: name, name=value or name!=value")),
    operations: optional(list("What to do (default ack)", choice("", STEPS))),
    message: optional(text("A note to add")),
    severity: optional(text("The new severity: 0-5 or a name")),
    for: optional(text("How long to suppress (default: until it resolves)")),
  },
  positional: ["event"],
  examples: {
    "Take it on": { event: ["1207"], message: "Looking into it" },
    "Quiet for an hour": { event: ["1207", "1208"], operations: ["suppress"], for: "1h" },
    "A whole storm": { group: "Databases", search: "Disk space", message: "Known" },
  },
  async plan(input, context) {
    const { operations = ["ack"], message, severity } = input;
    if (input.for && !operations.includes("suppress"))
      throw invalid(
        "'for' is the length of a suppression",
        "add 'suppress' to 'operations', or leave 'for' out",
      );
    // Zabbix drops a message or a severity that comes without its operation.
    const implied = [message !== undefined && "message", severity !== undefined && "severity"];
    const steps = STEPS.filter((step) => [...operations, ...implied].includes(step));
    const length = input.for ? parseLength("for", input.for) : undefined;
    const { eventids, notes } = await chosenEvents(context, input, steps);
    const draft = await planProblemUpdate(context, {
      eventids,
      steps,
      message,
      severity: severity === undefined ? undefined : parseSeverity(severity),
      suppressUntil: length ? context.now + length : 0,
    });
    return { ...draft, notes: [...notes, ...(draft.notes ?? [])] };
  },
});
