// Zabbix passes over a condition that it does not know, and answers as if it had not been given. Which those are
// differs by object and by version, so each is tried with a value that nothing has, in the same request as the read.
import { isRecord } from "../../core/collections.ts";
import { invalid } from "../../core/errors.ts";
import { WEEK } from "../../domain/calendar.ts";
import type { Context } from "../../zabbix/context.ts";
import { type Fields, rowsOf } from "../../zabbix/methods.ts";

/** Valid as an id, a number and a text. */
const NOTHING = "2147483646";
const MOST_TRIED = 20;
/** Such as `hostids`, also with its last letter mistyped. */
const ID_OPTION = /ids$|^[a-z]+id[a-z]$/;
const LEFT_OUT =
  /^(select|search|sort|expand)|^(filter|excludeSearch|startSearch|countOutput|groupCount|preservekeys)$/;
/** Finding nothing in these would scan the whole table. */
const LOGS = /^(event|alert|history|trend|auditlog)\./;

interface Trial {
  label: string;
  condition: Fields;
}

function trialsOf(query: Fields): Trial[] {
  const isSet = (wanted: unknown): boolean => wanted !== "" && rowsOf(wanted).length > 0;
  const onFields = ["filter", "search"].flatMap((kind) =>
    Object.entries(isRecord(query[kind]) ? query[kind] : {})
      .filter(([, wanted]) => isSet(wanted))
      .map(([field]) => ({ label: `${kind}.${field}`, condition: { [kind]: { [field]: NOTHING } } })),
  );
  const onIds = Object.keys(query)
    .filter((name) => ID_OPTION.test(name))
    .map((name) => ({ label: name, condition: { [name]: [NOTHING] } }));
  return [...onFields, ...onIds].slice(0, MOST_TRIED);
}

export async function refuseIgnoredConditions({ zabbix, now }: Context, method: string, query: Fields): Promise<void> {
  if (!method.endsWith(".get")) return;
  const rest = {
    ...(LOGS.test(method) && { time_from: Number(query.time_till ?? now) - WEEK }),
    ...Object.fromEntries(Object.entries(query).filter(([name]) => !LEFT_OUT.test(name))),
    output: [],
    limit: 1,
  };
  const trials = trialsOf(query);
  // A method that checks its parameters refuses the trial, and would refuse the read too.
  const found = await Promise.all(
    trials.map(({ condition }) => zabbix.call(method, { ...rest, ...condition }, { verbatim: true }).catch(() => [])),
  );
  const ignored = trials.filter((_, index) => rowsOf(found[index]).length > 0).map(({ label }) => `'${label}'`);
  if (ignored.length === 0) return;
  throw invalid(
    `this Zabbix ignores ${ignored.join(", ")} in ${method}, and would answer with rows that do not match`,
    `{"output":"extend","limit":1} shows the object's fields; a long text such as a description takes search, and a number takes filter`,
  );
}
