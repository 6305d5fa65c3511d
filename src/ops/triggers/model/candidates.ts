// Changes that might make a trigger quieter, and what each would have done.
import { isPlainQuantity } from "../../../domain/masking/secrets.ts";
import { zabbixSeconds } from "../../../domain/time.ts";
import { parametersOf } from "./bind.ts";
import { type Comparison, comparisonsIn, sustainedBy } from "./conditions.ts";
import type { Problem } from "./problems.ts";
import { type Past, traceOf } from "./replay.ts";
import { type HistoryCall, type Node, nodesIn, rewrite, type Span } from "./syntax.ts";
import type { Change } from "./trigger.ts";
import { suffixedNumber } from "./values.ts";
import { GIVEN, isMasked, type Variant } from "./variant.ts";

const MOST_COMPARISONS = 3;
const SUSTAINED_PERIODS = ["2m", "5m", "10m", "15m", "30m"];
const REPEATS = [2, 3, 5];
const LENGTHENINGS = [2, 3, 6];
const RECOVERY_MARGINS = [0.05, 0.1, 0.2];
const CALM_PERIODS = ["10m", "30m"];
/** The shares of the short problems that a raised threshold should clear. */
const SHARES_CLEARED = [0.5, 0.8, 1];

export interface Candidate {
  kind: "threshold" | "window" | "hysteresis";
  /** In words. */
  title: string;
  change: Change;
}

const textOf = ({ expression }: Variant, { start, end }: Span): string =>
  expression.slice(start, end);

const tunable = (variant: Variant): Comparison[] =>
  comparisonsIn(variant.rule.problem).slice(0, MOST_COMPARISONS);

const isUserMacro = (text: string): boolean => /^\{\$[^{]*\}$/.test(text);

/** Gives a part another value: through its macro if it is one, and otherwise in the text. */
function setting(variant: Variant, part: Span, value: string): Change {
  const macro = textOf(variant, part);
  if (isUserMacro(macro)) return { macros: [{ macro, value, origin: GIVEN }] };
  return { expression: rewrite(variant.expression, [{ ...part, text: value }]) };
}

function lengthened(period: string, factor: number): string | undefined {
  if (/^#\d+$/.test(period)) return `#${Number(period.slice(1)) * factor}`;
  const seconds = (zabbixSeconds(period) ?? 0) * factor;
  if (seconds === 0) return undefined;
  return period.replace(/^\d+/, (amount) => String(Number(amount) * factor));
}

function longerPeriods(variant: Variant, call: HistoryCall): Candidate[] {
  const [part] = call.parameters;
  const [period = ""] = parametersOf(call, variant);
  return LENGTHENINGS.flatMap((factor) => {
    const longer = lengthened(period, factor);
    if (!part || !longer) return [];
    const title = `${call.name} over ${longer}, not ${period}`;
    return { kind: "window", title, change: setting(variant, part, longer) };
  });
}

/** In place of one value, several in a row. */
function repeatedValues(variant: Variant, comparison: Comparison, call: HistoryCall): Candidate[] {
  const item = textOf(variant, call.item);
  const replacing = (part: Span, text: string, title: string): Candidate => ({
    kind: "window",
    title,
    change: { expression: rewrite(variant.expression, [{ ...part, text }]) },
  });
  const { direction, operator, limit, node } = comparison;
  if (direction !== 0) {
    return SUSTAINED_PERIODS.map((period) =>
      replacing(
        call,
        `${sustainedBy(direction)}(${item},${period})`,
        `only after ${period} on end`,
      ),
    );
  }
  if (!("text" in limit)) return [];
  const test = `"${operator === "=" ? "eq" : "ne"}",${limit.text}`;
  return REPEATS.map((count) =>
    replacing(
      node,
      `count(${item},#${count},${test})=${count}`,
      `only after ${count} values in a row`,
    ),
  );
}

function windowCandidates(variant: Variant, comparison: Comparison): Candidate[] {
  const { measure, direction } = comparison;
  if (measure.kind !== "history") return [];
  if (measure.name === "last") {
    return measure.parameters.length === 0 ? repeatedValues(variant, comparison, measure) : [];
  }
  const sustained = direction === 0 ? ["min", "max"] : [sustainedBy(direction)];
  const calms = [...sustained, "avg", "percentile", "nodata"].includes(measure.name);
  return calms ? longerPeriods(variant, measure) : [];
}

function hysteresisCandidates(variant: Variant, comparison: Comparison): Candidate[] {
  const { measure, limit, direction } = comparison;
  if (direction === 0 || variant.rule.recovery || variant.rule.neverRecovers) return [];
  const [back, side] = direction > 0 ? ["<", "below"] : [">", "above"];
  const operand = (node: Node): string =>
    node.kind === "binary" ? `(${textOf(variant, node)})` : textOf(variant, node);
  const recovering = (title: string, recoveryExpression: string): Candidate => ({
    kind: "hysteresis",
    title: `recover only ${title}`,
    change: { recoveryExpression },
  });
  const withMargin = RECOVERY_MARGINS.map((margin) =>
    recovering(
      `${margin * 100}% ${side} the threshold`,
      `${operand(measure)}${back}${operand(limit)}*${1 - direction * margin}`,
    ),
  );
  if (measure.kind !== "history" || !["last", "min", "max", "avg"].includes(measure.name)) {
    return withMargin;
  }
  const calm = (period: string): string =>
    `${sustainedBy(-direction)}(${textOf(variant, measure.item)},${period})`;
  const inclusive = comparison.operator.includes("=") ? "" : "=";
  const afterCalm = CALM_PERIODS.map((period) =>
    recovering(`after ${period} of calm`, `${calm(period)}${back}${inclusive}${operand(limit)}`),
  );
  return [...withMargin, ...afterCalm];
}

/** These do not depend on the values, so the history that they need is known before any is read. */
export const rewritesOf = (variant: Variant): Candidate[] =>
  tunable(variant).flatMap((comparison) => [
    ...windowCandidates(variant, comparison),
    ...hysteresisCandidates(variant, comparison),
  ]);

/** The next number of two digits beyond `value`. */
function roundBeyond(value: number, direction: number): number {
  const step = 10 ** (Math.floor(Math.log10(Math.abs(value) || 1)) - 1);
  const steps = direction * (Math.floor((direction * value) / step + 1e-9) + 1);
  return Number((steps * step).toPrecision(3));
}

/** The number that sets a comparison's limit: the limit itself, or the one macro in it. */
function knobOf(variant: Variant, { limit }: Comparison): { part: Span; text: string } | undefined {
  const macros = nodesIn(limit).filter((node) => node.kind === "macro");
  const part = limit.kind === "number" ? limit : macros[0];
  if (!part || macros.length > 1) return undefined;
  const written = textOf(variant, part);
  if (isMasked(written, variant.macros)) return undefined;
  const text = variant.macros(written)?.value ?? written;
  return isPlainQuantity(text) ? { part, text } : undefined;
}

/** For each problem, the value that the knob would have needed to keep it from opening. */
function peaksOf(
  past: Past,
  variant: Variant,
  comparison: Comparison,
  knob: number,
  problems: Problem[],
) {
  const { measure, limit, direction } = comparison;
  const peaks = new Map<Problem, number>();
  let index = 0;
  traceOf([measure, limit], variant.rule, past, (clock, [value, threshold]) => {
    while ((problems[index]?.to ?? Infinity) < clock) index++;
    const problem = problems[index];
    if (!problem || clock < problem.from || value === undefined || threshold === undefined) return;
    const needed = "text" in limit ? value : (knob * value) / threshold;
    const peak = peaks.get(problem) ?? -direction * Infinity;
    if (Number.isFinite(needed) && direction * needed > direction * peak)
      peaks.set(problem, needed);
  });
  return [...peaks.values()].sort((a, b) => direction * (a - b));
}

/** Thresholds just beyond the peaks of the short problems. */
export function thresholdsOf(variant: Variant, past: Past, short: Problem[]): Candidate[] {
  return tunable(variant).flatMap((comparison) => {
    const { direction, measure } = comparison;
    const knob = direction === 0 ? undefined : knobOf(variant, comparison);
    if (!knob) return [];
    const suffix = knob.text.replace(/^[-\d.]+/, "");
    const [unit = 1, current = 0] = [`1${suffix}`, knob.text].map(suffixedNumber);
    const peaks = peaksOf(past, variant, comparison, current, short);
    const isPercentage = measure.kind === "history" && variant.itemOf(measure.item).units === "%";
    // A limit that no value can pass would only switch the trigger off.
    const canBePassed = (value: number): boolean =>
      direction > 0 ? !(isPercentage && current < 100 && value >= 100) : value > 0 || current <= 0;
    const values = SHARES_CLEARED.flatMap(
      (share) => peaks[Math.ceil(peaks.length * share) - 1] ?? [],
    )
      .map((peak) => roundBeyond(peak / unit, direction))
      .filter(
        (value) => direction * value * unit > direction * current && canBePassed(value * unit),
      );
    return [...new Set(values)].map(
      (value): Candidate => ({
        kind: "threshold",
        title: `threshold ${value}${suffix}, not ${knob.text}`,
        change: setting(variant, knob.part, `${value}${suffix}`),
      }),
    );
  });
}
