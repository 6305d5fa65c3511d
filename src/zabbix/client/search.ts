// Zabbix searches by putting both sides in capitals: the text in PHP, where ß becomes SS, and the column in the
// database, where it stays ß. A name such as Gießen is therefore never found, unless that letter is left open.
import { isRecord } from "../../core/collections.ts";
import { foldCase, matcher } from "../../domain/patterns.ts";

interface SearchQuery {
  output?: unknown;
  search?: unknown;
  searchWildcardsEnabled?: boolean;
  searchByAny?: boolean;
  startSearch?: boolean;
  limit?: number;
}

const leaveOpen = (text: string): string =>
  text.replace(/\P{ASCII}/gu, (letter) =>
    letter.toUpperCase().length > letter.length ? "*" : letter,
  );

/** For a search with such a letter: a wider query, and the way from its rows to those that were asked for. */
export function widenSearch(
  query: SearchQuery,
):
  | { query: object; narrow<Item extends Record<string, unknown>>(rows: Item[]): Item[] }
  | undefined {
  const { output, search, searchWildcardsEnabled, searchByAny, startSearch, limit } = query;
  const terms = Object.entries(isRecord(search) ? search : {}).map(
    ([field, text]) => [field, String(text)] as const,
  );
  if (terms.every(([, text]) => leaveOpen(text) === text)) return undefined;

  const asPattern = (text: string): string =>
    searchWildcardsEnabled ? text : `${startSearch ? "" : "*"}${text}*`;
  const tests = terms.map(([field, text]) => {
    const matches = searchWildcardsEnabled
      ? matcher(text)
      : (value: string) => foldCase(value)[startSearch ? "startsWith" : "includes"](foldCase(text));
    return (row: Record<string, unknown>) => matches(String(row[field] ?? ""));
  });
  return {
    query: {
      ...query,
      output: Array.isArray(output)
        ? [...new Set([...output, ...terms.map(([field]) => field)])]
        : output,
      search: Object.fromEntries(terms.map(([field, text]) => [field, asPattern(leaveOpen(text))])),
      searchWildcardsEnabled: true,
      startSearch: undefined,
      limit: undefined,
    },
    narrow: (rows) =>
      rows
        .filter((row) => tests[searchByAny ? "some" : "every"]((test) => test(row)))
        .slice(0, limit),
  };
}
