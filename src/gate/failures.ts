// What a caller is told of a plan that did not go through.
import { abridge } from "../core/collections.ts";
import { Failure, type Suggest } from "../core/errors.ts";
import { appliedSteps, type Outcome, type Plan, presentSteps, undoCommand } from "./plan.ts";

export const stale = ({ id }: Plan, cause: string): Failure =>
  new Failure("PLAN_PRECONDITION_FAILED", `plan ${id} is stale: ${cause}; nothing was sent`, {
    suggestion: "make a new plan, which will show the current state",
  });

export const interrupted = (): Failure =>
  new Failure("TIMEOUT", "interrupted before anything was sent; nothing was changed", {
    retryable: true,
  });

const READ_FIRST = "read the current state from Zabbix before making a new plan";

function stoppedAtStep(plan: Plan, { status, error }: Outcome, suggest: Suggest) {
  const done = appliedSteps(plan).map(({ summary }) => summary);
  const steps = presentSteps(plan) ?? [];
  const doubt = status === "unknown" ? ", which may or may not have been made" : "";
  const place = `step ${done.length + 1} of ${steps.length} (${steps[done.length]?.summary})`;
  const undo_command = undoCommand(plan, suggest);
  return {
    message: `the change stopped at ${place}${doubt}: ${error}. Done: ${abridge(done, 5)}`,
    suggestion: undo_command
      ? `take back what was done with ${undo_command}, or plan the rest again`
      : READ_FIRST,
    details: { steps, undo_command },
  };
}

/** `plan` has its outcome, and `cause` is the failure that ended it. */
export function notApplied(plan: Plan, cause: Failure | undefined, suggest: Suggest): Failure {
  const outcome = plan.outcome as Outcome;
  const { status, error } = outcome;
  const details = { plan_id: plan.id, status };
  if (status === "failed") {
    const options = { ...cause?.options, retryable: false, details };
    return new Failure(cause?.code ?? "ZABBIX_API_ERROR", `${error}`, options);
  }
  const code = cause?.code ?? "CONNECTION_FAILED";
  if (appliedSteps(plan).length > 0) {
    const { message, suggestion, details: more } = stoppedAtStep(plan, outcome, suggest);
    return new Failure(code, message, { suggestion, details: { ...details, ...more } });
  }
  const state = status === "unknown" ? "may or may not have been made" : "was made only in part";
  const message = `the change ${state}, and was not sent again: ${error}`;
  return new Failure(code, message, { suggestion: READ_FIRST, details });
}
