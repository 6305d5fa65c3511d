// The problem that the model follows through the rules: a real one, or one that is supposed.
import type { Tag } from "../../../domain/tags.ts";
import type { Window } from "../../../domain/time.ts";

/** A time during which escalations wait. `to` is Infinity when nobody knows its end. */
export interface Hold extends Window {
  checkpoint: "suppression" | "dependency" | "symptom";
  /** Such as `maintenance 'Patching'`. */
  by: string;
  certain: boolean;
}

export interface MaintenanceHold extends Hold {
  maintenanceid: string;
  tags: (Tag & { operator: string })[];
  tags_evaltype: string;
  event_names: { operator: string; value: string }[];
}

export interface Host {
  hostid: string;
  name: string;
  groupids: string[];
  /** Its groups and their parents. */
  within: Set<string>;
  maintenance: MaintenanceHold[];
}

/** What an event itself records. */
export interface EventFacts {
  triggerid: string;
  name: string;
  /** As it began. */
  severity: number;
  tags: Tag[];
  /** The trigger has not fired, so macros in the name and tags stand for unknown text. */
  hypothetical?: boolean;
  /** The token cannot read a template that may add tags. */
  mayHaveMoreTags?: boolean;
}

/** The templates' triggers or items that one descends from, nearest first, and those templates. */
export interface Ancestry {
  ids: string[];
  templateids: string[];
  /** False where the token may not read one of them. */
  complete: boolean;
}

/** An entry of Zabbix's audit log. */
export interface LaterChange {
  kind: "action" | "user" | "user group" | "media type" | "maintenance";
  id: string;
  name: string;
  verb: "created" | "changed" | "deleted";
  clock: number;
}

/** Why a trigger cannot fire. */
export interface Fault {
  message: string;
  fix: string;
}

/** A problem, real or supposed. */
export interface Firing extends EventFacts {
  clock: number;
  /** The moment of judgement: later steps are still to come. */
  now: number;
  resolved?: number;
  /** The trigger's severity today, which is what later steps give to media. */
  priority: number;
  hosts: Host[];
  ancestry: Ancestry;
  holds: Hold[];
  /** Oldest first. */
  acknowledgements: { clock: number; acknowledged: boolean }[];
  /** For a supposed problem. Triggers that are broken by one cause share the object. */
  fault?: Fault;
  /** For a supposed problem: a firing trigger that would keep it from being raised. */
  dependency?: Hold;
  /** Set where a supposed problem stands for several nameless triggers of one host. */
  count?: number;
  closedByCorrelation?: boolean;
  /** What has been disabled since, such as `its trigger is disabled`. */
  cancellation?: string;
  /** What was changed after it began, newest first. */
  changes?: LaterChange[];
  /** When steps are known to have run, by action and step. */
  stepsRun?: Map<string, Map<number, number>>;
}
