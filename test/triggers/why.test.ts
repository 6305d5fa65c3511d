import { beforeAll, expect, test } from "bun:test";
import { eachLab } from "../support/lab.ts";
import { product } from "../support/product.ts";
import { startProxy } from "../support/proxy.ts";
import { minute, START, sendMinutes, times } from "./support/values.ts";

const SPIKE = [...times(6, 20), 98, ...times(6, 20), 88, 88, 88, 88, 88, ...times(3, 20)];

eachLab("triggers-why", {}, (lab) => {
  const me = product(lab);
  const why = (search, ...more) => me.data(["triggers", "why", "why1", search, ...more]);
  const codes = ({ verdict, reasons }) => [verdict, ...reasons.map(({ code }) => code)].join(" ");
  let host;

  beforeAll(async () => {
    const template = await lab.createTemplate({
      host: "Hidden limits",
      macros: { "{$MAX}": "90" },
    });
    const onCpu = (name, expression, rest) => ({ name, expression, ...rest });
    host = await lab.createHost({
      host: "why1",
      templates: [template.hostid],
      macros: { "{$TYPO}": "90%", "{$DB.PIN}": "4711", "{$RAISED}": "99" },
      items: [
        { key: "cpu", name: "Processor time", units: "%" },
        { key: "fan", name: "Fan speed" },
        { key: "off", status: 1 },
        { key: "forgetful", history: "0" },
      ],
      triggers: [
        onCpu("Sustained", "min(//cpu,5m)>{$MAX}"),
        onCpu("Thrice", "min(//cpu,#3)>{$MAX}"),
        onCpu("Averaged", "avg(//cpu,5m)>90"),
        onCpu("Both", "last(//cpu)>99 and change(//cpu)>80"),
        onCpu("Pinned", "last(//cpu)>{$DB.PIN}"),
        onCpu("Instant", "last(//cpu)>{$MAX}"),
        onCpu("Stuck", "last(//cpu)>0"),
        onCpu("Follower", "last(//cpu)>95"),
        onCpu("Sleeping", "last(//cpu)>50", { status: 1 }),
        onCpu("Mistyped", "last(//cpu)>{$TYPO}"),
        onCpu("Undefined", "last(//cpu)>{$NOWHERE}"),
        onCpu("Lowered", "last(//cpu)>{$RAISED}"),
        onCpu("Dice", "last(//cpu)>rand()+1000"),
        { name: "Unfed", key: "unfed" },
        { name: "Broken", key: "broken" },
        { name: "Unplugged", key: "off" },
        { name: "Amnesiac", key: "forgetful" },
      ],
    });
    const { Follower, Instant } = host.triggers;
    await lab.rpc("trigger.update", {
      triggerid: Follower,
      dependencies: [{ triggerid: Instant }],
    });
    await lab.send([{ host: "why1", key: "broken", value: "No such sensor", state: 1 }]);
    await sendMinutes(lab, "why1", "cpu", SPIKE);
  });

  test("a dependent item's master is read with it, and blamed when it is off", async () => {
    const { hostid, items } = await lab.createHost({
      host: "why2",
      items: [{ key: "raw", status: 1 }],
    });
    const part = { hostid, name: "Part", key_: "part", type: 18, value_type: 0 };
    const itemid = await lab.create("item", { ...part, master_itemid: items.raw });
    await lab.create("trigger", { description: "Large", expression: "last(/why2/part)>1" });
    await using proxy = await startProxy(lab);
    const { data } = product({ url: proxy.url, token: lab.token });
    expect(codes(await data("triggers why why2 Large"))).toStartWith("cannot_fire item_disabled");
    const byId = proxy.calls.find(({ method, params }) => method === "item.get" && params.itemids);
    expect(byId.params.itemids).toEqual([itemid, items.raw]);
  });

  test("a condition that was not met says how close it came", async () => {
    const answer = await why("Sustained");
    expect(codes(answer)).toBe("not_fired condition_not_met");
    expect(answer.triggers).toMatchObject([
      {
        expression: "min(/why1/cpu,5m)>{$MAX}",
        thresholds: [{ macro: "{$MAX}", value: "90", origin: "template Hidden limits" }],
        closest: {
          time: minute(6),
          value: 98,
          summary:
            "Processor time reached 98 %, and was above 90 % for 1 minute; the trigger needs 5 minutes.",
        },
      },
    ]);
    const summary = async (name) => (await why(name)).triggers[0].closest.summary;
    expect(await summary("Thrice")).toContain(
      "for 1 value in a row; the trigger needs 3 values in a row",
    );
    expect(await summary("Averaged")).toBe(
      "Processor time averaged 88 % over 5 minutes; the trigger needs above 90 %.",
    );
    expect(await summary("Both")).toBe(
      "Processor time reached 98 %; the trigger needs above 99 %. change(/why1/cpu) was 78; the trigger needs above 80.",
    );
    expect(JSON.stringify(await why("Pinned"))).not.toContain("4711");
  });

  test("a part of the window without values is told", async () => {
    const { warnings } = await me.cli("triggers why why1 Sustained");
    expect(warnings).toEqual([expect.stringMatching(/values from only the last 3h/)]);
  });

  test("one that fired hands on to alert why", async () => {
    const answer = await why("Instant");
    expect(codes(answer)).toBe("fired fired");
    expect(answer.reasons[0].fix).toContain(`alert why ${answer.triggers[0].eventid}`);
    expect(codes(await why("Stuck", "--from", minute(2)))).toBe("not_fired already_open");
  });

  test.each([
    ["Follower", "not_fired dependency_firing", '"Instant"'],
    ["Sleeping", "cannot_fire trigger_disabled", "disabled"],
    ["Mistyped", "cannot_fire bad_macro", "{$TYPO}"],
    ["Undefined", "cannot_fire bad_macro", "{$NOWHERE}"],
    ["Unfed", "cannot_fire no_data", "no values"],
    ["Broken", "cannot_fire item_unsupported", "No such sensor"],
    ["Unplugged", "cannot_fire item_disabled", "disabled"],
    ["Amnesiac", "cannot_fire history_off", "history"],
    ["fan speed", "cannot_fire no_trigger", "Fan speed"],
    ["Dice", "unknown unexplained", "rand() is not replayed"],
  ])("%s: %s", async (search, expected, words) => {
    const answer = await why(search);
    expect(codes(answer)).toBe(expected);
    expect(answer.reasons[0].message).toContain(words);
  });

  test("a trigger or a macro that is newer than the spike is a changed configuration", async () => {
    await lab.create("trigger", { description: "Latecomer", expression: "last(/why1/cpu)>97" });
    expect(codes(await why("Latecomer"))).toBe("not_fired configuration_changed");
    const [{ hostmacroid }] = await lab.rpc("usermacro.get", { filter: { macro: "{$RAISED}" } });
    await lab.rpc("usermacro.update", { hostmacroid, value: "97" });
    const { reasons } = await why("Lowered");
    expect(reasons[0]).toMatchObject({ code: "configuration_changed" });
    expect(reasons[0].message).toContain("would have raised 1 problem");
  });

  test("a past maintenance without collection explains the lack of values", async () => {
    const start = START + 3600;
    await lab.createMaintenance(
      "Rebuild",
      { hostids: [host.hostid] },
      {
        maintenance_type: 1,
        active_since: start,
        active_till: start + 1800,
        timeperiods: [{ timeperiod_type: 0, start_date: start, period: 1800 }],
      },
    );
    const answer = await why("Sustained", "--from", minute(65), "--to", minute(85));
    expect(answer.reasons[0]).toMatchObject({ code: "maintenance_no_data" });
  });

  test("a token that cannot see a template's macro says so, and blames nothing", async () => {
    const { token } = await lab.createUser({ username: "viewer", rights: { Lab: "read" } });
    const answer = await product({ url: lab.url, token }).data(
      `triggers why why1 Sustained --to ${minute(30)}`,
    );
    expect(codes(answer)).toBe("unknown not_visible");
  });

  test("an item's name finds its triggers, and the one that fired comes first", async () => {
    const { data, meta } = await me.cli(["triggers", "why", "why1", "processor"]);
    expect(data.verdict).toBe("fired");
    expect(data.triggers).toHaveLength(10);
    expect(meta.partial).toBe(true);
    expect((await me.cli("triggers why why1 nonesuch")).error.code).toBe("NOT_FOUND");
  });

  test("it takes at most four round trips, the first time too", async () => {
    await using proxy = await startProxy(lab, { delayMs: 100 });
    const fresh = product({ url: proxy.url, token: lab.token });
    await fresh.data("triggers list --host why1");
    const before = proxy.waves;
    await fresh.data("triggers why why1 Follower");
    expect(proxy.waves - before).toBeLessThanOrEqual(4);
  });

  test("a disabled host comes first", async () => {
    await lab.rpc("host.update", { hostid: host.hostid, status: 1 });
    expect((await why("Sustained")).reasons[0].code).toBe("host_disabled");
    const stuck = await why("Stuck", "--from", minute(2));
    expect(codes(stuck)).toStartWith("cannot_fire host_disabled already_open");
  });
});
