import { LARGE, type Lab } from "../../lab/index.ts";
import { product } from "../../test/support/product.ts";
import type { Bench, Part } from "../bench.ts";
import { type Case, hostOfRun, measureCases, printCases } from "../cases.ts";
import { commandLine, type Input, operationNamed } from "../channels.ts";
import { type Cell, geometricMean, judged, measure, printTable, slowLink } from "../measure.ts";

const RUNS = 7;

type Unseen = (lab: Lab, run: number) => Promise<Input>;

const host =
  (more: Input = {}): Unseen =>
  async (_, run) => ({ host: hostOfRun(run), ...more });

const event: Unseen = async (lab, run) => {
  const query = { output: ["eventid"], hostids: await lab.hostId(hostOfRun(run)) };
  const [problem] = await lab.rpc<{ eventid: string }[]>("problem.get", query);
  return { event: problem?.eventid };
};

const QUESTIONS: (Case & { input: Unseen })[] = [
  { title: "A host's problems", operation: "problems.list", input: host() },
  { title: "Its status", operation: "host.status", input: host() },
  { title: "Its investigation", operation: "host.investigate", input: host() },
  { title: "Its latest values", operation: "metrics.latest", input: host({ limit: 25 }) },
  {
    title: "A day of its CPU history",
    operation: "metrics.history",
    input: host({ search: LARGE.historyItem.name, last: "24h" }),
  },
  { title: "One problem", operation: "problems.get", input: event },
  { title: "Why nobody was told of it", operation: "alert.why", input: event },
];

async function withoutHints(bench: Bench): Promise<void> {
  const rows: Cell[][] = [];
  const trips: number[] = [];
  for (const { title, operation, input } of QUESTIONS.filter(({ title }) => bench.wants(title))) {
    await using link = await slowLink(await bench.lab("fleet"));
    const figures = await measure(link, bench.runs(RUNS), async (run) => {
      const [newcomer, given] = [commandLine(product(link.target)), await input(link.lab, run)];
      return () => newcomer.ask(operationNamed(operation), given);
    });
    const { roundTrips, requests, waves, bytes, phpMs } = figures;
    trips.push(roundTrips);
    rows.push([title, roundTrips.toFixed(1), "", `${requests} in ${waves}`, bytes / 1000, phpMs]);
  }
  const mean = geometricMean(trips);
  printTable(
    "A command on a machine with no hints",
    ["Question", "Round trips", "Goal", "Requests in waves", "kB read", "PHP ms"],
    [...rows, ["Geometric mean", mean.toFixed(1), judged(mean, 3)]],
  );
}

export const part: Part = {
  summary: "questions about names not heard before, and commands with no hints, on the fleet",
  async run(bench) {
    const results = await measureCases(bench, QUESTIONS, { seed: "fleet", runs: RUNS });
    printCases("The first time", results, 1.8);
    await withoutHints(bench);
  },
};
