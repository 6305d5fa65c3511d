// Builds the reverse of an applied plan from what was recorded, provided that nothing has changed.
import { abridge } from "../core/collections.ts";
import { Failure } from "../core/errors.ts";
import {
  type Draft,
  inOrder,
  isReversal,
  type Reversal,
  reversed,
  type Undo,
} from "../domain/change.ts";
import type { Reader } from "../zabbix/client/reader.ts";
import type { Context } from "../zabbix/context.ts";
import { brokenPreconditions } from "../zabbix/probes.ts";
import { foresee } from "./assess.ts";
import { appliedSteps, type Plan, undoOf } from "./plan.ts";
import { withItemKeys } from "./preview/expressions.ts";
import { allIds } from "./send.ts";

const NO_SECOND_UNDO: Undo = { impossible: "it is itself an undo; plan the first change again" };

const refusal = ({ id }: Plan, reason: string): Failure =>
  new Failure("PLAN_PRECONDITION_FAILED", `plan ${id} cannot be undone: ${reason}`, {
    suggestion: (suggest) =>
      `${suggest("plans.show", { plan_id: id })} shows its values; plan any change back from those`,
  });

function requireReversal(plan: Plan): Reversal {
  const { status, outcome, undoneBy } = plan;
  const undo = undoOf(plan);
  if (status !== "applied" && appliedSteps(plan).length === 0) {
    throw refusal(plan, `its status is ${status}, not applied`);
  }
  if (!isReversal(undo)) throw refusal(plan, undo.impossible);
  if (undoneBy) throw refusal(plan, `${undoneBy} has already undone it`);
  if (outcome?.after) return undo;
  throw refusal(plan, "the state that it left could not be read, so later changes would be missed");
}

async function requireUnchanged(zabbix: Reader, plan: Plan, { settled = [] }: Reversal) {
  const [changed, pending] = await Promise.all([
    brokenPreconditions(zabbix, plan.outcome?.after ?? []),
    brokenPreconditions(zabbix, settled),
  ]);
  if (changed.length > 0) throw refusal(plan, `${abridge(changed)} changed after it was applied`);
  if (pending.length === 0) return;
  const cause = `${abridge(pending)} has not begun yet, or has changed or ended`;
  throw new Failure("PLAN_PRECONDITION_FAILED", `plan ${plan.id} cannot be undone now: ${cause}`, {
    suggestion: "if it was applied moments ago, try again in a few seconds",
    retryable: true,
  });
}

/** The applied steps, last first. */
async function stepsBack(zabbix: Reader, plan: Plan): Promise<Pick<Draft, "calls" | "steps">> {
  const reversible = appliedSteps(plan).filter(({ undo }) => isReversal(undo));
  const drafts = reversible.reverse().map(async ({ summary, calls }) => {
    if (!calls) throw refusal(plan, `the ids in '${summary}' could not be read`);
    const spelt = await withItemKeys(zabbix, calls);
    return { summary: `Undo: ${summary}`, calls: spelt, undo: NO_SECOND_UNDO };
  });
  const { calls, steps } = inOrder(await Promise.all(drafts));
  return { calls, steps };
}

async function callsBack(zabbix: Reader, plan: Plan, undo: Reversal) {
  if (plan.steps) return stepsBack(zabbix, plan);
  if (!undo.deletesCreated) return { calls: await withItemKeys(zabbix, undo.calls ?? []) };
  return { calls: [{ method: undo.deletesCreated, params: allIds(plan.outcome?.result) }] };
}

/** A plan that stopped made only some of its changes, so its steps stand for them. */
function wording(plan: Plan, undo: Reversal): Pick<Draft, "summary" | "changes" | "impactCount"> {
  const { summary, changes, impact_count } = plan.description;
  if (plan.status === "applied") {
    const back = undo.changes ?? reversed(changes);
    return { summary: `Undo: ${summary}`, changes: back, impactCount: impact_count };
  }
  const done = appliedSteps(plan);
  return {
    summary: `Undo the first ${done.length} of ${plan.steps?.length} steps of: ${summary}`,
    changes: done.map((step) => ({ field: "step", before: step.summary, after: null })),
  };
}

export async function draftUndo(context: Context, plan: Plan): Promise<Draft> {
  const { zabbix } = context;
  const { id, description, outcome } = plan;
  const undo = requireReversal(plan);
  const prepare = async () => {
    const back = await callsBack(zabbix, plan, undo);
    foresee(context, back.calls);
    return back;
  };
  const [sending] = await Promise.all([prepare(), requireUnchanged(zabbix, plan, undo)]);
  const doubtful = outcome?.steps?.some(({ status }) => /unknown|partly/.test(status));
  return {
    ...wording(plan, undo),
    ...sending,
    targets: description.targets,
    notes: [
      undo.leaves && `Not taken back: ${undo.leaves}.`,
      doubtful && "Not taken back: whatever the step at which it stopped has done.",
    ],
    preconditions: [...(outcome?.after ?? []), ...(undo.settled ?? [])],
    undo: NO_SECOND_UNDO,
    undoes: { plan_id: id, operation: description.operation },
  };
}
