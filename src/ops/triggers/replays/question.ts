// Which triggers `triggers why` is asked about.
import { unique } from "../../../core/collections.ts";
import { EXACT, matchOf } from "../../../domain/item-search.ts";
import type { Context } from "../../../zabbix/context.ts";
import { findHost, type HostRef } from "../../../zabbix/lookups.ts";
import type { Trigger } from "../model/trigger.ts";
import { readConfiguration } from "../queries/configuration.ts";
import {
  likeliestItems,
  type MatchedItem,
  type Matches,
  matchTriggers,
  noSuchTrigger,
  type OneTrigger,
  requireOneWay,
  triggerById,
  triggersOn,
  triggersOnLikeliest,
} from "../queries/search.ts";

const MOST_TRIGGERS = 10;

export interface Question {
  host: HostRef;
  /** The likeliest first. */
  triggers: Trigger[];
  /** The item most likely meant, if no trigger watches it. */
  unwatched?: MatchedItem;
}

/** The whole name of one thing rules out what merely resembles it. */
function triggersMeant({ isExact, byName, items }: Matches, search: string): string[] {
  const namesItem = items.some((item) => matchOf(search)(item)?.closeness === EXACT);
  if (namesItem) return unique([...(isExact ? byName : []), ...triggersOn(items)]);
  if (isExact) return byName;
  if (byName.length === 0) return triggersOnLikeliest(items, search);
  return unique([...byName, ...triggersOn(likeliestItems(items, search))]);
}

export async function findQuestion(context: Context, input: OneTrigger): Promise<Question> {
  const named = requireOneWay(input);
  if ("id" in named) {
    const trigger = await triggerById(context, named.id);
    return { host: trigger.hosts[0], triggers: [trigger] };
  }
  const { search } = named;
  const host = await findHost(context, named.host);
  const hostids = [host.hostid];
  const [matches] = await Promise.all([
    matchTriggers(context, { hostids }, search),
    readConfiguration(context, hostids),
  ]);
  const { byName, items, load } = matches;
  if (byName.length + items.length === 0) throw noSuchTrigger(search, { host: host.host });
  const triggerids = triggersMeant(matches, search);
  if (triggerids.length > MOST_TRIGGERS) {
    context.incomplete(
      `Only the likeliest ${MOST_TRIGGERS} of ${triggerids.length} matching triggers ` +
        `are explained; narrow the search.`,
    );
  }
  const isByItem = byName.length === 0 || triggerids.length === 0;
  const isUnwatched = isByItem && triggersOn(likeliestItems(items, search)).length === 0;
  const triggers = await load(triggerids.slice(0, MOST_TRIGGERS));
  return { host, triggers, unwatched: isUnwatched ? items[0] : undefined };
}
