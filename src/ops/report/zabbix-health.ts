// The part of the health report that is about Zabbix itself: nodes, load and proxies.
import { unique } from "../../core/collections.ts";
import { MINUTE } from "../../domain/calendar.ts";
import { timeIfSet } from "../../domain/time.ts";
import { proxyBroken } from "../../domain/watch/breaks.ts";
import type { Break } from "../../domain/watch/facts.ts";
import { INTERNAL } from "../../domain/watch/item-types.ts";
import { isAlive, type ServerNode, serverBreak } from "../../domain/watch/server.ts";
import type { Context } from "../../zabbix/context.ts";
import {
  HOST_STATE_QUERY,
  hasProxy,
  type ProxyState,
  readProxies,
} from "../../zabbix/reachability.ts";
import { proxyFault } from "../../zabbix/watch/hosts.ts";
import { type ServerReport, serverState } from "../../zabbix/watch/server.ts";
import {
  type Ailment,
  ailmentsOf,
  isHigh,
  type Load,
  type Vitals,
  vitalsOf,
} from "./model/vitals.ts";

/** The health templates check most things each minute, and the queue at least every ten. */
const FRESH = 15 * MINUTE;
const MOST_PROXIES = 20;
const FEWEST_LOADS = 3;

interface AllVitals {
  server: Vitals;
  /** By the name of the host that measures the proxy. */
  proxies: [string, Vitals][];
}

/** An internal item describes whichever server or proxy monitors its host. */
async function readVitals(context: Context): Promise<AllVitals> {
  const { zabbix } = context;
  const internal = {
    output: ["hostid", "key_", "lastvalue", "lastclock"],
    monitored: true,
    filter: { type: INTERNAL, state: 0 },
    // Most hosts have such an item, about themselves.
    search: { key_: "zabbix[host," },
    startSearch: true,
    excludeSearch: true,
  } as const;
  const items = await zabbix.get("item", internal, { lane: "vitals" });
  const fresh = items.filter(({ lastclock }) => context.now - Number(lastclock) < FRESH);
  const hostids = unique(fresh.map(({ hostid }) => hostid));
  const hosts =
    hostids.length > 0 ? await zabbix.get("host", { ...HOST_STATE_QUERY, hostids }) : [];
  const measuredOn = (own: typeof hosts): Vitals =>
    vitalsOf(
      fresh
        .filter((item) => own.some(({ hostid }) => hostid === item.hostid))
        .map(({ key_, lastvalue }) => ({ key: key_, value: Number(lastvalue) })),
    );
  return {
    server: measuredOn(hosts.filter((host) => !hasProxy(host))),
    proxies: hosts.filter(hasProxy).map((host) => [host.name, measuredOn([host])]),
  };
}

const ailmentOf = ({ finding, fix }: Break): Ailment => ({ message: `${finding}.`, fix });

const lostNode = ({ name }: ServerNode): Ailment => ({
  message: `HA node ${name} is not responding.`,
  fix: "Start it, or remove it with the server's ha_remove_node command.",
});

const isLost = (node: ServerNode, now: number): boolean =>
  node.name !== "" && node.state !== "stopped" && !isAlive(node, now);

/** Only a running server keeps a proxy's state. */
const proxyRow = (proxy: ProxyState, { running }: ServerReport) => ({
  name: proxy.name,
  state: running === false ? "unknown" : (proxyFault(proxy)?.state ?? "online"),
  version: proxy.version,
  last_seen: timeIfSet(proxy.lastSeen),
});

/** All that are high, and at least the first few. */
const telling = (loads: Load[] | null | undefined): Load[] | null =>
  loads?.filter((load, index) => index < FEWEST_LOADS || isHigh(load)) ?? null;

const nodeRow = (node: ServerNode, now: number) => ({
  name: node.name || "standalone",
  state: isAlive(node, now) || node.state === "stopped" ? node.state : "unavailable",
  last_seen: timeIfSet(node.lastSeen),
});

const faultyFirst = (a: ProxyState, b: ProxyState): number =>
  Number(!proxyFault(a)) - Number(!proxyFault(b)) || a.name.localeCompare(b.name);

function findingsOf(
  server: ServerReport,
  proxies: ProxyState[],
  vitals: AllVitals | null,
  now: number,
): Ailment[] {
  // A stopped server hears from no proxy.
  if (server.running === false) return [ailmentOf(serverBreak(server, now))];
  const faults = proxies.flatMap((proxy) => proxyFault(proxy) ?? []).slice(0, MOST_PROXIES);
  return [
    ...(server.nodes ?? []).filter((node) => isLost(node, now)).map(lostNode),
    ...(vitals ? ailmentsOf(vitals.server, "the server") : []),
    ...faults.map((fault) => ailmentOf(proxyBroken(fault, now))),
    ...(vitals?.proxies ?? []).flatMap(([host, own]) => ailmentsOf(own, `the proxy of ${host}`)),
  ];
}

export async function zabbixHealth(context: Context) {
  const [server, proxies, measured] = await Promise.all([
    serverState(context),
    context.optional("the proxies", readProxies(context)),
    context.optional("Zabbix's internal items", readVitals(context)),
  ]);
  const { now } = context;
  // What a stopped server last stored about itself says nothing about now.
  const vitals = server.running === false ? undefined : measured?.server;
  if (vitals && !vitals.processes) {
    context.warn(
      "The server's queue, processes and caches are not known: this token sees no current " +
        "values of the template 'Zabbix server health'.",
    );
  }
  const findings = findingsOf(server, proxies ?? [], measured, now);
  const isProvenWell = server.running && vitals?.processes && proxies ? true : null;
  return {
    well: findings.length > 0 ? false : isProvenWell,
    findings,
    server: {
      running: server.running,
      inferred: (server.running !== null && server.inferred) || undefined,
      last_seen: timeIfSet(server.lastSeen),
    },
    nodes: server.nodes?.map((node) => nodeRow(node, now)) ?? null,
    queue_over_10m: vitals?.queue ?? null,
    busiest_processes: telling(vitals?.processes),
    fullest_caches: telling(vitals?.caches),
    proxy_count: proxies?.length ?? null,
    proxies:
      proxies
        ?.toSorted(faultyFirst)
        .slice(0, MOST_PROXIES)
        .map((proxy) => proxyRow(proxy, server)) ?? null,
  };
}

export type ZabbixHealth = Awaited<ReturnType<typeof zabbixHealth>>;
