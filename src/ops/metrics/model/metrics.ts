// Which items measure the same thing. Zabbix has no notion of that, so it is read from their names and keys.

import { compareKeys, type SortKey } from "../../../core/paging.ts";
import { DISCOVERED } from "../../../domain/codes.ts";
import { USED_WORDS } from "./capacity.ts";

/** By Zabbix's convention a name opens with its instance: "/var: Space utilization", "Interface eth0: Bits sent". */
const INSTANCE = /^.*?: /s;
/** A mount point or a drive, but not the "I/O" or "reads/s" that says what is measured. */
const PATH = /^\W?(\/|[A-Z]:)/;
const FIRST_ARGUMENT = /\["?([^,\]"]+)/;
/** As in `vfs.fs.size[/var,pused]`, where the mode says what is measured. */
const ARGUMENT_BEFORE_MODE = /\[[^,\]]*(?=,[a-z,]+\]$)/;

interface Measuring {
  hostid: string;
  name: string;
  key_: string;
  units: string;
  flags: string;
}

/** An item's name without the disk, interface or process that it is about. */
export function metricName({
  name,
  key_,
  flags,
}: Pick<Measuring, "name" | "key_" | "flags">): string {
  const instance = flags === DISCOVERED ? FIRST_ARGUMENT.exec(key_)?.[1] : undefined;
  const words = name.replace(INSTANCE, "").split(/\s+/);
  return words.filter((word) => word && word !== instance && !PATH.test(word)).join(" ") || name;
}

/** Items that share a name or a key, apart from the instance, are one metric. The likeliest to be meant comes first. */
export function metricsAmong<Item extends Measuring>(
  items: Item[],
): { name: string; items: Item[] }[] {
  // Newer stock templates have `vfs.fs.dependent.size` where older ones have `vfs.fs.size`.
  const keyOf = ({ key_ }: Item): string =>
    key_.replace(".dependent.", ".").replace(ARGUMENT_BEFORE_MODE, "[");
  const named = [...Map.groupBy(items, (item) => metricName(item).toLowerCase()).values()].map(
    (own) => ({
      name: metricName(own[0] as Item),
      own,
      hosts: new Set(own.map(({ hostid }) => hostid)).size,
    }),
  );
  const most = named.reduce((count, { hosts }) => Math.max(count, hosts), 0);
  // Stock hosts have a dozen CPU metrics each, and "cpu" means their utilization.
  const rank = ({ name, own, hosts }: (typeof named)[number]): SortKey => [
    Number(hosts < most / 2),
    -Number(USED_WORDS.test(name)) - Number(own[0]?.units === "%"),
    -hosts,
    name.split(" ").length,
    name,
  ];
  const metrics: { name: string; items: Item[] }[] = [];
  const byKey = new Map<string, (typeof metrics)[number]>();
  for (const { name, own } of named.sort((a, b) => compareKeys(rank(a), rank(b)))) {
    const keys = [...new Set(own.map(keyOf))];
    const known = keys.map((key) => byKey.get(key)).find(Boolean);
    const metric = known ?? { name, items: [] };
    if (!known) metrics.push(metric);
    for (const item of own) metric.items.push(item);
    for (const key of keys) byKey.getOrInsert(key, metric);
  }
  return metrics;
}
