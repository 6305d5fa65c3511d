// What keeps problems from being raised or seen.
import { abridge, plural } from "../../core/collections.ts";
import { sum } from "../../domain/statistics.ts";
import { formatDuration, timeIfSet } from "../../domain/time.ts";
import { proxyBroken } from "../../domain/watch/breaks.ts";
import { type Break, isCutOff, type ProxyFault } from "../../domain/watch/facts.ts";
import { cutsOffHost, type Gap, gapsIn } from "../../domain/watch/gaps.ts";
import type { Watch } from "../../domain/watch/watch.ts";
import type { Context } from "../../zabbix/context.ts";
import { isInMaintenance } from "../../zabbix/reachability.ts";
import { reasonOf } from "../../zabbix/watch/explain.ts";
import type { TroubledHost } from "../../zabbix/watch/hosts.ts";
import { gapEffects, gapRow } from "../gaps.ts";
import { clip } from "../wording.ts";

const MOST_OF_A_KIND = 2;

export interface BlindSpot {
  kind:
    | "server_stopped"
    | "dead_proxy"
    | "outdated_proxy"
    | "unreachable"
    | "not_watched"
    | "maintenance"
    | "failed_notifications";
  message: string;
  hosts?: number;
  problems?: number;
  triggers?: number;
  notifications?: number;
  since?: string;
  next: string;
}

const nameList = (hosts: { name: string }[]): string =>
  abridge(hosts.map(({ name }) => clip(name, 40)).sort());

const hostCount = (found: TroubledHost[]): string =>
  `${plural(found.length, "host")} (${nameList(found.map(({ host }) => host))})`;

/** The first few, and one more entry that adds up the rest. */
export function firstFew(
  spots: BlindSpot[],
  measure: "hosts" | "problems",
  noun: string,
): BlindSpot[] {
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

export const serverSpot = ({ suggest }: Context, { finding, since }: Break): BlindSpot => ({
  kind: "server_stopped",
  message: `${finding}: all of this is as it was then.`,
  since: timeIfSet(since),
  next: suggest("report", { kind: "health" }),
});

function proxySpot(
  context: Context,
  fault: ProxyFault,
  behind: TroubledHost[],
  group?: string,
): BlindSpot {
  const { now, suggest } = context;
  const { finding, since } = proxyBroken({ ...fault, name: clip(fault.name, 40) }, now);
  const hosts = behind.length;
  if (!isCutOff(fault)) {
    const message = `${finding}. It monitors ${hostCount(behind)}.`;
    return {
      kind: "outdated_proxy",
      message,
      hosts,
      next: suggest("report", { kind: "health", group }),
    };
  }
  const state = since
    ? `Proxy ${clip(fault.name, 40)} has been silent for ${formatDuration(now - since)}`
    : finding;
  return {
    kind: "dead_proxy",
    message: `${state}: no data from ${hostCount(behind)}.`,
    hosts,
    since: timeIfSet(since),
    next: suggest("unreachable", { group }),
  };
}

export function unpolledSpots(
  context: Context,
  found: TroubledHost[],
  group?: string,
): BlindSpot[] {
  const byProxy = Map.groupBy(found, ({ watched }) => watched.proxy?.name);
  const proxies = [...byProxy.values()].flatMap((behind) => {
    const fault = behind[0]?.watched.proxy;
    return fault ? proxySpot(context, fault, behind, group) : [];
  });
  const spots = firstFew(proxies, "hosts", "faulty proxies");
  const direct = found.filter(({ watched }) => watched.interfaces.length > 0);
  if (direct.length === 0) return spots;
  const expected = direct.filter(({ host }) => isInMaintenance(host)).length;
  const excuse = expected > 0 ? `, ${expected} in maintenance` : "";
  const message = `Zabbix cannot poll ${hostCount(direct)}${excuse}.`;
  const next = context.suggest("unreachable", { group });
  return [...spots, { kind: "unreachable", message, hosts: direct.length, next }];
}

const hostsIn = (gaps: Gap[]): number => new Set(gaps.flatMap(({ hosts }) => hosts)).size;

/** An item that no trigger reads hides no problem. What cuts off whole hosts has its own spots. */
function hidesProblems({ example, triggers, rules }: Gap): boolean {
  if (cutsOffHost(example)) return false;
  return triggers > 0 || rules > 0 || example.link === "web_scenario";
}

/**
 * The worst causes among items, rules, scenarios and triggers. Zabbix's errors are left to the
 * health report.
 */
export function unwatchedSpots(
  context: Context,
  watch: Watch,
  { group, isSample }: { group?: string; isSample: boolean },
): BlindSpot[] {
  const gaps = gapsIn(watch).filter(hidesProblems);
  const next = context.suggest("report", { kind: "health", group });
  const spotOf = (own: Gap[], message: string): BlindSpot => {
    const triggers = sum(own.map((gap) => gap.triggers)) || undefined;
    const counts = isSample ? {} : { hosts: hostsIn(own), triggers };
    return { kind: "not_watched", message, ...counts, next };
  };
  const spots = gaps.slice(0, MOST_OF_A_KIND).map((gap) => {
    const [effect] = gapEffects(gapRow(gap, reasonOf(gap.example)));
    const reach = effect ? ` In all, ${isSample ? "at least " : ""}${effect}.` : "";
    return spotOf([gap], `On ${nameList(gap.hosts)}: ${clip(gap.example.finding, 160)}.${reach}`);
  });
  const rest = gaps.slice(MOST_OF_A_KIND);
  if (rest.length === 0) return spots;
  const more = `${isSample ? "At least " : ""}${plural(rest.length, "more cause")}`;
  const message = `${more} of things not being watched, on ${plural(hostsIn(rest), "host")}.`;
  return [...spots, spotOf(rest, message)];
}
