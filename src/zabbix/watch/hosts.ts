// The links from the server to a host: maintenance, proxy and interfaces.
import { uniqueBy } from "../../core/collections.ts";
import { ENABLED, MONITORED_BY, NO_DATA_COLLECTION } from "../../domain/codes.ts";
import { endpointOf, kindOf } from "../../domain/interfaces.ts";
import {
  type InterfaceFault,
  isCutOff,
  type ProxyFault,
  type WatchedHost,
} from "../../domain/watch/facts.ts";
import { allRows } from "../bulk.ts";
import type { Context } from "../context.ts";
import type { Scope } from "../lookups.ts";
import { maintenanceNamer } from "../maintenance.ts";
import { once } from "../once.ts";
import {
  DOWN,
  HOST_STATE_QUERY,
  type HostState,
  hasProxy,
  isPaused,
  type ProxyState,
  proxyOf,
  readProxies,
} from "../reachability.ts";

/** What a host's state is judged against. */
export interface Surroundings {
  /** Null if they could not be read. */
  proxies: ProxyState[] | null;
  maintenanceName(host: HostState): string;
}

export async function readSurroundings(context: Context): Promise<Surroundings> {
  const [proxies, maintenanceName] = await Promise.all([
    context.optional("the proxies", readProxies(context)),
    maintenanceNamer(context),
  ]);
  return { proxies, maintenanceName };
}

export function proxyFault(proxy: ProxyState): ProxyFault | undefined {
  const { name, version, lastSeen, compatibility, isDown } = proxy;
  const faulty = (state: ProxyFault["state"]): ProxyFault => ({ state, name, version, lastSeen });
  if (compatibility === "unsupported") return faulty("unsupported");
  if (isDown) return faulty(lastSeen ? "silent" : "never_connected");
  return compatibility === "outdated" ? faulty("outdated") : undefined;
}

function interfaceFaults(host: HostState): InterfaceFault[] {
  const faults: InterfaceFault[] = host.interfaces
    .filter(({ available }) => available === DOWN)
    .map((entry) => ({
      interfaceid: entry.interfaceid,
      via: kindOf(entry),
      address: endpointOf(entry),
      error: entry.error,
      since: Number(entry.errors_from) || undefined,
    }));
  if (host.active_available === DOWN)
    faults.push({ via: "active_agent", error: "the agent has stopped checking in" });
  return faults;
}

async function proxyGroupNames(context: Context, ids: string[]): Promise<Map<string, string>> {
  if (ids.length === 0) return new Map();
  const groups = await context.optional(
    "the proxy groups",
    context.zabbix.get("proxygroup", { output: ["proxy_groupid", "name"], proxy_groupids: ids }),
  );
  return new Map(groups?.map(({ proxy_groupid, name }) => [proxy_groupid, name]));
}

export async function watchedHosts(
  context: Context,
  hosts: HostState[],
  { proxies, maintenanceName }: Surroundings,
): Promise<WatchedHost[]> {
  const unserved = new Set(
    hosts.filter((host) => proxies && hasProxy(host) && !proxyOf(host, proxies)),
  );
  const groupids = new Set([...unserved].map(({ proxy_groupid }) => proxy_groupid));
  if (groupids.delete("0")) context.incomplete("This token cannot see the host's proxy.");
  const groupNames = await proxyGroupNames(context, [...groupids]);

  function faultOfProxy(host: HostState): ProxyFault | undefined {
    const { proxy_groupid: id } = host;
    if (unserved.has(host) && groupids.has(id))
      return { state: "empty_group", name: groupNames.get(id) ?? id };
    const proxy = proxyOf(host, proxies ?? []);
    return proxy && proxyFault(proxy);
  }

  return hosts.map((host) => {
    const proxy = faultOfProxy(host);
    return {
      hostid: host.hostid,
      name: host.name,
      enabled: host.status === ENABLED,
      pausedBy: isPaused(host) ? maintenanceName(host) : undefined,
      proxy,
      // Behind a dead proxy, the interfaces' states are as old as its last contact.
      interfaces: isCutOff(proxy) ? [] : interfaceFaults(host),
    };
  });
}

export interface TroubledHost {
  host: HostState;
  watched: WatchedHost;
}

/** Every monitored host that has a fault of its proxy or of an interface, or collects no data. */
export const troubledHosts = (context: Context, scope: Scope): Promise<TroubledHost[]> =>
  once(context.zabbix, ["troubled hosts", scope], () => readTroubled(context, scope));

async function readTroubled(context: Context, scope: Scope): Promise<TroubledHost[]> {
  const monitored = (where: object): Promise<HostState[]> =>
    allRows(context, "host", { ...scope, monitored_hosts: true, ...where }, HOST_STATE_QUERY);
  const [surroundings, ...flagged] = await Promise.all([
    readSurroundings(context),
    monitored({ filter: { available: DOWN } }),
    monitored({ filter: { active_available: DOWN } }),
    monitored({ filter: { monitored_by: MONITORED_BY.proxy_group, assigned_proxyid: ["0"] } }),
    monitored({ filter: { maintenance_status: 1, maintenance_type: NO_DATA_COLLECTION } }),
  ]);
  const faulty = surroundings.proxies?.filter(proxyFault) ?? [];
  const proxyids = faulty.map(({ proxyid }) => proxyid);
  const groupids = faulty.map(({ proxy_groupid }) => proxy_groupid).filter((id) => id !== "0");
  const stranded = await Promise.all([
    proxyids.length > 0 ? monitored({ proxyids }) : [],
    groupids.length > 0 ? monitored({ proxy_groupids: groupids }) : [],
  ]);
  const hosts = uniqueBy([...flagged, ...stranded].flat(), "hostid");
  return (await watchedHosts(context, hosts, surroundings))
    .map((watched, index) => ({ watched, host: hosts[index] as HostState }))
    .filter(({ watched }) => watched.proxy || watched.pausedBy || watched.interfaces.length > 0);
}
