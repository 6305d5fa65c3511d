// An error may quote whatever its check was given, so that is what is struck out of it.
import { unique } from "../../core/collections.ts";
import { type KeyOwner, maskQueriedKeys } from "./keys.ts";
import { MASK } from "./secrets.ts";
import { FAMILIAR_COMPOUND, isFamiliar, WORD, wordsOf } from "./words.ts";

/** What the failed check, trigger or delivery was given. */
export interface Origin {
  /** Logins, addresses, parameters and macros' values. */
  secrets: string[];
  /** Texts that show anyway, such as the item's name. */
  open: string[];
  /** The items whose keys the error may quote. */
  items?: KeyOwner[];
  /** It was also given something that cannot be read, such as a secret macro. */
  isIncomplete: boolean;
}

export const UNKNOWN_ORIGIN: Origin = { secrets: [], open: [], isIncomplete: true };

/** A shorter word could be part of any other. */
const SHORTEST_PART = 6;
const URL_TAIL = /(\b[a-z]{2,10}:\/\/[^\s/?"']{1,256}[/?])[^\s"'<]+/gi;
/** Long, with both letters and digits: a key that the other side issued, such as a session's. */
const ISSUED_KEY = /(?=[\w-]{0,64}\d)(?=[\w-]{0,64}[a-z])(?=[\w-]{0,64}[a-z\d]{12})[\w-]{24,}/gi;
const COMPOUND = /\b[a-z][a-z\d]*(?:[-_][a-z\d]+)+/gi;
const MACRO_NAME = /\{[$#]?[A-Z\d_.]+(?=[:}])/g;
/** A secret may mix familiar words with others, so the mask covers all that is joined to it. */
const JOINED_TEXT = /[^\s"'<>()[\]{}/\\=,;:&?]*[^\s"'<>()[\]{}/\\=,;:&?.]/g;
/**
 * A password may be a familiar word, and is then struck only where it stands as a value: a gap in a
 * well-known sentence would give it away. Zabbix's own sentences quote types and status codes.
 */
const QUOTED_WORD = /(?<=(?<!\b(?:type|codes?) )["'`])[\p{L}\p{N}]{3,}(?=["'`])/giu;
const AFTER_LOGIN_WORD =
  /(?<=\b(?:pass(?:word|wd|phrase|code)|pin|secret|token|community)[ :=]{1,3})[\p{L}\p{N}]{3,}/giu;

/** Whether an error is all in Zabbix's own words, and so needs no origin to be shown. */
export const quotesNothing = (error: string): boolean =>
  !error.match(AFTER_LOGIN_WORD) && maskError(error, UNKNOWN_ORIGIN) === error.trim();

/** Whether an error holds a word that `origin` does not account for, as a macro's value is. */
export const hasStrangeWords = (error: string, origin: Origin): boolean =>
  error.match(AFTER_LOGIN_WORD) !== null ||
  maskError(error, { ...origin, isIncomplete: true }) !== maskError(error, origin);

function strikeWhole(error: string, secrets: string[]): string {
  const spellings = secrets.flatMap((text) => [
    text,
    JSON.stringify(text).slice(1, -1),
    encodeURIComponent(text),
  ]);
  const quoted = unique(spellings).filter((text) => error.includes(text));
  return quoted
    .sort((a, b) => b.length - a.length)
    .reduce((text, secret) => {
      const literal = RegExp.escape(secret);
      const pattern = secret.length < SHORTEST_PART ? `(?<!\\w)${literal}(?!\\w)` : literal;
      return text.replace(new RegExp(pattern, "g"), MASK);
    }, error);
}

/** Finds a secret's words also where it was cut short, encoded or put in lower case. */
function partFinder(secrets: string[], isOpen: (word: string) => boolean) {
  const words = unique(secrets.flatMap(wordsOf))
    .filter((word) => !isOpen(word))
    .map((word) => word.toLowerCase());
  return (found: string): boolean =>
    words.some(
      (word) =>
        word === found ||
        (word.length >= SHORTEST_PART && found.includes(word)) ||
        (found.length >= SHORTEST_PART && word.includes(found)),
    );
}

export function maskError(error: string, { items, isIncomplete, ...origin }: Origin): string {
  const openTexts = [...origin.open, ...(error.match(MACRO_NAME) ?? [])];
  const openWords = new Set(openTexts.flatMap((text) => wordsOf(text.toLowerCase())));
  const isOpen = (word: string): boolean => openWords.has(word.toLowerCase()) || isFamiliar(word);
  const given = origin.secrets
    .map((text) => text.trim().toWellFormed())
    .filter((text) => text.length > 2 && !origin.open.includes(text));
  const secrets = given.filter((text) => !isFamiliar(text));
  const isPartOfSecret = partFinder(secrets, isOpen);
  const isHidden = (word: string): boolean =>
    !isOpen(word) && (isIncomplete || isPartOfSecret(word.toLowerCase()));
  const isHiddenInQuotes = (word: string): boolean =>
    given.includes(word) || (isIncomplete && !openWords.has(word.toLowerCase()));

  const isStrangeCompound = (text: string): boolean =>
    isIncomplete && !FAMILIAR_COMPOUND.test(text) && !openTexts.some((open) => open.includes(text));

  const withoutKeys = maskQueriedKeys(error, items, origin.open.join("\n"));
  return strikeWhole(withoutKeys.replace(URL_TAIL, `$1${MASK}`), secrets)
    .replace(QUOTED_WORD, (word) => (isHiddenInQuotes(word) ? MASK : word))
    .replace(AFTER_LOGIN_WORD, (word) => (given.includes(word) ? MASK : word))
    .replace(COMPOUND, (text) => (isStrangeCompound(text) ? MASK : text))
    .replace(WORD, (word) => (isHidden(word) ? MASK : word))
    .replace(ISSUED_KEY, (key) => (wordsOf(key).every(isOpen) ? key : MASK))
    .replace(JOINED_TEXT, (text) => (text.includes(MASK) ? MASK : text))
    .trim();
}
