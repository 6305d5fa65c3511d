// All that is read about one item of a history: its window, the earlier one, and why it is empty.
import { ENABLED } from "../../../domain/codes.ts";
import { roundNumber } from "../../../domain/series.ts";
import { rfc3339, zabbixSeconds } from "../../../domain/time.ts";
import { BINARY, formatUnits, isNumeric } from "../../../domain/values.ts";
import type { Context } from "../../../zabbix/context.ts";
import { type FoundItem, storedReading } from "../../../zabbix/items.ts";
import type { HostItem } from "./items.ts";
import {
  type Measured,
  type Measurement,
  measureNumbers,
  type Period,
  periodOf,
  type Request,
} from "./measure.ts";
import { measureText } from "./texts.ts";

export interface Subject extends HostItem, Measurement {
  /** The newest value before an empty window; null if that could not be read. */
  before?: { time: string; value: string } | null;
  /** The same item in the window that it is compared with. */
  earlier?: Measurement;
}

export interface Compared extends Period, Measured {
  /** From that window's average to this one's. */
  change_percent?: number;
}

/** A rarely stored item may have nothing in the window and still have a value. */
async function explainAbsence(
  context: Context,
  item: FoundItem,
  { window }: Request,
): Promise<Pick<Subject, "before" | "cautions">> {
  const cautions: string[] = [];
  if (item.status !== ENABLED) cautions.push("the item is disabled");
  if (zabbixSeconds(item.history) === 0) cautions.push("the item is set to keep no history");
  if (item.value_type === BINARY) return { cautions };

  const readings = await context.optional(
    "an earlier value",
    Promise.all([
      storedReading(context.zabbix, item, { clock: String(window.from), ns: "0" }),
      storedReading(context.zabbix, item),
    ]),
  );
  if (!readings) return { cautions, before: null };
  const [reading, newest] = readings;
  if (newest && newest.clock > context.now)
    cautions.push(`its newest value is dated ${rfc3339(newest.clock)}, which is in the future`);
  if (!reading) return { cautions };
  const value = isNumeric(item) ? formatUnits(reading.value, item.units) : reading.value;
  return { cautions, before: { time: rfc3339(reading.clock), value } };
}

/** `shift` is how many seconds earlier the window to compare with lies. */
export async function readSubject(
  context: Context,
  { host, item }: HostItem,
  request: Request,
  shift?: number,
): Promise<Subject> {
  const measure = isNumeric(item) ? measureNumbers : measureText;
  const { from, to } = request.window;
  const [found, earlier] = await Promise.all([
    measure(context, item, request),
    shift
      ? measure(context, item, { ...request, window: { from: from - shift, to: to - shift } })
      : undefined,
  ]);
  const isEmpty = found.measured.summary.count === 0 && request.contains === undefined;
  const absence = isEmpty ? await explainAbsence(context, item, request) : undefined;
  return { host, item, ...found, ...absence, earlier };
}

export function comparedOf({ measured, earlier }: Subject): Compared | undefined {
  if (!earlier) return undefined;
  const [now, then] = [measured.summary.avg, earlier.measured.summary.avg];
  const change = now !== null && then ? (100 * (now - then)) / Math.abs(then) : undefined;
  return {
    ...periodOf(earlier.window),
    ...earlier.measured,
    change_percent: change && roundNumber(change),
  };
}
