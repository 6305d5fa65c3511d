// The host that `like` names, with all that a copy takes from it.
import { abridge, plural, unique } from "../../../core/collections.ts";
import { invalid } from "../../../core/errors.ts";
import { pick } from "../../../domain/change.ts";
import type { StoredFunction } from "../../../domain/expressions.ts";
import { addressOf } from "../../../domain/interfaces.ts";
import type { Tag } from "../../../domain/tags.ts";
import type { Reader } from "../../../zabbix/client/reader.ts";
import type { Collectors } from "../../../zabbix/collectors.ts";
import { type HostRef, hostNotFound } from "../../../zabbix/lookups.ts";
import { once } from "../../../zabbix/once.ts";
import { interfaceAt } from "../edit/interfaces.ts";
import type { Settings } from "../edit/settings.ts";
import { SETTINGS_QUERY, type SettingsRow, settingsOf } from "../edit/settings-query.ts";
import { requireSeenTemplates } from "./unseen-templates.ts";

const PLAIN_FIELDS = [
  "description",
  "inventory_mode",
  "ipmi_authtype",
  "ipmi_privilege",
  "ipmi_username",
];
const TLS_FIELDS = ["tls_connect", "tls_accept", "tls_issuer", "tls_subject"];
/** In `tls_connect`, and as a bit of `tls_accept`. */
const PSK = 2;
/** The `flags` of what no discovery made. */
export const MADE_BY_HAND = "0";

export type ItemRow = Record<
  "itemid" | "key_" | "name" | "type" | "flags" | "interfaceid" | "valuemapid" | "master_itemid",
  string
>;

export interface TriggerRow {
  triggerid: string;
  description: string;
  expression: string;
  recovery_expression: string;
  event_name: string;
  tags: Tag[];
  functions: StoredFunction[];
  items: Record<"itemid" | "hostid" | "key_" | "flags", string>[];
  hosts: { hostid: string; host: string }[];
  dependencies: { triggerid: string }[];
}

export type Original = Awaited<ReturnType<typeof readOriginal>>;

const usesPsk = (row: Record<string, unknown>): boolean =>
  Number(row.tls_connect) === PSK || (Number(row.tls_accept) & PSK) !== 0;

async function readVisible(zabbix: Reader, ref: HostRef) {
  const hostids = [ref.hostid];
  const own = { hostids, inherited: false, filter: { flags: MADE_BY_HAND } };
  const selectTags = ["tag", "value"];
  const [[row], allItems, items, allTriggers, triggers, valueMaps, ...uncopied] = await Promise.all(
    [
      zabbix.list<SettingsRow & Record<string, unknown>>("host", {
        ...SETTINGS_QUERY,
        output: [...SETTINGS_QUERY.output, ...PLAIN_FIELDS, ...TLS_FIELDS],
        selectInterfaces: [...SETTINGS_QUERY.selectInterfaces, "details"],
        hostids,
      }),
      zabbix.get("item", { output: ["itemid", "key_", "flags", "templateid"], hostids }),
      zabbix.list<ItemRow>("item", {
        output: "extend",
        selectPreprocessing: "extend",
        selectTags,
        ...own,
      }),
      zabbix.get("trigger", { output: ["triggerid", "flags", "templateid"], hostids }),
      zabbix.list<TriggerRow>("trigger", {
        output: "extend",
        selectFunctions: "extend",
        selectItems: ["itemid", "hostid", "key_", "flags"],
        selectHosts: ["hostid", "host"],
        selectDependencies: ["triggerid"],
        selectTags,
        ...own,
      }),
      zabbix.list<{ valuemapid: string; name: string; mappings: object[] }>("valuemap", {
        output: ["valuemapid", "name"],
        selectMappings: "extend",
        hostids,
      }),
      zabbix.count("discoveryrule", { hostids, inherited: false }),
      zabbix.count("httptest", { hostids, inherited: false }),
      zabbix.count("graph", own),
    ],
  );
  if (!row) throw hostNotFound(ref.host);
  const fields = pick(row, usesPsk(row) ? PLAIN_FIELDS : [...PLAIN_FIELDS, ...TLS_FIELDS]);
  return {
    ...ref,
    row,
    fields,
    usesPsk: usesPsk(row),
    allItems,
    allTriggers,
    items,
    triggers,
    valueMaps,
    uncopied,
  };
}

/** Read once in a run, so a call made early saves `readOriginal` its round trip. */
export const readCopied = (zabbix: Reader, ref: HostRef) =>
  once(zabbix, ["original", ref.hostid], async () => {
    const [copied] = await Promise.all([
      readVisible(zabbix, ref),
      requireSeenTemplates(zabbix, ref),
    ]);
    return copied;
  });

export async function readOriginal(zabbix: Reader, ref: HostRef, collectors: Collectors) {
  const { row, ...copied } = await readCopied(zabbix, ref);
  return { ...copied, settings: settingsOf(row, collectors) };
}

/**
 * The settings that a copy starts from. Groups that it is given take the place of the original's.
 */
export function copiedSettings(
  { settings, name: originalName }: Original,
  { host, address, keepsGroups }: { host: string; address?: string; keepsGroups: boolean },
): Settings {
  if (settings.interfaces.length > 0 && address === undefined)
    throw invalid(`an address is needed, or the copy would monitor ${originalName}`);
  return {
    ...settings,
    name: host,
    groups: keepsGroups ? settings.groups : [],
    interfaces: settings.interfaces.map((model) => interfaceAt(address as string, model)),
    macros: settings.macros.flatMap(({ hostmacroid: _, ...macro }) =>
      macro.value === undefined ? [] : [macro],
    ),
  };
}

/** Where a copy will differ from its original, or be too like it. */
export function copyNotes(original: Original): (string | false)[] {
  const { name, settings, items, uncopied } = original;
  const secrets = settings.macros.filter(({ value }) => value === undefined);
  const nouns = ["discovery rule", "web scenario", "graph"];
  const left = uncopied.flatMap((count, index) => (count ? plural(count, `${nouns[index]}`) : []));
  const addresses = unique(settings.interfaces.map(addressOf));
  const holdsAddress = (row: object): boolean =>
    addresses.some((address) => JSON.stringify(row).includes(address));
  const aimed = [
    ...settings.macros.filter(holdsAddress).map(({ macro }) => macro),
    ...items.filter(holdsAddress).map((item) => `item '${item.name}'`),
  ];
  return [
    secrets.length > 0 &&
      `Zabbix gives secret macros to nobody, so set these again: ${abridge(
        secrets.map(({ macro }) => macro),
        10,
      )}.`,
    original.usesPsk &&
      `${name} has a pre-shared key, which cannot be read: a copy is unencrypted.`,
    left.length > 0 && `Not copied from ${name}: its own ${left.join(", ")}.`,
    addresses.length > 1 &&
      `${name} has several addresses; each interface of a copy gets the one given.`,
    aimed.length > 0 &&
      `These hold the address of ${name}, and are copied as they are: ${abridge(aimed, 10)}.`,
  ];
}
