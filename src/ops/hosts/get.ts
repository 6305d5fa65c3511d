import { some } from "../../core/collections.ts";
import { host } from "../../core/params.ts";
import { ENABLED } from "../../domain/codes.ts";
import { formatTag } from "../../domain/tags.ts";
import { hostLink } from "../../zabbix/links.ts";
import { findHost, hostNotFound } from "../../zabbix/lookups.ts";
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
import { defineRead } from "../define.ts";
import { hostTitle } from "../views.ts";
import { availabilityWord } from "./views.ts";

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
      context[mayHideAll ? "incomplete" : "warn"](
        "Groups and templates that this token may not read are not listed.",
      );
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
