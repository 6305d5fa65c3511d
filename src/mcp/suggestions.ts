import { type Env, variable } from "../config/environment.ts";
import type { CommandName, Suggest } from "../core/errors.ts";
import { PRODUCT } from "../core/product.ts";
import { programPath } from "../core/quoting.ts";
import { commandLine } from "../core/spelling.ts";
import { operations } from "../ops/registry.ts";
import { LIST_TOOL, listInput, listKindOf } from "./list-tool.ts";

type Values = Record<string, unknown>;

const toolCall = (tool: string, input: Values): string =>
  `${tool} ${JSON.stringify(input)}`.replace(/ \{\}$/, "");

/** The command line's own commands, as a model can do the same. */
const AS_TOOLS: Partial<Record<CommandName, (input: Values) => string>> = {
  "plans.show": (input) => toolCall("zabbix_plan_status", input),
  "plans.list": () => toolCall(LIST_TOOL, { kind: "changes" }),
  "audit.list": () => toolCall(LIST_TOOL, { kind: "changes" }),
};

/** Of the commands that only a person may run. */
const POSITIONALS: Partial<Record<CommandName, string[]>> = {
  approve: ["plan_id"],
  schema: ["operation"],
};

function asToolCall(name: CommandName, input: Values): string | undefined {
  // A tool that stands for several operations is declared under its own name.
  if (name.startsWith("zabbix_")) return toolCall(name, input);
  const operation = operations.find((candidate) => candidate.name === name);
  if (!operation) return AS_TOOLS[name]?.(input);
  if (operation.kind === "write") {
    return toolCall("zabbix_plan_create", { operation: name, params: input });
  }
  if (operation.tool) return toolCall(operation.tool, input);
  const kind = listKindOf(operation);
  return kind && toolCall(LIST_TOOL, listInput(kind, input));
}

/** A command for a person, with the program's path where it is not on their PATH. */
function personsCommand(env: Env, name: CommandName, input: Values = {}): string {
  const operation = operations.find((candidate) => candidate.name === name);
  const line = commandLine(operation ?? { name, positional: POSITIONALS[name] }, input);
  const path = variable(env, "COMMAND");
  return path ? programPath(path) + line.slice(PRODUCT.length) : line;
}

/** Suggests a tool call where there is a tool, and otherwise the command for a person to run. */
export const toolSuggester =
  (env: Env): Suggest =>
  (name, input = {}) => {
    // The server has one profile, which no tool takes.
    const { profile: _profile, ...params } = input as Values;
    return asToolCall(name, params) ?? personsCommand(env, name, input);
  };
