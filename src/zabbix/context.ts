import type { Suggest } from "../core/errors.ts";
import type { OwnChange } from "../domain/change.ts";
import type { Window } from "../domain/time.ts";
import type { Reader } from "./client/reader.ts";

/** What an operation, and the shared queries that it calls, may use. */
export interface Context {
  zabbix: Reader;
  /**
   * Epoch seconds by Zabbix's clock, when the run began. It is the only clock. Before Zabbix's
   * first reply it may be up to a minute out in a read, so take it late where seconds matter.
   */
  readonly now: number;
  /** The zone in which the user types times. */
  readonly zone: string;
  /** The Zabbix server's own zone, which its schedules follow, if the profile states it. */
  serverZone?: string;
  /** Whether a person at a terminal asked to see what is normally masked. */
  reveals: boolean;
  /** The web UI's address. */
  url: string;
  /** The Zabbixes that this machine's other profiles name. */
  otherProfiles(): { name: string; url: string }[];
  /** What this program has sent to this Zabbix for this caller, newest first. */
  ownChanges(window?: Window): Promise<OwnChange[]>;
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
