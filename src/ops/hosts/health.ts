import { some } from "../../core/collections.ts";
import { type Severity, severityName, worstLevel } from "../../domain/severity.ts";
import { timeIfSet } from "../../domain/time.ts";
import type { WatchedHost, WatchedItem } from "../../domain/watch/facts.ts";
import { type Gap, gapsIn } from "../../domain/watch/gaps.ts";
import type { Watch } from "../../domain/watch/watch.ts";
import type { Context } from "../../zabbix/context.ts";
import { type HostRef, hostNotFound } from "../../zabbix/lookups.ts";
import { expectItemErrors } from "../../zabbix/origins/checks.ts";
import { type OpenProblems, openProblems } from "../../zabbix/problems.ts";
import { HOST_STATE_QUERY, hostAvailability, isInMaintenance } from "../../zabbix/reachability.ts";
import { readSurroundings, watchedHosts } from "../../zabbix/watch/hosts.ts";
import { readWatch } from "../../zabbix/watch/read.ts";
import { type Fault, faultsOf } from "./faults.ts";

export interface HostStatus {
  monitored: boolean;
  /** Null when Zabbix has no current opinion, as for a host without an agent. */
  agent_available: boolean | null;
  in_maintenance: boolean;
  maintenance_name?: string;
  /** Suppressed ones included. */
  active_problems: number | null;
  suppressed_problems: number | null;
  highest_severity: Severity | "none" | null;
  stale_items: number | null;
  unsupported_items: number | null;
  /** Enabled triggers that cannot fire. */
  broken_triggers: number | null;
  /** When the host itself last spoke. */
  last_data?: string;
  unreachable?: Fault[];
}

/** A host's enabled items, by how they fare. */
export interface HostItems {
  enabled: WatchedItem[];
  unsupported: WatchedItem[];
  /** Empty where silence is expected, or says nothing about the host. */
  silent: WatchedItem[];
  awaited: WatchedItem[];
  /** Those that promise values. */
  regular: WatchedItem[];
}

export interface HostHealth {
  status: HostStatus;
  problems: OpenProblems | null;
  watch: Watch | null;
  items: HostItems | null;
  gaps: Gap[];
}

function sortItems(watch: Watch, host: WatchedHost): HostItems {
  const enabled = [...watch.items.values()].filter(
    (item) => item.hostid === host.hostid && item.enabled && !item.isRule,
  );
  const expectsData = host.enabled && host.pausedBy === undefined;
  const regular = expectsData ? enabled.filter(({ timing, scenario }) => timing && !scenario) : [];
  return {
    enabled,
    unsupported: enabled.filter(({ unsupported }) => unsupported),
    silent: regular.filter(({ timing }) => timing === "silent"),
    awaited: regular.filter(({ timing }) => timing === "awaited"),
    regular,
  };
}

function problemCounts(problems: OpenProblems | null) {
  if (!problems)
    return { active_problems: null, suppressed_problems: null, highest_severity: null };
  const { shown, suppressedBy } = problems;
  return {
    active_problems: shown.length,
    suppressed_problems: shown.filter(({ eventid }) => suppressedBy.has(eventid)).length,
    highest_severity: shown.length === 0 ? ("none" as const) : severityName(worstLevel(shown)),
  };
}

async function hostState(context: Context, { hostid, host: name }: HostRef) {
  const [[host], surroundings] = await Promise.all([
    context.zabbix.get("host", { ...HOST_STATE_QUERY, hostids: [hostid] }),
    readSurroundings(context),
  ]);
  if (!host) throw hostNotFound(name);
  const [watched] = await watchedHosts(context, [host], surroundings);
  const maintenance = isInMaintenance(host) ? surroundings.maintenanceName(host) : undefined;
  return { host, watched: watched as WatchedHost, maintenance };
}

/** A part that cannot be read is null, and the rest still stands. */
export async function hostHealth(context: Context, ref: HostRef): Promise<HostHealth> {
  const hostids = [ref.hostid];
  expectItemErrors(context.zabbix, hostids);
  const [{ host, watched, maintenance }, problems, watch] = await Promise.all([
    hostState(context, ref),
    context.optional("the host's problems", openProblems(context, { hostids }, {}, 0)),
    context.optional("the host's items and triggers", readWatch(context, { hostids })),
  ]);
  const items = watch && sortItems(watch, watched);
  const gaps = watch ? gapsIn(watch, hostids) : [];
  const faults = faultsOf(watched);
  const isOutOfDate = watch?.server !== undefined || faults[0]?.via === "proxy";
  const lastSpoke = watch?.lastSpoke(ref.hostid);
  const status: HostStatus = {
    monitored: watched.enabled,
    agent_available: isOutOfDate ? null : hostAvailability(host, "agent"),
    in_maintenance: maintenance !== undefined,
    maintenance_name: maintenance,
    ...problemCounts(problems),
    stale_items: items?.silent.length ?? null,
    unsupported_items: items?.unsupported.length ?? null,
    broken_triggers: watch && gaps.reduce((count, { triggers }) => count + triggers, 0),
    last_data: timeIfSet(lastSpoke),
    unreachable: some(faults),
  };
  return { status, problems, watch, items, gaps };
}
