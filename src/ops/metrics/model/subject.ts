// What an item is about, so that one event on ten items (CPU user, idle, load...) is told once.
import { keyArguments, keyFamily, type NamedItem } from "../../../domain/item-names.ts";

/** One of each on a host, whatever the template calls its keys. */
const RESOURCES: [subject: string, key: RegExp, name: RegExp][] = [
  ["cpu", /^system\.cpu\./, /^(CPU|Processor|Context switches)\b/i],
  ["swap", /^system\.swap\./, /\bswap space\b/i],
  ["memory", /^vm\.memory\./, /^(Memory (utilization|usage)|(Used|Free|Available) memory)\b/i],
];
const DEVICE_KEY = /^(vfs\.fs|vfs\.dev|net\.if)\./;
/** An SNMP key names the counter before the device: `ifHCInOctets.3`. */
const SNMP_COUNTER = /^[a-z]\w+\.(?=\d)/;

export function subjectOf(item: NamedItem): string {
  const { name, key_ } = item;
  const resource = RESOURCES.find(([, byKey, byName]) => byKey.test(key_) || byName.test(name));
  if (resource) return resource[0];
  const [instance = "", ...modes] = keyArguments(key_);
  const [, device] = DEVICE_KEY.exec(key_) ?? [];
  if (device) return `${device} ${instance.replace(SNMP_COUNTER, "")}`;
  if (modes.length > 0 && instance !== "") return `${keyFamily(item)} ${instance}`;
  return key_;
}
