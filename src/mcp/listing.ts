import type { Tool as ToolListing } from "@modelcontextprotocol/sdk/types.js";
import type { Declaration } from "../core/declaration.ts";
import { inputSchema, type Param, type ParamSchema } from "../core/params.ts";
import type { Caller } from "../execute/call.ts";
import type { Reply } from "../execute/respond.ts";

export interface Tool {
  listing: ToolListing;
  call(input: unknown, caller: Caller): Promise<Reply>;
}

/** Every conversation pays for the tool list, so what these mean is said once, in the server's instructions. */
const COMMON_PARAMS = new Set(["host", "group", "limit", "cursor", "from", "to", "period"]);

/** What a model needs to fill a parameter in. The executor enforces the bounds, and names them when one is passed. */
function compact({ name, schema }: Pick<Param, "name" | "schema">): ParamSchema {
  const description =
    COMMON_PARAMS.has(name) || schema.type === "boolean"
      ? undefined
      : schema.description || undefined;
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
