// Lists within one cell of a sheet. Semicolons, bars, line breaks and commas all separate entries.
import { invalid } from "../../../core/errors.ts";
import { rejoin } from "../../../core/lists.ts";

const FIRM_SEPARATOR = /[;|\n]/;

const filled = (pieces: string[]): string[] => pieces.map((piece) => piece.trim()).filter(Boolean);

/** A name may hold a separator, so the whole text is tried first. */
export function namesIn(cell: string, isKnown: (name: string) => boolean): string[] {
  if (isKnown(cell)) return [cell];
  const parts = cell.split(FIRM_SEPARATOR);
  if (parts.length > 1 && !cell.includes("\n")) return filled(parts);
  return filled(parts.flatMap((part) => rejoin(part.split(","), isKnown)));
}

/** Whether a comma in it could as well be part of a value: a bare word follows one. */
export const isDoubtfulTagList = (cell: string): boolean =>
  !FIRM_SEPARATOR.test(cell) && /[=:][^,=:]*,\s*[^\s,=:][^,=:]*(,|$)/.test(cell);

/** Beside a firmer separator, a comma is part of a value. */
export function tagsIn(cell: string, inUse: ReadonlySet<string> = new Set()): string[] {
  if (inUse.has(cell)) return [cell];
  if (FIRM_SEPARATOR.test(cell)) return filled(cell.split(FIRM_SEPARATOR));
  if (!isDoubtfulTagList(cell)) return filled(cell.split(","));
  throw invalid(
    `the comma in '${cell}' may separate tags or be part of a value; put a semicolon after each tag`,
  );
}

/** A value runs up to the next macro that is being set. */
export const macrosInCell = (cell: string): string[] =>
  filled(cell.replace(/;$/, "").split(/[;|,\n]\s*(?=\{\$[^}]{1,255}\}\s*=)/));
