// A host's settings as Zabbix has them, and the probes that tell whether they have changed.
import { unique } from "../../../core/collections.ts";
import type { Probe } from "../../../domain/change.ts";
import { DISCOVERED } from "../../../domain/codes.ts";
import { rowsById } from "../../../zabbix/bulk.ts";
import type { Query, Row } from "../../../zabbix/client/rows.ts";
import type { Collectors } from "../../../zabbix/collectors.ts";
import type { Context } from "../../../zabbix/context.ts";
import { HOST_NAMES, type HostRef, hostRef } from "../../../zabbix/lookups.ts";
import { probe } from "../../../zabbix/probes.ts";
import type { Setting } from "./differences.ts";
import type { Settings } from "./settings.ts";

/** With all these selects, more would strain the frontend's memory. */
const HOSTS_PER_CALL = 1000;
const MOST_GUESSED = 200;

export const SETTINGS_QUERY = {
  output: [...HOST_NAMES, "flags", "proxyid", "proxy_groupid"],
  selectHostGroups: ["groupid", "name"],
  selectParentTemplates: ["templateid", "name"],
  selectInterfaces: ["interfaceid", "type", "main", "useip", "ip", "dns", "port"],
  selectTags: ["tag", "value"],
  selectMacros: ["hostmacroid", "macro", "value", "type", "description"],
} as const;

export type SettingsRow = Row<typeof SETTINGS_QUERY>;

export interface ExistingHost extends HostRef {
  isDiscovered: boolean;
  settings: Settings;
  row: SettingsRow;
}

export const settingsOf = (row: SettingsRow, collectors: Collectors): Settings => ({
  name: row.name,
  groups: row.hostgroups.map(({ groupid: id, name }) => ({ id, name })),
  templates: row.parentTemplates.map(({ templateid: id, name }) => ({ id, name })),
  interfaces: row.interfaces,
  collector: collectors.of(row),
  tags: row.tags,
  macros: row.macros,
});

export const readSettings = (context: Context, hostids: string[]): Promise<SettingsRow[]> =>
  rowsById(context, "host", hostids, SETTINGS_QUERY, HOSTS_PER_CALL);

/** Those of a few hosts, by technical name, which can be asked for before any id is known. */
export const guessSettings = async ({ zabbix }: Context, host: string[]): Promise<SettingsRow[]> =>
  host.length === 0 || host.length > MOST_GUESSED
    ? []
    : zabbix.get("host", { ...SETTINGS_QUERY, filter: { host } });

export const existingHost = (row: SettingsRow, collectors: Collectors): ExistingHost => ({
  ...hostRef(row),
  isDiscovered: row.flags === DISCOVERED,
  settings: settingsOf(row, collectors),
  row,
});

const PROBED: Record<Setting, Partial<Query>> = {
  name: { output: ["name"] },
  collector: { output: ["proxyid", "proxy_groupid"] },
  groups: { selectHostGroups: SETTINGS_QUERY.selectHostGroups },
  templates: { selectParentTemplates: SETTINGS_QUERY.selectParentTemplates },
  interfaces: { selectInterfaces: SETTINGS_QUERY.selectInterfaces },
  tags: { selectTags: SETTINGS_QUERY.selectTags },
  macros: { selectMacros: SETTINGS_QUERY.selectMacros },
};

/** Looks only at `settings`, so that an unrelated change stands in the way of nothing. */
export function settingsProbe(settings: Setting[], hostids: string[]): Probe {
  const parts = unique(settings).map((setting) => PROBED[setting]);
  const output = ["hostid", ...parts.flatMap((part) => part.output ?? [])];
  return probe("a host", "host", { ...Object.assign({}, ...parts), output, hostids });
}
