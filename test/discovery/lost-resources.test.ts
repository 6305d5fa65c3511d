import { beforeAll, expect, test } from "bun:test";
import { one, profiled, raw, user } from "../support/changes.ts";
import { eachLab } from "../support/lab.ts";
import { startProxy } from "../support/proxy.ts";

eachLab("discovery-lost-resources", {}, (lab) => {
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
      hosts.map(
        async ({ hostid }) => (await one(lab, "discoveryrule", { hostids: hostid })).itemid,
      ),
    );
    const discover = async (names, query, count) => {
      await lab.send([
        {
          host: "lld1",
          key: "fs",
          value: JSON.stringify(names.map((name) => ({ "{#FS}": name }))),
        },
      ]);
      await lab.until(
        async () =>
          (await lab.sql(`select 1 from item_discovery where key_ like 'size%' and ${query}`))
            .length === count,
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
    expect((await policies()).map((line) => line.split(", ")[1])).toEqual(
      Array(4).fill("after 30d"),
    );
    // Going back brings the deletion of two lost items forward, but only to where it was.
    await me.undo(plan);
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
    const harmless = await me.apply(
      raw("discoveryrule.update", { itemid: copies[1], lifetime: "1d" }),
    );
    expect(harmless.impact).toEqual({ rule_on: "host lld2", hosts: 1, lost_items: 0 });
    await me.undo(harmless);
  });

  test("lost hosts are counted, and deleting them sooner needs a person", async () => {
    const { hostid } = await lab.createHost({ host: "hypervisor" });
    const fields = { hostid, name: "Guests", key_: "guests", type: 2, lifetime: "30d" };
    const itemid = await lab.create("discoveryrule", fields);
    const groupLinks = [{ groupid: await lab.groupId("Guests") }];
    await lab.create("hostprototype", { ruleid: itemid, host: "{#VM}", groupLinks });
    const discover = async (names, condition, count) => {
      const value = JSON.stringify(names.map((name) => ({ "{#VM}": name })));
      await lab.send([{ host: "hypervisor", key: "guests", value }]);
      const query = `select 1 from host_discovery where parent_hostid is not null and ${condition}`;
      await lab.until(async () => (await lab.sql(query)).length === count, "discovery");
    };
    await discover(["vm1", "vm2", "vm3"], "true", 3);
    await discover(["vm1"], "ts_delete > 0", 2);
    const sooner = lab.atLeast("7.0") ? { lifetime_type: 2 } : { lifetime: "0" };
    expect(await me.data(raw("discoveryrule.update", { itemid, ...sooner }))).toMatchObject({
      impact: { lost_items: 0, lost_hosts: 2 },
      needs_person: "it deletes 2 lost hosts sooner, with their history",
    });
  });

  if (lab.atLeast("7.0"))
    test("a host counts once, however many of its rules disable what they lost", async () => {
      const { hostid } = await lab.createHost({ host: "rack" });
      const itemids = [];
      for (const key_ of ["fans", "blades"]) {
        const fields = { hostid, name: key_, key_, type: 2, enabled_lifetime_type: 1 };
        const ruleid = await lab.create("discoveryrule", fields);
        const part = { name: "{#N}", key_: `${key_}.state[{#N}]`, type: 2, value_type: 0 };
        await lab.create("itemprototype", { hostid, ruleid, ...part });
        itemids.push(ruleid);
      }
      const groupLinks = [{ groupid: await lab.groupId("Blades") }];
      await lab.create("hostprototype", { ruleid: itemids[1], host: "blade{#N}", groupLinks });
      const discover = async (numbers, condition, count) => {
        const value = JSON.stringify(numbers.map((number) => ({ "{#N}": number })));
        await lab.send(["fans", "blades"].map((key) => ({ host: "rack", key, value })));
        const query = `select 1 from item_discovery where key_ like '%.state%' and ${condition}
          union all select 1 from host_discovery where host like 'blade%' and ${condition}`;
        await lab.until(async () => (await lab.sql(query)).length === count, "discovery");
      };
      await discover(["1", "2", "3"], "true", 9);
      await discover(["1"], "ts_delete > 0", 6);
      const atOnce = itemids.map((itemid) => ({ itemid, enabled_lifetime_type: 2 }));
      const strict = profiled(lab, { prod: "max_stopped_hosts = 1" });
      const plan = await strict.data(raw("discoveryrule.update", atOnce));
      // The rack, and its two lost blades.
      expect(plan.needs_person).toContain("stops collection on 3 hosts");
    });

  test("a change of a nested template's rule waits for Zabbix at most five times", async () => {
    await using proxy = await startProxy(lab, { delayMs: 20 });
    const own = user({ url: proxy.url, token: lab.token });
    await own.data("api call hostgroup.get");
    proxy.reset();
    const plan = await own.apply(`${set} --lifetime 100d`);
    expect(proxy.waves).toBeLessThanOrEqual(5);
    await own.undo(plan);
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
      await me.refused(
        raw("discoveryrule.update", { itemid: rule, lifetime_type: 1 }),
        "UNSUPPORTED_ZABBIX_VERSION",
      );
    });
});
