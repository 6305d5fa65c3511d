// The model of watching for a few hosts, triggers or items, with silence judged item by item.
import { unique } from "../../core/collections.ts";
import { WEB } from "../../domain/watch/item-types.ts";
import { Watch } from "../../domain/watch/watch.ts";
import { allRows } from "../bulk.ts";
import { completeRows } from "../client/reader.ts";
import type { Row } from "../client/rows.ts";
import type { Context } from "../context.ts";
import { itemTimings, type Timing } from "../item-health.ts";
import { RHYTHM_QUERY } from "../items.ts";
import { HOST_STATE_QUERY } from "../reachability.ts";
import { KEY_ORIGIN } from "../shown.ts";
import {
  ITEM_QUERY,
  readRules,
  TRIGGER_QUERY,
  watchedItems,
  watchedTriggers,
  withMasters,
} from "./facts.ts";
import { readSurroundings, watchedHosts } from "./hosts.ts";
import { stoppedServer } from "./server.ts";
import { failedScenarios } from "./web.ts";

export type Subjects = { hostids: string[] } | { triggerids: string[] } | { itemids: string[] };

const TIMED_ITEM_QUERY = {
  ...RHYTHM_QUERY,
  ...KEY_ORIGIN,
  output: unique([...RHYTHM_QUERY.output, ...ITEM_QUERY.output]),
} as const;

/** `lastclock` costs Zabbix two history queries an item. */
const UNTIMED_ITEM_QUERY = {
  ...TIMED_ITEM_QUERY,
  output: TIMED_ITEM_QUERY.output.filter((field) => field !== "lastclock"),
};

type TimedItem = Row<typeof TIMED_ITEM_QUERY>;

async function timingsOf(
  context: Context,
  items: TimedItem[],
  wholeHosts: string[],
): Promise<Map<string, Timing>> {
  const byHost = [...Map.groupBy(items, ({ hostid }) => hostid)];
  const timings = await Promise.all(
    byHost.map(([hostid, own]) => itemTimings(context, hostid, own, wholeHosts.includes(hostid))),
  );
  return new Map(timings.flatMap((own) => [...own]));
}

/**
 * One round trip where all is well. For hosts it holds all their items, rules and triggers.
 * Without `silence`, an item that is merely silent counts as working.
 */
export async function readWatch(
  context: Context,
  subjects: Subjects,
  { silence = true } = {},
): Promise<Watch> {
  const query = silence ? TIMED_ITEM_QUERY : UNTIMED_ITEM_QUERY;
  const { zabbix } = context;
  const wholeHosts = "hostids" in subjects ? subjects.hostids : [];
  // A whole host's items and triggers take Zabbix as long as all else that an answer asks.
  const lane = wholeHosts.length > 0 ? "whole hosts" : undefined;
  const ofWholeHosts = wholeHosts.length > 0 ? failedScenarios(context, subjects) : undefined;
  // Awaited below, unless another read fails first.
  ofWholeHosts?.catch(() => {});
  const [server, surroundings, ownHosts, ownItems, triggers, rules] = await Promise.all([
    stoppedServer(context),
    readSurroundings(context),
    zabbix.get("host", { ...HOST_STATE_QUERY, ...subjects }),
    allRows(context, "item", { ...subjects, webitems: true }, query, lane),
    allRows(context, "trigger", subjects, TRIGGER_QUERY, lane),
    wholeHosts.length > 0 ? readRules(context, subjects) : [],
  ]);
  const used = triggers.flatMap(({ functions }) => functions.map(({ itemid }) => itemid));
  const items = await withMasters(context, query, ownItems, used);
  const hostids = unique([...ownHosts, ...items].map(({ hostid }) => hostid));
  const withWeb = unique(items.filter(({ type }) => type === WEB).map(({ hostid }) => hostid));

  const [hosts, timings, scenarios, judged] = await Promise.all([
    completeRows("hostid", hostids, ownHosts, (others) =>
      zabbix.get("host", { ...HOST_STATE_QUERY, hostids: others }),
    ).then((rows) => watchedHosts(context, [...rows.values()], surroundings)),
    silence ? timingsOf(context, items, wholeHosts) : undefined,
    ofWholeHosts ?? (withWeb.length > 0 ? failedScenarios(context, { hostids: withWeb }) : []),
    watchedTriggers(context, triggers, items),
  ]);
  const facts = {
    server,
    hosts,
    scenarios,
    items: watchedItems(context, { items, rules, scenarios, timings }),
    triggers: judged,
  };
  return new Watch(facts, context.now);
}
