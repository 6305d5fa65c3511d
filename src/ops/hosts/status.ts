import { some } from "../../core/collections.ts";
import { host } from "../../core/params.ts";
import type { Cell, Ui } from "../../core/ui.ts";
import { isWaiting } from "../../domain/watch/gaps.ts";
import { hostLink } from "../../zabbix/links.ts";
import { findHost } from "../../zabbix/lookups.ts";
import { warnOfHiddenProblems } from "../../zabbix/problems.ts";
import { defineRead } from "../define.ts";
import { fixLine, gapRows, gapSentences } from "../gaps.ts";
import { hostTitle } from "../views.ts";
import { type HostStatus, hostHealth } from "./health.ts";

const MOST_CAUSES = 3;

function agentCell({ agent_available }: HostStatus, ui: Ui): Cell {
  if (agent_available === null) return undefined;
  return agent_available ? ui.paint("green", "available") : ui.paint("red", "unreachable");
}

function problemsCell(status: HostStatus, ui: Ui): Cell {
  const { active_problems: count, highest_severity: worst, suppressed_problems: muted } = status;
  if (!count) return count;
  const suppressed = muted ? ` (${muted} suppressed)` : "";
  return `${count}, the worst ${ui.severity(String(worst))}${suppressed}`;
}

export const statusFields = (status: HostStatus, url: string, ui: Ui): string =>
  ui.fields({
    State: status.monitored ? "monitored" : ui.paint("yellow", "disabled"),
    Agent: agentCell(status, ui),
    Maintenance: status.maintenance_name,
    Problems: problemsCell(status, ui),
    "Silent items": status.stale_items,
    Unsupported: status.unsupported_items,
    "Broken triggers": status.broken_triggers,
    "Last data": status.last_data && `${ui.age(status.last_data)} ago`,
    Link: url,
  });

export const hostStatus = defineRead({
  name: "host.status",
  tool: "zabbix_host_status",
  summary: "A host's health in counts",
  input: { host },
  positional: ["host"],
  examples: { "Is it well": { host: "web1" } },
  async run(input, context) {
    const ref = await findHost(context, input.host);
    const { status, problems, gaps } = await hostHealth(context, ref);
    if (problems) warnOfHiddenProblems(context, problems);
    const causes = gaps.filter(({ example }) => !isWaiting(example));
    if (causes.length > MOST_CAUSES) {
      const next = context.suggest("host.investigate", { host: ref.host });
      context.warn(`Showing ${MOST_CAUSES} of ${causes.length} causes; for more: ${next}`);
    }
    const rows = await gapRows(context, causes.slice(0, MOST_CAUSES));
    const url = hostLink(context, ref.hostid);
    return { data: { ...ref, ...status, not_watched: some(rows), url } };
  },
  view: (status, ui) => [
    ui.paint("bold", hostTitle(status)),
    statusFields(status, status.url, ui),
    ui.section(
      "Not being watched",
      status.not_watched
        ?.map((row) => `${ui.bullets([gapSentences(row)])}\n${fixLine(ui, row.fix)}`)
        .join("\n"),
    ),
  ],
});
