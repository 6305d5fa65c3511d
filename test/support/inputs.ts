// An input for each operation, for the tests that run them all and for the benchmark.
// It is the operation's first example, unless an `inputs.ts` beside its tests gives a better one.
import { join } from "node:path";
import { LARGE } from "../../lab/index.ts";
import { operations } from "../../src/ops/registry.ts";

const TESTS = join(import.meta.dir, "..");
const files = [...new Bun.Glob("*/*inputs.ts").scanSync(TESTS)].sort();
const modules = await Promise.all(
  files.filter((path) => !path.startsWith("support/")).map((path) => import(join(TESTS, path))),
);

async function inputsFor(estate, known, lab) {
  const examples = operations.map(({ name, examples }) => [name, Object.values(examples)[0]]);
  const given = await Promise.all(modules.map((module) => module[estate]?.(known, lab)));
  return Object.assign(Object.fromEntries(examples), ...given);
}

async function knownObjects(lab, problemQuery) {
  const first = async (method, params) => (await lab.rpc(method, { ...params, limit: 1 }))[0] ?? {};
  const { eventid: event, objectid: trigger, name } = await first("problem.get", problemQuery);
  const { maintenanceid, name: maintenance } = await first("maintenance.get", {});
  const { mediatypeid } = await first("mediatype.get", { filter: { name: "Pager" } });
  const hostids = await lab.hostId(LARGE.stockHost);
  const rule = await first("discoveryrule.get", { hostids, sortfield: "name" });
  return { event, trigger, name, maintenanceid, maintenance, mediatypeid, rule };
}

export async function smallInputs(lab) {
  const known = await knownObjects(lab, { search: { name: "Replication lag" } });
  // A window that has ended gives the same answer each time.
  const to = String(Math.floor(Date.now() / 1000) - 60);
  return inputsFor("small", { ...known, to }, lab);
}

/** Each turn asks about another host, which only a list has named before. */
export async function largeInputs(lab, turn) {
  const host = `node-${String(4 + (turn % (LARGE.fullHosts - 3))).padStart(5, "0")}`;
  const known = await knownObjects(lab, { hostids: await lab.hostId(host) });
  const query = { output: ["triggerid"], host, filter: { flags: 0 }, limit: 1 };
  const [{ triggerid: undiscovered }] = await lab.rpc("trigger.get", query);
  return inputsFor("large", { ...known, host, undiscovered }, lab);
}

/** Heavier uses of the same operations, as `[title, operation, input]`. */
export const LARGE_VARIANTS = modules
  .flatMap(({ heavy = {} }) => Object.entries(heavy))
  .map(([title, call]) => [title, ...call]);
