// Two things that Zabbix's search cannot do are done by asking it for more, and choosing here.
// It knows no `?` or braces. And it puts both sides in capitals: the text in PHP, where ß becomes
// SS, and the column in the database, where it stays ß, so that Gießen is never found.
import { firstFilled, isRecord } from "../../core/collections.ts";
import { foldCase, isPattern, matcher, outlineOf } from "../../domain/patterns.ts";

/** Marks a query whose search text was typed, and so may be a pattern. JSON leaves it out. */
export const TYPED_SEARCH = Symbol("typed search");

type Row = Record<string, unknown>;
type Test = (value: string) => boolean;

interface SearchQuery {
  [TYPED_SEARCH]?: boolean;
  output?: unknown;
  search?: unknown;
  searchWildcardsEnabled?: boolean;
  searchByAny?: boolean;
  startSearch?: boolean;
  limit?: number;
}

interface WiderSearch {
  query: object;
  /** From its rows to those that were asked for. */
  narrow<Item extends Row>(rows: Item[]): Item[];
}

export const leaveOpen = (text: string): string =>
  text.replace(/\P{ASCII}/gu, (letter) =>
    letter.toUpperCase().length > letter.length ? "*" : letter,
  );

/** What Zabbix itself would match, if it knew every letter. */
function literalTest(text: string, { searchWildcardsEnabled, startSearch }: SearchQuery): Test {
  const folded = foldCase(text);
  if (searchWildcardsEnabled && text.includes("*")) return matcher(text);
  if (searchWildcardsEnabled) return (value) => foldCase(value) === folded;
  if (startSearch) return (value) => foldCase(value).startsWith(folded);
  return (value) => foldCase(value).includes(folded);
}

/** Undefined where Zabbix can do the search as it stands. */
export function widenSearch(query: SearchQuery): WiderSearch | undefined {
  const { output, search, searchWildcardsEnabled, searchByAny, startSearch, limit } = query;
  const terms = Object.entries(isRecord(search) ? search : {}).map(([field, text]) => ({
    field,
    text: String(text),
  }));
  const isWild = (text: string) => query[TYPED_SEARCH] && isPattern(text.replaceAll("*", ""));
  const opened = (text: string): string => leaveOpen(isWild(text) ? outlineOf(text) : text);
  if (terms.every(({ text }) => opened(text) === text)) return undefined;

  const anchored = (text: string): string =>
    searchWildcardsEnabled ? text : `${startSearch ? "" : "*"}${text}*`;
  const passing = <Item extends Row>(rows: Item[], testFor: (text: string) => Test): Item[] => {
    const tests = terms.map(({ field, text }) => ({ field, test: testFor(text) }));
    const quantifier = searchByAny ? "some" : "every";
    return rows.filter((row) =>
      tests[quantifier](({ field, test }) => test(`${row[field] ?? ""}`)),
    );
  };
  const fields = terms.map(({ field }) => field);
  return {
    query: {
      ...query,
      output: Array.isArray(output) ? [...new Set([...output, ...fields])] : output,
      search: Object.fromEntries(terms.map(({ field, text }) => [field, anchored(opened(text))])),
      searchWildcardsEnabled: true,
      startSearch: undefined,
      limit: undefined,
    },
    narrow(rows) {
      const literal = passing(rows, (text) => literalTest(text, query));
      const byPattern = query[TYPED_SEARCH] ? passing(rows, matcher) : [];
      return firstFilled([literal, byPattern]).slice(0, limit);
    },
  };
}
