import { some } from "../../core/collections.ts";
import { host } from "../../core/params.ts";
import { DISCOVERED, ENABLED } from "../../domain/codes.ts";
import { endpointOf, kindOf } from "../../domain/interfaces.ts";
import { formatTag } from "../../domain/tags.ts";
import { readProxyGroups } from "../../zabbix/collectors.ts";
import type { Context } from "../../zabbix/context.ts";
import { hostLink } from "../../zabbix/links.ts";
import { findHost, hostNotFound } from "../../zabbix/lookups.ts";
import {
  availability,
  HOST_STATE_QUERY,
  hasProxy,
  hostAvailability,
  isInMaintenance,
  proxyOf,
  readProxies,
} from "../../zabbix/reachability.ts";
import { defineRead } from "../define.ts";
import { hostTitle } from "../views.ts";
import { availabilityWord } from "./views.ts";

const DETAILS = {
  ...HOST_STATE_QUERY,
  output: [...HOST_STATE_QUERY.output, "description", "flags"],
  selectHostGroups: ["name"],
  selectParentTemplates: ["name"],
  selectTags: ["tag", "value"],
} as const;

/** Null where a limited token sees none, since it may be that all are hidden from it. */
async function templateNames(context: Context, templates: { name: string }[]) {
  const names = templates.map(({ name }) => name).sort();
  if (await context.zabbix.seesEverything()) return names;
  const caution = "Groups and templates that this token may not read are not listed.";
  if (names.length > 0) context.warn(caution);
  else context.incomplete(caution);
  return some(names) ?? null;
}

async function proxyGroupName(context: Context, id: string): Promise<string | null | undefined> {
  if (!Number(id)) return undefined;
  const groups = await context.optional("the proxy group", readProxyGroups(context.zabbix));
  return groups?.find(({ proxy_groupid }) => proxy_groupid === id)?.name ?? null;
}

export const hostGet = defineRead({
  name: "host.get",
  summary: "A host's groups, templates, tags, proxy and interfaces",
  input: { host },
  positional: ["host"],
  examples: { "By name": { host: "web1" }, "By address": { host: "192.0.2.10" } },
  async run(input, context) {
    const ref = await findHost(context, input.host);
    const [[found], proxies] = await Promise.all([
      context.zabbix.get("host", { ...DETAILS, hostids: [ref.hostid] }),
      context.optional("the proxies", readProxies(context)),
    ]);
    if (!found) throw hostNotFound(input.host);
    const data = {
      ...ref,
      monitored: found.status === ENABLED,
      available: hostAvailability(found) ?? undefined,
      in_maintenance: isInMaintenance(found),
      description: found.description || undefined,
      groups: found.hostgroups.map(({ name }) => name).sort(),
      templates: await templateNames(context, found.parentTemplates),
      tags: some(found.tags.map(formatTag)),
      proxy: hasProxy(found) ? (proxyOf(found, proxies ?? [])?.name ?? null) : undefined,
      proxy_group: await proxyGroupName(context, found.proxy_groupid),
      discovered: found.flags === DISCOVERED || undefined,
      interfaces: found.interfaces.map((entry) => ({
        type: kindOf(entry),
        address: endpointOf(entry),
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
      "Proxy group": found.proxy_group,
      "Made by": found.discovered && "discovery",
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
