import { operations } from "../../ops/index.ts";
import type { Command } from "../command.ts";

export const operationCommands: Command[] = operations;
export const planCommands: Command[] = [];
