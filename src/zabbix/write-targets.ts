// Lookups for writes: whole names and explicit patterns, never a substring.
import { firstFilled, some, uniqueBy } from "../core/collections.ts";
import { Failure, invalid } from "../core/errors.ts";
import type { Target } from "../domain/change.ts";
import { NameIndex, plainName } from "../domain/names.ts";
import { isPattern } from "../domain/patterns.ts";
import { completeRows, type Reader } from "./client/reader.ts";
import { likelyHosts, refreshDirectory } from "./directory.ts";
import {
  ambiguous,
  type Group,
  HOST_NAMES,
  type HostRef,
  hostNotFound,
  hostRef,
  hostsNamed,
  isWithinGroup,
} from "./lookups.ts";
import { listOnce } from "./once.ts";

/** Past this many names, one list of all hosts costs Zabbix less than a search for each. */
const MOST_SEARCHED = 4;

export const hostTarget = ({ hostid, host }: HostRef): Target => ({
  kind: "host",
  id: hostid,
  name: host,
});

/** As pages and errors write a host whose two names differ. */
const titlesOf = ({ host, name }: HostRef): string[] =>
  host === name ? [] : [`${name} (${host})`, `${host} (${name})`];

/** Finds hosts in a list of them all, and so also by spellings that Zabbix's search cannot. */
async function readAllHosts(zabbix: Reader): Promise<(text: string) => HostRef[]> {
  const [hosts, interfaces] = await Promise.all([
    zabbix.get("host", { output: HOST_NAMES }),
    zabbix.get("hostinterface", { output: ["hostid", "ip", "dns"] }),
  ]);
  const interfacesOf = Map.groupBy(interfaces, ({ hostid }) => hostid);
  const addressesOf = ({ hostid }: HostRef): string[] =>
    (interfacesOf.get(hostid) ?? []).flatMap(({ ip, dns }) => [ip, dns]).filter(Boolean);
  const names = new NameIndex(
    hosts,
    ({ host, name }) => [host, name],
    ({ hostid }) => hostid,
  );
  const others = new NameIndex(hosts, (host) => [...titlesOf(host), ...addressesOf(host)]);
  return (text) => firstFilled([names.matching(text), others.named(text)]).map(hostRef);
}

export function requireHosts(text: string, hosts: HostRef[]): HostRef[] {
  if (hosts.length === 0) {
    const { code, message, options } = hostNotFound(text);
    throw new Failure(code, `${message} (a change takes only exact names and patterns)`, options);
  }
  if (hosts.length === 1 || isPattern(text)) return hosts;
  const label = ({ host, name, hostid }: HostRef): string =>
    name === host ? `${host} (id ${hostid})` : `${host} (${name}, id ${hostid})`;
  const suggestion = "use a name or an id that only one of them has";
  throw ambiguous("hosts", text, hosts.map(label), suggestion);
}

async function lookUpEach(zabbix: Reader, texts: string[]): Promise<HostRef[][]> {
  const searched = await Promise.all(
    texts.map((text) =>
      texts.length > MOST_SEARCHED ? [] : hostsNamed(zabbix, text, { rivals: true }),
    ),
  );
  if (searched.every(({ length }) => length > 0)) return searched;
  const find = await readAllHosts(zabbix);
  return texts.map((text, index) => firstFilled([searched[index] ?? [], find(text)]));
}

/** The hosts that `text` named when the directory was loaded. */
export function likelyTargets({ directoryShelf }: Reader, text: string): HostRef[] | undefined {
  const rows = directoryShelf?.directory ? likelyHosts(directoryShelf.directory, text) : [];
  const exact = isPattern(text) ? rows : rows.filter((row) => row.includes(text));
  return some(exact.map(([hostid, host, name]) => ({ hostid, host, name })));
}

const inOrderOfIds = (hosts: HostRef[]): HostRef[] =>
  hosts.toSorted((a, b) => Number(a.hostid) - Number(b.hostid));

/**
 * The hosts that each text names, which `requireHosts` then judges. Planning goes on with the
 * directory's answer while Zabbix is asked, and starts again if the two differ.
 */
export async function hostsOfEach(zabbix: Reader, texts: string[]): Promise<HostRef[][]> {
  if (texts.length === 0) return [];
  const guesses = texts.map((text) => likelyTargets(zabbix, text));
  const likely = guesses.every((hosts) => hosts !== undefined) ? guesses : undefined;
  if (!likely) refreshDirectory(zabbix);
  const lookUp = async (): Promise<HostRef[][]> => {
    const found = (await lookUpEach(zabbix, texts)).map(inOrderOfIds);
    if (likely && !Bun.deepEquals(found, likely)) refreshDirectory(zabbix);
    return found;
  };
  return zabbix.remembered(`targets ${JSON.stringify(texts)}`, lookUp, likely);
}

export async function exactHosts(zabbix: Reader, texts: string[]): Promise<HostRef[]> {
  const found = await hostsOfEach(zabbix, texts);
  const hosts = texts.flatMap((text, index) => requireHosts(text, found[index] ?? []));
  return uniqueBy(hosts, "hostid").sort((a, b) => a.host.localeCompare(b.host));
}

export async function exactHost(zabbix: Reader, text: string): Promise<HostRef> {
  const [host] = await exactHosts(zabbix, [text]);
  // A name may hold a `*` or a `?` of its own.
  if (host && (!isPattern(text) || plainName(host.name) === plainName(text))) return host;
  throw invalid(`this change is for one host, and '${text}' is a pattern`, "give its exact name");
}

export const groupIndex = <Row extends Group>(groups: Row[]): NameIndex<Row> =>
  new NameIndex(
    groups,
    ({ name }) => [name],
    ({ groupid }) => groupid,
  );

export const groupNotFound = (text: string, index: Pick<NameIndex<Group>, "didYouMean">): Failure =>
  new Failure("NOT_FOUND", `host group '${text}' was not found${index.didYouMean(text)}`, {
    suggestion: (suggest) =>
      `a change takes only exact names and patterns; see ${suggest("groups.list")}`,
  });

/** The outermost groups that `text` names. `EU` need not exist for it to name `EU/Riga`. */
function groupsNamed(index: NameIndex<Group>, text: string): Group[] {
  const named = index.named(text);
  const names = named.map(({ name }) => name);
  if (named.length > 1) throw ambiguous("host groups", text, names);
  const found = firstFilled([
    named,
    index.rows.filter(({ name }) => isWithinGroup(name, text)),
    index.rows.filter(({ name }) => isWithinGroup(plainName(name), plainName(text))),
    index.matching(text),
  ]);
  if (found.length === 0) throw groupNotFound(text, index);
  return found.filter(({ name }) => !found.some((parent) => name.startsWith(`${parent.name}/`)));
}

export interface CoveredGroup extends Group {
  /** Of the group and its subgroups. */
  hostids: string[];
}

export const allGroups = (zabbix: Reader): Promise<Group[]> =>
  listOnce(zabbix, "hostgroup", { output: ["groupid", "name"] });

export async function exactGroups(zabbix: Reader, texts: string[]): Promise<CoveredGroup[]> {
  if (texts.length === 0) return [];
  const withHosts = (where: object) =>
    zabbix.get("hostgroup", { output: ["groupid", "name"], selectHosts: ["hostid"], ...where });
  const startingWith = texts.map((text) => `${text}*`);
  const [all, likely] = await Promise.all([
    allGroups(zabbix),
    withHosts({ search: { name: startingWith }, searchWildcardsEnabled: true, searchByAny: true }),
  ]);
  const index = groupIndex(all);
  const named = uniqueBy(
    texts.flatMap((text) => groupsNamed(index, text)),
    "groupid",
  );
  const within = (parent: Group): string[] =>
    all.filter(({ name }) => isWithinGroup(name, parent.name)).map(({ groupid }) => groupid);
  const members = await completeRows("groupid", named.flatMap(within), likely, (groupids) =>
    withHosts({ groupids }),
  );
  return named.map((group) => ({
    ...group,
    hostids: within(group).flatMap(
      (id) => members.get(id)?.hosts.map(({ hostid }) => hostid) ?? [],
    ),
  }));
}
