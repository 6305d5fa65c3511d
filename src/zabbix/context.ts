import type { Suggest } from "../core/errors.ts";
import type { Reader } from "./reader.ts";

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

/** The time by Zabbix's clock, for judgements in which seconds matter. */
export const zabbixNow = async ({ zabbix, now, clockCorrection = 0 }: Context): Promise<number> =>
  now - clockCorrection + (await zabbix.server()).clockOffset;

/** Schedules follow the server's zone; without the setting, ours is the best guess. */
export const scheduleZone = (context: Context): string => context.serverZone ?? context.zone;

export const eventLink = (context: Context, event: { eventid: string; objectid: string }): string =>
  context.link("tr_events.php", { triggerid: event.objectid, eventid: event.eventid });

export const hostLink = (context: Context, hostid: string): string =>
  context.link("zabbix.php", { action: "problem.view", filter_set: "1", "hostids[]": hostid });
