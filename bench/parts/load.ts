// Many HTTP clients at once against the real Zabbix: failures, mixed-up answers, memory and
// requests in flight.
import type { Lab } from "../../lab/index.ts";
import { httpClient, httpServer } from "../../test/mcp/support.ts";
import { product } from "../../test/support/product.ts";
import { startProxy } from "../../test/support/proxy.ts";
import type { Part } from "../bench.ts";
import { answerOf } from "../channels.ts";
import { milliseconds, printTable, residentMegabytes } from "../measure.ts";

const CLIENTS = 50;
const CALLS = 10_000;

async function runLoad(lab: Lab): Promise<void> {
  const hosts = await lab.rpc<{ hostid: string; host: string }[]>("host.get", {
    output: ["host"],
    limit: 1000,
  });
  await using proxy = await startProxy(lab);
  await using server = await httpServer(product({ url: proxy.url, token: lab.token }), [
    "--read-only",
  ]);
  const memory: number[] = [];
  let [started, failed, mixedUp] = [0, 0, 0];
  const runClient = async (): Promise<void> => {
    await using client = await httpClient(server.url);
    while (started < CALLS) {
      const { host, hostid } = hosts[started % hosts.length] as (typeof hosts)[number];
      if (++started % (CALLS / 5) === 0) memory.push(residentMegabytes(server.child.pid));
      const answer = await answerOf(client, "zabbix_hosts", { search: host, limit: 1 }).catch(
        () => undefined,
      );
      if (answer === undefined) failed++;
      else if (JSON.parse(answer).data[0].hostid !== hostid) mixedUp++;
    }
  };
  const ms = await milliseconds(() => Promise.all(Array.from({ length: CLIENTS }, runClient)));
  printTable(
    `Load: ${CLIENTS} HTTP clients`,
    [
      "Calls",
      "Seconds",
      "Failed",
      "Mixed up",
      "Most requests in flight",
      "Resident MB after each fifth",
    ],
    [[CALLS, ms / 1000, failed, mixedUp, proxy.mostInFlight, memory.map(Math.round).join(", ")]],
  );
}

export const part: Part = {
  summary: "10,000 calls from 50 HTTP clients at once",
  run: async (bench) => runLoad(await bench.lab("large")),
};
