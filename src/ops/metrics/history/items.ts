// Which items a history shows: the matches on one host, or one metric on several.
import { abridge, plural } from "../../../core/collections.ts";
import { Failure, invalid } from "../../../core/errors.ts";
import { compareKeys } from "../../../core/paging.ts";
import { itemName } from "../../../domain/item-names.ts";
import { naturalOrder } from "../../../domain/item-search.ts";
import { isPattern } from "../../../domain/patterns.ts";
import { BINARY, isNumeric } from "../../../domain/values.ts";
import type { Context } from "../../../zabbix/context.ts";
import { type FoundItem, findItems } from "../../../zabbix/items.ts";
import type { HostRef } from "../../../zabbix/lookups.ts";
import { hostsOf } from "../hosts.ts";
import { chooseMetric, matchingItems } from "../one-metric.ts";

const DEFAULT_ITEMS = { oneHost: 5, severalHosts: 10 };

export interface Wanted {
  host?: string;
  group?: string;
  search?: string;
  contains?: string;
  items?: number;
}

export interface HostItem {
  host: HostRef;
  item: FoundItem;
}

const isText = (item: FoundItem): boolean => !isNumeric(item) && item.value_type !== BINARY;

export const namesSeveralHosts = ({ host, group }: Wanted): boolean =>
  group !== undefined || (host !== undefined && isPattern(host));

function onlyTexts<Item>(found: Item[], itemOf: (one: Item) => FoundItem): Item[] {
  const texts = found.filter((one) => isText(itemOf(one)));
  if (texts.length > 0) return texts;
  throw invalid("contains searches logs and text, and no such item matches", "leave contains out");
}

async function onOneHost(context: Context, name: string, wanted: Wanted): Promise<HostItem[]> {
  const { search, contains, items: most = DEFAULT_ITEMS.oneHost } = wanted;
  const [host, found] = await findItems(context, name, search);
  if (found.length === 0) {
    throw new Failure("NOT_FOUND", `no item of ${host.name} matches '${search ?? "*"}'`, {
      suggestion: (suggest) => `${suggest("metrics.latest", { host: host.host })} lists its items`,
    });
  }
  const fitting = contains === undefined ? found : onlyTexts(found, (item) => item);
  // Without a search nothing is likelier, so enabled and numeric items come first.
  const rank = (item: FoundItem): number => Number(item.status) * 2 + Number(!isNumeric(item));
  const ranked = search ? fitting : fitting.toSorted((a, b) => rank(a) - rank(b));
  const others = ranked.slice(most).map(itemName);
  if (others.length > 0) context.warn(`Also matching, and not shown: ${abridge(others)}.`);
  return ranked.slice(0, most).map((item) => ({ host, item }));
}

async function onSeveralHosts(context: Context, wanted: Wanted): Promise<HostItem[]> {
  const { search, contains, items: most = DEFAULT_ITEMS.severalHosts } = wanted;
  if (search === undefined)
    throw invalid("several hosts are compared by one metric", "add a search, such as cpu");
  const found = await matchingItems(context, { ...wanted, search });
  const fitting = contains === undefined ? found : onlyTexts(found, ({ item }) => item);
  const items = chooseMetric(context, fitting, { search, verb: "Showing" });
  const hosts = await hostsOf(context, items);

  const all = items.flatMap((item) => {
    const host = hosts.get(item.hostid);
    return host ? { host, item, order: [host.name, itemName(item)].map(naturalOrder) } : [];
  });
  if (all.length > most) {
    const worst = context.suggest("metrics.top", {
      search,
      group: wanted.group,
      host: wanted.host,
    });
    context.incomplete(
      `Only the first ${most} of ${plural(all.length, "item")} are shown, by host name; ${worst} finds the highest.`,
    );
  }
  return all.sort((a, b) => compareKeys(a.order, b.order)).slice(0, most);
}

export function chooseItems(context: Context, wanted: Wanted): Promise<HostItem[]> {
  const { host, group, search } = wanted;
  // In `metrics history --group Web cpu`, the word stands in the host's place.
  if (group !== undefined && host !== undefined && search === undefined && !isPattern(host)) {
    context.warn(`A group needs a search, so '${host}' was taken as that, and not as a host.`);
    return onSeveralHosts(context, { ...wanted, host: undefined, search: host });
  }
  if (namesSeveralHosts(wanted)) return onSeveralHosts(context, wanted);
  if (host === undefined) throw invalid("host or group is required", "name one of them");
  return onOneHost(context, host, wanted);
}
