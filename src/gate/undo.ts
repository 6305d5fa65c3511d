import { abridge } from "../core/collections.ts";
import { Failure } from "../core/errors.ts";
import { type Draft, reversed } from "../domain/change.ts";
import type { Reader } from "../zabbix/client/reader.ts";
import { brokenPreconditions } from "../zabbix/probes.ts";
import type { Plan } from "./plan.ts";
import { createdIds } from "./send.ts";

/** Builds the reverse of an applied plan from what was recorded, provided that nothing has changed since. */
export async function draftUndo(zabbix: Reader, plan: Plan): Promise<Draft> {
  const { id, status, description, undo, outcome, undoneBy } = plan;
  const refuse = (reason: string): Failure =>
    new Failure("PLAN_PRECONDITION_FAILED", `plan ${id} cannot be undone: ${reason}`, {
      suggestion: (suggest) =>
        `${suggest("plans.show", { plan_id: id })} shows its values; plan any change back from those`,
    });
  if (status !== "applied") throw refuse(`its status is ${status}, not applied`);
  if ("impossible" in undo) throw refuse(undo.impossible);
  if (undoneBy) throw refuse(`${undoneBy} has already undone it`);
  if (!outcome?.after)
    throw refuse("the state that it left could not be read, so later changes would go unnoticed");
  const [changed, pending] = await Promise.all([
    brokenPreconditions(zabbix, outcome.after),
    brokenPreconditions(zabbix, undo.settled ?? []),
  ]);
  if (changed.length > 0) throw refuse(`${abridge(changed)} changed after it was applied`);
  if (pending.length > 0) {
    throw new Failure(
      "PLAN_PRECONDITION_FAILED",
      `plan ${id} cannot be undone now: ${abridge(pending)} has not begun yet, or has changed or ended`,
      {
        suggestion: "if it was applied moments ago, try again in a few seconds",
        retryable: true,
      },
    );
  }
  return {
    summary: `Undo: ${description.summary}`,
    targets: description.targets,
    changes: undo.changes ?? reversed(description.changes),
    impactCount: description.impact_count,
    notes: [undo.leaves && `Not taken back: ${undo.leaves}.`],
    calls: undo.deletesCreated
      ? [{ method: undo.deletesCreated, params: createdIds(outcome) }]
      : (undo.calls ?? []),
    preconditions: [...outcome.after, ...(undo.settled ?? [])],
    undo: { impossible: "it is itself an undo; plan the first change again" },
    undoes: { plan_id: id, operation: description.operation },
  };
}
