// Tries changes on a trigger, and says how to make the ones that help.
import { MASK } from "../../../domain/masking/secrets.ts";
import { lengthOf } from "../../../domain/time.ts";
import type { Context } from "../../../zabbix/context.ts";
import { showExpression } from "../../../zabbix/shown.ts";
import type { CandidateRow } from "../answers.ts";
import { backtest, type Coverage, pastOf } from "../model/backtest.ts";
import { type Candidate, thresholdsOf } from "../model/candidates.ts";
import { caughtBy, sortByLength } from "../model/noise.ts";
import type { Replay } from "../model/replay.ts";
import type { Change, Trigger } from "../model/trigger.ts";
import { attempt, CannotReplay } from "../model/values.ts";
import type { Variant } from "../model/variant.ts";
import type { Findings } from "../queries/evidence.ts";
import { RECOVERY_MODES, type TemplateTrigger } from "../queries/triggers.ts";
import { tallyOf } from "./shown.ts";

const MOST_OF_A_KIND = 3;
/** For all the candidates together. */
const MAX_STEPS = 200_000_000;

export type Tried = Candidate & Omit<CandidateRow, "applies_to" | "command" | "macros">;

export interface Suggesting {
  rewrites: Candidate[];
  /** The trigger with one more change. */
  variantWith(change: Change): Variant | CannotReplay;
}

/** Those that lose the fewest long problems come first, then the quietest, then the soonest. */
const bestFirst = (a: Tried, b: Tried): number =>
  b.long_caught - a.long_caught ||
  a.count - b.count ||
  a.later_by_seconds - b.later_by_seconds ||
  a.seconds_in_problem - b.seconds_in_problem;

const isNoWorse = (a: Tried, b: Tried): boolean =>
  a.count <= b.count && a.long_caught >= b.long_caught && a.later_by_seconds <= b.later_by_seconds;

/**
 * The best few of each kind. They come mildest first, and one that gains nothing over a milder one
 * is dropped.
 */
function shortlist(tried: Tried[]): Tried[] {
  const useful = tried.filter(
    (own, index) =>
      !tried.slice(0, index).some((milder) => milder.kind === own.kind && isNoWorse(milder, own)),
  );
  const byKind = Map.groupBy(useful.sort(bestFirst), ({ kind }) => kind);
  return [...byKind.values()].flatMap((own) => own.slice(0, MOST_OF_A_KIND)).sort(bestFirst);
}

export function tryCandidates(
  base: Variant,
  { problems, steps }: Replay,
  { rewrites, variantWith }: Suggesting,
  findings: Findings,
  coverage: Coverage,
): Tried[] {
  const { window } = coverage;
  const before = tallyOf(problems, window);
  // A problem that hardly ever closes is quiet, and hides every later one.
  const mostSeconds = Math.max(2 * before.seconds_in_problem, lengthOf(window) / 2);
  const { long, short, longFrom } = sortByLength(problems, window.to);
  const thresholds = thresholdsOf(base, pastOf(base, findings, coverage), short);
  const affordable = [...thresholds, ...rewrites].slice(0, Math.floor(MAX_STEPS / steps));
  const tried = affordable.flatMap((candidate) => {
    const replayed = attempt(() =>
      backtest(findings.usable(variantWith(candidate.change)), findings, coverage),
    );
    if (replayed instanceof CannotReplay) return [];
    const after = tallyOf(replayed.problems, window);
    if (after.count >= before.count || after.seconds_in_problem > mostSeconds) return [];
    const { caught, latest } = caughtBy(long, replayed.problems);
    return {
      ...candidate,
      ...after,
      noise_removed: before.count - after.count - (long.length - caught),
      long_problems: long.length,
      long_from_seconds: longFrom,
      long_caught: caught,
      later_by_seconds: latest,
    };
  });
  return shortlist(tried.filter(({ noise_removed }) => noise_removed > 0));
}

type Applying = Pick<CandidateRow, "applies_to" | "command">;
type Fields = Pick<CandidateRow, "expression" | "recovery_expression">;

function onTemplate(
  { suggest }: Context,
  trigger: Trigger,
  fields: Fields,
  source: TemplateTrigger,
): Applying {
  const moved = (text?: string): string | undefined =>
    text?.replaceAll(`(/${trigger.hosts[0].host}/`, `(/${source.host}/`);
  const params = {
    triggerid: source.triggerid,
    expression: moved(fields.expression),
    recovery_mode: fields.recovery_expression && RECOVERY_MODES.recoveryExpression,
    recovery_expression: moved(fields.recovery_expression),
  };
  const isWhole = !JSON.stringify(params).includes(MASK);
  return {
    applies_to: `every host linked to template ${source.name}`,
    command: isWhole ? suggest("api.call", { method: "trigger.update", params }) : null,
  };
}

function applying(
  context: Context,
  trigger: Trigger,
  { macros: [macro] = [] }: Change,
  fields: Fields,
  source: TemplateTrigger | undefined,
): Applying {
  const { triggerid: id, hosts, isDiscovered, inheritedFrom } = trigger;
  if (id === undefined) return { applies_to: "the new trigger", command: null };
  if (macro) {
    const input = { host: hosts[0].host, macro: macro.macro, value: macro.value };
    return { applies_to: "this host", command: context.suggest("thresholds.set", input) };
  }
  if (isDiscovered) return { applies_to: "its prototype, in the web UI", command: null };
  if (source) return onTemplate(context, trigger, fields, source);
  if (inheritedFrom) return { applies_to: "a template that this token cannot see", command: null };
  return {
    applies_to: "this host",
    command: context.suggest("triggers.update", { id, ...fields }),
  };
}

export function candidateRow(
  context: Context,
  trigger: Trigger,
  { change, kind, title, ...figures }: Tried,
  source: TemplateTrigger | undefined,
): CandidateRow {
  const show = (text?: string): string | undefined =>
    text && showExpression(context, text, trigger.items);
  const fields = {
    expression: show(change.expression),
    recovery_expression: show(change.recoveryExpression),
  };
  return {
    kind,
    title,
    macros: change.macros?.map(({ macro, value }) => `${macro}=${value}`),
    ...fields,
    ...figures,
    ...applying(context, trigger, change, fields, source),
  };
}
