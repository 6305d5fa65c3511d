import type { Input } from "../../core/declaration.ts";
import { invalid } from "../../core/errors.ts";
import { choice, flag, group, host, optional, paging, text, window } from "../../core/params.ts";
import type { Block, Ui } from "../../core/ui.ts";
import { rfc3339 } from "../../domain/time.ts";
import type { Context } from "../../zabbix/context.ts";
import { findScope } from "../../zabbix/lookups.ts";
import { warnOfRetention } from "../../zabbix/outages.ts";
import { defineRead } from "../define.ts";
import { boundedWindow, soleHostLink } from "../scope.ts";
import { warnOfLimitedSight } from "../sight.ts";
import { windowTitle } from "../wording.ts";
import { availabilityReport } from "./availability.ts";
import { availabilityView } from "./availability-view.ts";
import { healthReport, healthView } from "./health.ts";
import { noiseReport, noiseView } from "./noise.ts";
import { slaReport, slaView } from "./sla.ts";

const INPUT = {
  kind: choice("Which report", ["availability", "noise", "health", "sla"]),
  host: optional(host),
  group,
  ...window("7d"),
  severity: optional(text("Minimum that counts (availability: high, or a lost host)")),
  exclude_maintenance: flag("Leave maintenance out of availability"),
  search: optional(text("sla: part of an SLA's or a service's name")),
  ...paging,
};

type ReportInput = Input<typeof INPUT>;

const OVER_A_WINDOW = ["availability", "noise", "sla"];
/** The inputs that only some reports take. */
const TAKEN_BY: Partial<Record<keyof ReportInput, string[]>> = {
  last: OVER_A_WINDOW,
  from: OVER_A_WINDOW,
  to: OVER_A_WINDOW,
  period: OVER_A_WINDOW,
  severity: ["availability", "noise"],
  exclude_maintenance: ["availability"],
  search: ["sla"],
};
/** Up to a year's worth, `m` could be meant as months. */
const MONTHS_OR_MINUTES = /^\s*([1-9]|1[0-2])\s*m\s*$/i;

function checkInput(input: ReportInput): void {
  for (const [name, kinds] of Object.entries(TAKEN_BY)) {
    if (input[name as keyof ReportInput] && !kinds.includes(input.kind))
      throw invalid(`The ${input.kind} report takes no ${name}.`, "Leave it out.");
  }
  const count = Number(MONTHS_OR_MINUTES.exec(input.last ?? "")?.[1]);
  if (!count) return;
  throw invalid(
    `In a report, last '${input.last}' could mean minutes or months.`,
    `For months use ${count * 30}d, or the period last-month. For minutes use ${count * 60}s.`,
  );
}

/** The two reports that are worked out from a window's problems. */
async function problemReport(context: Context, input: ReportInput) {
  const span = boundedWindow(input, "7d", context);
  const scope = await findScope(context, input);
  const [{ data, page }] = await Promise.all([
    input.kind === "noise"
      ? noiseReport(context, scope, span, input)
      : availabilityReport(context, scope, span, input),
    warnOfRetention(context, span),
    warnOfLimitedSight(context),
  ]);
  const frame = {
    from: rfc3339(span.from),
    to: rfc3339(span.to),
    url: soleHostLink(context, scope),
  };
  return { data: { ...frame, ...data }, page: { ...page, field: "rows" } };
}

async function runReport(input: ReportInput, context: Context) {
  checkInput(input);
  if (input.kind === "sla") return slaReport(context, input);
  if (input.kind !== "health") return problemReport(context, input);
  const scope = await findScope(context, input);
  const [result] = await Promise.all([
    healthReport(context, scope, input),
    warnOfLimitedSight(context),
  ]);
  return result;
}

type Report = Awaited<ReturnType<typeof runReport>>["data"];

function reportView(data: Report, ui: Ui): Block[] {
  if (data.kind === "sla") return slaView(data, ui);
  if (data.kind === "health") return healthView(data, ui);
  const link = ui.fields({ Link: data.url });
  if (data.kind === "noise") return [windowTitle(ui, "Noise", data), ...noiseView(data, ui), link];
  return [windowTitle(ui, "Availability", data), ...availabilityView(data, ui), link];
}

export const report = defineRead<typeof INPUT, Report>({
  name: "report",
  tool: "zabbix_report",
  summary: "Uptime by host, noisiest triggers, SLAs, or health: what is not being monitored",
  input: INPUT,
  positional: ["kind"],
  examples: {
    "Last month's uptime": {
      kind: "availability",
      group: "Databases",
      period: "last-month",
      exclude_maintenance: true,
    },
    "What fired most this week": { kind: "noise" },
    "What is not being monitored": { kind: "health" },
    "Last month's SLAs": { kind: "sla", period: "last-month" },
  },
  run: runReport,
  view: reportView,
});
