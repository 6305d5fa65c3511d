// Lookups for writes: exact names and explicit patterns, never a substring.
import { uniqueBy } from "../core/collections.ts";
import { Failure, invalid } from "../core/errors.ts";
import type { Target } from "../domain/change.ts";
import { isPattern, matcher } from "../domain/patterns.ts";
import type { Reader } from "./client/reader.ts";
import { ambiguous, type HostRef, hostNotFound, hostsNamed, isWithinGroup } from "./lookups.ts";

export const hostTarget = ({ hostid, host }: HostRef): Target => ({
  kind: "host",
  id: hostid,
  name: host,
});

export async function exactHosts(zabbix: Reader, texts: string[]): Promise<HostRef[]> {
  const found = await Promise.all(
    texts.map(async (text) => {
      const hosts = await hostsNamed(zabbix, text, { rivals: true });
      if (hosts.length === 0) {
        const { code, message, options } = hostNotFound(text);
        throw new Failure(
          code,
          `${message} (a change takes only exact names and * patterns)`,
          options,
        );
      }
      if (hosts.length === 1 || isPattern(text)) return hosts;
      const labels = hosts.map(
        ({ host, name, hostid }) => `${host} (${name === host ? "" : `${name}, `}id ${hostid})`,
      );
      throw ambiguous("hosts", text, labels, "use a name or an id that only one of them has");
    }),
  );
  return uniqueBy(found.flat(), "hostid").sort((a, b) => a.host.localeCompare(b.host));
}

export async function exactHost(zabbix: Reader, text: string): Promise<HostRef> {
  if (isPattern(text))
    throw invalid(`this change is for one host, and '${text}' is a pattern`, "give its exact name");
  return (await exactHosts(zabbix, [text]))[0] as HostRef;
}

export interface CoveredGroup {
  groupid: string;
  name: string;
  /** Of the group and its subgroups. */
  hostids: string[];
}

/** The outermost groups that each text names. A parent such as `EU` need not exist for `EU/Riga` to. */
export async function exactGroups(zabbix: Reader, texts: string[]): Promise<CoveredGroup[]> {
  const found = await Promise.all(
    texts.map(async (text) => {
      const groups = await zabbix.get("hostgroup", {
        output: ["groupid", "name"],
        selectHosts: ["hostid"],
        search: { name: `${text}*` },
        searchWildcardsEnabled: true,
      });
      const exact = groups.filter(({ name }) => isWithinGroup(name, text));
      const matches = matcher(text);
      const named = exact.length > 0 ? exact : groups.filter(({ name }) => matches(name));
      if (named.length === 0) {
        throw new Failure("NOT_FOUND", `host group '${text}' was not found`, {
          suggestion: (suggest) =>
            `a change takes only exact names and * patterns; list them with ${suggest("api.call", { method: "hostgroup.get", params: { output: ["name"] } })}`,
        });
      }
      if (exact.length === 0 && named.length > 1 && !isPattern(text))
        throw ambiguous(
          "host groups",
          text,
          named.map(({ name }) => name),
        );
      return named
        .filter(({ name }) => !named.some((parent) => name.startsWith(`${parent.name}/`)))
        .map(({ groupid, name }) => ({
          groupid,
          name,
          hostids: groups
            .filter((group) => isWithinGroup(group.name, name))
            .flatMap(({ hosts }) => hosts.map(({ hostid }) => hostid)),
        }));
    }),
  );
  return uniqueBy(found.flat(), "groupid");
}
