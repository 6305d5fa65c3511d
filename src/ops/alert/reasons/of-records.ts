// Reasons that Zabbix recorded. These are facts; every other reason is a reconstruction.
import { abridge, unique } from "../../../core/collections.ts";
import { CHECKPOINT_ORDER, CHECKPOINTS } from "../model/checkpoints.ts";
import type { Firing } from "../model/firing.ts";
import { type Delivery, refusalIn } from "../model/records.ts";
import type { Route } from "../model/routes.ts";
import type { Rules } from "../model/rules.ts";
import { obstaclesBehind } from "./advice.ts";
import { obstacleAt, refusalWords } from "./obstacles.ts";
import { type Chain, type Explanation, namedUsers, type Reason, withObstacles } from "./reason.ts";

/** Today's configuration, with the routes that it gives the problem. */
export interface Prediction {
  firing: Firing;
  rules: Rules;
  routes: Route[];
}

/** In a record of missing media, in place of the media type's id. */
const NO_MEDIA_TYPE = "0";
const CORRECTED = "Nothing: that has been put right since. Zabbix does not send the message again.";

export const isRouteOf = (delivery: Delivery, { action, user, medium }: Route): boolean =>
  delivery.actionid === action.actionid &&
  delivery.userid === user.userid &&
  delivery.mediatypeid === (medium?.mediatypeid ?? NO_MEDIA_TYPE);

/** Media that were missing then may exist today, and the route is then theirs. */
const routeOf = (delivery: Delivery, prediction?: Prediction): Route | undefined =>
  prediction?.routes.find((route) => isRouteOf(delivery, route)) ??
  prediction?.routes.find((route) => isRouteOf(delivery, { ...route, medium: undefined }));

/** A record shows that every checkpoint before its own was open, whatever is configured today. */
export function chainOfRecord(delivery: Delivery, prediction?: Prediction): Chain {
  const { actionid, user, status, error } = delivery;
  const last = refusalIn(error) ?? "delivery";
  const route = routeOf(delivery, prediction);
  const passed = CHECKPOINT_ORDER.slice(0, CHECKPOINT_ORDER.indexOf(last))
    .filter((checkpoint) => route?.outcomes[checkpoint] !== undefined)
    .map((checkpoint) => [checkpoint, true]);
  return {
    action: prediction?.rules.actions.find((action) => action.actionid === actionid),
    user,
    outcomes: { ...Object.fromEntries(passed), [last]: status !== "failed" },
    waitsAt: status === "queued" || status === "retrying" ? last : undefined,
  };
}

function transportReason({ status, error, mediaType }: Delivery, who: string): Reason {
  const sending = `by '${mediaType}' to ${who}`;
  if (status === "failed") {
    return {
      code: "delivery_failed",
      message: `Sending ${sending} failed: ${error}`,
      fix: `Repair media type '${mediaType}' or the recipient's address, and use its Test button.`,
    };
  }
  const state = status === "queued" ? "is queued" : `is being retried after: ${error}`;
  return {
    code: "delivery_pending",
    message: `The message ${sending} ${state}`,
    fix: `Ask again shortly; if it stays, check media type '${mediaType}' and the server's alerters.`,
  };
}

function explain(delivery: Delivery, who: string, prediction?: Prediction): Explanation {
  const chain = chainOfRecord(delivery, prediction);
  const refusal = refusalIn(delivery.error);
  if (!refusal) return { reason: transportReason(delivery, who), chain };

  const route = routeOf(delivery, prediction);
  const situation = route && prediction && { ...prediction, route, who };
  const today = situation && obstacleAt(refusal, situation);
  const { cause, fix } = today ?? refusalWords(refusal, who, delivery.mediaType);
  const isCorrected = route?.user.sight === "full" && route.outcomes[refusal] !== false;
  const reason = {
    code: CHECKPOINTS[refusal],
    message: `Zabbix did not send the message because ${cause}.`,
    fix: isCorrected ? CORRECTED : fix,
  };
  return withObstacles({ reason, chain }, situation ? obstaclesBehind(reason.code, situation) : []);
}

/** Failures come first, but missing media last of those: a group often has a member without any. */
function rankOf({ status, error }: Delivery): number {
  if (status !== "failed") return 2;
  return refusalIn(error) === "media" ? 1 : 0;
}

/** Reasons for the deliveries that have not arrived. */
export function explainRecords(deliveries: Delivery[], prediction?: Prediction): Explanation[] {
  const routesByUser = Map.groupBy(prediction?.routes ?? [], ({ user }) => user.userid);
  const explainTo = (delivery: Delivery, who: string): Explanation => {
    const routes = routesByUser.get(delivery.userid) ?? [];
    return explain(delivery, who, prediction && { ...prediction, routes });
  };
  const unsent = deliveries
    .filter(({ status }) => status !== "sent")
    .sort((a, b) => rankOf(a) - rankOf(b));
  const alike = Map.groupBy(unsent, (delivery) => JSON.stringify(explainTo(delivery, "").reason));
  return [...alike.values()].map((shared) => {
    const usernames = unique(shared.map(({ user, userid }) => user ?? `user ${userid}`)).sort();
    const { reason, ...rest } = explainTo(shared[0] as Delivery, abridge(usernames));
    return { ...rest, reason: { ...reason, ...namedUsers(usernames), recorded: true } };
  });
}
