import { paginate } from "../../core/paging.ts";
import { choice, optional, paging, text } from "../../core/params.ts";
import { rfc3339 } from "../../domain/time.ts";
import { openStore } from "../../execute/change.ts";
import { PLAN_STATUSES, presentPlan } from "../../gate/plan.ts";
import { planView, statusLabel } from "../../gate/plan-view.ts";
import { defineLocal } from "../command.ts";
import { locatePlan } from "./plan-place.ts";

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
    const store = await openStore(runtime);
    const matching = (await store.list())
      .filter((plan) => !profile || plan.profile === profile)
      .filter((plan) => !input.status || plan.status === input.status);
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
  async run(input, shell) {
    const { shownCalls } = await import("../../gate/storable.ts");
    const { plan } = await locatePlan(input.plan_id, shell);
    return {
      data: { ...presentPlan(plan, shell.ui.command), calls: plan.calls && shownCalls(plan.calls) },
    };
  },
  view: planView,
});

export const reject = defineLocal({
  name: "reject",
  summary: "Close a plan without applying it",
  ...ONE_PLAN,
  async run(input, shell) {
    const { requireOpen } = await import("../../gate/policy.ts");
    const {
      store,
      plan: { id },
    } = await locatePlan(input.plan_id, shell);
    await store.close(id, "rejected");
    const plan = await store.get(id);
    if (plan.status !== "rejected") requireOpen(plan);
    return { data: presentPlan(plan, shell.ui.command) };
  },
  view: ({ status, summary }, ui) => [`${statusLabel(ui, status)} ${summary}`],
});
