import { describe, expect, test } from "bun:test";
import { macroLookup } from "../../src/domain/macros.ts";
import { badMacroIn, canBeTrue } from "../../src/domain/watch/expression.ts";
import { gapsIn } from "../../src/domain/watch/gaps.ts";
import { outlives, stateOfData, stateOfNodes } from "../../src/domain/watch/server.ts";
import { Watch } from "../../src/domain/watch/watch.ts";
import { ailmentsOf, vitalsOf } from "../../src/ops/report/model/vitals.ts";

const NOW = 1_800_000_000;
const [AGENT, TRAPPER, PING, INTERNAL, ACTIVE, CALCULATED, DEPENDENT] = [
  "0",
  "2",
  "3",
  "5",
  "7",
  "15",
  "18",
];

const host = (more = {}) => ({ hostid: "1", name: "web", enabled: true, interfaces: [], ...more });
const item = (itemid, more = {}) => ({
  itemid,
  hostid: "1",
  name: `Item ${itemid}`,
  key: `key.${itemid}`,
  type: AGENT,
  enabled: true,
  unsupported: false,
  keepsHistory: true,
  interfaceid: "1",
  ...more,
});
/** Each `{N}` in the expression reads item N. */
const trigger = (expression, { call = "last", ...more } = {}) => ({
  triggerid: "1",
  name: "Trouble",
  level: 4,
  enabled: true,
  expression,
  functions: [...expression.matchAll(/\{(\d+)\}/g)].map(([, id]) => ({
    functionid: id,
    itemid: id,
    function: call,
  })),
  ...more,
});
const watch = (facts) =>
  new Watch({ hosts: [host()], items: [], triggers: [], scenarios: [], ...facts }, NOW);

const agentDown = { interfaces: [{ interfaceid: "1", via: "agent", error: "refused" }] };
const failing = { unsupported: true, error: "Unsupported item key." };

describe("the first broken link", () => {
  const proxy = { state: "silent", name: "edge", lastSeen: NOW - 600 };
  const unknown = { error: "Cannot evaluate expression: division by zero." };
  test.each([
    ["host", "host_disabled", { enabled: false, proxy }, failing, {}],
    ["trigger", "trigger_disabled", agentDown, failing, { enabled: false }],
    ["item", "item_disabled", agentDown, { enabled: false }, {}],
    ["maintenance", "maintenance_no_data", { pausedBy: "Move", proxy }, failing, {}],
    ["proxy", "no_data", { proxy }, failing, unknown],
    ["interface", "no_data", agentDown, failing, unknown],
    ["item", "item_unsupported", {}, failing, unknown],
    ["item", "no_data", {}, { timing: "silent" }, {}],
    ["item", "history_off", {}, { keepsHistory: false }, unknown],
    ["trigger", "bad_macro", {}, {}, { ...unknown, badMacro: { macro: "{$MAX}" } }],
    ["trigger", "unexplained", {}, {}, unknown],
  ])("is the %s, with the code %s", (link, code, ofHost, ofItem, ofTrigger) => {
    const model = watch({
      hosts: [host(ofHost)],
      items: [item("1", ofItem)],
      triggers: [trigger("{1}>0", ofTrigger)],
    });
    expect(model.ofTrigger("1")).toMatchObject({ link, code });
  });

  test("a dead interface stops only the checks that use it", () => {
    const items = [
      item("1"),
      item("2", { type: PING }),
      item("3", { interfaceid: "2" }),
      item("4", { type: ACTIVE }),
    ];
    const model = watch({ hosts: [host(agentDown)], items });
    expect(items.filter(({ itemid }) => model.ofItem(itemid)).map(({ itemid }) => itemid)).toEqual([
      "1",
    ]);
  });

  test("nodata fires on a dead agent, and waits for a dead proxy", () => {
    const facts = { items: [item("1")], triggers: [trigger("{1}=1", { call: "nodata" })] };
    expect(watch({ ...facts, hosts: [host(agentDown)] }).ofTrigger("1")).toBeUndefined();
    expect(watch({ ...facts, hosts: [host({ proxy })] }).ofTrigger("1").link).toBe("proxy");
  });

  test("an outdated proxy is blamed only for items that are silent", () => {
    const hosts = [host({ proxy: { state: "outdated", name: "old", version: "6.0.14" } })];
    const model = watch({ hosts, items: [item("1"), item("2", { timing: "silent" })] });
    expect(model.ofItem("1")).toBeUndefined();
    expect(model.ofItem("2").finding).toContain("6.0.14");
  });

  test("a trigger that only needs more values, or has one sound side, can fire", () => {
    const items = [item("1"), item("2", failing)];
    const waiting = watch({
      items,
      triggers: [trigger("{1}>0", { error: "…: not enough data." })],
    });
    const half = watch({ items, triggers: [trigger("{1}>0 or {2}>0", { error: "…" })] });
    expect(waiting.ofTrigger("1")).toBeUndefined();
    expect(waiting.doubtOf("1").code).toBe("no_data");
    expect(half.ofTrigger("1")).toBeUndefined();
    expect(half.doubtOf("1").code).toBe("item_unsupported");
  });

  test("calculated items that read each other end the search", () => {
    const ring = (id, sourceid) => item(id, { ...failing, type: CALCULATED, sourceid });
    expect(watch({ items: [ring("1", "2"), ring("2", "1")] }).ofItem("1").link).toBe("item");
  });
});

test("a host last spoke through its own items, not through Zabbix's", () => {
  const items = [
    item("1", { lastValueAt: NOW - 300 }),
    item("2", { type: INTERNAL, lastValueAt: NOW }),
    item("3", { type: CALCULATED, lastValueAt: NOW }),
    item("4", { type: DEPENDENT, sourceid: "3", lastValueAt: NOW }),
    item("5", { type: PING, lastValueAt: NOW - 5 }),
  ];
  expect(watch({ items }).lastSpoke("1")).toBe(NOW - 300);
  expect(watch({ items: items.slice(1) }).lastSpoke("1")).toBe(NOW - 5);
});

describe("folding", () => {
  test("a master and its dependents are one cause", () => {
    const dependents = ["2", "3", "4"].map((id) =>
      item(id, { ...failing, type: DEPENDENT, sourceid: "1" }),
    );
    const gaps = gapsIn(
      watch({ items: [item("1", failing), ...dependents], triggers: [trigger("{3}>0")] }),
    );
    expect(gaps).toMatchObject([
      { example: { link: "master_item" }, items: 4, triggers: 1, level: 4 },
    ]);
  });

  test("two thousand hosts with one bad macro are one cause, whatever its context", () => {
    const ids = Array.from({ length: 2000 }, (_, index) => String(index + 1));
    const bad = (id) => ({
      triggerid: id,
      error: `"${id}%"`,
      badMacro: { macro: `{$FULL:"/${id}"}`, origin: "host" },
    });
    const gaps = gapsIn(
      watch({
        hosts: ids.map((hostid) => host({ hostid })),
        items: ids.map((id) => item(id, { hostid: id, type: TRAPPER })),
        triggers: ids.map((id) => trigger(`{${id}}>0`, bad(id))),
      }),
    );
    expect(gaps).toMatchObject([{ triggers: 2000, hosts: { length: 2000 } }]);
  });

  test("whole hosts come first, then the worst trigger", () => {
    const gaps = gapsIn(
      watch({
        hosts: [host(), host({ hostid: "2", ...agentDown })],
        items: [item("1", failing), item("2", failing)],
        triggers: [trigger("{1}>0", { level: 1 }), trigger("{2}>0", { triggerid: "2", level: 5 })],
      }),
    );
    expect(gaps.map(({ example, level }) => `${example.link} ${level}`)).toEqual([
      "interface -1",
      "item 5",
      "item 1",
    ]);
  });
});

test.each([
  ["{1}>0 and {2}>0", false],
  ["({1}>0 or {2}>0)", true],
  ["({2}>0 or {1}>0) and {1}<9", true],
  ["({1}>0 or {1}<0) and ({2}>0)", false],
  ["({1})+({2})>0", false],
  ['{2}=" or " and {1}>{$A:"x or (y"}', false],
])("with function 2 broken, %s can be true: %p", (expression, expected) => {
  expect(canBeTrue(expression, (id) => id !== "2")).toBe(expected);
});

test.each([
  ["{1}>{$GOOD} and {1}<{$PERCENT}", [], { macro: "{$PERCENT}", origin: "host" }],
  ['{1}>{$NONE:"/var"}', [], { macro: '{$NONE:"/var"}' }],
  ["{1}>{$GOOD}", ["$,{$NONE}"], { macro: "{$NONE}" }],
  ['{1}="{$PERCENT}" and {1}>{$SECRET}', [], undefined],
])("the bad macro in %s", (expression, parameters, expected) => {
  const values = { "{$GOOD}": "1.5G", "{$PERCENT}": "90%", "{$SECRET}": undefined };
  const lookup = macroLookup(
    Object.entries(values).map(([macro, value]) => ({ macro, value, origin: "host" })),
  );
  expect(badMacroIn(expression, parameters, lookup)).toEqual(expected);
});

describe("the server", () => {
  const node = (state, age) => ({ name: "", state, lastSeen: NOW - age });
  const witness = (age, more) => ({ delay: "1m", lastValueAt: NOW - age, isOwed: true, ...more });

  test.each([
    ["an active node", [node("stopped", 900), node("active", 4)], true],
    ["a crashed node", [node("active", 90)], false],
    ["only a standby node", [node("standby", 2), node("unavailable", 70)], false],
    ["no node", [], false],
  ])("with %s", (_, nodes, running) => {
    expect(stateOfNodes(nodes, NOW).running).toBe(running);
  });

  test.each([
    ["one fresh item among old ones", [witness(9000), witness(20, { isOwed: false })], true],
    ["only old ones", [witness(9000), witness(200)], false],
    ["old ones that are excused", [witness(9000, { isOwed: false })], null],
    ["items that never had a value", [witness(0, { lastValueAt: undefined })], null],
    ["no polled item", [], null],
  ])("with %s", (_, witnesses, running) => {
    expect(stateOfData(witnesses, NOW).running).toBe(running);
  });

  test("fresh data outweighs a heartbeat from a database whose clock is behind", () => {
    const byNodes = stateOfNodes([node("active", 100)], NOW);
    expect(outlives(stateOfData([witness(5)], NOW), byNodes)).toBe(true);
    expect(outlives(stateOfData([witness(101)], NOW), byNodes)).toBe(false);
  });

  test("busy processes, full caches and a long queue are named", () => {
    const readings = {
      "zabbix[process,poller,avg,busy]": 91.26,
      'zabbix[process,"lld worker",avg,busy]': 2,
      "zabbix[rcache,buffer,pused]": 80,
      "zabbix[wcache,trend,pfree]": 99,
      "zabbix[queue,10m]": 400,
    };
    const vitals = vitalsOf(Object.entries(readings).map(([key, value]) => ({ key, value })));
    expect(ailmentsOf(vitals, "the server").map(({ message }) => message)).toEqual([
      "The configuration cache of the server is 80% full.",
      "The poller processes of the server are 91.3% busy.",
      "The queue of the server holds 400 items over ten minutes late.",
    ]);
  });
});
