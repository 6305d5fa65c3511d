import { describe, expect, test } from "bun:test";
import { itemName, keyArguments } from "../../src/domain/item-names.ts";
import { pickItems, rankItems } from "../../src/domain/item-search.ts";

const item = (name, key_, units = "", more = {}) => ({
  ...{ name, key_, units, value_type: "0", status: "0", flags: "0" },
  ...more,
});
const discovered = (name, key, units) => item(name, key, units, { flags: "4" });
const names = (items, search) => rankItems(items, search).map(({ item }) => itemName(item));

// Names and keys are those of the templates of Zabbix 7.0.
const linux = [
  item("Available memory", "vm.memory.size[available]", "B"),
  item("Context switches per second", "system.cpu.switches"),
  item("CPU guest time", "system.cpu.util[,guest]", "%"),
  item("CPU idle time", "system.cpu.util[,idle]", "%"),
  item("CPU user time", "system.cpu.util[,user]", "%"),
  item("CPU utilization", "system.cpu.util", "%"),
  item("Free swap space in %", "system.swap.size[,pfree]", "%"),
  item("Load average (15m avg)", "system.cpu.load[all,avg15]"),
  item("Load average (1m avg)", "system.cpu.load[all,avg1]"),
  item("Memory utilization", "vm.memory.util", "%"),
  discovered("FS [/var/log]: Space: Used, in %", "vfs.fs.dependent.size[/var/log,pused]", "%"),
  discovered("FS [/var]: Inodes: Free, in %", "vfs.fs.dependent.inode[/var,pfree]", "%"),
  discovered("FS [/var]: Space: Available", "vfs.fs.dependent.size[/var,free]", "B"),
  discovered("FS [/var]: Space: Used, in %", "vfs.fs.dependent.size[/var,pused]", "%"),
  discovered("Interface eth0: Bits received", 'net.if.in["eth0"]', "bps"),
  discovered("Interface eth0: Bits sent", 'net.if.out["eth0"]', "bps"),
  discovered("Interface eth0: Inbound packets with errors", 'net.if.in["eth0",errors]'),
  discovered("sda: Disk read request avg waiting time (r_await)", "vfs.dev.read.await[sda]", "!ms"),
  discovered("sda: Disk utilization", "vfs.dev.util[sda]", "%"),
];
const windows = [
  item("CPU DPC time", 'perf_counter_en["\\Processor Information(_total)\\% DPC Time"]', "%"),
  item("CPU utilization", "system.cpu.util", "%"),
  item("Used swap space in %", 'perf_counter_en["\\Paging file(_Total)\\% Usage"]', "%"),
  discovered("FS [Data(D:)]: Space: Used, in %", "vfs.fs.dependent.size[D:,pused]", "%"),
  discovered("FS [System(C:)]: Space: Used, in %", "vfs.fs.dependent.size[C:,pused]", "%"),
];
const router = [
  item("ICMP ping", "icmpping"),
  item("ICMP response time", "icmppingsec", "s"),
  item("SNMP walk system CPUs", "system.cpu.walk", "", { value_type: "4" }),
  discovered("#1: CPU utilization", "system.cpu.util[1]", "%"),
  discovered("Disk-1: Space utilization", "vfs.fs.pused[hrStorageSize.1]", "%"),
  discovered("Interface Gi0/1(): Bits received", "net.if.in[ifHCInOctets.1]", "bps"),
  discovered("Interface Gi0/10(): Bits received", "net.if.in[ifHCInOctets.10]", "bps"),
  discovered("Interface Gi0/2(): Bits received", "net.if.in[ifHCInOctets.2]", "bps"),
];
const hosts = { linux, windows, router };

describe("everyday words put first what people mean", () => {
  test.each([
    ["linux", "CPU", "CPU utilization"],
    ["linux", "usage cpu", "CPU utilization"],
    ["linux", "cpu utilisation", "CPU utilization"],
    ["linux", "idle cpu", "CPU idle time"],
    ["linux", "cpu load", "Load average (1m avg)"],
    ["linux", "RAM", "Memory utilization"],
    ["linux", "free memory", "Available memory"],
    ["linux", "Space utilization", "FS [/var/log]: Space: Used, in %"],
    ["linux", "/var disk space", "FS [/var]: Space: Used, in %"],
    ["linux", "free disk space", "FS [/var]: Space: Available"],
    ["linux", "disk utilization", "sda: Disk utilization"],
    ["linux", "swap space", "Free swap space in %"],
    ["linux", "eth0 traffic out", "Interface eth0: Bits sent"],
    ["linux", "latency", "sda: Disk read request avg waiting time (r_await)"],
    ["windows", "load", "CPU utilization"],
    ["windows", "C: space", "FS [System(C:)]: Space: Used, in %"],
    ["windows", "disks", "FS [Data(D:)]: Space: Used, in %"],
    ["router", "cpu usage", "#1: CPU utilization"],
    ["router", "disk space", "Disk-1: Space utilization"],
    ["router", "latency", "ICMP response time"],
  ])("%s: %s", (host, search, first) => {
    expect(names(hosts[host], search)[0]).toBe(first);
  });
});

test("every word must match", () => {
  expect(names(linux, "traffic")).toEqual([
    "Interface eth0: Bits received",
    "Interface eth0: Bits sent",
  ]);
  expect(names(linux, "eth1 traffic")).toEqual([]);
});

test("instances come in the order of their numbers", () => {
  expect(names(router, "bits").map((name) => /\/\d+/.exec(name)[0])).toEqual(["/1", "/2", "/10"]);
});

test("an exact name or key stands alone when items are picked", () => {
  expect(pickItems(linux, "system.cpu.util")).toMatchObject([{ name: "CPU utilization" }]);
  expect(pickItems(linux, "available MEMORY")).toMatchObject([{ name: "Available memory" }]);
  expect(pickItems(linux, "*space*pused]")).toEqual([]);
  expect(pickItems(linux, "vfs.fs.*pused]")).toHaveLength(2);
});

test("an item is found by its name with macros filled in, or as configured", () => {
  const items = [
    item("Free space on {$DRIVE}", "free", "B", { name_resolved: "Free space on E:" }),
  ];
  expect(names(items, "free space on e:")).toEqual(["Free space on E:"]);
  expect(names(items, "{$DRIVE}")).toEqual(["Free space on E:"]);
});

test("a positional macro shows its instance", () => {
  const items = ["80", "443"].map((port) => discovered("Errors on port $1", `errors[${port}]`));
  expect(names(items, "443 port")).toEqual(["Errors on port 443"]);
});

test("a search cannot spell out a masked argument", () => {
  const items = [item("Ping as $2", "mysql.ping[monitor,hunter2secret]")];
  expect(names(items, "hunter")).toEqual([]);
  expect(names(items, "*hunter*")).toEqual([]);
  expect(names(items, "ping")[0]).not.toContain("hunter");
});

test.each([
  ["agent.ping", []],
  ["system.cpu.util[,user]", ["", "user"]],
  ['web.test.fail["The \\"new\\" shop, EU"]', ['The "new" shop, EU']],
  ["web.test.time[Shop , Login,resp]", ["Shop ", "Login", "resp"]],
  ["check[[a,b],c]", ["[a,b]", "c"]],
])("the arguments of %s", (key, expected) => {
  expect(keyArguments(key)).toEqual(expected);
});
