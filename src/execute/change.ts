// The gate and its store load here, when first needed, so that a read pays for neither.
import { stateDir } from "../config/environment.ts";
import type { Result } from "../core/declaration.ts";
import { Failure } from "../core/errors.ts";
import type { Gate } from "../gate/gate.ts";
import { type PresentedPlan, presentPlan } from "../gate/plan.ts";
import type { Consent } from "../gate/policy.ts";
import type { Store } from "../gate/store.ts";
import type { Change } from "../ops/define.ts";
import type { Call } from "./call.ts";
import type { Runtime } from "./runtime.ts";

export async function openStore({ settings }: Runtime): Promise<Store> {
  const { Store } = await import("../gate/store.ts");
  return new Store(stateDir(settings.env));
}

export async function openGate(call: Call): Promise<Gate> {
  const { runtime } = call.caller;
  const { env } = runtime.settings;
  const [{ Gate }, store, { session, profile }] = await Promise.all([
    import("../gate/gate.ts"),
    openStore(runtime),
    call.signIn(),
  ]);
  return new Gate({
    context: await call.context(),
    session,
    connected: profile,
    profile: () => runtime.profile(),
    store,
    localUser: env.USER ?? env.USERNAME,
  });
}

/** Plans a change and, given a consent, applies it. */
export async function change(
  operation: Change,
  input: Record<string, unknown>,
  call: Call,
  consent?: Consent,
): Promise<Result<PresentedPlan>> {
  const gate = await openGate(call);
  gate.admit(operation.scope, { direct: consent !== undefined });
  const history = { draftUndo: (planId: string) => gate.draftUndo(planId) };
  const draft = await call.plan((context) => operation.plan(input, context, history));
  const planned = await gate.plan(operation.name, draft);
  const plan = consent ? await gate.apply(planned.id, consent) : planned;
  return { data: presentPlan(plan, call.caller.suggest) };
}

/** A server speaks for one profile, and tells nothing of another's plans. */
export async function findPlan(call: Call, planId: string): Promise<PresentedPlan> {
  const { runtime, suggest } = call.caller;
  const { name } = runtime.profile();
  const plan = (await openStore(runtime)).get(planId);
  if (plan.profile === name) return presentPlan(plan, suggest);
  throw new Failure("PLAN_NOT_FOUND", `profile '${name}' has no plan '${plan.id}'`);
}
