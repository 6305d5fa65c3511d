import { plural, unique } from "../../core/collections.ts";
import { rfc3339 } from "../../domain/time.ts";
import type { Identity } from "../../zabbix/client/session.ts";
import type { Context } from "../../zabbix/context.ts";
import { describeEvent, type EventRow, findEvent, isOfTrigger } from "../../zabbix/events.ts";
import { CHECKPOINT_ORDER, type Checkpoint } from "./model/checkpoints.ts";
import type { Delivery } from "./model/records.ts";
import { readModel } from "./queries/firing.ts";
import { MAX_ALERTS, readAlerts, readDeliveries, readLaterChanges } from "./queries/records.ts";
import { type Outline, readOutline } from "./queries/rules.ts";
import { findUser } from "./queries/users.ts";
import { type Chain, namedUsers, type Reason } from "./reasons/reason.ts";
import { type Evidence, type Judgement, judge, type Verdict } from "./reasons/verdict.ts";

const MAX_REASONS = 6;
const MAX_DELIVERIES = 10;
/** Stands for a person whom the token cannot see, and so matches no delivery and no recipient. */
const HIDDEN_USER = "hidden";
const RECONSTRUCTED =
  "Zabbix does not record why it stays silent: this is a reconstruction from today's configuration.";

export type CheckpointState = "yes" | "no" | "unknown" | "waiting";

export interface DeliveryRow extends Pick<Delivery, "status" | "user" | "error"> {
  time: string;
  /** Left out for the problem's own message. */
  kind?: Delivery["kind"];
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
  chain?: { action?: string; user?: string; gates: Partial<Record<Checkpoint, CheckpointState>> };
  delivery_attempts: DeliveryRow[] | null;
  actions?: { total: number; matched: number };
  basis?: string;
}

interface Input {
  event: string;
  user?: string;
}

function deliveryRow(repeats: Delivery[], outline: Outline | null): DeliveryRow {
  const { clock, status, kind, user, mediaType, actionid, step, error, retries } =
    repeats[0] as Delivery;
  const action = outline?.actions.find((one) => one.actionid === actionid);
  return {
    time: rfc3339(clock),
    status,
    kind: kind === "problem" ? undefined : kind,
    user,
    media_type: mediaType,
    action: action?.name ?? `action ${actionid}`,
    step: kind === "problem" ? step : undefined,
    error,
    retries: (mediaType && retries) || undefined,
    count: repeats.length > 1 ? repeats.length : undefined,
  };
}

/** The problem's own messages come first, and failures first among those. */
function deliveryRows(
  context: Context,
  deliveries: Delivery[],
  outline: Outline | null,
): DeliveryRow[] {
  const rank = ({ kind, status }: Delivery): number =>
    (kind === "problem" ? 0 : 2) + Number(status === "sent");
  const repeats = Map.groupBy(
    deliveries.toSorted((a, b) => rank(a) - rank(b)),
    ({ kind, status, actionid, userid, mediatypeid, error }) =>
      [kind, status, actionid, userid, mediatypeid, error].join(),
  );
  if (repeats.size > MAX_DELIVERIES) {
    const showing = `Showing ${MAX_DELIVERIES} of ${repeats.size} delivery attempts`;
    context.warn(`${showing}, failures first; name a user to see theirs.`);
  }
  return [...repeats.values()].slice(0, MAX_DELIVERIES).map((same) => deliveryRow(same, outline));
}

function chainRow({ action, user, outcomes, waitsAt }: Chain): Answer["chain"] {
  const stateOf = (checkpoint: Checkpoint): CheckpointState => {
    if (outcomes[checkpoint] === null) return "unknown";
    if (!outcomes[checkpoint]) return "no";
    return checkpoint === waitsAt ? "waiting" : "yes";
  };
  const applying = CHECKPOINT_ORDER.filter((checkpoint) => outcomes[checkpoint] !== undefined);
  const states = applying.map((checkpoint) => [checkpoint, stateOf(checkpoint)]);
  return { action: action?.name || undefined, user, gates: Object.fromEntries(states) };
}

function sightOf(
  viewer: Identity | undefined,
  { deliveries, model, userid }: Pick<Evidence, "deliveries" | "model" | "userid">,
  needsModel: boolean,
): Pick<Evidence, "seesDeliveries" | "seesRules"> {
  const seesAll = viewer?.role === "super_admin";
  const isOwnCase = userid !== undefined && userid === viewer?.userid;
  const isWhole = deliveries !== null && deliveries.length < MAX_ALERTS;
  return {
    seesDeliveries: isWhole && (seesAll || isOwnCase),
    seesRules: seesAll && (model !== undefined || !needsModel),
  };
}

/** Two round trips: the event with the outline of the rules, then its hosts and its recipients. */
async function gatherEvidence(input: Input, context: Context) {
  const { zabbix } = context;
  const [event, outline, alerts, user] = await Promise.all([
    findEvent(context, input.event),
    context.optional("the alerting configuration", readOutline(context)),
    readAlerts(zabbix, { eventids: [input.event] }).catch(() => undefined),
    input.user === undefined ? undefined : findUser(zabbix, input.user),
  ]);
  // The id may have proved to be a recovery's, or not a trigger's.
  const ownAlerts = isOfTrigger(event) && event.eventid === input.event ? alerts : undefined;
  // A deleted trigger leaves its events behind, without hosts.
  const canModel = isOfTrigger(event) && event.hosts.length > 0;
  const userid = input.user === undefined ? undefined : (user?.userid ?? HIDDEN_USER);
  const recorded = unique((ownAlerts ?? []).map(({ actionid }) => actionid));
  const modelling =
    outline && canModel && userid !== HIDDEN_USER
      ? readModel(context, event, outline, { userid, recorded })
      : undefined;
  const [described, deliveries, model, identity] = await Promise.all([
    describeEvent(context, event),
    context.optional("the recorded messages", readDeliveries(context, event, ownAlerts)),
    modelling && context.optional("the recipients and the trigger", modelling),
    zabbix.identity(),
  ]);

  const known = { deliveries, model: model ?? undefined, userid };
  const evidence = { ...known, ...sightOf(identity, known, canModel) };
  return { evidence, event: described, outline, username: user?.username ?? input.user };
}

/** The audit log is read only if it could change the answer. It adds detail, and may be denied. */
async function judgeWithAuditLog({ zabbix }: Context, evidence: Evidence): Promise<Judgement> {
  const { model, seesRules } = evidence;
  const judgement = judge(evidence);
  if (!judgement.hangsOnChanges || !seesRules || !model) return judgement;
  const changes = await readLaterChanges(zabbix, model.firing.clock).catch(() => undefined);
  return judge({ ...evidence, model: { ...model, firing: { ...model.firing, changes } } });
}

const isReconstructed = ({ recorded, code }: Reason): boolean =>
  !recorded && code !== "not_visible" && code !== "not_modelled";

export async function answerWhy(input: Input, context: Context): Promise<Answer> {
  const { evidence, event, outline, username } = await gatherEvidence(input, context);
  const { verdict, reasons, chain, matched } = await judgeWithAuditLog(context, evidence);
  if (reasons.some(({ code }) => code === "not_visible"))
    context.incomplete("Only part of the alerting could be seen.");
  if (reasons.length > MAX_REASONS)
    context.warn(`Left out: ${plural(reasons.length - MAX_REASONS, "lesser reason")}.`);

  const { deliveries, userid, model, seesDeliveries, seesRules } = evidence;
  const own = (deliveries ?? []).filter((delivery) => !userid || delivery.userid === userid);
  const arrived = own.filter(({ kind, status }) => kind === "problem" && status === "sent");
  const told = unique(arrived.flatMap(({ user }) => user ?? [])).sort();
  const total = seesRules ? model?.rules.actions.length : undefined;
  return {
    event,
    user: username,
    verdict,
    notified: told.length > 0 ? namedUsers(told) : undefined,
    reasons: reasons.slice(0, MAX_REASONS),
    chain: chain && chainRow(chain),
    delivery_attempts:
      seesDeliveries || own.length > 0 ? deliveryRows(context, own, outline) : null,
    actions: total === undefined ? undefined : { total, matched: matched ?? 0 },
    basis: reasons.some(isReconstructed) ? RECONSTRUCTED : undefined,
  };
}
