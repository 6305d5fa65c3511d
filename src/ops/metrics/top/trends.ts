// The trends of many items over a run of hours, with as few fields as will do.
import { HOUR } from "../../../domain/calendar.ts";
import type { Point } from "../../../domain/series.ts";
import type { Window } from "../../../domain/time.ts";
import type { Reader } from "../../../zabbix/client/reader.ts";
import type { NumericItem } from "../../../zabbix/series.ts";
import { type Block, idsOf, listsFor } from "../many-values.ts";
import { hoursIn, untrendedIn } from "./layout.ts";

/** Over fewer hours, leaving out the times saves less than a second read would cost. */
const FEWEST_UNTIMED_HOURS = 20;

/** A history value, or a trend hour stamped at its middle. */
export interface FleetPoint extends Point {
  weight: number;
}

export type Series = Map<string, FleetPoint[]>;

export interface TrendReading {
  field: "value_avg" | "value_max";
  /** For an average, which needs the number of values behind each hour. */
  weighs?: boolean;
  /** Without it, every trend of a run may be stamped as its first. */
  needsTimes?: boolean;
}

/**
 * Reads the trends of a run of hours, and says what they leave out. The times are nearly a third of
 * what trends cost, and an item that has every hour has no gap to find with them.
 */
export function trendReader(zabbix: Reader, run: Window, reading: TrendReading) {
  const { field, weighs, needsTimes } = reading;
  const hours = hoursIn(run);
  let asksTimes = needsTimes || hours < FEWEST_UNTIMED_HOURS;

  async function read(items: NumericItem[], isTimed: boolean, lane: string): Promise<Series> {
    const series: Series = listsFor(items);
    if (items.length === 0) return series;
    const output = ["itemid", field, isTimed ? "clock" : [], weighs ? "num" : []].flat();
    const query = { output, itemids: idsOf(items), time_from: run.from, time_till: run.to };
    for (const row of await zabbix.get("trend", query, { lane })) {
      series.get(row.itemid as string)?.push({
        clock: (isTimed ? Number(row.clock) : run.from) + HOUR / 2,
        value: Number(row[field]),
        weight: weighs ? Number(row.num) : 1,
      });
    }
    return series;
  }

  return async (items: NumericItem[], lane: string): Promise<{ series: Series; gaps: Block[] }> => {
    const isTimed = asksTimes;
    const series = await read(items, isTimed, lane);
    const pointsOf = ({ itemid }: NumericItem): FleetPoint[] => series.get(itemid) ?? [];
    const lacking = items.filter((item) => pointsOf(item).length < hours);
    if (!isTimed) {
      const holed = lacking.filter((item) => pointsOf(item).length > 0);
      // After an outage, the items that are yet to be read have the same hole.
      if (holed.length > items.length / 3) asksTimes = true;
      for (const [itemid, points] of await read(holed, true, lane)) series.set(itemid, points);
    }
    const startsOf = (item: NumericItem): number[] =>
      pointsOf(item).map(({ clock }) => clock - HOUR / 2);
    return { series, gaps: untrendedIn(run, lacking, startsOf) };
  };
}
