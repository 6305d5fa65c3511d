import { abridge, some } from "../../core/collections.ts";
import { paginate } from "../../core/paging.ts";
import { group, host, optional, paging, text } from "../../core/params.ts";
import { plainName, searchMatcher } from "../../domain/names.ts";
import { findScope } from "../../zabbix/lookups.ts";
import { parentIds, Templates } from "../../zabbix/templates.ts";
import { defineRead } from "../define.ts";
import { warnOfHidden } from "../sight.ts";

/** How many times each id occurs. */
function tally(ids: string[]): (id: string) => number {
  const counts = Map.groupBy(ids, (id) => id);
  return (id) => counts.get(id)?.length ?? 0;
}

export const templatesList = defineRead({
  name: "templates.list",
  summary: "Templates, those in use first",
  details:
    "With host or group, those that they use. hosts counts links through other templates too.",
  input: { search: optional(text("Part of the name")), host: optional(host), group, ...paging },
  positional: ["search"],
  examples: { "By name": { search: "linux" }, "Those of a host": { host: "web1" } },
  async run(input, context) {
    const { zabbix } = context;
    const [templates, hosts] = await Promise.all([
      Templates.read(zabbix),
      findScope(context, input).then((scope) =>
        zabbix.get("host", { output: ["hostid"], selectParentTemplates: ["templateid"], ...scope }),
      ),
      warnOfHidden(context, "templates and hosts"),
    ]);
    const linked = tally(hosts.flatMap(parentIds));
    const using = tally(hosts.flatMap((one) => [...templates.inherited(parentIds(one))]));

    const isScoped = input.host !== undefined || input.group !== undefined;
    const matches = searchMatcher(input.search);
    const wanted = templates.rows.filter(
      (row) => matches(row.name, row.host) && (!isScoped || using(row.templateid) > 0),
    );
    const { rows, page } = paginate(wanted, input, ({ templateid, name }) => [
      using(templateid) > 0 ? 0 : 1,
      plainName(name),
      templateid,
    ]);
    const data = rows.map((row) => {
      const parents = templates.withIds(parentIds(row));
      return {
        templateid: row.templateid,
        name: row.name,
        technical_name: row.host === row.name ? undefined : row.host,
        hosts: using(row.templateid),
        hosts_through_templates: using(row.templateid) - linked(row.templateid) || undefined,
        links: some(parents.map(({ name }) => name).sort()),
      };
    });
    return { data, page };
  },
  view: (rows, ui) => [
    ui.table(rows, {
      Id: (row) => ui.paint("dim", row.templateid),
      Template: (row) => row.name,
      Hosts: (row) => row.hosts,
      "Through another": (row) => row.hosts_through_templates,
      Links: (row) => row.links && abridge(row.links),
    }) || "No templates match.",
  ],
});
