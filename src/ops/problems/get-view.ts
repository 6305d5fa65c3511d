import type { Block, Ui } from "../../core/ui.ts";
import { problemState, timeAndAge } from "../views.ts";
import type { ProblemDetails } from "./get.ts";
import type { ShownValue } from "./queries/trigger.ts";

const reading = (ui: Ui, found: ShownValue | null): string =>
  found ? `${found.value} ${ui.paint("dim", `at ${ui.time(found.timestamp)}`)}` : "none stored";

export function problemView(problem: ProblemDetails, ui: Ui): Block[] {
  const { triggerid, trigger_disabled } = problem;
  return [
    `${ui.severity(problem.severity)}  ${ui.paint("bold", problem.name)}`,
    ui.fields({
      Event: problem.eventid,
      Host: problem.hosts?.join(", "),
      Started: timeAndAge(ui, problem.started),
      Resolved: problem.resolved && timeAndAge(ui, problem.resolved),
      State: problemState(problem) || "open",
      "Operational data": problem.operational_data,
      Tags: problem.tags?.join(", "),
      Expression: problem.expression,
      Recovery: problem.recovery_expression,
      Trigger: trigger_disabled ? `${triggerid} (disabled)` : triggerid,
      "Fired in 7 days": problem.fired_last_7d,
      Description: problem.description,
      Runbook: problem.trigger_url,
      Link: problem.url,
    }),
    ui.table(problem.web_scenarios ?? [], {
      "Web scenario": (failure) => failure.scenario,
      "Failed at step": (failure) => `${failure.step_number} ${failure.step ?? ""}`,
      Error: (failure) => failure.error,
    }),
    ui.table(problem.values ?? [], {
      Host: (item) => item.host,
      Item: (item) => item.name,
      "When it fired": (item) => reading(ui, item.when_fired),
      Now: (item) => reading(ui, item.now),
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
    problem.next && ui.paint("dim", `What else changed then: ${problem.next}`),
  ];
}
