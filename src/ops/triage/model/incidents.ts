// Folds open problems into incidents. Every link is one that Zabbix records; nothing is inferred
// from timing.

import { compareKeys, type SortKey } from "../../../core/paging.ts";
import { upstream } from "../../../domain/dependencies.ts";

/** A shared name is weaker evidence than a shared template, so it takes more of them. */
const FEWEST_OF_ONE_NAME = 5;
/** From this many problems, an incident can earn a place by its size. */
const SMALLEST_STORM = 5;

export interface OpenProblem {
  eventid: string;
  triggerid: string;
  name: string;
  severity: number;
  clock: number;
  acknowledged: boolean;
  suppressed: boolean;
  /** Not listed, because a trigger that it depends on is firing. */
  hidden: boolean;
  /** The event that it was marked a symptom of. */
  cause?: string;
}

export interface TriggerFacts {
  /** As configured, before macros are expanded. */
  name: string;
  hosts: { hostid: string; name: string }[];
  firing: boolean;
  dependsOn: string[];
  /** The template trigger or prototype that it was made from. */
  origin?: string;
  /** The template or host that the origin is on. */
  originOwner?: string;
}

export interface Evidence {
  triggers: ReadonlyMap<string, TriggerFacts>;
  /** By host id, the name of its proxy. */
  deadProxies: ReadonlyMap<string, string>;
}

export interface Incident {
  kind: "single" | "dependency" | "cause" | "proxy" | "template" | "repeated" | "same_name";
  /** The problem to look at first. */
  lead: OpenProblem;
  /** With the lead, and with hidden ones. */
  members: OpenProblem[];
  severity: number;
  /**
   * What the members share, if that is not the lead: a proxy's name, or the id of a trigger or an
   * event.
   */
  shared?: string;
}

const worstThenOldest = (a: OpenProblem, b: OpenProblem): number =>
  b.severity - a.severity || a.clock - b.clock || Number(a.eventid) - Number(b.eventid);

const worstOf = (problems: OpenProblem[]): OpenProblem =>
  problems.reduce((worst, problem) => (worstThenOldest(problem, worst) < 0 ? problem : worst));

const dependedOn = (triggerid: string, { triggers }: Evidence): string[] =>
  upstream(triggerid, (id) => triggers.get(id)?.dependsOn ?? []);

function linkKind(lead: OpenProblem, members: OpenProblem[]): Incident["kind"] {
  if (members.some((member) => member !== lead && !member.hidden)) return "cause";
  return members.length > 1 ? "dependency" : "single";
}

/** Each problem with those that it hides or causes. */
function linked(problems: OpenProblem[], evidence: Evidence): Incident[] {
  const byEvent = new Map(problems.map((problem) => [problem.eventid, problem]));
  const listed = Map.groupBy(
    problems.filter(({ hidden }) => !hidden),
    ({ triggerid }) => triggerid,
  );
  const worstByTrigger = new Map([...listed].map(([triggerid, own]) => [triggerid, worstOf(own)]));

  function parentOf({ hidden, triggerid, cause }: OpenProblem): OpenProblem | undefined {
    if (!hidden) return cause === undefined ? undefined : byEvent.get(cause);
    const hiders = dependedOn(triggerid, evidence).flatMap((id) => worstByTrigger.get(id) ?? []);
    return hiders.length > 0 ? worstOf(hiders) : undefined;
  }

  function rootOf(problem: OpenProblem): OpenProblem {
    const path = [problem];
    for (let parent = parentOf(problem); parent; parent = parentOf(parent)) {
      // A cause can depend on its own symptom.
      if (path.includes(parent))
        return worstOf(path.slice(path.indexOf(parent)).filter(({ hidden }) => !hidden));
      path.push(parent);
    }
    return path.at(-1) as OpenProblem;
  }

  return [...Map.groupBy(problems, rootOf)].map(([lead, members]) => {
    return { kind: linkKind(lead, members), lead, members, severity: worstOf(members).severity };
  });
}

export const hostsOf = (problem: OpenProblem, { triggers }: Evidence): TriggerFacts["hosts"] =>
  triggers.get(problem.triggerid)?.hosts ?? [];

/**
 * A root whose effects reach other hosts is a story of its own, not one more case of a common
 * trigger.
 */
function staysOnItsHost({ kind, lead, members }: Incident, evidence: Evidence): boolean {
  if (kind !== "dependency") return kind === "single";
  const own = new Set(hostsOf(lead, evidence).map(({ hostid }) => hostid));
  return members.every((member) =>
    hostsOf(member, evidence).every(({ hostid }) => own.has(hostid)),
  );
}

interface Rule {
  kind: Incident["kind"];
  fewest: number;
  /**
   * Set where the members are merely alike. They are then kept apart by severity, so that the worst
   * stand out.
   */
  isLikeness?: true;
  shared(lead: OpenProblem, evidence: Evidence): string | undefined;
}

/** The strongest evidence first. The first two are for roots that are not among the problems. */
const RULES: Rule[] = [
  {
    kind: "dependency",
    fewest: 1,
    shared: ({ hidden, triggerid }, evidence) =>
      hidden
        ? (dependedOn(triggerid, evidence).findLast((id) => evidence.triggers.get(id)?.firing) ??
          "")
        : undefined,
  },
  { kind: "cause", fewest: 2, shared: ({ cause }) => cause },
  {
    kind: "proxy",
    fewest: 1,
    shared(lead, evidence) {
      const proxies = new Set(
        hostsOf(lead, evidence).map(({ hostid }) => evidence.deadProxies.get(hostid)),
      );
      return proxies.size === 1 ? [...proxies][0] : undefined;
    },
  },
  {
    kind: "template",
    fewest: 2,
    isLikeness: true,
    shared: (lead, e) => e.triggers.get(lead.triggerid)?.origin,
  },
  { kind: "repeated", fewest: 2, isLikeness: true, shared: (lead) => lead.triggerid },
  {
    kind: "same_name",
    fewest: FEWEST_OF_ONE_NAME,
    isLikeness: true,
    shared: (lead, { triggers }) => triggers.get(lead.triggerid)?.name,
  },
];

/** What a suppressed problem hides is expected along with it. */
export const isSuppressed = ({ lead, members }: Incident): boolean =>
  members.every(({ suppressed, hidden }) => suppressed || (hidden && !lead.hidden));

/**
 * Severity outranks size, so a lone disaster leads. What is suppressed is expected, and comes last.
 */
const rank = (incident: Incident): SortKey => [
  Number(isSuppressed(incident)),
  -incident.severity,
  Number(incident.members.every(({ acknowledged, hidden }) => acknowledged || hidden)),
  -incident.members.length,
  -incident.lead.clock,
  -Number(incident.lead.eventid),
];

/** Ranked incidents that hold each problem exactly once. */
export function foldProblems(problems: OpenProblem[], evidence: Evidence): Incident[] {
  const loose = new Set(linked(problems, evidence));
  const folded: Incident[] = [];
  for (const { kind, fewest, isLikeness, shared } of RULES) {
    const groups = Map.groupBy(loose, (part) => {
      const common =
        isLikeness && !staysOnItsHost(part, evidence) ? undefined : shared(part.lead, evidence);
      return common === undefined
        ? undefined
        : `${isSuppressed(part)} ${isLikeness && part.severity} ${common}`;
    });
    for (const [key, parts] of groups) {
      if (key === undefined || parts.length < fewest) continue;
      for (const part of parts) loose.delete(part);
      const lead = worstOf(parts.map((part) => part.lead));
      const members = parts.flatMap((part) => part.members);
      folded.push({
        kind,
        lead,
        members,
        severity: worstOf(members).severity,
        shared: shared(lead, evidence),
      });
    }
  }
  return [...folded, ...loose]
    .map((incident) => ({ incident, key: rank(incident) }))
    .sort((a, b) => compareKeys(a.key, b.key))
    .map(({ incident }) => incident);
}

/**
 * At most `most` of ranked incidents, in their order. Up to half the places go to the largest, so
 * that a few severe problems cannot hide a storm. A suppressed one that is worse than all the
 * others also keeps a place.
 */
export function shortlist(incidents: Incident[], most: number): Incident[] {
  const [worst] = incidents;
  if (!worst) return [];
  const muted = incidents.find(isSuppressed);
  const storms = incidents
    .filter((incident) => incident.members.length >= SMALLEST_STORM && !isSuppressed(incident))
    .sort((a, b) => b.members.length - a.members.length)
    .slice(0, Math.floor(most / 2));
  const mutedWorst = muted && muted.severity > worst.severity ? [muted] : [];
  const claims = new Set([worst, ...mutedWorst, ...storms, ...incidents]);
  const chosen = new Set(claims.values().take(most));
  return incidents.filter((incident) => chosen.has(incident));
}
