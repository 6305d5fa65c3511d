import { some } from "../../core/collections.ts";
import { invalid } from "../../core/errors.ts";
import { paginate } from "../../core/paging.ts";
import { group, host, id, optional, paging, window } from "../../core/params.ts";
import { parseLast, rfc3339, type Window } from "../../domain/time.ts";
import type { Context } from "../../zabbix/context.ts";
import { findEvent, type ProblemEvent } from "../../zabbix/events.ts";
import { eventLink } from "../../zabbix/links.ts";
import { findScope, type Scope } from "../../zabbix/lookups.ts";
import { hostsByTrigger, problemPeriods, warnOfRetention } from "../../zabbix/outages.ts";
import { authorNamer } from "../../zabbix/updates.ts";
import { defineRead } from "../define.ts";
import { boundedWindow, soleHostLink } from "../scope.ts";
import { warnOfLimitedSight } from "../wording.ts";
import { readFieldChanges } from "./audit.ts";
import {
  changeDrafts,
  type Draft,
  type Entry,
  KINDS,
  maintenanceDrafts,
  problemDrafts,
  type Reach,
  reachOf,
  updateDrafts,
} from "./sources.ts";
import { timelineView } from "./view.ts";

const MAX_FIELD_CHANGES = 12;
const UNAUDITED =
  "Zabbix may not audit edits to a host's macros, interfaces, tags and links, or (in 6.0) to items.";

export interface Timeline {
  from: string;
  to: string;
  /** The event that the window is around. */
  event?: string;
  url?: string;
  /** Of the whole window, not of the page. */
  summary: {
    opened: number;
    resolved: number;
    /** Problems that began before the window and outlasted it, and so have no entry. */
    open_throughout: number;
    updates: number | null;
    changes: number | null;
    maintenance_throughout?: string[];
  };
  entries: ({ time: string } & Entry)[];
}

/** `last` reaches both ways from an event. */
function windowAround(
  event: ProblemEvent,
  input: { last?: string; from?: string; to?: string },
  context: Context,
): Window {
  if (input.last && (input.from || input.to)) {
    throw invalid(
      "with event, last is the time on each side of it",
      "give either last, or from and to",
    );
  }
  const [clock, reach] = [Number(event.clock), parseLast(input.last ?? "1h")];
  const { from = rfc3339(Math.max(0, clock - reach)), to = rfc3339(clock + reach) } = input;
  return boundedWindow({ from, to }, "", context);
}

async function readChanges(
  context: Context,
  span: Window,
  reach: Promise<Reach>,
): Promise<Draft[] | null> {
  const identity = await context.zabbix.identity();
  if (identity && identity.role !== "super_admin") {
    context.incomplete(
      "Configuration changes are not shown: only a Super admin's token may read the audit log.",
    );
    return null;
  }
  context.warn(UNAUDITED);
  return context.optional("the audit log", changeDrafts(context, span, reach));
}

/** Looks up the hosts, users and changed fields of one page. */
async function complete(context: Context, drafts: Draft[]): Promise<Timeline["entries"]> {
  const userids = drafts.flatMap(({ userid }) => userid ?? []);
  const triggers = drafts.flatMap(({ objectid }) => (objectid ? { objectid } : []));
  const records = drafts.flatMap(({ record }) => record ?? []);
  const [hosts, authorOf, changes] = await Promise.all([
    context.optional("the problems' hosts", hostsByTrigger(context, triggers)),
    authorNamer(
      context,
      userids.map((userid) => ({ userid })),
    ),
    context.optional("what was changed", readFieldChanges(context, records)),
  ]);
  const changesOf = (auditid: string): Entry["changes"] => {
    const all = changes?.get(auditid) ?? null;
    if (!all || all.length <= MAX_FIELD_CHANGES) return all;
    return [
      ...all.slice(0, MAX_FIELD_CHANGES),
      { field: `${all.length - MAX_FIELD_CHANGES} more` },
    ];
  };
  return drafts.map(({ clock, entry, objectid, userid, record }) => ({
    time: rfc3339(clock),
    ...entry,
    ...(objectid && { hosts: hosts?.get(objectid)?.map(({ name }) => name) ?? null }),
    ...(userid && { user: authorOf({ userid }) }),
    ...(record && { changes: changesOf(record.auditid) }),
  }));
}

export const timeline = defineRead({
  name: "timeline",
  tool: "zabbix_timeline",
  summary: "What happened, in order: problems, notes, maintenance, config changes",
  input: {
    host: optional(host),
    group,
    event: optional(id("The hour on each side of this event, on its hosts")),
    ...window("24h"),
    ...paging,
  },
  examples: {
    "What happened overnight": { group: "Databases", last: "12h" },
    "What changed around a problem": { event: "48213" },
  },
  async run(input, context) {
    const [event, named] = await Promise.all([
      input.event === undefined ? undefined : findEvent(context, input.event),
      findScope(context, input),
    ]);
    const span = event ? windowAround(event, input, context) : boundedWindow(input, "24h", context);
    const followsEvent = event?.hosts.length && !named.hostids && !named.groupids;
    const scope: Scope = followsEvent
      ? { hostids: event.hosts.map(({ hostid }) => hostid) }
      : named;

    const reach = reachOf(context, scope, span);
    const [problems, updates, changes, { windows }] = await Promise.all([
      problemPeriods(context, scope, span),
      context.optional("acknowledgements and notes", updateDrafts(context, scope, span)),
      readChanges(context, span, reach),
      reach,
      warnOfRetention(context, span),
      warnOfLimitedSight(context),
    ]);
    const spansAll = ({ from, to = Infinity }: { from: number; to?: number }): boolean =>
      from < span.from && to > span.to;
    const throughout = windows
      .filter(({ periods }) => periods.some(spansAll))
      .map((entry) => entry.maintenance.name);

    const drafts = [
      ...problemDrafts(problems, span, event?.eventid),
      ...maintenanceDrafts(windows, span),
      ...(updates ?? []),
      ...(changes ?? []),
    ];
    const { rows, page } = paginate(drafts, input, (draft) => [
      draft.clock,
      KINDS.indexOf(draft.entry.kind),
      draft.id,
    ]);
    const data: Timeline = {
      from: rfc3339(span.from),
      to: rfc3339(span.to),
      event: event?.eventid,
      url: event?.source === "0" ? eventLink(context, event) : soleHostLink(context, scope),
      summary: {
        opened: problems.filter(({ from }) => from >= span.from).length,
        resolved: problems.filter(({ to }) => to !== undefined && to <= span.to).length,
        open_throughout: problems.filter(spansAll).length,
        updates: updates?.length ?? null,
        changes: changes?.length ?? null,
        maintenance_throughout: some(throughout),
      },
      entries: await complete(context, rows),
    };
    return { data, page: { ...page, field: "entries" } };
  },
  view: timelineView,
});
