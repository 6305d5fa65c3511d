// Everything that is not being watched, folded by cause.
import { compareKeys, type SortKey } from "../../core/paging.ts";
import { scenarioFailed } from "./breaks.ts";
import { type Break, LINKS, type WatchedHost } from "./facts.ts";
import type { Watch } from "./watch.ts";

/** One cause, and all that it keeps from being watched. */
export interface Gap {
  /** The case that stands for the rest. */
  example: Break;
  /** The example's host comes first. */
  hosts: WatchedHost[];
  items: number;
  rules: number;
  /** Those that cannot fire. */
  triggers: number;
  /** The highest severity among those; -1 without any. */
  level: number;
  /** Triggers that Zabbix calls unknown, and that can still fire. */
  doubtful: number;
}

interface Case {
  broken: Break | undefined;
  hosts: WatchedHost[];
  kind: "host" | "scenario" | "item" | "rule" | "trigger" | "doubt";
  level?: number;
}

/** What is disabled itself was meant to be, and is no case. */
function casesIn(watch: Watch): Case[] {
  const hostOf = ({ hostid }: { hostid: string }): WatchedHost[] =>
    [watch.hosts.get(hostid) ?? []].flat();
  const cases: Case[] = watch.server ? [{ broken: watch.server, hosts: [], kind: "host" }] : [];
  for (const host of watch.hosts.values()) {
    for (const broken of watch.ofHost(host.hostid))
      cases.push({ broken, hosts: [host], kind: "host" });
  }
  for (const scenario of watch.scenarios) {
    // Behind a stopped server or proxy, its last result is an old one.
    const isCurrent = watch.ofHost(scenario.hostid).every(({ link }) => link === "interface");
    if (isCurrent)
      cases.push({ broken: scenarioFailed(scenario), hosts: hostOf(scenario), kind: "scenario" });
  }
  for (const item of watch.items.values()) {
    if (!item.enabled) continue;
    const kind = item.isRule ? "rule" : "item";
    cases.push({ broken: watch.ofItem(item.itemid), hosts: hostOf(item), kind });
  }
  for (const trigger of watch.triggers.values()) {
    if (!trigger.enabled) continue;
    const { triggerid, level } = trigger;
    const hosts = watch.hostsOf(trigger);
    cases.push({ broken: watch.ofTrigger(triggerid), hosts, kind: "trigger", level });
    cases.push({ broken: watch.doubtOf(triggerid), hosts, kind: "doubt" });
  }
  return cases.filter(({ broken }) => broken);
}

function gapOf(cases: Case[]): Gap {
  const count = (wanted: Case["kind"]): number =>
    cases.filter(({ kind }) => kind === wanted).length;
  const level = cases.reduce((worst, { level = -1 }) => Math.max(worst, level), -1);
  const lead =
    cases.find(({ broken }) => broken?.link === "master_item") ??
    (cases.find((entry) => (entry.level ?? -1) === level) as Case);
  return {
    example: lead.broken as Break,
    hosts: [...new Set([lead, ...cases].flatMap(({ hosts }) => hosts))],
    items: count("item"),
    rules: count("rule"),
    triggers: count("trigger"),
    level,
    doubtful: count("doubt"),
  };
}

/** The gap of some hosts that lack something altogether, if there are any. */
export function bareGap(hosts: WatchedHost[], broken: Break): Gap[] {
  return hosts.length > 0 ? [gapOf([{ broken, hosts, kind: "host" }])] : [];
}

type Named = Pick<Break, "link" | "code">;

/** The trigger only waits for values, which is how many a one starts out. */
export const isWaiting = ({ link, code }: Named): boolean =>
  link === "trigger" && code === "no_data";

const WHOLE_HOST_LINKS = LINKS.slice(0, LINKS.indexOf("interface") + 1);

export const cutsOffHost = ({ link }: Named): boolean => WHOLE_HOST_LINKS.includes(link);

/** What cuts off whole hosts comes first, then what silences the worst trigger, then the widest. */
export function rankGap(gap: Gap): SortKey {
  const link = WHOLE_HOST_LINKS.indexOf(gap.example.link);
  return [
    Number(isWaiting(gap.example)),
    link < 0 ? WHOLE_HOST_LINKS.length : link,
    -gap.level,
    -gap.hosts.length,
    -(gap.items + gap.rules + gap.triggers),
    gap.hosts[0]?.name ?? "",
    // A cursor holds this key, and the cause may quote a secret.
    Bun.hash.crc32(gap.example.cause),
  ];
}

/**
 * Worst first. `hostids` leaves out what was read of other hosts only because a trigger spans them.
 */
export function gapsIn(watch: Watch, hostids?: string[]): Gap[] {
  const asked = hostids && new Set(hostids);
  const isAsked = ({ hosts }: Case): boolean =>
    !asked || hosts.length === 0 || hosts.some(({ hostid }) => asked.has(hostid));
  const byCause = Map.groupBy(casesIn(watch).filter(isAsked), ({ broken }) => broken?.cause);
  return [...byCause.values()].map(gapOf).sort((a, b) => compareKeys(rankGap(a), rankGap(b)));
}
