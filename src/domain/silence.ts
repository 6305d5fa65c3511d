import { indexBy } from "../core/collections.ts";
import { DEPENDENT_ITEM } from "./codes.ts";
import { silenceDeadline } from "./intervals.ts";
import { sum } from "./statistics.ts";
import { zabbixSeconds } from "./time.ts";
import { ACTIVE_AGENT, isScheduled } from "./watch/item-types.ts";

export interface PolledItem {
  itemid: string;
  type: string;
  key_: string;
  delay: string;
  history: string;
  master_itemid: string;
  preprocessing: { type: string; params: string; error_handler: string }[];
}

/** Given the time of an item's last value, the instant after which it is silent. */
export type Deadline = (lastClock: number) => number;

const EVENT_DRIVEN_KEY = /^(log|logrt|eventlog|mqtt\.get)\[/;
/**
 * Checked on schedule, but with a value only when a web scenario fails or VMware has logged
 * something.
 */
const OCCASIONAL_KEY = /^(web\.test\.error|vmware\.eventlog)\[/;
const DISCARD_UNCHANGED = "19";
const DISCARD_WITH_HEARTBEAT = "20";
const DISCARD_ON_ERROR = "1";

type Step = Record<"type" | "error_handler", string>;

const mayDiscardAll = ({ type, error_handler }: Step): boolean =>
  type === DISCARD_UNCHANGED || error_handler === DISCARD_ON_ERROR;

export const mayDiscard = (step: Step): boolean =>
  mayDiscardAll(step) || step.type === DISCARD_WITH_HEARTBEAT;

/** The item, then its masters in turn, as far as they are known. */
function withMasters(item: PolledItem, byId: Map<string, PolledItem>): PolledItem[] {
  const master = item.type === DEPENDENT_ITEM ? byId.get(item.master_itemid) : undefined;
  return master ? [item, ...withMasters(master, byId)] : [item];
}

function hasInterval({ type, key_ }: PolledItem): boolean {
  if (type === ACTIVE_AGENT && EVENT_DRIVEN_KEY.test(key_)) return false;
  return isScheduled(type) && !OCCASIONAL_KEY.test(key_);
}

/**
 * When each item falls silent, or undefined for one that promises no values: trappers, logs, items
 * that keep no history or may discard every value. A dependent item keeps its master's rhythm.
 */
export function deadlinesFor<Item extends PolledItem>(
  items: readonly Item[],
  expand: (text: string) => string,
  zone: string,
): (item: Item) => Deadline | undefined {
  const byId = indexBy<PolledItem, "itemid">(items, "itemid");
  return (item) => {
    if (zabbixSeconds(expand(item.history)) === 0) return undefined;
    const chain = withMasters(item, byId);
    const source = chain.at(-1) as PolledItem;
    const steps = chain.flatMap(({ preprocessing }) => preprocessing);
    if (!hasInterval(source) || steps.some(mayDiscardAll)) return undefined;
    const heartbeats = steps.filter(({ type }) => type === DISCARD_WITH_HEARTBEAT);
    const heartbeat = sum(
      heartbeats.map(({ params }) => zabbixSeconds(expand(params)) ?? Number.NaN),
    );
    if (Number.isNaN(heartbeat)) return undefined;
    const delay = expand(source.delay);
    if (silenceDeadline(delay, 0, zone) === undefined) return undefined;
    return (lastClock) =>
      silenceDeadline(delay, lastClock, zone, heartbeat) ?? Number.POSITIVE_INFINITY;
  };
}

/** The texts of an item in which a macro can change its rhythm. */
export const rhythmTexts = (item: PolledItem): string[] => [
  item.delay,
  item.history,
  ...item.preprocessing
    .filter((step) => step.type === DISCARD_WITH_HEARTBEAT)
    .map((step) => step.params),
];
