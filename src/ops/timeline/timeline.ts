import { invalid } from "../../core/errors.ts";
import { paginate } from "../../core/paging.ts";
import {
  choice,
  group,
  host,
  id,
  list,
  optional,
  paging,
  severity,
  text,
  window,
} from "../../core/params.ts";
import { parseLast, type WindowInput } from "../../domain/instants.ts";
import { rfc3339, type Window } from "../../domain/time.ts";
import type { Context } from "../../zabbix/context.ts";
import { findEvent, isOfTrigger, type ProblemEvent } from "../../zabbix/events.ts";
import { eventLink } from "../../zabbix/links.ts";
import { findScope } from "../../zabbix/lookups.ts";
import { hostsByTrigger, warnOfRetention } from "../../zabbix/outages.ts";
import { authorNamer } from "../../zabbix/updates.ts";
import { defineRead } from "../define.ts";
import { boundedWindow, soleHostLink } from "../scope.ts";
import { warnOfLimitedSight } from "../sight.ts";
import { type Entry, KINDS, type Line } from "./model/entries.ts";
import { KIND_NAMES } from "./model/filter.ts";
import { readChangeDetails } from "./queries/changes.ts";
import { readLines, type Summary } from "./queries/sources.ts";
import { timelineView } from "./view.ts";

export interface Timeline {
  from: string;
  to: string;
  /** The event that the window is around. */
  event?: string;
  url?: string;
  summary: Summary;
  entries: ({ time: string } & Entry)[];
}

/** `last` reaches both ways from an event. */
function windowAround(event: ProblemEvent, input: WindowInput, context: Context): Window {
  if (input.period) return boundedWindow(input, "", context);
  if (input.last && (input.from || input.to)) {
    throw invalid(
      "with event, last is the time on each side of it",
      "give either last, or from and to",
    );
  }
  const clock = Number(event.clock);
  const margin = parseLast(input.last ?? "1h");
  const { from = rfc3339(Math.max(0, clock - margin)), to = rfc3339(clock + margin) } = input;
  return boundedWindow({ from, to }, "", context);
}

/** Looks up the hosts, users and changed fields of one page. */
async function entriesOf(context: Context, lines: Line[]): Promise<Timeline["entries"]> {
  const triggers = lines.flatMap(({ triggerid }) => (triggerid ? { objectid: triggerid } : []));
  const authors = lines.flatMap(({ author }) => author ?? []);
  const [hosts, authorOf, detailsOf] = await Promise.all([
    context.optional("the problems' hosts", hostsByTrigger(context, triggers)),
    authorNamer(context, authors),
    readChangeDetails(context, lines),
  ]);
  return lines.map((line) => {
    const { clock, entry, triggerid, author, records } = line;
    return {
      time: rfc3339(clock),
      ...entry,
      ...(triggerid && { hosts: hosts?.get(triggerid)?.map(({ name }) => name) ?? null }),
      ...(author && { user: authorOf(author) }),
      ...(records && detailsOf(line)),
    };
  });
}

export const timeline = defineRead({
  name: "timeline",
  tool: "zabbix_timeline",
  summary: "What happened, in order: problems, who was told, notes, maintenance, config changes",
  input: {
    host: optional(host),
    group,
    event: optional(id("The hour on each side of this event, on its hosts and dependents")),
    ...window("24h"),
    kind: optional(list("Only these", choice("", KIND_NAMES))),
    severity,
    search: optional(text("Part of a name or note")),
    tag: optional(list("name, name=value or name!=value")),
    user: optional(text("What this username did, or was sent")),
    ...paging,
  },
  examples: {
    "What happened overnight": { group: "Databases", last: "12h" },
    "What changed around a problem": { event: "48213" },
    "What one person changed": { kind: ["change"], user: "Admin", period: "this-week" },
  },
  async run(input, context) {
    const [event, named] = await Promise.all([
      input.event === undefined ? undefined : findEvent(context, input.event),
      findScope(context, input),
    ]);
    const span = event ? windowAround(event, input, context) : boundedWindow(input, "24h", context);
    const followsEvent = event?.hosts.length && !named.hostids && !named.groupids;
    const scope = followsEvent ? { hostids: event.hosts.map(({ hostid }) => hostid) } : named;

    const [{ lines, summary }] = await Promise.all([
      readLines(context, { scope, window: span, filter: input, event }),
      warnOfRetention(context, span),
      warnOfLimitedSight(context),
    ]);
    if (input.user !== undefined && lines.length === 0)
      context.warn(
        `Nothing names the user '${input.user}'; give a whole Zabbix username, or a pattern.`,
      );
    const { rows, page } = paginate(lines, input, ({ clock, entry, id }) => [
      clock,
      KINDS.indexOf(entry.kind),
      id,
    ]);
    const data: Timeline = {
      from: rfc3339(span.from),
      to: rfc3339(span.to),
      event: event?.eventid,
      url: event && isOfTrigger(event) ? eventLink(context, event) : soleHostLink(context, scope),
      summary,
      entries: await entriesOf(context, rows),
    };
    return { data, page: { ...page, field: "entries" } };
  },
  view: timelineView,
});
