import type { Tool as ToolListing } from "@modelcontextprotocol/sdk/types.js";
import type { Declaration } from "../core/declaration.ts";
import type { Suggest } from "../core/errors.ts";
import { inputSchema, type Param, type ParamSchema } from "../core/params.ts";
import { commandLine } from "../core/spelling.ts";
import type { Caller } from "../execute/call.ts";
import { execute } from "../execute/execute.ts";
import type { Reply } from "../execute/respond.ts";
import type { Runtime } from "../execute/runtime.ts";
import { operations } from "../ops/index.ts";

export interface ServerMode {
  /** Withholds every tool that plans or makes a change. */
  readOnly: boolean;
}

export interface Tool {
  listing: ToolListing;
  call(input: unknown, caller: Caller): Promise<Reply>;
}

/** Every conversation pays for the tool list, so what these mean is said once, in the server's instructions. */
const COMMON_PARAMS = new Set(["host", "group", "limit", "cursor", "from", "to"]);

/** What a model needs to fill a parameter in. The executor enforces the bounds, and names them when one is passed. */
function compact({ name, schema }: Pick<Param, "name" | "schema">): ParamSchema {
  const description =
    COMMON_PARAMS.has(name) || schema.type === "boolean" ? undefined : schema.description || undefined;
  return {
    type: schema.type,
    description,
    enum: schema.enum,
    items: schema.items && compact({ name, schema: schema.items }),
  };
}

export const listingOf = ({ tool, summary, details, input }: Declaration): ToolListing => ({
  name: tool as string,
  description: details ? `${summary}. ${details}` : summary,
  inputSchema: inputSchema(input, compact),
  annotations: { readOnlyHint: true },
});

/** Fixed when the server starts. */
export function toolsFor(_runtime: Runtime, _mode: ServerMode): Tool[] {
  return operations
    .filter(({ tool }) => tool)
    .map((operation) => ({
      listing: listingOf(operation),
      call: (input, caller) => execute(operation, input, caller),
    }));
}

/** A tool call where there is a tool; otherwise the command for a person to run. */
export const suggestTool: Suggest = (name, input) => {
  const operation = operations.find((candidate) => candidate.name === name);
  if (!operation?.tool) return commandLine(operation ?? { name }, input);
  const args = JSON.stringify(input ?? {});
  return args === "{}" ? operation.tool : `${operation.tool} ${args}`;
};
