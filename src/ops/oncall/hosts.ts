import { some, uniqueBy } from "../../core/collections.ts";
import { DEFAULT_LIMIT, paginate } from "../../core/paging.ts";
import { flag, group, host, list, optional, paging, text } from "../../core/params.ts";
import { ENABLED } from "../../domain/codes.ts";
import { formatTag } from "../../domain/tags.ts";
import { hostLink } from "../../zabbix/links.ts";
import {
  findHost,
  findScope,
  HOST_NAMES,
  hostNotFound,
  rememberHosts,
  searchFor,
  tagFilter,
} from "../../zabbix/lookups.ts";
import {
  availability,
  HOST_STATE_QUERY,
  hasProxy,
  hostAvailability,
  interfaceAddress,
  interfaceType,
  isInMaintenance,
  proxyOf,
  readProxies,
} from "../../zabbix/reachability.ts";
import { completeRows } from "../../zabbix/reader.ts";
import { defineRead } from "../define.ts";
import { hostTitle } from "../views.ts";

const availabilityWord = (available: boolean | null | undefined): string =>
  available === true ? "available" : available === false ? "unreachable" : "";

export const hostList = defineRead({
  name: "host.list",
  tool: "zabbix_hosts",
  summary: "Find hosts",
  input: {
    search: optional(text("Part of a name or address, or a * pattern")),
    group,
    tag: optional(list("name or name=value")),
    monitored: flag("true: enabled hosts only; false: disabled only"),
    ...paging,
  },
  positional: ["search"],
  examples: { "By part of the name": { search: "web" }, "By group and tag": { group: "EU", tag: ["env=prod"] } },
  async run(input, context) {
    const { zabbix } = context;
    const { search, limit = DEFAULT_LIMIT } = input;
    const query = {
      ...(await findScope(context, input)),
      tags: tagFilter(input.tag),
      inheritedTags: input.tag && true,
    };
    const byName = { ...query, ...searchFor(search, "host", "name") };
    const names = [...HOST_NAMES, "status"] as const;
    const [named, addressed, likely] = await Promise.all([
      zabbix.get("host", { output: names, ...byName }),
      search === undefined ? [] : zabbix.get("host", { output: names, ...query, ...searchFor(search, "ip", "dns") }),
      zabbix.get("host", { ...HOST_STATE_QUERY, ...byName, sortfield: "name", limit: limit * 2 }),
    ]);
    const matching = uniqueBy([...named, ...addressed], "hostid").filter(
      ({ status }) => input.monitored === undefined || input.monitored === (status === ENABLED),
    );
    const { rows, page } = paginate(matching, input, ({ name }) => [name.toLowerCase(), name]);
    const ids = rows.map(({ hostid }) => hostid);
    const states = await completeRows("hostid", ids, likely, (hostids) =>
      zabbix.get("host", { ...HOST_STATE_QUERY, hostids }),
    );
    rememberHosts(context, rows);
    const data = rows.map(({ hostid, host, name, status }) => {
      const state = states.get(hostid);
      return {
        hostid,
        host,
        name,
        monitored: status === ENABLED,
        available: (state && hostAvailability(state)) ?? undefined,
        in_maintenance: (state && isInMaintenance(state)) || undefined,
      };
    });
    return { data, page };
  },
  view: (rows, ui) => [
    ui.table(rows, {
      Id: (row) => ui.paint("dim", row.hostid),
      Host: (row) => row.host,
      Name: (row) => row.name !== row.host && row.name,
      State: (row) => (row.monitored ? "monitored" : ui.paint("dim", "disabled")),
      Polling: (row) => ui.paint(row.available ? "green" : "red", availabilityWord(row.available)),
      Maintenance: (row) => row.in_maintenance && ui.paint("yellow", "yes"),
    }) || "No hosts match.",
  ],
});

export const hostGet = defineRead({
  name: "host.get",
  summary: "A host's groups, templates, tags, proxy and interfaces",
  input: { host },
  positional: ["host"],
  examples: { "By name": { host: "web1" }, "By address": { host: "192.0.2.10" } },
  async run(input, context) {
    const ref = await findHost(context, input.host);
    const [[found], proxies] = await Promise.all([
      context.zabbix.get("host", {
        ...HOST_STATE_QUERY,
        output: [...HOST_STATE_QUERY.output, "description"],
        selectHostGroups: ["name"],
        selectParentTemplates: ["name"],
        selectTags: ["tag", "value"],
        hostids: [ref.hostid],
      }),
      context.optional("the proxies", readProxies(context)),
    ]);
    if (!found) throw hostNotFound(input.host);
    const isLimited = !(await context.zabbix.seesEverything());
    const mayHideAll = isLimited && found.parentTemplates.length === 0;
    if (isLimited)
      context[mayHideAll ? "incomplete" : "warn"]("Groups and templates that this token may not read are not listed.");
    const data = {
      ...ref,
      monitored: found.status === ENABLED,
      available: hostAvailability(found) ?? undefined,
      in_maintenance: isInMaintenance(found),
      description: found.description || undefined,
      groups: found.hostgroups.map(({ name }) => name).sort(),
      templates: mayHideAll ? null : found.parentTemplates.map(({ name }) => name).sort(),
      tags: some(found.tags.map(formatTag)),
      proxy: hasProxy(found) ? (proxyOf(found, proxies ?? [])?.name ?? null) : undefined,
      interfaces: found.interfaces.map((entry) => ({
        type: interfaceType(entry),
        address: interfaceAddress(entry),
        available: availability(entry.available),
        error: entry.error || undefined,
      })),
      url: hostLink(context, ref.hostid),
    };
    return { data };
  },
  view: (found, ui) => [
    ui.paint("bold", hostTitle(found)),
    ui.fields({
      Id: found.hostid,
      State: [found.monitored ? "monitored" : "disabled", found.in_maintenance && "in maintenance"]
        .filter(Boolean)
        .join(", "),
      Description: found.description,
      Groups: found.groups.join(", "),
      Templates: found.templates?.join(", ") ?? null,
      Tags: found.tags?.join(", "),
      Proxy: found.proxy,
      Link: found.url,
    }),
    ui.table(found.interfaces, {
      Interface: (entry) => entry.type,
      Address: (entry) => entry.address,
      State: (entry) => availabilityWord(entry.available) || "not polled",
      Error: (entry) => entry.error,
    }),
  ],
});
