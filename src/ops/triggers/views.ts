import type { Threshold } from "./answers.ts";

export const thresholdText = ({ macro, value, origin }: Threshold): string =>
  value === null ? `${macro} is not defined` : `${macro} = ${value} (${origin})`;
