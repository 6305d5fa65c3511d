// Turns what each source has recorded into the lines of a timeline.

import { abridge, some, unique } from "../../../core/collections.ts";
import { MINUTE } from "../../../domain/calendar.ts";
import type { OwnChange } from "../../../domain/change.ts";
import { flappingRuns } from "../../../domain/flapping.ts";
import { byClock } from "../../../domain/series.ts";
import { severityName } from "../../../domain/severity.ts";
import { rfc3339, type Window } from "../../../domain/time.ts";
import type { MaintenancePeriods } from "../../../zabbix/maintenance-periods.ts";
import type { ProblemPeriod } from "../../../zabbix/outages.ts";
import { operationsOf, type Update } from "../../../zabbix/updates.ts";
import {
  type AuditRecord,
  type Entry,
  isWithin,
  type Kind,
  type Line,
  sortable,
} from "./entries.ts";

const MAX_USERS_NAMED = 10;
/** Updates made together may differ, so this many each keep their line. */
const FEW_UPDATES = 3;

function problemLine(
  kind: Kind,
  clock: number,
  problem: ProblemPeriod,
  more?: Partial<Entry>,
): Line {
  const { eventid, objectid, name, severity, to } = problem;
  const entry = { kind, name, severity, eventid, open: to === undefined || undefined, ...more };
  return { clock, id: sortable(eventid), triggerid: objectid, entry };
}

function flappingLine(run: ProblemPeriod[]): Line {
  const [first, last] = [run[0], run.at(-1)] as [ProblemPeriod, ProblemPeriod];
  const more = { count: run.length, until: rfc3339(last.to ?? last.from) };
  return { ...problemLine("flapping", first.from, last, more), id: sortable(first.eventid) };
}

/** A problem's length is told where it ends, or where it begins if its end is past the window. */
function startAndEnd(problem: ProblemPeriod, window: Window): Line[] {
  const { from, to } = problem;
  const length = { duration_seconds: to && to - from };
  const lines = [];
  if (isWithin(from, window))
    lines.push(problemLine("problem", from, problem, to && to > window.to ? length : {}));
  if (isWithin(to, window)) lines.push(problemLine("resolved", to, problem, length));
  return lines;
}

/** `focus` is an event that keeps its own lines, even in a run of flapping. */
export function problemLines(problems: ProblemPeriod[], window: Window, focus?: string): Line[] {
  const raised = problems.filter(({ from }) => from >= window.from);
  const runs = [...Map.groupBy(raised, ({ objectid }) => objectid).values()].flatMap(flappingRuns);
  const folded = new Set(runs.flat().filter(({ eventid }) => eventid !== focus));
  const single = problems.filter((problem) => !folded.has(problem));
  return [...runs.map(flappingLine), ...single.flatMap((problem) => startAndEnd(problem, window))];
}

export function updateLine(update: Update): Line {
  const { acknowledgeid, clock, objectid, eventid, name, message } = update;
  const operations = operationsOf(update);
  const severity = severityName(
    operations.includes("severity") ? update.new_severity : update.severity,
  );
  return {
    clock: Number(clock),
    id: sortable(acknowledgeid),
    triggerid: objectid,
    author: update,
    entry: { kind: "update", name, severity, eventid, operations, message: message || undefined },
  };
}

/** One attempt to tell one person of a problem. */
export interface Message {
  eventid: string;
  clock: number;
  step: number;
  user: string;
  mediaType?: string;
  isSent: boolean;
}

function named(users: string[]): string[] | undefined {
  const names = unique(users).sort();
  const left = names.length - MAX_USERS_NAMED;
  return some(left > 0 ? [...names.slice(0, MAX_USERS_NAMED), `${left} more`] : names);
}

function whoWasTold(messages: Message[]): Pick<Entry, "notified" | "not_reached" | "media_types"> {
  const sent = messages.filter(({ isSent }) => isSent);
  const told = new Set(sent.map(({ user }) => user));
  return {
    notified: named([...told]),
    not_reached: named(messages.map(({ user }) => user).filter((user) => !told.has(user))),
    media_types: some(unique(sent.flatMap(({ mediaType }) => mediaType ?? []))),
  };
}

/** A line for each escalation step of each problem. */
export function notificationLines(messages: Message[], problems: ProblemPeriod[]): Line[] {
  const byId = new Map(problems.map((problem) => [problem.eventid, problem]));
  const steps = Map.groupBy(messages, ({ eventid, step }) => `${eventid} ${step}`);
  return [...steps.values()].flatMap((own) => {
    const { eventid, step } = own[0] as Message;
    const problem = byId.get(eventid);
    if (!problem) return [];
    const clock = own.reduce((first, message) => Math.min(first, message.clock), Infinity);
    const line = problemLine("notification", clock, problem, {
      ...whoWasTold(own),
      step,
      open: undefined,
    });
    return { ...line, id: `${line.id} ${sortable(step)}` };
  });
}

/**
 * The line of the problem or the run of flapping that a first message tells of, if it left at once.
 */
function ownerOf({ clock, entry }: Line, ofTrigger: Line[] = []): Line | undefined {
  if (entry.step !== 1) return undefined;
  const starts = ofTrigger.filter((line) => line.entry.kind === "problem");
  const start = starts.find((line) => line.entry.eventid === entry.eventid);
  if (start) return clock - start.clock <= MINUTE ? start : undefined;
  return ofTrigger.find(
    ({ clock: from, entry: { kind, until = "" } }) =>
      kind === "flapping" && isWithin(clock, { from, to: Date.parse(until) / 1000 + MINUTE }),
  );
}

/** Folds first messages into their problems' lines. A run of flapping shows its latest. */
export function withNotifications(problems: Line[], notifications: Line[]): Line[] {
  const byTrigger = Map.groupBy(problems, ({ triggerid }) => triggerid);
  const byOwner = Map.groupBy(notifications.toSorted(byClock), (line) =>
    ownerOf(line, byTrigger.get(line.triggerid)),
  );
  const told = problems.map((line) => {
    const { notified, not_reached, media_types } = byOwner.get(line)?.at(-1)?.entry ?? {};
    return { ...line, entry: { ...line.entry, notified, not_reached, media_types } };
  });
  return [...told, ...(byOwner.get(undefined) ?? [])];
}

export const maintenanceLines = (windows: MaintenancePeriods[], window: Window): Line[] =>
  windows.flatMap(({ maintenance: { maintenanceid: id, name }, periods }) =>
    periods
      .flatMap(({ from, to }): Line[] => [
        { clock: from, id, entry: { kind: "maintenance_start", name, until: rfc3339(to) } },
        { clock: to, id, entry: { kind: "maintenance_end", name, duration_seconds: to - from } },
      ])
      .filter(({ clock }) => isWithin(clock, window)),
  );

/** One line for each request, such as a template's update with all that it changed on the hosts. */
export function changeLines(records: AuditRecord[], kind: "change" | "discovery"): Line[] {
  const requests = Map.groupBy(
    records.toSorted((a, b) => (a.auditid < b.auditid ? -1 : 1)),
    ({ recordsetid, resource, action }) => `${recordsetid} ${resource} ${action}`,
  );
  const isFew = (together: AuditRecord[]): boolean =>
    together[0]?.action === "updated" && together.length <= FEW_UPDATES;
  return [...requests.values()]
    .flatMap((together) => (isFew(together) ? together.map((one) => [one]) : [together]))
    .map((together) => {
      const { clock, auditid, user, action, resource } = together[0] as AuditRecord;
      const name = abridge(unique(together.map((record) => record.name)));
      const count = together.length > 1 ? together.length : undefined;
      return {
        clock,
        id: auditid,
        records: together,
        entry: { kind, user, action, resource, name, count },
      };
    });
}

export const ownChangeLine = (change: OwnChange): Line => ({
  clock: change.clock,
  id: sortable(change.seq),
  entry: {
    kind: "own_change",
    name: change.summary,
    user: change.zabbix_user,
    action: change.status,
    plan_id: change.plan_id,
    undone: change.undone_by ? true : undefined,
  },
});
