import { beforeAll, describe, expect, test } from "bun:test";
import { one, touchedBy, user } from "../support/changes.ts";
import { eachLab } from "../support/lab.ts";
import { startProxy } from "../support/proxy.ts";
import { sendMinutes } from "./support/values.ts";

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

  test("triggers are switched by the names that the web UI shows", async () => {
    const { triggers } = await lab.createHost({
      host: "named1",
      name: "Core switch",
      triggers: ["No traffic on {HOST.NAME}", "Link", "Link flaps"].map((name) => ({
        name,
        key: "up",
      })),
    });
    const chosen = async (search) => {
      const plan = await me.data([
        "triggers",
        "disable",
        "--host",
        "Core switch",
        "--search",
        search,
      ]);
      return plan.targets.map(({ name }) => name);
    };
    expect(await chosen("traffic on core")).toEqual(["No traffic on Core switch (Core switch)"]);
    expect(await chosen("link")).toEqual(["Link (Core switch)"]);
    expect(await chosen("Link*")).toHaveLength(2);
    const plan = await me.apply("triggers disable --host named1 --search flaps");
    expect((await one(lab, "trigger", { triggerids: triggers["Link flaps"] })).status).toBe("1");
    await me.undo(plan);
    await me.refused("triggers disable --host named1 --search nothing", "NOT_FOUND");
    await me.refused("triggers disable --host named1", "INVALID_ARGUMENTS");
  });

  test("a macro that anything but an expression uses is no threshold", async () => {
    const item = (fields) => ({ key: "load", ...fields });
    const step = { type: 1, params: "{$X}", error_handler: 0, error_handler_params: "" };
    const filter = { evaltype: 0, conditions: [{ macro: "{#ID}", value: "^{$X}$" }] };
    const uses = {
      filter: { rule: { filter } },
      preprocessing: { items: [item({ preprocessing: [step] })] },
      tags: { tags: { rack: "{$X}" } },
    };
    for (const [field, { rule, ...spec }] of Object.entries(uses)) {
      const triggers = [{ name: "Load", key: "load", expression: "last(//load)>{$X}" }];
      const { hostid } = await lab.createHost({
        host: field,
        macros: { "{$X}": "1" },
        triggers,
        ...spec,
      });
      if (rule)
        await lab.create("discoveryrule", {
          hostid,
          name: "Disks",
          key_: "disks",
          type: 2,
          ...rule,
        });
      const { message } = await me.refused(
        `thresholds set ${field} X 2 --apply`,
        "OPERATION_DENIED",
      );
      expect(message).toContain(`the ${field} of`);
    }
  });

  describe("plans that show their past", () => {
    let past;
    const stored = () =>
      one(lab, "trigger", {
        output: ["expression", "recovery_mode", "recovery_expression", "priority"],
        triggerids: past.triggers.Busy,
        expandExpression: true,
      });
    beforeAll(async () => {
      past = await lab.createHost({
        host: "past1",
        macros: { "{$MAX}": "90", "{$TYPO}": "90%" },
        items: [{ key: "cpu" }, { key: "queue[hunter2secret]", name: "Queue" }],
        triggers: [
          { name: "Busy", expression: "last(//cpu)>{$MAX}" },
          { name: "Mistyped", expression: "last(//cpu)>{$TYPO}" },
          { name: "Queued", expression: "last(//queue[hunter2secret])>5" },
        ],
      });
      await sendMinutes(lab, "past1", "cpu", [10, 92, 10, 93, 10, 99, 99, 99, 10]);
    });

    test("a threshold's plan says how many problems there would have been", async () => {
      const plan = await me.data("thresholds set past1 MAX 95");
      expect(plan.impact.backtest).toMatchObject([
        { name: "Busy", recorded: { count: 3 }, replayed: { count: 1, seconds_in_problem: 180 } },
      ]);
      expect(plan.notes[0]).toMatch(/3 problems in the last .* would have been 1/);
      const mended = await me.data("thresholds set past1 TYPO 90");
      expect(mended.impact.backtest).toMatchObject([
        { recorded: { count: 0 }, replayed: { count: 3 } },
      ]);
    });

    test("an update of both expressions and the severity is undone whole", async () => {
      const before = await stored();
      const plan = await me.apply(
        "triggers update past1 Busy --expression min(//cpu,2m)>{$MAX} --recovery-expression last(//cpu)<50 --severity high",
      );
      expect(plan.impact.backtest).toMatchObject([
        { recorded: { count: 3 }, replayed: { count: 1 } },
      ]);
      expect(await stored()).toMatchObject({
        expression: "min(/past1/cpu,2m)>90",
        recovery_mode: "1",
        recovery_expression: "last(/past1/cpu)<50",
        priority: "4",
      });
      const dropped = await me.apply(
        `triggers update --id ${past.triggers.Busy} --recovery-expression none`,
      );
      expect((await stored()).recovery_mode).toBe("0");
      await me.undo(dropped);
      expect((await stored()).recovery_expression).toBe("last(/past1/cpu)<50");
      await me.undo(plan);
      expect(await stored()).toEqual(before);
    });

    test("a key can be typed as it is shown, and stays hidden", async () => {
      const { stdout, data } = await me.cli(
        "triggers update past1 Queued --expression last(//queue[***])>9",
      );
      expect(data.impact.backtest).toMatchObject([{ replayed: null }]);
      expect(stdout).not.toContain("hunter2");
    });

    test("what Zabbix would refuse is refused while planning", async () => {
      const refusal = async (command) =>
        (await me.refused(`triggers update ${command}`, "INVALID_ARGUMENTS")).message;
      expect(await refusal("limit1 CPU --expression last(//cpu)>1")).toContain(
        "comes from a template",
      );
      expect(await refusal("past1 Busy --expression last(//gpu)>1")).toContain(
        "no item with the key gpu",
      );
      expect(await refusal("past1 Busy --expression lats(//cpu)>1")).toContain(
        "no function lats()",
      );
      expect(await refusal("past1 Busy")).toContain("nothing is to change");
      await me.refused("triggers update limit1 disk --severity high", "AMBIGUOUS_MATCH");
    });

    test("each write takes few round trips", async () => {
      await using proxy = await startProxy(lab, { delayMs: 100 });
      const slow = user({ url: proxy.url, token: lab.token });
      const wavesOf = async (command) => {
        const before = proxy.waves;
        const plan = await slow.apply(command);
        const waves = proxy.waves - before;
        await slow.undo(plan);
        return waves;
      };
      await slow.data("triggers list --host past1");
      expect(await wavesOf("thresholds set past1 MAX 95")).toBeLessThanOrEqual(5);
      expect(
        await wavesOf("triggers update past1 Busy --expression last(//cpu)>95"),
      ).toBeLessThanOrEqual(4);
      expect(await wavesOf("triggers disable --host past1 --search Busy")).toBeLessThanOrEqual(4);
    });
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
