// Start-up against the least that any program of this kind pays: an empty Bun program, and a bare
// SDK server.

import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { BINARY, product, scratch } from "../../test/support/product.ts";
import type { Part } from "../bench.ts";
import { median, milliseconds, printTable, residentMegabytes } from "../measure.ts";

const RUNS = 41;

async function compile(name: string): Promise<string> {
  const outfile = join(scratch(), name);
  const source = join(import.meta.dir, "../baselines", `${name}.ts`);
  const flags = ["--compile", "--minify", "--bytecode", "--format=esm"];
  await Bun.$`${process.execPath} build ${source} ${flags} --outfile ${outfile}`.quiet();
  return outfile;
}

/** Medians of two programs run in turn. */
async function race(...contenders: (() => Promise<number>)[]): Promise<number[]> {
  const times = contenders.map((): number[] => []);
  for (let run = 0; run < RUNS; run++)
    for (const [index, contender] of contenders.entries()) times[index]?.push(await contender());
  return times.map(median);
}

async function measureStartup(): Promise<void> {
  const [empty, bare] = [await compile("empty"), await compile("bare-server")];
  const env = product({ url: "http://127.0.0.1:9", token: "0".repeat(64) }).env();
  const exits = (command: string) => () =>
    milliseconds(() => Bun.spawnSync([command, "--version"], { env }));
  const open = async (command: string) => {
    const client = new Client({ name: "bench", version: "0" });
    const transport = new StdioClientTransport({ command, args: ["mcp"], env });
    await client.connect(transport);
    return { client, pid: transport.pid as number, tools: (await client.listTools()).tools };
  };
  const lists = (command: string) => async () => {
    const started = performance.now();
    const { client } = await open(command);
    const ms = performance.now() - started;
    await client.close();
    return ms;
  };

  const idle = await Promise.all([open(BINARY), open(bare)]);
  await Bun.sleep(5000);
  const memory = idle.map(({ pid }) => residentMegabytes(pid));
  await Promise.all(idle.map(({ client }) => client.close()));
  const row = (title: string, [ours = 0, baseline = 1]: number[]): string[] => [
    title,
    ours.toFixed(1),
    baseline.toFixed(1),
    (ours / baseline).toFixed(2),
  ];
  printTable(
    "Start-up",
    ["Measure", "This program", "Baseline", "Ratio"],
    [
      row("--version, ms; an empty Bun program", await race(exits(BINARY), exits(empty))),
      row("Spawn to tools/list, ms; a bare SDK server", await race(lists(BINARY), lists(bare))),
      row("Resident MB after 5 s idle; a bare SDK server", memory),
    ],
  );
  const { tools } = idle[0];
  console.log(
    `\ntools/list: ${tools.length} tools, ${countTokens(JSON.stringify(tools))} tokens (o200k).`,
  );
}

export const part: Part = {
  summary: "start-up, idle memory and the tool list",
  run: measureStartup,
};
