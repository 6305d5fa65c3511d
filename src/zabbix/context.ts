import type { Suggest } from "../core/errors.ts";
import type { Reader } from "./reader.ts";

/** What an operation, and the shared queries that it calls, may use. */
export interface Context {
  zabbix: Reader;
  /** Epoch seconds, fixed for the whole call. */
  now: number;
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

/** The time by Zabbix's clock, against which its timestamps must be judged when this machine's is wrong. */
export const zabbixNow = async ({ zabbix, now }: Context): Promise<number> => now + (await zabbix.server()).clockOffset;

/** Schedules follow the server's zone; without the setting, ours is the best guess. */
export const scheduleZone = (context: Context): string => context.serverZone ?? context.zone;

export const eventLink = (context: Context, event: { eventid: string; objectid: string }): string =>
  context.link("tr_events.php", { triggerid: event.objectid, eventid: event.eventid });

export const hostLink = (context: Context, hostid: string): string =>
  context.link("zabbix.php", { action: "problem.view", filter_set: "1", "hostids[]": hostid });
