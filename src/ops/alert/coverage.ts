import { group, host, optional, severity, text, whole } from "../../core/params.ts";
import { parseInstant } from "../../domain/instants.ts";
import { parseSeverity } from "../../domain/severity.ts";
import { defineRead } from "../define.ts";
import { coverageView } from "./coverage-view.ts";

const DEFAULT_ROWS = 5;

export const alertCoverage = defineRead({
  name: "alert.coverage",
  tool: "zabbix_alert_coverage",
  summary: "If each trigger fired, who would be told? Gaps by cause, worst first",
  input: {
    host: optional(host),
    group,
    severity,
    at: optional(text("Such as Sunday 03:00 (default now)")),
    limit: optional(
      whole(`Recipients, and causes of each gap, to list (default ${DEFAULT_ROWS})`, 1, 500),
    ),
  },
  examples: {
    "Every gap in the estate": {},
    "Serious database problems at the weekend": {
      group: "Databases",
      severity: "high",
      at: "Sunday 03:00",
    },
  },
  async run(input, context) {
    const { now, zone } = context;
    const at = input.at === undefined ? now : parseInstant(input.at, now, zone, "future");
    const supposition = {
      at: at === now ? undefined : at,
      minSeverity: input.severity === undefined ? undefined : parseSeverity(input.severity),
    };
    const { answerCoverage } = await import("./coverage-answer.ts");
    return { data: await answerCoverage(context, input, supposition, input.limit ?? DEFAULT_ROWS) };
  },
  view: coverageView,
});
