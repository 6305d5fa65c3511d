import { soundHost, type WatchedHost } from "../../domain/watch/facts.ts";
import type { Watch } from "../../domain/watch/watch.ts";
import type { Context } from "../../zabbix/context.ts";
import type { Scope } from "../../zabbix/lookups.ts";
import { readEstateWatch } from "../../zabbix/watch/estate.ts";
import { readWatch } from "../../zabbix/watch/read.ts";

/** Judging silence costs Zabbix two history queries an item. */
export const MOST_HOSTS_JUDGED = 50;
const MOST_ITEMS_JUDGED = 5000;

export interface Survey {
  /** The monitored hosts, or all that were named. */
  hostids: string[];
  watch: Watch;
  judgesSilence: boolean;
  withoutItems: WatchedHost[];
  withoutTriggers: WatchedHost[];
}

async function isSmall({ zabbix }: Context, hostids: string[]): Promise<boolean> {
  if (hostids.length === 0 || hostids.length > MOST_HOSTS_JUDGED) return false;
  return (await zabbix.count("item", { hostids })) <= MOST_ITEMS_JUDGED;
}

/** Every item of a few hosts, and of many only what Zabbix has marked. */
async function readFittingWatch(context: Context, scope: Scope, listing: Promise<string[]>) {
  if (scope.hostids?.length === 1 && !scope.groupids)
    return { watch: await readWatch(context, { hostids: scope.hostids }), judgesSilence: true };
  const [marked, full] = await Promise.all([
    readEstateWatch(context, scope),
    listing.then(
      async (hostids) => (await isSmall(context, hostids)) && readWatch(context, { hostids }),
    ),
  ]);
  return { watch: full || marked, judgesSilence: Boolean(full) };
}

export async function surveyHosts(context: Context, scope: Scope): Promise<Survey> {
  const { zabbix } = context;
  const monitored = { ...scope, monitored_hosts: true };
  const idsWith = async (what: object, lane: string): Promise<Set<string>> => {
    const hosts = await zabbix.get("host", { output: ["hostid"], ...monitored, ...what }, { lane });
    return new Set(hosts.map(({ hostid }) => hostid));
  };
  const listing = zabbix.get(
    "host",
    { output: ["hostid", "name"], ...monitored },
    { lane: "hosts" },
  );
  const ids = listing.then((hosts) => hosts.map(({ hostid }) => hostid));
  const [hosts, hostids, measuring, alerting, found] = await Promise.all([
    listing,
    ids,
    idsWith({ with_monitored_items: true }, "hosts"),
    idsWith({ with_monitored_triggers: true }, "hosts with triggers"),
    readFittingWatch(context, scope, ids),
  ]);
  const lacking = (test: (hostid: string) => boolean): WatchedHost[] =>
    hosts.filter(({ hostid }) => test(hostid)).map(soundHost);
  return {
    ...found,
    hostids: scope.groupids ? hostids : (scope.hostids ?? hostids),
    withoutItems: lacking((hostid) => !measuring.has(hostid)),
    withoutTriggers: lacking((hostid) => measuring.has(hostid) && !alerting.has(hostid)),
  };
}
