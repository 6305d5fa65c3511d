import { type Firing, flappingRuns } from "../../../domain/flapping.ts";
import { median, typical } from "../../../domain/statistics.ts";
import type { Window } from "../../../domain/time.ts";
import { measureAvailability } from "./availability.ts";

export interface AnsweredFiring extends Firing {
  /** When it was first acknowledged. */
  acknowledgedAt?: number;
}

/** The figures that mean the same for one trigger as for all of them. */
export function responseTimes(problems: readonly AnsweredFiring[]) {
  const waits = problems.flatMap(({ from, acknowledgedAt: at }) =>
    at === undefined ? [] : Math.max(0, at - from),
  );
  const lengths = problems.flatMap(({ from, to }) => (to === undefined ? [] : to - from));
  return {
    problems: problems.length,
    median_duration_seconds: typical(median, lengths),
    acknowledged: waits.length,
    median_ack_seconds: typical(median, waits),
  };
}

/** For one trigger's problems, oldest first. */
export const measureNoise = (problems: readonly AnsweredFiring[], window: Window) => ({
  ...responseTimes(problems),
  flaps: flappingRuns(problems).flat().length,
  problem_seconds: measureAvailability(problems, window, { periods: [], excluded: false }).down,
});
