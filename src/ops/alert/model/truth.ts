/** Yes, no, or null for unknown. */
export type Truth = boolean | null;

export const not = (truth: Truth): Truth => (truth === null ? null : !truth);

export const any = (truths: readonly Truth[]): Truth =>
  truths.includes(true) || (truths.includes(null) ? null : false);

export const all = (truths: readonly Truth[]): Truth => not(any(truths.map(not)));

/** The answer on which every possibility agrees, if they do. */
export const agreed = (truths: readonly Truth[]): Truth =>
  any(truths) === all(truths) ? any(truths) : null;
