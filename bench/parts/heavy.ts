import { LARGE } from "../../lab/index.ts";
import type { Part } from "../bench.ts";
import { measureCases, printCases } from "../cases.ts";
import type { Input } from "../channels.ts";

const search = LARGE.diskItem.key;

const QUESTIONS: [title: string, operation: string, Input][] = [
  ["triage", "triage", {}],
  ["timeline, 24 h", "timeline", { last: "24h" }],
  ["metrics top by last", "metrics.top", { search }],
  ["metrics top by max, 7 d", "metrics.top", { search, by: "max", last: "7d" }],
  ["report availability, 7 d", "report", { kind: "availability", last: "7d" }],
  ["alert coverage", "alert.coverage", {}],
];

export const part: Part = {
  summary: "six questions about the whole fleet",
  async run(bench) {
    const cases = QUESTIONS.map(([title, operation, input]) => ({
      title,
      operation,
      input,
      goal: 8,
    }));
    printCases("Heavy questions", await measureCases(bench, cases, { seed: "fleet", runs: 3 }), 4);
  },
};
