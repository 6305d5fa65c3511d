// The one model of whether a thing is being watched. For one that is not, it gives the first
// broken link. What was switched off on purpose comes first, then the path of the data.
import { firstFilled, indexBy, uniqueBy } from "../../core/collections.ts";
import { DEPENDENT_ITEM } from "../codes.ts";
import * as breaks from "./breaks.ts";
import { canBeTrue } from "./expression.ts";
import {
  type Break,
  type FailedScenario,
  isCutOff,
  type WatchedHost,
  type WatchedItem,
  type WatchedTrigger,
  type WatchFacts,
} from "./facts.ts";
import { ACTIVE_AGENT, isComputed, isProbe, needsInterface } from "./item-types.ts";

const TOO_FEW_VALUES = /not (have )?enough data|cannot get values from value cache/i;

/** Whether an unknown trigger's error is about its items, and so not about its own text. */
export const blamesItems = (error: string): boolean =>
  TOO_FEW_VALUES.test(error) || /item is (not supported|disabled)/i.test(error);

export class Watch {
  readonly hosts: ReadonlyMap<string, WatchedHost>;
  /** With the discovery rules. */
  readonly items: ReadonlyMap<string, WatchedItem>;
  readonly triggers: ReadonlyMap<string, WatchedTrigger>;
  readonly scenarios: readonly FailedScenario[];
  readonly server?: Break;

  constructor(
    facts: WatchFacts,
    readonly now: number,
  ) {
    this.hosts = indexBy(facts.hosts, "hostid");
    this.triggers = indexBy(facts.triggers, "triggerid");
    this.scenarios = facts.scenarios;
    this.server = facts.server;
    this.items = indexBy(
      facts.items.map((item) => this.#timed(item)),
      "itemid",
    );
  }

  /** What keeps data from a host as a whole, or from one of its interfaces. */
  ofHost(hostid: string): Break[] {
    const host = this.hosts.get(hostid);
    const cut = this.#hostCut(host) ?? this.#proxyCut(host);
    if (cut) return [cut];
    if (!host) return [];
    return [
      ...(host.proxy ? [breaks.proxyBroken(host.proxy, this.now)] : []),
      ...host.interfaces.map((fault) => breaks.interfaceDown(host, fault, this.now)),
    ];
  }

  /** Why an item or a discovery rule gets no values. */
  ofItem(itemid: string): Break | undefined {
    const item = this.items.get(itemid);
    return item && this.#itemBreak(item);
  }

  /** Why a trigger cannot fire. */
  ofTrigger(triggerid: string): Break | undefined {
    const trigger = this.triggers.get(triggerid);
    if (!trigger) return undefined;
    const disabledHost = this.hostsOf(trigger).find(({ enabled }) => !enabled);
    if (disabledHost) return breaks.hostDisabled(disabledHost);
    if (!trigger.enabled) return breaks.triggerDisabled(trigger);
    // One disabled item stops the whole trigger, whatever its expression.
    const disabledItem = this.#itemsOf(trigger).find(({ enabled }) => !enabled);
    if (disabledItem) return breaks.itemDisabled(disabledItem, false);
    if (this.server) return this.server;

    const starved = this.#starvedFunctions(trigger);
    if (!canBeTrue(trigger.expression, (functionid) => !starved.has(functionid)))
      return starved.values().next().value;
    if (trigger.badMacro) return breaks.macroBad(trigger, trigger.badMacro);
    const isExplained = starved.size > 0 || TOO_FEW_VALUES.test(trigger.error ?? "");
    return trigger.error === undefined || isExplained ? undefined : breaks.triggerUnknown(trigger);
  }

  /** By trigger id, why each that cannot fire cannot. */
  brokenTriggers(): Map<string, Break> {
    const broken = new Map<string, Break>();
    for (const triggerid of this.triggers.keys()) {
      const found = this.ofTrigger(triggerid);
      if (found) broken.set(triggerid, found);
    }
    return broken;
  }

  /**
   * Why Zabbix calls a trigger unknown that can still fire: it needs more values, or only one side
   * of an `or` is broken.
   */
  doubtOf(triggerid: string): Break | undefined {
    const trigger = this.triggers.get(triggerid);
    if (trigger?.error === undefined || this.ofTrigger(triggerid)) return undefined;
    return this.#starvedFunctions(trigger).values().next().value ?? breaks.triggerWaiting(trigger);
  }

  /** When the host itself last sent a value. What Zabbix works out or probes for does not count. */
  lastSpoke(hostid: string): number | undefined {
    const own = [...this.items.values()].filter(
      (item) => item.hostid === hostid && item.enabled && !item.isRule,
    );
    const measured = own.filter((item) => !isComputed(this.#originOf(item).type));
    const spoken = measured.filter((item) => !isProbe(this.#originOf(item).type));
    const clocks = firstFilled([spoken, measured, own]).map(({ lastValueAt = 0 }) => lastValueAt);
    return clocks.reduce((a, b) => Math.max(a, b), 0) || undefined;
  }

  /** The items that one takes its values from, nearest first. Calculated ones can form a ring. */
  sourcesOf(item: WatchedItem): WatchedItem[] {
    const chain = new Set([item]);
    for (const { sourceid = "" } of chain) chain.add(this.items.get(sourceid) ?? item);
    return [...chain].slice(1);
  }

  hostsOf(trigger: WatchedTrigger): WatchedHost[] {
    const hosts = this.#itemsOf(trigger).flatMap(({ hostid }) => this.hosts.get(hostid) ?? []);
    return uniqueBy(hosts, "hostid");
  }

  /** Behind a fault that is known, the first values are not merely still to come. */
  #timed(item: WatchedItem): WatchedItem {
    const isLate = item.timing === "unheard" && this.ofHost(item.hostid).length > 0;
    return isLate ? { ...item, timing: "silent" } : item;
  }

  /** The item that collects what a dependent one holds. */
  #originOf(item: WatchedItem): WatchedItem {
    return [item, ...this.sourcesOf(item)].find(({ type }) => type !== DEPENDENT_ITEM) ?? item;
  }

  #itemsOf({ functions }: WatchedTrigger): WatchedItem[] {
    return functions.flatMap(({ itemid }) => this.items.get(itemid) ?? []);
  }

  /** By function id, why each function that gets no values gets none. */
  #starvedFunctions({ functions }: WatchedTrigger): Map<string, Break> {
    const starved = new Map<string, Break>();
    for (const { functionid, itemid, function: name } of functions) {
      const item = this.items.get(itemid);
      const broken = item && this.#functionBreak(name, item);
      if (broken) starved.set(functionid, broken);
    }
    return starved;
  }

  #functionBreak(name: string, item: WatchedItem): Break | undefined {
    const broken = this.#itemBreak(item);
    // Missing values are what `nodata` is for, but it waits for a proxy and for maintenance.
    const isExpected = name === "nodata" && !["proxy", "maintenance"].includes(broken?.link ?? "");
    if (broken && !isExpected) return broken;
    return item.keepsHistory ? undefined : breaks.historyOff(item);
  }

  #hostCut(host: WatchedHost | undefined): Break | undefined {
    if (host && !host.enabled) return breaks.hostDisabled(host);
    if (this.server) return this.server;
    return host?.pausedBy === undefined ? undefined : breaks.hostPaused(host);
  }

  #proxyCut(host: WatchedHost | undefined): Break | undefined {
    const proxy = host?.proxy;
    return isCutOff(proxy) ? breaks.proxyBroken(proxy, this.now) : undefined;
  }

  #pathBreak(item: WatchedItem, host: WatchedHost | undefined): Break | undefined {
    const cut = this.#hostCut(host) ?? this.#proxyCut(host);
    if (cut || !host) return cut;
    const fault = host.interfaces.find(({ interfaceid }) =>
      interfaceid === undefined
        ? item.type === ACTIVE_AGENT
        : interfaceid === item.interfaceid && needsInterface(item.type),
    );
    return fault && breaks.interfaceDown(host, fault, this.now);
  }

  /** The break furthest upstream, among the item and its sources. */
  #itemBreak(item: WatchedItem): Break | undefined {
    const host = this.hosts.get(item.hostid);
    if (!item.enabled && host?.enabled !== false) return breaks.itemDisabled(item, false);
    const chain = [item, ...this.sourcesOf(item)];
    const found = chain.map((link, index) => {
      const isMaster = chain[index - 1]?.type === DEPENDENT_ITEM;
      return this.#pathBreak(link, host) ?? this.#ownBreak(link, isMaster);
    });
    return found.findLast((broken) => broken);
  }

  #ownBreak(item: WatchedItem, isMaster: boolean): Break | undefined {
    if (!item.enabled) return breaks.itemDisabled(item, isMaster);
    if (item.scenario) return breaks.scenarioFailed(item.scenario);
    if (item.unsupported || item.error) return breaks.itemUnsupported(item, isMaster);
    if (item.timing !== "silent" && item.timing !== "unheard") return undefined;
    // An outdated proxy does not know of items that were added since.
    const proxy = this.hosts.get(item.hostid)?.proxy;
    if (proxy) return breaks.proxyBroken(proxy, this.now);
    if (item.timing === "unheard") return breaks.noValuesYet;
    return breaks.itemSilent(item, isMaster, this.#originOf(item).type, this.now);
  }
}
