// Lists typed as one text. A comma may also be part of a name, which only Zabbix can tell.

/** Braces keep their commas, and so does the value of a macro. */
const SEPARATOR = /,(?![^{}]{0,2048}\})/;
const BEFORE_MACRO = /,(?=\s*\{\$)/;

/** A list as it was typed, where each entry may hold several values between commas. */
export class TypedList {
  constructor(readonly texts: string[]) {}
}

export const splitAtCommas = (text: string, most?: number): string[] =>
  text.split(/^\{\$.*\}\s*=/.test(text) ? BEFORE_MACRO : SEPARATOR, most);

const origins = new WeakMap<object, string[][]>();

/** Records the untrimmed pieces that a list was cut into, a row for each text typed. */
export function notePieces(list: unknown[], pieces: string[][]): void {
  if (pieces.some(({ length }) => length > 1)) origins.set(list, pieces);
}

/** Undefined unless the list was cut at some comma. */
export const piecesOf = (list: unknown): string[][] | undefined =>
  Array.isArray(list) ? origins.get(list) : undefined;

/** The most pieces that are tried as one name. */
const LONGEST_RUN = 6;

const runOf = (pieces: string[], start: number, end: number): string =>
  pieces.slice(start, end).join(",").trim();

/** Joins the longest runs of pieces that make a known name. */
export function rejoin(pieces: string[], isKnown: (text: string) => boolean): string[] {
  const names: string[] = [];
  for (let start = 0; start < pieces.length; ) {
    let end = Math.min(pieces.length, start + LONGEST_RUN);
    while (end > start + 1 && !isKnown(runOf(pieces, start, end))) end--;
    names.push(runOf(pieces, start, end));
    start = end;
  }
  return names;
}
