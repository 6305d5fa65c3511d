// A fix helps only if the message then arrives, so this finds all else that is in a route's way.
import { uniqueBy } from "../../../core/collections.ts";
import { ALL_MEDIA, ENABLED } from "../../../domain/codes.ts";
import { CHECKPOINT_ORDER } from "../model/checkpoints.ts";
import { holdsAhead } from "../model/escalation.ts";
import type { Firing } from "../model/firing.ts";
import { mediaTypeOf, recipientsOf, routesOfAction } from "../model/routes.ts";
import type { Action, ActionOperation, Rules } from "../model/rules.ts";
import { holdObstacle, obstacleAt, type Situation, stepObstacle } from "./obstacles.ts";
import type { Explanation, Obstacle, ReasonCode } from "./reason.ts";
import { withObstacles } from "./reason.ts";
import { severityLabel } from "./wording.ts";

/** What anyone needs who is to be added as a recipient. */
export function recipientNeeds({ hypothetical, severity }: Firing): string {
  const accepted = hypothetical ? "these severities" : severityLabel(severity);
  return `They need Read on the host, and enabled media that accepts ${accepted}.`;
}

export const nobodyAddressed = (firing: Firing): Obstacle => ({
  code: "no_recipients",
  cause: "no operation addresses anyone: they run commands, or their user groups are empty",
  fix: `Add a 'Send message' operation, or add users to its user groups. ${recipientNeeds(firing)}`,
});

function waitsOn(situation: Situation): Obstacle[] {
  const { route, firing } = situation;
  const holds = holdsAhead(route.action, route.step, firing);
  if (holds.length > 0) return holds.map((hold) => holdObstacle(hold, firing));
  const isLate = firing.resolved === undefined && route.step.at > firing.now;
  return isLate && route.step.number > 1 ? [stepObstacle(situation)] : [];
}

function failingTransport({ route, rules }: Situation): Obstacle[] {
  const type = mediaTypeOf(route, rules);
  if (!type?.isFailing) return [];
  const cause = `the latest attempt to send by media type '${type.name}' failed`;
  const fix = `Repair media type '${type.name}', and use its Test button.`;
  return [{ code: "delivery_failed", cause, fix, uncertain: true }];
}

/** Everything that stops or delays a route's message. */
function obstaclesOn(situation: Situation): Obstacle[] {
  const stops = CHECKPOINT_ORDER.flatMap((checkpoint) => obstacleAt(checkpoint, situation) ?? []);
  return uniqueBy([...stops, ...waitsOn(situation), ...failingTransport(situation)], "cause");
}

/** The obstacles of a route other than the one that its reason is about. */
export function obstaclesBehind(code: ReasonCode, situation: Situation): Obstacle[] {
  const obstacles = obstaclesOn(situation);
  const own = obstacles.findIndex((obstacle) => obstacle.code === code);
  return obstacles.filter((_, index) => index !== own);
}

/**
 * Completes the fix for an action that did not start, by following it as if it had, to the
 * recipient who is easiest to reach. With `userid`, it is followed to that person.
 */
export function withRouteBehind(
  explanation: Explanation,
  action: Action,
  { firing, rules, userid }: { firing: Firing; rules: Rules; userid?: string },
): Explanation {
  const recipients = userid ? [userid] : recipientsOf(action, rules.members);
  if (recipients.length === 0) return withObstacles(explanation, [nobodyAddressed(firing)]);
  let easiest: { situation: Situation; obstacles: Obstacle[] } | undefined;
  for (const route of routesOfAction(action, firing, rules)) {
    if (userid && route.user.userid !== userid) continue;
    const situation = { route, who: route.user.username, firing, rules };
    const obstacles = obstaclesOn(situation);
    if (obstacles.length === 0) return explanation;
    if (!easiest || obstacles.length < easiest.obstacles.length) easiest = { situation, obstacles };
  }
  if (!easiest) return explanation;
  const { route, who } = easiest.situation;
  const outcomes = { ...route.outcomes, ...explanation.chain.outcomes };
  const chain = { ...explanation.chain, user: who, outcomes };
  return withObstacles({ ...explanation, chain }, easiest.obstacles);
}

/** An action that sends one person Zabbix's usual message at once, by all their media. */
export function actionAddressing(userid: string, like?: Action): Action {
  const operation: ActionOperation = {
    esc_period: "0",
    esc_step_from: "1",
    esc_step_to: "1",
    evaltype: "0",
    opconditions: [],
    opmessage: { default_msg: "1", mediatypeid: ALL_MEDIA },
    opmessage_usr: [{ userid }],
  };
  return {
    actionid: "",
    name: "",
    status: ENABLED,
    esc_period: "1h",
    pause_suppressed: "1",
    pause_symptoms: "1",
    conditions: new Map(),
    ...like,
    operations: [operation],
  };
}
