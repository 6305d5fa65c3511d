import { invalid } from "../core/errors.ts";
import { flag, optional, text } from "../core/params.ts";
import { change } from "../execute/change.ts";
import type { PresentedPlan } from "../gate/plan.ts";
import { planView } from "../gate/plan-view.ts";
import { type Change, isChange, type Operation } from "../ops/define.ts";
import type { Command, Local } from "./command.ts";
import { stopSignal } from "./interrupt.ts";

/** `--apply` and `--confirm` are added here, so that no tool's schema can hold them. */
const changeCommand = (operation: Change): Local => ({
  ...operation,
  kind: "local",
  input: {
    ...operation.input,
    apply: flag("Carry the change out; without it, only a plan is made"),
    confirm: optional(text("The plan's confirm text, for a change that needs a person")),
  },
  async run({ apply, confirm, ...input }, { call, system }) {
    if (operation.kind === "read-or-write" && !(await operation.writes(input)))
      return call.read((context) => operation.run(input, context));
    if (confirm !== undefined && !apply)
      throw invalid(
        "--confirm does nothing without --apply",
        "add --apply, or leave both out to see the plan",
      );
    if (!apply) return change(operation, input, call);
    const consent = { by: "cli-apply", confirm: confirm as string | undefined } as const;
    return change(operation, input, call, consent, stopSignal(system));
  },
  view: (data, ui) =>
    "plan_id" in (data as object)
      ? planView(data as PresentedPlan, ui)
      : (operation.view?.(data, ui) ?? []),
});

export const operationCommand = (operation: Operation): Command =>
  isChange(operation) ? changeCommand(operation) : operation;
