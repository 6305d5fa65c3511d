// `npm run bench -- PART...` prints Markdown tables. docs/performance.md has the method.
import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import { Bench, type Part } from "./bench.ts";
import { DELAY_MS, fail, milliseconds } from "./measure.ts";

const FOLDER = join(import.meta.dir, "parts");
const NAMES = readdirSync(FOLDER)
  .map((file) => basename(file, ".ts"))
  .sort();

const load = async (name: string): Promise<Part> => (await import(join(FOLDER, `${name}.ts`))).part;

async function usage(): Promise<string> {
  const lines = NAMES.map(async (name) => `  ${name.padEnd(12)}${(await load(name)).summary}`);
  return `Usage: npm run bench -- PART... [--runs N] [--only REGEX] [--keep]

${(await Promise.all(lines)).join("\n")}

  --runs N         answers for each figure
  --only REGEX     only the rows whose titles match
  --keep           leaves the labs running for the next run
  --peer COMMAND   for questions: another stdio server; it may use $ZABBIX_URL and $ZABBIX_TOKEN
  --cases FOLDER   for a part that scores cases`;
}

const text = { type: "string" } as const;
const { values: options, positionals: names } = parseArgs({
  allowPositionals: true,
  options: { runs: text, only: text, peer: text, cases: text, keep: { type: "boolean" } },
});
if (names.length === 0 || names.some((name) => !NAMES.includes(name))) {
  console.error(await usage());
  process.exit(2);
}

const bench = new Bench(options);
const close = (): Promise<void> => bench.close({ keepLabs: options.keep });
process.once("SIGINT", () => close().then(() => process.exit(130)));
try {
  await Bun.$`${process.execPath} ${join(import.meta.dir, "../build.ts")}`.quiet();
  const machine = `${cpus().length} cores of ${cpus()[0]?.model}`;
  console.log(`${machine}, Bun ${Bun.version}, ${DELAY_MS} ms added to each request.`);
  for (const name of names) {
    const run = async () => (await load(name)).run(bench).catch((error) => fail(name, error));
    console.error(`bench: ${name} took ${Math.round((await milliseconds(run)) / 1000)} s.`);
  }
} finally {
  await close();
}
