// Zabbix's alerting configuration. Members in snake case are the API's own.
import type { Tag } from "../../../domain/tags.ts";
import type { Formula } from "./formula.ts";
import type { Truth } from "./truth.ts";

export type Condition = Record<"conditiontype" | "operator" | "value" | "value2", string>;

export interface ActionOperation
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
  operations: ActionOperation[];
}

export type Medium = Record<"mediatypeid" | "active" | "severity" | "period", string>;

export interface MediaType {
  name: string;
  enabled: boolean;
  hasProblemTemplate: Truth;
  /** Its latest attempt in the past day failed in transport. */
  isFailing?: boolean;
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
  /**
   * Short of a Super admin's, a token sees its own user's groups without their denials, and only
   * some of others'.
   */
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
