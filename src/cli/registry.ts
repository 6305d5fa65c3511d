import { operations } from "../ops/registry.ts";
import type { Command } from "./command.ts";
import { approve } from "./commands/approve.ts";
import { auditList } from "./commands/audit.ts";
import { authStatus, logout } from "./commands/auth.ts";
import { completion } from "./commands/completion.ts";
import { doctor } from "./commands/doctor.ts";
import { login } from "./commands/login.ts";
import { mcp } from "./commands/mcp.ts";
import { plansList, plansShow, reject } from "./commands/plans.ts";
import { profileCommands } from "./commands/profile.ts";
import { schema, version } from "./commands/schema.ts";
import { skillCommands } from "./commands/skills.ts";
import { operationCommand } from "./operation-command.ts";

/** In the order of the help. */
export const commands: Command[] = [
  ...operations.map(operationCommand),
  plansList,
  plansShow,
  approve,
  reject,
  auditList,
  login,
  logout,
  authStatus,
  doctor,
  ...profileCommands,
  mcp,
  ...skillCommands,
  completion,
  schema,
  version,
];
