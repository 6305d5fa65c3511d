import { beforeAll, expect, test } from "bun:test";
import { one, touchedBy, user } from "../support/changes.ts";
import { eachLab } from "../support/lab.ts";

eachLab("triggers-changes", {}, (lab) => {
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
    expect(plan).toMatchObject({
      summary: "Disable trigger Own (limit1)",
      touched: ["trigger.status"],
    });
    expect(await status()).toBe("1");
    await me.undo(plan);
    expect(await status()).toBe("0");
    expect(await me.apply(`triggers enable ${id}`)).toMatchObject({
      status: "applied",
      undoable: false,
    });
    await me.refused(`triggers disable ${template.triggers.CPU}`, "INVALID_ARGUMENTS");
    await me.refused(`triggers disable ${id},99999999`, "NOT_FOUND");
  });

  test("a threshold is overridden on the host alone, and undo removes the override", async () => {
    const macros = async (hostids) =>
      (await lab.rpc("usermacro.get", { hostids }))
        .map(({ macro, value }) => `${macro}=${value}`)
        .sort();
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
    const affected = async (macro) =>
      (await me.data(`thresholds set limit1 ${macro} 85`)).impact.triggers;
    expect(await affected("{$DISK.MAX}")).toEqual(["Root disk"]);
    expect(await affected("{$DISK.MAX:/data}")).toEqual(["Data disk"]);
    expect(
      (await me.refused("thresholds set limit1 {$UNUSED} 1", "INVALID_ARGUMENTS")).suggestion,
    ).toContain("{$CPU.MAX}");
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
    expect(
      (await me.refused("items recheck limit1 --search cpu", "INVALID_ARGUMENTS")).message,
    ).toContain("not polled");
  });
});
