import { ENABLED, NO_DATA_COLLECTION } from "../domain/codes.ts";
import { kindOf } from "../domain/interfaces.ts";
import type { Row } from "./client/rows.ts";
import type { Context } from "./context.ts";
import { HOST_NAMES } from "./lookups.ts";

const UP = "1";
export const DOWN = "2";
const PROXY_OFFLINE = "1";
const PROXY_ONLINE = "2";
/** Before 7.0 a proxy has no state, only the time of its last contact. */
const PROXY_SILENCE_SECONDS = 300;
const COMPATIBILITIES: Record<string, ProxyState["compatibility"]> = {
  1: "current",
  2: "outdated",
  3: "unsupported",
};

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
  selectInterfaces: [
    "interfaceid",
    "type",
    "useip",
    "ip",
    "dns",
    "port",
    "available",
    "error",
    "errors_from",
  ],
} as const;

export type HostState = Row<typeof HOST_STATE_QUERY>;

export interface ProxyState {
  proxyid: string;
  name: string;
  proxy_groupid: string;
  lastSeen?: number;
  isDown: boolean;
  /** Zabbix records these two from 6.4. */
  version?: string;
  compatibility?: "current" | "outdated" | "unsupported";
}

/** Unknown is not down: Zabbix has no opinion on a host that it does not poll this way. */
export function availability(...states: string[]): boolean | null {
  if (states.includes(DOWN)) return false;
  return states.includes(UP) ? true : null;
}

// A deleted window leaves the flag set, with no id, until the server's next pass.
export const isInMaintenance = (host: HostState): boolean =>
  host.maintenance_status === "1" && host.maintenanceid !== "0";

/** Zabbix stores 6.0.14 as 60014. */
function dottedVersion(stored: string): string | undefined {
  const parts = /^(\d+)(\d\d)(\d\d)$/.exec(stored)?.slice(1);
  return parts?.map(Number).join(".");
}

export async function readProxies(context: Context): Promise<ProxyState[]> {
  const rows = await context.zabbix.get("proxy", {
    output: ["proxyid", "name", "lastaccess", "state", "proxy_groupid", "version", "compatibility"],
  });
  const serverNow = context.now;
  return rows.map(
    ({ proxyid, name, proxy_groupid, lastaccess, state, version, compatibility }) => ({
      proxyid,
      name,
      proxy_groupid,
      version: dottedVersion(version),
      compatibility: COMPATIBILITIES[compatibility],
      lastSeen: Number(lastaccess) || undefined,
      isDown:
        state === PROXY_OFFLINE ||
        (state !== PROXY_ONLINE && serverNow - Number(lastaccess) > PROXY_SILENCE_SECONDS),
    }),
  );
}

export const isPaused = (host: HostState): boolean =>
  isInMaintenance(host) && host.maintenance_type === NO_DATA_COLLECTION;

export const hasProxy = (host: HostState): boolean =>
  host.proxyid !== "0" || host.proxy_groupid !== "0";

/**
 * The proxy that monitors a host. Of a proxy group with none assigned, a live member if there is
 * one.
 */
export function proxyOf(host: HostState, proxies: ProxyState[]): ProxyState | undefined {
  const own = proxies.find(
    ({ proxyid }) => proxyid === host.proxyid || proxyid === host.assigned_proxyid,
  );
  if (own || host.proxy_groupid === "0") return own;
  const members = proxies.filter(({ proxy_groupid }) => proxy_groupid === host.proxy_groupid);
  return members.find(({ isDown }) => !isDown) ?? members[0];
}

/** Over all of a host's interfaces and its active agent, or just over the agent's two ways. */
export function hostAvailability(host: HostState, only?: "agent"): boolean | null {
  const interfaces = host.interfaces.filter((entry) => !only || kindOf(entry) === only);
  return host.status === ENABLED
    ? availability(host.active_available, ...interfaces.map(({ available }) => available))
    : null;
}
