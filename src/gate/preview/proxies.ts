// Zabbix 7.0 replaced a host's `proxy_hostid` by three fields, and each release ignores the
// other's.
import { isRecord } from "../../core/collections.ts";
import { type ApiCall, type Draft, isReversal } from "../../domain/change.ts";
import { MONITORED_BY } from "../../domain/codes.ts";
import type { Reader } from "../../zabbix/client/reader.ts";
import { isSet } from "../../zabbix/suppressions.ts";
import { type Fields, rowsOf } from "../methods.ts";

const NONE = "0";

/** A host's row in 7.0's fields, with the `monitored_by` that its proxy or proxy group implies. */
export function withProxyFields({ proxy_hostid, ...given }: Fields): Fields {
  const row = proxy_hostid === undefined ? given : { proxyid: proxy_hostid, ...given };
  if (row.monitored_by !== undefined) return row;
  if (isSet(row.proxy_groupid)) return { monitored_by: MONITORED_BY.proxy_group, ...row };
  if (isSet(row.proxyid)) return { monitored_by: MONITORED_BY.proxy, ...row };
  const leavesOne = row.proxyid !== undefined || row.proxy_groupid !== undefined;
  return leavesOne ? { monitored_by: MONITORED_BY.server, ...row } : row;
}

function beforeProxyGroups(given: unknown): unknown {
  if (!isRecord(given)) return given;
  const { monitored_by, proxyid, proxy_groupid: _none, ...row } = given;
  if (String(monitored_by) === MONITORED_BY.server) return { ...row, proxy_hostid: NONE };
  return proxyid === undefined ? row : { ...row, proxy_hostid: proxyid };
}

/** A host's draft with the calls that this Zabbix takes. */
export async function inServerDialect(zabbix: Reader, draft: Draft): Promise<Draft> {
  if (await zabbix.supports("proxy groups")) return draft;
  const rows = draft.calls.flatMap(({ params }) => rowsOf(params)) as Fields[];
  if (rows.some((row) => isSet(row.proxy_groupid))) await zabbix.require("proxy groups");
  const older = (calls: ApiCall[]): ApiCall[] =>
    calls.map(({ method, params }) => ({ method, params: rowsOf(params).map(beforeProxyGroups) }));
  const { undo } = draft;
  return {
    ...draft,
    changes: draft.changes.filter(({ field }) => field !== "monitored_by"),
    calls: older(draft.calls),
    undo: isReversal(undo) && undo.calls ? { ...undo, calls: older(undo.calls) } : undo,
  };
}
