import { Failure } from "../core/errors.ts";

type Prompts = typeof import("@clack/prompts");

/** Asks a person at the terminal. Prompts go to stderr, so that stdout holds only the answer. */
export async function ask<Answer>(
  prompt: (prompts: Prompts, streams: { output: NodeJS.WriteStream }) => Promise<Answer>,
): Promise<Exclude<Answer, symbol>> {
  const prompts = await import("@clack/prompts");
  const answer = await prompt(prompts, { output: process.stderr });
  if (typeof answer === "symbol")
    throw new Failure("APPROVAL_REQUIRED", "cancelled; nothing was changed");
  return answer as Exclude<Answer, symbol>;
}
