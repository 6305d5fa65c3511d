import { expect, test } from "bun:test";
import { rankItems } from "../../src/domain/item-search.ts";
import { capacityOf } from "../../src/ops/metrics/model/capacity.ts";
import { metricsAmong } from "../../src/ops/metrics/model/metrics.ts";

const item = (name, key_, more) => ({ hostid: "1", name, key_, units: "%", flags: "0", ...more });
const sizes = (...items) =>
  metricsAmong(rankItems(items, "*")).map(({ name, items }) => [name, items.length]);

test("one metric spans instances, and hosts that name it differently", () => {
  expect(
    sizes(
      item("Free swap space in %", "system.swap.size[,pfree]"),
      item("/: Space utilization", "vfs.fs.size[/,pused]"),
      item("System(C:): Space utilization", "vfs.fs.size[C:,pused]"),
      item("FS [/]: Space: Used, in %", "vfs.fs.dependent.size[/,pused]"),
      item("Used space on /var", "vfs.fs.size[/var,pused]"),
    ),
  ).toEqual([
    ["Space utilization", 4],
    ["Free swap space in %", 1],
  ]);
  const discovered = (disk) => item(`Disk ${disk} wear`, `wear[${disk}]`, { flags: "4" });
  expect(sizes(discovered("sda"), discovered("sdb"))).toEqual([["Disk wear", 2]]);
});

test("modes of one key are different metrics, and utilization is the likeliest", () => {
  expect(
    sizes(
      item("Total memory", "vm.memory.size[total]", { units: "B" }),
      item("Available memory", "vm.memory.size[available]", { units: "B" }),
      item("Memory utilization", "vm.memory.utilization"),
    ).map(([name]) => name),
  ).toEqual(["Memory utilization", "Available memory", "Total memory"]);
});

test("a busy disk is not a full one", () => {
  expect(capacityOf(item("sda: Disk utilization", "vfs.dev.util[sda]"))).toBeUndefined();
});

test("caches that share a key family are different metrics", () => {
  expect(
    sizes(
      item("Configuration cache, % used", "zabbix[rcache,buffer,pused]"),
      item("Value cache, % used", "zabbix[vcache,buffer,pused]"),
      item("Redis: Memory used", "redis.memory"),
      item("Memcached: Memory used", "memcached.memory"),
    ).map(([, size]) => size),
  ).toEqual([1, 1, 1, 1]);
});
