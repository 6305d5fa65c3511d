// Processor time, bytes and waves hardly depend on how busy the machine is, unlike round trips.
import type { Lab } from "../../lab/index.ts";
import type { RpcCall } from "../../test/support/proxy.ts";
import type { Part } from "../bench.ts";
import { heavyCases, mainFigures, measureCases, readCases, writeCases } from "../cases.ts";
import { type Cell, printTable } from "../measure.ts";

const MOST_CALLS_REPEATED = 40;
const LONGEST_LIST = 6;

const shortened = (_: string, value: unknown): unknown =>
  Array.isArray(value) && value.length > LONGEST_LIST ? `${value.length} values` : value;

/** Sends a read again on its own, to see what it costs beyond an empty request. */
async function costOf(lab: Lab, { method, params }: Pick<RpcCall, "method" | "params">) {
  const before = lab.cpuUsed();
  const { length: bytes } = JSON.stringify(await lab.rpc(method, params).catch(() => ""));
  await Bun.sleep(20);
  const after = lab.cpuUsed();
  const ms = after.php + after.database - before.php - before.database;
  return { ms, bytes, call: `${method} ${JSON.stringify(params, shortened).slice(0, 330)}` };
}

async function costliest(lab: Lab, calls: RpcCall[]): Promise<string> {
  const reads = calls.filter(({ method }) => method.endsWith(".get"));
  const kinds = Map.groupBy(reads, ({ method, params }) => `${method} ${Object.keys(params)}`);
  const costs = [];
  for (const alike of [...kinds.values()].slice(0, MOST_CALLS_REPEATED)) {
    costs.push({ ...(await costOf(lab, alike[0] as RpcCall)), times: alike.length });
  }
  return costs
    .toSorted((a, b) => b.ms * b.times - a.ms * a.times)
    .slice(0, 3)
    .filter(({ ms, times }, place) => place === 0 || ms * times > 50)
    .map(({ times, ms, bytes, call }) => {
      const cost = `${Math.round(ms)} ms, ${Math.round(bytes / 1000)} kB`;
      return `${times} like this: ${cost}, \`${call}\``;
    })
    .join("<br>");
}

export const part: Part = {
  summary: "every operation once on the fleet, with the calls that cost Zabbix most",
  async run(bench) {
    const rows: Cell[][] = [];
    const cases = [...readCases(), ...heavyCases(), ...writeCases()];
    const method = { seed: "fleet", runs: 1, channels: ["stdio"] } as const;
    for (const result of await measureCases(bench, cases, method)) {
      const figures = mainFigures(result);
      if (!figures) continue;
      const { requests, waves, bytes, phpMs, databaseMs, calls } = figures;
      const costs = [`${requests} in ${waves}`, bytes / 1000, phpMs, databaseMs];
      rows.push([result.of.title, ...costs, await costliest(await bench.lab("fleet"), calls)]);
    }
    const costs = ["Requests in waves", "kB read", "PHP ms", "Database ms"];
    printTable("Load on Zabbix", ["Operation", ...costs, "Costliest calls"], rows);
  },
};
