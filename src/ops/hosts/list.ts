import { flag, group, list, optional, paging, text } from "../../core/params.ts";
import { ENABLED } from "../../domain/codes.ts";
import { addressOf, kindOf, mainInterfaces } from "../../domain/interfaces.ts";
import { formatTag } from "../../domain/tags.ts";
import { collectorLabel, SERVER } from "../../zabbix/collectors.ts";
import { hostAvailability, isInMaintenance } from "../../zabbix/reachability.ts";
import { defineRead } from "../define.ts";
import type { Settings } from "./edit/settings.ts";
import { hostPage } from "./list-query.ts";
import { availabilityWord } from "./views.ts";

/** Under the names of `host import`'s columns, so that a list saved as CSV can be imported. */
function detailsOf({ interfaces, groups, templates, tags, collector }: Settings) {
  const [main] = mainInterfaces(interfaces);
  return {
    interface: main && kindOf(main),
    port: main?.port,
    groups: groups.map(({ name }) => name).sort(),
    templates: templates.map(({ name }) => name).sort(),
    tags: tags.map(formatTag).sort(),
    proxy: collector === SERVER ? undefined : collectorLabel(collector),
  };
}

export const hostList = defineRead({
  name: "host.list",
  tool: "zabbix_hosts",
  summary: "Find hosts",
  input: {
    search: optional(text("Part of a name or address, or a * pattern")),
    group,
    tag: optional(list("name or name=value")),
    monitored: flag("true: enabled hosts only; false: disabled only"),
    template: optional(text("Uses this template, at any depth")),
    without_template: optional(text("Lacks this template; * for none at all")),
    proxy: optional(text("Proxy or proxy group; none for the server")),
    details: flag("Add groups, templates, tags and proxy"),
    ...paging,
  },
  positional: ["search"],
  examples: {
    "By part of the name": { search: "web" },
    "By group and tag": { group: "EU", tag: ["env=prod"] },
    "Missing a template": { group: "Databases", without_template: "Linux*" },
  },
  async run(input, context) {
    const { hosts, page } = await hostPage(context, input);
    const data = hosts.map(({ hostid, host, name, status, state, settings }) => ({
      hostid,
      host,
      name,
      address: mainInterfaces(state?.interfaces ?? []).map(addressOf)[0],
      monitored: status === ENABLED,
      available: (state && hostAvailability(state)) ?? undefined,
      in_maintenance: (state && isInMaintenance(state)) || undefined,
      ...(settings && detailsOf(settings)),
    }));
    return { data, page };
  },
  view: (rows, ui) => [
    ui.table(rows, {
      Id: (row) => ui.paint("dim", row.hostid),
      Host: (row) => row.name,
      "Technical name": (row) => row.name !== row.host && row.host,
      Address: (row) => row.address,
      State: (row) => (row.monitored ? "monitored" : ui.paint("dim", "disabled")),
      Polling: (row) => ui.paint(row.available ? "green" : "red", availabilityWord(row.available)),
      Maintenance: (row) => row.in_maintenance && ui.paint("yellow", "yes"),
      Groups: (row) => row.groups?.join(", "),
      Templates: (row) => row.templates?.join(", "),
      Tags: (row) => row.tags?.join(" "),
      Proxy: (row) => row.proxy,
    }) || "No hosts match.",
  ],
});
