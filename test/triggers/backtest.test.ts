import { beforeAll, expect, test } from "bun:test";
import { join } from "node:path";
import { user } from "../support/changes.ts";
import { eachLab } from "../support/lab.ts";
import { startProxy } from "../support/proxy.ts";
import { minute, START, sendMinutes, times } from "./support/values.ts";

const BLIPS = [91, 92, 93, 94].flatMap((peak) => [peak, ...times(4, 40)]);
const NOISY = [...times(10, 40), ...BLIPS, ...times(30, 98), ...times(40, 40)];

eachLab("triggers-backtest", {}, (lab) => {
  const me = user(lab);
  const run = (words) => me.cli(`triggers backtest ${words} --from ${START}`);
  const refusal = async (words) =>
    (await me.refused(`triggers backtest ${words}`, "INVALID_ARGUMENTS")).message;
  const hosts = {};

  beforeAll(async () => {
    const template = await lab.createTemplate({
      host: "Busy limits",
      macros: { "{$MAX}": "90", "{$DB.PASSWORD}": "hunter2" },
      items: [{ key: "cpu", name: "CPU utilization", units: "%" }],
      triggers: [{ name: "Busy", expression: "last(//cpu)>{$MAX}" }],
    });
    for (const host of ["noisy", "calm", "unfed", "pruned"]) {
      hosts[host] = await lab.createHost({ host, groups: ["Farm"], templates: [template.hostid] });
    }
    const own = await lab.createHost({
      host: "own",
      items: [{ key: "cpu" }, { key: "log", valueType: "text" }],
      triggers: [{ name: "Busy", expression: "last(//cpu)>90" }],
    });
    await lab.create("usermacro", { hostid: own.hostid, macro: "{$HIDDEN}", value: "90", type: 1 });
    await lab.create("trigger", {
      description: "Secretive",
      expression: "last(/own/cpu)>{$HIDDEN}",
    });
    await Promise.all([
      ...["noisy", "pruned", "own"].map((host) => sendMinutes(lab, host, "cpu", NOISY)),
      sendMinutes(lab, "calm", "cpu", times(5, 40)),
      sendMinutes(lab, "own", "log", ["login password=hunter2"]),
    ]);
  });

  test("another threshold is replayed beside what was recorded", async () => {
    const { data, warnings } = await run("noisy cpu --macros {$MAX}=93.5");
    expect(data).toMatchObject({
      thresholds: [{ macro: "{$MAX}", value: "93.5", origin: "given" }],
      recorded: { count: 5, seconds_in_problem: 34 * 60 },
      replayed: {
        count: 2,
        problems: [
          { started: minute(25), ended: minute(26) },
          { started: minute(30), ended: minute(60) },
        ],
      },
      matches_recorded: true,
    });
    expect(warnings).toEqual([]);
  });

  test("a window that begins inside a problem holds it, unless the change would have kept it shut", async () => {
    const inside = (more) => me.data(`triggers backtest noisy Busy --from ${minute(40)} ${more}`);
    const { replayed, recorded } = await inside("");
    expect(replayed).toEqual(recorded);
    expect(replayed).toMatchObject({
      seconds_in_problem: 1200,
      problems: [{ started: minute(30) }],
    });
    expect((await inside("--macros MAX=99")).replayed.count).toBe(0);
  });

  test("an expression alone tries a new trigger, on a host or a group", async () => {
    const { data } = await run("--expression min(/noisy/cpu,5m)>90");
    expect(data).toMatchObject({
      recorded: null,
      replayed: { problems: [{ started: minute(34) }] },
    });
    const group = await run("--group Farm --expression min(//cpu,5m)>90");
    const counts = group.data.hosts.map(({ host, replayed }) => [host, replayed?.count]);
    expect(Object.fromEntries(counts)).toEqual({ noisy: 1, pruned: 1, calm: 0, unfed: undefined });
  });

  test("a group has a row a host, and one without values is in no total", async () => {
    const { data, meta } = await run("--group Farm --search Busy --macros MAX=95");
    expect(data).toMatchObject({ recorded: { count: 10 }, replayed: { count: 2 } });
    expect(data.hosts.at(-1)).toMatchObject({ host: "unfed", replayed: null });
    expect(meta).toMatchObject({ partial: true, total: 4 });
  });

  test("hosts share a request, and one with more values than its share loses none", async () => {
    const items = [{ key: "hits" }];
    const dense = await lab.createHost({ host: "dense", groups: ["Edge"], items });
    for (const host of ["idle1", "idle2"]) await lab.createHost({ host, groups: ["Edge"], items });
    // Twenty values a second, with a peak in every thousand.
    await lab.sql(`
      insert into history (itemid, clock, ns, value)
      select ${dense.items.hits}, ${START} + n / 20, n % 20, (n % 1000 = 500)::int
      from generate_series(0, 39999) n`);
    await using proxy = await startProxy(lab);
    const requests = [];
    proxy.hooks.onRequest = ({ calls }) => {
      const reads = calls.filter(({ method }) => method === "history.get");
      if (reads.length > 0)
        requests.push(new Set(reads.flatMap(({ params }) => params.itemids)).size);
    };
    const data = await user({ url: proxy.url, token: lab.token }).data(
      `triggers backtest --group Edge --expression last(//hits)=1 --from ${START}`,
    );
    expect(data.hosts[0]).toMatchObject({ host: "dense", replayed: { count: 40 } });
    expect(requests).toEqual([3, 1]);
  });

  test("suggest reads the history once, and each command does what its row says", async () => {
    await using proxy = await startProxy(lab);
    const watched = user({ url: proxy.url, token: lab.token });
    const historyReads = async (more) => {
      const before = proxy.calls.length;
      const data = await watched.data(`triggers backtest own Busy --from ${START} ${more}`);
      return [
        proxy.calls.slice(before).filter(({ method }) => method === "history.get").length,
        data,
      ];
    };
    const [[plain], [reads, { candidates }]] = [
      await historyReads(""),
      await historyReads("--suggest"),
    ];
    expect(reads).toBe(plain);
    const best = (kind) => candidates.find((candidate) => candidate.kind === kind);
    const quiet = { count: 1, noise_removed: 4, long_problems: 1, long_caught: 1 };
    expect(best("threshold")).toMatchObject({
      ...quiet,
      expression: "last(/own/cpu)>95",
      later_by_seconds: 0,
    });
    expect(best("window")).toMatchObject({
      ...quiet,
      expression: "min(/own/cpu,2m)>90",
      later_by_seconds: 60,
    });
    expect(best("hysteresis")).toMatchObject({
      ...quiet,
      recovery_expression: "max(/own/cpu,10m)<=90",
    });
    for (const { command, count } of candidates) {
      const [, ...words] = command.split(" ").map((word) => word.replace(/^'|'$/g, ""));
      expect((await me.data(words)).impact.backtest[0].replayed.count).toBe(count);
    }
  });

  test("for a template's trigger, a threshold is set on the host and the rest in the template", async () => {
    const { candidates } = (await run("noisy Busy --suggest")).data;
    expect(candidates[0].command).toContain("thresholds set noisy '{$MAX}' 95");
    const longer = candidates.find(({ kind }) => kind === "window");
    expect(longer.applies_to).toBe("every host linked to template Busy limits");
    expect(longer.command).toContain("min(/Busy limits/cpu,2m)");
  });

  test("history that is gone is said, and never shown as no problems", async () => {
    const items = `itemid in (select itemid from items where hostid = ${hosts.pruned.hostid})`;
    await lab.sql(`delete from history where ${items} and clock < ${START + 27 * 60}`);
    const partly = await run("pruned Busy");
    expect(partly.data).toMatchObject({
      replayed_from: minute(27),
      replayed: { count: 1 },
      recorded: { count: 1 },
    });
    expect(partly.warnings.join()).toContain("without 4 earlier problems");
    expect(partly.meta.partial).toBe(true);
    await lab.sql(`delete from history where ${items}`);
    const { data } = await run("pruned Busy");
    expect(data).toMatchObject({ replayed: null, recorded: { count: 5 } });
    expect(data.not_replayed).toContain("is gone");
  });

  test("a macro that cannot be read stops the replay, unless a value is given for it", async () => {
    const { data, meta } = await run("own Secretive");
    expect(data).toMatchObject({ replayed: null, matches_recorded: null });
    expect(meta.partial).toBe(true);
    expect((await run("own Secretive --macros HIDDEN=95")).data.replayed.count).toBe(1);
    expect((await run("noisy Busy --macros MAX=90%")).data.not_replayed).toContain("not a number");
  });

  test("a typed expression cannot guess at a masked macro or value", async () => {
    const guess = await run('noisy --expression last(//cpu)*(left("{$DB.PASSWORD}",1)="h")');
    expect(guess.data.replayed).toBeNull();
    const found = async (text) =>
      (await run(`own --expression find(//log,,"like","${text}")`)).data.replayed.count;
    expect(await found("login")).toBe(1);
    expect(await found("password=h")).toBe(0);
  });

  test("bad input is refused with its cause", async () => {
    expect(await refusal("noisy Busy --macros {$OTHER}=1")).toContain("would not reach");
    expect(await refusal("noisy Busy --macros {$MAX}")).toContain("a name and a value");
    expect(await refusal("noisy --expression last(//cpu)>")).toContain("at the end");
    expect(await refusal("noisy --expression last(//gpu)>1")).toContain("no item with the key gpu");
    expect(await refusal("--group Farm --expression last(/noisy/cpu)>1")).toContain("same items");
    expect(await refusal("noisy")).toContain("no trigger is named");
    await me.refused("triggers backtest own cpu", "AMBIGUOUS_MATCH");
  });

  test("the chart has both thresholds and both sets of problems", async () => {
    const { text } = await me.terminal(
      `triggers backtest noisy Busy --from ${START} --macros MAX=95`,
    );
    for (const label of ["now 90 %", "tried 95 %", "recorded 5", "replayed 1"])
      expect(text).toContain(label);
    const file = join(me.home, "backtest.png");
    await run(`noisy Busy --chart ${file}`);
    expect(await Bun.file(file).slice(1, 4).text()).toBe("PNG");
  });

  test("an unchanged trigger whose replay differs from the record says so", async () => {
    await lab.create("usermacro", { hostid: hosts.noisy.hostid, macro: "{$MAX}", value: "92" });
    const { data, warnings } = await run("noisy Busy --macros MAX=95");
    expect(data).toMatchObject({ matches_recorded: false, unchanged: { count: 3 } });
    expect(warnings.join()).toContain(`differs from what was recorded, first at ${minute(10)}`);
  });

  // Timers run on the wall clock, so this takes two minutes.
  test.if(Boolean(process.env.TRIGGER_CASES))(
    "timers agree with the server's",
    async () => {
      const expressions = [
        "nodata(//beat,30s)=1",
        "now()-last(//beat)>35",
        "last(//beat)>0 and mod(time(),100)<30",
      ];
      const { triggers } = await lab.createHost({
        host: "timed",
        items: [{ key: "beat", valueType: "unsigned" }],
        triggers: expressions.map((expression) => ({ name: expression, expression })),
      });
      for (const pause of [75_000, 35_000]) {
        await lab.send([{ host: "timed", key: "beat", value: Math.floor(Date.now() / 1000) }]);
        await Bun.sleep(pause);
      }
      for (const id of Object.values(triggers)) {
        const data = await me.data(`triggers backtest --id ${id} --last 10m`);
        expect(data.recorded.count).toBeGreaterThan(0);
        expect(data.matches_recorded).toBe(true);
      }
    },
    180_000,
  );
});
