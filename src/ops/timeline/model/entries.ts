import type { Severity } from "../../../domain/severity.ts";
import type { Window } from "../../../domain/time.ts";
import type { Origin } from "../../../zabbix/suppressions.ts";
import type { AuditedField } from "./audit.ts";

/** In the order that entries of the same second take. */
export const KINDS = [
  "own_change",
  "change",
  "discovery",
  "maintenance_start",
  "problem",
  "flapping",
  "notification",
  "update",
  "resolved",
  "maintenance_end",
] as const;

export type Kind = (typeof KINDS)[number];

export interface Entry {
  kind: Kind;
  /** Of the problem, the maintenance or the thing changed; for an own change, its summary. */
  name: string;
  severity?: Severity;
  hosts?: string[] | null;
  eventid?: string;
  /** For a problem or a run of flapping: its last problem has not been resolved yet. */
  open?: true;
  duration_seconds?: number;
  /** The problems in a run of flapping, or the things changed by one request. */
  count?: number;
  until?: string;
  /** The event that the timeline is around, if this is its symptom or depends on its trigger. */
  depends_on?: string;
  /** Those who were sent a message, and those to whom every attempt failed. */
  notified?: string[];
  not_reached?: string[];
  media_types?: string[];
  step?: number;
  user?: string;
  operations?: string[];
  message?: string;
  action?: string;
  resource?: string;
  /** Where `count` is set, those of the first thing changed. */
  changes?: AuditedField[] | null;
  plan_id?: string;
  undone?: true;
}

/** A row of Zabbix's audit log, without its details. */
export interface AuditRecord {
  auditid: string;
  /** Shared by the records of one request. */
  recordsetid: string;
  clock: number;
  user: string;
  action: string;
  resource: string;
  resourceid: string;
  name: string;
}

/** Enough of an entry to filter, sort and count it. The rest is looked up for one page only. */
export interface Line {
  clock: number;
  /** Unique within its kind. */
  id: string;
  entry: Entry;
  triggerid?: string;
  author?: Origin;
  records?: AuditRecord[];
}

export const isWithin = (clock: number | undefined, { from, to }: Window): clock is number =>
  clock !== undefined && from <= clock && clock <= to;

/** Makes a number sort as text. */
export const sortable = (id: string | number): string => String(id).padStart(20, "0");
