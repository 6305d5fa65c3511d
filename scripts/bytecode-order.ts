// Records which functions a run uses, so that the next build can lay their bytecode side by side.
// An idle server then keeps about 3 MB less of the binary in memory.
import { join } from "node:path";
import { ENV_PREFIX } from "../src/core/product.ts";

const clientInfo = { name: "build", version: "0" };
const HANDSHAKE = [
  {
    id: 1,
    method: "initialize",
    params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo },
  },
  { method: "notifications/initialized" },
  { id: 2, method: "tools/list" },
  { id: 3, method: "tools/call", params: { name: "zabbix_problems" } },
];

/** A Zabbix with nothing in it. */
const serveEmptyZabbix = (): Bun.Server<undefined> =>
  Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const calls = (await request.json()) as { id: number; method: string }[];
      const resultOf = (method: string) => (method === "apiinfo.version" ? "7.0.0" : []);
      return Response.json(calls.map(({ id, method }) => ({ id, result: resultOf(method) })));
    },
  });

/** Runs `binary` as a server and as a command. Returns the profiles, which it writes in `folder`. */
export async function recordBytecodeOrder(binary: string, folder: string): Promise<string[]> {
  await using zabbix = serveEmptyZabbix();
  const program = process.platform === "win32" ? `${binary}.exe` : binary;
  const settings = {
    // Windows opens no socket without it.
    SystemRoot: process.env.SystemRoot,
    [`${ENV_PREFIX}URL`]: zabbix.url.origin,
    [`${ENV_PREFIX}TOKEN`]: "0".repeat(64),
    [`${ENV_PREFIX}CONFIG_DIR`]: folder,
    [`${ENV_PREFIX}STATE_DIR`]: folder,
  };
  const record = async (args: string[], input = "\n"): Promise<string> => {
    const profile = join(folder, `${args[0]}.order`);
    const env = { ...settings, BUN_BYTECODE_ORDER_OUT: profile };
    await Bun.$`${program} ${args} < ${Buffer.from(input)}`.env(env).quiet();
    return profile;
  };
  const lines = HANDSHAKE.map((message) => JSON.stringify({ jsonrpc: "2.0", ...message }));
  return [await record(["mcp"], lines.join("\n")), await record(["problems", "list"])];
}
