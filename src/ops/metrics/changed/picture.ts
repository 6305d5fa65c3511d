import { drawPng } from "../../../chart/png.ts";
import { MOST_IN_ONE_COLUMN, type Panel } from "../../../chart/svg.ts";
import { unique } from "../../../core/collections.ts";
import { wallText } from "../../../domain/calendar.ts";
import type { Window } from "../../../domain/time.ts";
import type { Context } from "../../../zabbix/context.ts";
import { visibleName } from "../hosts.ts";
import type { ShownRow } from "./view.ts";

/** The leading series one above the other, so that their order in time can be seen. */
export async function drawChanges(
  context: Context,
  rows: ShownRow[],
  window: Window,
): Promise<Uint8Array | undefined> {
  const leading = rows.filter(({ plot }) => plot).slice(0, MOST_IN_ONE_COLUMN);
  const hosts = unique(leading.map(visibleName));
  const panels = leading.flatMap((row): Panel[] => {
    const clock = Date.parse(row.since) / 1000;
    const label = `since ${wallText(clock, context.zone).slice(11)}`;
    const title = hosts.length > 1 ? `${visibleName(row)}: ${row.name}` : row.name;
    const marks = { moment: clock >= window.from ? { clock, label } : undefined, problems: [] };
    return row.plot ? [{ ...row.plot, title, caption: row.summary, ...marks }] : [];
  });
  if (panels.length === 0) {
    context.warn("There is no chart, because no numeric item changed.");
    return undefined;
  }
  const title = hosts.length > 1 ? "What changed" : `What changed on ${hosts[0]}`;
  return drawPng({ title, window, zone: context.zone, panels });
}
