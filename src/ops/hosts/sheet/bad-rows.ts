import { abridge, plural, unique } from "../../../core/collections.ts";
import type { ErrorBody } from "../../../core/envelope.ts";
import { Failure } from "../../../core/errors.ts";
import type { Block, Ui } from "../../../core/ui.ts";
import type { Complain } from "../edit/catalogue.ts";

const CAUSES_IN_MESSAGE = 5;

/** What is wrong with a file, gathered so that it can all be told at once. */
export class BadRows {
  readonly #linesByCause = new Map<string, Set<number>>();
  readonly #lines = new Set<number>();
  readonly #suggestions = new Map<string, Failure["options"]["suggestion"]>();

  complainOf(line: number): Complain {
    return ({ message, options: { suggestion } }) => {
      this.#linesByCause.getOrInsert(message, new Set()).add(line);
      this.#lines.add(line);
      this.#suggestions.set(message, suggestion);
    };
  }

  has(line: number): boolean {
    return this.#lines.has(line);
  }

  requireNone(): void {
    if (this.#lines.size === 0) return;
    const bad_rows = [...this.#linesByCause]
      .map(([cause, lines]) => ({ lines: [...lines].sort((a, b) => a - b), cause }))
      .sort((a, b) => Number(a.lines[0]) - Number(b.lines[0]));
    const told = bad_rows.map(({ lines, cause }) => {
      const places = lines.map((line) => `line ${line}`);
      return `On ${abridge(places, 5)}: ${cause}`;
    });
    const untold = told.length - CAUSES_IN_MESSAGE;
    const message = [
      `nothing was planned, because of ${plural(this.#lines.size, "bad row")}`,
      ...told.slice(0, CAUSES_IN_MESSAGE),
      ...(untold > 0 ? [`And ${plural(untold, "more cause")}`] : []),
    ].join(". ");
    throw new Failure("INVALID_ARGUMENTS", message, {
      suggestion: (suggest) => {
        const hints = [...this.#suggestions.values()].flatMap((hint) => hint ?? []);
        const spelt = hints.map((hint) => (typeof hint === "string" ? hint : hint(suggest)));
        return ["correct the file and import it again", ...unique(spelt).slice(0, 3)].join("; ");
      },
      details: { bad_rows },
    });
  }
}

/** The causes that the message has no room for. */
export function badRowsView({ bad_rows = [] }: ErrorBody, ui: Ui): Block {
  const rows = bad_rows as { lines: number[]; cause: string }[];
  if (rows.length <= CAUSES_IN_MESSAGE) return undefined;
  return ui.table(rows, {
    Lines: (row) => abridge(row.lines.map(String), 20),
    Cause: (row) => row.cause,
  });
}
