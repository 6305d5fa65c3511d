import { HOUR } from "./calendar.ts";

const FEWEST_FLAPS = 3;
const LONGEST_CYCLE = HOUR;

export interface Firing {
  from: number;
  /** Undefined while it is open. */
  to: number | undefined;
}

/**
 * Of one trigger's problems, oldest first: the runs in which it recovered and fired again within
 * the hour each time.
 */
export function flappingRuns<Problem extends Firing>(problems: readonly Problem[]): Problem[][] {
  const runs: Problem[][] = [];
  for (const [index, problem] of problems.entries()) {
    const { from, to } = problems[index - 1] ?? {};
    const continues =
      from !== undefined &&
      to !== undefined &&
      to <= problem.from &&
      problem.from - from <= LONGEST_CYCLE;
    if (continues) runs.at(-1)?.push(problem);
    else runs.push([problem]);
  }
  return runs.filter(({ length }) => length >= FEWEST_FLAPS);
}
