// The answer of `triggers backtest`.
import { abridge } from "../../../core/collections.ts";
import type { Result } from "../../../core/declaration.ts";
import { invalid } from "../../../core/errors.ts";
import { DEFAULT_LIMIT, paginate } from "../../../core/paging.ts";
import type { WindowInput } from "../../../domain/instants.ts";
import { isPlainQuantity } from "../../../domain/masking/secrets.ts";
import { rfc3339 } from "../../../domain/time.ts";
import type { Context } from "../../../zabbix/context.ts";
import { warnOfRetention } from "../../../zabbix/outages.ts";
import { boundedWindow } from "../../scope.ts";
import type { BacktestRow, GroupBacktest, Tally, TriggerBacktest } from "../answers.ts";
import { rewritesOf } from "../model/candidates.ts";
import { wouldServe } from "../model/macro-reach.ts";
import type { Change, Trigger } from "../model/trigger.ts";
import { attempt, CannotReplay } from "../model/values.ts";
import { type Configuration, macrosUsed, variantOf } from "../model/variant.ts";
import { type Findings, judgeEach } from "../queries/evidence.ts";
import { soleTrigger } from "../queries/search.ts";
import { sourceOf } from "../queries/triggers.ts";
import { type Drawing, drawingOf } from "./plot.ts";
import { cautionsOf, comparisonOf, rowOf, type Setting, warnOfOutcome } from "./rows.ts";
import {
  identityOf,
  problemListOf,
  shownExpressions,
  tallyOf,
  thresholdsOf,
  warnOfGuesses,
} from "./shown.ts";
import { findSubjects, isFleet, type Selection } from "./subjects.ts";
import { candidateRow, type Suggesting, tryCandidates } from "./suggestions.ts";
import { outcomeOf, type Trial, trialOf, triedFindings } from "./trial.ts";
import { readTyped } from "./typed.ts";

export interface BacktestInput extends Selection, WindowInput {
  macros?: string[];
  expression?: string;
  recovery_expression?: string;
  suggest?: boolean;
  chart?: boolean;
  limit?: number;
  cursor?: string;
}

interface Job extends Setting {
  input: BacktestInput;
  change?: Change;
  configuration: Configuration;
}

/** Those that use a given macro. One that none uses would change nothing, and is surely a slip. */
function usingMacros(trials: Trial[], { macros = [] }: Change = {}): Trial[] {
  const uses = ({ tried }: Trial, macro: string): boolean =>
    tried instanceof CannotReplay ||
    macrosUsed(tried).some((reference) => wouldServe(macro, reference, tried.macros));
  const unused = macros.find(({ macro }) => !trials.some((trial) => uses(trial, macro)));
  if (unused) {
    const used = trials.flatMap(({ tried }) =>
      tried instanceof CannotReplay ? [] : macrosUsed(tried),
    );
    throw invalid(
      `${unused.macro} would not reach this trigger`,
      `it uses ${abridge([...new Set(used)], 10) || "no macros"}`,
    );
  }
  return trials.filter(
    (trial) => macros.length === 0 || macros.some(({ macro }) => uses(trial, macro)),
  );
}

function suggestingFor({ trigger, tried }: Trial, { change, configuration }: Job): Suggesting {
  const variantWith = (more: Change) => {
    const macros = [...(more.macros ?? []), ...(change?.macros ?? [])];
    return attempt(() => variantOf(trigger, { ...change, ...more, macros }, configuration));
  };
  const rewrites = tried instanceof CannotReplay ? [] : attempt(() => rewritesOf(tried));
  return { rewrites: rewrites instanceof CannotReplay ? [] : rewrites, variantWith };
}

/** The command that makes the change, where one can; without a change, the search for one. */
function nextStep(
  { suggest }: Context,
  trigger: Trigger,
  { input, change }: Job,
): string | undefined {
  const { triggerid: id, hosts, inheritedFrom, isDiscovered } = trigger;
  if (id === undefined || input.suggest) return undefined;
  const { last, from, to, period, expression, recovery_expression } = input;
  if (!change) return suggest("triggers.backtest", { id, last, from, to, period, suggest: true });
  const [macro, ...others] = change.macros ?? [];
  if (!macro) {
    const isEditable = !inheritedFrom && !isDiscovered;
    return isEditable
      ? suggest("triggers.update", { id, expression, recovery_expression })
      : undefined;
  }
  const isAlone = others.length === 0 && (expression ?? recovery_expression) === undefined;
  if (!isAlone || !isPlainQuantity(macro.value ?? "")) return undefined;
  return suggest("thresholds.set", { host: hosts[0].host, macro: macro.macro, value: macro.value });
}

async function pictureOf(context: Context, { name, hosts }: Trigger, drawing: Drawing | undefined) {
  if (!drawing?.summary) {
    context.warn("There is no chart, because the trigger has no numeric values in this window.");
    return undefined;
  }
  const { drawPng } = await import("../../../chart/png.ts");
  const summary = { ...drawing.summary, peakAt: drawing.summary.max_at, isPeakExact: true };
  const panels = [{ ...drawing.plot, summary, problems: [] }];
  const title = `${hosts[0].name}: ${name}`;
  return drawPng({ title, window: drawing.plot.window, zone: context.zone, panels });
}

async function backtestOne(
  context: Context,
  trial: Trial,
  job: Job,
): Promise<Result<TriggerBacktest>> {
  const { input, change, window } = job;
  const { trigger, tried } = trial;
  const suggesting = input.suggest ? suggestingFor(trial, job) : undefined;
  const others =
    suggesting?.rewrites.map((rewrite) => suggesting.variantWith(rewrite.change)) ?? [];
  const subject = { ...trial, variants: [...trial.variants, ...others] };
  const [judged, source] = await Promise.all([
    judgeEach(context, [subject], window, (_, findings) => findings),
    input.suggest && !trigger.isDiscovered ? sourceOf(context, trigger.inheritedFrom) : undefined,
  ]);
  const findings = judged[0] as Findings;
  const outcome = outcomeOf(trial, findings);
  const { replayed, unchanged } = outcome;
  if (change && replayed instanceof CannotReplay && replayed.obstacle === "invalid") {
    throw invalid(`the expression is not valid: ${replayed.message}`);
  }
  warnOfOutcome(context, outcome, job);

  const candidatesBy = (way: Suggesting) => {
    if (replayed instanceof CannotReplay) return null;
    const base = findings.usable(tried);
    const found = tryCandidates(base, replayed, way, triedFindings(trial, findings), outcome);
    return found.map((candidate) => candidateRow(context, trigger, candidate, source));
  };
  const limit = input.limit ?? DEFAULT_LIMIT;
  const data: TriggerBacktest = {
    ...identityOf(trigger),
    from: rfc3339(window.from),
    to: rfc3339(window.to),
    ...shownExpressions(context, trigger, change),
    thresholds: thresholdsOf(context, tried),
    ...comparisonOf(outcome, job, (problems, covered) => problemListOf(problems, covered, limit)),
    unchanged: change && unchanged && tallyOf(unchanged, outcome.window),
    candidates: suggesting && candidatesBy(suggesting),
    next: replayed instanceof CannotReplay ? undefined : nextStep(context, trigger, job),
  };
  const drawing = (): Drawing | undefined => drawingOf(trial, findings, outcome);
  return {
    data,
    forView: () => ({ ...data, plot: drawing()?.plot }),
    image: input.chart ? await pictureOf(context, trigger, drawing()) : undefined,
  };
}

function totalOf(tallies: (Tally | null)[]): Tally | null {
  const known = tallies.filter((tally) => tally !== null);
  const sum = (field: keyof Tally): number => known.reduce((total, own) => total + own[field], 0);
  return known.length > 0
    ? { count: sum("count"), seconds_in_problem: sum("seconds_in_problem") }
    : null;
}

async function backtestFleet(
  context: Context,
  trials: Trial[],
  job: Job,
): Promise<Result<GroupBacktest>> {
  const all = await judgeEach(context, trials, job.window, (trial, findings) =>
    rowOf(trial, outcomeOf(trial, findings), job),
  );
  const { refused, ...cautions } = cautionsOf(all, (row) => row.host_name ?? row.host);
  if (refused) context.incomplete(refused);
  for (const caution of Object.values(cautions)) if (caution) context.warn(caution);
  const noisiestFirst = (row: BacktestRow) => [
    -(row.replayed?.count ?? -1),
    -(row.recorded?.count ?? 0),
    row.host,
    row.triggerid ?? "",
  ];
  const { rows, page } = paginate(all, job.input, noisiestFirst);
  const counted = all.filter((row) => row.replayed !== null);
  const data = {
    from: rfc3339(job.window.from),
    to: rfc3339(job.window.to),
    replayed: totalOf(counted.map((row) => row.replayed)),
    recorded: totalOf(counted.map((row) => row.recorded)),
    hosts: rows,
  };
  return { data, page: { ...page, field: "hosts" } };
}

export async function answerBacktest(
  input: BacktestInput,
  context: Context,
): Promise<Result<TriggerBacktest | GroupBacktest>> {
  const typed = readTyped(input);
  const { change } = typed;
  if (isFleet(input) && (input.suggest || input.chart)) {
    throw invalid("suggest and chart are for one trigger", "name one host, or a trigger's id");
  }
  // A bad window is refused before Zabbix is asked anything, its time included.
  boundedWindow(input, "7d", context);
  const { triggers, configuration } = await findSubjects(context, input, typed);
  if (input.suggest && change && triggers[0]?.triggerid !== undefined) {
    throw invalid("suggest tries its own changes", "leave out macros and the expressions");
  }
  const trials = usingMacros(
    triggers.map((trigger) => trialOf(context, trigger, change, configuration)),
    change,
  );
  const window = boundedWindow(input, "7d", context);
  const job = {
    input,
    change,
    configuration,
    window,
    seesEverything: await context.zabbix.seesEverything(),
  };
  if (!isFleet(input)) {
    soleTrigger(
      trials.map(({ trigger }) => trigger),
      input.search ?? String(change?.macros?.[0]?.macro),
    );
  }
  const [result] = await Promise.all([
    isFleet(input)
      ? backtestFleet(context, trials, job)
      : backtestOne(context, trials[0] as Trial, job),
    warnOfRetention(context, window),
    warnOfGuesses(context, trials),
  ]);
  return result;
}
