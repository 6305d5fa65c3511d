// Asks the model of each trigger: if it fired, would anyone be told?
import { unique } from "../../../core/collections.ts";
import { HOUR } from "../../../domain/calendar.ts";
import { type Severity, severityName } from "../../../domain/severity.ts";
import { filterCondition } from "./access.ts";
import { meets, TYPE } from "./conditions.ts";
import { explainActions, explainFindings, findingOf, findingsOf } from "./diagnosis.ts";
import type { Condition, Incident, Reason, ReasonCode, Rules } from "./model.ts";
import { predict } from "./routes.ts";
import { USE_SUPER_ADMIN } from "./wording.ts";

/** A first step that is put off to ride out blips still counts as being told, up to this long. */
export const PATIENCE = HOUR;
const MAX_HOSTS_NAMED = 5;

export interface Supposed {
  triggerid: string;
  incident: Incident;
}

type Outlook =
  { state: "covered"; isDelayed: boolean } | { state: "uncovered" | "unknown"; reason: Reason };

const HIDDEN: Reason = {
  code: "not_visible",
  message:
    "This token sees no sure way to anyone, but it cannot see every action, recipient and media type.",
  fix: USE_SUPER_ADMIN,
};

function outlookOf(incident: Incident, rules: Rules, seesRules: boolean): Outlook {
  const untold = [];
  let isDelayed = false;
  for (const route of predict(incident, rules)) {
    if (findingOf(route, incident).standing !== "overdue") untold.push(route);
    else if (route.step.at === incident.clock) return { state: "covered", isDelayed: false };
    else isDelayed = true;
  }
  if (isDelayed) return { state: "covered", isDelayed };
  if (!seesRules) return { state: "unknown", reason: HIDDEN };
  const findings = findingsOf(untold, incident);
  const doubts = findings.filter(({ standing }) => standing === "doubtful");
  const [first] =
    findings.length > 0
      ? explainFindings(doubts.length > 0 ? doubts : findings, incident, rules)
      : explainActions(incident, rules, "last resort");
  return { state: doubts.length > 0 ? "unknown" : "uncovered", reason: first?.reason as Reason };
}

/** Every test that can tell two problems with the same host groups apart. */
export function distinguishingConditions({ actions, users }: Rules): Condition[] {
  const filters = unique([...users.values()].flatMap(({ groups }) => groups)).flatMap(
    ({ tag_filters }) => tag_filters,
  );
  const conditions = [
    ...actions.flatMap((action) => [...action.conditions.values()]),
    ...filters.flatMap((filter) => filterCondition(filter) ?? []),
  ].filter(({ conditiontype }) => conditiontype !== TYPE.group && conditiontype !== TYPE.time);
  return [
    ...new Map(
      conditions.map((c) => [`${c.conditiontype} ${c.operator} ${c.value2}\n${c.value}`, c]),
    ).values(),
  ];
}

interface Tally {
  /** The worst among its triggers. */
  severity: Severity;
  triggers: number;
  hosts: string[];
  /** Set when `hosts` holds only the first of them. */
  host_count?: number;
}

export interface Gap extends Tally {
  code: ReasonCode;
  /** These triggers count as unknown rather than uncovered. */
  uncertain?: true;
  causes: (Tally & {
    message: string;
    fix: string;
    example: { triggerid: string; name: string };
  })[];
  /** Set when `causes` holds only the worst of them. */
  cause_count?: number;
}

type Missed = Supposed & Extract<Outlook, { reason: Reason }>;

/** Groups, each with its worst trigger first; the worst group, then the largest, comes first. */
function worstFirst(missed: Missed[], keyOf: (one: Missed) => string): [Missed, ...Missed[]][] {
  const groups = [...Map.groupBy(missed, keyOf).values()] as [Missed, ...Missed[]][];
  return groups.sort(
    (a, b) => b[0].incident.severity - a[0].incident.severity || b.length - a.length,
  );
}

function tally(group: [Missed, ...Missed[]]): Tally {
  const hosts = unique(group.flatMap(({ incident }) => incident.hosts.map(({ name }) => name)));
  return {
    severity: severityName(group[0].incident.severity),
    triggers: group.length,
    hosts: hosts.slice(0, MAX_HOSTS_NAMED),
    host_count: hosts.length > MAX_HOSTS_NAMED ? hosts.length : undefined,
  };
}

export interface Coverage {
  summary: Record<Outlook["state"], number>;
  gaps: Gap[];
  /** Covered, but not by the first step. */
  delayed: number;
}

export function assessCoverage(
  triggers: Supposed[],
  rules: Rules,
  seesRules: boolean,
  maxCauses: number,
): Coverage {
  const conditions = distinguishingConditions(rules);
  // An estate has far fewer kinds of problem than triggers, and the model need only judge each kind once.
  const outlooks = new Map<string, Outlook>();
  const kindOf = (incident: Incident): string =>
    JSON.stringify([
      incident.severity,
      incident.hosts.map(({ groupids }) => groupids),
      incident.holds,
      conditions.map((condition) => Number(meets(incident, condition, rules) ?? 2)).join(""),
    ]);

  const summary = { covered: 0, uncovered: 0, unknown: 0 };
  const missed: Missed[] = [];
  let delayed = 0;
  for (const trigger of triggers) {
    const { incident } = trigger;
    const outlook = outlooks.getOrInsertComputed(kindOf(incident), () =>
      outlookOf(incident, rules, seesRules),
    );
    summary[outlook.state]++;
    if (outlook.state !== "covered") missed.push({ ...trigger, ...outlook });
    else if (outlook.isDelayed) delayed++;
  }
  missed.sort(
    (a, b) =>
      b.incident.severity - a.incident.severity || Number(a.triggerid) - Number(b.triggerid),
  );

  const gaps = worstFirst(missed, ({ state, reason }) => `${state} ${reason.code}`).map(
    (gap): Gap => {
      const causes = worstFirst(gap, ({ reason }) => `${reason.message} ${reason.fix}`);
      return {
        code: gap[0].reason.code,
        uncertain: gap[0].state === "unknown" || undefined,
        ...tally(gap),
        causes: causes.slice(0, maxCauses).map((cause) => {
          const [{ reason, triggerid, incident }] = cause;
          return {
            message: reason.message,
            fix: reason.fix,
            ...tally(cause),
            example: { triggerid, name: incident.name },
          };
        }),
        cause_count: causes.length > maxCauses ? causes.length : undefined,
      };
    },
  );
  return { summary, gaps, delayed };
}
