// What a person reads before approving a plan, at a terminal or in a chat's form.
import type { Suggest } from "../core/errors.ts";
import type { Block } from "../core/ui.ts";
import { cleanDeep } from "../domain/untrusted.ts";
import { confirmation, describeNeed, type Plan, presentPlan } from "./plan.ts";
import { type Pen, planView } from "./plan-view.ts";
import type { Verdict } from "./policy.ts";
import { shownCalls } from "./storable.ts";

export interface Approval {
  /** The whole plan, with its class and its calls as the gate sees them now. */
  blocks(ui: Pen): Block[];
  /** The text that applies it. */
  confirm: string;
  expiresAt: number;
}

export function approvalOf(
  plan: Plan,
  { risk, need }: Verdict,
  suggest: Suggest,
  secrets: readonly string[],
): Approval {
  const presented = presentPlan(plan, suggest);
  const shown = { ...presented, risk, ...describeNeed(need), approve_command: undefined };
  const calls = cleanDeep(shownCalls(plan.calls ?? []), secrets);
  const lines = calls.map(({ method, params }) => `${method} ${JSON.stringify(params)}`);
  return {
    blocks: (ui) => [
      ...planView(cleanDeep(shown, secrets), ui, { isWhole: true }),
      ui.paint("dim", ui.bullets(lines, "> ")),
    ],
    confirm: cleanDeep(confirmation(plan.description)),
    expiresAt: plan.expiresAt,
  };
}
