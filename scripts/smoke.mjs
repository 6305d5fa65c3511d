// Starts an MCP server with no credentials, and checks its handshake and tools/list against manifest.json.
// Usage: node scripts/smoke.mjs COMMAND [ARGUMENT...], such as: dist/zabbix-ai-cli-mcp mcp
// Needs nothing installed, so that it runs wherever a binary or the image does.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const manifest = JSON.parse(readFileSync(new URL("../manifest.json", import.meta.url), "utf8"));
const [command, ...args] = process.argv.slice(2);
assert(command, "Give the command that starts the server, such as: dist/zabbix-ai-cli-mcp mcp");

const hello = {
  protocolVersion: "2025-11-25",
  capabilities: {},
  clientInfo: { name: "smoke", version: "0" },
};
const messages = [
  { id: "hello", method: "initialize", params: hello },
  { method: "notifications/initialized" },
  { id: "list", method: "tools/list" },
  { id: "call", method: "tools/call", params: { name: "zabbix_problems" } },
];

const { stdout, status, error } = spawnSync(command, args, {
  input: messages.map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`).join(""),
  env: {
    ...Object.fromEntries(
      Object.entries(process.env).filter(([name]) => !name.startsWith("ZABBIX_AI_CLI_MCP_")),
    ),
    ZABBIX_AI_CLI_MCP_INTROSPECTION: "1",
    // A folder with no config.toml.
    ZABBIX_AI_CLI_MCP_CONFIG_DIR: fileURLToPath(new URL(".", import.meta.url)),
  },
  stdio: ["pipe", "pipe", "inherit"],
  encoding: "utf8",
  timeout: 120_000,
});
assert.ifError(error);
assert.equal(status, 0, "The server did not exit cleanly when its input ended.");

const replies = stdout.trim().split("\n");
const result = (id) =>
  replies.map((line) => JSON.parse(line)).find((reply) => reply.id === id)?.result;
const names = (tools) => tools.map(({ name }) => name);
assert.deepEqual(result("hello").serverInfo, { name: manifest.name, version: manifest.version });
assert.deepEqual(
  names(result("list").tools),
  names(manifest.tools),
  "The tools differ; run `npm run generate`.",
);
assert.equal(result("call").structuredContent.error.code, "NO_PROFILE");
console.log(`${manifest.name} ${manifest.version} lists its ${manifest.tools.length} tools.`);
