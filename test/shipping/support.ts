import { join } from "node:path";

export const ROOT = join(import.meta.dir, "../..");

/** For `skipIf`. The skip is announced, since it leaves something unchecked. */
export function lacks(program) {
  if (Bun.which(program)) return false;
  console.warn(
    `SKIPPED the tests that need ${program}, which is not installed. .ci/run installs it where it can.`,
  );
  return true;
}
