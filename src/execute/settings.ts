import type { ConsolaInstance } from "consola/core";
import type { Env } from "../config/environment.ts";

export type Log = Pick<ConsolaInstance, "debug" | "info" | "warn">;

/** How a process was started. */
export interface Settings {
  env: Env;
  /** From `--profile`. */
  profile?: string;
  timeoutSeconds?: number;
  /** From `--token-stdin`. */
  token?: string;
  log?: Log;
  /** From `--debug`. */
  debugs?: boolean;
  /** For a process that answers once. */
  usesHints?: boolean;
}
