// Zabbix passes over a condition that it does not know, and answers as if it had not been given.
// Which those are differs by object and by version, so each is tried with a value that nothing
// has, in the same request as the read.
import { isRecord } from "../../core/collections.ts";
import { invalid } from "../../core/errors.ts";
import { WEEK } from "../../domain/calendar.ts";
import { type Fields, rowsOf } from "../../gate/methods.ts";
import type { Context } from "../../zabbix/context.ts";
import { isBlank } from "./options.ts";

/** Valid as an id, a number and a text. */
const NOTHING = "2147483646";
const MOST_TRIED = 20;
/** Such as `hostids`, also with its last letter mistyped. */
const ID_OPTION = /ids$|^[a-z]+id[a-z]$/;
const LEFT_OUT =
  /^(select|search|sort|expand)|^(filter|excludeSearch|startSearch|countOutput|groupCount|preservekeys)$/;
/** Finding nothing in these would scan the whole table. */
const LOGS = /^(event|alert|history|trend|auditlog)\./;

/** Whether the read finds anything under one condition. Undefined if a strict method refuses it. */
type Finds = (condition: Fields) => Promise<boolean | undefined>;
type Trial = [label: string, isIgnored: () => Promise<boolean | undefined>];

function fieldsIn(query: Fields, kind: string): string[] {
  const conditions = Object.entries(isRecord(query[kind]) ? query[kind] : {});
  return conditions.filter(([, wanted]) => !isBlank(wanted)).map(([field]) => field);
}

/** 6.0.14 drops `excludeSearch`, and so answers with just the rows that were to be left out. */
function exclusionTrials(query: Fields, finds: Finds): Trial[] {
  const [searched] = fieldsIn(query, "search");
  if (!query.excludeSearch || !searched) return [];
  const isIgnored = async () => {
    const excluding = { search: { [searched]: NOTHING }, excludeSearch: true };
    const [hasRows, keepsRows] = await Promise.all([finds({}), finds(excluding)]);
    return hasRows && keepsRows === false;
  };
  return [["excludeSearch", isIgnored]];
}

function trialsOf(query: Fields, finds: Finds): Trial[] {
  const fieldTrials = ["filter", "search"].flatMap((kind) =>
    fieldsIn(query, kind).map(
      (field): Trial => [`${kind}.${field}`, () => finds({ [kind]: { [field]: NOTHING } })],
    ),
  );
  const idTrials = Object.keys(query)
    .filter((name) => ID_OPTION.test(name))
    .map((name): Trial => [name, () => finds({ [name]: [NOTHING] })]);
  return [...exclusionTrials(query, finds), ...fieldTrials, ...idTrials].slice(0, MOST_TRIED);
}

export async function refuseIgnoredConditions(
  { zabbix, now }: Context,
  method: string,
  query: Fields,
): Promise<void> {
  if (!method.endsWith(".get")) return;
  const rest = {
    ...(LOGS.test(method) && { time_from: Number(query.time_till ?? now) - WEEK }),
    ...Object.fromEntries(Object.entries(query).filter(([name]) => !LEFT_OUT.test(name))),
    output: [],
    limit: 1,
  };
  const trials = trialsOf(query, (condition) =>
    zabbix.call(method, { ...rest, ...condition }, { verbatim: true }).then(
      (rows) => rowsOf(rows).length > 0,
      () => undefined,
    ),
  );
  const verdicts = await Promise.all(trials.map(([, isIgnored]) => isIgnored()));
  const ignored = trials.filter((_, index) => verdicts[index]).map(([label]) => `'${label}'`);
  if (ignored.length === 0) return;
  throw invalid(
    `this Zabbix ignores ${ignored.join(", ")} in ${method}, and would answer with rows that do not match`,
    `{"output":"extend","limit":1} shows the object's fields; a long text such as a description takes search, and a number takes filter`,
  );
}
