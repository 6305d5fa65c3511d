import { plural } from "../../core/collections.ts";
import { group, severity } from "../../core/params.ts";
import {
  parseSeverity,
  SEVERITIES,
  type Severity,
  severityName,
  worstLevel,
} from "../../domain/severity.ts";
import { findScope } from "../../zabbix/lookups.ts";
import { openProblems, type Problem } from "../../zabbix/problems.ts";
import { defineRead } from "../define.ts";
import { warnOfLimitedSight } from "../wording.ts";
import {
  type BlindSpot,
  maintenanceSpots,
  notificationSpots,
  unpolledSpots,
  unreachableHosts,
} from "./blind-spots.ts";
import { type IncidentRow, incidentRow } from "./incident-rows.ts";
import { foldProblems, type Incident, type OpenProblem, shortlist } from "./model/incidents.ts";
import { firingTriggers, triggerFacts } from "./trigger-facts.ts";
import { triageView } from "./view.ts";

const MAX_INCIDENTS = 10;
/** For incidents and blind spots, so that the whole answer stays under 8,000 characters. */
const ROOM = 6400;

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

export const triage = defineRead({
  name: "triage",
  tool: "zabbix_triage",
  summary: "Start here: open problems folded into ranked incidents, and blind spots",
  input: { group, severity },
  examples: {
    "What needs attention": {},
    "Serious trouble in one group": { group: "EU", severity: "high" },
  },
  async run(input, context): Promise<{ data: Triage }> {
    const minimum = input.severity === undefined ? 0 : parseSeverity(input.severity);
    const scope = await findScope(context, input);
    const matters = (problem: Problem): boolean => Number(problem.severity) >= minimum;
    // Dependents of any severity count towards the problem that hides them, so the minimum is applied here.
    const reading = openProblems(context, scope, {}, 0).then((all) => ({
      ...all,
      shown: all.shown.filter(matters),
    }));
    const [open, triggers, unreachable, silenced, undelivered] = await Promise.all([
      reading,
      Promise.all([reading, firingTriggers(context, scope)]).then((found) =>
        triggerFacts(context, ...found),
      ),
      context.optional("which hosts are unreachable", unreachableHosts(context, scope)),
      context.optional("the maintenance windows", maintenanceSpots(context, scope, reading)),
      context.optional("failed notifications", notificationSpots(context, scope)),
      warnOfLimitedSight(context),
    ]);

    const judged = (hidden: boolean) => (problem: Problem) => ({
      eventid: problem.eventid,
      triggerid: problem.objectid,
      name: problem.name,
      severity: Number(problem.severity),
      clock: Number(problem.clock),
      acknowledged: problem.acknowledged === "1",
      suppressed: open.suppressedBy.has(problem.eventid),
      hidden,
      cause: problem.cause_eventid === "0" ? undefined : problem.cause_eventid,
    });
    const shown = open.shown.map(judged(false));
    const behindProxies = unreachable?.flatMap(({ host, faults: [fault] }) =>
      fault?.proxy === undefined ? [] : [[host.hostid, fault.proxy] as const],
    );
    const evidence = { triggers, deadProxies: new Map(behindProxies) };
    const incidents = foldProblems(
      [...shown, ...open.dependent.map(judged(true))],
      evidence,
    ).filter((incident) => incident.severity >= minimum);
    const disabled = open.disabled.filter(matters).length;
    if (disabled > 0) {
      context.warn(
        `Left out, as in the web UI: ${plural(disabled, "problem")} of disabled hosts, triggers or items.`,
      );
    }

    const sources = [
      unreachable && unpolledSpots(context, unreachable, input.group),
      silenced,
      undelivered,
    ];
    const spots = sources.flatMap((source) => source ?? []);
    const rowOf = (incident: Incident): IncidentRow =>
      incidentRow(context, incident, evidence, { ...open, group: input.group });
    let listed = shortlist(incidents, MAX_INCIDENTS);
    while (listed.length > 1 && JSON.stringify([listed.map(rowOf), spots]).length > ROOM)
      listed = shortlist(incidents, listed.length - 1);
    const rest = incidents.filter((incident) => !listed.includes(incident));
    const more = {
      incidents: rest.length,
      problems: sizeOf(rest),
      worst: severityName(worstLevel(rest)),
      next: context.suggest("problems.list", input),
    };
    return {
      data: {
        counts: countProblems(shown, sizeOf(incidents) - shown.length),
        incidents: listed.map(rowOf),
        more: rest.length > 0 ? more : undefined,
        blind_spots: spots.length === 0 && sources.includes(null) ? null : spots,
      },
    };
  },
  view: triageView,
});
