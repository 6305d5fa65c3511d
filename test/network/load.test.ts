import { expect, test } from "bun:test";
import { MAX_IN_FLIGHT } from "../../src/zabbix/client/server.ts";
import { httpClient, httpServer } from "../mcp/support.ts";
import { eachLab } from "../support/lab.ts";
import { product } from "../support/product.ts";
import { startProxy } from "../support/proxy.ts";

const CLIENTS = 50;

// Each call costs the real Zabbix about 15 ms of CPU, so `bun run bench load` makes the long run.
eachLab("load", { versions: ["7.0"] }, (lab) => {
  test("concurrent HTTP clients each get their own answers, and Zabbix a bounded number of requests", async () => {
    const groups = [{ groupid: await lab.groupId("Load") }];
    const names = Array.from({ length: CLIENTS }, (_, index) => `client-${index}-host`);
    await lab.createAll(
      "host",
      names.map((host) => ({ host, groups })),
    );
    await using proxy = await startProxy(lab);
    await using server = await httpServer(product({ url: proxy.url, token: lab.token }), [
      "--read-only",
    ]);
    const answers = await Promise.all(
      names.map(async (search) => {
        await using client = await httpClient(server.url);
        const found = new Set();
        for (let call = 0; call < 6; call++) {
          const { structuredContent } = await client.callTool({
            name: "zabbix_hosts",
            arguments: { search },
          });
          found.add(structuredContent.data.map(({ host }) => host).join());
        }
        return [...found].join();
      }),
    );
    expect(answers).toEqual(names);
    expect(proxy.mostInFlight).toBeLessThanOrEqual(MAX_IN_FLIGHT);
  });
});
