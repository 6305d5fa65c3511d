import { invalid } from "../../core/errors.ts";
import { choice, flag, group, host, optional, paging, text, window } from "../../core/params.ts";
import { SEVERITIES, severitiesFrom } from "../../domain/severity.ts";
import { rfc3339 } from "../../domain/time.ts";
import { findScope } from "../../zabbix/lookups.ts";
import { warnOfRetention } from "../../zabbix/outages.ts";
import { defineRead } from "../define.ts";
import { boundedWindow, soleHostLink } from "../scope.ts";
import { warnOfLimitedSight, windowTitle } from "../wording.ts";
import { availabilityReport, availabilityView } from "./availability.ts";
import { noiseReport, noiseView } from "./noise.ts";

export const report = defineRead({
  name: "report",
  tool: "zabbix_report",
  summary: "Uptime by host, or the noisiest triggers",
  input: {
    kind: choice("Which report", ["availability", "noise"]),
    host: optional(host),
    group,
    ...window("7d"),
    severity: optional(text("Minimum that counts (availability: high)")),
    exclude_maintenance: flag("Leave maintenance out of availability"),
    ...paging,
  },
  positional: ["kind"],
  examples: {
    "A month's uptime": {
      kind: "availability",
      group: "Databases",
      last: "30d",
      exclude_maintenance: true,
    },
    "What fired most this week": { kind: "noise" },
  },
  async run(input, context) {
    const isNoise = input.kind === "noise";
    if (isNoise && input.exclude_maintenance) {
      throw invalid("exclude_maintenance is for the availability report", "leave it out");
    }
    const span = boundedWindow(input, "7d", context);
    const severities = severitiesFrom(input.severity ?? (isNoise ? "0" : "high")) as number[];
    const lower = SEVERITIES[Math.min(...severities) - 1];
    const options = {
      ...input,
      severities,
      milder: lower && context.suggest("report", { ...input, severity: lower, cursor: undefined }),
      excludeMaintenance: input.exclude_maintenance ?? false,
    };
    const scope = await findScope(context, input);
    const [{ data, page }] = await Promise.all([
      isNoise
        ? noiseReport(context, scope, span, options)
        : availabilityReport(context, scope, span, options),
      warnOfRetention(context, span),
      warnOfLimitedSight(context),
    ]);
    return {
      data: {
        from: rfc3339(span.from),
        to: rfc3339(span.to),
        url: soleHostLink(context, scope),
        ...data,
      },
      page: { ...page, field: "rows" },
    };
  },
  view: (data, ui) => [
    windowTitle(ui, data.kind === "noise" ? "Noise" : "Availability", data),
    ...(data.kind === "noise" ? noiseView(data, ui) : availabilityView(data, ui)),
    ui.fields({ Link: data.url }),
  ],
});
