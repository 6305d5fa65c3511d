// The three ways to ask the compiled binary: the command line, and MCP over stdio and over HTTP.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { until } from "../lab/index.ts";
import { commandName, flagName } from "../src/core/spelling.ts";
import { LIST_TOOL, listKindOf } from "../src/mcp/list-tool.ts";
import type { Operation } from "../src/ops/define.ts";
import { operations } from "../src/ops/registry.ts";
import { httpClient, httpServer } from "../test/mcp/support.ts";
import { product } from "../test/support/product.ts";
import type { Link } from "./measure.ts";

export type Input = Record<string, unknown>;
export const CHANNELS = ["cli", "stdio", "http"] as const;
export type ChannelName = (typeof CHANNELS)[number];

type User = ReturnType<typeof product>;

export interface Channel extends AsyncDisposable {
  /** The text of the answer. A write is planned and applied. */
  ask(operation: Operation, input: Input): Promise<string>;
  /** The commands of the same person, who shares its plans. */
  user: User;
  /** Of an MCP server. */
  pid?: number;
}

export function operationNamed(name: string): Operation {
  const operation = operations.find((known) => known.name === name);
  if (!operation) throw new Error(`there is no operation ${name}`);
  return operation;
}

/** A failed or partial answer would make the timing meaningless, so it is an error. */
function whole(text: string, hasFailed: unknown): string {
  if (!hasFailed && !text.includes('"partial":true')) return text;
  const from = hasFailed ? 0 : text.lastIndexOf('"warnings"');
  throw new Error(text.slice(from, from + 500));
}

export async function answerOf(client: Client, name: string, input: Input): Promise<string> {
  const result = await client.callTool({ name, arguments: input }, undefined, { timeout: 300_000 });
  const text = (result.content as { text?: string }[]).map((part) => part.text ?? "").join("");
  return whole(text, result.isError);
}

/** The tool that offers an operation, and its arguments. */
export function toolCall(operation: Operation, input: Input): [string, Input] | undefined {
  const { kind, name, tool } = operation;
  if (kind === "write") return ["zabbix_write", { operation: name, params: input }];
  if (tool) return [tool, input];
  const listKind = listKindOf(operation);
  return listKind ? [LIST_TOOL, { kind: listKind, ...input }] : undefined;
}

const flagOf = ([name, value]: [string, unknown]): string =>
  `--${flagName(name)}=${typeof value === "object" ? JSON.stringify(value) : value}`;

async function command(user: User, { name, file }: Operation, input: Input): Promise<string> {
  const flags = Object.entries(input)
    .filter(([key]) => key !== file)
    .map(flagOf);
  const words = [...commandName(name).split(" "), ...(file ? ["-"] : []), ...flags];
  const { ok, stdout, stderr } = await user.cli(words, { stdin: file && input[file] });
  return whole(stdout || stderr, !ok);
}

export const commandLine = (user: User): Channel => ({
  user,
  ask: (operation, input) =>
    command(user, operation, operation.kind === "write" ? { ...input, apply: true } : input),
  async [Symbol.asyncDispose]() {},
});

/** The input of a write, with the `confirm` that it needs if it needs a person. */
export async function confirmed(user: User, operation: Operation, input: Input): Promise<Input> {
  const { confirm } = JSON.parse(await command(user, operation, input)).data;
  return confirm ? { ...input, confirm } : input;
}

const askThrough =
  (client: Client): Channel["ask"] =>
  (operation, input) =>
    answerOf(client, ...(toolCall(operation, input) as [string, Input]));

const OPENERS: Record<ChannelName, (user: User) => Promise<Channel>> = {
  cli: async (user) => commandLine(user),
  async stdio(user) {
    const { client, pid } = await user.mcp();
    return {
      user,
      pid: Number(pid),
      ask: askThrough(client),
      [Symbol.asyncDispose]: () => client.close(),
    };
  },
  async http(user) {
    const bearer = crypto.randomUUID();
    const server = await httpServer(user, ["--bearer-token", bearer]);
    const client = await httpClient(server.url, bearer);
    const close = () => client.close().then(server[Symbol.asyncDispose]);
    return { user, pid: server.child.pid, ask: askThrough(client), [Symbol.asyncDispose]: close };
  },
};

/** A channel that has reached Zabbix once, but has been told no names. */
export async function openChannel(name: ChannelName, { target, proxy }: Link): Promise<Channel> {
  proxy.reset();
  const channel = await OPENERS[name](product(target));
  await channel.ask(operationNamed("maintenance.list"), { search: "nothing" });
  await until(() => proxy.inFlight === 0, "the first requests to end");
  return channel;
}

/** Any MCP server on stdio, from a shell command that may use $ZABBIX_URL and $ZABBIX_TOKEN. */
export async function connectPeer(command: string, { target }: Link): Promise<Client> {
  const client = new Client({ name: "bench", version: "0" });
  const env = { ZABBIX_URL: target.url, ZABBIX_TOKEN: target.token };
  await client.connect(new StdioClientTransport({ command: "sh", args: ["-c", command], env }));
  return client;
}
