import { invalid } from "../../core/errors.ts";
import { DEFAULT_LIMIT, paginate } from "../../core/paging.ts";
import { flag, group, host, list, optional, paging, severity, text } from "../../core/params.ts";
import { severitiesFrom } from "../../domain/severity.ts";
import { parseInstant, rfc3339 } from "../../domain/time.ts";
import { findScope, searchFor, tagFilter } from "../../zabbix/lookups.ts";
import { openProblems, warnOfHidden, worstFirst } from "../../zabbix/problems.ts";
import { defineRead } from "../define.ts";
import { problemTable } from "../views.ts";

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
    search: optional(text("Part of the problem name")),
    tag: optional(list("name or name=value")),
    unacknowledged: flag("Only unacknowledged problems"),
    exclude_suppressed: flag("Leave out suppressed problems"),
    ...paging,
  },
  examples: {
    "What is broken": {},
    "Serious and unattended, in one group": {
      group: "Databases",
      severity: "high",
      unacknowledged: true,
    },
  },
  async run(input, context) {
    const since =
      input.since === undefined ? undefined : parseInstant(input.since, context.now, context.zone);
    if (since !== undefined && since > context.now) {
      // This machine's clock may be the one at fault, and asking finds that out.
      await context.zabbix.server();
      throw invalid(
        `'since' is ${rfc3339(since)}, which is in the future`,
        "check its time zone, or give an age such as 2h",
      );
    }
    const filter = {
      severities: severitiesFrom(input.severity),
      time_from: since,
      ...searchFor(input.search, "name"),
      tags: tagFilter(input.tag),
      acknowledged: input.unacknowledged ? false : undefined,
      suppressed: input.exclude_suppressed ? false : undefined,
    };
    const open = await openProblems(
      context,
      await findScope(context, input),
      filter,
      input.limit ?? DEFAULT_LIMIT,
    );
    warnOfHidden(context, open);
    const { rows, page } = paginate(open.shown, input, worstFirst);
    const window =
      since === undefined ? undefined : { from: rfc3339(since), to: rfc3339(context.now) };
    return { data: await open.rowsFor(rows), page, window };
  },
  view: (rows, ui) => [problemTable(ui, rows) || "No open problems match."],
});
