// The hosts that a call ends up on, most of which it never names: those that inherit from a
// template, a group's members, a proxy's hosts.
import { isRecord, unique } from "../../core/collections.ts";
import type { ApiCall } from "../../domain/change.ts";
import { TEMPLATE } from "../../domain/codes.ts";
import type { Reader } from "../../zabbix/client/reader.ts";
import { listOnce } from "../../zabbix/once.ts";
import { KnownRows } from "../known-rows.ts";
import { type Fields, isId, keyOf, objectOf, recordsOf, rowsOf, verbOf } from "../methods.ts";

export interface Reach {
  hostids: string[];
  /** The names of the templates that it changes. */
  templates: string[];
  /** Those templates, and the ones that inherit from them. */
  templateids: string[];
  /** Whether the token may be shown only some of the hosts. */
  hasUnseenHosts: boolean;
}

const onHosts = (hostids: string[]): Reach => ({
  hostids: unique(hostids),
  templates: [],
  templateids: [],
  hasUnseenHosts: false,
});

/** The ids in a list of ids, or under `key` in a list of objects. What is not made yet has none. */
export const idsUnder = (list: unknown, key: string): string[] =>
  rowsOf(list)
    .map((entry) => (isRecord(entry) ? entry[key] : entry))
    .filter(isId)
    .map(String);

/** The field of a `massadd` or `massremove` that lists the objects to change. */
export const bulkListing = (method: string, key: string): string =>
  verbOf(method) === "massadd" ? key.replace(/id$/, "s") : `${key}s`;

/** The ids of the existing objects that a call changes or deletes. */
export function subjectIds({ method, params }: ApiCall): string[] {
  const key = keyOf(method);
  const verb = verbOf(method);
  if (verb === "create") return [];
  if (verb === "update" || verb === "delete") return idsUnder(params, key);
  const listing = bulkListing(method, key);
  return rowsOf(params).flatMap((row) => idsUnder((row as Fields)[listing], key));
}

export async function hostidsWhere(zabbix: Reader, query: object): Promise<string[]> {
  const hosts = await listOnce<Fields>(zabbix, "host", { output: ["hostid"], ...query });
  return idsUnder(hosts, "hostid");
}

interface Template {
  templateid: string;
  host: string;
  hosts: { hostid: string }[];
  /** Those that link it. */
  templates: { templateid: string }[];
}

/** All links are read at once, since following them would cost a round trip for each level. */
async function throughTemplates(zabbix: Reader, templateids: string[]): Promise<Reach> {
  if (templateids.length === 0) return onHosts([]);
  const all = await listOnce<Template>(zabbix, "template", {
    output: ["templateid", "host"],
    selectHosts: ["hostid"],
    selectTemplates: ["templateid"],
  });
  const byId = new Map(all.map((template) => [template.templateid, template]));
  const reached = new Set(templateids);
  for (const id of reached) {
    for (const { templateid } of byId.get(id)?.templates ?? []) reached.add(templateid);
  }
  return {
    hostids: unique([...reached].flatMap((id) => idsUnder(byId.get(id)?.hosts, "hostid"))),
    templates: templateids.flatMap((id) => byId.get(id)?.host ?? []),
    templateids: [...reached],
    hasUnseenHosts: !(await zabbix.seesEverything()),
  };
}

async function throughOwners(zabbix: Reader, hostids: string[], templateids: string[]) {
  const inherited = await throughTemplates(zabbix, templateids);
  return { ...inherited, hostids: unique([...hostids, ...inherited.hostids]) };
}

function ownersAmong(zabbix: Reader, owners: Fields[]): Promise<Reach> {
  const { hosts, templates } = Object.groupBy(owners, ({ status }) =>
    status === TEMPLATE ? "templates" : "hosts",
  );
  return throughOwners(zabbix, idsUnder(hosts, "hostid"), idsUnder(templates, "hostid"));
}

/** `query` finds the hosts and templates that some objects are on. */
async function ownersWhere(zabbix: Reader, query: Fields): Promise<Reach> {
  // To Zabbix, an empty filter matches everything.
  const lists = Object.values(isRecord(query.filter) ? query.filter : query);
  if (lists.every((list) => rowsOf(list).length === 0)) return onHosts([]);
  const owners = await listOnce<Fields>(zabbix, "host", {
    output: ["hostid", "status"],
    templated_hosts: true,
    ...query,
  });
  return ownersAmong(zabbix, owners);
}

const ownersWithIds = (zabbix: Reader, hostids: string[]): Promise<Reach> =>
  ownersWhere(zabbix, { hostids: unique(hostids).sort() });

type Owned = Fields & { hosts: { hostid: string; status: string }[] };

const knownOwned = new KnownRows<Owned>();

/** For items or triggers that a planner has just read with all their hosts. */
export const noteOwners = (zabbix: Reader, object: "item" | "trigger", rows: Owned[]): void =>
  knownOwned.note(zabbix, object, `${object}id`, rows);

export interface StoredMacro {
  hostmacroid: string;
  hostid: string;
  macro: string;
  value?: string;
  type: string;
  templates: { templateid: string }[];
}

const STORED_MACRO = {
  output: ["hostmacroid", "hostid", "macro", "value", "type"],
  selectTemplates: ["templateid"],
};
const knownMacros = new KnownRows<StoredMacro>();

export const readMacros = async (zabbix: Reader, hostmacroids: string[]): Promise<StoredMacro[]> =>
  knownMacros.withIds(zabbix, "usermacro", hostmacroids) ??
  listOnce(zabbix, "usermacro", { ...STORED_MACRO, hostmacroids });

/** Some hosts' macros. It also reads what the reach of a change to those, or of a new one, needs. */
export async function readMacrosOf(zabbix: Reader, hostids: string[]): Promise<StoredMacro[]> {
  const [macros] = await Promise.all([
    listOnce<StoredMacro>(zabbix, "usermacro", { ...STORED_MACRO, hostids: hostids.toSorted() }),
    ownersWithIds(zabbix, hostids),
  ]);
  knownMacros.note(zabbix, "usermacro", "hostmacroid", macros);
  return macros;
}

async function macroOwners(zabbix: Reader, ids: string[]): Promise<Reach> {
  const { hosts, templates } = Object.groupBy(await readMacros(zabbix, ids), (macro) =>
    macro.templates.length > 0 ? "templates" : "hosts",
  );
  return throughOwners(zabbix, idsUnder(hosts, "hostid"), idsUnder(templates, "hostid"));
}

export const hostNamesIn = ({ expression, recovery_expression }: Fields): string[] =>
  [...`${expression} ${recovery_expression}`.matchAll(/\(\s*\/([^/]+)\//g)].map(
    ([, host]) => host as string,
  );

function ownersOfNew(zabbix: Reader, object: string, rows: Fields[]): Promise<Reach> {
  if (object.startsWith("trigger")) {
    return ownersWhere(zabbix, { filter: { host: unique(rows.flatMap(hostNamesIn)) } });
  }
  if (object.startsWith("graph")) {
    return ownersWhere(zabbix, { itemids: rows.flatMap((row) => idsUnder(row.gitems, "itemid")) });
  }
  return ownersWithIds(zabbix, idsUnder(rows, "hostid"));
}

async function hostsSeenWhere(zabbix: Reader, query: object): Promise<Reach> {
  const hostids = await hostidsWhere(zabbix, query);
  return { ...onHosts(hostids), hasUnseenHosts: !(await zabbix.seesEverything()) };
}

async function ownersOfExisting(zabbix: Reader, object: string, key: string, ids: string[]) {
  if (object === "usermacro") return macroOwners(zabbix, ids);
  const owners = knownOwned.withIds(zabbix, object, ids)?.flatMap(({ hosts }) => hosts);
  if (owners) return ownersAmong(zabbix, owners);
  if (object !== "valuemap") return ownersWhere(zabbix, { [`${key}s`]: ids.toSorted() });
  const maps = await listOnce(zabbix, object, { output: ["hostid"], valuemapids: ids });
  return ownersWithIds(zabbix, idsUnder(maps, "hostid"));
}

/** Objects that are on a host or a template. */
const OWNED = /^(item|trigger|graph|discoveryrule|usermacro|valuemap|hostinterface)/;

/** A maintenance window's reach depends on its earlier state too, and is in silence.ts. */
export async function reachOf(zabbix: Reader, call: ApiCall): Promise<Reach> {
  const { method } = call;
  const key = keyOf(method);
  const [object, verb] = [objectOf(method), verbOf(method)];
  const rows = recordsOf(call.params);
  const ids = subjectIds(call);

  if (key === "globalmacroid") return hostsSeenWhere(zabbix, {});
  if (OWNED.test(object) && verb === "create") return ownersOfNew(zabbix, object, rows);
  if (object === "host" && verb === "create") return onHosts(rows.map(({ host }) => `new ${host}`));
  if (object === "hostgroup" && verb.startsWith("mass")) {
    return onHosts(rows.flatMap((row) => idsUnder(row.hosts ?? row.hostids, "hostid")));
  }
  if (ids.length === 0) return onHosts([]);
  if (OWNED.test(object)) return ownersOfExisting(zabbix, object, key, ids);
  if (object === "host") return onHosts(ids);
  if (object === "template") return throughTemplates(zabbix, ids);
  if (object === "hostgroup") return onHosts(await hostidsWhere(zabbix, { groupids: ids }));
  if (object.startsWith("proxy")) return hostsSeenWhere(zabbix, { [`${key}s`]: ids });
  return onHosts([]);
}
