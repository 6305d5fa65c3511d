import { beforeAll, expect, test } from "bun:test";
import { rfc3339 } from "../../src/domain/time.ts";
import { eachLab } from "../support/lab.ts";
import { product, variables } from "../support/product.ts";
import { rpcError, startProxy } from "../support/proxy.ts";
import { HOUR, MINUTE, seedIncident } from "./changed-seed.ts";

eachLab("metrics-changed", {}, (lab) => {
  const { cli, terminal, mcp } = product(lab);
  let seeded;
  beforeAll(async () => {
    seeded = await seedIncident(lab);
  }, 120_000);

  const before = (minutes) => rfc3339(seeded.fired - minutes * MINUTE);
  const around = () => `--from ${seeded.fired - 30 * MINUTE} --to ${seeded.fired + 10 * MINUTE}`;
  const named = (rows, name) => rows.find((row) => row.name === name);

  test("an event gives the window, and the hosts that its trigger depends on", async () => {
    const { data, meta, warnings } = await cli(`metrics changed --event ${seeded.eventid}`);
    expect(meta).toMatchObject({ window: { from: before(30), to: before(-10) }, partial: false });
    expect(data.map(({ name }) => name).sort()).toEqual([
      ...["Agent version", "CPU utilization", "Link", "Pool size", "Response time", "Uptime"],
    ]);
    expect(named(data, "CPU utilization")).toMatchObject({
      ...{ host: "db", host_name: "Main database", change: "rose", since: before(12) },
      ...{ before: expect.closeTo(10, 0), during: expect.closeTo(90, 0), units: "%" },
    });
    expect(named(data, "CPU utilization").related.sort()).toEqual([
      "CPU idle time",
      "CPU user time",
    ]);
    expect(named(data, "Response time")).toMatchObject({ host: "shop", since: before(5) });
    expect(named(data, "Pool size")).toMatchObject({ change: "rose", before: 5, during: 50 });
    expect(named(data, "Link").summary).toBe("changed from up (1) to down (0)");
    expect(named(data, "Uptime")).toMatchObject({ change: "restarted", since: before(20) });
    expect(named(data, "Agent version")).toMatchObject({ before: "7.0.1", during: "7.0.2" });
    expect(warnings).toEqual([
      expect.stringMatching(/same at this time on most days: Backup writes/),
    ]);
  });

  test("a quiet window says so, and one without values is not called quiet", async () => {
    const quiet = await cli(`metrics changed --host db --to ${seeded.fired - HOUR}`);
    expect(quiet).toMatchObject({ data: [], meta: { partial: false } });
    expect(quiet.warnings).toContainEqual(expect.stringContaining("Nothing stands out"));
    const empty = await cli(`metrics changed --host shop --to ${seeded.fired - 20 * HOUR}`);
    expect(empty).toMatchObject({ data: [], meta: { partial: true } });
    expect(empty.warnings.join()).not.toContain("Nothing stands out");
  });

  test("trends narrow a large field, and only the likeliest have their history read", async () => {
    await using proxy = await startProxy(lab);
    const env = variables({ URL: proxy.url });
    const { data } = await cli(`metrics changed --group Crowd ${around()} --baseline 2d`, { env });
    expect(data).toMatchObject([{ host: "crowd", name: "Gauge 77", change: "rose" }]);
    const inFull = proxy.calls.filter(
      ({ method, params }) =>
        method === "history.get" && params.time_from < seeded.fired - 24 * HOUR,
    );
    expect(new Set(inFull.flatMap(({ params }) => params.itemids)).size).toBeLessThanOrEqual(50);
  });

  test("a large field without values is not called quiet", async () => {
    const { meta, warnings } = await cli(
      `metrics changed --group Crowd --to ${seeded.fired - 20 * HOUR} --baseline 2d`,
    );
    expect(meta.partial).toBe(true);
    expect(warnings.join()).not.toContain("Nothing stands out");
  });

  test("a host that falls silent is one row", async () => {
    const { data } = await cli(`metrics changed --host gone ${around()}`);
    expect(data).toMatchObject([
      { change: "silent", during: null, summary: "stopped reporting, with 2 other items" },
    ]);
  });

  test("configuration changes are listed, or said to be out of sight", async () => {
    await lab.rpc("trigger.update", {
      triggerid: seeded.shop.triggers["Shop is slow"],
      priority: 5,
    });
    const { data } = await cli("metrics changed --host shop");
    expect(data).toContainEqual(
      expect.objectContaining({
        change: "reconfigured",
        host: "shop",
        summary: expect.stringContaining("Admin updated this trigger"),
      }),
    );
    const { token } = await lab.createUser({ username: "reader", rights: { Shop: "read" } });
    const limited = await product({ url: lab.url, token }).cli(
      `metrics changed --event ${seeded.eventid}`,
    );
    expect(limited.data.map(({ host }) => host)).not.toContain("db");
    expect(limited.warnings).toContainEqual(expect.stringContaining("only a Super admin"));
  });

  test("without the earlier days, a routine job is shown and the answer is partial", async () => {
    const onCall = ({ method }) => (method === "trend.get" ? rpcError("No.") : undefined);
    await using proxy = await startProxy(lab, { onCall });
    const env = variables({ URL: proxy.url });
    const { data, meta } = await cli(`metrics changed --host db ${around()}`, { env });
    expect(named(data, "Backup writes")).toBeDefined();
    expect(meta.partial).toBe(true);
  });

  test("what many texts held before is found in a few queries, however old it is", async () => {
    const items = Array.from({ length: 80 }, (_, n) => ({
      key: `version[${n}]`,
      valueType: "text",
    }));
    const ids = Object.values((await lab.createHost({ host: "packages", items })).items);
    const end = seeded.fired - 30 * HOUR;
    // Half were last stored hours before and half weeks before, and one of each has changed.
    const rows = ids.flatMap((id, n) => [
      `(${id}, ${end - (n < 40 ? 3 : 500) * HOUR}, '1.0')`,
      `(${id}, ${end - MINUTE}, '${n % 40 === 0 ? "2.0" : "1.0"}')`,
    ]);
    await lab.sql(`insert into history_text (itemid, clock, value) values ${rows}`);
    await using proxy = await startProxy(lab);
    const env = variables({ URL: proxy.url });
    const { data } = await cli(`metrics changed --host packages --to ${end}`, { env });
    expect(data.flatMap(({ name, related = [] }) => [name, ...related])).toHaveLength(2);
    expect(data[0]).toMatchObject({ before: "1.0", during: "2.0" });
    expect(proxy.methods.filter((method) => method === "history.get")).toHaveLength(3);
  });

  test("a terminal gets bars, and a model a picture", async () => {
    const { text } = await terminal(`metrics changed --event ${seeded.eventid}`, { columns: 120 });
    expect(text).toMatch(/^Main database +CPU utilization +▁+[▇█]+ +rose from 10(\.\d)? % to/m);
    await using server = await mcp();
    const input = { event: seeded.eventid, chart: true, limit: 2 };
    const { content } = await server.client.callTool({
      name: "zabbix_metrics_changed",
      arguments: input,
    });
    expect(JSON.parse(content[0].text).meta).toMatchObject({
      returned: 2,
      total: 6,
      truncated: true,
    });
    expect(content[1]).toMatchObject({ type: "image", mimeType: "image/png" });
  });

  test.each([
    ["--host db --last 3d", /the longest is 1d/],
    ["--host db --baseline 60d", /longest baseline/],
    ["--host db --search nothing-like-it", /no monitored item/],
  ])("refuses %s", async (args, message) => {
    expect((await cli(`metrics changed ${args}`)).error.message).toMatch(message);
  });

  test("history shows one metric across hosts, each by its visible name", async () => {
    const { data } = await cli(`metrics history {db,shop} cpu ${around()}`);
    expect(data.series).toMatchObject([
      { host: "db", host_name: "Main database", name: "CPU utilization", summary: { count: 41 } },
      { host: "shop", name: "CPU utilization" },
    ]);
    const { text } = await terminal(`metrics history {db,shop} cpu ${around()}`);
    expect(text).toMatch(/━━ Main database\n *━━ shop/);
    expect((await cli("metrics history --group Shop cpu")).data.series).toMatchObject([
      { host: "shop" },
    ]);
    expect((await cli("metrics history --group Shop")).error.code).toBe("INVALID_ARGUMENTS");
    const top = await cli("metrics top cpu --host {db,gone} --by max --last 6h");
    expect(top.data).toMatchObject([{ host: "db", host_name: "Main database" }]);
  });

  test("history compares a window with an earlier one", async () => {
    const window = `--from ${seeded.fired - 10 * MINUTE} --to ${seeded.fired}`;
    const { data } = await cli(`metrics history db system.cpu.util ${window} --compare 1h`);
    expect(data.series[0].compared).toMatchObject({
      ...{ from: before(70), to: before(60), summary: { count: 11, avg: expect.closeTo(10, 0) } },
      change_percent: expect.closeTo(800, -2),
    });
  });

  test("a log is searched, but not inside what is masked", async () => {
    const search = async (text) =>
      (await cli(`metrics history shop log --last 6h --contains ${text}`)).data.series[0];
    expect(await search("DEADLOCK")).toMatchObject({
      summary: { count: 1 },
      points: [{ value: "Deadlock on 100% of tables" }],
    });
    expect((await search("%")).summary.count).toBe(1);
    expect((await search("password=hun")).summary.count).toBe(0);
    await lab.sql(`
      insert into history_log (itemid, clock, value)
      select itemid, ${seeded.fired} - 600 - n, 'A hunter came by'
      from items, generate_series(1, 3) n where key_ = 'app.log'`);
    expect(await search("hunter --limit 2")).toMatchObject({ summary: { count: 3 }, points: [{}] });
    expect((await cli("metrics history shop response --contains x")).error.code).toBe(
      "INVALID_ARGUMENTS",
    );
  });

  test("a discovered instance is shown and found, and a date in the future is marked", async () => {
    const { values } = (await cli("metrics latest ports 80443")).data;
    expect(values).toMatchObject([
      { name: "Errors on port eth80443", key: "portErrors[eth80443]", future: true },
    ]);
    const top = await cli("metrics top eth80443");
    expect(top.data).toMatchObject([{ key: "portErrors[eth80443]", value: 7, future: true }]);
    expect((await terminal("metrics latest ports")).text).toMatch(/\d+m( \d+s)? in the future/);
  });
});
