// Every change passes through here: plan, policy, preconditions, claim, send, outcome.
import type { WriteScope } from "../config/config-file.ts";
import type { Profile } from "../config/profile.ts";
import { abridge } from "../core/collections.ts";
import { Failure, messageOf } from "../core/errors.ts";
import { MINUTE } from "../domain/calendar.ts";
import type { Draft, Step } from "../domain/change.ts";
import { maskCalls, maskEchoes } from "../domain/masking/fields.ts";
import { cleanDeep, cleanText } from "../domain/untrusted.ts";
import type { Session } from "../zabbix/client/session.ts";
import type { Context } from "../zabbix/context.ts";
import { brokenPreconditions } from "../zabbix/probes.ts";
import { type Assessment, assess } from "./assess.ts";
import { interrupted, notApplied, stale } from "./failures.ts";
import { refuseMask } from "./methods.ts";
import { describeNeed, type Outcome, type Pending, type Plan, recordedNeed } from "./plan.ts";
import {
  type Consent,
  limitsOf,
  requireConsent,
  requireOpen,
  requireRole,
  requireSameZabbix,
  requireScope,
  type Verdict,
  writesOff,
} from "./policy.ts";
import { needOf, needOfUndo } from "./rule.ts";
import { send } from "./send.ts";
import { describe, shownCalls, withStorableUndo } from "./storable.ts";
import type { Store } from "./store.ts";
import { draftUndo } from "./undo.ts";

const PLAN_LIFE_SECONDS = 15 * MINUTE;

export interface GateParts {
  session: Session;
  /** The profile that the session was opened for. */
  connected: Profile;
  /** Reads the settings again. */
  profile(): Profile;
  store: Store;
  /** Ends a change before it is sent, or before its next step. */
  stop: AbortSignal;
  localUser?: string;
}

/** A draft that has been judged, and is ready to be stored. */
export interface Judged {
  draft: Draft;
  assessment: Assessment;
  verdict: Verdict;
}

function stepsOf({ steps, calls = [], description, undo }: Plan): Step[] {
  if (calls.length === 0) return [];
  return steps ?? [{ summary: description.summary, size: calls.length, undo }];
}

export class Gate {
  readonly #parts: GateParts;

  constructor(parts: GateParts) {
    this.#parts = parts;
  }

  /** Refuses early, before Zabbix is asked anything, what could not even be planned. */
  admit(scope: WriteScope | undefined, { direct }: { direct: boolean }): void {
    const profile = this.#parts.profile();
    if (direct && !profile.allowWrite && profile.scopes.length === 0) {
      throw new Failure("WRITE_DISABLED", writesOff(profile), {
        suggestion:
          "a person can turn allow_write on, or name scopes in a profile so that plans can be made and approved",
      });
    }
    if (scope) requireScope(profile, scope);
  }

  /** The change that would reverse an applied plan. */
  async draftUndo(context: Context, planId: string): Promise<Draft> {
    const plan = await this.#parts.store.get(planId);
    requireSameZabbix(plan, this.#parts.connected);
    return draftUndo(context, plan);
  }

  /** `context` is the one that planned, so that what it has read is not read again. */
  async judge(context: Context, given: Draft, declared?: WriteScope): Promise<Judged> {
    // An undo holds what Zabbix held, in which the mask's characters are only text.
    if (!given.undoes) given.calls.forEach(refuseMask);
    const draft = withStorableUndo(given, this.#parts.session.secrets);
    const assessment = await assess(context, draft.calls, draft.undo);
    const verdict = await this.#verdict(assessment, declared, draft.undoes?.plan_id);
    await requireRole(context.zabbix, draft.calls);
    return { draft, assessment, verdict };
  }

  save(operation: string, judged: Judged, request?: Pending["request"]): Promise<Plan> {
    const { connected, store, session } = this.#parts;
    const { draft, assessment, verdict } = judged;
    const { calls, preconditions, uselessAfter, undo } = draft;
    const { identity, secrets } = session;
    // The store judges expiry by this machine's clock.
    const createdAt = Math.floor(Date.now() / 1000);
    const body = {
      profile: connected.name,
      url: connected.url,
      user: identity && { userid: identity.userid, username: identity.username },
      createdAt,
      expiresAt: createdAt + PLAN_LIFE_SECONDS,
      uselessAfter,
      description: cleanDeep(describe(operation, draft, assessment, verdict), secrets),
      hostids: assessment.hostids,
      preconditions,
      undo,
      steps: draft.steps?.map((step) => ({ ...step, summary: cleanText(step.summary, secrets) })),
    };
    return store.save(body, { calls, request });
  }

  /** Whether a stored plan could run here and now, and how its calls class it. */
  async review(context: Context, plan: Plan): Promise<Verdict> {
    const { connected, profile, store } = this.#parts;
    requireSameZabbix(plan, connected);
    requireSameZabbix(plan, profile());
    requireOpen(plan);
    const { calls = [], undo, description } = plan;
    const [assessment, broken] = await Promise.all([
      assess(context, calls, undo),
      brokenPreconditions(context.zabbix, plan.preconditions),
      context.zabbix.server(),
    ]);
    const verdict = await this.#verdict(assessment, description.scope, description.undoes?.plan_id);
    if (broken.length === 0) return verdict;
    // What changed may be this very plan, applied by another process.
    if (!(await store.close(plan.id, "stale"))) requireOpen(await store.get(plan.id));
    throw stale(plan, `${abridge(broken)} changed after it was made`);
  }

  /** `verdict` has just come from `judge` or `review`. */
  async apply(context: Context, plan: Plan, verdict: Verdict, consent: Consent): Promise<Plan> {
    const { session, store, stop, profile } = this.#parts;
    requireSameZabbix(plan, profile());
    requireConsent(plan, verdict, consent, profile(), context.suggest);
    if (plan.uselessAfter !== undefined && session.server.now() >= plan.uselessAfter) {
      await store.close(plan.id, "stale");
      throw stale(plan, "the time that it covers has passed");
    }
    await this.#claim(plan, verdict, consent);

    const { calls = [] } = plan;
    const { progress } = context;
    const { failure, steps, ...sent } = await send(
      { session, stop, progress },
      calls,
      stepsOf(plan),
    );
    const error = sent.error && maskEchoes(sent.error, calls, maskCalls(calls));
    const outcome: Outcome = {
      ...sent,
      error: error && cleanText(error, session.secrets),
      steps: plan.steps && steps,
    };
    await store.recordOutcome(plan.id, outcome).catch((unrecorded) => {
      outcome.after = undefined;
      context.incomplete(`The audit log shows this change as unknown: ${messageOf(unrecorded)}`);
    });
    const done = { ...plan, status: sent.status, calls: undefined, authority: consent.by, outcome };
    if (done.status !== "applied") throw notApplied(done, failure, context.suggest);
    return done;
  }

  /** A plan with no calls has only the scope that its operation declares. */
  async #verdict(assessment: Assessment, declared?: WriteScope, undoes?: string): Promise<Verdict> {
    const { scope = declared ?? "configuration", risk, effects } = assessment;
    const profile = this.#parts.profile();
    requireScope(profile, scope);
    const limits = limitsOf(profile);
    if (undoes === undefined) return { scope, risk, need: needOf(effects, limits) };
    // An undo cannot be undone, but its change can be planned again.
    const own = needOf({ ...effects, lasting: undefined }, limits);
    const original = await this.#parts.store.get(undoes);
    return { scope, risk, need: needOfUndo(own, recordedNeed(original.description)) };
  }

  async #claim(plan: Plan, { scope, risk, need }: Verdict, { by }: Consent): Promise<void> {
    const { session, store, stop, localUser } = this.#parts;
    if (stop.aborted) throw interrupted();
    const intent = {
      ...plan.description,
      scope,
      risk,
      ...describeNeed(need),
      url: plan.url,
      local_user: localUser,
      zabbix_user: session.identity?.username,
      calls: shownCalls(plan.calls ?? []),
    };
    if (await store.claim(plan, by, cleanDeep(intent, session.secrets))) return;
    const { status } = await store.get(plan.id);
    requireOpen({
      ...plan,
      status: status === "unknown" || status === "planned" ? "applying" : status,
    });
  }
}
