import { isRecord } from "../core/collections.ts";
import { MASK } from "./masking/secrets.ts";
import { isSecretTag, maskText } from "./masking/text.ts";

const MAX_FIELD = 2048;

const PLAIN = /^[ -~]*$/;
const BREAKS = /[\t\n\v\f\r\u0085\u2028\u2029]+/g;
const INVISIBLE = /[\p{Cc}\p{Cs}\p{Default_Ignorable_Code_Point}\uFFF9-\uFFFB]/gu;
const JOINING = String.raw`[[\p{L}\p{M}]--[\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{DI}]]`;
/** Persian and Indic words are spelt with joiners, and emoji with joiners and a selector. */
const SPELLING = new RegExp(
  String.raw`((?<=${JOINING})[\u200C\u200D](?=${JOINING})|(?<=\p{ExtPict})\uFE0F|(?<=\p{ExtPict}[\uFE0F\p{EMod}]?)\u200D(?=\p{ExtPict}))`,
  "v",
);

/** Without whatever a reader cannot see and a model can. */
export const withoutInvisible = (text: string): string =>
  text
    .split(SPELLING)
    .map((part, index) => (index % 2 === 1 ? part : part.replace(INVISIBLE, "")))
    .join("");

export interface Cleaning {
  /** Leaves credentials in free text, for a person who asked. `secrets` are struck even so. */
  reveals?: boolean;
}

/** Text from Zabbix, safe to print: one line, nothing invisible, no credentials, and bounded. */
export function cleanText(
  text: string,
  secrets: readonly string[] = [],
  { reveals }: Cleaning = {},
): string {
  // Twice the bound is kept until secrets are masked, so that the cut cannot leave half of one.
  let clean = text.slice(0, MAX_FIELD * 2);
  if (!PLAIN.test(clean)) clean = withoutInvisible(Bun.stripANSI(clean).replace(BREAKS, " "));
  for (const secret of secrets) clean = clean.replaceAll(secret, MASK);
  if (!reveals) clean = maskText(clean);
  const isCut = clean.length > MAX_FIELD || text.length > MAX_FIELD * 2;
  return isCut ? `${clean.slice(0, MAX_FIELD - 1).replace(/\p{Cs}$/u, "")}…` : clean;
}

/** A copy with every string and key cleaned, and undefined members dropped. */
export function cleanDeep<Value>(
  value: Value,
  secrets: readonly string[] = [],
  cleaning: Cleaning = {},
): Value {
  if (typeof value === "string") return cleanText(value, secrets, cleaning) as Value;
  if (Array.isArray(value)) return value.map((item) => cleanDeep(item, secrets, cleaning)) as Value;
  if (!isRecord(value)) return value;
  const clean = Object.fromEntries(
    Object.entries(value)
      .filter(([, member]) => member !== undefined)
      .map(([key, member]) => [
        /^\w{1,40}$/.test(key) ? key : cleanText(key, secrets, cleaning),
        cleanDeep(member, secrets, cleaning),
      ]),
  );
  if (!cleaning.reveals && isSecretTag(clean)) clean.value = MASK;
  return clean as Value;
}
