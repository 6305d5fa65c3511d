// The plan of `triggers update`.
import { invalid } from "../../../core/errors.ts";
import type { Draft } from "../../../domain/change.ts";
import { parseSeverity } from "../../../domain/severity.ts";
import { draftCall } from "../../../gate/preview/draft.ts";
import type { Context } from "../../../zabbix/context.ts";
import { exactHost } from "../../../zabbix/write-targets.ts";
import { historyCallsIn, parseExpression, rewrite } from "../model/syntax.ts";
import { type Change, hostidsOf, itemPath, type Trigger } from "../model/trigger.ts";
import { attempt, CannotReplay } from "../model/values.ts";
import { type Configuration, type Variant, variantOf } from "../model/variant.ts";
import { readConfiguration } from "../queries/configuration.ts";
import {
  matchNames,
  noSuchTrigger,
  type OneTrigger,
  requireOneWay,
  soleTrigger,
  triggerById,
  triggerLoader,
} from "../queries/search.ts";
import { RECOVERY_MODES } from "../queries/triggers.ts";
import { triggerTarget } from "../views.ts";
import { impactOf } from "./impact.ts";
import { readTyped, type Typed } from "./typed.ts";

export interface UpdateInput extends OneTrigger {
  expression?: string;
  recovery_expression?: string;
  severity?: string;
}

async function findTrigger(context: Context, input: OneTrigger, typed: Typed): Promise<Trigger> {
  const named = requireOneWay(input);
  if ("id" in named) return triggerById(context, named.id);
  const { host, search } = named;
  const hostids = [(await exactHost(context.zabbix, host)).hostid];
  const [{ byName }, load] = await Promise.all([
    matchNames(context, { hostids }, search),
    triggerLoader(context, { hostids }),
    readConfiguration(context, hostids, typed.references),
  ]);
  if (byName.length === 0) throw noSuchTrigger(search, { host });
  return soleTrigger(await load(byName), search);
}

function requireEditable(
  { name, hosts, isDiscovered, inheritedFrom }: Trigger,
  change?: Change,
): void {
  const instead = (suggest: Context["suggest"]): string =>
    "a threshold that is a macro can be set for this host: " +
    suggest("thresholds.set", { host: hosts[0].host, macro: "MACRO", value: "VALUE" });
  if (isDiscovered)
    throw invalid(`'${name}' was discovered, so only its prototype can be changed`, instead);
  if (inheritedFrom && change) {
    throw invalid(
      `'${name}' comes from a template, so its expressions can be changed only there`,
      instead,
    );
  }
}

/**
 * Zabbix needs each item's host and whole key, where a caller may write `//key` or a key as it is
 * shown.
 */
function withWholePaths(text: string, { itemOf }: Variant): string {
  const items = historyCallsIn(parseExpression(text)).map(({ item }) => item);
  return rewrite(
    text,
    items.map((item) => ({ ...item, text: itemPath(itemOf(item)) })),
  );
}

function expressionFields(trigger: Trigger, change: Change, configuration: Configuration): object {
  const variant = attempt(() => variantOf(trigger, change, configuration));
  if (variant instanceof CannotReplay)
    throw invalid(`the expression is not valid: ${variant.message}`);
  const { expression, recoveryExpression } = change;
  const fields = { ...(expression && { expression: withWholePaths(expression, variant) }) };
  if (recoveryExpression) {
    const recovery_expression = withWholePaths(recoveryExpression, variant);
    return { ...fields, recovery_mode: RECOVERY_MODES.recoveryExpression, recovery_expression };
  }
  const dropsRecovery = recoveryExpression === "" && trigger.recoveryExpression !== undefined;
  if (!dropsRecovery) return fields;
  return { ...fields, recovery_mode: RECOVERY_MODES.expression, recovery_expression: "" };
}

export async function planUpdate(input: UpdateInput, context: Context): Promise<Draft> {
  const typed = readTyped(input);
  const { change } = typed;
  const priority = input.severity === undefined ? undefined : String(parseSeverity(input.severity));
  if (!change && priority === undefined) {
    throw invalid("nothing is to change", "give expression, recovery_expression or severity");
  }
  const trigger = await findTrigger(context, input, typed);
  requireEditable(trigger, change);
  const configuration = await readConfiguration(context, hostidsOf([trigger]), typed.references);
  const fields = {
    ...(change && expressionFields(trigger, change, configuration)),
    ...(priority && { priority }),
  };
  if (Object.keys(fields).length === 0)
    throw invalid(`'${trigger.name}' has no recovery expression`);
  const params = { triggerid: trigger.triggerid, ...fields };
  const [draft, { backtest, notes }] = await Promise.all([
    draftCall(context, { method: "trigger.update", params }),
    impactOf(context, [trigger], change, configuration),
  ]);
  const target = triggerTarget(trigger);
  return {
    ...draft,
    summary: `Update trigger ${target.name}`,
    targets: [target],
    impact: { ...draft.impact, backtest },
    notes: [...(draft.notes ?? []), ...notes],
  };
}
