import { abridge, some } from "../../core/collections.ts";
import { paginate } from "../../core/paging.ts";
import { flag, group, host, optional, paging, text } from "../../core/params.ts";
import { plainName, searchMatcher } from "../../domain/names.ts";
import { severityName } from "../../domain/severity.ts";
import { formatTag } from "../../domain/tags.ts";
import type { Context } from "../../zabbix/context.ts";
import { cannotFail, readServices, type Service } from "../../zabbix/services.ts";
import { defineRead } from "../define.ts";
import { warnOfHidden } from "../sight.ts";

const OK = "-1";
const MOST_CAUSES = 3;

type Cause = Record<"eventid" | "name" | "severity", string>;

/** The problems behind each service that is not OK, worst first. */
async function readCauses({ zabbix }: Context, services: Service[]): Promise<Map<string, Cause[]>> {
  const serviceids = services.filter(({ status }) => status !== OK).map((one) => one.serviceid);
  if (serviceids.length === 0) return new Map();
  const rows = await zabbix.list<{ serviceid: string; problem_events: Cause[] }>("service", {
    output: ["serviceid"],
    selectProblemEvents: ["eventid", "name", "severity"],
    serviceids,
  });
  const worstFirst = (a: Cause, b: Cause): number => Number(b.severity) - Number(a.severity);
  return new Map(rows.map((row) => [row.serviceid, row.problem_events.sort(worstFirst)]));
}

export const servicesList = defineRead({
  name: "services.list",
  summary: "Business services, the worst off first",
  details: "With host or group, those that these hosts' problems can reach, and their parents.",
  input: {
    search: optional(text("Part of the name")),
    host: optional(host),
    group,
    problems: flag("Only those that are not OK"),
    ...paging,
  },
  positional: ["search"],
  examples: { All: {}, "What depends on a host": { host: "db1" } },
  async run(input, context) {
    const [services] = await Promise.all([
      readServices(context, input),
      warnOfHidden(context, "services"),
    ]);
    const matches = searchMatcher(input.search);
    const wanted = services.filter(
      ({ name, status }) => matches(name) && (!input.problems || status !== OK),
    );
    const { rows, page } = paginate(wanted, input, ({ status, name, serviceid }) => [
      -Number(status),
      plainName(name),
      serviceid,
    ]);
    const causes = await readCauses(context, rows);
    const data = rows.map((service) => {
      const problems = causes.get(service.serviceid);
      return {
        serviceid: service.serviceid,
        name: service.name,
        status: service.status === OK ? "ok" : severityName(service.status),
        cannot_fail: cannotFail(service) || undefined,
        parents: some(service.parents.map(({ name }) => name).sort()),
        children: Number(service.children) || undefined,
        tags: some(service.tags.map(formatTag)),
        problem_count: problems?.length,
        problems: problems?.slice(0, MOST_CAUSES).map(({ eventid, name }) => ({ eventid, name })),
      };
    });
    return { data, page };
  },
  view: (rows, ui) => [
    ui.table(rows, {
      Id: (row) => ui.paint("dim", row.serviceid),
      Status: (row) => (row.status === "ok" ? ui.paint("green", "ok") : ui.severity(row.status)),
      Service: (row) => row.name,
      "Part of": (row) => row.parents && abridge(row.parents),
      "Because of": (row) =>
        row.problems?.map(({ eventid, name }) => `${name} (${eventid})`).join(", "),
      Notes: (row) => row.cannot_fail && "no problem can reach it",
    }) || "No services match.",
  ],
});
