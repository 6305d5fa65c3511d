import { ENVIRONMENT_PROFILE } from "../../config/config-file.ts";
import { Failure } from "../../core/errors.ts";
import { paginate } from "../../core/paging.ts";
import { choice, flag, optional, paging, text } from "../../core/params.ts";
import { ENV_PREFIX } from "../../core/product.ts";
import { maskCalls } from "../../domain/masking.ts";
import { rfc3339 } from "../../domain/time.ts";
import { cleanDeep } from "../../domain/untrusted.ts";
import { openGate, openStore } from "../../execute/change.ts";
import type { Assessment } from "../../gate/methods.ts";
import { confirmation, PLAN_STATUSES, type Plan, presentPlan } from "../../gate/plan.ts";
import { planView, statusLabel } from "../../gate/plan-view.ts";
import { defineLocal, type Shell } from "../command.ts";
import { ask } from "../prompts.ts";
import { createUi } from "../ui.ts";

const ONE_PLAN = {
  input: { plan_id: text("The plan's id", 64) },
  positional: ["plan_id" as const],
  examples: { "By id": { plan_id: "pl_0123456789ab" } },
};

export const plansList = defineLocal({
  name: "plans.list",
  summary: "Plans, newest first",
  details:
    "Every profile's, unless --profile names one. A plan that was never sent is dropped after a week.",
  input: { status: optional(choice("Only plans in this state", PLAN_STATUSES)), ...paging },
  examples: { "Waiting for approval": { status: "planned" } },
  async run(input, { runtime }) {
    const { profile } = runtime.settings;
    const matching = (await openStore(runtime))
      .list()
      .filter(
        (plan) =>
          plan.profile === (profile ?? plan.profile) &&
          plan.status === (input.status ?? plan.status),
      );
    const { rows, page } = paginate(matching, input, ({ seq }) => [-seq]);
    return {
      data: rows.map(({ seq: _seq, created, ...row }) => ({
        ...row,
        created_at: rfc3339(created),
      })),
      page,
    };
  },
  view: (rows, ui) => [
    ui.table(rows, {
      Plan: (row) => ui.paint("dim", row.plan_id),
      Status: (row) => statusLabel(ui, row.status),
      Age: (row) => ui.age(row.created_at),
      Profile: (row) => row.profile,
      Change: (row) => row.summary,
    }) || "No plans.",
  ],
});

export const plansShow = defineLocal({
  name: "plans.show",
  summary: "One plan, and what became of it",
  ...ONE_PLAN,
  async run(input, { runtime, ui }) {
    const plan = (await openStore(runtime)).get(input.plan_id);
    return {
      data: { ...presentPlan(plan, ui.command), calls: plan.calls && maskCalls(plan.calls) },
    };
  },
  view: planView,
});

/** Shows the plan, with the class and the calls as the gate sees them now. Returns the target as it was named back. */
async function askPerson(
  plan: Plan,
  { risk, person }: Assessment,
  confirm: string | undefined,
  shell: Shell,
): Promise<string | undefined> {
  const { system, call } = shell;
  const ui = createUi(system, system.stderr, shell.ui.command);
  const shown = {
    ...presentPlan(plan, ui.command),
    risk,
    needs_person: person,
    approve_command: undefined,
  };
  const calls = maskCalls(plan.calls ?? []).map(
    ({ method, params }) => `${method} ${JSON.stringify(params)}`,
  );
  const sends = ui.paint("dim", ui.bullets(cleanDeep(calls, call.secrets), "> "));
  await system.stderr.write(
    `${[...planView(cleanDeep(shown, call.secrets), ui), sends].filter(Boolean).join("\n\n")}\n\n`,
  );
  if (risk === "destructive" && confirm === undefined) {
    const message = `This is destructive. To apply it, type: ${cleanDeep(confirmation(plan.description))}`;
    return (await ask((prompts, streams) => prompts.text({ message, ...streams })))?.trim() ?? "";
  }
  if (
    await ask((prompts, streams) =>
      prompts.confirm({ message: "Apply this plan?", initialValue: false, ...streams }),
    )
  )
    return confirm;
  throw new Failure("APPROVAL_REQUIRED", "not approved; nothing was changed", {
    suggestion: (suggest) =>
      `it stays open until it expires, or until ${suggest("reject", { plan_id: plan.id })}`,
  });
}

function explainMissingVariables(plan: Plan, error: unknown): never {
  if (
    plan.profile !== ENVIRONMENT_PROFILE ||
    !(error instanceof Failure) ||
    error.code !== "NO_PROFILE"
  )
    throw error;
  throw new Failure(
    "NO_PROFILE",
    `plan ${plan.id} was made with no stored profile, and this shell lacks its connection`,
    {
      suggestion: `set ${ENV_PREFIX}URL to ${plan.url} and ${ENV_PREFIX}TOKEN to your token, and run this again`,
    },
  );
}

export const approve = defineLocal({
  name: "approve",
  prompts: true,
  summary: "Review a plan and apply it",
  details: "Works while allow_write is off. A destructive plan needs its target named back.",
  ...ONE_PLAN,
  input: {
    ...ONE_PLAN.input,
    yes: flag("Do not ask; needed where there is no terminal"),
    confirm: optional(text("A destructive plan's target, named back")),
  },
  async run(input, shell) {
    const plan = (await openStore(shell.runtime)).get(input.plan_id);
    const gate = await openGate(shell.call).catch((error) => explainMissingVariables(plan, error));
    const assessment = await gate.review(plan);
    if (!input.yes && !shell.interactive) {
      const confirm =
        assessment.risk === "destructive" ? confirmation(plan.description) : undefined;
      throw new Failure(
        "APPROVAL_REQUIRED",
        "there is no terminal to ask at; nothing was changed",
        {
          suggestion: (suggest) =>
            `run it at a terminal, or as ${suggest("approve", { plan_id: plan.id, yes: true, confirm })}`,
        },
      );
    }
    const lacksName = assessment.risk === "destructive" && input.confirm === undefined;
    const asks = shell.interactive && (!input.yes || lacksName);
    const confirm = asks ? await askPerson(plan, assessment, input.confirm, shell) : input.confirm;
    return {
      data: presentPlan(await gate.apply(plan.id, { by: "approve", confirm }), shell.ui.command),
    };
  },
  view: ({ status, summary, undo_command }, ui) => [
    `${statusLabel(ui, status)} ${summary}`,
    ui.fields({ Undo: undo_command }),
  ],
});

export const reject = defineLocal({
  name: "reject",
  summary: "Close a plan without applying it",
  ...ONE_PLAN,
  async run(input, { runtime, ui }) {
    const [store, { requireOpen }] = await Promise.all([
      openStore(runtime),
      import("../../gate/policy.ts"),
    ]);
    store.move(store.get(input.plan_id).id, "planned", "rejected");
    const plan = store.get(input.plan_id);
    if (plan.status !== "rejected") requireOpen(plan);
    return { data: presentPlan(plan, ui.command) };
  },
  view: ({ status, summary }, ui) => [`${statusLabel(ui, status)} ${summary}`],
});
