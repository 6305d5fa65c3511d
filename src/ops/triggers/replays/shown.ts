// How a trigger and its problems appear in an answer.
import { distinctName } from "../../../domain/names.ts";
import { rfc3339, type Window } from "../../../domain/time.ts";
import { warnOfGuessedZone } from "../../../zabbix/clock.ts";
import type { Context } from "../../../zabbix/context.ts";
import { showExpression, showMacro } from "../../../zabbix/shown.ts";
import type { ProblemList, Tally, Threshold } from "../answers.ts";
import { type Problem, secondsInProblem } from "../model/problems.ts";
import { type Change, expressionsOf, type Trigger } from "../model/trigger.ts";
import { CannotReplay } from "../model/values.ts";
import { GIVEN, macrosUsed, type Variant } from "../model/variant.ts";
import type { Trial } from "./trial.ts";

const READS_WALL_CLOCK = /\b(date|time|dayofweek|dayofmonth)\(|:now[^,)]*\/[dwMy]/;

export const tallyOf = (problems: Problem[], window: Window): Tally => ({
  count: problems.length,
  seconds_in_problem: secondsInProblem(problems, window),
});

/** Lists the newest `limit` of them, oldest first. */
export const problemListOf = (problems: Problem[], window: Window, limit: number): ProblemList => ({
  ...tallyOf(problems, window),
  problems: problems.slice(-limit).map(({ from, to = Infinity }) => ({
    started: rfc3339(from),
    ended: to <= window.to ? rfc3339(to) : null,
  })),
});

export function identityOf({ triggerid, name, hosts: [host] }: Trigger) {
  return {
    triggerid,
    name,
    host: host.host,
    host_name: distinctName(host),
  };
}

export function shownExpressions(context: Context, trigger: Trigger, change?: Change) {
  const { expression, recoveryExpression } = expressionsOf(trigger, change);
  return {
    expression: showExpression(context, expression, trigger.items),
    recovery_expression:
      recoveryExpression && showExpression(context, recoveryExpression, trigger.items),
  };
}

/** The macros that a variant uses, with the value that each has for it. */
export function thresholdsOf(context: Context, variant: Variant | CannotReplay): Threshold[] {
  if (variant instanceof CannotReplay) return [];
  return macrosUsed(variant).map((macro) => {
    const definition = variant.macros(macro);
    if (!definition) return { macro, value: null, origin: null };
    const { value, origin } = definition;
    return {
      macro,
      value: origin === GIVEN ? String(value) : showMacro(context, macro, value),
      origin,
    };
  });
}

/**
 * Zabbix hides a template from a token that may not read it, and with it the macros that it sets.
 */
export async function warnOfGuesses(context: Context, trials: Trial[]): Promise<void> {
  const variants = trials
    .map(({ tried }) => tried)
    .filter((variant): variant is Variant => !(variant instanceof CannotReplay));
  const texts = variants.map((variant) => `${variant.expression} ${variant.recoveryExpression}`);
  if (texts.some((text) => READS_WALL_CLOCK.test(text)))
    warnOfGuessedZone(context, "Dates and times");
  const mayBeHidden = (variant: Variant): boolean =>
    macrosUsed(variant).some((macro) => (variant.macros(macro)?.origin ?? "global") === "global");
  if (variants.some(mayBeHidden) && !(await context.zabbix.seesEverything())) {
    context.warn("A template that this token may not read could set a macro that is used here.");
  }
}

/** An undefined macro may only be out of a limited token's sight. */
export const obstacleText = (
  { obstacle, message }: CannotReplay,
  seesEverything: boolean,
): string =>
  obstacle === "undefined macro" && !seesEverything
    ? `${message} anywhere that this token can see`
    : message;
