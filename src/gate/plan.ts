import type { WriteScope } from "../config/config-file.ts";
import type { Suggest } from "../core/errors.ts";
import type { ApiCall, Draft, FieldChange, Precondition, Target, Undo } from "../domain/change.ts";
import { rfc3339 } from "../domain/time.ts";
import type { Risk } from "./methods.ts";

export const PLAN_STATUSES = [
  "planned",
  "expired",
  "rejected",
  "stale",
  "applying",
  "applied",
  "partly_applied",
  "failed",
  "unknown",
] as const;

export type PlanStatus = (typeof PLAN_STATUSES)[number];
export type Authority = "mcp-write" | "cli-apply" | "approve";

/** The part of a plan that people read. It is masked and cleaned before it is stored. */
export interface Description {
  operation: string;
  summary: string;
  scope: WriteScope;
  risk: Risk;
  /** Why it needs a person even while writes are on. */
  needs_person?: string;
  targets: Target[];
  changes: FieldChange[];
  impact_count: number;
  impact?: Record<string, unknown>;
  notes?: string[];
  undoes?: Draft["undoes"];
}

/** Never changes: a plan's id is made from it. */
export interface PlanBody {
  profile: string;
  url: string;
  createdAt: number;
  expiresAt: number;
  uselessAfter?: number;
  description: Description;
  preconditions: Precondition[];
  undo: Undo;
}

export interface Outcome {
  status: "applied" | "partly_applied" | "failed" | "unknown";
  result?: unknown;
  error?: string;
  /** How the changed objects were straight afterwards. */
  after?: Precondition[];
}

export interface Plan extends PlanBody {
  id: string;
  status: PlanStatus;
  /** Kept only while the plan can still run, since a raw call may hold a secret. */
  calls?: ApiCall[];
  authority?: Authority;
  outcome?: Outcome;
  /** The applied plan that reversed this one. */
  undoneBy?: string;
}

const MOST_NAMED_BACK = 3;

/** What names a plan's target back. */
export function confirmation({ targets }: Description): string {
  if (targets.length <= MOST_NAMED_BACK) return targets.map(({ name }) => name).join(",");
  return `${targets[0]?.name} and ${targets.length - 1} more`;
}

export const approveCommand = ({ id, profile }: Plan, suggest: Suggest): string =>
  suggest("approve", { plan_id: id, profile });

/** A plan as the CLI and the tools answer with it. */
export function presentPlan(plan: Plan, suggest: Suggest) {
  const { id, status, description, undo, outcome, undoneBy } = plan;
  const isOpen = status === "planned";
  const canUndo =
    !("impossible" in undo) && (isOpen || (outcome?.after !== undefined && !undoneBy));
  return {
    status,
    plan_id: id,
    ...description,
    profile: plan.profile,
    url: plan.url,
    undoable: canUndo,
    undo_note: "impossible" in undo ? undo.impossible : undo.leaves,
    expires_at: isOpen || status === "expired" ? rfc3339(plan.expiresAt) : undefined,
    approve_command: isOpen ? approveCommand(plan, suggest) : undefined,
    confirm:
      isOpen && (description.risk === "destructive" || description.needs_person)
        ? confirmation(description)
        : undefined,
    authorised_by: plan.authority,
    result: outcome?.result,
    error: outcome?.error,
    undo_command:
      canUndo && !isOpen ? suggest("undo", { plan_id: id, profile: plan.profile }) : undefined,
    undone_by: undoneBy,
  };
}

export type PresentedPlan = ReturnType<typeof presentPlan>;
