import { beforeAll, describe, expect, test } from "bun:test";
import { DAY, HOUR, seedEstate } from "../support/busy-estate.ts";
import { elasticsearch } from "../support/elasticsearch.ts";
import { eachLab } from "../support/lab.ts";
import { product } from "../support/product.ts";
import { startProxy } from "../support/proxy.ts";

const iso = (seconds) => new Date(seconds * 1000).toISOString().replace(".000", "");

eachLab("metrics-top", { seed: "small" }, (lab) => {
  const zabbix = product(lab);
  let seeded;
  const ago = (hours) => seeded.now - hours * HOUR;

  beforeAll(async () => {
    seeded = await seedEstate(lab);
    await lab.rpc("user.update", { userid: "1", timezone: "UTC" });
  }, 300_000);

  describe("metrics top", () => {
    const top = async (search, args = "") => {
      const { data, warnings, meta } = await zabbix.cli([
        "metrics",
        "top",
        search,
        ...`--group Metrics ${args}`.trim().split(" "),
      ]);
      return {
        data,
        meta,
        ranks: data.map(({ host, value }) => [host, value]),
        said: warnings.join(" "),
      };
    };

    test("a window that has ended is ranked by its own values, and has no last one", async () => {
      const past = `--from ${ago(21)} --to ${ago(19)}`;
      expect((await zabbix.data(`metrics top CPU --host web1 --by max ${past}`))[0].value).toBe(
        98.5,
      );
      const { error } = await zabbix.cli(`metrics top CPU ${past}`);
      expect(error.suggestion).toContain("avg, max or change");
    });

    test("ranks last values, and never takes a missing one for 0", async () => {
      const { ranks, said } = await top("Volume fill", "--ascending");
      expect(ranks).toEqual([
        ["m2", 40],
        ["m1", 80],
        ["m3", 90],
      ]);
      expect(said).toContain("1 item with no value");
      expect((await top("Volume fill", "--last 3d --below 50")).ranks).toEqual([
        ["m2", 40],
        ["m4", 10],
      ]);
      expect(await top("Volume fill", "--limit 1 --above 50")).toMatchObject({
        ranks: [["m3", 90]],
        meta: { total: 2 },
      });
    });

    test("one stock metric is found under its old and new names, and a name by its macro's value", async () => {
      const disks = [
        ["old", "vfs.fs.size[/,pused]", "/: Space utilization", 70],
        ["new", "vfs.fs.dependent.size[/,pused]", "FS [/]: Space: Used, in %", 80],
        ["own", "drive.free", "Free room on {$DRIVE}", 5],
      ];
      for (const [host, key, name, value] of disks) {
        const items = [{ key, name, units: "%" }];
        await lab.createHost({ host, groups: ["Disks"], items, macros: { "{$DRIVE}": "Qx:" } });
        await lab.send([{ host, key, value }]);
      }
      const hosts = async (search) => {
        const { data = [] } = await zabbix.cli(["metrics", "top", search, "--group", "Disks"]);
        return data.map(({ host }) => host).join();
      };
      await lab.until(async () => (await hosts("Space utilization")) === "new,old", "the values");
      expect(await hosts("usage disk")).toBe("new,old");
      expect(await hosts("/: Space utilization")).toBe("old");
      const shown = lab.atLeast("7.0") ? "Free room on Qx:" : "Free room on {$DRIVE}";
      await lab.until(async () => (await hosts(shown)) === "own", "the name to be resolved");
    }, 120_000);

    test("does not mix units", async () => {
      const { data, said } = await top("Volume", "--units B --above 400G");
      expect(data).toMatchObject([{ host: "m1", value: 5e11, units: "B" }]);
      expect(said).not.toContain("Others match");
      const mixed = await top("Volume");
      expect(new Set(mixed.data.map(({ units }) => units))).toEqual(new Set(["%"]));
      expect(mixed.said).toContain("4 in B");
    });

    test("a loose search ranks one metric, and a pattern all that it matches", async () => {
      const loose = await zabbix.cli("metrics top cpu* --group Gaps");
      expect([loose.data.length, loose.warnings]).toEqual([
        2,
        [expect.stringContaining("2 metrics")],
      ]);
      const { data, warnings } = await zabbix.cli("metrics top CPU --group Gaps");
      expect(data).toMatchObject([{ name: "CPU utilization", value: 10 }]);
      expect(warnings).toEqual([expect.stringContaining("'CPU idle time'")]);
    });

    test("an hour without a trend is read from history", async () => {
      expect(await zabbix.data("metrics top cpu --group Gaps --by max --last 24h")).toMatchObject([
        { value: 99 },
      ]);
      const [{ previous, current }] = await zabbix.data(
        "metrics top cpu --group Gaps --by change --last 24h",
      );
      expect(previous).toBe(10);
      expect(current).toBeWithin(10.06, 10.08);
    });

    test("a forecast looks further back for a daily check, unless it is given a window", async () => {
      const command = "metrics top archive --group Gaps --by time-to-full";
      expect(await zabbix.data(command)).toMatchObject([
        { per_day: 1, data_from: iso(seeded.now - 20 * DAY) },
      ]);
      expect(await zabbix.data(`${command} --last 4d`)).toEqual([]);
    });

    test("averages, maxima and change", async () => {
      expect((await top("load", "--by avg")).ranks).toEqual([
        ["m1", 30],
        ["m2", 25],
      ]);
      expect((await top("load", "--by max")).ranks).toEqual([
        ["m2", 45],
        ["m1", 30],
      ]);
      const { data, meta } = await top("load", "--by change");
      expect(data).toMatchObject([
        { host: "m1", value: 20, previous: 10, current: 30, change_percent: 200 },
        { host: "m2", value: -25 },
      ]);
      expect(Date.parse(meta.window.to) - Date.parse(meta.window.from)).toBe(HOUR * 1000);
    });

    test("finds a peak in trends, and in more history than one request holds", async () => {
      expect((await top("Volume fill", "--by max --last 7d")).ranks[0]).toEqual(["m1", 100]);
      expect((await top("load", "--by max --last 7d")).data[0]).toMatchObject({
        host: "m3",
        value: 777,
        data_from: iso(seeded.now - 200_000),
      });
      expect((await top("load", "--by avg --last 7d")).ranks.at(-1)).toEqual(["m3", 1.00408]);
    });

    test("trends with no hole are read once, beside the window's ends", async () => {
      await using proxy = await startProxy(lab);
      const command = "metrics top fill --host m1 --by max --last 5d";
      expect(await product({ ...proxy, token: lab.token }).data(command)).toMatchObject([
        { value: 100 },
      ]);
      const reads = proxy.calls.filter(({ method }) => method === "trend.get");
      expect(reads.map(({ params }) => params.output.includes("clock"))).toEqual([false, true]);
    });

    test("thousands of last values are the newest, whether dense, old or in one second", async () => {
      const { hostid } = await lab.createHost({ host: "ports", groups: ["Ports"] });
      const items = Array.from({ length: 2010 }, (_, n) => ({
        ...{ hostid, name: `Port ${n}`, key_: `port[${n}]`, type: 2, value_type: 0 },
      }));
      const { itemids } = await lab.rpc("item.create", items);
      const [dense, crowded, old] = itemids;
      const now = Math.floor(Date.now() / 1000);
      await lab.sql(`
        insert into history (itemid, clock, ns, value)
        select itemid, ${now - 20}, 0, 1 from unnest(array[${itemids.slice(4)}]) itemid
        union all select ${dense}, ${now}, n, n from generate_series(1, 50) n
        union all select ${crowded}, ${now - 30}, n, n from generate_series(1, 3000) n
        union all select ${old}, ${now - HOUR}, 0, 7`);
      await using storage = await elasticsearch(lab);
      for (const { url } of [lab, storage]) {
        const { cli } = product({ url, token: lab.token });
        const { data, meta, warnings } = await cli("metrics top port* --group Ports --limit 4");
        expect(data.map(({ value }) => value)).toEqual([3000, 50, 7, 1]);
        expect(meta.total).toBe(2009);
        expect(warnings.join()).toContain("1 item with no value");
      }
    }, 120_000);

    test("among many items, a peak is found in a hole, in a new item and without trends", async () => {
      const { hostid } = await lab.createHost({ host: "fans", groups: ["Fans"] });
      const items = Array.from({ length: 400 }, (_, n) => ({
        ...{ hostid, name: `Fan ${n}`, key_: `fan[${n}]`, type: 2, value_type: 0 },
      }));
      const { itemids } = await lab.rpc("item.create", items);
      const [holed, recent, untrended, spiked] = itemids;
      const hour = seeded.now - (seeded.now % HOUR);
      await lab.sql(`
        insert into trends (itemid, clock, num, value_min, value_avg, value_max)
        select itemid, ${hour} - n * ${HOUR}, 60, 1, 1, case when itemid = ${spiked} and n = 90 then 6 else 1 end
        from unnest(array[${itemids}]) itemid, generate_series(1, 170) n
        where not (itemid = ${holed} and n = 50 or itemid = ${recent} and n > 40 or itemid = ${untrended});
        insert into history (itemid, clock, value)
        values (${holed}, ${hour - 50 * HOUR}, 9), (${recent}, ${hour - 41 * HOUR}, 8), (${untrended}, ${hour - 99 * HOUR}, 7)`);
      const { data, meta } = await zabbix.cli(
        "metrics top fan* --group Fans --by max --last 7d --limit 5",
      );
      expect(data.map(({ value }) => value)).toEqual([9, 8, 7, 6, 1]);
      expect(data.map(({ data_from }) => data_from !== undefined)).toEqual([
        false,
        true,
        true,
        false,
        false,
      ]);
      expect(meta.total).toBe(400);
    }, 120_000);

    test("a remembered search finds an item that was added since", async () => {
      await using server = await zabbix.mcp();
      const ranked = async () =>
        (await server.call("zabbix_metrics_top", { search: "broker.backlog" })).meta.total;
      for (const [index, host] of ["broker-a", "broker-b"].entries()) {
        const { items } = await lab.createHost({ host, items: [{ key: "broker.backlog" }] });
        await lab.sql(
          `insert into history (itemid, clock, value) values (${items["broker.backlog"]}, ${seeded.now}, 1)`,
        );
        expect(await ranked()).toBe(index + 1);
      }
    });

    test("forecasts past an outlier and a clean-up, and declines the rest", async () => {
      const days = ({ data }) =>
        data.map(({ host, seconds_to_full }) => [host, Math.round(seconds_to_full / DAY)]);
      const found = await top("Volume fill", "--by time-to-full");
      expect(days(found)).toEqual([
        ["m1", 10],
        ["m2", 20],
      ]);
      expect(found.data[1]).toMatchObject({
        value: 40,
        per_day: 3,
        fit: { quality: "good", cleanups: 1 },
      });
      expect(found.said).toMatch(/1 item not filling up; 1 item with too little data/);
      expect(days(await top("Volume fill", "--by time-to-full --below 2w"))).toEqual([["m1", 10]]);
      expect(days(await top("Volume bytes", "--by time-to-full"))).toEqual([["m1", 5]]);
    });

    test.each([
      ["metrics top load --group Metrics --by time-to-full", 2, /nothing says when/],
      ["metrics top load --group Metrics --above lots", 2, /not a number/],
      ["metrics top load --by avg --last 500d", 2, /the longest is 400d/],
      ["metrics top no-such-item", 5, /no monitored item/],
    ])("refuses %s", async (command, exit, message) => {
      const { code, error } = await zabbix.cli(command);
      expect([code, error.message]).toEqual([exit, expect.stringMatching(message)]);
      expect(error.suggestion).toBeString();
    });
  });
});
