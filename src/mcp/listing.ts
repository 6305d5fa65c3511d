import type { Declaration } from "../core/declaration.ts";
import * as params from "../core/params.ts";
import type { Caller } from "../execute/call.ts";
import type { Reply } from "../execute/respond.ts";
import type { ClientLink, ToolListing } from "./sdk.ts";

export type ToolCaller = Caller & Pick<ClientLink, "ask">;

export interface Tool {
  listing: ToolListing;
  call(input: unknown, caller: ToolCaller): Promise<Reply>;
}

const { host, group, paging } = params;
const { from, to, period } = params.window("");

/** Every conversation pays for the tool list, so these are said once, in the instructions. */
const SAID_ONCE = new Set(
  params.paramsOf({ host, group, from, to, period, ...paging }).map((p) => p.schema.description),
);

/** What a model needs to fill a parameter in. The executor enforces the bounds, and names them. */
function compact({ schema }: Pick<params.Param, "schema">): params.ParamSchema {
  return {
    type: schema.type,
    description: SAID_ONCE.has(schema.description) ? undefined : schema.description || undefined,
    enum: schema.enum,
    items: schema.items && compact({ schema: schema.items }),
  };
}

export const listingOf = ({ tool, summary, details, input }: Declaration): ToolListing => ({
  name: tool as string,
  description: details ? `${summary}. ${details}` : summary,
  inputSchema: params.inputSchema(input, compact),
  annotations: { readOnlyHint: true },
});
