// Measures a list of questions through each channel, and prints them as one table.
import { FLEET, LARGE, type Lab, type Seed } from "../lab/index.ts";
import { commandName } from "../src/core/spelling.ts";
import { operations } from "../src/ops/registry.ts";
import { LARGE_VARIANTS, largeInputs, smallInputs } from "../test/support/inputs.ts";
import { product } from "../test/support/product.ts";
import type { RpcCall } from "../test/support/proxy.ts";
import type { Bench } from "./bench.ts";
import {
  CHANNELS,
  type Channel,
  type ChannelName,
  commandLine,
  confirmed,
  type Input,
  openChannel,
  operationNamed,
  toolCall,
} from "./channels.ts";
import {
  type Cell,
  type Figures,
  fail,
  geometricMean,
  judged,
  type Link,
  measure,
  peakMegabytes,
  printTable,
  slowLink,
} from "./measure.ts";

export interface Case {
  title: string;
  operation: string;
  /** A function gives each run an input of its own. */
  input: Input | ((lab: Lab, run: number, channel: Channel) => Input | Promise<Input>);
  /** The most round trips that it should take over stdio. */
  goal?: number;
}

interface Taken extends Figures {
  /** Those of the last run. */
  calls: RpcCall[];
  peakMb?: number;
}

export interface Measured extends Partial<Record<ChannelName, Taken>> {
  of: Case;
}

export interface Method {
  seed: Seed;
  runs: number;
  channels?: readonly ChannelName[];
}

/** Each run has another host, of those with values and problems. */
export const hostOfRun = (run: number): string =>
  `node-${String(4 + (run % (LARGE.fullHosts - 3))).padStart(5, "0")}`;

/** The fleet has the large estate's names, except that its disks have the official template's. */
function onEstate(lab: Lab, input: Input): Input {
  if (lab.site.seed !== "fleet") return input;
  return JSON.parse(JSON.stringify(input).replaceAll(LARGE.diskItem.key, FLEET.diskItem.key));
}

/** Takes a change back, so that every run starts from the same estate. */
async function undo({ user }: Channel, answer: string | undefined): Promise<void> {
  const { undoable, plan_id, operation } = JSON.parse(answer ?? "{}").data ?? {};
  if (!undoable || operation === "undo") return;
  const undoing = operationNamed("undo");
  await commandLine(user).ask(undoing, await confirmed(user, undoing, { plan_id }));
}

const inputOfRun = async (
  { input }: Case,
  lab: Lab,
  run: number,
  channel: Channel,
): Promise<Input> =>
  onEstate(lab, typeof input === "function" ? await input(lab, run, channel) : input);

async function measureCase(
  link: Link,
  name: ChannelName,
  wanted: Case,
  runs: number,
): Promise<Taken> {
  const asked = operationNamed(wanted.operation);
  await using channel = await openChannel(name, link);
  let change: string | undefined;
  const figures = await measure(link, runs, async (run) => {
    await undo(channel, change);
    const input = await inputOfRun(wanted, link.lab, run, channel);
    return async () => {
      const answer = await channel.ask(asked, input);
      if (asked.kind === "write") change = answer;
      return answer;
    };
  });
  const { calls } = link.proxy;
  link.proxy.reset();
  await undo(channel, change);
  return { ...figures, calls, peakMb: channel.pid && peakMegabytes(channel.pid) };
}

/** A read with no tool, and a write that needs a person, can only be commands. */
async function asCommandOnly({ lab }: Link, wanted: Case): Promise<Case | undefined> {
  const asked = operationNamed(wanted.operation);
  if (!toolCall(asked, {})) return wanted;
  if (asked.kind !== "write" || asked.name === "undo") return undefined;
  const channel = commandLine(product(lab));
  const input = await confirmed(channel.user, asked, await inputOfRun(wanted, lab, 0, channel));
  return input.confirm ? { ...wanted, input } : undefined;
}

async function measureOn(
  link: Link,
  wanted: Case,
  channels: readonly ChannelName[],
  runs: number,
): Promise<Measured> {
  const command = await asCommandOnly(link, wanted);
  const result: Measured = { of: wanted };
  for (const name of command ? (["cli"] as const) : channels) {
    const failed = (error: unknown) => fail(`${wanted.title} over ${name}`, error);
    result[name] = await measureCase(link, name, command ?? wanted, runs).catch(failed);
  }
  return result;
}

/** Each case gets new servers, which have heard none of its names. */
export async function measureCases(
  bench: Bench,
  cases: Case[],
  method: Method,
): Promise<Measured[]> {
  const { seed, runs, channels = CHANNELS } = method;
  const results: Measured[] = [];
  for (const wanted of cases.filter(({ title }) => bench.wants(title))) {
    await using link = await slowLink(await bench.lab(seed));
    const failed = (error: unknown): Measured => fail(wanted.title, error) ?? { of: wanted };
    results.push(await measureOn(link, wanted, channels, bench.runs(runs)).catch(failed));
  }
  return results;
}

/** Over stdio where the operation has a tool. */
export const mainFigures = ({ stdio, cli }: Measured): Taken | undefined => stdio ?? cli;

function rowOf(result: Measured): Cell[] {
  const { title, goal } = result.of;
  const main = mainFigures(result);
  if (!main) return [title, "**failed**"];
  const cell = (name: ChannelName): string =>
    name in result ? (result[name]?.roundTrips.toFixed(1) ?? "**failed**") : "";
  return [
    ...[title, ...CHANNELS.map(cell), goal ? judged(main.roundTrips, goal) : ""],
    ...[main.ms, `${main.requests} in ${main.waves}`, main.bytes / 1000],
    ...[main.phpMs, main.databaseMs, main.characters, main.peakMb || ""],
  ];
}

export function meanOf(results: Measured[], name: ChannelName): number | undefined {
  const mean = geometricMean(results.map((result) => result[name]?.roundTrips ?? Number.NaN));
  return Number.isNaN(mean) ? undefined : mean;
}

/** With `meanGoal`, a last row has the geometric means. */
export function printCases(title: string, results: Measured[], meanGoal?: number): void {
  const rows = results.map(rowOf);
  if (meanGoal) {
    const means = CHANNELS.map((name) => meanOf(results, name)?.toFixed(1) ?? "");
    rows.push(["Geometric mean", ...means, judged(meanOf(results, "stdio"), meanGoal)]);
  }
  const costs = [
    "ms",
    "Requests in waves",
    "kB read",
    "PHP ms",
    "Database ms",
    "Characters",
    "Peak MB",
  ];
  printTable(title, ["Round trips", "CLI", "stdio", "HTTP", "Goal", ...costs], rows);
}

const inputOf = async (name: string, lab: Lab, run: number): Promise<Input> =>
  (lab.site.seed === "small" ? await smallInputs(lab) : await largeInputs(lab, run))[name];

/** A change for `undo` to take back. */
async function madeChange(lab: Lab, run: number, channel: Channel): Promise<Input> {
  const input = await inputOf("triggers.disable", lab, run);
  const answer = await channel.ask(operationNamed("triggers.disable"), input);
  return { plan_id: JSON.parse(answer).data.plan_id };
}

/** An operation with the input that the tests give it. */
export const usualCase = (name: string): Case => ({
  title: commandName(name),
  operation: name,
  input: name === "undo" ? madeChange : (lab, run) => inputOf(name, lab, run),
});

export const readCases = (): Case[] =>
  operations.filter(({ kind }) => kind !== "write").map(({ name }) => usualCase(name));

export const writeCases = (): Case[] =>
  operations.filter(({ kind }) => kind === "write").map(({ name }) => usualCase(name));

/** Heavier uses of the same operations, for the large estates. */
export const heavyCases = (): Case[] =>
  LARGE_VARIANTS.map(([title, operation, input]) => ({ title, operation, input }) as Case);
