import type { Part } from "../bench.ts";
import { measureCases, printCases, readCases, writeCases } from "../cases.ts";

export const part: Part = {
  summary: "every operation, on the small estate",
  async run(bench) {
    const cases = [...readCases(), ...writeCases()];
    printCases("The small estate", await measureCases(bench, cases, { seed: "small", runs: 3 }));
  },
};
