import { booleanVariable } from "../config/environment.ts";
import type { Declaration, Result } from "../core/declaration.ts";
import { type CommandName, Failure, invalid } from "../core/errors.ts";
import { choice, json, optional, paramsOf, text } from "../core/params.ts";
import type { Call } from "../execute/call.ts";
import { change, openStore } from "../execute/change.ts";
import { readInput, signature } from "../execute/input.ts";
import { respond } from "../execute/respond.ts";
import type { Runtime } from "../execute/runtime.ts";
import { type PresentedPlan, presentPlan } from "../gate/plan.ts";
import type { Consent } from "../gate/policy.ts";
import { type Change, isChange } from "../ops/define.ts";
import { operations } from "../ops/registry.ts";
import { listingOf, type Tool } from "./listing.ts";

const MOST_ENTRIES = 50;

const changes: Change[] = operations.filter(isChange);

/** One line for each set of parameters, shared by the operations that take it. */
function catalogue(): string {
  const usage = ({ input, hint }: Change): string =>
    signature(paramsOf(input)).replaceAll(", ", ",") + (hint ? ` (${hint})` : "");
  const families = Map.groupBy(
    changes,
    (operation) => `${operation.name.split(".")[0]} ${usage(operation)}`,
  );
  const lines = [...families.values()].map((family) => {
    const names = family.map(({ name }, index) => (index === 0 ? name : name.split(".")[1]));
    return `${names.join("|")}: ${usage(family[0] as Change)}`;
  });
  return `By operation, * required:\n${lines.join("\n")}`;
}

const request = (params: string) => ({
  operation: choice(
    "",
    changes.map(({ name }) => name),
  ),
  params: optional(json(params)),
});
const examples = {
  Silence: { operation: "maintenance.create", params: { hosts: ["web1"], for: "2h" } },
};

const planCreate: Declaration = {
  name: "zabbix_plan_create",
  tool: "zabbix_plan_create",
  summary: "Plan a change without making it",
  details: "Relay approve_command verbatim to a person. Names are exact or * patterns.",
  input: request(catalogue()),
  examples,
};

const write: Declaration = {
  name: "zabbix_write",
  tool: "zabbix_write",
  summary: "Change Zabbix now, audited",
  details: "Arguments as for zabbix_plan_create. On APPROVAL_REQUIRED, relay approve_command.",
  input: request(""),
  examples,
};

const planStatus: Declaration = {
  name: "zabbix_plan_status",
  tool: "zabbix_plan_status",
  summary: "Whether a plan was applied",
  input: { plan_id: text("", 64) },
  examples: { Check: { plan_id: "pl_0123456789ab" } },
};

/** A plan for a thousand hosts need not fill a model's context; the command line prints it whole. */
function brief(plan: PresentedPlan, call: Call): Result {
  const shorten = (_key: string, value: unknown): unknown => {
    if (!Array.isArray(value) || value.length <= MOST_ENTRIES) return value;
    call.warn(`Lists show their first ${MOST_ENTRIES} entries; the change covers them all.`);
    return value.slice(0, MOST_ENTRIES);
  };
  return { data: JSON.parse(JSON.stringify(plan, shorten)) };
}

function toolOf(declaration: Declaration, work: Parameters<typeof respond>[3]): Tool {
  return {
    listing: listingOf(declaration),
    call: (raw, caller) => respond(declaration, raw, caller, work),
  };
}

const changeTool = (declaration: Declaration, consent?: Consent): Tool =>
  toolOf(declaration, async (input, call) => {
    const operation = changes.find(({ name }) => name === input.operation) as Change;
    const params = readInput(operation, input.params);
    if (operation.kind === "read-or-write" && !(await operation.writes(params)))
      throw invalid(
        "this call only reads",
        (suggest) => `use ${suggest(operation.name as CommandName, params)}`,
      );
    return brief((await change(operation, params, call, consent)).data, call);
  });

async function status(input: Record<string, unknown>, call: Call): Promise<Result> {
  const { caller } = call;
  const { name } = caller.runtime.profile();
  const plan = (await openStore(caller.runtime)).get(input.plan_id as string);
  // A server speaks for one profile, and tells nothing of another's changes.
  if (plan.profile !== name)
    throw new Failure("PLAN_NOT_FOUND", `profile '${name}' has no plan '${plan.id}'`);
  return brief(presentPlan(plan, caller.suggest), call);
}

function allowsWrites(runtime: Runtime): boolean {
  try {
    return runtime.profile().allowWrite;
  } catch (error) {
    // A server that is only being inspected lists what a default setup would.
    const isUnconfigured = error instanceof Failure && error.code === "NO_PROFILE";
    return isUnconfigured && (booleanVariable(runtime.settings.env, "ALLOW_WRITE") ?? true);
  }
}

export function changeTools(runtime: Runtime, { neverWrites = false }): Tool[] {
  const planning = [changeTool(planCreate), toolOf(planStatus, status)];
  if (neverWrites || !allowsWrites(runtime)) return planning;
  const writing = changeTool(write, { by: "mcp-write" });
  writing.listing.annotations = { readOnlyHint: false, destructiveHint: true };
  return [...planning, writing];
}
