// Which items' histories share a request.
import { sum } from "../../../domain/statistics.ts";
import type { Context } from "../../../zabbix/context.ts";
import { likelyValues } from "../../../zabbix/series.ts";
import type { Need } from "../model/needs.ts";
import type { Item } from "../model/trigger.ts";
import { CannotReplay } from "../model/values.ts";
import { beginHistory, canShare, type PendingHistory } from "./histories.ts";

/** What a shared request is likely to hold, and the most that it may. */
const SHARED_ROWS = 55_000;
const MOST_SHARED_ROWS = 100_000;
/** Keeps a request to a few dozen items. */
const FEWEST_LIKELY_ROWS = 1500;

export interface Want {
  item: Item;
  need: Need;
}

/** Items whose histories are held in memory together. */
interface Part {
  wants: Want[];
}

/** An item that cannot share a request counts as a whole one. */
const likelyRows = (wants: Want[]): number =>
  sum(
    wants.map(({ item, need }) =>
      canShare(item, need) ? Math.max(FEWEST_LIKELY_ROWS, likelyValues(need.values)) : SHARED_ROWS,
    ),
  );

/** Parts that are read together, since a request costs Zabbix as much as a week of values does. */
export function bundlesOf<Own extends Part>(parts: Own[]): Own[][] {
  const bundles: Own[][] = [];
  let room = 0;
  for (const part of parts) {
    const rows = likelyRows(part.wants);
    if (rows >= room) {
      bundles.push([]);
      room = SHARED_ROWS;
    }
    bundles.at(-1)?.push(part);
    room -= rows;
  }
  return bundles;
}

export function asObstacle(error: unknown): CannotReplay {
  if (error instanceof CannotReplay) return error;
  throw error;
}

export type Begun = [itemid: string, PendingHistory | CannotReplay][];

/** For each part, the starts of its items' histories. */
export function beginBundle({ zabbix }: Context, bundle: Part[], lane: string): Promise<Begun[]> {
  const sharers = bundle
    .flatMap(({ wants }) => wants)
    .filter(({ item, need }) => canShare(item, need));
  const whole = likelyRows(sharers);
  const isShared = sharers.length > 1 && whole <= SHARED_ROWS;
  const begin = async (want: Want): Promise<Begun[number]> => {
    const { item, need } = want;
    const rows = Math.ceil((MOST_SHARED_ROWS * likelyRows([want])) / whole);
    const seat = isShared && canShare(item, need) ? { lane, rows } : undefined;
    return [item.itemid, await beginHistory(zabbix, item, need, seat).catch(asObstacle)];
  };
  return Promise.all(bundle.map(({ wants }) => Promise.all(wants.map(begin))));
}
