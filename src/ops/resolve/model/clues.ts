// What a paste says besides names. No label is needed to find a problem: one only tells how much
// a number weighs, or that the text names something which this Zabbix could not confirm.
import { unique } from "../../../core/collections.ts";
import { FOUND } from "./mentions.ts";
import { readTimes, type Times, withoutTimes } from "./times.ts";

export interface Clues {
  times: Times;
  /** Numbers that the text calls an event's id. */
  statedIds: string[];
  /** Numbers that are marked as some id, or are too long to be an event's by chance. */
  likelyIds: string[];
  /** Every whole number. */
  numbers: string[];
  /** A host or a problem's name that follows its label, and that nothing found accounts for. */
  unknownHost?: string;
  unknownName?: string;
  isRecovery: boolean;
  /** It has Zabbix's sentence for an update, whose age counts back to the problem's start. */
  isUpdate: boolean;
  /** Beside what was found, it has only filler words. */
  isBare: boolean;
  /** It has a word that looks like a host's name or address, and that nothing accounts for. */
  hasStrayHost: boolean;
}

const MOST_NUMBERS = 200;
/** A number of this many digits is not an event's id by chance. */
export const LONG_ID = 4;

const anyOf = (words: string): string => `(?:${words.trim().split(/\s+/).join("|")})`;

const EVENT = anyOf(`event[oi]? probl[eè]m[aey]? ereignis [ée]v[ée]nement zdarzeni[ae] recovery
  событи[ея] проблем[аы] 事件 告警 恢复 イベント 障害`);
const STATED_ID = new RegExp(
  `(?:${EVENT}[ _.-]?(?:id|nr|no|number)|\\bid (?:d[aeou]l? |de l')?${EVENT}|(?:dedup\\w*|alert)[ _]?key)[^\\p{L}\\d]{0,6}$`,
  "u",
);
const SOME_ID = new RegExp(
  `(?:(?<![a-z])${anyOf("id nr no num\\p{L}* ref n[º°] номер 编号 番号")}|${EVENT}|#)[^\\p{L}\\d]{0,6}$`,
  "u",
);
const OTHER_ID = /(trigger|item|host|ticket|incident|value|триггера)[ _.-]?(id)?[^\p{L}\d]{0,6}$/u;
/** Not a part of a word, a decimal or an address, and not a quantity. */
const NUMBER = /(?<![a-z\d]|\d\.)[1-9]\d{0,17}(?![a-z\d]|\.\d| ?%)/g;

const HOST_LABEL =
  anyOf(`host(?:[_\\x20]?name)? machine server servidor serveur equipo h[ôo]te rechner
  хост узел(?:\\x20сети)? 主机(?:名称?)? ホスト名?`);
const NAME_LABEL =
  anyOf(`(?:problem|event|trigger)[_\\x20]?name trigger probl[eè]m[ae]? проблема 告警信息
  disaster high average warning information resolved(?:\\x20in[\\x20\\dhmsd]+)?`);
const labelled = (label: string): RegExp =>
  new RegExp(`(?<![a-z])${label}"? ?[:=] ?"?([^\\n"]*\\p{L}[^\\n"]*|${FOUND})`, "gu");
const [HOST_FIELD, NAME_FIELD] = [labelled(HOST_LABEL), labelled(NAME_LABEL)];

const RECOVERY = anyOf(`ok resolved recovered resuelto resolvido r[ée]solu behoben gel[öo]st risolto
  решено 已?恢复 復旧`);
const SAYS_RECOVERY = new RegExp(
  `^[^\\p{L}${FOUND}]*${RECOVERY}(?![a-z])(?!"? ?[:=] ?"?(?:false|no|0)\\b)|has been resolved|status"? ?[:=] ?"?(?:ok|resolved)\\b`,
  "u",
);
const SAYS_UPDATE = / problem in (?:\d+[dhms] )+at \d{4}\./;
const FILLER = new RegExp(
  `^(?:${EVENT}|${RECOVERY}|${HOST_LABEL}|${NAME_LABEL}|${anyOf(`id eventid original name not classified
  update[d]? alert subject fwd re zabbix severity status started at on in is with what happened about
  see open this the why please`)}|.)$`,
  "u",
);
const HOSTLIKE = /[a-z]-?\d|[a-z]\.[a-z]{2}|\d\.\d+\.\d+\.\d/;

/** The value of such a field, unless any field of the kind holds something that was found. */
function unknownValue(text: string, field: RegExp): string | undefined {
  const values = [...text.matchAll(field)].map(([, value = ""]) => value.trim());
  return values.some((value) => value.includes(FOUND)) ? undefined : values[0];
}

function readNumbers(text: string): Pick<Clues, "statedIds" | "likelyIds" | "numbers"> {
  const found = [...text.matchAll(NUMBER)].map(({ 0: digits, index }) => ({
    digits,
    label: text.slice(Math.max(0, index - 40), index),
  }));
  const where = (test: (number: (typeof found)[number]) => boolean): string[] =>
    unique(found.filter(test).map(({ digits }) => digits)).slice(0, MOST_NUMBERS);
  const isAlone = /^\W*\d+\W*$/.test(text) && !text.includes(FOUND);
  const statedIds = where(({ label }) => isAlone || STATED_ID.test(label));
  const likelyIds = where(
    ({ digits, label }) =>
      !OTHER_ID.test(label) && (digits.length >= LONG_ID || SOME_ID.test(label)),
  );
  const numbers = unique([...statedIds, ...likelyIds, ...where(() => true)]);
  return { statedIds, likelyIds, numbers: numbers.slice(0, MOST_NUMBERS) };
}

/** `text` is folded, with `FOUND` in place of the names, hosts and links that it held. */
export function readClues(text: string): Clues {
  const timeless = withoutTimes(text);
  return {
    times: readTimes(text),
    ...readNumbers(timeless),
    unknownHost: unknownValue(text, HOST_FIELD),
    unknownName: unknownValue(text, NAME_FIELD),
    isRecovery: SAYS_RECOVERY.test(text),
    isUpdate: SAYS_UPDATE.test(text),
    isBare: (timeless.match(/\p{L}+/gu) ?? []).every((word) => FILLER.test(word)),
    hasStrayHost: HOSTLIKE.test(timeless),
  };
}

/** Zabbix's default messages about a device that it found, which are about no problem. */
export const isDiscoveryNotice = (text: string): boolean =>
  /^\W*(subject: )?(discovery: (up|down|discovered|lost) |discovery rule:|auto ?registration:)/m.test(
    text,
  );
