// Which of Zabbix's names a paste holds, whatever stands around them.
import { unique } from "../../../core/collections.ts";
import { LINK } from "./links.ts";

/** Stands where a name, a host or a link was found. `fold` leaves no such character in a text. */
export const FOUND = "\uE000";

/** Scripts that are written without spaces have no edges between words. */
const LETTER = String.raw`[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\d]`;
/** `web1` is not in `web10`, `web1-old` or `web1.example.com`. */
const [BEFORE_HOST, AFTER_HOST] = [`(?<!${LETTER}[._-]?)`, `(?![._-]?${LETTER})`];
const [BEFORE_NAME, AFTER_NAME] = [`(?<!${LETTER})`, `(?!${LETTER})`];
const TOKEN = new RegExp(
  String.raw`${LETTER}+(?:[._-]${LETTER}+)*|(?:(?!${LETTER})[\p{L}\p{M}])+`,
  "gu",
);
const IPV6 = /(?<![\da-f:])(?:[\da-f]{0,4}:){2,7}[\da-f]{1,4}/gi;
export const EMAIL = /[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+/g;

export interface Term {
  /** Folded. */
  text: string;
  isHost?: boolean;
}

function patternOf({ text, isHost }: Term): RegExp {
  // A mail client may have broken the line at any space.
  const words = text.split(" ").map(RegExp.escape).join("\\s+");
  if (isHost) return new RegExp(BEFORE_HOST + words + AFTER_HOST, "gu");
  const edge = (at: number, check: string): string =>
    new RegExp(LETTER, "u").test(text.at(at) ?? "") ? check : "";
  return new RegExp(edge(0, BEFORE_NAME) + words + edge(-1, AFTER_NAME), "gu");
}

export const mentions = (text: string, term: Term): boolean =>
  text.includes(term.text) && patternOf(term).test(text);

/**
 * Takes the terms out of a folded text, longest first. So a host that is only a word of a problem's
 * name is not found, nor a name that is only the start of a longer one.
 */
export function takeTerms(text: string, terms: Term[]): { found: Set<string>; rest: string } {
  const oneLine = text.replaceAll("\n", " ");
  const distinct = new Map(terms.map((term) => [term.text, term]));
  const present = [...distinct.values()].filter((term) => term.text && oneLine.includes(term.text));
  const found = new Set<string>();
  let rest = text;
  for (const term of present.sort((a, b) => b.text.length - a.text.length)) {
    rest = rest.replace(patternOf(term), () => {
      found.add(term.text);
      return FOUND;
    });
  }
  return { found, rest };
}

/** Each run of up to `words` words in a line, with and without the brackets and signs around it. */
function* runsIn(line: string, words: number): Generator<string> {
  const tokens = [...line.matchAll(TOKEN)];
  for (const [first, { index }] of tokens.entries()) {
    const starts = /[([/"]/.test(line[index - 1] ?? "") ? [index, index - 1] : [index];
    for (const token of tokens.slice(first, first + words)) {
      const end = token.index + token[0].length;
      const signs = /^[)\]%.!?+"]{0,3}/.exec(line.slice(end, end + 3))?.[0].length ?? 0;
      for (const start of starts)
        for (let extra = 0; extra <= signs; extra++) yield line.slice(start, end + extra);
    }
  }
}

export interface Phrases {
  phrases: string[];
  /** The paste has more than were taken. */
  isCut: boolean;
}

function phrasesIn(lines: string[], words: number, most: number): Phrases {
  const phrases = new Set<string>();
  for (const line of lines) {
    for (const phrase of runsIn(line, words)) {
      if (phrases.size === most) return { phrases: [...phrases], isCut: true };
      // A database in three-byte UTF-8 refuses an emoji in a query.
      if (phrase.length > 1 && !/[\u{10000}-\u{10FFFF}]/u.test(phrase)) phrases.add(phrase);
    }
  }
  return { phrases: [...phrases], isCut: false };
}

const WORDS_IN_A_HOST = 6;
const WORDS_IN_A_NAME = 24;
const MOST_HOST_PHRASES = 3000;
const MOST_NAME_PHRASES = 1000;

/** Whatever could be a host's name or address, to be looked up exactly. */
export function hostPhrases(lines: string[]): Phrases {
  const prose = lines.map((line) => line.replace(LINK, "<>").replace(EMAIL, "<>"));
  const fields = prose.flatMap((line) => line.replaceAll("*", "").split(/["=<>]/));
  const { phrases, isCut } = phrasesIn(fields, WORDS_IN_A_HOST, MOST_HOST_PHRASES);
  const words = phrases.filter((phrase) => !phrase.includes(" "));
  const otherCases = words.flatMap((word) => [word.toLowerCase(), word.toUpperCase()]);
  const addresses = prose.flatMap((line) => line.match(IPV6) ?? []).slice(0, 100);
  return { phrases: unique([...phrases, ...otherCases, ...addresses]), isCut };
}

/** Whatever could be a problem's name. */
export const namePhrases = (lines: string[]): Phrases =>
  phrasesIn(
    lines.flatMap((line) => line.split(/"\s?[:,]\s?"|\|/)),
    WORDS_IN_A_NAME,
    MOST_NAME_PHRASES,
  );
