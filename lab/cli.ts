import { parseArgs } from "node:util";
import {
  CHECKOUT,
  DEFAULT_LAB,
  LAB_VERSIONS,
  SEED_NAMES,
  shellExports,
  startLab,
  stopLab,
} from "./index.ts";
import { allRecords, DRIVERS } from "./records.ts";

const USAGE = `Usage: npm run lab -- up|down|status [VERSION] [--name NAME] [--seed ${SEED_NAMES.join("|")}|none] [--all]

  up      starts a lab (7.0 with the small seed by default) and prints its shell exports
  down    stops a lab and deletes its data; --all stops this checkout's demo and test labs
  status  lists your labs`;

async function main(): Promise<void> {
  const { positionals, values } = parseArgs({
    allowPositionals: true,
    options: { name: { type: "string" }, seed: { type: "string" }, all: { type: "boolean" } },
  });
  const [verb, version] = positionals;
  const { name = DEFAULT_LAB } = values;
  const chosen = allRecords().filter((lab) => lab.version === (version ?? lab.version));

  if (verb === "up") {
    const id = { name, version: version ?? String(LAB_VERSIONS[0]) };
    // Without --seed, a lab that is up stays as it is.
    const existing = chosen.find((lab) => lab.name === name && lab.version === id.version);
    const wanted = values.seed ?? (existing ? (existing.seed ?? "none") : "small");
    const seed = SEED_NAMES.find((known) => known === wanted);
    if (!seed && wanted !== "none") throw new Error(`There is no seed "${wanted}".\n${USAGE}`);
    console.log(shellExports(await startLab({ ...id, seed })));
  } else if (verb === "down") {
    const labs = chosen.filter(
      (lab) => lab.name === name || (values.all && lab.name.startsWith(`${CHECKOUT}-`)),
    );
    await Promise.all(labs.map(stopLab));
    console.error(
      labs.map((lab) => `Stopped ${lab.name} ${lab.version}.`).join("\n") ||
        `No lab is named ${name}.`,
    );
  } else if (verb === "status") {
    const labs = chosen.filter((lab) => lab.name === (values.name ?? lab.name));
    for (const lab of labs) {
      const state = !lab.token
        ? "starting"
        : (await DRIVERS[lab.driver].isRunning(lab))
          ? "running"
          : "dead";
      console.log(
        [
          lab.name,
          lab.version,
          lab.seed ?? "none",
          state,
          `http://127.0.0.1:${lab.port}`,
          lab.folder,
        ].join("\t"),
      );
    }
    if (labs.length === 0) console.error("No labs.");
  } else {
    throw new Error(USAGE);
  }
}

await main().catch((error: Error) => {
  console.error(error.message);
  process.exit(1);
});
