// A trigger replayed as it stands and with a change, beside what Zabbix recorded.
import { macrosIn } from "../../../domain/macros.ts";
import { maskText } from "../../../domain/masking/text.ts";
import type { Window } from "../../../domain/time.ts";
import type { Context } from "../../../zabbix/context.ts";
import { backtest, type Coverage, coverageOf, partingOf } from "../model/backtest.ts";
import { holdsNumbers } from "../model/history.ts";
import { overlaps, type Problem } from "../model/problems.ts";
import type { Replay } from "../model/replay.ts";
import type { Change, Trigger } from "../model/trigger.ts";
import { attempt, CannotReplay } from "../model/values.ts";
import {
  type Configuration,
  isMasked,
  macrosUsed,
  type Variant,
  variantOf,
} from "../model/variant.ts";
import type { Findings, Subject } from "../queries/evidence.ts";

export interface Trial extends Subject {
  /** The trigger as it stands, unless it does not exist yet. */
  standing?: Variant | CannotReplay;
  /** The same as `standing` where nothing is changed. */
  tried: Variant | CannotReplay;
  /** Whether the secrets in text values are kept from the tried variant. */
  masksValues: boolean;
}

export interface Outcome extends Coverage {
  replayed: Replay | CannotReplay;
  /** Undefined for a trigger that does not exist yet. */
  recorded?: Problem[];
  /** How many recorded problems lie before the covered window. */
  recordedEarlier: number;
  /** The replay of the trigger as it stands, if it has one. */
  unchanged?: Problem[];
  /** Where that first parts from the recorded problems. */
  partedAt?: number;
}

/** A typed expression could otherwise spell out a masked macro, one guess at a time. */
function refuseMasked(
  variant: Variant,
  { expression = "", recoveryExpression = "" }: Change,
): void {
  const typed = new Set([expression, recoveryExpression].flatMap(macrosIn));
  const lookups = [variant.macros, ...variant.calls.map(({ item }) => variant.macrosOf(item))];
  const masked = macrosUsed(variant).find(
    (reference) => typed.has(reference) && lookups.some((lookup) => isMasked(reference, lookup)),
  );
  if (!masked) return;
  throw new CannotReplay(
    "secret macro",
    `${masked} may hold a secret, so a typed expression cannot use it`,
  );
}

export function trialOf(
  { reveals }: Context,
  trigger: Trigger,
  change: Change | undefined,
  configuration: Configuration,
): Trial {
  const unchanged = attempt(() => variantOf(trigger, {}, configuration));
  const changed = (own: Change): Variant => {
    const variant = variantOf(trigger, own, configuration);
    if (!reveals) refuseMasked(variant, own);
    return variant;
  };
  const tried = change ? attempt(() => changed(change)) : unchanged;
  const standing = trigger.triggerid === undefined ? undefined : unchanged;
  const variants = [...new Set([tried, standing ?? tried])];
  return { trigger, standing, tried, variants, masksValues: change !== undefined && !reveals };
}

function withMaskedValues(findings: Findings): Findings {
  const histories = [...findings.histories].map(([itemid, history]) => {
    if (holdsNumbers(history)) return [itemid, history] as const;
    return [
      itemid,
      { ...history, values: history.values.map((text) => maskText(String(text))) },
    ] as const;
  });
  return { ...findings, histories: new Map(histories) };
}

/** What the tried variant may see. */
export const triedFindings = ({ masksValues }: Trial, findings: Findings): Findings =>
  masksValues ? withMaskedValues(findings) : findings;

export function outcomeOf(trial: Trial, findings: Findings): Outcome {
  const { standing, tried } = trial;
  const { usable } = findings;
  const covered = attempt(() => coverageOf(usable(tried), findings));
  const replayed =
    covered instanceof CannotReplay
      ? covered
      : attempt(() => backtest(usable(tried), triedFindings(trial, findings), covered));
  const whole = { window: findings.window, isGone: false };
  const coverage = replayed instanceof CannotReplay ? whole : (covered as Coverage);
  const within = (window: Window) => findings.recorded.filter((each) => overlaps(each, window));
  const outcome = { ...coverage, replayed, recordedEarlier: 0 };
  if (!standing) return outcome;

  const recorded = within(coverage.window);
  const comparison = attempt(() => {
    const variant = usable(standing);
    const own = standing === tried ? replayed : backtest(variant, findings, coverage);
    if (own instanceof CannotReplay) throw own;
    return {
      unchanged: own.problems,
      partedAt: partingOf(variant, own.problems, findings, coverage),
    };
  });
  return {
    ...outcome,
    ...(comparison instanceof CannotReplay ? {} : comparison),
    recorded,
    recordedEarlier: within(findings.window).length - recorded.length,
  };
}
