import type { Operation } from "../ops/define.ts";
import type { Caller } from "./call.ts";
import { change } from "./change.ts";
import { type Reply, respond } from "./respond.ts";

/**
 * Runs an operation for the CLI or for MCP. A write is only planned; applying takes `change` and a
 * consent.
 */
export const execute = (operation: Operation, raw: unknown, caller: Caller): Promise<Reply> =>
  respond(operation, raw, caller, (input, call) =>
    operation.kind === "write"
      ? change(operation, input, call)
      : call.read((context) => operation.run(input, context)),
  );
