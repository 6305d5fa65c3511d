import { plural, unique } from "../../core/collections.ts";
import { rfc3339 } from "../../domain/time.ts";
import type { Context } from "../../zabbix/context.ts";
import { describeEvent, type EventRow, findEvent, type ProblemEvent } from "../../zabbix/events.ts";
import { namedUsers } from "./model/diagnosis.ts";
import { GATE_ORDER, GATES, type Gate, type Reason } from "./model/model.ts";
import type { Attempt } from "./model/records.ts";
import { type Judgement, judge, type Verdict } from "./model/verdict.ts";
import { readModel } from "./queries/incident.ts";
import {
  type AlertRow,
  attemptsOf,
  findUser,
  MAX_ALERTS,
  readAlerts,
  readChanges,
} from "./queries/records.ts";
import { type Outline, readOutline } from "./queries/rules.ts";

const MAX_REASONS = 6;
const MAX_ATTEMPTS = 10;

export type GateState = "yes" | "no" | "unknown" | "waiting";

interface AttemptRow extends Pick<Attempt, "status" | "user" | "error"> {
  time: string;
  /** Left out for the problem's own message. */
  kind?: Attempt["kind"];
  media_type?: string;
  action: string;
  step?: number;
  retries?: number;
  /** Set when later steps repeated it. */
  count?: number;
}

export interface Answer {
  event: EventRow;
  user?: string;
  verdict: Verdict;
  notified?: { users: string[]; user_count?: number };
  reasons: Reason[];
  chain?: { action?: string; user?: string; gates: Partial<Record<Gate, GateState>> };
  delivery_attempts: AttemptRow[] | null;
  actions?: { total: number; matched: number };
  basis?: string;
}

function attemptRows(context: Context, attempts: Attempt[], outline: Outline | null): AttemptRow[] {
  const rank = ({ kind, status }: Attempt): number =>
    (kind === "problem" ? 0 : 2) + Number(status === "sent");
  const repeats = Map.groupBy(
    attempts.toSorted((a, b) => rank(a) - rank(b)),
    ({ kind, status, actionid, userid, mediatypeid, error }) =>
      [kind, status, actionid, userid, mediatypeid, error].join(),
  );
  if (repeats.size > MAX_ATTEMPTS)
    context.warn(
      `Showing ${MAX_ATTEMPTS} of ${repeats.size} delivery attempts, failures first; name a user to see theirs.`,
    );
  return [...repeats.values()].slice(0, MAX_ATTEMPTS).map((same) => {
    const { clock, status, kind, user, mediaType, actionid, step, error, retries } =
      same[0] as Attempt;
    return {
      time: rfc3339(clock),
      status,
      kind: kind === "problem" ? undefined : kind,
      user,
      media_type: mediaType,
      action:
        outline?.actions.find((action) => action.actionid === actionid)?.name ??
        `action ${actionid}`,
      step: kind === "problem" ? step : undefined,
      error,
      retries: (mediaType && retries) || undefined,
      count: same.length > 1 ? same.length : undefined,
    };
  });
}

function chainOf({ chain, reasons: [first] }: Judgement): Answer["chain"] {
  if (!chain) return undefined;
  const isAwaited = (gate: Gate): boolean =>
    first?.code === GATES[gate] || first?.code === (gate === "step" && "escalation_pending");
  const stateOf = (gate: Gate): GateState => {
    const truth = chain.gates[gate];
    if (truth === null) return gate === "delivery" ? "waiting" : "unknown";
    return !truth ? "no" : isAwaited(gate) ? "waiting" : "yes";
  };
  const gates = GATE_ORDER.filter((gate) => chain.gates[gate] !== undefined).map((gate) => [
    gate,
    stateOf(gate),
  ]);
  return { action: chain.action?.name, user: chain.user, gates: Object.fromEntries(gates) };
}

/** `early` were read before the event was known, and serve if it proved to be a trigger's problem. */
async function readAttempts(
  context: Context,
  event: ProblemEvent,
  early: AlertRow[] | undefined,
): Promise<Attempt[]> {
  const kind = { eventsource: Number(event.source), eventobject: Number(event.object) };
  const read = (eventid: string): Promise<AlertRow[]> =>
    readAlerts(context.zabbix, { ...kind, eventids: [eventid] });
  const [ofProblem, ofRecovery] = await Promise.all([
    early ?? read(event.eventid),
    event.r_eventid === "0" ? [] : read(event.r_eventid),
  ]);
  if (ofProblem.length === MAX_ALERTS)
    context.incomplete(`Only the first ${MAX_ALERTS} recorded attempts were read.`);
  return attemptsOf(context, [...ofProblem, ...ofRecovery], event.eventid, kind);
}

export async function answerWhy(
  input: { event: string; user?: string },
  context: Context,
): Promise<Answer> {
  const { zabbix } = context;
  const [event, outline, early, user] = await Promise.all([
    findEvent(context, input.event),
    context.optional("the alerting configuration", readOutline(context)),
    readAlerts(zabbix, { eventids: [input.event] }).catch(() => undefined),
    input.user === undefined ? undefined : findUser(zabbix, input.user),
  ]);
  const identity = await zabbix.identity();
  const isTriggers = event.source === "0";
  // A deleted trigger leaves its events behind, without hosts.
  const canModel = isTriggers && event.hosts.length > 0;
  const guessed = isTriggers && event.eventid === input.event ? early : undefined;
  // A person whom the token cannot see matches no attempt and no recipient.
  const userid = input.user === undefined ? undefined : (user?.userid ?? "hidden");
  const recorded = unique((guessed ?? []).map(({ actionid }) => actionid));
  const [described, attempts, model] = await Promise.all([
    describeEvent(context, event),
    context.optional("the recorded messages", readAttempts(context, event, guessed)),
    outline && canModel && userid !== "hidden"
      ? context.optional(
          "the recipients and the trigger",
          readModel(context, event, outline, { userid, recorded }),
        )
      : undefined,
  ]);

  const seesAll = identity?.role === "super_admin";
  const isWhole = attempts !== null && attempts.length < MAX_ALERTS;
  const seesAttempts =
    isWhole && (seesAll || (userid !== undefined && userid === identity?.userid));
  const seesRules = seesAll && (Boolean(model) || !canModel);
  const known = { attempts, model: model ?? undefined, userid, seesAttempts, seesRules };
  let judgement = judge(known);
  if (judgement.hangsOnChanges && seesAll && model) {
    // The log only adds detail, and a role may deny it.
    const changes = await readChanges(zabbix, model.incident.clock).catch(() => undefined);
    judgement = judge({ ...known, model: { ...model, incident: { ...model.incident, changes } } });
  }
  const { verdict, reasons, matched } = judgement;
  if (reasons.some(({ code }) => code === "not_visible"))
    context.incomplete("Only part of the alerting could be seen.");
  if (reasons.length > MAX_REASONS)
    context.warn(`Left out: ${plural(reasons.length - MAX_REASONS, "lesser reason")}.`);

  const own = attempts?.filter((attempt) => !userid || attempt.userid === userid);
  const told = unique(
    (own ?? []).flatMap(
      ({ kind, status, user }) => (kind === "problem" && status === "sent" && user) || [],
    ),
  );
  return {
    event: described,
    user: user?.username ?? input.user,
    verdict,
    notified: told.length > 0 ? namedUsers(told.sort()) : undefined,
    reasons: reasons.slice(0, MAX_REASONS),
    chain: chainOf(judgement),
    delivery_attempts:
      own && (seesAttempts || own.length > 0) ? attemptRows(context, own, outline) : null,
    actions:
      seesRules && model && matched !== undefined
        ? { total: model.rules.actions.length, matched }
        : undefined,
    basis: reasons.some(
      ({ recorded, code }) => !recorded && code !== "not_visible" && code !== "not_modelled",
    )
      ? "Zabbix does not record why it stays silent: this is a reconstruction from today's configuration."
      : undefined,
  };
}
