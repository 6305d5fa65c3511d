// The past that a plan shows: the last week's problems as they were, and as they would have been.
import { plural } from "../../../core/collections.ts";
import { WEEK } from "../../../domain/calendar.ts";
import { formatDuration } from "../../../domain/time.ts";
import type { Context } from "../../../zabbix/context.ts";
import type { BacktestRow } from "../answers.ts";
import type { Change, Trigger } from "../model/trigger.ts";
import type { Configuration } from "../model/variant.ts";
import { judgeEach } from "../queries/evidence.ts";
import { rowOf } from "./rows.ts";
import { outcomeOf, trialOf } from "./trial.ts";

/**
 * A macro can serve every port of a switch, and a plan should not wait for all of their histories.
 */
const MOST_REPLAYED = 24;
const MOST_NOTES = 5;

export interface Impact {
  /** Null if it could not be read. */
  backtest: BacktestRow[] | null;
  notes: string[];
}

function noteOf(row: BacktestRow, now: number): string {
  const { name, replayed, recorded, replayed_from } = row;
  if (!replayed || !recorded) return `"${name}" cannot be replayed: ${row.not_replayed}.`;
  const span = replayed_from ? formatDuration(now - Date.parse(replayed_from) / 1000) : "week";
  const outcome = replayed.count === recorded.count ? "would still have been" : "would have been";
  const doubt =
    row.matches_recorded === false ? " Even unchanged, its replay differs from the record." : "";
  return (
    `"${name}": ${plural(recorded.count, "problem")} in the last ${span} ` +
    `${outcome} ${replayed.count}.${doubt}`
  );
}

const shiftOf = ({ replayed, recorded }: BacktestRow): number =>
  replayed && recorded ? Math.abs(replayed.count - recorded.count) : 0.5;

export async function impactOf(
  context: Context,
  triggers: Trigger[],
  change: Change | undefined,
  configuration: Configuration,
): Promise<Impact> {
  const { now } = context;
  const window = { from: now - WEEK, to: now };
  const setting = { window, seesEverything: await context.zabbix.seesEverything() };
  const enabledFirst = triggers.toSorted((a, b) => Number(b.isEnabled) - Number(a.isEnabled));
  const trials = enabledFirst
    .slice(0, MOST_REPLAYED)
    .map((trigger) => trialOf(context, trigger, change, configuration));
  const rows = await context.optional(
    "the last week's values",
    judgeEach(context, trials, window, (trial, findings) =>
      rowOf(trial, outcomeOf(trial, findings), setting),
    ),
  );
  if (!rows)
    return { backtest: null, notes: ["Its effect on the last week could not be worked out."] };
  rows.sort((a, b) => shiftOf(b) - shiftOf(a));
  const notes = rows.slice(0, MOST_NOTES).map((row) => noteOf(row, now));
  if (triggers.length > notes.length) {
    notes.push(
      `${rows.length} of ${triggers.length} triggers were replayed; those above change most.`,
    );
  }
  return { backtest: rows, notes };
}
