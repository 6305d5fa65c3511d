import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

export type Input = Record<string, unknown>;

/** The text of a tool's answer. A failed or partial answer would make the timing meaningless, so it is an error. */
export async function answerOf(client: Client, name: string, input: Input): Promise<string> {
  const result = await client.callTool({ name, arguments: input }, undefined, { timeout: 300_000 });
  const text = (result.content as { text?: string }[]).map((part) => part.text ?? "").join("");
  if (result.isError || text.includes('"partial":true'))
    throw new Error(`${name} failed: ${text.slice(0, 600)}`);
  return text;
}

/** Any MCP server on stdio, from a shell command that may use $ZABBIX_URL and $ZABBIX_TOKEN. */
export async function connectPeer(
  command: string,
  { url, token }: { url: string; token: string },
): Promise<Client> {
  const client = new Client({ name: "bench", version: "0" });
  const env = { ZABBIX_URL: url, ZABBIX_TOKEN: token };
  await client.connect(new StdioClientTransport({ command: "sh", args: ["-c", command], env }));
  return client;
}
