import { plural } from "../../../core/collections.ts";
import type { Block, Ui } from "../../../core/ui.ts";
import { formatUnits } from "../../../domain/values.ts";
import { duration } from "../../wording.ts";
import { visibleName } from "../hosts.ts";
import { ageCell } from "../stamps.ts";
import type { Figures } from "./verdicts.ts";

export interface TopRow extends Figures {
  host: string | null;
  host_name?: string;
  name: string;
  units?: string;
}

const show = (value: number | undefined, units = ""): string =>
  value === undefined ? "" : formatUnits(value, units);

const signed = (value: number | undefined, units?: string): string =>
  (value && value > 0 ? "+" : "") + show(value, units);

function fitText({ quality, r2, basis, cleanups }: NonNullable<Figures["fit"]>): string {
  const notes = [basis !== "window" && basis, cleanups && plural(cleanups, "clean-up")];
  return [`${quality} (R² ${r2})`, ...notes.filter(Boolean)].join(", ");
}

export const viewTop = (rows: TopRow[], ui: Ui): Block[] => [
  ui.table(rows, {
    Host: visibleName,
    Item: (row) => row.name,
    Value: (row) => row.current === undefined && ui.paint("bold", show(row.value, row.units)),
    Age: (row) => row.timestamp && ui.paint("dim", ageCell(ui, row.timestamp, row)),
    "Data from": (row) => row.data_from && ui.time(row.data_from),
    Change: (row) => row.current !== undefined && ui.paint("bold", signed(row.value, row.units)),
    Before: (row) => show(row.previous, row.units),
    Now: (row) => show(row.current, row.units),
    Relative: (row) => signed(row.change_percent, "%"),
    "Full in": ({ seconds_to_full: seconds }) =>
      seconds === 0 ? ui.paint("red", "now") : duration(seconds),
    "Per day": (row) => signed(row.per_day, row.units),
    Fit: (row) => row.fit && ui.paint("dim", fitText(row.fit)),
  }) || "No items to rank.",
];
