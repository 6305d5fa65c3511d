// The one adapter to the SDK's low-level server.

import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import {
  CallToolRequestSchema,
  type CallToolResult,
  ErrorCode,
  GetPromptRequestSchema,
  ListPromptsRequestSchema,
  ListToolsRequestSchema,
  McpError,
} from "@modelcontextprotocol/sdk/types.js";
import type { jsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/types.js";
import { Check } from "typebox/schema";
import { PRODUCT, VERSION } from "../core/product.ts";
import { cleanText } from "../domain/untrusted.ts";
import type { Reply } from "../execute/respond.ts";
import type { Runtime } from "../execute/runtime.ts";
import { instructions } from "../guidance/render.ts";
import { SKILLS } from "../guidance/skills.ts";
import type { Tool } from "./listing.ts";
import { promptListing, promptResult, writeAccessOf } from "./prompts.ts";
import { suggestTool } from "./tools.ts";

const MAX_ANSWER_CHARS = 40_000;
export const MAX_MESSAGE_BYTES = 4 * 1024 * 1024;

/** The SDK's own validator compiles code from strings, which the binary forbids. */
const validator: jsonSchemaValidator = {
  getValidator: (schema) => (input) =>
    Check(schema as object, input)
      ? { valid: true, data: input as never, errorMessage: undefined }
      : { valid: false, data: undefined, errorMessage: "the value does not match its schema" },
};

/**
 * The SDK checks a call twice, and only its second check answers "invalid params" rather than "internal error".
 * So the first is loose, and reads the null that some clients send for no arguments as none.
 */
const AnyToolCall = CallToolRequestSchema.extend({
  params: CallToolRequestSchema.shape.params
    .pick({})
    .loose()
    .transform((params: Record<string, unknown>) => ({
      ...params,
      arguments: params.arguments ?? undefined,
    }))
    .optional(),
}) as unknown as typeof CallToolRequestSchema;

/** Clients show a model either the text or the structured form, so each holds the whole envelope. */
function toolResult({ envelope, image }: Reply): CallToolResult {
  const content: CallToolResult["content"] = [{ type: "text", text: JSON.stringify(envelope) }];
  if (image) content.push({ type: "image", mimeType: "image/png", data: image.toBase64() });
  return { content, structuredContent: envelope, ...(!envelope.ok && { isError: true }) };
}

function named<Entry>(
  kind: string,
  name: string,
  entries: readonly Entry[],
  nameOf: (entry: Entry) => string,
): Entry {
  const found = entries.find((entry) => nameOf(entry) === name);
  if (found) return found;
  const names = entries.map(nameOf).join(", ");
  throw new McpError(
    ErrorCode.InvalidParams,
    `there is no ${kind} '${cleanText(name)}'; the ${kind}s are: ${names}`,
  );
}

export function createServer(runtime: Runtime, tools: Tool[]): Server {
  const access = writeAccessOf(tools);
  const server = new Server(
    { name: PRODUCT, version: VERSION },
    {
      capabilities: { tools: {}, prompts: {} },
      instructions: instructions(access),
      jsonSchemaValidator: validator,
    },
  );
  server.setRequestHandler(ListPromptsRequestSchema, () => ({
    prompts: SKILLS.map(promptListing),
  }));
  server.setRequestHandler(GetPromptRequestSchema, ({ params }) => {
    const skill = named("prompt", params.name, SKILLS, ({ name }) => name);
    return promptResult(skill, access, params.arguments);
  });
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: tools.map(({ listing }) => listing),
  }));
  server.setRequestHandler(AnyToolCall, async ({ params }, { signal, sendNotification }) => {
    const tool = named("tool", params.name, tools, ({ listing }) => listing.name);
    const progressToken = params._meta?.progressToken;
    // The protocol wants a figure that only rises, while an operation's own restarts with each stage.
    let step = 0;
    const progress = (stage: string, done?: number, total?: number): void => {
      if (progressToken === undefined) return;
      const message = total ? `${stage} (${done} of ${total})` : stage;
      sendNotification({
        method: "notifications/progress",
        params: { progressToken, progress: ++step, message },
      }).catch(() => {});
    };
    return toolResult(
      await tool.call(params.arguments, {
        runtime,
        credential: runtime.credential,
        signal,
        progress,
        suggest: suggestTool,
        maxChars: MAX_ANSWER_CHARS,
      }),
    );
  });
  return server;
}
