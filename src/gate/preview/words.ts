// Values as a person can judge them: names for ids, expressions spelt out, schedules in words.
import { isRecord, unique } from "../../core/collections.ts";
import { DAY, WEEKDAYS } from "../../domain/calendar.ts";
import { type FieldChange, parseLaterId, pick } from "../../domain/change.ts";
import { maskDeep } from "../../domain/masking/fields.ts";
import { MASK } from "../../domain/masking/secrets.ts";
import { describeSchedule, ONCE, type TimePeriod } from "../../domain/schedules.ts";
import { SEVERITIES } from "../../domain/severity.ts";
import { formatDuration, rfc3339 } from "../../domain/time.ts";
import type { Reader } from "../../zabbix/client/reader.ts";
import { listOnce } from "../../zabbix/once.ts";
import { periodsOf } from "../effects/silence.ts";
import { type Fields, isId, rowsOf } from "../methods.ts";
import { asText, currentValue } from "./earlier.ts";
import { EXPRESSION_FIELDS, hidesNewKey, speltOut } from "./expressions.ts";
import {
  holdsOneId,
  idsIn,
  memberOf,
  nameFieldsOf,
  nameOf,
  type Reference,
  referenceOf,
} from "./objects.ts";

const GRAPH_LINE: Reference = { object: "item", key: "itemid" };
const TIMES = /^(active_since|active_till|effective_date)$/;

/** What each code means, by position. */
const CODES: Record<string, readonly string[]> = {
  status: ["enabled", "disabled"],
  "sla.status": ["disabled", "enabled"],
  "proxy.status": [],
  priority: SEVERITIES,
  recovery_mode: ["when the expression is false", "by the recovery expression", "never"],
  correlation_mode: ["a recovery closes all its problems", "only those whose tag matches"],
  manual_close: ["not allowed", "allowed"],
  "trigger.type": ["one problem at a time", "a problem for each value"],
  discover: ["discovered", "not discovered"],
  monitored_by: ["the server", "a proxy", "a proxy group"],
  maintenance_type: ["with data collection", "no data collection"],
  value_type: ["float", "character", "log", "unsigned", "text", "binary"],
  "hostinterface.type": ["", "agent", "SNMP", "IPMI", "JMX"],
  "usermacro.type": ["text", "secret", "vault"],
  "sla.period": ["daily", "weekly", "monthly", "quarterly", "annually"],
  algorithm: ["always OK", "worst, if all children have problems", "worst of its children"],
};

/** Looks up the names behind the ids in some rows. An id that cannot be read stays as it is. */
export class Namer {
  readonly #names = new Map<string, string>();

  constructor(
    readonly zabbix: Reader,
    readonly object: string,
  ) {}

  /**
   * `rows` are as a write takes them, or as `readObjects` returns them, when only `fields` count.
   */
  async learn(rows: Fields[], fields = unique(rows.flatMap(Object.keys))): Promise<void> {
    await Promise.all(fields.map((field) => this.#learnField(rows, field)));
  }

  name({ object }: Reference, id: string): string {
    return parseLaterId(id)?.label ?? this.#names.get(`${object} ${id}`) ?? `${object} ${id}`;
  }

  async #learnField(rows: Fields[], field: string): Promise<void> {
    const reference = field === "gitems" ? GRAPH_LINE : referenceOf(this.object, field);
    if (!reference) return;
    const { object, key } = reference;
    const entries = rows
      .flatMap((row) => rowsOf(row[field] ?? row[memberOf(this.object, field)]))
      .map((entry) => (isRecord(entry) ? entry : { [key]: entry }));
    this.#note(reference, entries);
    const ids = entries.map((entry) => entry[key]).filter(isId);
    const missing = unique(ids.map(String)).filter((id) => !this.#names.has(`${object} ${id}`));
    // Proxies are few, and reading them all also names the one that a host leaves.
    const readsAll = object.startsWith("proxy");
    if (missing.length === 0 && !readsAll) return;
    const query = {
      output: [key, ...nameFieldsOf(object)],
      ...(!readsAll && { [`${key}s`]: missing }),
      ...(object === "host" && { templated_hosts: true }),
    };
    const kinds = /^(item|trigger)$/.test(object) ? [object, `${object}prototype`] : [object];
    const found = kinds.map((kind) => listOnce<Fields>(this.zabbix, kind, query).catch(() => []));
    this.#note(reference, (await Promise.all(found)).flat());
  }

  #note({ object, key }: Reference, rows: Fields[]): void {
    for (const row of rows.filter((own) => nameFieldsOf(object).every((field) => field in own))) {
      this.#names.set(`${object} ${row[key]}`, nameOf(object, row));
    }
  }
}

function describePeriod(period: TimePeriod): string {
  if (period.timeperiod_type !== ONCE) {
    return describeSchedule({ active_since: "0", active_till: "0", timeperiods: [period] });
  }
  const start = Number(period.start_date) ? `from ${rfc3339(Number(period.start_date))} ` : "";
  return `once, ${start}for ${formatDuration(Number(period.period))}`;
}

/** An SLA counts its week in seconds from Sunday. */
function timeOfWeek(seconds: unknown): string {
  const day = WEEKDAYS[(Math.floor(Number(seconds) / DAY) + 6) % 7]?.slice(0, 3);
  return `${day} ${timeText(Number(seconds) % DAY).slice(11, 16)}`;
}

const timeText = (value: unknown): string =>
  /^\d{1,10}$/.test(String(value)) ? rfc3339(Number(value)) : String(value);

function entryText(namer: Namer, field: string, entry: Fields): unknown {
  const { period_from: from, period_to: to } = entry;
  if (field === "schedule") return `${timeOfWeek(from)} to ${timeOfWeek(to)}`;
  if (field === "excluded_downtimes") return `${entry.name}: ${timeText(from)} to ${timeText(to)}`;
  if (field !== "gitems") return entry;
  const { itemid, ...style } = entry;
  return { item: namer.name(GRAPH_LINE, String(itemid)), ...style };
}

/** `macro` is the name by which a macro's value is judged. */
function shown(namer: Namer, macro: unknown, field: string, value: unknown): unknown {
  if (value === undefined) return null;
  const reference = referenceOf(namer.object, field);
  if (reference && holdsOneId(field)) {
    return String(value) === "0" ? "none" : namer.name(reference, String(value));
  }
  if (reference) return idsIn(field, value, reference.key).map((id) => namer.name(reference, id));
  if (field === "timeperiods") return periodsOf(value, 0).map(describePeriod);
  if (TIMES.test(field)) return timeText(value);
  const masked = maskDeep<Fields>({ macro, [field]: asText(value) }, namer.object)[field];
  if (!Array.isArray(masked)) return masked;
  return masked.map((entry) => (isRecord(entry) ? entryText(namer, field, entry) : entry));
}

/** A hidden value is shown as new: whether it equals the old one would itself be a leak. */
const markedNew = (value: unknown): unknown =>
  JSON.parse(JSON.stringify(value).replaceAll(MASK, `${MASK} (new)`));

function inWords(object: string, field: string, before: unknown, after: unknown) {
  const meanings = CODES[`${object.replace("prototype", "")}.${field}`] ?? CODES[field];
  const meaningOf = (code: unknown) => (code === null ? null : meanings?.[Number(code)]);
  const words = { before: meaningOf(before), after: meaningOf(after) };
  if (!meanings || words.before === undefined || words.after === undefined) return undefined;
  return words as FieldChange["in_words"];
}

/** What `row` changes in `old`. `namer` has learnt both. */
export function changesOf(namer: Namer, old: Fields, row: Fields, target?: string): FieldChange[] {
  const { object } = namer;
  // A renamed macro stays hidden if either of its names suggests a secret.
  const macro = [old.macro, row.macro].join("");
  return Object.entries(row).map(([field, value]) => {
    const current = currentValue(object, old, field);
    const isExpression = EXPRESSION_FIELDS.includes(field) && typeof current === "string";
    const before = shown(namer, old.macro, field, isExpression ? speltOut(current, old) : current);
    const after = shown(namer, macro, field, value);
    const keepsKeys = isExpression && !hidesNewKey(String(value), old);
    return {
      target,
      field,
      before: isRecord(before) && isRecord(after) ? pick(before, Object.keys(after)) : before,
      after: keepsKeys ? after : markedNew(after),
      in_words: inWords(object, field, before, after),
    };
  });
}
