import { beforeAll, describe, expect, test } from "bun:test";
import { one, raw, touchedBy, user } from "./support.ts";

export function configurationTests(lab) {
  describe("triggers, thresholds and rechecks", () => {
    const me = user(lab);
    let host;
    let template;
    beforeAll(async () => {
      template = await lab.createTemplate({
        host: "Limits",
        macros: {
          "{$CPU.MAX}": "90",
          "{$DISK.MAX}": "80",
          '{$DISK.MAX:"/data"}': "70",
          "{$PORT}": "80",
          "{$MODE}": "fast",
        },
        items: [{ key: "cpu" }, { key: "disk" }, { key: "port[{$PORT}]" }],
        triggers: [
          { name: "CPU", expression: "last(//cpu)>{$CPU.MAX}" },
          { name: "Root disk", expression: 'last(//disk)>{$DISK.MAX:"/"}' },
          { name: "Data disk", expression: 'last(//disk)>{$DISK.MAX:"/data"}' },
          { name: "Other", expression: "last(//cpu)={$PORT} or last(//cpu)={$MODE}" },
        ],
      });
      const items = [{ key: "agent.version", type: 0, valueType: "text", delay: "1d" }];
      host = await lab.createHost({
        host: "limit1",
        agent: "up",
        templates: [template.hostid],
        items,
        triggers: [{ name: "Own", key: "own" }],
      });
    });

    test("disabling a trigger changes its status alone, and undo enables it", async () => {
      const id = host.triggers.Own;
      const status = async () => (await one(lab, "trigger", { triggerids: id })).status;
      const plan = await touchedBy(lab, () => me.apply(`triggers disable ${id}`));
      expect(plan).toMatchObject({ summary: "Disable trigger Own (limit1)", touched: ["trigger.status"] });
      expect(await status()).toBe("1");
      await me.undo(plan);
      expect(await status()).toBe("0");
      expect(await me.apply(`triggers enable ${id}`)).toMatchObject({ status: "applied", undoable: false });
      await me.refused(`triggers disable ${template.triggers.CPU}`, "INVALID_ARGUMENTS");
      await me.refused(`triggers disable ${id},99999999`, "NOT_FOUND");
    });

    test("a threshold is overridden on the host alone, and undo removes the override", async () => {
      const macros = async (hostids) =>
        (await lab.rpc("usermacro.get", { hostids })).map(({ macro, value }) => `${macro}=${value}`).sort();
      const inherited = await macros(template.hostid);
      const first = await me.apply("thresholds set limit1 {$CPU.MAX} 95");
      expect(first).toMatchObject({
        changes: [{ field: "{$CPU.MAX}", before: "90", after: "95" }],
        impact: { old_value_from: "template Limits", triggers: ["CPU"] },
      });
      const second = await me.apply("thresholds set limit1 CPU.MAX 97");
      expect(second.impact.old_value_from).toBe("host");
      expect(await macros(host.hostid)).toEqual(["{$CPU.MAX}=97"]);
      await me.refused(["undo", first.plan_id], "PLAN_PRECONDITION_FAILED");
      await me.undo(second);
      await me.undo(first);
      expect([await macros(host.hostid), await macros(template.hostid)]).toEqual([[], inherited]);
    });

    test("a context's own definition shields it, and only numbers that triggers use can be set", async () => {
      const affected = async (macro) => (await me.data(`thresholds set limit1 ${macro} 85`)).impact.triggers;
      expect(await affected("{$DISK.MAX}")).toEqual(["Root disk"]);
      expect(await affected("{$DISK.MAX:/data}")).toEqual(["Data disk"]);
      expect((await me.refused("thresholds set limit1 {$UNUSED} 1", "INVALID_ARGUMENTS")).suggestion).toContain(
        "{$CPU.MAX}",
      );
      await me.refused("thresholds set limit1 {$CPU.MAX} $(id)", "INVALID_ARGUMENTS");
      await me.refused("thresholds set limit {$CPU.MAX} 1", "HOST_NOT_FOUND");
      for (const macro of ["{$PORT}", "{$MODE}", "{$DB.PASSWORD}"])
        await me.refused(`thresholds set limit1 ${macro} 1`, "OPERATION_DENIED");
    });

    test("a recheck really polls", async () => {
      await lab.reloadConfig();
      const values = async () =>
        (await lab.rpc("history.get", { history: 4, itemids: host.items["agent.version"] })).length;
      const before = await values();
      expect(await me.apply("items recheck limit1 --search version")).toMatchObject({
        impact_count: 1,
        undoable: false,
      });
      await lab.until(async () => (await values()) > before, "a new value");
      expect((await me.refused("items recheck limit1 --search cpu", "INVALID_ARGUMENTS")).message).toContain(
        "not polled",
      );
    });
  });

  describe("media types", () => {
    const me = user(lab);

    test("disabling lists who depends on it, can be repeated, and is undone", async () => {
      const [id, other] = [await lab.createScriptMedia("Pager"), await lab.createScriptMedia("Chat")];
      const { userid } = await lab.createUser({ username: "dba-oncall", medias: [{ mediatypeid: id, sendto: "dba" }] });
      for (const [name, mediatypeid] of Object.entries({ "Page DBAs": id, "Any media": 0, "Chat only": other })) {
        const operations = [
          { operationtype: 0, opmessage: { default_msg: 1, mediatypeid }, opmessage_usr: [{ userid }] },
        ];
        await lab.create("action", { name, eventsource: 0, status: 1, esc_period: "1h", operations });
      }
      const plan = await touchedBy(lab, () => me.apply(`mediatypes disable --mediatypeid ${id}`));
      expect(plan).toMatchObject({
        changes: [{ field: "status", before: "enabled", after: "disabled" }],
        impact: { type: "script", users: ["dba-oncall"] },
        touched: ["mediatype.status"],
      });
      expect(plan.impact.actions).toContainValues(["Page DBAs (disabled)", "Any media (disabled)"]);
      expect(plan.impact.actions).not.toContain("Chat only (disabled)");
      expect(await me.data("mediatypes list pager")).toContainValues([
        { mediatypeid: id, name: "Pager", type: "script", enabled: false },
      ]);
      expect((await me.apply(raw("mediatype.update", [{ mediatypeid: id, status: "1" }]))).impact).toEqual(plan.impact);
      await me.undo(plan);
      expect((await one(lab, "mediatype", { mediatypeids: id })).status).toBe("0");
    });
  });

  describe("lost resources", () => {
    const me = user(lab);
    const set = "discoveryrules set-lost-resources --template Mounts --name Filesystems";
    let rule;
    let copies;
    beforeAll(async () => {
      const base = await lab.createTemplate({ host: "Mounts" });
      rule = await lab.create("discoveryrule", {
        hostid: base.hostid,
        name: "Filesystems",
        key_: "fs",
        type: 2,
        lifetime: "7d",
      });
      await lab.create("itemprototype", {
        hostid: base.hostid,
        ruleid: rule,
        name: "{#FS}",
        key_: "size[{#FS}]",
        type: 2,
        value_type: 0,
      });
      const nested = await lab.createTemplate({ host: "Storage", templates: [base.hostid] });
      const hosts = [
        await lab.createHost({ host: "lld1", templates: [nested.hostid] }),
        await lab.createHost({ host: "lld2", templates: [base.hostid] }),
      ];
      copies = await Promise.all(
        hosts.map(async ({ hostid }) => (await one(lab, "discoveryrule", { hostids: hostid })).itemid),
      );
      const discover = async (names, query, count) => {
        await lab.send([{ host: "lld1", key: "fs", value: JSON.stringify(names.map((name) => ({ "{#FS}": name }))) }]);
        await lab.until(
          async () =>
            (await lab.sql(`select 1 from item_discovery where key_ like 'size%' and ${query}`)).length === count,
          "discovery",
        );
      };
      await discover(["a", "b", "c"], "true", 3);
      await discover(["a"], "ts_delete > 0", 2);
      await lab.rpc("discoveryrule.update", { itemid: copies[1], lifetime: "90d" });
    });
    const policies = async () =>
      (await me.data("discoveryrules list --search Filesystems")).map(
        (row) => `${row.host ?? row.template}: ${row.disable_lost}, ${row.delete_lost}`,
      );

    test("a longer lifetime counts hosts through nested templates, and undo restores a host's own policy", async () => {
      const before = await policies();
      const plan = await me.apply(`${set} --lifetime 30d`);
      expect(plan).toMatchObject({
        risk: "destructive",
        impact: { rule_on: "template Mounts", hosts: 2, lost_items: 2 },
      });
      expect((await policies()).map((line) => line.split(", ")[1])).toEqual(Array(4).fill("after 30d"));
      // Going back brings the deletion of the two lost items forward.
      await me.refused(["undo", plan.plan_id, "--apply"], "APPROVAL_REQUIRED");
      await me.undo(plan, "--confirm", "Filesystems");
      expect(await policies()).toEqual(before);
    });

    test("deleting lost items sooner needs a person, through the raw call too", async () => {
      const before = await policies();
      await me.refused(`${set} --lifetime 1h --apply`, "APPROVAL_REQUIRED");
      await me.refused(`${set} --lifetime {$SOON} --apply`, "APPROVAL_REQUIRED");
      await me.refused(
        [...raw("discoveryrule.update", { itemid: Number(copies[0]), lifetime: 0 }), "--apply"],
        "APPROVAL_REQUIRED",
      );
      await me.refused(`${set} --lifetime 5m`, "INVALID_ARGUMENTS");
      expect(await policies()).toEqual(before);
      const harmless = await me.apply(raw("discoveryrule.update", { itemid: copies[1], lifetime: "1d" }));
      expect(harmless.impact).toEqual({ rule_on: "host lld2", hosts: 1, lost_items: 0 });
      await me.undo(harmless);
    });

    if (lab.atLeast("7.0"))
      test("a disable-only edit leaves every deletion policy alone", async () => {
        const before = await policies();
        const plan = await me.apply(`${set} --enabled-lifetime-type 1`);
        expect(plan.risk).toBe("write");
        expect((await me.data(["undo", plan.plan_id])).risk).toBe("write");
        expect(await policies()).toEqual(before.map((line) => line.replace("immediately", "never")));
        await me.undo(plan);
        expect(await policies()).toEqual(before);
      });

    if (lab.atLeast("7.0"))
      test("a mode never arrives without its duration", async () => {
        const own = `discoveryrules set-lost-resources --itemid ${copies[1]}`;
        const before = await policies();
        await me.undo(await me.apply(`${own} --lifetime-type 2`));
        expect(await policies()).toEqual(before);
        await me.apply(`${own} --lifetime-type 1`);
        await me.refused(`${own} --lifetime-type 0`, "INVALID_ARGUMENTS");
        await me.refused(`${own} --lifetime 7d`, "INVALID_ARGUMENTS");
        await me.refused(
          `${own} --lifetime-type 0 --lifetime 1d --enabled-lifetime-type 0 --enabled-lifetime 2d`,
          "INVALID_ARGUMENTS",
        );
      });

    if (!lab.atLeast("7.0"))
      test("a field that 6.0 would ignore is refused", async () => {
        expect((await me.cli(`${set} --enabled-lifetime-type 2`)).code).toBe(8);
        await me.refused(raw("discoveryrule.update", { itemid: rule, lifetime_type: 1 }), "UNSUPPORTED_ZABBIX_VERSION");
      });
  });
}
