// Business services. They name no hosts: problems reach them by their tags.
import { indexBy, unique } from "../core/collections.ts";
import { withHostNames } from "../domain/macros.ts";
import type { Tag } from "../domain/tags.ts";
import { ANY_TAG } from "../domain/tags.ts";
import type { Context } from "./context.ts";
import { findScope, HOST_NAMES, type HostRef, type Scope, tagFilter } from "./lookups.ts";

const TAG_CONTAINS = "2";
const TAGS = ["tag", "value"] as const;

export interface Service {
  serviceid: string;
  name: string;
  status: string;
  parents: { serviceid: string; name: string }[];
  /** A count. */
  children: string;
  problem_tags: (Tag & { operator: string })[];
  tags: Tag[];
}

type TaggedHost = HostRef & { tags: Tag[]; inheritedTags: Tag[] };

/** With no problem tags and no children, nothing can take it down. */
export const cannotFail = (service: Service): boolean =>
  service.problem_tags.length === 0 && Number(service.children) === 0;

const isReachedBy = ({ problem_tags }: Service, tags: Tag[]): boolean =>
  problem_tags.length > 0 &&
  problem_tags.every((wanted) =>
    tags.some(({ tag, value }) => {
      if (tag !== wanted.tag) return false;
      return wanted.operator === TAG_CONTAINS
        ? value.includes(wanted.value)
        : value === wanted.value;
    }),
  );

/** The sets of tags that these hosts' problems can have, as far as `names` are concerned. */
async function problemTags({ zabbix }: Context, scope: Scope, names: string[]): Promise<Tag[][]> {
  const tagged = { ...scope, tags: tagFilter(names), evaltype: ANY_TAG, selectTags: TAGS };
  const [hosts, items, triggers] = await Promise.all([
    zabbix.list<TaggedHost>("host", {
      output: HOST_NAMES,
      selectTags: TAGS,
      selectInheritedTags: TAGS,
      with_triggers: true,
      ...scope,
    }),
    zabbix.get("item", { output: ["itemid", "hostid"], with_triggers: true, ...tagged }),
    zabbix.get("trigger", { output: ["triggerid"], selectItems: ["itemid", "hostid"], ...tagged }),
  ]);
  const [hostsById, itemsById] = [indexBy(hosts, "hostid"), indexBy(items, "itemid")];
  const onHost = (hostid: string, own: Tag[]): Tag[] => {
    const host = hostsById.get(hostid);
    if (!host) return [];
    const all = [...own, ...host.tags, ...host.inheritedTags];
    return all.map(({ tag, value }) => ({ tag, value: withHostNames(value, host) }));
  };
  return [
    ...hosts.map(({ hostid }) => onHost(hostid, [])),
    ...items.map(({ hostid, tags }) => onHost(hostid, tags)),
    ...triggers.map((trigger) =>
      trigger.items.flatMap(({ itemid, hostid }) =>
        onHost(hostid, [...trigger.tags, ...(itemsById.get(itemid)?.tags ?? [])]),
      ),
    ),
  ];
}

/** All services or, given a host or group, those that its problems can reach and their parents. */
export async function readServices(
  context: Context,
  where: { host?: string; group?: string },
): Promise<Service[]> {
  const [scope, services] = await Promise.all([
    findScope(context, where),
    context.zabbix.list<Service>("service", {
      output: ["serviceid", "name", "status"],
      selectParents: ["serviceid", "name"],
      selectChildren: "count",
      selectProblemTags: [...TAGS, "operator"],
      selectTags: TAGS,
    }),
  ]);
  if (!scope.hostids && !scope.groupids) return services;
  const names = unique(services.flatMap(({ problem_tags }) => problem_tags.map(({ tag }) => tag)));
  if (names.length === 0) return [];

  const tagSets = await problemTags(context, scope, names);
  const byId = indexBy(services, "serviceid");
  const reached = new Set(services.filter((one) => tagSets.some((tags) => isReachedBy(one, tags))));
  for (const { parents } of reached) {
    for (const parent of parents.flatMap(({ serviceid }) => byId.get(serviceid) ?? []))
      reached.add(parent);
  }
  return [...reached];
}
