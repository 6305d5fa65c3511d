// One metric across many hosts. Items are read a chunk at a time, and only a figure for each is
// kept.
import { inTimeOrder } from "../../../domain/series.ts";
import { sum } from "../../../domain/statistics.ts";
import { rfc3339, type Window } from "../../../domain/time.ts";
import { inChunks } from "../../../zabbix/bulk.ts";
import type { Context } from "../../../zabbix/context.ts";
import type { NumericItem } from "../../../zabbix/series.ts";
import {
  Allowance,
  type Block,
  blocksOf,
  itemsPerMixedRequest,
  listsFor,
  MOST_ROWS,
  readBlocks,
} from "../many-values.ts";
import { type Cuts, hoursIn, layoutOf } from "./layout.ts";
import { type FleetPoint, type TrendReading, trendReader } from "./trends.ts";

const MAX_VALUES = 8_000_000;
const ADVICE = "use a shorter window, a group, or a search that matches fewer items";

/**
 * Calls `judge` with each item's values in time order: whole hours from trends, and the rest from
 * history.
 */
export async function judgeSeries<Item extends NumericItem, Verdict>(
  context: Context,
  items: Item[],
  window: Window,
  reading: Cuts & TrendReading,
  judge: (item: Item, points: FleetPoint[]) => Verdict,
): Promise<Verdict[]> {
  const { trended, edges } = layoutOf(window, reading, context.now);
  const hours = sum(trended.map(hoursIn));
  const allowance = new Allowance(MAX_VALUES, ADVICE);
  allowance.spend(items.length * hours);
  const trendReaders = trended.map((run) => trendReader(context.zabbix, run, reading));

  async function readChunk(
    chunk: Item[],
    lane = `values since ${window.from}`,
  ): Promise<Verdict[]> {
    const history = listsFor<FleetPoint>(chunk);
    const readHistory = (blocks: Block[], room?: number): Promise<void> =>
      readBlocks(
        context.zabbix,
        blocks,
        { allowance, lane, room, alike: items.length / chunk.length },
        (itemid, clock, value) => history.get(itemid)?.push({ clock, value, weight: 1 }),
      );
    const [runs] = await Promise.all([
      Promise.all(trendReaders.map((read) => read(chunk, lane))),
      readHistory(
        edges.flatMap((edge) => blocksOf(chunk, edge)),
        MOST_ROWS - chunk.length * hours,
      ),
    ]);
    await readHistory(runs.flatMap(({ gaps }) => gaps));
    const sources = [...runs.map(({ series }) => series), history];
    return chunk.map((item) => {
      const parts = sources.map((series) => series.get(item.itemid) ?? []);
      return judge(item, inTimeOrder(([] as FleetPoint[]).concat(...parts)));
    });
  }

  const size = itemsPerMixedRequest(items.length, hours, edges);
  return inChunks(context, `values since ${rfc3339(window.from)}`, items, size, readChunk);
}
