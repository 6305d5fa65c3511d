// Joins what Zabbix recorded with what the model reconstructs.
import { passes } from "../model/checkpoints.ts";
import type { Firing } from "../model/firing.ts";
import { type Delivery, stepsRun } from "../model/records.ts";
import { actionOutcomes, predict } from "../model/routes.ts";
import type { Rules } from "../model/rules.ts";
import { type Finding, findingsOf } from "./findings.ts";
import type { SearchDepth } from "./near-misses.ts";
import { explainActions } from "./of-actions.ts";
import { chainOfRecord, explainRecords, isRouteOf, type Prediction } from "./of-records.ts";
import { explainFindings } from "./of-routes.ts";
import { type Chain, type Explanation, type Reason, reasonsBehind } from "./reason.ts";
import { USE_SUPER_ADMIN } from "./wording.ts";

export type Verdict =
  "delivered" | "partly_delivered" | "failed" | "pending" | "not_sent" | "unknown";

export interface Evidence {
  /** Null if they could not be read. */
  deliveries: Delivery[] | null;
  /** Missing if the configuration could not be read, or the problem is not a trigger's. */
  model?: { firing: Firing; rules: Rules };
  /** The one person asked about. */
  userid?: string;
  /** Whether every delivery that the question is about is visible. */
  seesDeliveries: boolean;
  seesRules: boolean;
}

export interface Judgement {
  verdict: Verdict;
  reasons: Reason[];
  /** That of the first reason, or of a message that arrived if all is well. */
  chain?: Chain;
  /** Whether knowing what has changed since could alter the reasons. */
  hangsOnChanges: boolean;
  /** How many actions matched. */
  matched?: number;
}

interface Reconstruction extends Prediction {
  explanations: Explanation[];
  /** Someone who was due a message got none. */
  missedSomeone: boolean;
  isWaiting: boolean;
}

/** A step that is only for problems which nobody has taken on misses nobody once someone has. */
function wasDue({ standing, checkpoint, route }: Finding): boolean {
  if (checkpoint === "acknowledgement" || !route.outcomes.conditions) return false;
  if (standing === "doubtful") return route.user.sight === "full";
  return standing === "overdue" || standing === "blocked";
}

/** Explains each route for which Zabbix has no record. `sent` are the problem's own messages. */
function reconstruct(
  model: NonNullable<Evidence["model"]>,
  sent: Delivery[],
  userid?: string,
): Reconstruction {
  const { rules } = model;
  const firing = { ...model.firing, stepsRun: stepsRun(sent) };
  const routes = [...predict(firing, rules)].filter(
    ({ user }) => !userid || user.userid === userid,
  );
  const byUser = Map.groupBy(sent, (delivery) => delivery.userid);
  const isTold = (id: string): boolean =>
    byUser.get(id)?.some(({ status }) => status !== "failed") ?? false;
  const unrecorded = routes
    .filter((route) => !byUser.get(route.user.userid)?.some((one) => isRouteOf(one, route)))
    // One person may well ask about the SMS that did not come although the email did.
    .filter(({ user }) => userid !== undefined || !isTold(user.userid));
  const findings = findingsOf(unrecorded, firing);

  const concerned = userid ? [userid] : [...byUser.keys()];
  let depth: SearchDepth = "close";
  if (concerned.some(isTold)) depth = "aimed";
  else if (routes.length === 0 && !concerned.some((id) => byUser.has(id))) depth = "last resort";
  return {
    firing,
    rules,
    routes,
    explanations: [
      ...explainFindings(findings, firing, rules),
      ...explainActions({ firing, rules, userid }, depth),
    ],
    missedSomeone: findings.some((one) => wasDue(one) && !isTold(one.route.user.userid)),
    isWaiting: findings.some(({ standing }) => standing === "waiting"),
  };
}

function verdictOf(own: Delivery[], evidence: Evidence, reconstruction?: Reconstruction): Verdict {
  const has = (...statuses: Delivery["status"][]): boolean =>
    own.some(({ status }) => statuses.includes(status));
  if (has("sent")) {
    const isPartial = has("failed", "retrying") || reconstruction?.missedSomeone;
    return isPartial ? "partly_delivered" : "delivered";
  }
  if (has("queued", "retrying")) return "pending";
  if (!evidence.seesDeliveries) return "unknown";
  if (has("failed")) return "failed";
  return reconstruction?.isWaiting ? "pending" : "not_sent";
}

/** Says which part of the evidence could not be seen. */
function notVisible({ deliveries, model, seesDeliveries, seesRules }: Evidence): Reason {
  const reason = (message: string, fix = USE_SUPER_ADMIN): Reason => ({
    code: "not_visible",
    message,
    fix,
  });
  if (deliveries === null)
    return reason("Zabbix's record of messages could not be read, so any may have gone out.");
  if (seesRules) {
    const message = "Only part of Zabbix's record of messages was read.";
    return reason(message, "See the event's page in Zabbix.");
  }
  if (!seesDeliveries) {
    return reason(
      "This token cannot see everyone's messages and actions, so some may have gone out that it is not shown.",
    );
  }
  if (model) return reason("This token cannot see every action, so the cause may be hidden.");
  return reason("The actions and recipients could not be read, so the cause may be hidden.");
}

const NOT_MODELLED: Reason = {
  code: "not_modelled",
  message:
    "Zabbix recorded no message. The reason can be reconstructed only for the problem of a trigger that still exists.",
  fix: "For an internal or service problem, check the actions of that kind; the stock ones are disabled.",
};

/** A message or an action that cannot be seen is not one that is missing. */
function isSupported({ reason, chain, presumesUnsent }: Explanation, evidence: Evidence): boolean {
  if (presumesUnsent && !evidence.seesDeliveries) return false;
  return evidence.seesRules || (chain.action !== undefined && reason.code !== "not_visible");
}

/** Facts come first, then what could not be seen, then the reconstruction. */
function orderedReasons(
  recorded: Explanation[],
  inferred: Explanation[],
  own: Delivery[],
  evidence: Evidence,
): Reason[] {
  const first = recorded[0] ?? inferred[0];
  const reasonsOf = (explanations: Explanation[]): Reason[] =>
    explanations.flatMap((one) => [one.reason, ...(one === first ? reasonsBehind(one) : [])]);
  if (!evidence.seesDeliveries)
    return [...reasonsOf(recorded), notVisible(evidence), ...reasonsOf(inferred)];
  const reasons = reasonsOf([...recorded, ...inferred]);
  if (!evidence.seesRules && !own.some(({ status }) => status === "sent"))
    return [...reasons, notVisible(evidence)];
  return evidence.model || own.length > 0 ? reasons : [NOT_MODELLED];
}

export function judge(evidence: Evidence): Judgement {
  const { model, userid } = evidence;
  const messages = (evidence.deliveries ?? []).filter(({ kind }) => kind === "problem");
  const own = messages.filter((delivery) => !userid || delivery.userid === userid);
  const reconstruction = model && reconstruct(model, messages, userid);
  const recorded = explainRecords(own, reconstruction);
  const inferred = reconstruction?.explanations.filter((one) => isSupported(one, evidence)) ?? [];
  const verdict = verdictOf(own, evidence, reconstruction);
  const reasons = orderedReasons(recorded, inferred, own, evidence);

  const first = [...recorded, ...inferred].find(({ reason }) => reason === reasons[0]);
  const arrived = own.find(({ status }) => status === "sent");
  const showsArrival = arrived && verdict === "delivered" && !(userid && first);
  const hasStarted = ({ action }: Chain): boolean =>
    messages.some(({ actionid }) => actionid === action?.actionid);
  return {
    verdict,
    reasons,
    chain: showsArrival ? chainOfRecord(arrived, reconstruction) : first?.chain,
    hangsOnChanges: inferred.some(
      ({ reason, chain }) => reason.code === "unexplained" || (reason.due && !hasStarted(chain)),
    ),
    matched: reconstruction?.rules.actions.filter((action) =>
      passes(actionOutcomes(action, reconstruction.firing, reconstruction.rules)),
    ).length,
  };
}
