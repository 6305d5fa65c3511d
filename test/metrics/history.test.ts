import { beforeAll, expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { rfc3339 } from "../../src/domain/time.ts";
import { eachLab } from "../support/lab.ts";
import { product, variables } from "../support/product.ts";
import { rpcError, startProxy } from "../support/proxy.ts";
import { DAY, HOUR, seedHistory } from "./history-seed.ts";

const TOOL = "zabbix_metrics_history";

/** Whether an indexed PNG has something close to the colour of a disaster, which nothing else in a chart is. */
function showsDisaster(png) {
  const at = png.indexOf("PLTE");
  const palette = png.subarray(at + 4, at + 4 + png.readUInt32BE(at - 4));
  const isRed = (index) =>
    [0xe4, 0x59, 0x59].every((part, offset) => Math.abs(palette[index + offset] - part) < 16);
  return palette.some((_, index) => index % 3 === 0 && isRed(index));
}

eachLab("history", {}, (lab) => {
  const { cli, terminal, mcp, home } = product(lab);
  let host, items, now, end;

  beforeAll(async () => {
    ({ host, items, now, end } = await seedHistory(lab));
  });

  async function ask(words, options) {
    const answer = await cli(`metrics history ${host} ${words}`, options);
    expect(answer).toMatchObject({ ok: true });
    return { ...answer, ...answer.data.series[0] };
  }
  const between = (from, to) => `--from ${from} --to ${to}`;
  const highest = (points) => Math.max(...points.map(({ max, value }) => max ?? value));

  test.each([
    ["day", "24h", "history", 98.5, () => now - 20 * HOUR],
    ["only.trends", "60d", "trends", 500, () => end - 50 * DAY],
    ["only.history", "60d", "history", 500, () => end - 50 * DAY + 600],
    ["late", "60d", "both", 500, () => end - 50 * DAY + 7],
    ["sent.late", "60d", "both", 500, () => end - 50 * DAY + 7],
  ])("the spike of %s is the maximum of %s", async (key, last, source, max, at) => {
    const found = await ask(`${key} --last ${last}`);
    expect(found).toMatchObject({ source, summary: { max, peak_at: rfc3339(at()) } });
    expect(found.summary.peak_in_hour).toBe(source === "trends" ? true : undefined);
    expect(highest(found.points)).toBe(max);
    expect(found.gaps).toBeUndefined();
  });

  test("five days of history asked for seven are completed from trends", async () => {
    const week = await ask(`five.days ${between(end - 7 * DAY, end)}`);
    expect(week).toMatchObject({
      source: "both",
      covers: { from: rfc3339(end - 7 * DAY), to: rfc3339(end - 60) },
      summary: { max: 500, count: 7 * 1440, peak_at: rfc3339(end - 6 * DAY), peak_in_hour: true },
      warnings: [],
    });
    const kept = await ask(`five.days ${between(end - 4 * DAY, end)}`);
    expect(kept.summary).toEqual({
      min: 20,
      max: 400,
      avg: 20.07,
      count: 5760,
      peak_at: rfc3339(end - DAY + 60),
    });
  });

  test("a spike one second outside either end is not counted, and one on the edge is", async () => {
    const [from, to] = [end - 9 * DAY + 1800, end - 2 * HOUR + 1800];
    const windows = [between(from, to), between(from, from + HOUR), between(to - HOUR, to)];
    const edges = [between(from - 1, to), between(from, to + 1)];
    const answers = await Promise.all(
      [...windows, ...edges].map((window) => ask(`edge ${window}`)),
    );
    expect(answers.map(({ summary }) => summary.max)).toEqual([20, 20, 20, 500, 600]);
    expect(answers[0]).toMatchObject({ summary: { count: (to - from) / 600 + 1 }, warnings: [] });
    expect((await ask(`lone ${between(end - HOUR, end - HOUR + 1200)}`)).summary.count).toBe(0);
  });

  test("an hour that the window cuts, and that only a trend knows, is told apart", async () => {
    const spike = end - 50 * DAY;
    const [cut, touching, within] = await Promise.all(
      [
        between(spike + 1800, spike + DAY),
        between(spike - DAY, spike),
        between(spike + 600, spike + 1200),
      ].map((window) => ask(`only.trends ${window}`)),
    );
    expect(cut).toMatchObject({
      summary: { max: 30 },
      warnings: [expect.stringContaining("it reached 500")],
    });
    expect(touching).toMatchObject({ summary: { max: 30 }, warnings: [] });
    expect(within).toMatchObject({
      summary: { max: 500 },
      warnings: [expect.stringContaining("include all of it")],
    });
  });

  test("every value is counted once, across chunks and in crowded seconds", async () => {
    const [crowded, day, beyond] = await Promise.all([
      ask(`crowded ${between(end - HOUR, end)}`),
      ask(`dense ${between(end - DAY, end)}`),
      ask(`dense ${between(end - 30 * HOUR + 10, end)} --limit 100`),
    ]);
    expect(crowded.summary).toMatchObject({ min: 1, avg: 2, max: 3, count: 6000 });
    expect(day).toMatchObject({
      source: "history",
      summary: { max: 2 ** 40, count: DAY, peak_at: rfc3339(end - 7) },
    });
    expect(beyond).toMatchObject({
      source: "both",
      summary: { max: 2 ** 40, count: 30 * HOUR - 10 },
    });
  });

  test("the rounded trends of an up-or-down item do not pass for its average", async () => {
    const window = between(end - 10 * DAY, end);
    expect(await ask(`ping ${window}`)).toMatchObject({ summary: { avg: 0.9583 }, warnings: [] });
    expect((await ask(`old.ping ${window}`)).warnings).toEqual([
      expect.stringContaining("up to 0.5 too low"),
    ]);
  });

  test("twenty items over a year fit the frontend's memory and an MCP answer", async () => {
    await using server = await mcp();
    const input = { host, search: "year", items: 20, from: `${end - 400 * DAY}`, to: `${end}` };
    const { data, meta } = await server.call(TOOL, input);
    expect(data.series.map(({ summary }) => summary.count)).toEqual(Array(20).fill(400 * 1440));
    expect(meta.truncated).toBeUndefined();
  });

  test("an empty window gives the value before it, and never a zero", async () => {
    const empty = {
      source: "none",
      summary: { min: null, max: null, avg: null, count: 0 },
      points: [],
    };
    const [rare, never] = await Promise.all([ask("rare --last 3h"), ask("never")]);
    expect(rare).toMatchObject({
      ...empty,
      last_before: { time: rfc3339(now - 7 * HOUR), value: "2 KB" },
    });
    expect(never).toMatchObject(empty);
    expect(never.last_before).toBeUndefined();
    expect(never.warnings.join()).toMatch(/is disabled.*keep no history/);
  });

  test("too many values without trends are refused before they are read", async () => {
    await using proxy = await startProxy(lab, {
      onReply(reply, { params }) {
        if (params.countOutput) reply.result = String(reply.result * 1000);
      },
    });
    const { error } = await cli(`metrics history ${host} only.history --last 60d`, {
      env: variables({ URL: proxy.url }),
    });
    expect(error).toMatchObject({
      code: "INVALID_ARGUMENTS",
      suggestion: expect.stringContaining("shorter window"),
    });
    expect(proxy.calls.filter(({ params }) => params.history && params.limit > 5000)).toEqual([]);
  });

  test("coverage and gaps are stated", async () => {
    const hour = (ago) => rfc3339(end - ago * HOUR);
    expect(await ask("shape.gappy --last 2d")).toMatchObject({
      covers: { from: hour(20), to: hour(0) },
      gaps: [
        { from: hour(14), to: hour(10) },
        { from: hour(10), to: hour(6) },
      ],
      warnings: ["Values cover only part of the window for: Gappy."],
    });
  });

  test("rounding keeps a narrow range apart", async () => {
    const { summary, points } = await ask("shape.narrow --last 24h");
    expect(summary.avg).toBeWithin(50.003, 50.0035);
    expect(new Set(points.map(({ value }) => value)).size).toBeGreaterThan(15);
  });

  test("long texts are cut to fit from the oldest end, with their true count", async () => {
    await using server = await mcp();
    const answer = await server.call(TOOL, {
      host,
      search: "notes",
      last: "3h",
      limit: 50,
      chart: true,
    });
    const [{ summary, points, covers }] = answer.data.series;
    expect(JSON.stringify(answer).length).toBeLessThan(40_000);
    expect([summary.count, points[0].time, covers.from]).toEqual([
      60,
      rfc3339(end - 1),
      rfc3339(end - 60),
    ]);
    expect(answer.warnings.join()).toMatch(/newest 50 of 60 values.*no numeric item/);
    expect(answer.data.url).toContain("action=showvalues");
  });

  test.if(lab.atLeast("7.0"))("binary values are counted and not fetched", async () => {
    const dependent = { type: 18, master_itemid: items.notes, value_type: 5 };
    const itemid = await lab.create("item", {
      hostid: await lab.hostId(host),
      key_: "shot",
      name: "shot",
      ...dependent,
    });
    await lab.sql(
      `insert into history_bin (itemid, clock, ns, value) values (${itemid}, ${end}, 0, 'abc')`,
    );
    expect(await ask("shot --last 3h")).toMatchObject({
      summary: { count: 1 },
      points: [{ value: "(binary)" }],
    });
    const { data } = await cli(`metrics latest ${host} shot`);
    expect(data.values).toMatchObject([
      { value: expect.stringMatching(/^binary, \d.*B$/), raw_value: null },
    ]);
  });

  test("a lone value in a long window is not taken for the whole of it", async () => {
    const { warnings } = await ask("shape.single --last 7d");
    expect(warnings).toEqual([expect.stringContaining("only part of the window")]);
  });

  test("times are taken as models write them, and echoed", async () => {
    await using server = await mcp();
    const lengthOf = async (input) => {
      const { data } = await server.call(TOOL, { host, search: "day", ...input });
      return (Date.parse(data.to) - Date.parse(data.from)) / 1000;
    };
    const inputs = [
      { from: "now-1h" },
      { from: "-5m" },
      { last: "2h" },
      { from: rfc3339(end - 90), to: end },
    ];
    expect(await Promise.all(inputs.map(lengthOf))).toEqual([HOUR, 300, 2 * HOUR, 90]);
  });

  test("names show their macros as the web UI does, and the link opens the same items and window", async () => {
    const { name, data } = await ask(`port ${between(end - HOUR, end)}`);
    expect(name).toBe(`Connections on 8443 for ${lab.atLeast("7.0") ? 123456 : "{$API.KEY}"}`);
    const wall = (clock) => rfc3339(clock).slice(0, 19).replace("T", " ");
    expect(data.url).toStartWith(`${lab.url}/history.php?`);
    expect(Object.fromEntries(new URL(data.url).searchParams)).toEqual({
      action: "showgraph",
      "itemids[0]": items.port,
      from: wall(end - HOUR),
      to: wall(end),
    });
  });

  test("a repeated call for a day takes one request and stays small", async () => {
    await using proxy = await startProxy(lab);
    await using server = await mcp([], variables({ URL: proxy.url }));
    const input = { host, search: "CPU", last: "24h" };
    await server.call(TOOL, input);
    proxy.reset();
    const answer = await server.call(TOOL, input);
    expect(answer.data.series[0].summary.max).toBe(98.5);
    expect(proxy.requests).toBe(1);
    expect(JSON.stringify(answer).length).toBeLessThan(3000);
  });

  test("a terminal gets charts that fit it, or a row each for many series", async () => {
    const [one, many] = await Promise.all([
      terminal(`metrics history ${host} day --last 24h`, { columns: 60, env: { NO_COLOR: "1" } }),
      terminal(`metrics history ${host} shape. --last 24h --items 6`, { columns: 80 }),
    ]);
    const widest = ({ text }) =>
      Math.max(...text.split(/[\r\n]/).map((line) => (/http/.test(line) ? 0 : line.length)));
    expect(one.text).toMatch(/^100 % ┤ +[\u2801-\u28ff]+$/m);
    expect(one.screen).not.toContain("[36m");
    expect(many.text).not.toContain("┤");
    expect(many.text).toMatch(/^Gappy +[▁-█]+ +█ +[▁-█]+ /m);
    expect(widest(one)).toBeLessThanOrEqual(60);
    expect(widest(many)).toBeLessThanOrEqual(80);
  });

  test("the CLI writes a small picture, in which only an item's own problems are shaded", async () => {
    const [fired, calm] = await Promise.all(
      ["fired", "day"].map(async (key) => {
        const { data } = await ask(`${key} --last 24h --chart ${key}.png`);
        expect(data.chart_file).toEndWith(`${key}.png`);
        return Buffer.from(await Bun.file(join(home, `${key}.png`)).bytes());
      }),
    );
    expect([showsDisaster(fired), showsDisaster(calm)]).toEqual([true, false]);
    expect(calm.length).toBeLessThan(40_000);
  });

  test.each(["user", "admin"])(
    "a token of type %s gets the picture over MCP, and no file is written",
    async (type) => {
      const { token } = await lab.createUser({
        username: `${type}-${now}`,
        type,
        rights: { Metered: "read" },
      });
      const limited = product({ url: lab.url, token });
      await using server = await limited.mcp();
      const input = { host, search: "fired", last: "24h", chart: true };
      const { content } = await server.client.callTool({
        name: TOOL,
        arguments: input,
      });
      expect(JSON.parse(content[0].text).data.series[0].summary).toMatchObject({
        count: 3,
        max: 1,
      });
      expect(content[1]).toMatchObject({ type: "image", mimeType: "image/png" });
      expect(showsDisaster(Buffer.from(content[1].data, "base64"))).toBe(true);
      expect(
        readdirSync(limited.home, { recursive: true }).filter((file) => file.endsWith(".png")),
      ).toEqual([]);
    },
  );

  test("a picture whose problems could not be read is marked partial; unread trends are an error", async () => {
    const failing = (method) => ({
      onCall: (call) => (call.method === method ? rpcError("No.") : undefined),
    });
    await using proxy = await startProxy(lab, failing("event.get"));
    const env = variables({ URL: proxy.url });
    const { meta, data } = await ask("fired --last 24h --chart partial.png", { env });
    expect([meta.partial, await Bun.file(data.chart_file).exists()]).toEqual([true, true]);
    proxy.hooks = failing("trend.get");
    expect((await cli(`metrics history ${host} five.days --last 7d`, { env })).ok).toBe(false);
  });
});
