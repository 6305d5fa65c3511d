// Reads the sources that a timeline's filter leaves in play, and counts what they hold.

import { some, uniqueBy } from "../../../core/collections.ts";
import { searchMatcher } from "../../../domain/names.ts";
import { matcher } from "../../../domain/patterns.ts";
import { severitiesFrom } from "../../../domain/severity.ts";
import type { Window } from "../../../domain/time.ts";
import type { Context } from "../../../zabbix/context.ts";
import { isOfTrigger, type ProblemEvent } from "../../../zabbix/events.ts";
import { type Scope, tagFilter } from "../../../zabbix/lookups.ts";
import { type ProblemPeriod, problemPeriods } from "../../../zabbix/outages.ts";
import { authorNamer } from "../../../zabbix/updates.ts";
import type { Kind, Line } from "../model/entries.ts";
import { type Filter, kindsFor, textsOf } from "../model/filter.ts";
import {
  maintenanceLines,
  notificationLines,
  ownChangeLine,
  problemLines,
  updateLine,
  withNotifications,
} from "../model/lines.ts";
import { countDiscoveryChanges } from "./audit.ts";
import { readChangeLines } from "./changes.ts";
import { readDependents, readMessages, readUpdates } from "./problems.ts";
import { readSurroundings, type Surroundings } from "./surroundings.ts";

const UNAUDITED =
  "Zabbix may not audit edits to a host's macros, interfaces, tags and links, or (in 6.0) to items.";
const TOOK_EFFECT = ["applied", "partly_applied", "unknown"];

/** Of the whole window, not of the page. Null is for what could not be read. */
export interface Summary {
  opened?: number;
  resolved?: number;
  /** Problems that began before the window and outlasted it, and so have no entry. */
  open_throughout?: number;
  updates?: number | null;
  changes?: number | null;
  /** Left out of the entries unless they are asked for. Counted for the whole estate only. */
  discovery_changes?: number | null;
  maintenance_throughout?: string[];
}

export interface Question {
  scope: Scope;
  window: Window;
  filter: Filter;
  /** The event that the timeline is around. */
  event?: ProblemEvent;
}

/** Undefined for a source that was not asked for, and null for one that could not be read. */
type Lines = Line[] | null | undefined;

const narrowingOf = ({ severity, tag }: Filter): object => ({
  severities: severitiesFrom(severity),
  tags: tagFilter(tag),
});

const spansAll = (
  { from, to = Infinity }: { from: number; to?: number },
  window: Window,
): boolean => from < window.from && to > window.to;

async function readProblems(context: Context, { scope, window, filter, event }: Question) {
  const narrowing = narrowingOf(filter);
  const [own, dependents] = await Promise.all([
    problemPeriods(context, { ...scope, ...narrowing }, window),
    event && isOfTrigger(event)
      ? context.optional(
          "the event's dependents",
          readDependents(context, event, narrowing, window),
        )
      : undefined,
  ]);
  const fits = searchMatcher(filter.search);
  const problems = uniqueBy([...own, ...(dependents ?? [])], "eventid")
    .filter(({ name }) => fits(name))
    .sort((a, b) => a.from - b.from);
  return { problems, dependentids: new Set(dependents?.map(({ eventid }) => eventid)) };
}

/** The problems' own lines, and those of the messages that told of them. */
async function readProblemLines(context: Context, question: Question, kinds: Set<Kind>) {
  const { scope, window, filter, event } = question;
  const tellsWho = kinds.has("notification") || kinds.has("problem");
  // An event's dependents may be on any host.
  const reading = tellsWho ? readMessages(context, event ? {} : scope, window) : undefined;
  const [{ problems, dependentids }, messages] = await Promise.all([
    readProblems(context, question),
    reading && context.optional("who was notified", reading),
  ]);
  const isWanted = filter.user === undefined ? () => true : matcher(filter.user);
  const notifications = notificationLines(
    messages?.filter(({ user }) => isWanted(user)) ?? [],
    problems,
  );
  const own = problemLines(problems, window, event?.eventid);
  for (const { entry } of own)
    if (dependentids.has(entry.eventid as string)) entry.depends_on = event?.eventid;
  const lines = kinds.has("problem")
    ? withNotifications(own, notifications)
    : [...own, ...notifications];
  return { problems, lines };
}

async function readUpdateLines(
  context: Context,
  { scope, window, filter }: Question,
): Promise<Line[]> {
  const updates = await readUpdates(context, { ...scope, ...narrowingOf(filter) }, window);
  const lines = updates.map(updateLine);
  if (filter.user === undefined) return lines;
  const authorOf = await authorNamer(context, updates);
  for (const line of lines) line.entry.user = line.author && authorOf(line.author);
  return lines;
}

async function mayReadAuditLog(context: Context): Promise<boolean> {
  const identity = await context.zabbix.identity();
  if (identity && identity.role !== "super_admin") {
    context.incomplete(
      "Configuration changes are not shown: only a Super admin's token may read the audit log.",
    );
    return false;
  }
  context.warn(UNAUDITED);
  return true;
}

async function readAudited(
  context: Context,
  { scope, window, filter }: Question,
  kinds: Set<Kind>,
  surroundings: Promise<Surroundings>,
): Promise<{ changes?: Lines; discovery?: Lines; folded?: number | null }> {
  if (!kinds.has("change") && !kinds.has("discovery")) return {};
  if (!(await mayReadAuditLog(context))) return { changes: null };
  const read = (kind: "change" | "discovery"): Promise<Lines> | undefined =>
    kinds.has(kind)
      ? context.optional("the audit log", readChangeLines(context, kind, window, surroundings))
      : undefined;
  const isEverything = !scope.hostids && !scope.groupids && !filter.search && !filter.user;
  const counting =
    isEverything && !kinds.has("discovery") ? countDiscoveryChanges(context, window) : undefined;
  const [changes, discovery, folded] = await Promise.all([
    read("change"),
    read("discovery"),
    counting && context.optional("discovery's changes", counting),
  ]);
  return { changes, discovery, folded };
}

async function readOwnChangeLines(
  context: Context,
  window: Window,
  surroundings: Promise<Surroundings>,
): Promise<Line[]> {
  const [changes, { hosts }] = await Promise.all([context.ownChanges(window), surroundings]);
  const inScope = new Set(hosts?.map(({ hostid }) => hostid));
  return changes
    .filter(({ status }) => TOOK_EFFECT.includes(status))
    .filter(({ hostids }) => !hosts || hostids.some((hostid) => inScope.has(hostid)))
    .map(ownChangeLine);
}

const problemCounts = (problems: ProblemPeriod[], window: Window): Summary => ({
  opened: problems.filter(({ from }) => from >= window.from).length,
  resolved: problems.filter(({ to }) => to !== undefined && to <= window.to).length,
  open_throughout: problems.filter((problem) => spansAll(problem, window)).length,
});

export async function readLines(
  context: Context,
  question: Question,
): Promise<{ lines: Line[]; summary: Summary }> {
  const { scope, window, filter } = question;
  const kinds = kindsFor(filter);
  const hasProblems = (["problem", "flapping", "resolved", "notification"] as const).some((kind) =>
    kinds.has(kind),
  );
  const surroundings = readSurroundings(context, scope, window);
  const [{ windows }, ofProblems, updates, audited, ownChanges] = await Promise.all([
    surroundings,
    hasProblems ? readProblemLines(context, question, kinds) : undefined,
    kinds.has("update")
      ? context.optional("acknowledgements and notes", readUpdateLines(context, question))
      : undefined,
    readAudited(context, question, kinds, surroundings),
    kinds.has("own_change")
      ? context.optional(
          "this program's own changes",
          readOwnChangeLines(context, window, surroundings),
        )
      : undefined,
  ]);

  const fitsSearch = searchMatcher(filter.search);
  const isByUser = filter.user === undefined ? () => true : matcher(filter.user);
  const passes = (line: Line): boolean => {
    const { kind, user = "" } = line.entry;
    return (
      kinds.has(kind) && fitsSearch(...textsOf(line)) && (kind === "notification" || isByUser(user))
    );
  };
  const countOf = (lines: Lines): number | null | undefined =>
    lines ? lines.filter(passes).length : lines;
  const sources = [
    ofProblems?.lines,
    maintenanceLines(windows, window),
    updates,
    audited.changes,
    audited.discovery,
    ownChanges,
  ];
  const throughout = windows.filter(({ periods }) => periods.some((run) => spansAll(run, window)));
  return {
    lines: sources.flatMap((lines) => lines ?? []).filter(passes),
    summary: {
      ...(ofProblems && problemCounts(ofProblems.problems, window)),
      updates: countOf(updates),
      changes: countOf(audited.changes),
      discovery_changes: audited.folded === 0 ? undefined : audited.folded,
      maintenance_throughout: some(throughout.map(({ maintenance }) => maintenance.name)),
    },
  };
}
