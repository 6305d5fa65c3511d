// An item's name and key as they are shown, and the name of what it measures.
import { DISCOVERED } from "./codes.ts";
import { type KeyOwner, maskItemKey, parseKey, unquoted } from "./masking/keys.ts";
import { stockMetricOf } from "./stock-metrics.ts";

export interface NamedItem extends KeyOwner {
  name: string;
  /** With user macros filled in. Zabbix has it from 7.0, and only for the items of hosts. */
  name_resolved?: string;
  flags?: string;
}

const POSITIONAL_MACRO = /\$([1-9])/g;
/** By Zabbix's convention a name opens with its instance: "Interface eth0: Bits sent". */
const PREFIX = /^.*?: /s;
/** A mount point or a drive, but not the "I/O" or "reads/s" that says what is measured. */
const PATH = /^\W?(\/|[A-Z]:)/;

export const keyFamily = ({ key_ }: { key_: string }): string => key_.replace(/\[.*/s, "");

/** As Zabbix reads them: an argument without quotes keeps its trailing spaces. */
export const keyArguments = (key: string): string[] =>
  parseKey(key).args.map((arg) => (/^ *"/.test(arg) ? unquoted(arg) : arg.trimStart()));

/** Zabbix no longer fills in `$1`, which leaves the items of an older template with one name. */
export function itemName(item: NamedItem): string {
  const name = item.name_resolved || item.name;
  if (!name.includes("$")) return name;
  const values = keyArguments(maskItemKey(item));
  return name.replace(POSITIONAL_MACRO, (macro, place) => values[place - 1] || macro);
}

/** An item's name without the disk, interface or process that it is about. */
export function metricName(item: NamedItem): string {
  const { name, key_, flags } = item;
  const [instance] = keyArguments(key_);
  const [prefix = ""] = PREFIX.exec(name) ?? [];
  const isDiscovered = flags === DISCOVERED;
  const namesInstance =
    isDiscovered || PATH.test(prefix) || (instance && prefix.includes(instance));
  const words = name.slice(namesInstance ? prefix.length : 0).split(/\s+/);
  const isInstance = (word: string): boolean =>
    PATH.test(word) || (isDiscovered && word === instance);
  return words.filter((word) => word && !isInstance(word)).join(" ") || name;
}

/** One name for a metric, whichever template an item came from. */
export const metricTitle = (item: NamedItem): string =>
  stockMetricOf(item)?.name ?? metricName(item);
