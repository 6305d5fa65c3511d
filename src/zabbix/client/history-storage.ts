// Zabbix can keep history in Elasticsearch, and does not say so. Its API then cannot count values,
// gives numbers for strings, and works out trends from history under other names. This file makes
// such answers look like those from SQL.

import { Failure } from "../../core/errors.ts";
import { hourOf } from "../../domain/calendar.ts";
import type { RpcCall, RpcOutcome } from "./server.ts";

type Fields = Record<string, unknown>;
type Ask = (call: RpcCall) => Promise<RpcOutcome>;

const HOUR = 3600;
/** Float and unsigned, the value types that have trends. */
const NUMERIC_TYPES = ["0", "3"];
const DEFAULT_TYPE = "3";
/** SQL ignores a limit on a count. Elasticsearch returns that many values instead of counting. */
const VALUES_FOR_A_COUNT = 100;
const MOST_COUNTED_ONE_BY_ONE = 100_000;

const TREND_FIELDS: Record<string, string> = {
  min_value: "value_min",
  avg_value: "value_avg",
  max_value: "value_max",
};

const isCount = ({ method, params, verbatim }: RpcCall): boolean =>
  !verbatim && method === "history.get" && (params as Fields).countOutput === true;

/** SQL selects the hours that start between the two times; Elasticsearch cuts hours at them. */
function toWholeHours({ time_from: from, time_till: till, ...params }: Fields): Fields {
  if (from !== undefined) params.time_from = Math.ceil(Number(from) / HOUR) * HOUR;
  if (till !== undefined) params.time_till = hourOf(Number(till)) + HOUR - 1;
  return params;
}

/** The call in a form that means the same to either storage. */
export function forAnyStorage(call: RpcCall): RpcCall {
  if (isCount(call)) return { ...call, params: { ...call.params, limit: VALUES_FOR_A_COUNT } };
  if (call.verbatim || call.method !== "trend.get") return call;
  return { ...call, params: toWholeHours(call.params as Fields) };
}

const hasNumbers = (row: Fields | undefined): boolean =>
  Object.values(row ?? {}).some((value) => typeof value === "number");

const asSqlRow = (row: Fields): Fields =>
  Object.fromEntries(
    Object.entries(row).map(([field, value]) => [TREND_FIELDS[field] ?? field, String(value)]),
  );

function rowsOf(outcome: RpcOutcome): Fields[] | undefined {
  return "result" in outcome && Array.isArray(outcome.result) ? outcome.result : undefined;
}

/** Counts what a `history.get` selects, through hourly totals where it selects plain numbers. */
async function countValues(params: Fields, ask: Ask): Promise<RpcOutcome> {
  const { history = DEFAULT_TYPE, itemids, time_from, time_till, filter, search } = params;
  const hasTotals = NUMERIC_TYPES.includes(String(history)) && itemids && !filter && !search;
  const oneByOne = { countOutput: false, output: ["clock"], limit: MOST_COUNTED_ONE_BY_ONE };
  const outcome = await ask(
    hasTotals
      ? { method: "trend.get", params: { itemids, time_from, time_till } }
      : { method: "history.get", params: { ...params, ...oneByOne } },
  );
  const rows = rowsOf(outcome);
  if (!rows) return outcome;
  if (hasTotals) return { result: String(rows.reduce((sum, { num }) => sum + Number(num), 0)) };
  if (rows.length < MOST_COUNTED_ONE_BY_ONE) return { result: String(rows.length) };
  const message = `Elasticsearch cannot count values, and there are ${rows.length} or more`;
  return {
    failure: new Failure("ZABBIX_API_ERROR", message, { suggestion: "use a shorter window" }),
  };
}

/** The answer to `call` as SQL storage would give it. `ask` sends a further call as it is. */
export function fromAnyStorage(
  call: RpcCall,
  outcome: RpcOutcome,
  ask: Ask,
): RpcOutcome | Promise<RpcOutcome> {
  const rows = rowsOf(outcome);
  if (!rows || call.verbatim || !["history.get", "trend.get"].includes(call.method)) return outcome;
  if (isCount(call)) {
    if (rows.length < VALUES_FOR_A_COUNT) return { result: String(rows.length) };
    return countValues(call.params as Fields, ask);
  }
  // Where one value type is in each storage, the rows from Elasticsearch come first.
  return hasNumbers(rows[0]) ? { result: rows.map(asSqlRow) } : outcome;
}
