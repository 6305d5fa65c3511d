// What the model of watching is told, and what it answers. Zabbix's errors are not masked here:
// an answer shows a break only through `explain`.

/** The steps from Zabbix to a problem, in order. */
export const LINKS = [
  "server",
  "host",
  "maintenance",
  "proxy",
  "interface",
  "web_scenario",
  "master_item",
  "discovery_rule",
  "item",
  "trigger",
] as const;

export type Link = (typeof LINKS)[number];

/** All but the last are also reason codes of `triggers why`. */
export type BreakCode =
  | "host_disabled"
  | "maintenance_no_data"
  | "no_data"
  | "item_disabled"
  | "item_unsupported"
  | "history_off"
  | "trigger_disabled"
  | "bad_macro"
  | "unexplained"
  | "no_trigger"
  | "no_item";

/** Zabbix's own reason, and the object that it is about. */
export interface Quote {
  kind: "interface" | "item" | "discoveryrule" | "trigger" | "httptest";
  id: string;
  error: string;
}

/** Why something is not being watched. */
export interface Break {
  link: Link;
  code: BreakCode;
  /** Names the broken thing. It has no full stop, as Zabbix's reason may follow. */
  finding: string;
  quote?: Quote;
  fix: string;
  since?: number;
  /** Equal for breaks that one repair would mend, on whichever host. It is never shown. */
  cause: string;
}

export interface InterfaceFault {
  /** Absent for the active agent, which has no interface. */
  interfaceid?: string;
  /** `agent`, `snmp`, `ipmi`, `jmx` or `active_agent`. */
  via: string;
  address?: string;
  error: string;
  since?: number;
}

export interface ProxyFault {
  /** An outdated proxy still delivers, by the configuration that it last received. */
  state: "silent" | "never_connected" | "unsupported" | "outdated" | "empty_group";
  /** The group's, for `empty_group`. */
  name: string;
  version?: string;
  lastSeen?: number;
}

export const isCutOff = (
  proxy: ProxyFault | undefined,
): proxy is ProxyFault & { state: Exclude<ProxyFault["state"], "outdated"> } =>
  proxy !== undefined && proxy.state !== "outdated";

export interface WatchedHost {
  hostid: string;
  /** The visible name. */
  name: string;
  enabled: boolean;
  /** The maintenance that stops its data collection. */
  pausedBy?: string;
  proxy?: ProxyFault;
  interfaces: InterfaceFault[];
}

/** A monitored host with no fault of its own. */
export const soundHost = ({ hostid, name }: Record<"hostid" | "name", string>): WatchedHost => ({
  hostid,
  name,
  enabled: true,
  interfaces: [],
});

/** A web scenario whose last run failed. */
export interface FailedScenario {
  httptestid: string;
  hostid: string;
  name: string;
  stepNumber: number;
  step?: string;
  error?: string;
}

/** An item, or a discovery rule. */
export interface WatchedItem {
  itemid: string;
  hostid: string;
  name: string;
  /** Masked. */
  key: string;
  type: string;
  isRule?: boolean;
  enabled: boolean;
  unsupported: boolean;
  /** A discovery rule can have one and still be supported. */
  error?: string;
  keepsHistory: boolean;
  interfaceid: string;
  /** A dependent item's master, or the item that a calculated one fails on. */
  sourceid?: string;
  /**
   * Undefined if it promises no values, or was not judged. `awaited` is not late for its first.
   * `unheard` is on a host that has never had a value, so nothing tells whether it is late.
   */
  timing?: "on_time" | "awaited" | "unheard" | "silent";
  /**
   * 0 if it has never had a value; undefined if it has no recent one, and no older was looked for.
   */
  lastValueAt?: number;
  /** Set on the items of a failed scenario that get no values because of it. */
  scenario?: FailedScenario;
}

export interface BadMacro {
  macro: string;
  /** Where its value comes from. Undefined if it is defined nowhere. */
  origin?: string;
}

export interface WatchedTrigger {
  triggerid: string;
  name: string;
  level: number;
  enabled: boolean;
  /** Set while Zabbix calls it unknown. */
  error?: string;
  /** As stored, with `{functionid}` for each function. It is never shown. */
  expression: string;
  functions: { functionid: string; itemid: string; function: string }[];
  badMacro?: BadMacro;
}

export interface WatchFacts {
  /** Set while the server is stopped. */
  server?: Break;
  hosts: readonly WatchedHost[];
  /** An item that is not here counts as working. */
  items: readonly WatchedItem[];
  triggers: readonly WatchedTrigger[];
  scenarios: readonly FailedScenario[];
}
