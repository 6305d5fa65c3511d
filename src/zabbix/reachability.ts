import { uniqueBy } from "../core/collections.ts";
import { ENABLED } from "../domain/codes.ts";
import { rfc3339 } from "../domain/time.ts";
import type { Row } from "./client/rows.ts";
import type { Context } from "./context.ts";
import { HOST_NAMES, type Scope } from "./lookups.ts";

const UP = "1";
const DOWN = "2";
const PROXY_OFFLINE = "1";
const PROXY_ONLINE = "2";
/** Before 7.0 a proxy has no state, only the time of its last contact. */
const PROXY_SILENCE_SECONDS = 300;
const INTERFACE_TYPES: Record<string, string> = { 1: "agent", 2: "snmp", 3: "ipmi", 4: "jmx" };

export const HOST_STATE_QUERY = {
  output: [
    ...HOST_NAMES,
    "status",
    "maintenance_status",
    "maintenance_type",
    "maintenanceid",
    "active_available",
    "proxyid",
    "proxy_groupid",
    "assigned_proxyid",
  ],
  selectInterfaces: ["type", "useip", "ip", "dns", "port", "available", "error", "errors_from"],
} as const;

export type HostState = Row<typeof HOST_STATE_QUERY>;
type Interface = HostState["interfaces"][number];

export interface Proxy {
  proxyid: string;
  name: string;
  proxy_groupid: string;
  lastSeen?: number;
  isDown: boolean;
}

/** One way in which Zabbix fails to reach a host. */
export interface Fault {
  /** `agent`, `snmp`, `ipmi`, `jmx`, `active_agent` or `proxy`. */
  via: string;
  address?: string;
  proxy?: string;
  error: string;
  since?: string;
}

export const interfaceType = ({ type }: Interface): string => INTERFACE_TYPES[type] ?? type;
export const interfaceAddress = ({ useip, ip, dns, port }: Interface): string =>
  `${useip === "1" ? ip : dns}:${port}`;

/** Unknown is not down: Zabbix has no opinion on a host that it does not poll this way. */
export const availability = (...states: string[]): boolean | null =>
  states.includes(DOWN) ? false : states.includes(UP) ? true : null;

// A deleted window leaves the flag set, with no id, until the server's next pass.
export const isInMaintenance = (host: HostState): boolean =>
  host.maintenance_status === "1" && host.maintenanceid !== "0";

export async function readProxies(context: Context): Promise<Proxy[]> {
  const rows = await context.zabbix.get("proxy", {
    output: ["proxyid", "name", "lastaccess", "state", "proxy_groupid"],
  });
  const serverNow = context.now;
  return rows.map(({ proxyid, name, proxy_groupid, lastaccess, state }) => ({
    proxyid,
    name,
    proxy_groupid,
    lastSeen: Number(lastaccess) || undefined,
    isDown:
      state === PROXY_OFFLINE ||
      (state !== PROXY_ONLINE && serverNow - Number(lastaccess) > PROXY_SILENCE_SECONDS),
  }));
}

export const hasProxy = (host: HostState): boolean =>
  host.proxyid !== "0" || host.proxy_groupid !== "0";

/** The proxy that monitors a host. Of a proxy group with none assigned, a live member if there is one. */
export function proxyOf(host: HostState, proxies: Proxy[]): Proxy | undefined {
  const own = proxies.find(
    ({ proxyid }) => proxyid === host.proxyid || proxyid === host.assigned_proxyid,
  );
  if (own || host.proxy_groupid === "0") return own;
  const members = proxies.filter(({ proxy_groupid }) => proxy_groupid === host.proxy_groupid);
  return members.find(({ isDown }) => !isDown) ?? members[0];
}

export function faultsOf(host: HostState, proxies: Proxy[]): Fault[] {
  const proxy = proxyOf(host, proxies);
  // Behind a dead proxy, the interfaces' states are as old as its last contact.
  if (proxy?.isDown) {
    const error = `proxy ${proxy.name} ${proxy.lastSeen ? "is not reporting" : "has never connected"}`;
    return [
      {
        via: "proxy",
        proxy: proxy.name,
        error,
        since: proxy.lastSeen ? rfc3339(proxy.lastSeen) : undefined,
      },
    ];
  }
  const faults: Fault[] = host.interfaces
    .filter(({ available }) => available === DOWN)
    .map((entry) => ({
      via: interfaceType(entry),
      address: interfaceAddress(entry),
      error: entry.error,
      since: entry.errors_from === "0" ? undefined : rfc3339(entry.errors_from),
    }));
  if (host.active_available === DOWN)
    faults.push({ via: "active_agent", error: "the agent has stopped checking in" });
  return faults;
}

/** Every monitored host that Zabbix cannot poll. */
export async function unreachableHosts(
  context: Context,
  scope: Scope,
): Promise<{ host: HostState; faults: Fault[] }[]> {
  const { zabbix } = context;
  const monitored = (query: object): Promise<HostState[]> =>
    zabbix.get("host", { ...HOST_STATE_QUERY, ...scope, monitored_hosts: true, ...query });
  const [unavailable, silent, proxies] = await Promise.all([
    monitored({ filter: { available: DOWN } }),
    monitored({ filter: { active_available: DOWN } }),
    context.optional("the proxies", readProxies(context)).then((found) => found ?? []),
  ]);
  const dead = proxies.filter(({ isDown }) => isDown);
  const deadGroups = dead.map(({ proxy_groupid }) => proxy_groupid).filter((id) => id !== "0");
  const stranded = await Promise.all([
    dead.length > 0 ? monitored({ proxyids: dead.map(({ proxyid }) => proxyid) }) : [],
    deadGroups.length > 0 ? monitored({ proxy_groupids: deadGroups }) : [],
  ]);
  return uniqueBy([...unavailable, ...silent, ...stranded.flat()], "hostid")
    .map((host) => ({ host, faults: faultsOf(host, proxies) }))
    .filter(({ faults }) => faults.length > 0);
}

/** Over all of a host's interfaces and its active agent, or just over the agent's two ways. */
export function hostAvailability(host: HostState, only?: "agent"): boolean | null {
  const interfaces = host.interfaces.filter((entry) => !only || interfaceType(entry) === only);
  return host.status === ENABLED
    ? availability(host.active_available, ...interfaces.map(({ available }) => available))
    : null;
}
