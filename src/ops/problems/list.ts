import { abridge } from "../../core/collections.ts";
import type { Result } from "../../core/declaration.ts";
import { invalid } from "../../core/errors.ts";
import { DEFAULT_LIMIT, paginate } from "../../core/paging.ts";
import {
  flag,
  group,
  host,
  list,
  optional,
  paging,
  period,
  severity,
  text,
} from "../../core/params.ts";
import type { Ui } from "../../core/ui.ts";
import { parseInstant, resolveWindow } from "../../domain/instants.ts";
import { severitiesFrom } from "../../domain/severity.ts";
import { formatDuration, rfc3339, type Window } from "../../domain/time.ts";
import type { Context } from "../../zabbix/context.ts";
import { findScope, searchFor, tagFilter } from "../../zabbix/lookups.ts";
import {
  openProblems,
  type ProblemRow,
  warnOfHiddenProblems,
  worstFirst,
} from "../../zabbix/problems.ts";
import { defineRead } from "../define.ts";
import { problemTable } from "../views.ts";
import { type ResolvedRow, resolvedProblems } from "./queries/resolved.ts";

const RESOLVED_SINCE = "24h";

async function pastInstant(context: Context, since: string): Promise<number> {
  const instant = parseInstant(since, context.now, context.zone);
  if (instant <= context.now) return instant;
  // This machine's clock may be the one at fault, and asking finds that out.
  await context.zabbix.server();
  throw invalid(
    `'since' is ${rfc3339(instant)}, which is in the future`,
    "check its time zone, or give an age such as 2h",
  );
}

async function spanOf(
  context: Context,
  { since, period, resolved }: { since?: string; period?: string; resolved?: boolean },
): Promise<Window | undefined> {
  if (since && period) throw invalid("since and period both set the window", "give only one");
  if (period) return resolveWindow({ period }, "", context.now, context.zone);
  const start = since ?? (resolved && RESOLVED_SINCE);
  return start ? { from: await pastInstant(context, start), to: context.now } : undefined;
}

const isResolvedRow = (row: ProblemRow): row is ResolvedRow => "resolved" in row;

const resolvedTable = (ui: Ui, rows: ResolvedRow[]): string =>
  ui.table(rows, {
    Event: (row) => ui.paint("dim", row.eventid),
    Severity: (row) => ui.severity(row.severity),
    Resolved: (row) => ui.time(row.resolved),
    Lasted: (row) => formatDuration(row.duration_seconds),
    Host: (row) => row.hosts && abridge(row.hosts),
    Problem: (row) => row.name,
    State: (row) => row.acknowledged && ui.paint("dim", "acknowledged"),
  });

export const problemsList = defineRead({
  name: "problems.list",
  tool: "zabbix_problems",
  summary: "Open problems, worst first",
  details: "Any age; meta.total is exact.",
  input: {
    host: optional(host),
    group,
    severity,
    since: optional(text("Started after, such as 2h")),
    period,
    search: optional(text("Part of the problem name")),
    tag: optional(list("name, name=value or name!=value")),
    unacknowledged: flag("Only unacknowledged problems"),
    exclude_suppressed: flag("Leave out suppressed problems"),
    resolved: flag(`Instead, those that ended within since (${RESOLVED_SINCE})`),
    ...paging,
  },
  examples: {
    "What is broken": {},
    "Serious and unattended, in one group": {
      group: "Databases",
      severity: "high",
      unacknowledged: true,
    },
    "What came and went overnight": { resolved: true, since: "12h" },
  },
  async run(input, context): Promise<Result<ProblemRow[]>> {
    const span = await spanOf(context, input);
    const window = span && { from: rfc3339(span.from), to: rfc3339(span.to) };
    const filter = {
      severities: severitiesFrom(input.severity),
      ...searchFor(input.search, "name"),
      tags: tagFilter(input.tag),
      acknowledged: input.unacknowledged ? false : undefined,
      suppressed: input.exclude_suppressed ? false : undefined,
    };
    const scope = await findScope(context, input);
    if (input.resolved && span) {
      return { ...(await resolvedProblems(context, { ...scope, ...filter }, span, input)), window };
    }
    const open = await openProblems(
      context,
      scope,
      { ...filter, time_from: span?.from, time_till: input.period && span?.to },
      input.limit ?? DEFAULT_LIMIT,
    );
    warnOfHiddenProblems(context, open);
    const { rows, page } = paginate(open.shown, input, worstFirst);
    return { data: await open.rowsFor(rows), page, window };
  },
  view(rows, ui) {
    if (rows.length === 0) return ["No problems match."];
    return [rows.every(isResolvedRow) ? resolvedTable(ui, rows) : problemTable(ui, rows)];
  },
});
