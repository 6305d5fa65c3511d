import { ENABLED, NO_DATA_COLLECTION } from "../../domain/codes.ts";
import { type Severity, severityName, worstLevel } from "../../domain/severity.ts";
import { rfc3339 } from "../../domain/time.ts";
import type { Context } from "../../zabbix/context.ts";
import { type ItemHealth, itemHealth } from "../../zabbix/item-health.ts";
import { type HostRef, hostNotFound } from "../../zabbix/lookups.ts";
import { maintenanceNamer } from "../../zabbix/maintenance.ts";
import { type OpenProblems, openProblems } from "../../zabbix/problems.ts";
import {
  type Fault,
  faultsOf,
  HOST_STATE_QUERY,
  hasProxy,
  hostAvailability,
  isInMaintenance,
  proxyOf,
  readProxies,
} from "../../zabbix/reachability.ts";

export interface HostStatus {
  monitored: boolean;
  /** Null when Zabbix has no opinion, as for a host without an agent. */
  agent_available: boolean | null;
  in_maintenance: boolean;
  maintenance_name?: string;
  /** Suppressed ones included. */
  active_problems: number | null;
  suppressed_problems: number | null;
  highest_severity: Severity | "none" | null;
  stale_items: number | null;
  unsupported_items: number | null;
  last_data?: string;
  unreachable?: Fault[];
}

export interface HostHealth {
  status: HostStatus;
  groups: { name: string }[];
  /** False for a disabled host or one in maintenance without data collection: silence is then no fault. */
  expectsData: boolean;
  problems: OpenProblems | null;
  items: ItemHealth | null;
}

/** A host's state, problems and items, read together. A part that fails is null, and the rest still stands. */
export async function hostHealth(
  context: Context,
  { hostid, host: name }: HostRef,
): Promise<HostHealth> {
  const { zabbix } = context;
  const hostids = [hostid];
  const [[host], problems, allItems, proxies, nameWindow] = await Promise.all([
    zabbix.get("host", { ...HOST_STATE_QUERY, selectHostGroups: ["name"], hostids }),
    context.optional("the host's problems", openProblems(context, { hostids }, {}, 0)),
    context.optional("the host's items", itemHealth(context, hostid)),
    context.optional("the proxies", readProxies(context)),
    maintenanceNamer(context),
  ]);
  if (!host) throw hostNotFound(name);

  const monitored = host.status === ENABLED;
  const inMaintenance = isInMaintenance(host);
  const expectsData = monitored && !(inMaintenance && host.maintenance_type === NO_DATA_COLLECTION);
  const items = allItems && (expectsData ? allItems : { ...allItems, silent: [], awaited: [] });
  const faults = monitored ? faultsOf(host, proxies ?? []) : [];
  if (proxies && hasProxy(host) && !proxyOf(host, proxies))
    context.incomplete("This token cannot see the host's proxy.");
  const shown = problems?.shown;
  const status: HostStatus = {
    monitored,
    agent_available: faults[0]?.via === "proxy" ? null : hostAvailability(host, "agent"),
    in_maintenance: inMaintenance,
    maintenance_name: inMaintenance ? nameWindow(host) : undefined,
    active_problems: shown?.length ?? null,
    suppressed_problems:
      shown?.filter(({ eventid }) => problems?.suppressedBy.has(eventid)).length ?? null,
    highest_severity: !shown ? null : shown.length === 0 ? "none" : severityName(worstLevel(shown)),
    stale_items: items?.silent.length ?? null,
    unsupported_items: items?.unsupported.length ?? null,
    last_data: items?.newestClock ? rfc3339(items.newestClock) : undefined,
    unreachable: faults.length > 0 ? faults : undefined,
  };
  return { status, groups: host.hostgroups, expectsData, problems, items };
}
