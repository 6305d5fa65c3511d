import { timeIfSet } from "../../domain/time.ts";
import { interfaceFix, PROXY_FIXES, proxyTrouble } from "../../domain/watch/breaks.ts";
import { isCutOff, type WatchedHost } from "../../domain/watch/facts.ts";

/** One way in which Zabbix fails to reach a host. */
export interface Fault {
  /** `agent`, `snmp`, `ipmi`, `jmx`, `active_agent` or `proxy`. */
  via: string;
  address?: string;
  proxy?: string;
  error: string;
  since?: string;
}

export function faultsOf({ enabled, proxy, interfaces }: WatchedHost): Fault[] {
  if (!enabled) return [];
  if (isCutOff(proxy)) {
    const since = timeIfSet(proxy.lastSeen);
    return [{ via: "proxy", proxy: proxy.name, error: proxyTrouble(proxy), since }];
  }
  return interfaces.map(({ via, address, error, since }) => ({
    via,
    address,
    error,
    since: timeIfSet(since),
  }));
}

/** The fix for the first of its faults. */
export const reachFix = ({ proxy, interfaces }: WatchedHost): string =>
  isCutOff(proxy) ? PROXY_FIXES[proxy.state] : interfaceFix(interfaces[0]?.via ?? "");
