import type { Part } from "../bench.ts";
import { heavyCases, measureCases, printCases, readCases } from "../cases.ts";

export const part: Part = {
  summary: "every read, on the fleet",
  async run(bench) {
    const cases = [...readCases(), ...heavyCases()];
    printCases("Every read", await measureCases(bench, cases, { seed: "fleet", runs: 3 }));
  },
};
