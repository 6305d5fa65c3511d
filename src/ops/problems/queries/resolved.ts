import { indexBy } from "../../../core/collections.ts";
import type { Result } from "../../../core/declaration.ts";
import { type Paging, paginate } from "../../../core/paging.ts";
import { SEVERITIES } from "../../../domain/severity.ts";
import { rfc3339, type Window } from "../../../domain/time.ts";
import type { Context } from "../../../zabbix/context.ts";
import { HOST_NAMES } from "../../../zabbix/lookups.ts";
import { problemPeriods, warnOfRetention } from "../../../zabbix/outages.ts";
import { PROBLEM_FIELDS, type ProblemRow, problemRow } from "../../../zabbix/problems.ts";

export interface ResolvedRow extends ProblemRow {
  status: "resolved";
  resolved: string;
  duration_seconds: number;
}

/** A page of the problems that match `where` and ended in the window: worst first, then latest. */
export async function resolvedProblems(
  context: Context,
  where: object,
  window: Window,
  paging: Paging,
): Promise<Result<ResolvedRow[]>> {
  const [periods] = await Promise.all([
    problemPeriods(context, where, window),
    warnOfRetention(context, window),
  ]);
  const ended = periods.flatMap(({ to, ...period }) =>
    to !== undefined && to >= window.from && to <= window.to ? { ...period, to } : [],
  );
  const { rows, page } = paginate(ended, paging, ({ severity, to, eventid }) => [
    -SEVERITIES.indexOf(severity),
    -to,
    -Number(eventid),
  ]);
  const eventids = rows.map(({ eventid }) => eventid);
  const query = { output: PROBLEM_FIELDS, selectHosts: HOST_NAMES, eventids };
  const events = indexBy(
    rows.length > 0 ? await context.zabbix.get("event", query) : [],
    "eventid",
  );
  const data = rows.map(({ eventid, name, severity, from, to }): ResolvedRow => {
    const event = events.get(eventid);
    // The housekeeper may have deleted it between the two requests.
    const row = event
      ? problemRow(event, event.hosts)
      : { eventid, name, severity, started: rfc3339(from), hosts: null };
    return { ...row, status: "resolved", resolved: rfc3339(to), duration_seconds: to - from };
  });
  return { data, page };
}
