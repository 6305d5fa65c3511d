// The values of a log, text or binary item in a window.

import { maskText } from "../../../domain/masking/text.ts";
import { foldCase } from "../../../domain/patterns.ts";
import { byMoment } from "../../../domain/series.ts";
import { rfc3339 } from "../../../domain/time.ts";
import { BINARY } from "../../../domain/values.ts";
import type { Context } from "../../../zabbix/context.ts";
import { historyQuery, type NumericItem } from "../../../zabbix/series.ts";
import { type Measurement, NO_NUMBERS, type Request } from "./measure.ts";

/** A text can be 64 KB long. */
const TEXTS_SHARING_A_REQUEST = 50;

interface Stored {
  clock: string;
  ns: string;
  value?: string;
}

/** Newest first, so that an answer cut to fit loses the oldest. */
export async function measureText(
  { zabbix, reveals }: Context,
  item: NumericItem,
  { window, limit, lane, contains }: Request,
): Promise<Measurement> {
  // A binary value is a picture or a file, of up to 16 MB.
  const output = item.value_type === BINARY ? ["clock", "ns"] : ["clock", "ns", "value"];
  const where = { ...historyQuery(item, window), ...(contains && { search: { value: contains } }) };
  const sorted = { ...where, sortfield: "clock" };
  const [stored, [first], rows] = await Promise.all([
    zabbix.count("history", where, { lane }),
    zabbix.get("history", { output: ["clock"], ...sorted, limit: 1 }, { lane }),
    zabbix.list<Stored>(
      "history",
      { output, ...sorted, sortorder: "DESC", limit },
      { lane: limit > TEXTS_SHARING_A_REQUEST ? `text ${item.itemid}` : lane },
    ),
  ]);
  // A match inside a masked credential would let a search spell it out, and so is none.
  const showsMatch = ({ value = "" }: Stored): boolean =>
    !contains || reveals || foldCase(maskText(value)).includes(foldCase(contains));
  const newest = rows.filter(showsMatch).sort((a, b) => byMoment(b, a));
  const hasOlder = stored > rows.length && newest.length > 0;
  const count = newest.length + (hasOlder ? stored - rows.length : 0);
  const oldest = hasOlder ? first : newest.at(-1);

  const older = `for older ones, raise 'limit' or set 'to' to ${rfc3339(newest.at(-1)?.clock ?? 0)}`;
  const shortened = `these are the newest ${newest.length} of ${count} values; ${older}`;
  return {
    window,
    measured: {
      source: count > 0 ? "history" : "none",
      covers: oldest && newest[0] && { from: rfc3339(oldest.clock), to: rfc3339(newest[0].clock) },
      summary: { ...NO_NUMBERS, count },
      points: newest.map(({ clock, value = "(binary)" }) => ({ time: rfc3339(clock), value })),
    },
    cautions: count > newest.length ? [shortened] : [],
  };
}
