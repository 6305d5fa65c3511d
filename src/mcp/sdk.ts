// The only file that imports the SDK. The rest of the server speaks in the types here.
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import {
  CallToolRequestSchema,
  type CallToolResult,
  ErrorCode,
  GetPromptRequestSchema,
  type GetPromptResult,
  InitializeRequestSchema,
  type JSONRPCMessage,
  JSONRPCMessageSchema,
  ListPromptsRequestSchema,
  ListToolsRequestSchema,
  McpError,
  type Prompt,
  type Tool,
} from "@modelcontextprotocol/sdk/types.js";
import type { jsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/types.js";
import { Check } from "typebox/schema";
import { PRODUCT, VERSION } from "../core/product.ts";

export type { CallToolResult, GetPromptResult, Prompt, Tool as ToolListing, Transport };
export { ErrorCode };

export const MAX_MESSAGE_BYTES = 4 * 1024 * 1024;

/** A form with one required text field. */
export interface Question {
  message: string;
  field: { name: string; title: string };
  timeoutSeconds: number;
}

/** What a tool can do with its client during one call. */
export interface ClientLink {
  signal: AbortSignal;
  progress(message: string): void;
  /** Absent where the client has no forms. Gives undefined for anything but a filled-in form. */
  ask?(question: Question): Promise<string | undefined>;
}

/** What the server offers. */
export interface Service {
  instructions: string;
  tools: Tool[];
  prompts: Prompt[];
  callTool(name: string, input: unknown, client: ClientLink): Promise<CallToolResult>;
  getPrompt(name: string, input?: Record<string, string>): GetPromptResult;
}

export const invalidParams = (message: string): Error =>
  new McpError(ErrorCode.InvalidParams, message);

export const parseMessage = (value: unknown): JSONRPCMessage | undefined =>
  JSONRPCMessageSchema.safeParse(value).data;

/** The SDK's own validator compiles code from strings, which the binary forbids. */
const validator: jsonSchemaValidator = {
  getValidator: (schema) => (input) =>
    Check(schema as object, input)
      ? { valid: true, data: input as never, errorMessage: undefined }
      : { valid: false, data: undefined, errorMessage: "the value does not match its schema" },
};

const REQUESTS = [
  InitializeRequestSchema,
  ListToolsRequestSchema,
  CallToolRequestSchema,
  ListPromptsRequestSchema,
  GetPromptRequestSchema,
];

/** Left to itself, the SDK answers "internal error" to bad parameters and to a call with `task`. */
function screenRequests(transport: Transport): void {
  const deliver = transport.onmessage;
  transport.onmessage = (message, extra) => {
    if (!("method" in message && "id" in message)) return deliver?.(message, extra);
    // A server without tasks must run the call as usual. Some clients send null for no arguments.
    const { task: _task, ...given } = (message.params ?? {}) as Record<string, unknown>;
    const request = { ...message, params: { ...given, arguments: given.arguments ?? undefined } };
    const schema = REQUESTS.find(({ shape }) => shape.method.value === message.method);
    const [issue] = schema?.safeParse(request).error?.issues ?? [];
    if (!issue) return deliver?.(request, extra);
    const text = `${issue.path.join(".").slice(0, 200)}: ${issue.message}`;
    const error = { code: ErrorCode.InvalidParams, message: text };
    transport.send({ jsonrpc: "2.0", id: message.id, error }).catch(() => {});
  };
}

async function askIn(server: Server, question: Question, signal: AbortSignal) {
  const { message, field, timeoutSeconds } = question;
  // One client accepts an empty form by itself, but none fills in a required field.
  const properties = {
    [field.name]: { type: "string", title: field.title, minLength: 1 } as const,
  };
  const requestedSchema = { type: "object" as const, properties, required: [field.name] };
  const answer = await server
    .elicitInput({ message, requestedSchema }, { signal, timeout: timeoutSeconds * 1000 })
    .catch(() => undefined);
  const typed = answer?.action === "accept" ? answer.content?.[field.name] : undefined;
  return typeof typed === "string" ? typed : undefined;
}

export interface Connection {
  /** Cancels the calls that are still running. */
  close(): Promise<void>;
  closed: Promise<void>;
}

export async function connect(service: Service, transport: Transport): Promise<Connection> {
  const { instructions, tools, prompts } = service;
  const server = new Server(
    { name: PRODUCT, version: VERSION },
    { capabilities: { tools: {}, prompts: {} }, instructions, jsonSchemaValidator: validator },
  );
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }));
  server.setRequestHandler(ListPromptsRequestSchema, () => ({ prompts }));
  server.setRequestHandler(GetPromptRequestSchema, ({ params }) =>
    service.getPrompt(params.name, params.arguments),
  );
  server.setRequestHandler(CallToolRequestSchema, ({ params }, { signal, sendNotification }) => {
    const progressToken = params._meta?.progressToken;
    // The protocol wants a figure that only rises, while an operation's restarts with each stage.
    let step = 0;
    const progress = (message: string): void => {
      if (progressToken === undefined) return;
      const update = { progressToken, progress: ++step, message };
      sendNotification({ method: "notifications/progress", params: update }).catch(() => {});
    };
    // Over stateless HTTP, a call's server has seen no capabilities, and so never asks.
    const hasForms = server.getClientCapabilities()?.elicitation?.form !== undefined;
    const ask = hasForms ? (question: Question) => askIn(server, question, signal) : undefined;
    return service.callTool(params.name, params.arguments, { signal, progress, ask });
  });

  const closed = Promise.withResolvers<void>();
  server.onclose = closed.resolve;
  await server.connect(transport);
  screenRequests(transport);
  return { close: () => server.close(), closed: closed.promise };
}

/** A transport for one HTTP request. It loads when first needed, so stdio does not pay for it. */
export async function httpTransport(
  keepAliveMs: number,
): Promise<Transport & { handleRequest(request: Request): Promise<Response> }> {
  const { WebStandardStreamableHTTPServerTransport: HttpTransport } = await import(
    "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js"
  );
  return new HttpTransport({ maxRequestBodySize: MAX_MESSAGE_BYTES, keepAliveMs });
}
