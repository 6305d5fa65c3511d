import type { ParamNames } from "./param-names.ts";

const EXIT_CODES = {
  INTERNAL_ERROR: 1,
  PLAN_EXPIRED: 1,
  PLAN_PRECONDITION_FAILED: 1,
  INVALID_ARGUMENTS: 2,
  AMBIGUOUS_MATCH: 2,
  AUTHENTICATION_FAILED: 3,
  NO_PROFILE: 3,
  ZABBIX_API_ERROR: 4,
  CONNECTION_FAILED: 4,
  TIMEOUT: 4,
  NOT_FOUND: 5,
  HOST_NOT_FOUND: 5,
  PLAN_NOT_FOUND: 5,
  PERMISSION_DENIED: 6,
  OPERATION_DENIED: 6,
  SCOPE_NOT_GRANTED: 6,
  APPROVAL_REQUIRED: 7,
  WRITE_DISABLED: 7,
  UNSUPPORTED_ZABBIX_VERSION: 8,
} as const;

export type CommandName = keyof ParamNames;
export type ErrorCode = keyof typeof EXIT_CODES;

export const exitCodeOf = (code: ErrorCode): number => EXIT_CODES[code];

/** Spells a next step for whoever is asking: a command at the CLI, a tool call over MCP. */
export type Suggest = <Name extends CommandName>(
  command: Name,
  input?: { [Param in ParamNames[Name] | "profile"]?: unknown },
) => string;

export interface FailureOptions {
  suggestion?: string | ((suggest: Suggest) => string);
  retryable?: boolean;
  /** How far a request to Zabbix got. */
  stage?: "connection" | "tls" | "api";
  /** Extra members of the envelope's `error`, such as `candidates`. */
  details?: Record<string, unknown>;
}

/** An expected failure. Anything else that is thrown is a defect and becomes INTERNAL_ERROR. */
export class Failure extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly options: FailureOptions = {},
  ) {
    super(message);
  }
}

export const invalid = (message: string, suggestion?: FailureOptions["suggestion"]): Failure =>
  new Failure("INVALID_ARGUMENTS", message, { suggestion });

export const messageOf = (error: unknown): string =>
  error instanceof Error ? error.message : String(error);
