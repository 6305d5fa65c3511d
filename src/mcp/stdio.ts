import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import type { System } from "../core/system.ts";
import type { Runtime } from "../execute/runtime.ts";
import { createServer } from "./server.ts";
import { type ServerMode, toolsFor } from "./tools.ts";

/** Returns when the client has gone. */
export async function serveStdio(runtime: Runtime, mode: ServerMode, _system: System): Promise<void> {
  const server = createServer(runtime, toolsFor(runtime, mode));
  await server.connect(new StdioServerTransport());
  await new Promise((resolve) => process.stdin.once("end", resolve));
}
