// Joins what Zabbix recorded with what the model reconstructs.
import {
  explainActions,
  explainFindings,
  type Finding,
  findingsOf,
  withFaultBehind,
} from "./diagnosis.ts";
import {
  GATE_ORDER,
  type Gates,
  gatesThatSay,
  type Incident,
  type Reason,
  type Rules,
} from "./model.ts";
import type { Explained } from "./near-misses.ts";
import { type Attempt, explainAttempts, refusalIn, stepsRun } from "./records.ts";
import { actionGates, passes, predict, type Route } from "./routes.ts";
import { mediaTypeName, USE_SUPER_ADMIN } from "./wording.ts";

export type Verdict =
  "delivered" | "partly_delivered" | "failed" | "pending" | "not_sent" | "unknown";

export interface Case {
  /** Null if they could not be read. */
  attempts: Attempt[] | null;
  /** Missing if the configuration could not be read, or the problem is not a trigger's. */
  model?: { incident: Incident; rules: Rules };
  /** The one person asked about. */
  userid?: string;
  /** Whether every attempt that the question is about is visible. */
  seesAttempts: boolean;
  seesRules: boolean;
}

export interface Judgement {
  verdict: Verdict;
  reasons: Reason[];
  /** The gates behind the first reason, or those of a message that arrived if all is well. */
  chain?: Omit<Explained, "reason">;
  /** Whether knowing what has changed since could alter the reasons. */
  hangsOnChanges: boolean;
  matched?: number;
}

const isRouteOf = (attempt: Attempt, { action, user, medium }: Route): boolean =>
  attempt.actionid === action.actionid &&
  attempt.userid === user.userid &&
  attempt.mediatypeid === (medium?.mediatypeid ?? "0");

/** A record shows that every gate before its own was open, whatever the configuration says today. */
function gatesOfRecord(attempt: Attempt, route: Route | undefined): Gates {
  const stop = refusalIn(attempt.error) ?? "delivery";
  const open = GATE_ORDER.slice(0, GATE_ORDER.indexOf(stop)).filter(
    (gate) => route?.gates[gate] !== undefined,
  );
  const outcome = attempt.status === "sent" || (attempt.status === "failed" ? false : null);
  return { ...Object.fromEntries(open.map((gate) => [gate, true])), [stop]: outcome };
}

/** Faults further along the first finding's route, which would stop the message even after its fix. */
function faultsBehind([first]: Finding[]): Finding[] {
  const later =
    first?.standing === "blocked" ? gatesThatSay(false, first.route.gates).slice(1) : [];
  return later.filter((gate) => gate !== "step").map((gate) => ({ ...(first as Finding), gate }));
}

function reconstruct(
  { incident: bare, rules }: NonNullable<Case["model"]>,
  every: Attempt[],
  userid?: string,
) {
  const incident = { ...bare, stepsRun: stepsRun(every) };
  const routes = [...predict(incident, rules)].filter(
    ({ user }) => !userid || user.userid === userid,
  );
  const byUser = Map.groupBy(
    every.filter(({ kind }) => kind === "problem"),
    (attempt) => attempt.userid,
  );
  const isTold = (id: string): boolean =>
    byUser.get(id)?.some(({ status }) => status !== "failed") ?? false;
  // One person may well ask about the SMS that did not come although the email did.
  const untraced = routes.filter(
    (route) =>
      !byUser.get(route.user.userid)?.some((attempt) => isRouteOf(attempt, route)) &&
      (userid !== undefined || !isTold(route.user.userid)),
  );
  const findings = findingsOf(untraced, incident);
  const missedSomeone = findings.some(
    ({ standing, gate, route }) =>
      (standing === "overdue" ||
        standing === "blocked" ||
        (standing === "doubtful" && route.user.sight === "full")) &&
      gate !== "acknowledgement" &&
      route.gates.conditions &&
      !isTold(route.user.userid),
  );
  const concerned = userid ? [userid] : [...byUser.keys()];
  const isLastResort = routes.length === 0 && !concerned.some((id) => byUser.has(id));
  const reach = concerned.some(isTold) ? "aimed" : isLastResort ? "last resort" : "close";
  const explained = [
    ...explainFindings([...findings, ...faultsBehind(findings)], incident, rules),
    ...explainActions(incident, rules, reach, userid).map((one, index) =>
      index === 0 ? withFaultBehind(one, incident, rules, userid) : one,
    ),
  ];
  const matched = rules.actions.filter((action) =>
    passes(actionGates(action, incident, rules)),
  ).length;
  return {
    routes,
    explained,
    missedSomeone,
    matched,
    isWaiting: findings.some(({ standing }) => standing === "waiting"),
  };
}

function blindness({ attempts, model, seesAttempts, seesRules }: Case): Reason {
  const blind = (message: string): Reason => ({
    code: "not_visible",
    message,
    fix: USE_SUPER_ADMIN,
  });
  if (attempts === null)
    return blind("Zabbix's record of messages could not be read, so any may have gone out.");
  if (seesRules)
    return {
      ...blind("Only part of Zabbix's record of messages was read."),
      fix: "See the event's page in Zabbix.",
    };
  if (!seesAttempts)
    return blind(
      "This token cannot see everyone's messages and actions, so some may have gone out that it is not shown.",
    );
  return blind(
    `${model ? "This token cannot see every action" : "The actions and recipients could not be read"}, so the cause may be hidden.`,
  );
}

const NOT_MODELLED: Reason = {
  code: "not_modelled",
  message:
    "Zabbix recorded no message. The reason can be reconstructed only for the problem of a trigger that still exists.",
  fix: "For an internal or service problem, check the actions of that kind; the stock ones are disabled.",
};

export function judge(known: Case): Judgement {
  const { model, userid, seesAttempts, seesRules } = known;
  const attempts = (known.attempts ?? []).filter(
    (attempt) => attempt.kind === "problem" && (!userid || attempt.userid === userid),
  );
  const has = (...statuses: Attempt["status"][]): boolean =>
    attempts.some(({ status }) => statuses.includes(status));
  const modelled = model && reconstruct(model, known.attempts ?? [], userid);
  const routeOf = (attempt: Attempt): Route | undefined =>
    modelled?.routes.find((route) => isRouteOf(attempt, route));
  const traceOf = (attempt: Attempt): Omit<Explained, "reason"> => ({
    action: model?.rules.actions.find(({ actionid }) => actionid === attempt.actionid),
    user: attempt.user,
    gates: gatesOfRecord(attempt, routeOf(attempt)),
  });

  let verdict: Verdict = "not_sent";
  if (has("sent"))
    verdict =
      has("failed", "retrying") || modelled?.missedSomeone ? "partly_delivered" : "delivered";
  else if (has("queued", "retrying")) verdict = "pending";
  else if (!seesAttempts) verdict = "unknown";
  else if (has("failed")) verdict = "failed";
  else if (modelled?.isWaiting) verdict = "pending";

  // The record of missing media does not say which type the operation wanted.
  const withWantedType = (attempt: Attempt): Attempt => {
    const route = attempt.mediaType ? undefined : routeOf(attempt);
    return route && model ? { ...attempt, mediaType: mediaTypeName(route, model.rules) } : attempt;
  };
  const recorded = explainAttempts(attempts.map(withWantedType)).map(({ reason, attempt }) => ({
    reason,
    ...traceOf(attempt),
  }));
  // A message that cannot be seen is not a message that is missing.
  const inferred = (modelled?.explained ?? []).filter(
    ({ reason, action, presumesUnsent }) =>
      (seesAttempts || !presumesUnsent) && (seesRules || (action && reason.code !== "not_visible")),
  );
  const explained = [...recorded, ...inferred];
  const reasons = explained.map(({ reason }) => reason);
  if (!seesAttempts) reasons.splice(recorded.length, 0, blindness(known));
  else if (!seesRules && !has("sent")) reasons.push(blindness(known));
  else if (!model && attempts.length === 0) reasons.push(NOT_MODELLED);

  const sent = attempts.find(({ status }) => status === "sent");
  const first = explained.find(({ reason }) => reason === reasons[0]);
  return {
    verdict,
    reasons,
    chain: verdict === "delivered" && sent && !(userid && first) ? traceOf(sent) : first,
    hangsOnChanges: inferred.some(
      ({ reason, action }) =>
        reason.code === "unexplained" ||
        (reason.due !== undefined &&
          !known.attempts?.some(({ actionid }) => actionid === action?.actionid)),
    ),
    matched: modelled?.matched,
  };
}
