import type { Suggest } from "../core/errors.ts";
import { commandLine } from "../core/spelling.ts";
import { execute } from "../execute/execute.ts";
import type { Runtime } from "../execute/runtime.ts";
import { operations } from "../ops/registry.ts";
import { changeTools } from "./change-tools.ts";
import { listingOf, type Tool } from "./listing.ts";

export interface ServerMode {
  /** Withholds every tool that plans or makes a change. */
  readOnly: boolean;
  /** Allows plans, and withholds zabbix_write whatever the settings come to say. */
  neverWrites?: boolean;
}

/** Fixed when the server starts. The gate reads the settings again at every call, so a stale list widens nothing. */
export function toolsFor(runtime: Runtime, mode: ServerMode): Tool[] {
  const reads = operations
    .filter(({ tool }) => tool)
    .map(
      (operation): Tool => ({
        listing: listingOf(operation),
        call: (input, caller) => execute(operation, input, caller),
      }),
    );
  return mode.readOnly ? reads : [...reads, ...changeTools(runtime, mode)];
}

/** Of the commands, outside the registry, that a tool suggests to a person. */
const POSITIONALS: Record<string, string[]> = { approve: ["plan_id"], schema: ["operation"] };

/** The lists that only the command line has, as the raw reads that a model can make instead. */
const RAW_LISTS: Record<string, (host: unknown) => object> = {
  "triggers.list": (host = "HOST") => ({
    method: "trigger.get",
    params: { output: ["description", "status"], host, expandDescription: true },
  }),
  "mediatypes.list": () => ({ method: "mediatype.get", params: { output: ["name", "status"] } }),
  "discoveryrules.list": (host = "HOST") => ({
    method: "discoveryrule.get",
    params: { output: ["name"], filter: { host } },
  }),
};

const toolCall = (tool: string, input: object = {}): string =>
  `${tool} ${JSON.stringify(input)}`.replace(/ \{\}$/, "");

/** A tool call where there is a tool; otherwise the command for a person to run. */
export const suggestTool: Suggest = (name, input) => {
  if (name.startsWith("zabbix_")) return toolCall(name, input);
  if (name === "plans.show") return toolCall("zabbix_plan_status", input);
  if (RAW_LISTS[name])
    return toolCall("zabbix_api_call", RAW_LISTS[name]((input as { host?: unknown })?.host));
  const operation = operations.find((candidate) => candidate.name === name);
  // The server has one profile, which no tool takes.
  if (operation?.kind === "write")
    return toolCall("zabbix_plan_create", {
      operation: name,
      params: { ...input, profile: undefined },
    });
  if (operation?.tool) return toolCall(operation.tool, input);
  return commandLine(operation ?? { name, positional: POSITIONALS[name] }, input);
};
