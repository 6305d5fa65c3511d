// Free text, such as a description or a log line, has no origin to go by. Only what is
// recognisably a credential is masked in it.
import { MASK } from "./secrets.ts";

const KEY_NAME = "(?:api|access|account|app|auth|client|license|private|secret|routing)[_-]?key";
const LOGIN_NAME = `pass(?:word|wd|phrase)|${KEY_NAME}|[_-](?:secret|token)`;
const SECRET_NAME = `${LOGIN_NAME}|pwd|[_-]pass|secret|token|community|credentials?|signature`;
/** In quotes, which may themselves be escaped, or up to the next separator. */
const VALUE = String.raw`\\"(?:[^"\\]|\\[^"])*|"(?:[^"\\]|\\.)*|'[^']*|[^\s&;,"']+`;

/** Each finds what introduces a credential, and then the credential. */
const CREDENTIALS = [
  String.raw`(://[^\s/:@]{0,256}:)([^\s/]{1,256})(?=@)`,
  String.raw`((?:${SECRET_NAME})(?:=|\\?["']\s?(?::|=>)\s?|\s=\s(?=["'])))(${VALUE})`,
  `(--(?:password|token|secret|${KEY_NAME}) +)(?!-)(${VALUE})`,
  `(<(?:${SECRET_NAME})>)([^<]+)`,
  String.raw`(Authorization\\?["']?\s?[:=]\s?\\?["']?(?:Basic|Bearer|Digest|Negotiate|NTLM|Token) +)([^\s"'\\]+)`,
  String.raw`(Bearer )([\w.~+/=-]{16,})`,
  String.raw`(Cookie: ?[\w.-]{1,64}=)([^\s;]+(?:; ?[\w.-]{1,64}=[^\s;]+)*)`,
  "(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----)((?:(?!-----END).)+)",
].map((source) => new RegExp(source, "gis"));

/** As in YAML or a header. It may also be a sentence: "Password: expired". */
const LABELLED = new RegExp(
  String.raw`((?:${LOGIN_NAME}|Authorization)(?:: ?| = ))(?!\w+ +\*{3})(${VALUE})`,
  "gi",
);
const STATE =
  /^(yes|no|not|none|null|true|false|ok|empty|expire[ds]|expiration|(in)?valid|required|missing|failed|denied|changed|(en|dis)abled)[.)]*$/i;
const MAY_HOLD_CREDENTIAL =
  /:\/\/|pass|pwd|key|secret|token|communi|credent|signat|author|bearer|cookie|pattern|variables/i;

/** A failed web scenario's error. It is stored as a value, and so gets into events' names. */
const FAILED_WEB_STEP = /(required pattern ")(.*?)(" was not found on )(\S+)/gs;
const FAILED_WEB_VARIABLES = /(error in (?:step|scenario) variables ").*(?=": )/gs;
const URL_WITH_QUERY = /\b[a-z]{2,10}:\/\/[^\s?"'<>]{1,2048}\?[^\s"'<>]+/gi;
const ZABBIX_PAGE = /^[^?]*\/(zabbix|tr_events|history|report2|chart\d?)\.php\?/;

const isMacro = (text: string): boolean => /^\{[$#]?[A-Z\d_.]+(:.*)?\}\W*$/.test(text);

function strike(whole: string, label: string, value: string): string {
  const quote = /^\\?["']/.exec(value)?.[0] ?? "";
  const bare = value.slice(quote.length);
  return bare === "" || isMacro(bare) ? whole : label + quote + MASK;
}

const strikeUnlessState = (whole: string, label: string, value: string): string =>
  STATE.test(value) ? whole : strike(whole, label, value);

/** A link that people follow keeps its path, and loses the query values that could be keys. */
export const maskLink = (url: string): string =>
  url.replace(/([?&#][\w.%[\]-]{1,64}=)([^&#]*)/g, (pair, name: string, value: string) =>
    /^\d{0,8}$/.test(value) || isMacro(value) ? pair : name + MASK,
  );

/** Paths and queries carry tokens, so only the site shows. */
export function maskUrl(url: string): string {
  const parsed = URL.parse(url);
  if (!parsed || !/^https?:$/.test(parsed.protocol)) return MASK;
  return parsed.href === `${parsed.origin}/` ? url : `${parsed.origin}/${MASK}`;
}

function maskWebStep(_: string, start: string, pattern: string, middle: string, url: string) {
  const isProse = /^[\p{L}\p{P} ]*$/u.test(pattern);
  return start + (isProse ? pattern : MASK) + middle + maskUrl(url);
}

export function maskText(text: string): string {
  if (!MAY_HOLD_CREDENTIAL.test(text)) return text;
  return CREDENTIALS.reduce((masked, pattern) => masked.replace(pattern, strike), text)
    .replace(LABELLED, strikeUnlessState)
    .replace(FAILED_WEB_STEP, maskWebStep)
    .replace(FAILED_WEB_VARIABLES, `$1${MASK}`)
    .replace(URL_WITH_QUERY, (url) => (ZABBIX_PAGE.test(url) ? url : maskLink(url)));
}

/** Whether a row is a tag whose name gives its value away as a credential, as in `tag=value`. */
export function isSecretTag({ tag, value }: Record<string, unknown>): boolean {
  if (typeof tag !== "string" || value === undefined || value === null) return false;
  return maskText(`${tag}=${value}`) !== `${tag}=${maskText(String(value))}`;
}
