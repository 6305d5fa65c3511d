// The gate and its store load here, when first needed, so that a read pays for neither.
import { stateDir } from "../config/environment.ts";
import type { Result } from "../core/declaration.ts";
import type { Gate } from "../gate/gate.ts";
import { type PresentedPlan, presentPlan } from "../gate/plan.ts";
import type { Consent } from "../gate/policy.ts";
import type { Store } from "../gate/store.ts";
import type { Change } from "../ops/define.ts";
import type { Context } from "../zabbix/context.ts";
import type { Call } from "./call.ts";
import type { Runtime, Session } from "./runtime.ts";

export async function openStore({ settings }: Runtime): Promise<Store> {
  const { Store } = await import("../gate/store.ts");
  return new Store(stateDir(settings.env));
}

export async function openGate(call: Call): Promise<{ gate: Gate; context: Context }> {
  const { runtime } = call.caller;
  const [{ Gate }, store, context] = await Promise.all([
    import("../gate/gate.ts"),
    openStore(runtime),
    call.context(),
  ]);
  const { connection, profile: connected } = call.session as Session;
  const { env } = runtime.settings;
  const around = {
    context,
    connection,
    connected,
    store,
    secrets: runtime.secrets,
    localUser: env.USER ?? env.USERNAME,
  };
  return { gate: new Gate({ ...around, profile: () => runtime.profile() }), context };
}

/** Plans a change and, given a consent, applies it. */
export async function change(
  operation: Change,
  input: Record<string, unknown>,
  call: Call,
  consent?: Consent,
): Promise<Result<PresentedPlan>> {
  const { gate, context } = await openGate(call);
  gate.admit(operation.scope, { direct: consent !== undefined });
  const draft = await operation.plan(input, context, {
    draftUndo: (planId) => gate.draftUndo(planId),
  });
  const plan = await gate.plan(operation.name, draft);
  return {
    data: presentPlan(consent ? await gate.apply(plan.id, consent) : plan, context.suggest),
  };
}
