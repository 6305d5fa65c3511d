// Turns routes that told nobody into reasons, the real cause first.

import { abridge, unique } from "../../../core/collections.ts";
import { compareKeys, type SortKey } from "../../../core/paging.ts";
import { MINUTE } from "../../../domain/calendar.ts";
import { ENABLED } from "../../../domain/codes.ts";
import { rfc3339 } from "../../../domain/time.ts";
import {
  type Action,
  type Change,
  GATE_ORDER,
  GATES,
  type Gate,
  gatesThatSay,
  type Incident,
  type Reason,
  type ReasonCode,
  type Rules,
} from "./model.ts";
import { doubtfulConditions, type Explained, nearMisses, type Reach } from "./near-misses.ts";
import { actionGates, passes, predict, type Route, recipientsOf } from "./routes.ts";
import {
  blockWording,
  doubtWording,
  quoted,
  REVEAL_MACRO,
  USE_SUPER_ADMIN,
  type Wording,
  waitWording,
} from "./wording.ts";

/** The escalator works in rounds, and rechecks a paused escalation once a minute. */
const GRACE = 2 * MINUTE;
const MAX_USERS_NAMED = 20;

/** In the order in which they explain a silence. */
const STANDINGS = ["overdue", "blocked", "doubtful", "waiting", "blocked later"] as const;
export type Standing = (typeof STANDINGS)[number];
/** Of one person's routes, only those that come nearest to sending explain anything. */
const NEARNESS: Standing[] = ["overdue", "waiting", "doubtful", "blocked", "blocked later"];

export interface Finding {
  route: Route;
  standing: Standing;
  gate?: Gate;
  /** When a message is still expected. */
  due?: number;
}

export function findingOf(
  route: Route,
  { now, clock, resolved = now, hypothetical }: Incident,
): Finding {
  const { step, gates, firstTry } = route;
  const isPast = ({ number, at }: Route["step"]): boolean =>
    at <= Math.min(now, resolved) || (number === 1 && at === clock);
  const [shut] = gatesThatSay(false, gates);
  if (shut)
    return {
      route,
      gate: shut,
      standing: isPast(step) || shut === "suppression" ? "blocked" : "blocked later",
    };
  const isWaiting = step.at > now || (hypothetical && step.hold?.certain);
  const [doubt] = gatesThatSay(null, gates);
  if (doubt && !isWaiting) return { route, gate: doubt, standing: "doubtful" };
  if (!isWaiting && (hypothetical || step.at <= now - GRACE)) return { route, standing: "overdue" };
  const [missed] = firstTry && isPast(firstTry.step) ? gatesThatSay(false, firstTry.gates) : [];
  if (!firstTry || !missed) return { route, standing: "waiting", due: step.at };
  const firstRoute = { ...route, step: firstTry.step, gates: { ...gates, ...firstTry.gates } };
  return { route: firstRoute, gate: missed, standing: "waiting", due: doubt ? undefined : step.at };
}

/** Each person's nearest routes, the real cause first. */
export function findingsOf(routes: Route[], incident: Incident): Finding[] {
  const rank = ({ standing, gate, due = 0, route }: Finding): SortKey => [
    STANDINGS.indexOf(standing),
    due,
    gatesThatSay(false, route.gates).length,
    gate ? -GATE_ORDER.indexOf(gate) : 0,
  ];
  const byUser = Map.groupBy(
    routes.map((route) => findingOf(route, incident)),
    ({ route }) => route.user.userid,
  );
  return [...byUser.values()]
    .flatMap((own) => {
      const nearest = NEARNESS.find((standing) =>
        own.some((finding) => finding.standing === standing),
      );
      // A step that is merely waiting does not excuse an earlier one that was blocked.
      return own.filter(
        ({ standing }) => standing === nearest || (nearest === "waiting" && standing === "blocked"),
      );
    })
    .map((finding) => ({ finding, key: rank(finding) }))
    .sort((a, b) => compareKeys(a.key, b.key))
    .map(({ finding }) => finding);
}

/** The latest change since the problem began that could have decided a route differently. */
function changeOn({ action, user, medium }: Route, { changes = [] }: Incident): Change | undefined {
  const ids: Partial<Record<Change["kind"], (string | undefined)[]>> = {
    action: [action.actionid],
    user: [user.userid],
    "user group": user.groups.map(({ usrgrpid }) => usrgrpid),
    "media type": [medium?.mediatypeid],
  };
  return (
    changes.find(({ kind, id }) => ids[kind]?.includes(id)) ??
    changes.find(
      ({ kind, verb }) =>
        kind === "maintenance" && verb !== "created" && action.pause_suppressed === "1",
    )
  );
}

const describeChange = ({ kind, name, verb, clock }: Change): string =>
  `${kind} '${name}' was ${verb} at ${rfc3339(clock)}, after the problem began`;

/** Zabbix tries an action's conditions once, so one that has changed since may have no escalation to wait for. */
function changedSince(
  { route: { action }, standing }: Finding,
  { changes, stepsRun }: Incident,
): Change | undefined {
  if (standing !== "waiting" || stepsRun?.has(action.actionid)) return undefined;
  return changes?.find(({ kind, id }) => kind === "action" && id === action.actionid);
}

function wordsFor(
  { route, standing, gate }: Finding,
  who: string,
  incident: Incident,
  rules: Rules,
): [ReasonCode, ...Wording] {
  const change = standing === "overdue" && changeOn(route, incident);
  if (change)
    return [
      "configuration_changed",
      `only by today's configuration, which would notify ${who}: ${describeChange(change)}`,
      "Nothing, if that change was the fix. Zabbix does not go back for problems that began earlier.",
    ];
  if (standing === "overdue")
    return [
      "unexplained",
      `Zabbix recorded no message to ${who}, although today's configuration would send one`,
      "Look for a change since then, a deleted maintenance, or a stalled escalator in the server's log.",
    ];
  const { hold } = route.step;
  if (gate === "step" && standing === "doubtful")
    return [
      "escalation_pending",
      `a secret macro hides when step ${route.step.number} is due`,
      REVEAL_MACRO,
    ];
  if (!gate)
    return [
      hold?.certain ? GATES[hold.gate] : "escalation_pending",
      ...waitWording(route, who, incident),
    ];
  if (standing !== "doubtful")
    return [GATES[gate], ...blockWording(gate, route, who, incident, rules)];
  const doubt = doubtWording(gate, route, who, incident, rules);
  if (doubt) return [GATES[gate], ...doubt];
  return [
    "not_visible",
    `this token cannot see enough of the groups and media of ${who} to follow it`,
    USE_SUPER_ADMIN,
  ];
}

export const namedUsers = (usernames: string[]): { users: string[]; user_count?: number } => ({
  users: usernames.slice(0, MAX_USERS_NAMED),
  user_count: usernames.length > MAX_USERS_NAMED ? usernames.length : undefined,
});

export function matched(actionNames: string[], hypothetical?: boolean): string {
  const isOne = new Set(actionNames).size === 1;
  return `${isOne ? "Action" : "Actions"} ${quoted(actionNames)} ${hypothetical ? (isOne ? "matches" : "match") : "matched"}`;
}

/** One reason for each cause, however many actions and people share it. */
export function explainFindings(
  findings: Finding[],
  incident: Incident,
  rules: Rules,
): Explained[] {
  const causes = Map.groupBy(findings, (finding) =>
    finding.gate === "conditions"
      ? finding.route.action.actionid
      : wordsFor(finding, "", incident, rules).join(),
  );
  return [...causes.values()].map((shared) => {
    const first = shared[0] as Finding;
    const { action, gates, user, step } = first.route;
    const usernames = unique(shared.map(({ route }) => route.user.username)).sort();
    const [code, cause, fix] = wordsFor(first, abridge(usernames), incident, rules);
    const lead = matched(
      shared.map(({ route }) => route.action.name),
      incident.hypothetical,
    );
    const due =
      Number.isFinite(first.due) && !incident.hypothetical
        ? rfc3339(first.due as number)
        : undefined;
    const change = changedSince(first, incident);
    const isWaiting = first.standing === "waiting";
    // Where a hold has no end, the gates after it are unknown, but the hold is not in doubt.
    const isUnsure =
      isWaiting &&
      (change !== undefined || (step.hold ? gates.conditions : passes(gates)) === null);
    const sentences = [
      `${lead}, but ${cause}.`,
      first.gate &&
        isWaiting &&
        (due ? `A repeat is due at ${due}.` : "A later repeat may get through."),
      isWaiting && gates.conditions === null && "Whether its conditions held is not certain.",
      change && `It may never come: ${describeChange(change)}.`,
    ];
    const reason: Reason = {
      code,
      message: sentences.filter(Boolean).join(" "),
      fix,
      ...(first.gate === "conditions" && {
        code: GATES.conditions,
        ...doubtfulConditions(action, incident, rules),
      }),
      ...namedUsers(usernames),
      due,
      uncertain: first.standing === "doubtful" || isUnsure || undefined,
    };
    const presumesUnsent = !first.gate && step.at <= incident.now;
    return { reason, gates, action, user: user.username, presumesUnsent };
  });
}

/** Enabling an action is no fix if its message would then stop further on, as that of the stock action does. */
export function withFaultBehind(
  explained: Explained,
  incident: Incident,
  rules: Rules,
  userid?: string,
): Explained {
  const { action, gates, reason } = explained;
  if (!action || gates.action !== false || !gates.conditions) return explained;
  if (!userid && !recipientsOf(action, rules.members).every((id) => rules.users.has(id)))
    return explained;
  const routes = predict(incident, { ...rules, actions: [{ ...action, status: ENABLED }] });
  const findings = findingsOf([...routes], incident);
  const [first] = findings;
  const isShut = ({ gate, standing }: Finding): boolean =>
    standing === "blocked" && GATE_ORDER.indexOf(gate as Gate) >= GATE_ORDER.indexOf("user");
  if (!first || !findings.every(isShut)) return explained;
  const [, cause, fix] = wordsFor(first, first.route.user.username, incident, rules);
  return {
    ...explained,
    reason: { ...reason, fix: `${reason.fix} That is not enough, since ${cause}. ${fix}` },
  };
}

const sendsMessages = ({ action }: { action: Action }): boolean =>
  action.operations.some(({ opmessage }) => opmessage);

/** Reasons that lie in the actions rather than their recipients. With `userid`, only that person's actions count. */
export function explainActions(
  incident: Incident,
  rules: Rules,
  reach: Reach,
  userid?: string,
): Explained[] {
  if (incident.closedByCorrelation) {
    const message =
      "A global correlation rule closed this problem as it began, and no action runs for such a problem.";
    const fix = "Review the rules under Event correlation that close the new event.";
    return [{ reason: { code: GATES.correlation, message, fix }, gates: { correlation: false } }];
  }
  const judged = rules.actions.map((action) => ({
    action,
    gates: actionGates(action, incident, rules),
  }));
  const addresses = ({ action }: (typeof judged)[number]): boolean => {
    const recipients = recipientsOf(action, rules.members);
    return userid ? recipients.includes(userid) : recipients.length > 0;
  };
  const silent = judged.filter((entry) => passes(entry.gates) && !addresses(entry));
  const stopped = judged.filter(
    (entry) => passes(entry.gates) === false && (userid ? addresses(entry) : sendsMessages(entry)),
  );
  const hasOwnReason = reach === "last resort" && (silent.length > 0 || userid !== undefined);
  const close = nearMisses(
    stopped,
    !hasOwnReason ? reach : silent.length > 0 ? "close" : "personal",
    incident,
    rules,
  );
  if (!hasOwnReason) return close;

  const lead =
    silent.length > 0 &&
    matched(
      silent.map(({ action }) => action.name),
      incident.hypothetical,
    );
  const gates = { ...silent[0]?.gates, recipients: false };
  if (!userid) {
    const message = `${lead}, but no operation addresses anyone: they run commands, or their user groups are empty.`;
    const fix = "Add a 'Send message' operation, or add users to its user groups.";
    const own = {
      reason: { code: GATES.recipients, message, fix },
      gates,
      action: silent[0]?.action,
    };
    // An action that only runs commands was never meant to tell anyone.
    return silent.some(sendsMessages) ? [own, ...close] : [...close, own];
  }
  if (!lead && close.length > 0) return close;
  const who = rules.users.get(userid)?.username;
  const reason: Reason = {
    code: "not_a_recipient",
    message: lead
      ? `${lead}, but no operation addresses ${who}.`
      : `No action that addresses ${who} matched.`,
    fix: `Add ${who}, or one of their user groups, to an operation of an action that matches.`,
  };
  return [...close, { reason, gates, action: silent[0]?.action }];
}
