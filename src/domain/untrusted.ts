import { isRecord } from "../core/collections.ts";
import { maskText } from "./secrets.ts";

const MAX_FIELD = 2048;

const BREAKS = /[\t\n\v\f\r\u0085\u2028\u2029]+/g;
// Controls, bidirectional overrides, invisible spaces, Unicode tag characters and lone surrogates.
const HIDDEN = /[\p{Cc}\p{Cs}\p{Bidi_Control}\u200B\u2060-\u2064\uFEFF\u{E0000}-\u{E007F}]/gu;
const PLAIN = /^[ -~]*$/;

/** Text from Zabbix, made safe to print: one line, nothing invisible, no credentials, and bounded. */
export function cleanText(text: string, secrets: readonly string[] = []): string {
  // Twice the bound is kept until secrets are masked, so that the cut cannot leave half of one behind.
  let clean = text.slice(0, MAX_FIELD * 2);
  if (!PLAIN.test(clean)) clean = Bun.stripANSI(clean).replace(BREAKS, " ").replace(HIDDEN, "");
  for (const secret of secrets) clean = clean.replaceAll(secret, "***");
  clean = maskText(clean);
  const isCut = clean.length > MAX_FIELD || text.length > MAX_FIELD * 2;
  return isCut ? `${clean.slice(0, MAX_FIELD - 1).replace(/\p{Cs}$/u, "")}…` : clean;
}

/** A copy with every string and key cleaned, and undefined members dropped. */
export function cleanDeep<Value>(value: Value, secrets: readonly string[] = []): Value {
  if (typeof value === "string") return cleanText(value, secrets) as Value;
  if (Array.isArray(value)) return value.map((item) => cleanDeep(item, secrets)) as Value;
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value)
      .filter(([, member]) => member !== undefined)
      .map(([key, member]) => [
        /^\w{1,40}$/.test(key) ? key : cleanText(key, secrets),
        cleanDeep(member, secrets),
      ]),
  ) as Value;
}
