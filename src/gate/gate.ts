// Every change passes through here: plan, then policy, claim, preconditions, intent, one send, outcome.
import type { WriteScope } from "../config/config-file.ts";
import type { Profile } from "../config/profile.ts";
import { abridge, some } from "../core/collections.ts";
import { Failure, messageOf } from "../core/errors.ts";
import type { ApiCall, Draft } from "../domain/change.ts";
import { maskCalls, maskEchoes } from "../domain/masking.ts";
import { cleanDeep } from "../domain/untrusted.ts";
import type { Session } from "../zabbix/client/session.ts";
import type { Context } from "../zabbix/context.ts";
import { brokenPreconditions } from "../zabbix/probes.ts";
import type { Assessment } from "./methods.ts";
import type { Description, Plan } from "./plan.ts";
import {
  assess,
  type Consent,
  requireConsent,
  requireOpen,
  requireRole,
  requireSameZabbix,
  requireScope,
  writesOff,
} from "./policy.ts";
import { type Sent, send } from "./send.ts";
import type { Store } from "./store.ts";
import { draftUndo } from "./undo.ts";

const PLAN_LIFE_SECONDS = 15 * 60;

export interface GateParts {
  context: Context;
  session: Session;
  /** The profile that the session was opened for. */
  connected: Profile;
  /** Reads the settings again. */
  profile(): Profile;
  store: Store;

  localUser?: string;
}

const originOf = ({ operation, undoes }: Pick<Description, "operation" | "undoes">): string =>
  undoes?.operation ?? operation;

function failureOf({ id }: Plan, { status, error, failure }: Sent): Failure {
  const details = { plan_id: id, status };
  if (status === "failed")
    return new Failure(failure?.code ?? "ZABBIX_API_ERROR", `${error}`, {
      ...failure?.options,
      retryable: false,
      details,
    });
  const state = status === "unknown" ? "may or may not have been made" : "was made only in part";
  return new Failure(
    failure?.code ?? "CONNECTION_FAILED",
    `the change ${state}, and was not sent again: ${error}`,
    {
      suggestion: "read the current state from Zabbix before making a new plan",
      details,
    },
  );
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

  async plan(operation: string, draft: Draft): Promise<Plan> {
    const { context, connected, store, session } = this.#parts;
    const { summary, targets, changes, impact, undoes, calls, preconditions, uselessAfter, undo } =
      draft;
    const { scope, risk, person } = await assess(
      context.zabbix,
      originOf({ operation, undoes }),
      calls,
    );
    requireScope(this.#parts.profile(), scope);
    await requireRole(context.zabbix, calls);
    const description: Description = {
      operation,
      summary,
      scope,
      risk,
      needs_person: person,
      targets,
      changes,
      impact_count: draft.impactCount ?? targets.length,
      impact,
      notes: some(draft.notes?.filter((note) => typeof note === "string") ?? []),
      undoes,
    };
    // The store judges expiry by this machine's clock.
    const createdAt = Math.floor(Date.now() / 1000);
    const times = { createdAt, expiresAt: createdAt + PLAN_LIFE_SECONDS, uselessAfter };
    const place = { profile: connected.name, url: connected.url };
    return store.save(
      {
        ...place,
        ...times,
        description: cleanDeep(description, session.secrets),
        preconditions,
        undo,
      },
      calls,
    );
  }

  /** The change that would reverse an applied plan. */
  draftUndo(planId: string): Promise<Draft> {
    const { context, connected, store } = this.#parts;
    const plan = store.get(planId);
    requireSameZabbix(plan, connected);
    return draftUndo(context.zabbix, plan);
  }

  /** Whether this plan could run here and now, and how its calls class it. */
  async review(plan: Plan): Promise<Assessment> {
    const { context, connected, profile } = this.#parts;
    requireSameZabbix(plan, connected);
    requireSameZabbix(plan, profile());
    requireOpen(plan);
    const assessment = await assess(
      context.zabbix,
      originOf(plan.description),
      plan.calls as ApiCall[],
    );
    requireScope(profile(), assessment.scope);
    return assessment;
  }

  async apply(planId: string, consent: Consent): Promise<Plan> {
    const { context, session, store, localUser } = this.#parts;
    const { secrets } = session;
    const plan = store.get(planId);
    const calls = plan.calls as ApiCall[];
    const assessment = await this.review(plan);
    requireConsent(plan, assessment, consent, this.#parts.profile(), context.suggest);
    if (!store.move(plan.id, "planned", "applying")) {
      const { status } = store.get(plan.id);
      requireOpen({ ...plan, status: status === "planned" ? "applying" : status });
    }
    await this.#checkPreconditions(plan);

    const intent = {
      ...plan.description,
      scope: assessment.scope,
      risk: assessment.risk,
      url: plan.url,
      local_user: localUser,
      zabbix_user: session.identity?.username,
      calls: maskCalls(calls),
    };
    store.recordIntent(plan, consent.by, cleanDeep(intent, secrets));
    const sent = await send(
      session,
      context.zabbix,
      calls,
      "watch" in plan.undo ? plan.undo.watch : [],
    );
    const error = sent.error && cleanDeep(maskEchoes(sent.error, calls, maskCalls(calls)), secrets);
    const outcome = { status: sent.status, result: sent.result, error, after: sent.after };
    try {
      store.recordOutcome(plan.id, outcome);
    } catch (unrecorded) {
      outcome.after = undefined;
      context.incomplete(`The audit log shows this change as unknown: ${messageOf(unrecorded)}`);
    }
    if (sent.status !== "applied") throw failureOf(plan, { ...sent, error });
    return { ...plan, status: sent.status, calls: undefined, authority: consent.by, outcome };
  }

  async #checkPreconditions({ id, preconditions, uselessAfter }: Plan): Promise<void> {
    const { context, session, store } = this.#parts;
    const { zabbix } = context;
    const [broken] = await Promise.all([
      brokenPreconditions(zabbix, preconditions),
      zabbix.server(),
    ]).catch((error) => {
      // Nothing was sent, so the plan may be tried again.
      store.move(id, "applying", "planned");
      throw error;
    });
    const isLate = uselessAfter !== undefined && session.server.now() >= uselessAfter;
    if (broken.length === 0 && !isLate) return;
    store.move(id, "applying", "stale");
    const cause = isLate
      ? "the time that it covers has passed"
      : `${abridge(broken)} changed after it was made`;
    throw new Failure(
      "PLAN_PRECONDITION_FAILED",
      `plan ${id} is stale: ${cause}; nothing was sent`,
      {
        suggestion: "make a new plan, which will show the current state",
      },
    );
  }
}
