import type { Command } from "../command.ts";
import { completion } from "./completion.ts";
import { mcp } from "./mcp.ts";
import { skillCommands } from "./skills.ts";

export const agentCommands: Command[] = [mcp, ...skillCommands, completion];
