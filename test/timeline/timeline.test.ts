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

    test("no secret of the audit log gets out", async () => {
      const stored = await lab.sql(`select 1 from auditlog where details like '%${MARKER}%'`);
      expect(stored.length).toBeGreaterThan(4);
      const { stdout, stderr, meta } = await zabbix.cli("timeline --limit 500 --debug");
      expect(meta.truncated).toBe(false);
      expect(stdout + stderr).not.toMatch(new RegExp(`${MARKER}|73914628`));
    });
  });
});
