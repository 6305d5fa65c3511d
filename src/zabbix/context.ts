import type { Suggest } from "../core/errors.ts";
import type { Reader } from "./client/reader.ts";

/** What an operation, and the shared queries that it calls, may use. */
export interface Context {
  zabbix: Reader;
  /** Epoch seconds, fixed for the whole call. In a read, it is within a minute of Zabbix's clock. */
  now: number;
  /** What was added to this machine's clock to give `now`. */
  clockCorrection?: number;
  /** The zone in which the user types times. */
  readonly zone: string;
  /** The Zabbix server's own zone, which its schedules follow, if the profile states it. */
  serverZone?: string;
  /** The width of the terminal, when the answer will be drawn on one. */
  columns?: number;
  /** The address of a page of the web UI. */
  link(page: string, query: Record<string, string>): string;
  suggest: Suggest;
  /** Adds a sentence to the answer's warnings. */
  warn(message: string): void;
  /** The same, and marks the answer as partial. */
  incomplete(message: string): void;
  /** For a part that the answer can do without: a failure gives null, a warning and `partial`. */
  optional<Value>(what: string, work: Promise<Value>): Promise<Value | null>;
  progress(message: string, done?: number, total?: number): void;
}
