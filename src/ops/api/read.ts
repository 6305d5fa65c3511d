import { isRecord, plural } from "../../core/collections.ts";
import type { Result } from "../../core/declaration.ts";
import { invalid } from "../../core/errors.ts";
import { DEFAULT_LIMIT } from "../../core/paging.ts";
import type { ApiCall } from "../../domain/change.ts";
import { assessCall, denied, type Fields, isRead } from "../../gate/methods.ts";
import { SELECTED } from "../../zabbix/client/rows.ts";
import type { Context } from "../../zabbix/context.ts";
import { refuseIgnoredConditions } from "./conditions.ts";
import { queryOf } from "./options.ts";
import { refuseProbing } from "./probing.ts";
import { showReply } from "./reply.ts";

const UNLIMITED = ["apiinfo.version", "settings.get", "housekeeping.get", "task.get", "sla.getsli"];
const MOST_ROWS = 100_000;

function limitOf(method: string, { limit = 0, countOutput }: Fields): number | undefined {
  if (UNLIMITED.includes(method) || (countOutput && limit === 0)) return undefined;
  if (!/^\d+$/.test(String(limit)) || Number(limit) > MOST_ROWS)
    throw invalid(`'limit' must be a whole number up to ${MOST_ROWS}`);
  // To Zabbix, 0 means no limit at all.
  return Number(limit) || DEFAULT_LIMIT;
}

function warnOfIgnored(query: Fields, row: unknown, warn: Context["warn"]): void {
  if (!isRecord(row) || query.countOutput) return;
  const members = Object.entries({ ...SELECTED, selectGroups: "groups" }).filter(
    ([select, member]) => query[select] && !(member in row),
  );
  const fields = Array.isArray(query.output)
    ? query.output.filter((field) => !(String(field) in row))
    : [];
  const ignored = [...members.map(([select]) => select), ...fields];
  if (ignored.length > 0)
    warn(
      `Zabbix ignored ${ignored.join(", ")}: this version lacks it, or withholds it from this token.`,
    );
}

function refuseWrite(call: ApiCall): never {
  assessCall(call, { raw: true });
  throw denied(
    call.method,
    "it changes Zabbix, and this tool only reads",
    "where changes are allowed, plan it as the operation api.call of zabbix_plan_create",
  );
}

const OTHER_VALUE_TYPES =
  "Only unsigned values were searched; set 'history' to the item's value_type, such as 0 for floats.";

export async function readRaw(call: ApiCall, context: Context): Promise<Result> {
  const { zabbix, warn } = context;
  const { method } = call;
  if (!isRead(method)) refuseWrite(call);
  const query = queryOf(call, warn);
  refuseProbing(method, query, warn);

  // One row more than is shown tells whether there are more.
  const limit = limitOf(method, query);
  const sent = { ...query, limit: limit && limit + (query.preservekeys ? 0 : 1) };
  const [answer] = await Promise.all([
    zabbix.call(method, sent, { verbatim: true }),
    refuseIgnoredConditions(context, method, query),
  ]);
  const dataOf = async (reply: unknown) => ({
    method,
    risk: "read",
    result: await showReply(context, { method, query, reply }),
  });
  if (limit === undefined || !Array.isArray(answer)) {
    if (isRecord(answer) && Object.keys(answer).length === limit)
      warn(`There may be more than ${plural(limit, "row")}; raise 'limit'.`);
    return { data: await dataOf(answer) };
  }
  const rows = answer.slice(0, limit);
  const more = answer.length > limit;
  if (more)
    warn(`There are more than ${plural(limit, "row")}; narrow the query, or raise 'limit'.`);
  warnOfIgnored(query, rows[0], warn);
  if (method === "history.get" && rows.length === 0 && query.history === undefined)
    warn(OTHER_VALUE_TYPES);
  const total = more ? undefined : rows.length;
  return {
    data: await dataOf(rows),
    page: { total, limit, keys: rows.map(() => []), more, field: "result" },
  };
}
