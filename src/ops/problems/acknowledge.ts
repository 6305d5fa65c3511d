import { unique } from "../../core/collections.ts";
import { invalid } from "../../core/errors.ts";
import { choice, id, list, optional, text } from "../../core/params.ts";
import { parseLength } from "../../domain/maintenance-window.ts";
import { parseSeverity } from "../../domain/severity.ts";
import { defineWrite } from "../define.ts";
import { planProblemUpdate, STEP_BITS, type Step } from "./update.ts";

const STEPS = Object.keys(STEP_BITS) as Step[];

export const eventsAcknowledge = defineWrite({
  name: "events.acknowledge",
  summary: "Acknowledge, comment on, close, suppress or regrade problems",
  scope: "acknowledge",
  hint: `operations: ${STEPS.join("|")}`,
  input: {
    event: list("Event ids", id("")),
    operations: optional(list("What to do (default ack)", choice("", STEPS))),
    message: optional(text("A note to add")),
    severity: optional(text("The new severity: 0-5 or a name")),
    for: optional(text("How long to suppress (default: until it resolves)")),
  },
  positional: ["event"],
  examples: {
    "Take it on": { event: ["1207"], message: "Looking into it" },
    "Quiet for an hour": { event: ["1207", "1208"], operations: ["suppress"], for: "1h" },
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
    return planProblemUpdate(context, {
      eventids: unique(input.event),
      steps: STEPS.filter((step) => [...operations, ...implied].includes(step)),
      message,
      severity: severity === undefined ? undefined : parseSeverity(severity),
      suppressUntil: input.for ? context.now + parseLength("for", input.for) : 0,
    });
  },
});
