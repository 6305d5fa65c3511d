// Which items measure the same thing. Zabbix has no notion of that, so names and keys must tell.

import { compareKeys, type SortKey } from "../../../core/paging.ts";
import { DISCOVERED } from "../../../domain/codes.ts";
import { keyFamily, metricName, metricTitle, type NamedItem } from "../../../domain/item-names.ts";
import type { Match, Ranked } from "../../../domain/item-search.ts";
import { stockMetricOf } from "../../../domain/stock-metrics.ts";

interface HostItem extends NamedItem {
  hostid: string;
}

export interface Metric<Item> {
  name: string;
  items: Item[];
  /** That of its best item. */
  match: Match;
}

/** Discovery names things briefly, so two kinds of thing may each have a "Size". */
function identityOf(item: HostItem): string {
  const stock = stockMetricOf(item);
  if (stock) return stock.name.toLowerCase();
  const name = metricName(item).toLowerCase();
  // Newer stock templates have `vfs.fs.dependent.size` where older ones have `vfs.fs.size`.
  const family = keyFamily(item).replace(".dependent", "");
  return item.flags === DISCOVERED ? `${family} ${name}` : name;
}

/**
 * Items are one metric if they share a key, or a name apart from the instance. `ranked` comes best
 * first, and so do the metrics, but for those that few hosts have.
 */
export function metricsAmong<Item extends HostItem>(ranked: Ranked<Item>[]): Metric<Item>[] {
  const metrics: Metric<Item>[] = [];
  const byKey = new Map<string, Metric<Item>>();
  // Items that are alike in all but their host share one match.
  const identities = new Map<Match, string>();
  const identify = ({ item, match }: Ranked<Item>): string =>
    identities.getOrInsertComputed(match, () => identityOf(item));
  for (const namesakes of Map.groupBy(ranked, identify).values()) {
    const { item: best, match } = namesakes[0] as Ranked<Item>;
    const known = namesakes.map(({ item }) => byKey.get(item.key_)).find(Boolean);
    const metric = known ?? { name: metricTitle(best), items: [], match };
    if (!known) metrics.push(metric);
    for (const { item } of namesakes) {
      metric.items.push(item);
      byKey.getOrInsert(item.key_, metric);
    }
  }

  const hostCounts = metrics.map(({ items }) => new Set(items.map(({ hostid }) => hostid)).size);
  const most = hostCounts.reduce((a, b) => Math.max(a, b), 0);
  const orderOf = ({ match }: Metric<Item>, hosts = 0): SortKey => [
    match.closeness,
    match.looseness,
    Number(hosts < most / 2),
    match.prominence,
    -hosts,
  ];
  return metrics
    .map((metric, index) => ({ metric, order: orderOf(metric, hostCounts[index]) }))
    .sort((a, b) => compareKeys(a.order, b.order))
    .map(({ metric }) => metric);
}
