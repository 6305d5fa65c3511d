// Sets of problems: measuring one, and comparing two.
import { lengthOf, overlapOf, type Window } from "../../../domain/time.ts";

/** `to` is undefined while it is open. */
export interface Problem {
  from: number;
  to: number | undefined;
}

export const overlaps = ({ from, to = Infinity }: Problem, window: Window): boolean =>
  from <= window.to && (to > window.from || from >= window.from);

/** Problems that are open together count once. They come oldest first. */
export function secondsInProblem(problems: Problem[], window: Window): number {
  let [seconds, countedUntil] = [0, window.from];
  for (const { from, to = window.to } of problems) {
    seconds += lengthOf(overlapOf({ from, to }, { from: countedUntil, to: window.to }));
    countedUntil = Math.max(countedUntil, to);
  }
  return seconds;
}

/** The first start or end inside the window that one set has and the other lacks. */
export function firstDifference(
  a: Problem[],
  b: Problem[],
  window: Window,
  tolerance: number,
): number | undefined {
  const isInside = (clock: number): boolean =>
    clock >= window.from + tolerance && clock <= window.to - tolerance;
  const differences = (["from", "to"] as const).flatMap((edge) => {
    const [left = [], right = []] = [a, b].map((problems) =>
      problems.flatMap((problem) => problem[edge] ?? []).sort((x, y) => y - x),
    );
    while (left.length > 0 || right.length > 0) {
      const [x = Infinity, y = Infinity] = [left.at(-1), right.at(-1)];
      const isMatched = Math.abs(x - y) <= tolerance;
      if (!isMatched && isInside(Math.min(x, y))) return Math.min(x, y);
      if (isMatched || x < y) left.pop();
      if (isMatched || y < x) right.pop();
    }
    return [];
  });
  return differences.length > 0 ? Math.min(...differences) : undefined;
}
