// What the model of Zabbix's event-to-message chain is given. Members in snake case are the API's own.
import type { Tag } from "../../../domain/tags.ts";
import type { Window } from "../../../domain/time.ts";
import type { Formula } from "./formula.ts";
import type { Truth } from "./truth.ts";

export type Condition = Record<"conditiontype" | "operator" | "value" | "value2", string>;

export interface Operation
  extends Record<"esc_period" | "esc_step_from" | "esc_step_to" | "evaltype", string> {
  /** Always "the problem is acknowledged", with 0 or 1. */
  opconditions: { value: string }[];
  /** Missing where the operation runs a command. */
  opmessage?: { default_msg: string; mediatypeid: string };
  opmessage_grp?: { usrgrpid: string }[];
  opmessage_usr?: { userid: string }[];
}

export interface Action
  extends Record<
    "actionid" | "name" | "status" | "esc_period" | "pause_suppressed" | "pause_symptoms",
    string
  > {
  formula?: Formula;
  /** By their label in the formula. */
  conditions: Map<string, Condition>;
  operations: Operation[];
}

export type Medium = Record<"mediatypeid" | "active" | "severity" | "period", string>;

export interface MediaType {
  name: string;
  enabled: boolean;
  hasProblemTemplate: Truth;
}

export interface UserGroup {
  usrgrpid: string;
  name: string;
  users_status: string;
  hostgroup_rights: { id: string; permission: string }[];
  tag_filters: (Tag & { groupid: string })[];
}

export interface User {
  userid: string;
  username: string;
  isSuperAdmin: boolean;
  /** Short of a Super admin's, a token sees its own user's groups without their denials, and only some of others'. */
  sight: "full" | "own" | "partial";
  groups: UserGroup[];
  /** These two are missing where the token may not read them. */
  timezone?: string;
  medias?: Medium[];
}

/** Zabbix's alerting configuration. */
export interface Rules {
  actions: Action[];
  /** User ids by user group. */
  members: Map<string, string[]>;
  /** Only the recipients that matter to the question. */
  users: Map<string, User>;
  mediaTypes: Map<string, MediaType>;
  /** The name of the group, host, template or trigger that a condition of some type refers to. */
  nameOf(conditiontype: string, id: string): string;
  /** Fills in global macros; undefined if one of them is secret. */
  expand(text: string): string | undefined;
  defaultZone: string;
  serverZone?: string;
  /** Otherwise the groups of a trigger's hosts are pooled. */
  needsRightsOnEveryHost: boolean;
}

/** A time during which escalations wait. `to` is Infinity when nobody knows its end. */
export interface Hold extends Window {
  gate: "suppression" | "dependency" | "symptom";
  /** Such as `maintenance 'Patching'`. */
  by: string;
  certain: boolean;
}

export interface MaintenanceHold extends Hold {
  maintenanceid: string;
  tags: (Tag & { operator: string })[];
  tags_evaltype: string;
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
  name: string;
  /** As it began. */
  severity: number;
  tags: Tag[];
  /** The trigger has not fired, so macros in the name and tags stand for unknown text. */
  hypothetical?: boolean;
  /** The token cannot read a template that may add tags. */
  mayHaveMoreTags?: boolean;
}

/** The template triggers that a trigger descends from, and their templates. */
export interface Lineage {
  triggerids: string[];
  templateids: string[];
  complete: boolean;
}

/** An entry of Zabbix's audit log. */
export interface Change {
  kind: "action" | "user" | "user group" | "media type" | "maintenance";
  id: string;
  name: string;
  verb: "created" | "changed" | "deleted";
  clock: number;
}

/** A problem, real or supposed. */
export interface Incident extends EventFacts {
  clock: number;
  /** The moment of judgement: later steps are still to come. */
  now: number;
  resolved?: number;
  /** The trigger's severity today, which is what later steps give to media. */
  priority: number;
  hosts: Host[];
  lineage: Lineage;
  holds: Hold[];
  /** Oldest first. */
  acknowledgements: { clock: number; acknowledged: boolean }[];
  closedByCorrelation?: boolean;
  /** What has been disabled since, such as `its trigger is disabled`. */
  cancellation?: string;
  /** What was changed after it began, newest first. */
  changes?: Change[];
  /** When steps are known to have run, by action and step. */
  stepsRun?: Map<string, Map<number, number>>;
}

/** The gates in the server's order, each with the reason code for a message that stops there. */
export const GATES = {
  correlation: "closed_by_correlation",
  action: "action_disabled",
  conditions: "conditions_not_met",
  recipients: "no_recipients",
  monitored: "escalation_cancelled",
  suppression: "suppressed",
  dependency: "dependency_firing",
  symptom: "symptom_paused",
  step: "resolved_before_step",
  acknowledgement: "operation_conditions_not_met",
  user: "user_disabled",
  permission: "no_host_permission",
  tags: "tag_filtered",
  media: "no_media",
  media_enabled: "media_disabled",
  severity: "severity_filtered",
  period_valid: "invalid_media_period",
  period: "outside_media_period",
  media_type: "media_type_disabled",
  template: "no_message_template",
  delivery: "delivery_failed",
} as const;

export type Gate = keyof typeof GATES;
export const GATE_ORDER = Object.keys(GATES) as Gate[];

/** A gate that does not apply is left out. */
export type Gates = Partial<Record<Gate, Truth>>;

export const gatesThatSay = (truth: Truth, gates: Gates): Gate[] =>
  GATE_ORDER.filter((gate) => gates[gate] === truth);

export type ReasonCode =
  | (typeof GATES)[Gate]
  | "escalation_pending"
  | "delivery_pending"
  | "not_a_recipient"
  | "not_visible"
  | "not_modelled"
  | "configuration_changed"
  | "unexplained";

export interface Reason {
  code: ReasonCode;
  message: string;
  fix: string;
  users?: string[];
  /** Set when `users` holds only the first of them. */
  user_count?: number;
  due?: string;
  /** Zabbix recorded this; every other reason is reconstructed. */
  recorded?: true;
  /** The gate's answer is unknown rather than no. */
  uncertain?: true;
}
