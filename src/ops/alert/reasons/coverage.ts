// Asks the model of each trigger: if it fired, would anyone be told?
import { unique } from "../../../core/collections.ts";
import { HOUR } from "../../../domain/calendar.ts";
import { filterCondition } from "../model/access.ts";
import { passes } from "../model/checkpoints.ts";
import { distinctConditions, meets, TYPE } from "../model/conditions.ts";
import type { Fault, Firing } from "../model/firing.ts";
import { predict, type Route } from "../model/routes.ts";
import type { Condition, Rules } from "../model/rules.ts";
import { findingOf, findingsOf } from "./findings.ts";
import { holdObstacle } from "./obstacles.ts";
import { explainActions } from "./of-actions.ts";
import { explainFindings } from "./of-routes.ts";
import { type Explanation, type Reason, withObstacles } from "./reason.ts";
import { USE_SUPER_ADMIN } from "./wording.ts";

/** A first step that is put off to ride out blips still counts as being told, up to this long. */
export const PATIENCE = HOUR;

export interface Outlook {
  state: "covered" | "uncovered" | "unknown";
  /** Why it is not covered. */
  reason?: Reason;
  /** The routes by which someone would be told, however late. */
  open: Route[];
}

/** Triggers that the rules cannot tell apart, each supposed to fire. */
export interface Kind {
  outlook: Outlook;
  firings: [Firing, ...Firing[]];
  /** How many triggers they stand for. */
  size: number;
}

const HIDDEN: Reason = {
  code: "not_visible",
  message:
    "This token sees no sure way to anyone, but it cannot see every action, recipient and media type.",
  fix: USE_SUPER_ADMIN,
};

function outlookOf(firing: Firing, rules: Rules, seesRules: boolean): Outlook {
  const routes = [...predict(firing, rules)];
  const open = routes.filter(({ outcomes, step }) => passes(outcomes) && !step.hold);
  if (routes.some((route) => findingOf(route, firing).standing === "overdue"))
    return { state: "covered", open };
  if (!seesRules) return { state: "unknown", reason: HIDDEN, open };
  const findings = findingsOf(routes, firing);
  const doubts = findings.filter(({ standing }) => standing === "doubtful");
  if (doubts.length > 0)
    return { state: "unknown", reason: explainFindings(doubts, firing, rules)[0]?.reason, open };
  const [first] =
    findings.length > 0
      ? explainFindings(findings, firing, rules)
      : explainActions({ firing, rules }, "last resort");
  return { state: "uncovered", reason: first?.reason, open };
}

/** Nobody is told of a problem that is never raised. Its fix goes on to what else is in the way. */
function cannotFire({ message, fix }: Fault, ifFired: Outlook): Outlook {
  const reason: Reason = { code: "cannot_fire", message, fix };
  const further = ifFired.state === "uncovered" ? ifFired.reason : undefined;
  if (!further) return { state: "uncovered", reason, open: [] };
  const explanation: Explanation = { reason, chain: { outcomes: {} } };
  const nobodyTold = {
    code: further.code,
    cause: "nobody would be told",
    fix: `${further.message} ${further.fix}`,
  };
  return { state: "uncovered", reason: withObstacles(explanation, [nobodyTold]).reason, open: [] };
}

function hindered(firing: Firing, ifFired: Outlook): Outlook {
  if (firing.fault) return cannotFire(firing.fault, ifFired);
  if (!firing.dependency || ifFired.state !== "covered") return ifFired;
  const { code, cause, fix } = holdObstacle(firing.dependency, firing);
  return { state: "uncovered", reason: { code, message: `${cause}.`, fix }, open: [] };
}

/** Every test that can tell two problems with the same host groups apart. */
function distinguishingConditions({ actions, users }: Rules): Condition[] {
  const userGroups = unique([...users.values()].flatMap(({ groups }) => groups));
  const filters = userGroups.flatMap(({ tag_filters }) => tag_filters);
  const conditions = [
    ...actions.flatMap((action) => [...action.conditions.values()]),
    ...filters.flatMap((filter) => filterCondition(filter) ?? []),
  ].filter(({ conditiontype }) => conditiontype !== TYPE.group && conditiontype !== TYPE.time);
  return distinctConditions(conditions);
}

/** An estate has far fewer kinds of problem than triggers, and the model judges each kind once. */
export function judgeKinds(firings: Firing[], rules: Rules, seesRules: boolean): Kind[] {
  const conditions = distinguishingConditions(rules);
  const kindOf = (firing: Firing): string =>
    [
      firing.severity,
      firing.hosts.map(({ groupids }) => groupids).join(";"),
      firing.holds.length > 0 ? JSON.stringify(firing.holds) : "",
      conditions.map((condition) => meets(firing, condition, rules)),
    ].join("\n");
  return [...Map.groupBy(firings, kindOf).values()].flatMap((alike) => {
    const ifFired = outlookOf(alike[0] as Firing, rules, seesRules);
    // A dependency passes, so it is named only where nothing else is in the way.
    const isCovered = ifFired.state === "covered";
    const byHindrance = Map.groupBy(
      alike,
      ({ fault, dependency }) => fault ?? (isCovered ? dependency?.by : undefined),
    );
    return ([...byHindrance.values()] as Kind["firings"][]).map((own) => ({
      outlook: hindered(own[0], ifFired),
      firings: own,
      size: own.reduce((sum, { count = 1 }) => sum + count, 0),
    }));
  });
}
