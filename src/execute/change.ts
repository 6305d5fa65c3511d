// The gate and its store load here, when first needed, so that a read pays for neither.
import { stateDir } from "../config/environment.ts";
import type { Result } from "../core/declaration.ts";
import { Failure } from "../core/errors.ts";
import type { OwnChange } from "../domain/change.ts";
import type { Window } from "../domain/time.ts";
import type { Approval } from "../gate/approval.ts";
import { interrupted } from "../gate/failures.ts";
import type { Gate } from "../gate/gate.ts";
import { hostidsOf, isUndoable, type Plan, type PresentedPlan, presentPlan } from "../gate/plan.ts";
import type { Consent, Verdict } from "../gate/policy.ts";
import type { Owner, Store, StoreOptions } from "../gate/store.ts";
import type { Change } from "../ops/define.ts";
import type { Call } from "./call.ts";
import type { Runtime } from "./runtime.ts";
import type { SignIn } from "./sessions.ts";

const inFlight = new Set<Promise<unknown>>();

/** Resolves when every change that is being sent has its outcome recorded. */
export async function changesSettled(): Promise<void> {
  while (inFlight.size > 0) await Promise.allSettled(inFlight);
}

export async function openStore({ settings }: Runtime, options?: StoreOptions): Promise<Store> {
  const { Store } = await import("../gate/store.ts");
  return new Store(stateDir(settings.env), options);
}

async function ownerOf({ ownsPlansOnly, session, profile }: SignIn): Promise<Owner | undefined> {
  if (!ownsPlansOnly) return undefined;
  const identity = await session.identify();
  if (identity) return { url: profile.url, userid: identity.userid };
  const message = "Zabbix does not say whose token this is, so its plans cannot be kept apart";
  throw new Failure("AUTHENTICATION_FAILED", message);
}

/** One call's way through the gate. */
export class Passage {
  private constructor(
    readonly call: Call,
    readonly gate: Gate,
    readonly store: Store,
    readonly stop: AbortSignal,
  ) {}

  /** `alsoStop` ends the change as the caller's own signal does. */
  static async open(call: Call, alsoStop?: AbortSignal): Promise<Passage> {
    const { runtime, signal } = call.caller;
    const stop = alsoStop ? AbortSignal.any([signal, alsoStop]) : signal;
    const [{ Gate }, signIn] = await Promise.all([import("../gate/gate.ts"), call.signIn()]);
    const store = await openStore(runtime, { owner: await ownerOf(signIn), signal: stop });
    const { env } = runtime.settings;
    const gate = new Gate({
      session: signIn.session,
      connected: signIn.profile,
      profile: () => runtime.profile(),
      store,
      stop,
      localUser: env.USER ?? env.USERNAME,
    });
    return new Passage(call, gate, store, stop);
  }

  async plan(operation: Change, input: Record<string, unknown>): Promise<[Plan, Verdict]> {
    const { call, gate } = this;
    const planning = call.plan(async (context) => {
      const history = { draftUndo: (planId: string) => gate.draftUndo(context, planId) };
      return gate.judge(context, await operation.plan(input, context, history), operation.scope);
    });
    const judged = await this.#unlessStopped(planning);
    // An undo rests on this store's records, and cannot be planned again anywhere else.
    const isRemote = this.store.options.owner && !judged.draft.undoes;
    const request = isRemote ? { operation: operation.name, params: input } : undefined;
    return [await gate.save(operation.name, judged, request), judged.verdict];
  }

  /** Reads Zabbix afresh each time. */
  async review(plan: Plan): Promise<Verdict> {
    return this.#unlessStopped(this.gate.review(await this.call.context(), plan));
  }

  async apply(plan: Plan, verdict: Verdict, consent: Consent): Promise<Result<PresentedPlan>> {
    const applying = this.gate.apply(await this.call.context(), plan, verdict, consent);
    inFlight.add(applying);
    const applied = await applying.finally(() => inFlight.delete(applying));
    return { data: presentPlan(applied, this.call.caller.suggest) };
  }

  async #unlessStopped<Value>(work: Promise<Value>): Promise<Value> {
    const stopped = Promise.withResolvers<never>();
    const onStop = (): void => stopped.reject(interrupted());
    this.stop.addEventListener("abort", onStop);
    return Promise.race([work, stopped.promise]).finally(() =>
      this.stop.removeEventListener("abort", onStop),
    );
  }
}

/** Plans a change and, given a consent, applies it. */
export async function change(
  operation: Change,
  input: Record<string, unknown>,
  call: Call,
  consent?: Consent,
  stop?: AbortSignal,
): Promise<Result<PresentedPlan>> {
  const passage = await Passage.open(call, stop);
  passage.gate.admit(operation.scope, { direct: consent !== undefined });
  const [plan, verdict] = await passage.plan(operation, input);
  if (consent) return passage.apply(plan, verdict, consent);
  return { data: presentPlan(plan, call.caller.suggest) };
}

/** What a person must see of a stored plan before `applyPlan`. It throws if the plan cannot run. */
export async function reviewForPerson(call: Call, planId: string): Promise<Approval> {
  const [{ approvalOf }, passage] = await Promise.all([
    import("../gate/approval.ts"),
    Passage.open(call),
  ]);
  const plan = await passage.store.get(planId);
  return approvalOf(plan, await passage.review(plan), call.caller.suggest, call.secrets);
}

/** Applies a stored plan, if it still fits what is in Zabbix. */
export async function applyPlan(
  call: Call,
  planId: string,
  consent: Consent,
  stop?: AbortSignal,
): Promise<Result<PresentedPlan>> {
  const passage = await Passage.open(call, stop);
  const plan = await passage.store.get(planId);
  return passage.apply(plan, await passage.review(plan), consent);
}

/** A server speaks for one profile, and tells nothing of another's plans. */
export async function findPlan(call: Call, planId: string): Promise<PresentedPlan> {
  const { runtime, suggest, signal } = call.caller;
  const signIn = await call.signIn();
  const store = await openStore(runtime, { owner: await ownerOf(signIn), signal });
  const plan = await store.get(planId);
  const { name } = signIn.profile;
  if (plan.profile === name) return presentPlan(plan, suggest);
  throw new Failure("PLAN_NOT_FOUND", `profile '${name}' has no plan '${plan.id}'`);
}

/** What has been sent to this Zabbix under this profile, newest first. `window` is by its clock. */
export async function ownChanges(
  runtime: Runtime,
  signIn: SignIn,
  window?: Window,
): Promise<OwnChange[]> {
  const { profile, session } = signIn;
  const { clockOffset } = session.server;
  const store = await openStore(runtime, { owner: await ownerOf(signIn) });
  const span = window && { from: window.from - clockOffset, to: window.to - clockOffset };
  const sent = await store.sent({ ...span, profile: profile.name });
  return sent
    .filter(({ plan }) => plan.url === profile.url)
    .map(({ seq, at, plan }) => ({
      seq,
      clock: at + clockOffset,
      plan_id: plan.id,
      status: plan.status,
      operation: plan.description.operation,
      summary: plan.description.summary,
      targets: plan.description.targets,
      hostids: hostidsOf(plan),
      authorised_by: String(plan.authority),
      zabbix_user: plan.user?.username,
      undoable: isUndoable(plan),
      undone_by: plan.undoneBy,
    }));
}
