import type { ErrorCode } from "./errors.ts";

export interface Meta {
  returned?: number;
  total?: number;
  limit?: number;
  truncated?: boolean;
  truncated_reason?: "row_limit" | "byte_limit";
  next_cursor?: string;
  window?: { from: string; to: string };
  partial: boolean;
  /** Present while the Zabbix server process is stopped. The first warning then says so. */
  server_stopped?: true;
  zabbix_version?: string;
  profile?: string;
  /** Present when the token is not a Super admin's, and so may see only part of the estate. */
  token_role?: string;
  /** Zabbix's clock minus this machine's, when they are a minute or more apart. */
  clock_offset_seconds?: number;
  elapsed_ms: number;
}

export interface ErrorBody {
  code: ErrorCode;
  message: string;
  retryable: boolean;
  suggestion?: string;
  [detail: string]: unknown;
}

export type Success = { ok: true; data: unknown; warnings: string[]; meta: Meta };
export type Envelope = Success | { ok: false; error: ErrorBody };
