import { beforeAll, describe, expect, test } from "bun:test";
import { HOUR, seedEstate } from "../support/busy-estate.ts";
import { eachLab } from "../support/lab.ts";
import { product } from "../support/product.ts";

const iso = (seconds) => new Date(seconds * 1000).toISOString().replace(".000", "");

/** The "Ok" percentage that Zabbix's own availability report gives a host's trigger. */
async function zabbixReport(lab, hostid, trigger, { from, to }) {
  const login = await fetch(`${lab.url}/index.php`, {
    method: "POST",
    body: new URLSearchParams({ name: "Admin", password: "zabbix", enter: "Sign in" }),
    redirect: "manual",
  });
  const cookie = login.headers.getSetCookie().at(-1).split(";")[0];
  const wall = (seconds) => iso(seconds).slice(0, 19).replace("T", " ");
  const query = new URLSearchParams({
    mode: "0",
    filter_set: "1",
    "filter_hostids[]": hostid,
    from: wall(from),
    to: wall(to),
  });
  const page = await (
    await fetch(`${lab.url}/report2.php?${query}`, { headers: { cookie } })
  ).text();
  const [row] = new RegExp(`>${trigger}</a>.*?</tr>`, "s").exec(page);
  const share = (colour) => new RegExp(`class="${colour}">([\\d.]+)%`).exec(row)?.[1];
  // The page leaves a share of 0 blank.
  return Number(share("green") ?? 100 - share("red"));
}

eachLab("report-report", { seed: "small" }, (lab) => {
  const zabbix = product(lab);
  let seeded;
  let window;
  const ago = (hours) => seeded.now - hours * HOUR;

  beforeAll(async () => {
    seeded = await seedEstate(lab);
    // A value from before every window shows that these two were monitored all along.
    const old = ["up2", "up3"].map((host) => `(${seeded.hosts[host].items.a}, ${ago(72)}, 0)`);
    await lab.sql(`insert into history (itemid, clock, value) values ${old}`);
    window = `--from ${ago(10)} --to ${ago(2)}`;
    await lab.rpc("user.update", { userid: "1", timezone: "UTC" });
  }, 300_000);

  describe("report", () => {
    test("availability counts overlaps once, and problems that began earlier or are still open", async () => {
      const { rows, summary, ...terms } = await zabbix.data(
        `report availability --group Uptime ${window}`,
      );
      expect(terms).toMatchObject({
        severities: ["high", "disaster"],
        maintenance: "counted",
        from: iso(ago(10)),
      });
      expect(rows).toMatchObject([
        {
          host: "up1",
          uptime_percent: 56.25,
          outages: 3,
          mttr_seconds: 2.25 * HOUR,
          down_in_maintenance_seconds: HOUR,
          down_at_end: true,
        },
        { host: "up2", uptime_percent: 70.625, outages: 3, down_at_end: true },
        { host: "up3", uptime_percent: 100, outages: 0, mttr_seconds: null },
        { host: "up4", uptime_percent: null },
      ]);
      expect(summary).toMatchObject({ hosts: 3, outages: 6, uptime_percent: 75.625 });
    });

    test("outages below the severity that counts are pointed out", async () => {
      const { warnings } = await zabbix.cli("report availability --group Network --severity high");
      expect(warnings).toContain(
        "Below this severity, and not counted: 2 problems tagged scope=availability.",
      );
    });

    test("a host with only milder triggers is not measured, and the warning's command measures it", async () => {
      const { data, warnings } = await zabbix.cli("report availability --host sw1");
      expect(data.rows).toMatchObject([{ uptime_percent: null }]);
      const [, command] = warnings.join().split("zabbix-ai-cli-mcp ");
      expect((await zabbix.data(command)).rows).toMatchObject([{ outages: 1 }]);
    });

    test("a host whose trigger has a disabled item could not have been down", async () => {
      const off = await lab.createHost({
        host: "switched-off",
        triggers: [{ name: "Down", key: "up", severity: "high" }],
      });
      const uptime = async () =>
        (await zabbix.data("report availability --host switched-off")).rows[0].uptime_percent;
      await lab.sql(
        `insert into history (itemid, clock, value) values (${off.items.up}, ${ago(1)}, 0)`,
      );
      const before = await uptime();
      await lab.rpc("item.update", { itemid: off.items.up, status: 1 });
      const after = await uptime();
      await lab.rpc("host.delete", [off.hostid]);
      expect([before, after]).toEqual([100, null]);
    });

    test("noise marks a deleted trigger, whose problem is no longer open", async () => {
      await lab.sql(
        `insert into events (eventid, source, object, objectid, clock, value, name, severity) values (990000, 0, 0, 999999, ${ago(1)}, 1, 'Gone', 3)`,
      );
      const { rows } = await zabbix.data("report noise --limit 500");
      await lab.sql("delete from events where eventid = 990000");
      expect(rows.find(({ name }) => name === "Gone")).toSatisfy(
        (row) => row.trigger_deleted && !row.open,
      );
    });

    test("severity and maintenance change what counts", async () => {
      const up1 = async (args) =>
        (await zabbix.data(`report availability --host up1 ${window} ${args}`)).rows[0];
      expect(await up1("--severity warning")).toMatchObject({
        downtime_seconds: 4.5 * HOUR,
        outages: 4,
      });
      expect(await up1("--exclude-maintenance")).toMatchObject({
        uptime_percent: 64.2857,
        downtime_seconds: 2.5 * HOUR,
      });
    });

    // The page is gone from 7.2.
    test.skipIf(lab.atLeast("7.2")).each([
      [10, 2],
      [48, 0.5],
      [10.5, 10],
      [6.95, 3.3],
      [20, 15],
    ])("agrees with Zabbix's own page from %d to %d hours ago", async (start, end) => {
      const span = { from: ago(start), to: ago(end) };
      const { rows } = await zabbix.data(
        `report availability --host up2 --from ${span.from} --to ${span.to}`,
      );
      expect(rows[0].uptime_percent).toBe(
        await zabbixReport(lab, seeded.hosts.up2.hostid, "Service A", span),
      );
    });

    test("noise ranks triggers, with flapping and time to acknowledge", async () => {
      expect((await zabbix.data("report noise")).rows[0]).toMatchObject({
        hosts: ["web10"],
        problems: 6,
        flapping: true,
        median_duration_seconds: 900,
      });
      const { summary, rows } = await zabbix.data(`report noise --host up1 ${window}`);
      expect(summary).toMatchObject({
        problems: 4,
        triggers: 3,
        flapping_triggers: 0,
        acknowledged: 1,
        median_ack_seconds: 600,
      });
      expect(rows[0]).toMatchObject({
        name: "Service B",
        problems: 2,
        problem_seconds: 2 * HOUR,
        open: true,
      });
    });

    test("a window older than Zabbix's memory is marked partial", async () => {
      const { meta, warnings } = await zabbix.cli("report availability --host up2 --last 380d");
      expect([meta.partial, warnings]).toEqual([true, [expect.stringContaining("365d")]]);
    });
  });
});
