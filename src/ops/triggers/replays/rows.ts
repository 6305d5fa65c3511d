// An outcome as a row, and the warnings that go with it.
import { abridge, plural, unique } from "../../../core/collections.ts";
import { formatDuration, lengthOf, rfc3339, type Window } from "../../../domain/time.ts";
import type { Context } from "../../../zabbix/context.ts";
import type { BacktestRow, Comparison } from "../answers.ts";
import type { Problem } from "../model/problems.ts";
import { CannotReplay } from "../model/values.ts";
import { identityOf, obstacleText, tallyOf } from "./shown.ts";
import type { Outcome, Trial } from "./trial.ts";

/** A new item's first evaluations lack values, which is not worth a warning. */
const NOTABLE_UNKNOWNS = 0.1;
const DIFFERS = "A replay of the unchanged trigger differs from what was recorded";
const WHY_REPLAYS_DIFFER =
  "The trigger or its macros may have been different then, " +
  "or it was disabled, or a person closed a problem.";

export interface Setting {
  window: Window;
  seesEverything: boolean;
}

export function comparisonOf<Problems>(
  outcome: Outcome,
  { window, seesEverything }: Setting,
  describe: (problems: Problem[], covered: Window) => Problems,
): Comparison<Problems> {
  const { replayed, recorded, unchanged, partedAt, window: covered } = outcome;
  const isRefused = replayed instanceof CannotReplay;
  return {
    replayed: isRefused ? null : describe(replayed.problems, covered),
    not_replayed: isRefused ? obstacleText(replayed, seesEverything) : undefined,
    recorded: recorded ? describe(recorded, covered) : null,
    matches_recorded: unchanged ? partedAt === undefined : null,
    replayed_from: covered.from > window.from ? rfc3339(covered.from) : undefined,
  };
}

export const rowOf = ({ trigger }: Trial, outcome: Outcome, setting: Setting): BacktestRow => ({
  ...identityOf(trigger),
  ...comparisonOf(outcome, setting, tallyOf),
});

export function warnOfOutcome(context: Context, outcome: Outcome, setting: Setting): void {
  const { replayed, recorded = [], unchanged, partedAt, recordedEarlier, window } = outcome;
  if (replayed instanceof CannotReplay) {
    context.incomplete(`It cannot be replayed: ${obstacleText(replayed, setting.seesEverything)}.`);
    return;
  }
  if (window.from > setting.window.from) {
    const cause = outcome.isGone ? "Earlier history is gone" : "Zabbix has no earlier values";
    const leftOut =
      recordedEarlier > 0 ? `, without ${plural(recordedEarlier, "earlier problem")}` : "";
    const tell = outcome.isGone ? context.incomplete : context.warn;
    tell(
      `${cause}, so this covers only the last ${formatDuration(lengthOf(window))} ` +
        `of the window${leftOut}.`,
    );
  }
  if (unchanged && partedAt !== undefined) {
    context.warn(
      `${DIFFERS}, first at ${rfc3339(partedAt)}: ` +
        `${plural(unchanged.length, "problem")} against ${recorded.length}. ${WHY_REPLAYS_DIFFER}`,
    );
  }
  const { unknowns, evaluations, lastUnknown } = replayed;
  if (unknowns > evaluations * NOTABLE_UNKNOWNS) {
    context.warn(`${unknowns} of ${evaluations} evaluations have no result: ${lastUnknown}.`);
  }
}

/** For several rows, each of which says what applies to it. */
export function cautionsOf(rows: BacktestRow[], label: (row: BacktestRow) => string) {
  const naming = (test: (row: BacktestRow) => boolean, say: (names: string) => string) => {
    const names = unique(rows.filter(test).map(label));
    return names.length > 0 && say(abridge(names));
  };
  return {
    refused: naming(
      (row) => row.replayed === null,
      (names) => `Not replayed, and in no total: ${names}.`,
    ),
    shortened: naming(
      (row) => row.replayed_from !== undefined,
      (names) => `History covers only the later part of the window for ${names}.`,
    ),
    differing: naming(
      (row) => row.matches_recorded === false,
      (names) => `${DIFFERS} for ${names}. ${WHY_REPLAYS_DIFFER}`,
    ),
  };
}
