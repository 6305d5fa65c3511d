import { styleText } from "node:util";
import type { Suggest } from "../core/errors.ts";
import type { Output, System } from "../core/system.ts";
import type { Cell, Style, Ui } from "../core/ui.ts";
import { formatDuration } from "../domain/time.ts";
import { localZone } from "../execute/call.ts";

const GAP = "  ";
const NARROWEST_COLUMN = 8;
const SEVERITY_STYLES: Record<string, Style[]> = {
  disaster: ["bold", "red"],
  high: ["red"],
  average: ["magenta"],
  warning: ["yellow"],
  information: ["cyan"],
};

const cellText = (cell: Cell): string =>
  cell === null ? "unknown" : cell === undefined || cell === false ? "" : String(cell);
const wrap = (text: string, width: number): string[] =>
  Bun.stringWidth(text) <= width ? [text] : Bun.wrapAnsi(text, width, { hard: true }).split("\n");

/** Narrows the widest column, a character at a time, until all fit. */
function fitWidths(natural: number[], available: number): number[] {
  const widths = natural.map((width) => Math.min(width, available));
  let excess = widths.reduce((sum, width) => sum + width, 0) + GAP.length * (widths.length - 1) - available;
  for (; excess > 0 && Math.max(...widths) > NARROWEST_COLUMN; excess--) {
    const widest = widths.lastIndexOf(Math.max(...widths));
    widths[widest] = (widths[widest] as number) - 1;
  }
  return widths;
}

function grid(rows: string[][], available: number): string {
  const natural = (rows[0] ?? []).map((_, column) =>
    Math.max(...rows.map((row) => Bun.stringWidth(row[column] ?? ""))),
  );
  const widths = fitWidths(natural, available);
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

export function createUi({ env, columns }: System, output: Output, command: Suggest): Ui {
  const hasColour = !env.NO_COLOR && (output.isTerminal ? env.TERM !== "dumb" : (env.FORCE_COLOR ?? "0") !== "0");
  const styled = (styles: Style | Style[], text: string): string =>
    hasColour && text !== "" ? styleText(styles, text, { validateStream: false }) : text;
  const width = Math.max(40, columns() || Number(env.COLUMNS) || 120);
  return {
    width,
    get zone() {
      return localZone();
    },
    table(rows, definitions) {
      const filled = Object.entries(definitions)
        .map(([heading, cell]) => [styled("bold", heading.toUpperCase()), ...rows.map((row) => cellText(cell(row)))])
        .filter((column) => column.slice(1).some(Boolean));
      return grid(
        (filled[0] ?? []).map((_, row) => filled.map((column) => column[row] as string)),
        width,
      );
    },
    fields(values) {
      const rows = Object.entries(values).filter(([, value]) => cellText(value) !== "");
      const labelWidth = Math.max(0, ...rows.map(([label]) => label.length)) + GAP.length;
      const lines = rows.map(([label, value]) => {
        const text = cellText(value);
        // A link or a command stays whole, so that it can be clicked or copied.
        const isWhole = /^(https?:\/\/\S+$|zabbix-ai-cli-mcp )/.test(text);
        const parts = isWhole ? [text] : wrap(text, Math.max(20, width - labelWidth - GAP.length));
        return styled("dim", label.padEnd(labelWidth)) + parts.join(`\n${" ".repeat(labelWidth)}`);
      });
      return lines.join("\n");
    },
    section: (title, body) => body && `${styled("bold", title)}\n${body}`,
    bullets(lines, marker = "• ") {
      const hang = Bun.stringWidth(marker);
      return lines.map((line) => marker + wrap(line, width - hang).join(`\n${" ".repeat(hang)}`)).join("\n");
    },
    paint: styled,
    link: (text, url) => (hasColour ? `\x1b]8;;${url}\x07${text}\x1b]8;;\x07` : text),
    severity: (name) => styled(SEVERITY_STYLES[name] ?? "dim", name.replace("_", " ")),
    age: (time) => formatDuration(Math.round(Math.abs(Date.now() - Date.parse(time)) / 1000)),
    time: (time) =>
      Temporal.Instant.from(time)
        .toZonedDateTimeISO(localZone())
        .toString({ smallestUnit: "second" })
        .slice(0, 19)
        .replace("T", " "),
    command,
  };
}
