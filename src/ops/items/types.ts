/** By an item's `type`. */
const TYPE_NAMES: Record<string, string> = {
  0: "agent",
  2: "trapper",
  3: "simple_check",
  5: "internal",
  7: "active_agent",
  9: "web",
  10: "external",
  11: "database",
  12: "ipmi",
  13: "ssh",
  14: "telnet",
  15: "calculated",
  16: "jmx",
  17: "snmp_trap",
  18: "dependent",
  19: "http",
  20: "snmp",
  21: "script",
  22: "browser",
};

export const typeName = (type: string): string => TYPE_NAMES[type] ?? type;

/** The others have no interval: their values come when they come. */
export const isScheduled = (type: string): boolean =>
  !["trapper", "snmp_trap", "dependent"].includes(typeName(type));

/** The others are pushed to Zabbix, or belong to a web scenario. */
export const isPolled = (type: string): boolean =>
  isScheduled(type) && !["active_agent", "web"].includes(typeName(type));
