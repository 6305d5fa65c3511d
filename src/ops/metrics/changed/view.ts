import type { Plot } from "../../../chart/plot.ts";
import { terminalSparkline } from "../../../chart/terminal.ts";
import { firstOf, unique } from "../../../core/collections.ts";
import type { Block, Ui } from "../../../core/ui.ts";
import { visibleName } from "../hosts.ts";
import type { ChangeRow } from "./rows.ts";

/** A terminal's rows also hold what they draw. */
export interface ShownRow extends ChangeRow {
  plot?: Plot;
}

const FEWEST_BARS = 8;
const MOST_BARS = 24;
const COLUMNS_FOR_EACH_BAR = 6;

/** A bar stands for several values, and must show a dip as well as a spike. */
const extremeOf = ({ before, during }: ChangeRow): "min" | "max" =>
  Number(during ?? before) < Number(before) ? "min" : "max";

export function viewChanges(rows: ShownRow[], ui: Ui): Block[] {
  const hosts = unique(rows.map(visibleName).filter(Boolean));
  const bars = Math.min(
    MOST_BARS,
    Math.max(FEWEST_BARS, Math.floor(ui.width / COLUMNS_FOR_EACH_BAR)),
  );
  const related = rows.flatMap(({ name, related, more_related = 0 }) =>
    related ? `With ${name}: ${firstOf(related, related.length + more_related)}` : [],
  );
  const table = ui.table(rows, {
    Host: (row) => hosts.length > 1 && visibleName(row),
    Item: (row) => row.name,
    Shape: (row) => row.plot && ui.paint("cyan", terminalSparkline(row.plot, bars, extremeOf(row))),
    "What changed": (row) =>
      ui.paint(row.change === "reconfigured" ? "yellow" : "bold", row.summary),
    Since: (row) => ui.time(row.since),
  });
  return [
    hosts.length === 1 ? ui.section(hosts[0] as string, table) : table || "No change to show.",
    ui.bullets(
      unique(related).map((line) => ui.paint("dim", line)),
      "",
    ),
  ];
}
