// Reasons that lie on the routes of actions that matched.
import { abridge, unique } from "../../../core/collections.ts";
import { rfc3339 } from "../../../domain/time.ts";
import { passes } from "../model/checkpoints.ts";
import { pausesForSuppression } from "../model/escalation.ts";
import type { Firing, LaterChange } from "../model/firing.ts";
import type { Route } from "../model/routes.ts";
import type { Rules } from "../model/rules.ts";
import { obstaclesBehind } from "./advice.ts";
import type { Finding } from "./findings.ts";
import { doubtfulConditions } from "./missed-conditions.ts";
import { holdObstacle, obstacleAt, type Situation, stepObstacle } from "./obstacles.ts";
import {
  type Chain,
  type Explanation,
  namedUsers,
  type Obstacle,
  type Reason,
  withObstacles,
} from "./reason.ts";
import { actionsMatched, USE_SUPER_ADMIN } from "./wording.ts";

/** The latest change since the problem began that could have decided a route differently. */
function changeOn({ action, user, medium }: Route, firing: Firing): LaterChange | undefined {
  const { changes = [] } = firing;
  const ids: Partial<Record<LaterChange["kind"], (string | undefined)[]>> = {
    action: [action.actionid],
    user: [user.userid],
    "user group": user.groups.map(({ usrgrpid }) => usrgrpid),
    "media type": [medium?.mediatypeid],
  };
  const direct = changes.find(({ kind, id }) => ids[kind]?.includes(id));
  if (direct || !pausesForSuppression(action)) return direct;
  return changes.find(({ kind, verb }) => kind === "maintenance" && verb !== "created");
}

const describeChange = ({ kind, name, verb, clock }: LaterChange): string =>
  `${kind} '${name}' was ${verb} at ${rfc3339(clock)}, after the problem began`;

function overdue({ route, who, firing }: Situation): Obstacle {
  const change = changeOn(route, firing);
  if (change) {
    return {
      code: "configuration_changed",
      cause: `only by today's configuration, which would notify ${who}: ${describeChange(change)}`,
      fix: "Nothing, if that change was the fix. Zabbix does not go back for problems that began earlier.",
    };
  }
  return {
    code: "unexplained",
    cause: `Zabbix recorded no message to ${who}, although today's configuration would send one`,
    fix: "Look for a change since then, a deleted maintenance, or a stalled escalator in the server's log.",
  };
}

const notVisible = ({ who }: Situation): Obstacle => ({
  code: "not_visible",
  cause: `this token cannot see enough of the groups and media of ${who} to follow it`,
  fix: USE_SUPER_ADMIN,
});

function firstObstacle({ standing, checkpoint }: Finding, situation: Situation): Obstacle {
  if (standing === "overdue") return overdue(situation);
  if (checkpoint) return obstacleAt(checkpoint, situation) ?? notVisible(situation);
  const { hold } = situation.route.step;
  return hold?.certain ? holdObstacle(hold, situation.firing) : stepObstacle(situation);
}

function obstaclesOf(finding: Finding, situation: Situation): [Obstacle, ...Obstacle[]] {
  const first = firstObstacle(finding, situation);
  return [first, ...obstaclesBehind(first.code, situation)];
}

/** What a reason adds when a message is still expected: when, and how surely. */
function outlookOf(
  { route, checkpoint, due: dueAt }: Finding,
  { hypothetical, changes, stepsRun }: Firing,
): Pick<Reason, "due" | "uncertain"> & { remarks: string[] } {
  const { action, outcomes, step } = route;
  const due = Number.isFinite(dueAt) && !hypothetical ? rfc3339(dueAt as number) : undefined;
  // Zabbix tries an action's conditions once, so one that has changed since may never have started.
  const change = stepsRun?.has(action.actionid)
    ? undefined
    : changes?.find(({ kind, id }) => kind === "action" && id === action.actionid);
  const remarks = [];
  if (checkpoint)
    remarks.push(due ? `A repeat is due at ${due}.` : "A later repeat may get through.");
  if (outcomes.conditions === null) remarks.push("Whether its conditions held is not certain.");
  if (change) remarks.push(`It may never come: ${describeChange(change)}.`);
  // Where a hold has no end, the checkpoints after it are unknown, but the hold is not in doubt.
  const isUnknown = (step.hold ? outcomes.conditions : passes(outcomes)) === null;
  return { due, remarks, uncertain: isUnknown || change ? true : undefined };
}

function chainOf({ route, standing, checkpoint }: Finding): Chain {
  const { action, user, outcomes, step } = route;
  const chain = { action, user: user.username, outcomes };
  if (step.hold?.certain && outcomes[step.hold.checkpoint])
    return { ...chain, waitsAt: step.hold.checkpoint };
  const isBeforeStep = standing === "blocked later" || (standing === "waiting" && !checkpoint);
  return isBeforeStep ? { ...chain, waitsAt: "step" } : chain;
}

function explainShared(shared: Finding[], firing: Firing, rules: Rules): Explanation {
  const finding = shared[0] as Finding;
  const { route, standing, checkpoint } = finding;
  const usernames = unique(shared.map((one) => one.route.user.username)).sort();
  const situation = { route, who: abridge(usernames), firing, rules };
  const [{ code, cause, fix }, ...behind] = obstaclesOf(finding, situation);
  const { remarks = [], ...outlook } = standing === "waiting" ? outlookOf(finding, firing) : {};
  const actionNames = shared.map((one) => one.route.action.name);
  const message = [`${actionsMatched(actionNames, firing)}, but ${cause}.`, ...remarks].join(" ");
  const said =
    checkpoint === "conditions"
      ? doubtfulConditions(route.action, firing, rules)
      : { code, message, fix };
  const reason: Reason = {
    ...said,
    ...namedUsers(usernames),
    uncertain: standing === "doubtful" || undefined,
    ...outlook,
  };
  const presumesUnsent = !checkpoint && route.step.at <= firing.now;
  return withObstacles({ reason, chain: chainOf(finding), presumesUnsent }, behind);
}

/** One reason for each set of obstacles, however many actions and people share it. */
export function explainFindings(findings: Finding[], firing: Firing, rules: Rules): Explanation[] {
  const alike = Map.groupBy(findings, (finding) => {
    const { route, checkpoint } = finding;
    if (checkpoint === "conditions") return route.action.actionid;
    return JSON.stringify(obstaclesOf(finding, { route, who: "", firing, rules }));
  });
  return [...alike.values()].map((shared) => explainShared(shared, firing, rules));
}
