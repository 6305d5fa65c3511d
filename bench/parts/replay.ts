import { addCpuHistory, addItemHistory, LARGE, type Lab } from "../../lab/index.ts";
import type { Part } from "../bench.ts";
import { type Case, hostOfRun, measureCases, printCases } from "../cases.ts";
import type { Input } from "../channels.ts";
import { judged } from "../measure.ts";

const MOST_MEGABYTES = 300;
/** Between them they have about 10,000 numeric items. */
const HOSTS = 200;

const CPU = { search: "High CPU utilization" };
const WEEK = { ...CPU, last: "7d", macros: ["{$CPU.UTIL.CRIT}=40"] };

const onHost =
  (input: Input) =>
  (_: Lab, run: number): Input => ({ host: hostOfRun(run), ...input });

/** A group of the fleet's first hosts, without the unreachable ones, which have no values. */
async function groupOfFirst(lab: Lab, count: number): Promise<string> {
  const name = `First ${count}`;
  const rows = await lab.sql(`
    select distinct n, hostid from lab_level join items using (itemid) order by n limit ${count}`);
  const hosts = rows.map(([, hostid]) => ({ hostid }));
  await lab.rpc("hostgroup.massadd", { groups: [{ groupid: await lab.groupId(name) }], hosts });
  return name;
}

const ONE_HOST: Case[] = [
  { title: "triggers why", operation: "triggers.why", input: onHost(CPU), goal: 4 },
  {
    title: "triggers backtest, a week",
    operation: "triggers.backtest",
    input: onHost(WEEK),
    goal: 5,
  },
  {
    title: "triggers backtest, suggest",
    operation: "triggers.backtest",
    input: onHost({ ...CPU, last: "7d", suggest: true }),
  },
  {
    title: "metrics changed, one host",
    operation: "metrics.changed",
    input: onHost({ last: "30m" }),
    goal: 5,
  },
];

const MANY_HOSTS: Case[] = [
  {
    title: `triggers backtest, ${HOSTS} hosts`,
    operation: "triggers.backtest",
    input: async (lab) => ({ ...WEEK, group: await groupOfFirst(lab, HOSTS) }),
  },
  {
    title: "metrics changed, 10,000 items",
    operation: "metrics.changed",
    input: async (lab) => ({ group: await groupOfFirst(lab, HOSTS), last: "30m" }),
    goal: 30,
  },
];

export const part: Part = {
  summary: "triggers why and backtest, and metrics changed, on the fleet; run it after the others",
  async run(bench) {
    const lab = await bench.lab("fleet");
    const hosts = HOSTS + LARGE.unreachable;
    await Promise.all([addCpuHistory(lab, hosts), addItemHistory(lab, hosts)]);
    const one = await measureCases(bench, ONE_HOST, { seed: "fleet", runs: 5 });
    const many = await measureCases(bench, MANY_HOSTS, {
      seed: "fleet",
      runs: 1,
      channels: ["stdio"],
    });
    printCases("Replays and what changed", [...one, ...many]);
    for (const { of, stdio } of many) {
      if (!stdio?.peakMb) continue;
      console.log(`\nPeak MB of "${of.title}", against ${judged(stdio.peakMb, MOST_MEGABYTES)}.`);
    }
  },
};
