import type { Part } from "../bench.ts";
import { measureCases, printCases, writeCases } from "../cases.ts";

/** These replay the past, or read every discovered item, before they change anything. */
const THOROUGH = ["thresholds.set", "triggers.update", "discoveryrules.set_lost_resources"];

export const part: Part = {
  summary: "every write, planned and applied, on the fleet",
  async run(bench) {
    const cases = writeCases().map((write) => ({
      ...write,
      goal: THOROUGH.includes(write.operation) ? 6 : 4,
    }));
    printCases("Every write", await measureCases(bench, cases, { seed: "fleet", runs: 3 }));
  },
};
