import { expect, test } from "bun:test";
import { SMALL, startLab } from "../../lab/index.ts";
import { allRecords } from "../../lab/records.ts";
import { eachLab } from "../support/lab.ts";

eachLab("lab", { seed: "small" }, (lab) => {
  const hostsWith = async (condition) =>
    (await lab.sql(`select distinct host from hosts ${condition} order by 1`)).flat();

  test("is the version that was asked for, and is reused by name", async () => {
    expect(await lab.rpc("apiinfo.version")).toStartWith(lab.version);
    const again = await startLab(lab.site);
    expect(again.token).toBe(lab.token);
  });

  test("the small estate has open problems, and some that the web interface hides", async () => {
    const open = await lab.rpc("problem.get");
    const unsuppressed = await lab.rpc("problem.get", { suppressed: false });
    const objects = {
      triggerids: unsuppressed.map(({ objectid }) => objectid),
      monitored: true,
      skipDependent: true,
    };
    const shown = await lab.rpc("trigger.get", { ...objects, selectHosts: ["host"] });
    expect(open).toHaveLength(13);
    expect(open.filter(({ acknowledged }) => acknowledged === "1")).toHaveLength(1);
    expect(shown.map(({ hosts }) => hosts[0].host).sort()).toEqual([
      "backup1",
      "cache1",
      "db1",
      "db2",
      "switch-riga",
      "web1",
      "web10",
      "web2",
      "web2",
    ]);
  });

  test("the small estate has a day of history with a spike", async () => {
    const [item] = await lab.rpc("item.get", { host: "web1", filter: { key_: SMALL.keys.cpu } });
    const history = await lab.rpc("history.get", { itemids: item.itemid, history: 0 });
    expect(history).toHaveLength(1440);
    expect(Math.max(...history.map(({ value }) => Number(value)))).toBe(98.5);
  });

  test("the small estate pages one team and misses the other", async () => {
    expect(await lab.sql("select distinct sendto, status from alerts where status = 1")).toEqual([
      ["web-oncall", "1"],
    ]);
    expect(await lab.sql("select 1 from alerts where sendto <> 'web-oncall'")).toEqual([]);
  });

  test("the small estate has an unreachable agent and an unsupported item", async () => {
    expect(await hostsWith("join interface using (hostid) where available = 2")).toEqual(["mail1"]);
    const unsupported =
      "join items using (hostid) join item_rtdata using (itemid) where state = 1 and type = 2";
    expect(await hostsWith(unsupported)).toEqual(["db1"]);
  });

  test("the small estate has one trigger that cannot be evaluated", async () => {
    const params = { filter: { state: 1 }, monitored: true, selectHosts: ["host"] };
    expect(await lab.rpc("trigger.get", params)).toMatchObject([{ hosts: [{ host: "cache1" }] }]);
  });

  test("a new host's values are stored once each and fire its trigger", async () => {
    const { items, triggers } = await lab.createHost({
      host: "fresh",
      triggers: [{ name: "Broken", key: "state" }],
    });
    await lab.send([0, 0, 1].map((value) => ({ host: "fresh", key: "state", value })));
    await lab.problemOf(triggers.Broken);
    expect(await lab.sql(`select count(*) from history where itemid = ${items.state}`)).toEqual([
      ["3"],
    ]);
  });

  test("a user sees only what their rights allow, also after the web server restarts", async () => {
    const { token } = await lab.createUser({
      username: "reader",
      rights: { Databases: "read", "EU/Riga": "deny" },
    });
    await lab.restartWeb();
    expect(await lab.rpc("host.get", { output: ["host"] }, token)).toMatchObject([{ host: "db2" }]);
    await expect(lab.rpc("hostgroup.create", { name: "Mine" }, token)).rejects.toThrow(
      "No permissions",
    );
  });

  test("labs that start together get their own ports, and leave nothing behind", async () => {
    const start = (suffix) =>
      startLab({ name: `${lab.site.name}-${suffix}`, version: lab.site.version });
    const [first, same, other] = await Promise.all([start("a"), start("a"), start("b")]);
    await Promise.all([first.stop(), other.stop()]);
    expect(same.token).toBe(first.token);
    expect(other.url).not.toBe(first.url);
    // Another lab may take the ports and the folder at once, but never this token.
    await expect(first.rpc("host.get")).rejects.toThrow();
    expect(allRecords().filter(({ name }) => name.startsWith(`${lab.site.name}-`))).toEqual([]);
  });
});
