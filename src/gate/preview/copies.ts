// Updating an item or trigger of a template overwrites what hosts had set on their own copies.
import { indexBy, unique, words } from "../../core/collections.ts";
import { isSame, type Probe } from "../../domain/change.ts";
import type { Reader } from "../../zabbix/client/reader.ts";
import { generations } from "../../zabbix/discovery.ts";
import { listOnce } from "../../zabbix/once.ts";
import { reachOf } from "../effects/reach.ts";
import { type Fields, objectOf } from "../methods.ts";
import { currentValue } from "./earlier.ts";
import { memberOf } from "./objects.ts";

interface Copied {
  /** The field that all copies share with their original. */
  shared: string;
  /** What a copy may have of its own. */
  own: string[];
  selects: Fields;
}

const ITEM: Copied = {
  shared: "key_",
  own: words("status delay history trends description trapper_hosts timeout discover tags"),
  selects: { selectTags: ["tag", "value"] },
};
const TRIGGER: Copied = {
  shared: "description",
  own: words("status priority comments url url_name type discover tags dependencies"),
  selects: { selectTags: ["tag", "value"], selectDependencies: ["triggerid"] },
};
const COPIED: Record<string, Copied> = {
  item: ITEM,
  itemprototype: ITEM,
  trigger: TRIGGER,
  triggerprototype: TRIGGER,
};

const queryFor = ({ own, selects }: Copied, key: string): Fields => ({
  output: [key, "templateid", ...own.filter((field) => !/^(tags|dependencies)$/.test(field))],
  ...selects,
});

/** The copies of some objects of templates, by level of nesting. */
export async function copiesOf(zabbix: Reader, object: string, key: string, originals: Fields[]) {
  const copied = COPIED[object];
  if (!copied || originals.length === 0) return [];
  const filter = { [copied.shared]: unique(originals.map((row) => row[copied.shared])) };
  const query = { ...queryFor(copied, key), inherited: true, filter };
  return generations(key, originals, await listOnce<Fields>(zabbix, object, query));
}

/**
 * A template's new item, trigger or graph takes over any that a linked host has under the same
 * name, and deleting the new one would delete that as well. Returns the name of such a host.
 */
export async function adoptingHost(zabbix: Reader, method: string, rows: Fields[]) {
  const object = objectOf(method);
  const shared = object.startsWith("graph") ? "name" : COPIED[object]?.shared;
  if (shared === undefined) return undefined;
  const filter = { [shared]: unique(rows.map((row) => String(row[shared]))) };
  const query = { output: [shared], selectHosts: ["hostid", "host"], inherited: false, filter };
  const [namesakes, { hostids, templateids }] = await Promise.all([
    listOnce<{ hosts: { hostid: string; host: string }[] }>(zabbix, object, query),
    reachOf(zabbix, { method, params: rows }),
  ]);
  if (templateids.length === 0) return undefined;
  const heirs = new Set([...hostids, ...templateids]);
  return namesakes.flatMap(({ hosts }) => hosts).find(({ hostid }) => heirs.has(hostid))?.host;
}

export interface CopyRestoration {
  /** The rows to send, a list for each level: each level's update overwrites the next. */
  levels: Fields[][];
  watch: Probe;
}

/**
 * What gives the copies their own settings back. `updates` holds each original's changed fields.
 */
export function restoringCopies(
  { object, key }: { object: string; key: string },
  updates: Map<Fields, Fields>,
  copies: Fields[][],
): CopyRestoration | undefined {
  const copied = COPIED[object];
  if (!copied || copies.length === 0) return undefined;
  const byId = indexBy([...updates.keys(), ...copies.flat()], key);
  const parentOf = (copy: Fields): Fields => byId.get(copy.templateid) as Fields;
  const updateOf = (row: Fields): Fields => updates.get(row) ?? updateOf(parentOf(row));
  const restoring = (copy: Fields): Fields[] => {
    const own = copied.own
      .filter((field) => field in updateOf(copy))
      .map((field): [string, unknown] => [field, currentValue(object, copy, field)])
      .filter(([field, value]) => !isSame(value, currentValue(object, parentOf(copy), field)));
    return own.length > 0 ? [{ [key]: copy[key], ...Object.fromEntries(own) }] : [];
  };
  const touched = copied.own.filter((field) => updates.values().some((row) => field in row));
  return {
    levels: copies.map((level) => level.flatMap(restoring)).filter((rows) => rows.length > 0),
    watch: {
      what: `a host's copy of the ${object}`,
      object,
      query: { ...queryFor(copied, key), [`${key}s`]: copies.flat().map((copy) => copy[key]) },
      fields: [key, ...touched.map((field) => memberOf(object, field))],
    },
  };
}
