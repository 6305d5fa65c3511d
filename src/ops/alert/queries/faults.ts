// Why triggers cannot fire, by the model of what is being watched.
import { plural } from "../../../core/collections.ts";
import type { Break } from "../../../domain/watch/facts.ts";
import type { Context } from "../../../zabbix/context.ts";
import type { Scope } from "../../../zabbix/lookups.ts";
import { readEstateWatch } from "../../../zabbix/watch/estate.ts";
import { explain, reasonOf } from "../../../zabbix/watch/explain.ts";
import { readWatch } from "../../../zabbix/watch/read.ts";
import type { Fault } from "../model/firing.ts";

/** The most hosts whose every item is read to see what an outage starves. */
const MAX_HOSTS_EXAMINED = 25;
const MAX_ERRORS_READ = 100;

/** An outage says nothing of another time, but a fault in the configuration will still be there. */
const isOutage = ({ code }: Break): boolean => code === "no_data" || code === "maintenance_no_data";

/** Gives the break of any trigger in scope. */
async function readBreaks(
  context: Context,
  scope: Scope,
  isNow: boolean,
): Promise<{ ofTrigger: Map<string, Break>; ofServer?: Break }> {
  const { hostids } = scope;
  const isFew = hostids !== undefined && hostids.length <= MAX_HOSTS_EXAMINED;
  const first = await (isFew ? readWatch(context, { hostids }) : readEstateWatch(context, scope));
  const watches = [first];
  const cutOff = [...first.hosts.keys()].filter((hostid) => first.ofHost(hostid).some(isOutage));
  if (isNow && !isFew && !first.server && cutOff.length > 0) {
    watches.push(await readWatch(context, { hostids: cutOff.slice(0, MAX_HOSTS_EXAMINED) }));
    const left = cutOff.length - MAX_HOSTS_EXAMINED;
    if (left > 0) {
      const more = `Zabbix is not hearing from ${plural(left, "more host")}`;
      context.incomplete(`${more}, whose triggers are judged as if they could fire.`);
    }
  }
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
