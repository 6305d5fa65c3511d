// What the record and a replay show of one trigger in a window.
import { blanksIn } from "../../../chart/plot.ts";
import { MINUTE } from "../../../domain/calendar.ts";
import { lengthOf, type Window } from "../../../domain/time.ts";
import type { Context } from "../../../zabbix/context.ts";
import type { ExplainedTrigger } from "../answers.ts";
import { pastOf } from "../model/backtest.ts";
import { closestOf } from "../model/closest.ts";
import { samplesOf } from "../model/history.ts";
import { overlaps, type Problem } from "../model/problems.ts";
import { attempt, CannotReplay } from "../model/values.ts";
import type { Findings } from "../queries/evidence.ts";
import { describeClosest } from "./closeness.ts";
import { type Outcome, outcomeOf, type Trial } from "./trial.ts";

const SHORTEST_GAP = 15 * MINUTE;

export interface Inquiry extends Pick<Findings, "trigger" | "window" | "recorded" | "holds"> {
  trial: Trial;
  outcome: Outcome;
  closest: ExplainedTrigger["closest"];
  /**
   * The longest time in the window in which its first item's values, otherwise regular, were
   * missing.
   */
  gap?: Window;
  /** Whether one of its items has a value in a span. */
  hasValues(from: number, to: number): boolean;
}

function longestGap({ trigger, window, histories }: Findings): Window | undefined {
  const history = histories.get(trigger.items[0]?.itemid ?? "");
  const gaps = blanksIn(history ? samplesOf(history, window) : [], new Set(), SHORTEST_GAP);
  return gaps.sort((a, b) => lengthOf(b) - lengthOf(a))[0];
}

export function inquire(context: Context, trial: Trial, findings: Findings): Inquiry {
  const { trigger, window, holds, histories } = findings;
  const outcome = outcomeOf(trial, findings);
  const closest = attempt(() => {
    if (outcome.replayed instanceof CannotReplay) return null;
    const variant = findings.usable(trial.tried);
    const found = closestOf(variant.rule, pastOf(variant, findings, outcome), outcome.window.from);
    return found ? describeClosest(context, variant, found) : null;
  });
  const hasValues = (from: number, to: number): boolean =>
    trigger.items.some(({ itemid }) =>
      histories.get(itemid)?.clocks.some((clock) => clock >= from && clock <= to),
    );
  return {
    ...{ trial, trigger, window, holds, outcome, hasValues },
    gap: longestGap(findings),
    recorded: findings.recorded.filter((problem) => overlaps(problem, window)),
    closest: closest instanceof CannotReplay ? null : closest,
  };
}

/** The replayed problems that began when no recorded one was open, or was yet to come. */
export function unrecordedOf({ outcome: { replayed }, recorded }: Inquiry): Problem[] {
  if (replayed instanceof CannotReplay) return [];
  return replayed.problems.filter(({ from }) => !recorded.some(({ to = Infinity }) => from < to));
}
