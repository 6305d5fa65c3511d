// Every operation through the command line, MCP over stdio and MCP over HTTP.
import type { Client } from "@modelcontextprotocol/sdk/client/index.js";
import type { Lab, Seed } from "../lab/index.ts";
import { commandName, flagName } from "../src/core/spelling.ts";
import type { Operation } from "../src/ops/define.ts";
import { operations } from "../src/ops/registry.ts";
import { httpClient, httpServer } from "../test/mcp/support.ts";
import { LARGE_VARIANTS, largeInputs, smallInputs } from "../test/support/inputs.ts";
import { product } from "../test/support/product.ts";
import type { LabProxy } from "../test/support/proxy.ts";
import { answerOf, type Input } from "./clients.ts";
import { type Figures, measure, printTable, residentMegabytes } from "./measure.ts";

type Ask = (operation: Operation, input: Input) => Promise<string>;

const named = (name: string): Operation =>
  operations.find((operation) => operation.name === name) as Operation;

const overMcp =
  (client: Client): Ask =>
  ({ kind, name, tool }, input) =>
    kind === "write"
      ? answerOf(client, "zabbix_write", { operation: name, params: input })
      : answerOf(client, tool as string, input);

export async function measureOperations(
  lab: Lab,
  proxy: LabProxy,
  estate: Seed,
  runs: number,
  only: RegExp,
): Promise<void> {
  const user = product({ url: proxy.url, token: lab.token });
  const bearer = crypto.randomUUID();
  await using stdio = await user.mcp();
  await using server = await httpServer(user, ["--bearer-token", bearer]);
  await using http = await httpClient(server.url, bearer);
  for (const client of [stdio.client, http]) await answerOf(client, "zabbix_maintenance_list", {});

  const cli: Ask = async ({ kind, name }, input) => {
    const flags = Object.entries(input).map(
      ([key, value]) =>
        `--${flagName(key)}=${typeof value === "object" ? JSON.stringify(value) : value}`,
    );
    const { ok, meta, stdout } = await user.cli([
      ...commandName(name).split(" "),
      ...flags,
      ...(kind === "write" ? ["--apply"] : []),
    ]);
    if (!ok || meta.partial) throw new Error(`${name} failed: ${stdout.slice(0, 600)}`);
    return stdout;
  };

  let turn = 0;
  const inputFor = async (name: string): Promise<Input> =>
    (estate === "small" ? await smallInputs(lab) : await largeInputs(lab, turn++))[name];
  // Each change is undone before the next, so that every run starts from the same estate.
  let applied: string | undefined;
  const restore = async (): Promise<void> => {
    if (applied) await overMcp(stdio.client)(named("undo"), { plan_id: applied });
    applied = undefined;
  };
  const time = async (ask: Ask, operation: Operation, fixed?: Input): Promise<Figures> => {
    const figures = await measure(proxy, runs, async () => {
      await restore();
      const change = async (): Promise<Input> => {
        const { data } = JSON.parse(
          await cli(named("triggers.disable"), await inputFor("triggers.disable")),
        );
        return { plan_id: data.plan_id };
      };
      const input =
        fixed ?? (operation.name === "undo" ? await change() : await inputFor(operation.name));
      return async () => {
        const answer = await ask(operation, input);
        const data =
          operation.kind === "write" && operation.name !== "undo" && JSON.parse(answer).data;
        if (data?.undoable) applied = data.plan_id;
        return answer;
      };
    });
    await restore();
    return figures;
  };

  const cases = [
    ...operations.map(({ name }): [string, string, Input?] => [commandName(name), name]),
    ...(estate === "small" ? [] : LARGE_VARIANTS),
  ].filter(([title]) => only.test(title));
  const rows: (string | number)[][] = [];
  for (const [title, name, fixed] of cases) {
    const operation = named(name);
    const hasTool = operation.kind === "write" || operation.tool !== undefined;
    const viaCli = await time(cli, operation, fixed);
    const viaStdio = hasTool ? await time(overMcp(stdio.client), operation, fixed) : undefined;
    const viaHttp = hasTool ? await time(overMcp(http), operation, fixed) : undefined;
    const { ms, requests, characters } = viaStdio ?? viaCli;
    rows.push([
      title,
      ...[viaCli, viaStdio, viaHttp].map((figures) => figures?.roundTrips.toFixed(1) ?? ""),
      ms,
      requests,
      characters,
    ]);
  }
  printTable(
    `Every operation, ${estate} estate`,
    ["Operation", "CLI", "stdio", "HTTP", "ms", "Requests", "Characters"],
    rows,
  );
  console.log(`\nThe stdio server then held ${Math.round(residentMegabytes(stdio.pid))} MB.`);
}
