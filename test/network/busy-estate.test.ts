import { beforeAll, describe, expect, test } from "bun:test";
import { DAY, flood, HOUR, seedEstate } from "../support/busy-estate.ts";
import { eachLab } from "../support/lab.ts";
import { product } from "../support/product.ts";
import { startProxy } from "../support/proxy.ts";

eachLab("network-busy-estate", { seed: "small" }, (lab) => {
  const zabbix = product(lab);
  let seeded;
  let window;
  const as = (role) => product({ url: lab.url, token: seeded.tokens[role] });
  const ago = (hours) => seeded.now - hours * HOUR;

  beforeAll(async () => {
    seeded = await seedEstate(lab);
    window = `--from ${ago(10)} --to ${ago(2)}`;
    await lab.rpc("user.update", { userid: "1", timezone: "UTC" });
  }, 300_000);

  test.each(["user", "admin"])(
    "a token of type %s gets the same figures, and is told what it cannot see",
    async (role) => {
      const limited = as(role);
      for (const command of [
        `report availability --group Uptime ${window}`,
        `report noise --group Uptime ${window}`,
      ]) {
        expect(await limited.data(command)).toEqual(await zabbix.data(command));
      }
      expect(await limited.data("metrics top load --by max")).toHaveLength(2);
      const triage = await limited.cli("triage");
      expect(triage.data.counts.total).toBe(4);
      expect(triage.warnings.join(" ")).toMatch(
        /this token may read.*|other users' failed notifications/,
      );
      const { data, meta, warnings } = await limited.cli(`timeline --host up1 ${window}`);
      expect([data.entries.length, data.summary.changes, meta.partial]).toEqual([11, null, true]);
      expect(warnings.join(" ")).toContain("audit log");
    },
  );

  test("over MCP, next steps are tool calls", async () => {
    await using mcp = await zabbix.mcp();
    const { data } = await mcp.call("zabbix_triage", { group: "Uptime" });
    expect(data.incidents[0].next).toBe(`zabbix_problem {"event":"${seeded.events.serviceB}"}`);
    expect(
      (await mcp.call("zabbix_metrics_top", { search: "Volume fill", above: 85 })).data,
    ).toMatchObject([{ host: "m3" }]);
  });

  test.each([
    ["timeline --host up1", /problem.*Slow|warning +up1 +Slow/],
    ["report availability --host up1", /up1 +\d+\.\d{4}%/],
    ["report noise", /6 +high +web10 +Nginx is down +15m +flapping/],
    [
      "metrics top vol[a,pused] --by time-to-full",
      /m1 +Volume fill +80 % +(9d 23h|10d) +\+2 % +good/,
    ],
  ])("%s reads well at a terminal", async (command, expected) => {
    expect((await zabbix.terminal(command, { columns: 120 })).text).toMatch(expected);
  });

  // Last, since it floods the estate.
  describe("with 6,000 unrelated problems and 25,000 past ones", () => {
    beforeAll(() => flood(lab, seeded.now), 120_000);

    test("triage is exact and under 8,000 characters, and the disasters lead", async () => {
      const [{ stdout, data }, list] = await Promise.all([
        zabbix.cli("triage"),
        zabbix.cli("problems list"),
      ]);
      expect(stdout.length).toBeLessThan(8000);
      expect(data.counts.total).toBe(list.meta.total);
      expect(data.more.incidents).toBeGreaterThan(5990);
      expect(data.incidents.slice(0, 2).map(({ title }) => title)).toEqual([
        "Switch is down",
        "Service B",
      ]);
      expect(data.incidents.at(-1).hosts).toEqual(["flood1"]);
    });

    test("reports read every chunk, and say how far they are", async () => {
      const past = {
        host: "flood1",
        from: `${seeded.now - 100 * DAY}`,
        to: `${seeded.now - 50 * DAY}`,
      };
      await using mcp = await zabbix.mcp();
      const steps = [];
      const call = { name: "zabbix_report", arguments: { kind: "availability", ...past } };
      const reply = await mcp.client.callTool(call, undefined, {
        onprogress: (step) => steps.push(step.message),
      });
      expect(reply.structuredContent.data.summary).toMatchObject({
        outages: 25_000,
        downtime_seconds: 750_000,
        mttr_seconds: 30,
      });
      expect(steps.join()).toContain("25000 problems");
      expect((await mcp.call("zabbix_timeline", past)).data.entries).toMatchObject([
        { kind: "flapping", count: 25_000 },
      ]);
    });

    test.each([
      ["event.get", "report noise --last 200d", /300000 problems overlap/],
      ["trigger.get", "triage", /300000 triggers match/],
    ])("more than the limit of %s is refused with a way out", async (counted, command, message) => {
      const onCall = ({ method, params }) => {
        if (method !== counted) return undefined;
        if (params.limit > 100_000) return { result: Array(params.limit).fill({ triggerid: "1" }) };
        return params.countOutput ? { result: "300000" } : undefined;
      };
      await using proxy = await startProxy(lab, { onCall });
      const { error } = await product({ url: proxy.url, token: lab.token }).cli(command);
      expect(error).toMatchObject({
        code: "INVALID_ARGUMENTS",
        message: expect.stringMatching(message),
        suggestion: expect.stringContaining("group"),
      });
    });
  });
});
