import { normaliseUrl } from "../../config/profile.ts";
import { joined } from "../../core/collections.ts";
import type { Input } from "../../core/declaration.ts";
import { Failure, invalid } from "../../core/errors.ts";
import { flag, json, optional, text } from "../../core/params.ts";
import { cleanDeep } from "../../domain/untrusted.ts";
import { applyPlan, Passage } from "../../execute/change.ts";
import { readInput } from "../../execute/input.ts";
import { confirmation, type Plan } from "../../gate/plan.ts";
import { statusLabel } from "../../gate/plan-view.ts";
import type { Verdict } from "../../gate/policy.ts";
import { isChange } from "../../ops/define.ts";
import { operations } from "../../ops/registry.ts";
import { defineLocal, type Shell } from "../command.ts";
import { stopSignal } from "../interrupt.ts";
import { ask } from "../prompts.ts";
import { createUi } from "../ui.ts";
import { locatePlan, withConnection } from "./plan-place.ts";

const INPUT = {
  plan_id: optional(text("The plan's id", 64)),
  yes: flag("Do not ask; needed where there is no terminal"),
  confirm: optional(text("The plan's confirm text, which a destructive plan needs")),
  operation: optional(text("In place of a plan's id: plan this operation here, then approve it")),
  params: optional(json("That operation's params, as for zabbix_write")),
  url: optional(text("Refuse unless the profile is for this Zabbix")),
};

type Request = Input<typeof INPUT>;

async function show(plan: Plan, verdict: Verdict, { system, call, ui }: Shell): Promise<void> {
  const { approvalOf } = await import("../../gate/approval.ts");
  const approval = approvalOf(plan, verdict, ui.command, call.secrets);
  const blocks = approval.blocks(createUi(system, system.stderr, ui.command));
  await system.stderr.write(`${joined(blocks, "\n\n")}\n\n`);
}

/** Returns the confirm text, as far as one was given. */
async function askPerson(plan: Plan, verdict: Verdict, { yes, confirm }: Request, shell: Shell) {
  const isDestructive = verdict.risk === "destructive";
  const expected = confirmation(plan.description);
  if (!yes && !shell.interactive) {
    const again = { plan_id: plan.id, yes: true, confirm: isDestructive ? expected : undefined };
    throw new Failure("APPROVAL_REQUIRED", "there is no terminal to ask at; nothing was changed", {
      suggestion: (suggest) => `run it at a terminal, or as ${suggest("approve", again)}`,
    });
  }
  const lacksText = isDestructive && confirm === undefined;
  if (!shell.interactive || (yes && !lacksText)) return confirm;
  await show(plan, verdict, shell);
  if (lacksText) {
    const message = `This is destructive. To apply it, type: ${cleanDeep(expected)}`;
    return (await ask((prompts, streams) => prompts.text({ message, ...streams })))?.trim() ?? "";
  }
  const question = { message: "Apply this plan?", initialValue: false };
  if (await ask((prompts, streams) => prompts.confirm({ ...question, ...streams }))) return confirm;
  throw new Failure("APPROVAL_REQUIRED", "not approved; nothing was changed", {
    suggestion: (suggest) =>
      `it stays open until it expires, or until ${suggest("reject", { plan_id: plan.id })}`,
  });
}

async function requireUrl(given: string, { call }: Shell): Promise<void> {
  const url = normaliseUrl(given);
  const { profile, otherProfiles } = await call.signIn();
  if (profile.url === url) return;
  const fitting = otherProfiles?.().find((other) => other.url === url);
  const message = `this change is for ${url}, and profile '${profile.name}' is for ${profile.url}`;
  throw new Failure("PLAN_PRECONDITION_FAILED", message, {
    suggestion: fitting
      ? `add --profile ${fitting.name}`
      : "if both are addresses of the same Zabbix, leave out --url",
  });
}

/** For a plan that a team's server made, whose state folder this machine does not have. */
async function plannedAgain(request: Request, { call }: Shell): Promise<[Plan, Verdict]> {
  const changes = operations.filter(isChange);
  const operation = changes.find(({ name }) => name === request.operation);
  if (!operation) {
    const names = changes.map(({ name }) => name).join(", ");
    throw invalid(`'${request.operation}' is no change`, `use one of: ${names}`);
  }
  const input = readInput(operation, request.params);
  if (operation.kind === "read-or-write" && !(await operation.writes(input))) {
    throw invalid("this call only reads, so there is nothing to approve");
  }
  return (await Passage.open(call)).plan(operation, input);
}

async function approveReviewed(plan: Plan, verdict: Verdict, request: Request, shell: Shell) {
  const confirm = await askPerson(plan, verdict, request, shell);
  const consent = { by: "approve", confirm } as const;
  const stop = stopSignal(shell.system);
  // A person may have taken minutes to answer.
  if (shell.interactive) return applyPlan(shell.call, plan.id, consent, stop);
  return (await Passage.open(shell.call, stop)).apply(plan, verdict, consent);
}

async function approveStored(planId: string, request: Request, given: Shell) {
  const { plan, shell: located } = await locatePlan(planId, given);
  const shell = await withConnection(plan, located);
  const verdict = await (await Passage.open(shell.call)).review(plan);
  const result = await approveReviewed(plan, verdict, request, shell);
  for (const warning of shell.call.warnings) given.call.warn(warning);
  return result;
}

export const approve = defineLocal({
  name: "approve",
  prompts: true,
  summary: "Review a plan and apply it",
  details: "Works while allow_write is off. A destructive plan needs its confirm text typed.",
  input: INPUT,
  positional: ["plan_id"],
  examples: { "By id": { plan_id: "pl_0123456789ab" } },
  async run(request, shell) {
    const { plan_id, operation, url } = request;
    if ((plan_id === undefined) === (operation === undefined)) {
      throw invalid(
        "approve needs 'plan_id', or else 'operation' with 'params'",
        (suggest) => `see ${suggest("plans.list", { status: "planned" })}`,
      );
    }
    if (url) await requireUrl(url, shell);
    if (plan_id !== undefined) return approveStored(plan_id, request, shell);
    return approveReviewed(...(await plannedAgain(request, shell)), request, shell);
  },
  view: ({ status, summary, undo_command }, ui) => [
    `${statusLabel(ui, status)} ${summary}`,
    ui.fields({ Undo: undo_command }),
  ],
});
