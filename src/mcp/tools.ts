import { execute } from "../execute/execute.ts";
import type { Runtime } from "../execute/runtime.ts";
import { operations } from "../ops/registry.ts";
import { changeTools } from "./change-tools.ts";
import { listTool } from "./list-tool.ts";
import { listingOf, type Tool } from "./listing.ts";

export interface ServerMode {
  /** Withholds every tool that plans or makes a change. */
  readOnly: boolean;
  /** Allows plans, and withholds zabbix_write whatever the settings come to say. */
  neverWrites?: boolean;
}

/** Fixed at start-up. The gate reads the settings at every call, so a stale list widens nothing. */
export function toolsFor(runtime: Runtime, mode: ServerMode): Tool[] {
  const reads = operations
    .filter(({ tool }) => tool)
    .map(
      (operation): Tool => ({
        listing: listingOf(operation),
        call: (input, caller) => execute(operation, input, caller),
      }),
    );
  return [...reads, listTool, ...(mode.readOnly ? [] : changeTools(runtime, mode))];
}
