// Why triggers cannot fire, by the model of what is being watched.
import { plural } from "../../../core/collections.ts";
import type { Break } from "../../../domain/watch/facts.ts";
import { Watch } from "../../../domain/watch/watch.ts";
import { allRows } from "../../../zabbix/bulk.ts";
import type { Context } from "../../../zabbix/context.ts";
import type { Scope } from "../../../zabbix/lookups.ts";
import { readEstateWatch } from "../../../zabbix/watch/estate.ts";
import { explain, reasonOf } from "../../../zabbix/watch/explain.ts";
import {
  ITEM_QUERY,
  TRIGGER_QUERY,
  watchedItems,
  watchedTriggers,
} from "../../../zabbix/watch/facts.ts";
import { readWatch } from "../../../zabbix/watch/read.ts";
import type { Fault } from "../model/firing.ts";

/** For this many hosts, each item's silence is judged too. */
const FEW_HOSTS = 25;
const MAX_CUT_OFF_HOSTS = 200;
const MAX_ERRORS_READ = 100;

/** An outage says nothing of another time, but a fault in the configuration will still be there. */
const isOutage = ({ code }: Break): boolean => code === "no_data" || code === "maintenance_no_data";

/**
 * An estate's model names the hosts that are cut off. This adds what that does to their triggers.
 */
async function readCutOff(context: Context, estate: Watch): Promise<Watch[]> {
  const cutOff = [...estate.hosts.keys()].filter((hostid) => estate.ofHost(hostid).some(isOutage));
  if (cutOff.length === 0 || estate.server) return [];
  if (cutOff.length > MAX_CUT_OFF_HOSTS) {
    const more = plural(cutOff.length - MAX_CUT_OFF_HOSTS, "more host");
    context.incomplete(
      `Zabbix is not hearing from ${more}, whose triggers are judged as if it were.`,
    );
  }
  const hostids = cutOff.slice(0, MAX_CUT_OFF_HOSTS);
  const [items, triggers] = await Promise.all([
    allRows(context, "item", { hostids, webitems: true }, ITEM_QUERY),
    allRows(context, "trigger", { hostids, active: true }, TRIGGER_QUERY),
  ]);
  const facts = {
    hosts: [...estate.hosts.values()],
    items: watchedItems(context, { items, rules: [], scenarios: [] }),
    triggers: await watchedTriggers(context, triggers, items),
    scenarios: [],
  };
  return [new Watch(facts, estate.now)];
}

async function readBreaks(
  context: Context,
  scope: Scope,
  isNow: boolean,
): Promise<{ ofTrigger: Map<string, Break>; ofServer?: Break }> {
  const { hostids } = scope;
  const isFew = hostids !== undefined && hostids.length <= FEW_HOSTS;
  const first = await (isFew ? readWatch(context, { hostids }) : readEstateWatch(context, scope));
  const watches = [first, ...(isNow && !isFew ? await readCutOff(context, first) : [])];
  const ofTrigger = new Map<string, Break>();
  for (const watch of watches) {
    for (const triggerid of watch.triggers.keys()) {
      const broken = watch.ofTrigger(triggerid);
      if (broken && (isNow || !isOutage(broken))) ofTrigger.set(triggerid, broken);
    }
  }
  return { ofTrigger, ofServer: isNow ? first.server : undefined };
}

export interface Faults {
  ofTrigger: Map<string, Fault | undefined>;
  /** Set while the server is stopped. */
  ofAll?: Fault;
}

/** Triggers that are broken by one cause get the same fault, in the words of the first of them. */
export async function readFaults(context: Context, scope: Scope, isNow: boolean): Promise<Faults> {
  const { ofTrigger, ofServer } = await readBreaks(context, scope, isNow);
  const byCause = new Map<string, Break>();
  for (const broken of [ofServer, ...ofTrigger.values()])
    if (broken) byCause.getOrInsert(broken.cause, broken);
  const breaks = [...byCause.values()];
  const quoted = await explain(context, breaks.slice(0, MAX_ERRORS_READ));
  const faults = new Map(breaks.map((one, index) => [one.cause, quoted[index] ?? reasonOf(one)]));
  return {
    ofTrigger: new Map([...ofTrigger].map(([id, { cause }]) => [id, faults.get(cause)])),
    ofAll: ofServer && faults.get(ofServer.cause),
  };
}
