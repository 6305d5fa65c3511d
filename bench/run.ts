// `bun run bench [PART...]`: prints Markdown tables. docs/performance.md has the method and the current figures.
import { cpus } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { CHECKOUT, LARGE, type Lab, type Seed, startLab, stopAll } from "../lab/index.ts";
import { startProxy } from "../test/support/proxy.ts";
import { runLoad } from "./load.ts";
import { emptyRoundTrip, median } from "./measure.ts";
import { measureOperations } from "./operations.ts";
import { compareQuestions } from "./questions.ts";
import { measureStartup } from "./startup.ts";

const DELAY_MS = 30;
const PREFIX = `${CHECKOUT}-bench-`;

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    peer: { type: "string" },
    runs: { type: "string" },
    only: { type: "string", default: "" },
    keep: { type: "boolean" },
  },
});

const labOf = (seed: Seed): Promise<Lab> => startLab({ name: PREFIX + seed, version: "7.0", seed });

async function delayed(lab: Lab) {
  const proxy = await startProxy(lab, { delayMs: DELAY_MS });
  const trips: number[] = [];
  while (trips.length < 15) trips.push(await emptyRoundTrip(proxy));
  console.log(`\nOne empty round trip: ${median(trips).toFixed(1)} ms.`);
  return proxy;
}

const everyOperation = (seed: Seed, runs: number) => async (): Promise<void> => {
  const lab = await labOf(seed);
  await using proxy = await delayed(lab);
  await measureOperations(lab, proxy, seed, Number(options.runs ?? runs), new RegExp(options.only));
};

const PARTS: Record<string, () => Promise<void>> = {
  startup: measureStartup,
  small: everyOperation("small", 3),
  large: everyOperation("large", 3),
  async questions() {
    const lab = await labOf("large");
    const query = {
      hostids: await lab.hostId(LARGE.host),
      search: { name: LARGE.undeliveredProblem },
    };
    const [problem] = await lab.rpc<{ eventid: string }[]>("problem.get", query);
    await using proxy = await delayed(lab);
    await compareQuestions(
      lab,
      proxy,
      String(problem?.eventid),
      Number(options.runs ?? 15),
      options.peer,
    );
  },
  huge: everyOperation("huge", 1),
  load: async () => runLoad(await labOf("large")),
};

const parts = positionals.length > 0 ? positionals : ["startup", "small", "large", "questions"];
const unknown = parts.find((part) => !(part in PARTS));
if (unknown) {
  console.error(`There is no part '${unknown}'. The parts are: ${Object.keys(PARTS).join(", ")}.`);
  process.exit(2);
}

const cleanUp = async (): Promise<unknown> => options.keep || stopAll(PREFIX);
process.once("SIGINT", () => cleanUp().then(() => process.exit(130)));
try {
  await Bun.$`${process.execPath} ${join(import.meta.dir, "../build.ts")}`.quiet();
  console.log(
    `${cpus().length} cores of ${cpus()[0]?.model}, Bun ${Bun.version}, ${DELAY_MS} ms added to each request.`,
  );
  for (const part of parts) await PARTS[part]?.();
} finally {
  await cleanUp();
}
