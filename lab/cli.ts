import { parseArgs } from "node:util";
import {
  CHECKOUT,
  DEFAULT_LAB,
  findLab,
  LAB_VERSIONS,
  type Lab,
  SEED_NAMES,
  shellExports,
  startLab,
  stopLab,
} from "./index.ts";
import { allRecords, DRIVERS, findRecord, type LabRecord } from "./records.ts";

const USAGE = `Usage: npm run lab -- COMMAND [VERSION] [--name NAME]

  up      starts a lab (7.0 with the small seed by default) and prints its shell exports
            --seed ${SEED_NAMES.join("|")}|none
            --all-templates   with every official template
            --pollers         with SNMP, HTTP and ICMP checks and web scenarios
  down    stops a lab and deletes its data
            --all             also this checkout's demo and test labs
  status  lists your labs
  start --daemon server|agent|proxy|snmp
  stop --daemon server|agent|proxy|snmp
  crash   kills the server`;

const OPTIONS = {
  name: { type: "string" },
  seed: { type: "string" },
  "all-templates": { type: "boolean" },
  pollers: { type: "boolean" },
  all: { type: "boolean" },
  daemon: { type: "string" },
} as const;

const parse = () => parseArgs({ allowPositionals: true, options: OPTIONS });

type Flags = ReturnType<typeof parse>["values"] & { version?: string };

const recordsOf = ({ version }: Flags): LabRecord[] =>
  allRecords().filter((lab) => lab.version === (version ?? lab.version));

const idOf = ({ name = DEFAULT_LAB, version = String(LAB_VERSIONS[0]) }: Flags) => ({
  name,
  version,
});

function oneOf<T extends string>(known: readonly T[], wanted: string | undefined, what: string): T {
  const found = known.find((name) => name === wanted);
  if (!found) throw new Error(`There is no ${what} "${wanted ?? ""}".\n${USAGE}`);
  return found;
}

/** What the flags leave unsaid stays as it is in a lab that is up. */
async function up(flags: Flags): Promise<void> {
  const id = idOf(flags);
  const existing: Partial<LabRecord> = findRecord(id) ?? { seed: "small" };
  const seed = oneOf([...SEED_NAMES, "none"], flags.seed ?? existing.seed ?? "none", "seed");
  const lab = await startLab({
    ...existing,
    ...id,
    seed: seed === "none" ? undefined : seed,
    allTemplates: flags["all-templates"] ?? existing.allTemplates,
    pollers: flags.pollers ?? existing.pollers,
  });
  console.log(shellExports(lab));
}

async function down(flags: Flags): Promise<void> {
  const { name } = idOf(flags);
  const labs = recordsOf(flags).filter(
    (lab) => lab.name === name || (flags.all && lab.name.startsWith(`${CHECKOUT}-`)),
  );
  await Promise.all(labs.map(stopLab));
  for (const lab of labs) console.error(`Stopped ${lab.name} ${lab.version}.`);
  if (labs.length === 0) console.error(`No lab is named ${name}.`);
}

async function stateOf(lab: LabRecord): Promise<string> {
  if (!lab.token) return "starting";
  return (await DRIVERS[lab.driver].isRunning(lab)) ? "running" : "dead";
}

async function status(flags: Flags): Promise<void> {
  const labs = recordsOf(flags).filter((lab) => lab.name === (flags.name ?? lab.name));
  for (const lab of labs) {
    const { name, version, seed = "none", port, folder } = lab;
    const url = `http://127.0.0.1:${port}`;
    console.log([name, version, seed, await stateOf(lab), url, folder].join("\t"));
  }
  if (labs.length === 0) console.error("No labs.");
}

function labOf(flags: Flags): Lab {
  const id = idOf(flags);
  const lab = findLab(id);
  if (!lab) throw new Error(`No lab is named ${id.name}.`);
  return lab;
}

const daemonOf = ({ daemon }: Flags) =>
  oneOf(["server", "agent", "proxy", "snmp"], daemon, "daemon");

async function start(flags: Flags): Promise<void> {
  const daemon = daemonOf(flags);
  const lab = labOf(flags);
  await (daemon === "proxy" ? lab.createLiveProxy() : lab.startDaemon(daemon));
}

const COMMANDS: Record<string, (flags: Flags) => Promise<void>> = {
  up,
  down,
  status,
  start,
  stop: (flags) => labOf(flags).stopDaemon(daemonOf(flags)),
  crash: (flags) => labOf(flags).killServer(),
};

try {
  const { positionals, values } = parse();
  const [verb = "", version] = positionals;
  const command = COMMANDS[verb];
  if (!command) throw new Error(USAGE);
  await command({ ...values, version });
} catch (error) {
  console.error((error as Error).message);
  process.exit(1);
}
