import { beforeAll, describe, expect, test } from "bun:test";
import { HOUR, MARKER, seedEstate } from "../support/busy-estate.ts";
import { eachLab } from "../support/lab.ts";
import { product } from "../support/product.ts";

const iso = (seconds) => new Date(seconds * 1000).toISOString().replace(".000", "");

eachLab("timeline-timeline", { seed: "small" }, (lab) => {
  const zabbix = product(lab);
  let seeded;
  let window;
  const ago = (hours) => seeded.now - hours * HOUR;

  beforeAll(async () => {
    seeded = await seedEstate(lab);
    window = `--from ${ago(10)} --to ${ago(2)}`;
    await lab.rpc("user.update", { userid: "1", timezone: "UTC" });
  }, 300_000);

  describe("timeline", () => {
    const outline = ({ entries }) =>
      entries.map(({ time, kind, name }) => [
        (seeded.now - Date.parse(time) / 1000) / HOUR,
        kind,
        name,
      ]);
    const changes = async (args) =>
      (await zabbix.data(`timeline --limit 500 ${args}`)).entries.filter(
        ({ action }) => action === "updated",
      );

    test("merges problems, notes and maintenance in order", async () => {
      const data = await zabbix.data(`timeline --host up1 ${window}`);
      expect(outline(data)).toEqual([
        [9, "resolved", "Service A"],
        [8, "problem", "Slow"],
        [7, "resolved", "Slow"],
        [6, "maintenance_start", "Patching"],
        [6, "problem", "Service A"],
        [5.5, "problem", "Service B"],
        [5, "resolved", "Service A"],
        [5, "maintenance_end", "Patching"],
        [4.5, "resolved", "Service B"],
        [3, "problem", "Service B"],
        [17 / 6, "update", "Service B"],
      ]);
      expect(data.entries.at(-1)).toMatchObject({
        user: "Admin",
        operations: ["ack", "message"],
        message: "Failing over.",
      });
      expect(data.summary).toEqual({
        opened: 4,
        resolved: 4,
        open_throughout: 0,
        updates: 1,
        changes: 0,
      });
      const first = await zabbix.cli(`timeline --host up1 ${window} --limit 4`);
      const rest = await zabbix.data(
        `timeline --host up1 ${window} --cursor ${first.meta.next_cursor}`,
      );
      expect([...first.data.entries, ...rest.entries]).toEqual(data.entries);
    });

    test("around an event, it covers that event's host", async () => {
      const data = await zabbix.data(`timeline --event ${seeded.events.serviceB}`);
      expect([data.from, data.to]).toEqual([iso(ago(4)), iso(ago(2))]);
      expect(outline(data).map(([, kind]) => kind)).toEqual(["problem", "update"]);
    });

    test("flapping is one line", async () => {
      const { entries } = await zabbix.data("timeline --host web10");
      expect(
        entries.filter(({ name, kind }) => name === "Nginx is down" && kind !== "change"),
      ).toMatchObject([{ kind: "flapping", count: 6 }]);
    });

    test("says who changed what, on the host and its templates only", async () => {
      const own = await changes("--host up3");
      expect(own).toContainEqual(
        expect.objectContaining({
          user: "Admin",
          resource: "trigger",
          changes: [{ field: "priority", before: "high", after: "disaster" }],
        }),
      );
      expect(own.flatMap((entry) => entry.changes)).toContainEqual({
        field: "threshold",
        before: ">5",
        after: ">9",
      });
      expect(own.map(({ resource }) => resource)).not.toContain("template");
      const inherited = await changes("--host sw1");
      expect(inherited.flatMap((entry) => entry.changes)).toContainEqual({
        field: "{$PORT.MAX}",
        before: "10",
        after: "20",
      });
      expect(inherited.map(({ name }) => name)).not.toContain("Service A");
    });

    test.each([
      ["--kind maintenance", ["maintenance_start", "maintenance_end"]],
      ["--kind problem --search slow", ["problem"]],
      ["--search failing", ["update"]],
      ["--user admin", ["update"]],
      ["--user nobody", []],
      ["--severity disaster --search slow", []],
      ["--tag no-such-tag", []],
    ])("%s", async (flags, kinds) => {
      const { entries } = await zabbix.data(`timeline --host up1 ${window} ${flags}`);
      expect(entries.map(({ kind }) => kind)).toEqual(kinds);
    });

    test("says who was notified, on the problem's line or on one of its own", async () => {
      const told = { name: "Nginx is down", notified: ["web-oncall"], media_types: ["Pager"] };
      const { entries } = await zabbix.data("timeline --host web2 --severity high");
      expect(entries).toContainEqual(expect.objectContaining(told));
      expect((await zabbix.data("timeline --host web2 --user web-oncall")).entries).toMatchObject([
        { kind: "notification", step: 1, ...told },
      ]);
    });

    test("around an event, it adds the problems that depend on it", async () => {
      const [{ eventid }] = await zabbix.data("problems list --host switch-riga");
      const { entries } = await zabbix.data(`timeline --event ${eventid} --kind problem`);
      const dependents = entries.filter(({ depends_on }) => depends_on === eventid);
      expect(dependents.flatMap(({ hosts }) => hosts).sort()).toEqual(["ap-riga-1", "ap-riga-2"]);
      expect(entries).toHaveLength(3);
    });

    test("shows this program's own changes on the hosts that they reached", async () => {
      const plan = await zabbix.data(
        "maintenance create --groups Databases --start-in 1d --for 1h --apply",
      );
      const own = async (host) =>
        (await zabbix.data(`timeline --host ${host} --kind own_change`)).entries;
      expect(await own("db1")).toMatchObject([{ plan_id: plan.plan_id, name: plan.summary }]);
      expect(await own("web1")).toEqual([]);
    });

    test("discovery's own changes are counted, and listed only when asked for", async () => {
      const { hostid } = await lab.createHost({ host: "finder" });
      const ruleid = await lab.create("discoveryrule", {
        hostid,
        name: "Ports",
        key_: "ports",
        type: 2,
      });
      const prototype = { name: "Port {#P}", key_: "port[{#P}]", type: 2, value_type: 3 };
      await lab.create("itemprototype", { hostid, ruleid, ...prototype });
      await lab.send([{ host: "finder", key: "ports", value: '[{"{#P}":"80"},{"{#P}":"443"}]' }]);
      await lab.until(
        () => lab.sql("select 1 from auditlog where resourcename = 'Port 443'"),
        "discovery",
      );
      const found = async (flags) =>
        (await zabbix.data(`timeline --host finder --search 443 ${flags}`)).entries;
      expect(await found("")).toEqual([]);
      expect(await found("--kind discovery")).toMatchObject([
        { kind: "discovery", count: 2, hosts: ["finder"] },
      ]);
      expect(
        (await zabbix.data("timeline --limit 1")).summary.discovery_changes,
      ).toBeGreaterThanOrEqual(2);
    });

    test("no secret of the audit log gets out", async () => {
      const stored = await lab.sql(`select 1 from auditlog where details like '%${MARKER}%'`);
      expect(stored.length).toBeGreaterThan(4);
      const { stdout, stderr, meta } = await zabbix.cli("timeline --limit 500 --debug");
      expect(meta.truncated).toBe(false);
      expect(stdout + stderr).not.toMatch(new RegExp(`${MARKER}|73914628`));
    });
  });
});
