import { DEPENDENT_ITEM } from "../../domain/codes.ts";
import { ACTIVE_AGENT, SNMP_TRAP, TRAPPER, WEB } from "../../domain/watch/item-types.ts";

/** The others have no interval: their values come when they come. */
export const isScheduled = (type: string): boolean =>
  ![TRAPPER, SNMP_TRAP, DEPENDENT_ITEM].includes(type);

/** The others are pushed to Zabbix, or belong to a web scenario. */
export const isPolled = (type: string): boolean =>
  isScheduled(type) && type !== ACTIVE_AGENT && type !== WEB;
