// What keeps problems from being raised, seen or heard of.

import { abridge, plural, unique } from "../../core/collections.ts";
import { DAY } from "../../domain/calendar.ts";
import { scheduleState } from "../../domain/periods.ts";
import { severityName, worstLevel } from "../../domain/severity.ts";
import { formatDuration, rfc3339 } from "../../domain/time.ts";
import { scheduleZone } from "../../zabbix/clock.ts";
import type { Context } from "../../zabbix/context.ts";
import type { Scope } from "../../zabbix/lookups.ts";
import { readMaintenances } from "../../zabbix/maintenance.ts";
import type { OpenProblems, Problem } from "../../zabbix/problems.ts";
import { isInMaintenance } from "../../zabbix/reachability.ts";
import { troubledHosts } from "../../zabbix/watch/hosts.ts";
import { refusalIn } from "../alert/model/records.ts";
import { maskedErrors } from "../alert/queries/records.ts";
import { faultsOf } from "../hosts/faults.ts";
import { clip } from "../wording.ts";

const LONG_SILENCE = DAY;
const MOST_OF_A_KIND = 2;
const MAX_ALERTS = 5000;
const FAILED = 2;
const MESSAGE = "0";

export const unreachableHosts = async (context: Context, scope: Scope) =>
  (await troubledHosts(context, scope))
    .map(({ host, watched }) => ({ host, faults: faultsOf(watched) }))
    .filter(({ faults }) => faults.length > 0);

export type Unreachable = Awaited<ReturnType<typeof unreachableHosts>>;

export interface BlindSpot {
  kind: "dead_proxy" | "unreachable" | "maintenance" | "failed_notifications";
  message: string;
  hosts?: number;
  problems?: number;
  notifications?: number;
  since?: string;
  next: string;
}

const nameList = (names: string[]): string => abridge(names.map((name) => clip(name, 40)).sort());

/** The first few, and one more entry that adds up the rest. */
function firstFew(spots: BlindSpot[], measure: "hosts" | "problems", noun: string): BlindSpot[] {
  const sorted = spots.toSorted((a, b) => (b[measure] ?? 0) - (a[measure] ?? 0));
  const rest = sorted.slice(MOST_OF_A_KIND);
  if (!rest[0] || rest.length === 1) return sorted;
  const total = rest.reduce((count, spot) => count + (spot[measure] ?? 0), 0);
  const message = `${rest.length} more ${noun}, over ${plural(total, measure.slice(0, -1))}.`;
  return [
    ...sorted.slice(0, MOST_OF_A_KIND),
    { kind: rest[0].kind, message, [measure]: total, next: rest[0].next },
  ];
}

export function unpolledSpots(
  { now, suggest }: Context,
  found: Unreachable,
  group?: string,
): BlindSpot[] {
  const next = suggest("unreachable", { group });
  const names = (entries: Unreachable): string => nameList(entries.map(({ host }) => host.name));
  const byProxy = Map.groupBy(found, ({ faults }) => faults[0]?.proxy);
  const proxies = [...byProxy].flatMap(([proxy, entries]): BlindSpot[] => {
    if (proxy === undefined) return [];
    const since = entries[0]?.faults[0]?.since;
    const state = since
      ? `has been silent for ${formatDuration(now - Date.parse(since) / 1000)}`
      : "never connected";
    const message = `Proxy ${clip(proxy, 40)} ${state}: no data from ${plural(entries.length, "host")} (${names(entries)}).`;
    return [{ kind: "dead_proxy", message, hosts: entries.length, since, next }];
  });
  const spots = firstFew(proxies, "hosts", "dead proxies");
  const direct = byProxy.get(undefined);
  if (!direct) return spots;
  const expected = direct.filter(({ host }) => isInMaintenance(host)).length;
  const message = `Zabbix cannot poll ${plural(direct.length, "host")} (${names(direct)})${expected > 0 ? `, ${expected} in maintenance` : ""}.`;
  return [...spots, { kind: "unreachable", message, hosts: direct.length, next }];
}

/** Maintenance of more than a day that hides problems or stops data collection, and other old suppressions. */
export async function maintenanceSpots(
  context: Context,
  scope: Scope,
  problems: Promise<Pick<OpenProblems, "shown" | "suppressedBy">>,
): Promise<BlindSpot[]> {
  const { zabbix, now, suggest } = context;
  const [windows, uncollected, { shown, suppressedBy }] = await Promise.all([
    readMaintenances(context, {
      selectHosts: undefined,
      selectHostGroups: undefined,
      selectTags: undefined,
    }),
    zabbix.get("host", {
      output: ["maintenanceid"],
      ...scope,
      monitored_hosts: true,
      filter: { maintenance_status: 1, maintenance_type: 1 },
    }),
    problems,
  ]);
  const hiddenBy = new Map<string, Problem[]>();
  for (const problem of shown) {
    for (const name of unique(suppressedBy.get(problem.eventid) ?? []))
      hiddenBy.getOrInsert(name, []).push(problem);
  }
  const hides = (hidden: Problem[]): string =>
    `hides ${plural(hidden.length, "problem")} (worst: ${severityName(worstLevel(hidden))})`;
  const darkHosts = Map.groupBy(uncollected, ({ maintenanceid }) => maintenanceid);

  const long = windows.flatMap((window): BlindSpot[] => {
    const [hidden, hosts] = [
      hiddenBy.get(window.name),
      darkHosts.get(window.maintenanceid)?.length,
    ];
    hiddenBy.delete(window.name);
    if (!hidden && !hosts) return [];
    const { state, from = now, to = now } = scheduleState(window, now, scheduleZone(context));
    if (state !== "active" || to - from <= LONG_SILENCE) return [];
    const effects = [
      hidden && hides(hidden),
      hosts && `stops data collection on ${plural(hosts, "host")}`,
    ];
    const message =
      `Maintenance '${clip(window.name, 60)}' began ${formatDuration(now - from)} ago, has ${formatDuration(to - now)} ` +
      `to go, and ${effects.filter(Boolean).join(" and ")}.`;
    const next = suggest("maintenance.list", { active: true });
    return [
      { kind: "maintenance", message, problems: hidden?.length, hosts, since: rfc3339(from), next },
    ];
  });
  // What is left is suppressed by hand or by a window that the token cannot read, for a time that is not known.
  const unknown = [...hiddenBy].flatMap(([name, hidden]): BlindSpot[] => {
    const oldest = hidden.reduce((a, b) => (Number(b.clock) < Number(a.clock) ? b : a));
    const age = now - Number(oldest.clock);
    if (age <= LONG_SILENCE) return [];
    const message = `${name.replace(/^m/, "M")} ${hides(hidden)}, the oldest open for ${formatDuration(age)}.`;
    const next = suggest("problems.get", { event: oldest.eventid });
    return [{ kind: "maintenance", message, problems: hidden.length, next }];
  });
  return firstFew([...long, ...unknown], "problems", "long suppressions");
}

/** Messages about problems that Zabbix gave up on in the last day. */
export async function notificationSpots(context: Context, scope: Scope): Promise<BlindSpot[]> {
  const { zabbix, now, suggest } = context;
  const alerts = await zabbix.get("alert", {
    output: ["alertid", "mediatypeid", "eventid", "p_eventid", "alerttype", "error"],
    ...scope,
    filter: { status: FAILED },
    time_from: now - DAY,
    sortfield: "alertid",
    sortorder: "DESC",
    limit: MAX_ALERTS,
  });
  if (!(await context.zabbix.seesEverything()))
    context.warn("This token may not see other users' failed notifications.");
  const failed = alerts.filter(({ alerttype }) => alerttype === MESSAGE);
  const [commonest] = [...Map.groupBy(failed, ({ error }) => error).values()].sort(
    (a, b) => b.length - a.length,
  );
  if (!commonest?.[0]) return [];
  const { alertid, eventid, p_eventid } = commonest[0];
  const masked = refusalIn(commonest[0].error)
    ? undefined
    : await context.optional("a transport's error", maskedErrors(zabbix, [commonest[0]], {}));
  const error =
    masked === undefined
      ? commonest[0].error
      : (masked?.get(alertid) ?? "an error that could not be read");
  const count = `${alerts.length === MAX_ALERTS ? "At least " : ""}${plural(failed.length, "notification")}`;
  const share = commonest.length < failed.length ? `, ${commonest.length} of them` : "";
  return [
    {
      kind: "failed_notifications",
      message: `${count} failed in the last 24h${share} with: ${clip(error)}`,
      notifications: failed.length,
      next: suggest("alert.why", { event: p_eventid === "0" ? eventid : p_eventid }),
    },
  ];
}
