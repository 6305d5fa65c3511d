// Finding things by the names that people see.
import { firstFilled, unique } from "../core/collections.ts";
import { nearest } from "../core/spelling.ts";
import { foldCase, isPattern, matcher } from "./patterns.ts";
import { cleanText } from "./untrusted.ts";

/** A name as pages show it: they drop invisible characters and join spaces. */
export const shownName = (name: string): string =>
  cleanText(name).normalize().replace(/\s+/g, " ").trim();

/** One spelling for names that look alike, whatever their case. */
export const plainName = (name: string): string => foldCase(shownName(name));

/** A host's visible name, where it is not just its technical one. */
export const distinctName = ({
  host,
  name,
}: {
  host?: string;
  name?: string;
} = {}): string | undefined => (name === host ? undefined : name);

/** Tests whether any of some names holds `search`, or matches it if it is a pattern. */
export function searchMatcher(search = ""): (...names: string[]) => boolean {
  if (search === "") return () => true;
  const wanted = plainName(search);
  const fits = isPattern(search) ? matcher(wanted) : () => false;
  return (...names) => names.map(plainName).some((name) => name.includes(wanted) || fits(name));
}

/** Rows by their names and ids. A whole name is found in constant time. */
export class NameIndex<Row> {
  readonly #exact = new Map<string, Row[]>();
  readonly #plain = new Map<string, Row[]>();

  constructor(
    readonly rows: readonly Row[],
    readonly namesOf: (row: Row) => string[],
    idOf?: (row: Row) => string,
  ) {
    for (const row of rows) {
      const names = namesOf(row);
      for (const name of unique(idOf ? [...names, idOf(row)] : names))
        this.#exact.getOrInsert(name, []).push(row);
      for (const name of unique(names.map(plainName))) this.#plain.getOrInsert(name, []).push(row);
    }
  }

  /** Those with this name or id, or else with a name that looks the same. */
  named(text: string): Row[] {
    return this.#exact.get(text) ?? this.#plain.get(plainName(text)) ?? [];
  }

  /** The same, or else those that fit it as a pattern. */
  matching(text: string): Row[] {
    const named = this.named(text);
    if (named.length > 0 || !isPattern(text)) return named;
    const fits = matcher(plainName(text));
    return this.rows.filter((row) => this.namesOf(row).map(plainName).some(fits));
  }

  /** ` (did you mean 'Web servers'?)`, or nothing if no name is close to `text`. */
  didYouMean(text: string): string {
    const close = nearest(plainName(text), [...this.#plain.keys()]);
    const [row] = (close && this.#plain.get(close)) || [];
    return row ? ` (did you mean '${this.namesOf(row)[0]}'?)` : "";
  }

  /** For reads: the same, or else those whose name holds it. */
  search(text: string): Row[] {
    const holds = searchMatcher(text);
    const holding = this.rows.filter((row) => holds(...this.namesOf(row)));
    return firstFilled([this.matching(text), holding]);
  }
}
