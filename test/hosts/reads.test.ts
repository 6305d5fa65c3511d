import { expect, test } from "bun:test";
import { eachLab } from "../support/lab.ts";
import { product } from "../support/product.ts";

const pluck = (rows, key) => rows.map((row) => row[key]);

eachLab("hosts-reads", { seed: "small" }, (lab) => {
  const { cli, data } = product(lab);

  test("hosts are found by id, either name or a unique part, and an exact name wins", async () => {
    const hostid = await lab.hostId("db1");
    for (const text of [hostid, "db1", "DB1", "Orders database", "orders data"]) {
      expect((await data(["host", "get", text])).hostid).toBe(hostid);
    }
    expect((await data("host get web1")).host).toBe("web1");
    expect(await cli("host get web")).toMatchObject({
      code: 2,
      error: { code: "AMBIGUOUS_MATCH", candidates: ["web1", "web10", "web2"] },
    });
    expect(await cli("host get w_b1")).toMatchObject({
      code: 5,
      error: { code: "HOST_NOT_FOUND" },
    });
    expect(await cli("problems list --group Nowhere")).toMatchObject({
      code: 5,
      error: { code: "NOT_FOUND" },
    });
    expect(await data("host get pos-tallinn-1")).toMatchObject({
      proxy: "proxy-tallinn",
      groups: ["EU/Tallinn"],
    });
    expect((await data("host get db1")).templates).toEqual(["Linux by trapper"]);
  });

  test.each([
    ["web", ["web1", "web10", "web2"]],
    ["*1 --group US", ["legacy1", "mail1", "queue1"]],
    ["--monitored=false", ["legacy1"]],
    ["orders --monitored", ["db1", "db2"]],
    ["--tag service=orders", ["db1", "db2"]],
    ["127.0.0 --group US", ["mail1"]],
  ])("host list %s", async (args, hosts) => {
    expect(pluck(await data(`host list ${args}`), "host")).toEqual(hosts);
  });

  test("host status tells down from unknown, and names the maintenance", async () => {
    expect(await data("host status mail1")).toMatchObject({
      agent_available: false,
      stale_items: 1,
      highest_severity: "none",
    });
    expect(await data("host status switch-riga")).toMatchObject({
      agent_available: null,
      highest_severity: "disaster",
    });
    expect(await data("host status db1")).toMatchObject({
      agent_available: true,
      unsupported_items: 1,
      active_problems: 1,
    });
    expect(await data("host status staging1")).toMatchObject({
      in_maintenance: true,
      maintenance_name: "Staging rebuild",
      suppressed_problems: 1,
    });
    expect(await data("host status legacy1")).toMatchObject({
      monitored: false,
      active_problems: 0,
    });
  });

  test("host investigate says what it finds", async () => {
    const findings = async (host) => (await data(`host investigate ${host}`)).findings.join("\n");
    expect(await findings("pos-tallinn-1")).toContain("Proxy proxy-tallinn is not reporting");
    expect(await findings("web10")).toContain('"Nginx is down" fired 6 times');
    expect(await findings("ap-riga-1")).toContain("Hidden behind a firing trigger");
    expect((await data("host investigate queue1")).no_data_items).toMatchObject([
      { key: "queue.depth" },
    ]);
    expect((await data("host investigate db1")).unsupported_items[0].error).toContain(
      "too many clients",
    );
    expect((await data("host investigate staging1")).maintenance).toMatchObject([
      { name: "Staging rebuild", active: true },
    ]);
  });

  test("latest values have units and value maps, and a three-day-old one is found", async () => {
    expect((await data("metrics latest web2 nginx")).values).toMatchObject([
      { value: "Down (0)", raw_value: "0" },
    ]);
    expect((await data("metrics latest web1 vm.memory")).values).toMatchObject([
      { value: "3 GB", raw_value: "3221225472" },
    ]);
    expect(pluck((await data("metrics latest backup1")).values, "raw_value")).toEqual([
      "190000",
      "failed: no space left on device",
    ]);
    expect((await data("metrics latest mail1")).values).toMatchObject([
      { value: null, raw_value: null, stale: true },
    ]);
  });

  test("unreachable hosts come with their cause", async () => {
    expect(await data("unreachable")).toMatchObject([
      { host: "mail1", via: "agent", error: expect.stringContaining("refused") },
      { host: "pos-tallinn-1", via: "proxy" },
      { host: "pos-tallinn-2", via: "proxy" },
    ]);
    expect(pluck(await data("unreachable --group US"), "host")).toEqual(["mail1"]);
  });

  test("triggers are hosts', not templates'", async () => {
    expect(await data("triggers list --search CPU")).toHaveLength(
      9 + (await data(["triggers", "list", "--search", "CPU", "--host", "Zabbix server"])).length,
    );
    expect(await data("triggers list --host web2 --problems")).toMatchObject([
      { name: "Nginx is down", state: "problem", enabled: true },
      {},
    ]);
  });

  test("a maintenance is active only during its periods, and found through a parent group", async () => {
    const now = Math.floor(Date.now() / 1000);
    const groupids = [await lab.groupId("EU")];
    const daily = {
      timeperiod_type: 2,
      every: 1,
      start_time: ((new Date().getUTCHours() + 12) % 24) * 3600,
      period: 3600,
    };
    await lab.createMaintenance(
      "Nightly",
      { groupids },
      { active_till: now + 9 * 86400, timeperiods: [daily] },
    );
    const past = { timeperiod_type: 0, start_date: now - 9000, period: 3600 };
    await lab.createMaintenance(
      "Done",
      { groupids },
      { active_since: now - 9000, active_till: now - 5400, timeperiods: [past] },
    );
    expect(pluck(await data("maintenance list --host web10"), "state")).toEqual([
      "upcoming",
      "expired",
    ]);
    expect(pluck(await data("maintenance list --active"), "name")).toEqual(["Staging rebuild"]);
    expect(await data("maintenance list --host mail1")).toEqual([]);
  });
});
