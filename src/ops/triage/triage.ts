import { plural } from "../../core/collections.ts";
import { group, severity } from "../../core/params.ts";
import {
  parseSeverity,
  SEVERITIES,
  type Severity,
  severityName,
  worstLevel,
} from "../../domain/severity.ts";
import { isCutOff } from "../../domain/watch/facts.ts";
import type { Context } from "../../zabbix/context.ts";
import { NO_EVENT } from "../../zabbix/events.ts";
import { findScope, type Scope } from "../../zabbix/lookups.ts";
import { type OpenProblems, openProblems, type Problem } from "../../zabbix/problems.ts";
import { readEstateWatch } from "../../zabbix/watch/estate.ts";
import { type TroubledHost, troubledHosts } from "../../zabbix/watch/hosts.ts";
import { stoppedServer } from "../../zabbix/watch/server.ts";
import { defineRead } from "../define.ts";
import { warnOfLimitedSight } from "../sight.ts";
import { type BlindSpot, serverSpot, unpolledSpots, unwatchedSpots } from "./blind-spots.ts";
import { type IncidentRow, incidentRow } from "./incident-rows.ts";
import { foldProblems, type Incident, type OpenProblem, shortlist } from "./model/incidents.ts";
import { notificationSpots, untoldFinder } from "./notifications.ts";
import { maintenanceSpots } from "./suppressions.ts";
import { triggerFacts } from "./trigger-facts.ts";
import { triageView } from "./view.ts";

const MAX_INCIDENTS = 10;
/** For incidents and blind spots, so that the whole answer stays under 8,000 characters. */
const ROOM = 6200;
/** Of unknown triggers and of unsupported items. The health report reads them all. */
const SAMPLE = 200;

export interface Triage {
  /** Of the problems that `problems list` shows; `hidden` are the dependents that it leaves out. */
  counts: Record<"total" | Severity | "unacknowledged" | "suppressed" | "hidden", number>;
  incidents: IncidentRow[];
  /** The incidents that ranked too low to be shown. */
  more?: { incidents: number; problems: number; worst: Severity; next: string };
  blind_spots: BlindSpot[] | null;
}

function countProblems(shown: OpenProblem[], hidden: number): Triage["counts"] {
  const count = (test: (problem: OpenProblem) => boolean): number => shown.filter(test).length;
  const bySeverity = SEVERITIES.map((name, level) => [
    name,
    count((problem) => problem.severity === level),
  ]);
  return {
    total: shown.length,
    ...(Object.fromEntries(bySeverity.reverse()) as Record<Severity, number>),
    unacknowledged: count(({ acknowledged }) => !acknowledged),
    suppressed: count(({ suppressed }) => suppressed),
    hidden,
  };
}

const sizeOf = (incidents: Incident[]): number =>
  incidents.reduce((total, { members }) => total + members.length, 0);

const judged =
  ({ suppressedBy }: OpenProblems, hidden: boolean) =>
  (problem: Problem): OpenProblem => ({
    eventid: problem.eventid,
    triggerid: problem.objectid,
    name: problem.name,
    severity: Number(problem.severity),
    clock: Number(problem.clock),
    acknowledged: problem.acknowledged === "1",
    suppressed: suppressedBy.has(problem.eventid),
    hidden,
    cause: problem.cause_eventid === NO_EVENT ? undefined : problem.cause_eventid,
  });

/** Dependents of any severity count towards the problem that hides them, so they are all kept. */
async function problemsFrom(
  context: Context,
  scope: Scope,
  minimum: number,
): Promise<OpenProblems> {
  const all = await openProblems(context, scope, {}, 0);
  const matters = ({ severity }: Problem): boolean => Number(severity) >= minimum;
  const disabled = all.disabled.filter(matters).length;
  if (disabled > 0) {
    const problems = plural(disabled, "problem");
    context.warn(`Left out, as in the web UI: ${problems} of disabled hosts, triggers or items.`);
  }
  return { ...all, shown: all.shown.filter(matters) };
}

interface Sources {
  problems: Promise<OpenProblems>;
  troubled: Promise<TroubledHost[] | null>;
}

/** Null if there are none among what could be read, and something could not be. */
async function blindSpots(
  context: Context,
  scope: Scope,
  { problems, troubled }: Sources,
  group?: string,
): Promise<BlindSpot[] | null> {
  const [server, hosts, watch, ...others] = await Promise.all([
    stoppedServer(context),
    troubled,
    context.optional(
      "what is not being watched",
      readEstateWatch(context, scope, { sample: SAMPLE }),
    ),
    context.optional("the maintenance windows", maintenanceSpots(context, problems, troubled)),
    context.optional("failed notifications", notificationSpots(context, scope)),
  ]);
  const isSample = Math.max(watch?.items.size ?? 0, watch?.triggers.size ?? 0) >= SAMPLE;
  const sources = [
    // Behind a stopped server, every proxy looks dead.
    server ? [serverSpot(context, server)] : hosts && unpolledSpots(context, hosts, group),
    watch && unwatchedSpots(context, watch, { group, isSample }),
    ...others,
  ];
  const spots = sources.flatMap((source) => source ?? []);
  return spots.length === 0 && sources.includes(null) ? null : spots;
}

function deadProxies(hosts: TroubledHost[]): Map<string, string> {
  return new Map(
    hosts.flatMap(({ watched: { hostid, proxy } }) =>
      isCutOff(proxy) ? [[hostid, proxy.name]] : [],
    ),
  );
}

/** As many incidents as fit beside the blind spots, with their rows. */
function fitting(incidents: Incident[], rowOf: (incident: Incident) => IncidentRow, room: number) {
  const made = new Map<Incident, IncidentRow>();
  for (let most = MAX_INCIDENTS; ; most--) {
    const listed = shortlist(incidents, most);
    const rows = listed.map((incident) => made.getOrInsertComputed(incident, rowOf));
    if (most <= 2 || JSON.stringify(rows).length <= room) return { listed, rows };
  }
}

async function runTriage(
  input: { group?: string; severity?: string },
  context: Context,
): Promise<{ data: Triage }> {
  const { group } = input;
  const minimum = input.severity === undefined ? 0 : parseSeverity(input.severity);
  const scope = await findScope(context, input);
  const problems = problemsFrom(context, scope, minimum);
  const troubled = context.optional("which hosts are unreachable", troubledHosts(context, scope));
  const [open, triggers, hosts, spots, findUntold, server] = await Promise.all([
    problems,
    triggerFacts(context, scope, problems),
    troubled,
    blindSpots(context, scope, { problems, troubled }, group),
    context.optional("who was told", untoldFinder(context, scope)),
    stoppedServer(context),
    warnOfLimitedSight(context),
  ]);

  const shown = open.shown.map(judged(open, false));
  const evidence = { triggers, deadProxies: deadProxies(server ? [] : (hosts ?? [])) };
  const all = foldProblems([...shown, ...open.dependent.map(judged(open, true))], evidence);
  const incidents = all.filter((incident) => incident.severity >= minimum);
  const rowOf = (incident: Incident) =>
    incidentRow(context, incident, evidence, { ...open, group });
  const { listed, rows } = fitting(incidents, rowOf, ROOM - JSON.stringify(spots).length);
  const untold = findUntold && (await context.optional("who was told", findUntold(listed)));
  const rest = incidents.filter((incident) => !listed.includes(incident));
  const more = {
    incidents: rest.length,
    problems: sizeOf(rest),
    worst: severityName(worstLevel(rest)),
    next: context.suggest("problems.list", input),
  };
  const data = {
    counts: countProblems(shown, sizeOf(incidents) - shown.length),
    incidents: rows.map((row, index) => ({
      ...row,
      nobody_told: untold?.includes(listed[index] as Incident) || undefined,
    })),
    more: rest.length > 0 ? more : undefined,
    blind_spots: spots,
  };
  return { data };
}

export const triage = defineRead({
  name: "triage",
  tool: "zabbix_triage",
  summary: "Start here: open problems folded into ranked incidents, and blind spots",
  input: { group, severity },
  examples: {
    "What needs attention": {},
    "Serious trouble in one group": { group: "EU", severity: "high" },
  },
  run: runTriage,
  view: triageView,
});
