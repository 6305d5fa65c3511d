import type { WriteScope } from "../config/config-file.ts";
import { unique } from "../core/collections.ts";
import type { Suggest } from "../core/errors.ts";
import {
  type ApiCall,
  type Draft,
  type FieldChange,
  isReversal,
  type Precondition,
  type Step,
  type Target,
  type Undo,
  undoOfAll,
} from "../domain/change.ts";
import { rfc3339 } from "../domain/time.ts";
import { cleanText } from "../domain/untrusted.ts";
import type { Risk } from "./methods.ts";
import type { Need } from "./rule.ts";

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
export type Authority = "mcp-write" | "cli-apply" | "approve" | "chat-approve";

/** The part of a plan that people read. It is masked and cleaned before it is stored. */
export interface Description {
  operation: string;
  summary: string;
  scope: WriteScope;
  risk: Risk;
  /** Why it needs a person even while writes are on. */
  needs_person?: string;
  /** False where a person's `--apply` is enough. */
  apply_needs_confirm?: boolean;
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
  /** The Zabbix user whose token made it. */
  user?: { userid: string; username: string };
  createdAt: number;
  expiresAt: number;
  uselessAfter?: number;
  description: Description;
  /** The hosts that it reaches, by which changes are listed. */
  hostids?: string[];
  preconditions: Precondition[];
  undo: Undo;
  steps?: Step[];
}

/** What a plan needs only while it can still run. It is erased then, since it may hold a secret. */
export interface Pending {
  calls: ApiCall[];
  /** What was asked, for a caller who has no access to the state folder and must plan it again. */
  request?: { operation: string; params: Record<string, unknown> };
}

export interface StepOutcome {
  status: Outcome["status"] | "not_sent";
  /** The calls that reverse it. */
  undo?: ApiCall[];
}

export interface Outcome {
  status: "applied" | "partly_applied" | "failed" | "unknown";
  result?: unknown;
  error?: string;
  /** How the changed objects were straight afterwards. */
  after?: Precondition[];
  steps?: StepOutcome[];
}

export interface Plan extends PlanBody, Partial<Pending> {
  id: string;
  status: PlanStatus;
  authority?: Authority;
  outcome?: Outcome;
  /** The applied plan that reversed this one. */
  undoneBy?: string;
}

const MOST_NAMED = 3;

/** The text that a person types to show that they have read what the plan changes. */
export function confirmation({ targets, operation }: Description): string {
  const names = targets.map(({ name }) => name.trim());
  if (names.length > MOST_NAMED) return `${names[0]} and ${names.length - 1} more`;
  return names.join(",") || operation;
}

export function recordedNeed({ needs_person, apply_needs_confirm }: Description): Need | undefined {
  if (needs_person === undefined) return undefined;
  return { reason: needs_person, isGrave: apply_needs_confirm ?? true };
}

export const describeNeed = (need: Need | undefined) => ({
  needs_person: need?.reason,
  apply_needs_confirm: need?.isGrave,
});

export const PARAMS_FILE = "params.json";

export function approveCommand({ id, profile, url, request }: Plan, suggest: Suggest): string {
  if (!request) return suggest("approve", { plan_id: id, profile });
  const command = suggest("approve", { ...request, url });
  // An answer's text is masked and cut, which would spoil such a command.
  if (cleanText(command) === command) return command;
  return suggest("approve", { ...request, params: `@${PARAMS_FILE}`, url });
}

/** The steps that have been applied, with their outcomes. */
export const appliedSteps = ({ steps = [], outcome }: Plan): (Step & { calls?: ApiCall[] })[] =>
  steps.flatMap((step, index) => {
    const own = outcome?.steps?.[index];
    return own?.status === "applied" ? [{ ...step, calls: own.undo }] : [];
  });

/** Of a plan that stopped part of the way, only what was done has to be taken back. */
export function undoOf(plan: Plan): Undo {
  if (!plan.steps || !plan.outcome) return plan.undo;
  return undoOfAll(appliedSteps(plan).map(({ undo }) => undo));
}

export const isUndoable = (plan: Plan): boolean =>
  isReversal(undoOf(plan)) &&
  (plan.status === "planned" || (plan.outcome?.after !== undefined && !plan.undoneBy));

export const presentSteps = ({ steps, outcome }: Plan) =>
  steps?.map(({ summary }, index) => ({ summary, status: outcome?.steps?.[index]?.status }));

/** A new host has an id only once its plan has been applied. */
export function hostidsOf({ hostids = [], description, outcome }: Plan): string[] {
  const named = description.targets.flatMap(({ kind, id }) => (kind === "host" && id) || []);
  const { hostids: returned = [] } = (outcome?.result ?? {}) as { hostids?: string[] };
  return unique([...hostids, ...named, ...returned]);
}

export const undoCommand = (plan: Plan, suggest: Suggest): string | undefined =>
  plan.outcome && isUndoable(plan)
    ? suggest("undo", { plan_id: plan.id, profile: plan.profile })
    : undefined;

/** A plan as the CLI and the tools answer with it. */
export function presentPlan(plan: Plan, suggest: Suggest) {
  const { id, status, description, outcome } = plan;
  const isOpen = status === "planned";
  const undo = undoOf(plan);
  const asksForText = description.risk === "destructive" || description.needs_person;
  return {
    status,
    plan_id: id,
    ...description,
    steps: presentSteps(plan),
    profile: plan.profile,
    url: plan.url,
    zabbix_user: plan.user?.username,
    undoable: isUndoable(plan),
    undo_note: isReversal(undo) ? undo.leaves : undo.impossible,
    expires_at: isOpen || status === "expired" ? rfc3339(plan.expiresAt) : undefined,
    approve_command: isOpen ? approveCommand(plan, suggest) : undefined,
    confirm: isOpen && asksForText ? confirmation(description) : undefined,
    authorised_by: plan.authority,
    result: outcome?.result,
    error: outcome?.error,
    undo_command: undoCommand(plan, suggest),
    undone_by: plan.undoneBy,
  };
}

export type PresentedPlan = ReturnType<typeof presentPlan>;
