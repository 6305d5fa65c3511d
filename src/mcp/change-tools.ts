import { booleanVariable } from "../config/environment.ts";
import { joined } from "../core/collections.ts";
import type { Declaration, Result } from "../core/declaration.ts";
import { type CommandName, Failure, invalid } from "../core/errors.ts";
import { choice, json, optional, paramsOf, text } from "../core/params.ts";
import type { Call } from "../execute/call.ts";
import { change, findPlan } from "../execute/change.ts";
import { readInput } from "../execute/input.ts";
import { respond } from "../execute/respond.ts";
import type { Runtime } from "../execute/runtime.ts";
import type { PresentedPlan } from "../gate/plan.ts";
import type { Consent } from "../gate/policy.ts";
import { type Change, isChange } from "../ops/define.ts";
import { operations } from "../ops/registry.ts";
import { approveInChat } from "./chat-approval.ts";
import { listingOf, type Tool, type ToolCaller } from "./listing.ts";

const MOST_ENTRIES = 50;

const changes: Change[] = operations.filter(isChange);

/** An example, then the other parameters. An operation that also reads lists its reads first. */
function usage({ kind, input, examples, hint }: Change): string {
  const example = Object.values(examples).at(kind === "write" ? 0 : -1) ?? {};
  const others = paramsOf(input)
    .filter(({ name }) => !(name in example))
    .map(({ name, schema, required }) => name + (schema.items ? "[]" : "") + (required ? "*" : ""));
  return joined([JSON.stringify(example), others.join(","), hint && `(${hint})`], " ");
}

/** One line for each set of parameters, shared by the operations of a noun that take it. */
function catalogue(): string[] {
  const families = Map.groupBy(
    changes,
    ({ name, input }) => `${name.split(".")[0]} ${Object.keys(input)}`,
  );
  return [...families.values()].map((family) => {
    const names = family.map(({ name }, index) => (index === 0 ? name : name.split(".")[1]));
    return `${names.join("|")} ${usage(family[0] as Change)}`;
  });
}

/**
 * Some clients refuse a description of over 1,024 characters, so two parameters share the lines.
 */
function halves(lines: string[]): string[] {
  const text = lines.join("\n");
  const middle = text.indexOf("\n", text.length / 2 - 40);
  return [text.slice(0, middle), text.slice(middle + 1)];
}

const request = ([first = "", second = ""]: string[]) => ({
  operation: choice(
    first,
    changes.map(({ name }) => name),
  ),
  params: optional(json(second)),
});
const examples = {
  Silence: { operation: "maintenance.create", params: { hosts: ["web1"], for: "2h" } },
};

const planCreate: Declaration = {
  name: "zabbix_plan_create",
  tool: "zabbix_plan_create",
  summary: "Plan a change without making it",
  details:
    "Relay approve_command verbatim to a person. Below: example params, then the others; [] is a list.",
  input: request(halves(catalogue())),
  examples,
};

const write: Declaration = {
  name: "zabbix_write",
  tool: "zabbix_write",
  summary: "Change Zabbix now, audited",
  details: "Arguments as for zabbix_plan_create. On APPROVAL_REQUIRED, relay approve_command.",
  input: request([]),
  examples,
};

const planStatus: Declaration = {
  name: "zabbix_plan_status",
  tool: "zabbix_plan_status",
  summary: "Whether a plan was applied",
  input: { plan_id: text("", 64) },
  examples: { Check: { plan_id: "pl_0123456789ab" } },
};

/**
 * A plan for a thousand hosts need not fill a model's context; the command line prints it whole.
 */
function brief(plan: PresentedPlan, call: Call): Result {
  const shorten = (_key: string, value: unknown): unknown => {
    if (!Array.isArray(value) || value.length <= MOST_ENTRIES) return value;
    call.warn(`Lists show their first ${MOST_ENTRIES} entries; the change covers them all.`);
    return value.slice(0, MOST_ENTRIES);
  };
  return { data: JSON.parse(JSON.stringify(plan, shorten)) };
}

function toolOf(
  declaration: Declaration,
  work: (input: Record<string, unknown>, call: Call, caller: ToolCaller) => Promise<Result>,
): Tool {
  return {
    listing: listingOf(declaration),
    call: (raw, caller) =>
      respond(declaration, raw, caller, (input, call) => work(input, call, caller)),
  };
}

const changeTool = (declaration: Declaration, consent?: Consent): Tool =>
  toolOf(declaration, async (input, call, { ask }) => {
    const operation = changes.find(({ name }) => name === input.operation) as Change;
    const params = readInput(operation, input.params);
    if (operation.kind === "read-or-write" && !(await operation.writes(params))) {
      const read = call.caller.suggest(operation.name as CommandName, params);
      throw invalid("this call only reads", `use ${read}`);
    }
    const { data } = await change(operation, params, call, consent).catch((refusal) =>
      approveInChat(refusal, call, ask),
    );
    return brief(data, call);
  });

const status = async (input: Record<string, unknown>, call: Call): Promise<Result> =>
  brief(await findPlan(call, input.plan_id as string), call);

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
