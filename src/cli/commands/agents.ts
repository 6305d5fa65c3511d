import type { Command } from "../command.ts";
import { mcp } from "./mcp.ts";

export const agentCommands: Command[] = [mcp];
