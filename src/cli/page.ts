import { isRecord, joined } from "../core/collections.ts";
import type { Declaration } from "../core/declaration.ts";
import type { ErrorBody, Success } from "../core/envelope.ts";
import { labelOf } from "../core/spelling.ts";
import type { Block, Cell, Ui } from "../core/ui.ts";

function cellOf(value: unknown): Cell {
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (Array.isArray(value)) return value.map(cellOf).join(", ");
  return isRecord(value) ? JSON.stringify(value) : (value as Cell);
}

/** For data without a view of its own: a table for a list, and fields for an object. */
function byShape(data: unknown, ui: Ui): Block {
  if (isRecord(data))
    return ui.fields(
      Object.fromEntries(Object.entries(data).map(([key, value]) => [labelOf(key), cellOf(value)])),
    );
  if (!Array.isArray(data)) return String(data);
  const keys = new Set(data.flatMap((row) => Object.keys(row)));
  const columns = [...keys].map((key) => [
    labelOf(key),
    (row: Record<string, unknown>) => cellOf(row[key]),
  ]);
  return ui.table(data, Object.fromEntries(columns)) || "Nothing to list.";
}

/** What an answer says beside its data: its window, its warnings and whether there is more. */
export function renderNotes({ warnings, meta }: Success, ui: Ui): string {
  const { window, next_cursor, returned, total = "more" } = meta;
  const span = window && `From ${ui.time(window.from)} to ${ui.time(window.to)}`;
  const more =
    next_cursor &&
    `Showing ${returned} of ${total}. For more, add --limit 500 or --cursor ${next_cursor}`;
  const lines = [
    span && ui.paint("dim", span),
    ui.bullets(warnings, ui.paint("yellow", "! ")),
    more && ui.paint("dim", more),
  ];
  return joined(lines, "\n");
}

export function renderPage(declaration: Declaration, answer: Success, ui: Ui): string {
  const blocks = declaration.view?.(answer.data, ui) ?? [byShape(answer.data, ui)];
  const warnings = [...answer.warnings];
  const alarm = answer.meta.server_stopped ? warnings.shift() : undefined;
  const banner = alarm && ui.bullets([ui.paint("red", alarm)], ui.paint("red", "! "));
  const notes = renderNotes({ ...answer, warnings }, ui);
  return `${joined([banner, ...blocks, notes], "\n\n")}\n`;
}

export function renderError(
  declaration: Declaration | undefined,
  error: ErrorBody,
  ui: Ui,
): string {
  const lead = declaration?.viewFailure?.(error, ui);
  const lines = [
    lead && `${lead}\n`,
    `${ui.paint("red", "error:")} ${error.message} ${ui.paint("dim", `(${error.code})`)}`,
    error.suggestion && `${ui.paint("cyan", "next:")}  ${error.suggestion}`,
  ];
  return `${joined(lines, "\n")}\n`;
}
