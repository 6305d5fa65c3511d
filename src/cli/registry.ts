import type { Suggest } from "../core/errors.ts";
import { commandLine } from "../core/spelling.ts";
import type { Command } from "./command.ts";
import { agentCommands } from "./commands/agents.ts";
import { authStatus, logout } from "./commands/auth.ts";
import { operationCommands, planCommands } from "./commands/changes.ts";
import { doctor } from "./commands/doctor.ts";
import { login } from "./commands/login.ts";
import { profileCommands } from "./commands/profile.ts";
import { schema, version } from "./commands/schema.ts";

export const commands: Command[] = [
  ...operationCommands,
  ...planCommands,
  login,
  logout,
  authStatus,
  doctor,
  ...profileCommands,
  ...agentCommands,
  schema,
  version,
];

/** Suggested commands keep `--profile`, so that pasting one asks the same Zabbix. */
export const commandSuggester =
  (profile: string | undefined): Suggest =>
  (name, input) =>
    commandLine(commands.find((command) => command.name === name) ?? { name }, {
      ...input,
      profile: input?.profile ?? profile,
    });
