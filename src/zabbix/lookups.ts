import { abridge, firstFilled, some, uniqueBy } from "../core/collections.ts";
import { Failure } from "../core/errors.ts";
import { foldCase, isPattern, matcher } from "../domain/patterns.ts";
import { parseTagTest } from "../domain/tags.ts";
import type { Reader } from "./client/reader.ts";
import { TYPED_SEARCH } from "./client/search.ts";
import type { Directory } from "./client/session.ts";
import type { Context } from "./context.ts";
import { likelyHosts, refreshDirectory } from "./directory.ts";

export const HOST_NAMES = ["hostid", "host", "name"] as const;
const MAX_CANDIDATES = 10;
const MOST_PARTIAL_MATCHES = 200;
const TAG_OPERATORS = { equals: 1, differs: 3, exists: 4 };

export interface HostRef {
  hostid: string;
  host: string;
  name: string;
}

/**
 * A Zabbix search over any of `fields`: a substring, or an anchored pattern if the text has a `*`.
 * Case is ignored.
 */
export function searchFor(text: string | undefined, ...fields: string[]): object {
  if (text === undefined) return {};
  return {
    search: Object.fromEntries(fields.map((field) => [field, text.normalize()])),
    [TYPED_SEARCH]: true,
    searchWildcardsEnabled: text.includes("*"),
    // This also ORs any `filter`, so a query that searches several fields must filter by other
    // means.
    searchByAny: fields.length > 1,
  };
}

/** Several tags of one name are alternatives; different names must all match. */
export const tagFilter = (tags: string[] | undefined): object[] | undefined =>
  tags?.map(parseTagTest).map(({ test, ...tag }) => ({ ...tag, operator: TAG_OPERATORS[test] }));

export function ambiguous(
  kind: string,
  text: string,
  candidates: string[],
  suggestion = "use one of the exact names",
): Failure {
  const sorted = candidates.toSorted();
  const names = abridge(sorted, MAX_CANDIDATES);
  // So many may be only those that were read.
  const shown =
    sorted.length < MOST_PARTIAL_MATCHES ? names : names.replace(/\d+ more$/, "many more");
  return new Failure("AMBIGUOUS_MATCH", `'${text}' matches several ${kind}: ${shown}`, {
    suggestion,
    details: { candidates: sorted.slice(0, MAX_CANDIDATES) },
  });
}

export const hostNotFound = (text: string): Failure =>
  new Failure("HOST_NOT_FOUND", `host '${text}' was not found`, {
    suggestion: (suggest) =>
      `use ${suggest("host.list", { search: /[\p{L}\d]{2,4}/u.exec(text)?.[0] })} to find the exact name`,
  });

/**
 * The hosts that `text` names exactly, by the first of these to match: technical name, visible
 * name, id, address. With `rivals`, the first three rank alike.
 */
export async function hostsNamed(
  zabbix: Reader,
  text: string,
  { rivals = false } = {},
): Promise<HostRef[]> {
  const anchored = (...fields: string[]): object => ({
    ...searchFor(text, ...fields),
    searchWildcardsEnabled: true,
  });
  const [named, numbered, addressed] = await Promise.all([
    zabbix.get("host", { output: HOST_NAMES, ...anchored("host", "name") }),
    /^\d{1,18}$/.test(text) ? zabbix.get("host", { output: HOST_NAMES, hostids: [text] }) : [],
    isPattern(text) || /\s/.test(text)
      ? []
      : zabbix.get("hostinterface", {
          output: ["hostid"],
          selectHosts: HOST_NAMES,
          ...anchored("ip", "dns"),
        }),
  ]);
  const exact = [
    named.filter(({ host }) => host === text),
    named.filter(({ name }) => name === text),
    numbered,
  ];
  const tiers = [
    ...(rivals ? [exact.flat()] : exact),
    named,
    addressed.flatMap(({ hosts }) => hosts),
  ];
  return uniqueBy(firstFilled(tiers), "hostid").map(hostRef);
}

export const hostRef = ({ hostid, host, name }: HostRef): HostRef => ({ hostid, host, name });

/** Whether a remembered lookup is a whole one of those here, which hold only names and ids. */
export function isNameLookup(key: string, value: unknown): boolean {
  const [, kind] = /^(host|group) /.exec(key) ?? [];
  if (!kind || !Array.isArray(value) || value.length === 0) return false;
  return value.every(
    (row) => /^\d{1,18}$/.test(row?.[`${kind}id`]) && typeof row.name === "string",
  );
}

async function lookUpHosts(zabbix: Reader, text: string, expected?: HostRef): Promise<HostRef[]> {
  // Nothing outranks an exact name, so one indexed call verifies it.
  if (expected?.host === text || expected?.name === text) {
    const query = { output: HOST_NAMES, filter: { host: text, name: text }, searchByAny: true };
    const rows = await zabbix.get("host", query);
    const same = rows.find(({ host }) => host === text) ?? rows.find(({ name }) => name === text);
    if (same) return [hostRef(same)];
  }
  const containing = { ...searchFor(text, "host", "name"), limit: MOST_PARTIAL_MATCHES };
  const [exact, partial] = await Promise.all([
    hostsNamed(zabbix, text),
    text.includes("*") ? [] : zabbix.get("host", { output: HOST_NAMES, ...containing }),
  ]);
  const hosts = exact.length > 0 ? exact : partial.map(hostRef);
  if (hosts.length === 0) throw hostNotFound(text);
  return hosts.sort((a, b) => Number(a.hostid) - Number(b.hostid));
}

/** What the directory suggests for a lookup. Where it has nothing, it may be out of date. */
function fromDirectory<Row>(
  zabbix: Reader,
  choose: (directory: Directory) => Row[],
): Row[] | undefined {
  const directory = zabbix.directoryShelf?.directory;
  const rows = directory && some(choose(directory));
  if (!rows) refreshDirectory(zabbix);
  return rows;
}

/** For reads: an exact match, else any that contain the text. */
function findHosts(zabbix: Reader, text: string): Promise<HostRef[]> {
  const likely = (directory: Directory): HostRef[] =>
    likelyHosts(directory, text).map(([hostid, host, name]) => ({ hostid, host, name }));
  return zabbix.remembered(
    `host ${text}`,
    (expected?: HostRef[]) => lookUpHosts(zabbix, text, expected?.[0]),
    () => fromDirectory(zabbix, likely),
  );
}

const onlyHost = (text: string, hosts: HostRef[]): HostRef[] => {
  if (hosts.length === 1) return hosts;
  const label = ({ host, name }: HostRef): string => (name === host ? host : `${host} (${name})`);
  throw ambiguous("hosts", text, hosts.map(label));
};

export async function findHost({ zabbix }: Context, text: string): Promise<HostRef> {
  return onlyHost(text, await findHosts(zabbix, text))[0] as HostRef;
}

/**
 * A host that one answer names is often the next question's subject, which then needs no separate
 * lookup.
 */
export function rememberHosts({ zabbix }: Context, hosts: Iterable<HostRef>): void {
  for (const host of hosts) {
    for (const text of new Set([host.host, host.name]))
      zabbix.remember(`host ${text}`, [hostRef(host)]);
  }
}

export interface Group {
  groupid: string;
  name: string;
}

export const isWithinGroup = (name: string, parent: string): boolean =>
  name === parent || name.startsWith(`${parent}/`);

/** The topmost groups that `text` names. `EU` need not exist for `EU/Riga` to. */
function rootsNamed(groups: Group[], text: string): string[] {
  const names = groups.map(({ name }) => name);
  const matched = firstFilled([
    names.some((name) => isWithinGroup(name, text)) ? [text] : [],
    groups.filter(({ groupid }) => groupid === text).map(({ name }) => name),
    names.filter(matcher(text)),
    names.filter((name) => foldCase(name).includes(foldCase(text))),
  ]);
  return matched.filter((name) => !matched.some((other) => name.startsWith(`${other}/`)));
}

const withSubgroups = (groups: Group[], roots: string[]): Group[] =>
  groups.filter(({ name }) => roots.some((root) => isWithinGroup(name, root)));

/** The groups that `text` names, and all their subgroups. */
function findGroups({ zabbix }: Context, text: string): Promise<Group[]> {
  const lookUp = async (): Promise<Group[]> => {
    const query = { output: ["groupid", "name"], sortfield: "groupid" } as const;
    const groups = await zabbix.get("hostgroup", query);
    const roots = rootsNamed(groups, text);
    if (roots.length > 1 && !isPattern(text)) throw ambiguous("host groups", text, roots);
    if (roots.length > 0) return withSubgroups(groups, roots);
    throw new Failure("NOT_FOUND", `host group '${text}' was not found`, {
      suggestion: `the groups are: ${abridge(groups.map(({ name }) => name).sort(), 30)}`,
    });
  };
  const likely = (directory: Directory): Group[] => {
    const groups = directory.groups.map(([groupid, name]) => ({ groupid, name }));
    return withSubgroups(groups, rootsNamed(groups, text));
  };
  return zabbix.remembered(`group ${text}`, lookUp, () => fromDirectory(zabbix, likely));
}

/** Query parameters that restrict a `get` to some hosts; neither is set for the whole estate. */
export interface Scope {
  hostids?: string[];
  groupids?: string[];
}

/** `host` is one host, or a pattern for several. */
export async function findScope(
  context: Context,
  { host, group }: { host?: string; group?: string },
): Promise<Scope> {
  const [hosts, groups] = await Promise.all([
    host === undefined ? undefined : findHosts(context.zabbix, host),
    group === undefined ? undefined : findGroups(context, group),
  ]);
  if (host !== undefined && hosts && !isPattern(host)) onlyHost(host, hosts);
  const names = groups?.map(({ name }) => name).sort() ?? [];
  if (names.some((name) => name !== group))
    context.warn(`Group '${group}' covers ${abridge(names, 5)}.`);
  return {
    hostids: hosts?.map(({ hostid }) => hostid),
    groupids: groups?.map(({ groupid }) => groupid),
  };
}
