// An item's `type`, as far as it decides which links the item needs.
import { DEPENDENT_ITEM } from "../codes.ts";

export const AGENT = "0";
export const TRAPPER = "2";
export const SIMPLE_CHECK = "3";
export const INTERNAL = "5";
export const ACTIVE_AGENT = "7";
export const WEB = "9";
export const CALCULATED = "15";
export const SNMP_TRAP = "17";
export const HTTP = "19";
export const SNMP = "20";
const IPMI = "12";
const JMX = "16";

/** Zabbix stops polling these while their interface is unavailable. A ping, say, carries on. */
export const needsInterface = (type: string): boolean => [AGENT, SNMP, IPMI, JMX].includes(type);

/** Zabbix makes these values up itself, so they do not show that the host is alive. */
export const isComputed = (type: string): boolean => type === INTERNAL || type === CALCULATED;

/** A ping or a web check has a value also when the host does not answer. */
export const isProbe = (type: string): boolean => type === SIMPLE_CHECK || type === WEB;

/** The others have no interval: their values come when they come. */
export const isScheduled = (type: string): boolean =>
  ![TRAPPER, SNMP_TRAP, DEPENDENT_ITEM].includes(type);

/** The id of a dependent item's master, and none for any other item. */
export const masterOf = (item: { type: string; master_itemid: string }): string[] =>
  item.type === DEPENDENT_ITEM ? [item.master_itemid] : [];

const NAMES: Record<string, string> = {
  [AGENT]: "agent check",
  [TRAPPER]: "trapper item",
  [SIMPLE_CHECK]: "simple check",
  [INTERNAL]: "internal check",
  [ACTIVE_AGENT]: "active agent check",
  [WEB]: "web item",
  10: "external check",
  11: "database check",
  [IPMI]: "IPMI check",
  13: "SSH check",
  14: "Telnet check",
  [CALCULATED]: "calculated item",
  [JMX]: "JMX check",
  [SNMP_TRAP]: "SNMP trap",
  [DEPENDENT_ITEM]: "dependent item",
  [HTTP]: "HTTP check",
  [SNMP]: "SNMP check",
  21: "script item",
  22: "browser item",
};

export const itemTypeName = (type: string): string => NAMES[type] ?? "item";

/** The `state` of an item or discovery rule. For a trigger, the same number means unknown. */
export const NOT_SUPPORTED = "1";
