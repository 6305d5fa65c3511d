import { styleText } from "node:util";
import type { Suggest } from "../core/errors.ts";
import { PRODUCT } from "../core/product.ts";
import type { Output, System } from "../core/system.ts";
import type { Cell, Style, Ui } from "../core/ui.ts";
import { wallText } from "../domain/calendar.ts";
import { sum } from "../domain/statistics.ts";
import { formatDuration } from "../domain/time.ts";
import { localZone } from "../execute/attempt.ts";

const GAP = "  ";
/** Keeps an id or a date on one line. */
const NARROWEST_COLUMN = 11;
const SEVERITY_STYLES: Record<string, Style[]> = {
  disaster: ["bold", "red"],
  high: ["red"],
  average: ["magenta"],
  warning: ["yellow"],
  information: ["cyan"],
};

function cellText(cell: Cell): string {
  if (cell === null) return "unknown";
  return cell === undefined || cell === false ? "" : String(cell);
}

const wrap = (text: string, width: number): string[] =>
  Bun.stringWidth(text) <= width ? [text] : Bun.wrapAnsi(text, width, { hard: true }).split("\n");

/** Narrows the widest column, a character at a time, until all fit; undefined if they cannot. */
function fitWidths(natural: number[], available: number): number[] | undefined {
  const widths = natural.map((width) => Math.min(width, available));
  let excess = sum(widths) + GAP.length * (widths.length - 1) - available;
  for (; excess > 0 && Math.max(...widths) > NARROWEST_COLUMN; excess--) {
    const widest = widths.lastIndexOf(Math.max(...widths));
    widths[widest] = (widths[widest] as number) - 1;
  }
  return excess > 0 ? undefined : widths;
}

function grid(rows: string[][], available: number): string | undefined {
  const natural = (rows[0] ?? []).map((_, column) =>
    Math.max(...rows.map((row) => Bun.stringWidth(row[column] ?? ""))),
  );
  const widths = fitWidths(natural, available);
  if (!widths) return undefined;
  const lines = rows.flatMap((row) => {
    const cells = widths.map((width, column) => wrap(row[column] ?? "", width));
    return Array.from({ length: Math.max(...cells.map(({ length }) => length)) }, (_, line) =>
      cells
        .map(
          ({ [line]: text = "" }, column) =>
            text + " ".repeat(Math.max(0, (widths[column] ?? 0) - Bun.stringWidth(text))),
        )
        .join(GAP)
        .trimEnd(),
    );
  });
  return lines.join("\n");
}

export function createUi(
  { env, columns }: System,
  output: Output,
  command: Suggest,
  clockOffset = 0,
): Ui {
  const hasColour =
    !env.NO_COLOR && (output.isTerminal ? env.TERM !== "dumb" : (env.FORCE_COLOR ?? "0") !== "0");
  const styled = (styles: Style | Style[], text: string): string =>
    hasColour && text !== "" ? styleText(styles, text, { validateStream: false }) : text;
  const width = Math.max(40, columns() || Number(env.COLUMNS) || 120);
  const ui: Ui = {
    width,
    get zone() {
      return localZone();
    },
    table(rows, definitions) {
      const filled = Object.entries(definitions)
        .map(([heading, cell]) => ({ heading, cells: rows.map((row) => cellText(cell(row))) }))
        .filter(({ cells }) => cells.some(Boolean));
      if (filled.length === 0) return "";
      const headings = filled.map(({ heading }) => styled("bold", heading.toUpperCase()));
      const body = rows.map((_, row) => filled.map(({ cells }) => cells[row] as string));
      // Where the columns cannot stand side by side, each row becomes a block of fields.
      const block = (cells: string[]): string =>
        ui.fields(
          Object.fromEntries(filled.map(({ heading }, column) => [heading, cells[column]])),
        );
      return grid([headings, ...body], width) ?? body.map(block).join("\n\n");
    },
    fields(values) {
      const rows = Object.entries(values).filter(([, value]) => cellText(value) !== "");
      const labelWidth = Math.max(0, ...rows.map(([label]) => label.length)) + GAP.length;
      const lines = rows.map(([label, value]) => {
        const text = cellText(value);
        // A link or a command stays whole, so that it can be clicked or copied.
        const isWhole = /^https?:\/\/\S+$/.test(text) || text.startsWith(`${PRODUCT} `);
        const parts = isWhole ? [text] : wrap(text, Math.max(20, width - labelWidth - GAP.length));
        return styled("dim", label.padEnd(labelWidth)) + parts.join(`\n${" ".repeat(labelWidth)}`);
      });
      return lines.join("\n");
    },
    section: (title, body) => body && `${styled("bold", title)}\n${body}`,
    bullets(lines, marker = "• ") {
      const hang = Bun.stringWidth(marker);
      return lines
        .map((line) => marker + wrap(line, width - hang).join(`\n${" ".repeat(hang)}`))
        .join("\n");
    },
    paint: styled,
    link: (text, url) => (hasColour ? `\x1b]8;;${url}\x07${text}\x1b]8;;\x07` : text),
    severity: (name) => styled(SEVERITY_STYLES[name] ?? "dim", name.replace("_", " ")),
    age: (time) =>
      formatDuration(Math.round(Math.abs((Date.now() - Date.parse(time)) / 1000 + clockOffset))),
    time: (time) => wallText(Date.parse(time) / 1000, localZone()),
    command,
  };
  return ui;
}
