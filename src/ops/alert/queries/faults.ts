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
  UNNAMED_TRIGGER_QUERY,
  watchedItems,
  watchedTriggers,
} from "../../../zabbix/watch/facts.ts";
import { troubledHosts } from "../../../zabbix/watch/hosts.ts";
import { readWatch } from "../../../zabbix/watch/read.ts";
import { stoppedServer } from "../../../zabbix/watch/server.ts";
import type { Fault } from "../model/firing.ts";

/** For this many hosts, each item's silence is judged too. */
const FEW_HOSTS = 25;
const MAX_CUT_OFF_HOSTS = 200;
const MAX_ERRORS_READ = 100;

/** An outage says nothing of another time, but a fault in the configuration will still be there. */
const isOutage = ({ code }: Break): boolean => code === "no_data" || code === "maintenance_no_data";

/** An estate's model names the hosts that are cut off. This is what that does to their triggers. */
async function readCutOff(context: Context, scope: Scope): Promise<Map<string, Break>> {
  const [server, troubled] = await Promise.all([
    stoppedServer(context),
    troubledHosts(context, scope),
  ]);
  const bare = { hosts: troubled.map(({ watched }) => watched), scenarios: [] };
  const ofHosts = new Watch({ ...bare, items: [], triggers: [] }, context.now);
  const cutOff = [...ofHosts.hosts.keys()].filter((id) => ofHosts.ofHost(id).some(isOutage));
  if (cutOff.length === 0 || server) return new Map();
  if (cutOff.length > MAX_CUT_OFF_HOSTS) {
    const more = plural(cutOff.length - MAX_CUT_OFF_HOSTS, "more host");
    context.incomplete(
      `Zabbix is not hearing from ${more}, whose triggers are judged as if it were.`,
    );
  }
  const hostids = cutOff.slice(0, MAX_CUT_OFF_HOSTS);
  const [items, triggers] = await Promise.all([
    allRows(context, "item", { hostids, webitems: true }, ITEM_QUERY),
    allRows(context, "trigger", { hostids, active: true }, UNNAMED_TRIGGER_QUERY),
  ]);
  const facts = {
    ...bare,
    items: watchedItems(context, { items, rules: [], scenarios: [] }),
    triggers: await watchedTriggers(context, triggers, items),
  };
  return new Watch(facts, context.now).brokenTriggers();
}

export interface Breaks {
  ofTrigger: Map<string, Break>;
  ofServer?: Break;
}

export async function readBreaks(context: Context, scope: Scope, isNow: boolean): Promise<Breaks> {
  const { hostids } = scope;
  const isFew = hostids !== undefined && hostids.length <= FEW_HOSTS;
  const [watch, cutOff] = await Promise.all([
    isFew ? readWatch(context, { hostids }) : readEstateWatch(context, scope),
    isNow && !isFew ? readCutOff(context, scope) : [],
  ]);
  const lasting = [...watch.brokenTriggers()].filter(([, broken]) => isNow || !isOutage(broken));
  const ofTrigger = new Map(lasting);
  for (const [triggerid, broken] of cutOff)
    if (isOutage(broken) || !ofTrigger.has(triggerid)) ofTrigger.set(triggerid, broken);
  return { ofTrigger, ofServer: isNow ? watch.server : undefined };
}

export interface Faults {
  ofTrigger: Map<string, Fault | undefined>;
  /** Set while the server is stopped. */
  ofAll?: Fault;
}

/** Triggers that are broken by one cause get the same fault, in the words of the first of them. */
export async function faultsOf(context: Context, { ofTrigger, ofServer }: Breaks): Promise<Faults> {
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
