import { abridge, firstOf, plural } from "../../core/collections.ts";
import { group, host, optional, severity, text, whole } from "../../core/params.ts";
import { parseSeverity } from "../../domain/severity.ts";
import { parseInstant, rfc3339 } from "../../domain/time.ts";
import { findScope } from "../../zabbix/lookups.ts";
import { defineRead } from "../define.ts";
import { fixLine } from "./views.ts";

const DEFAULT_CAUSES = 5;

export const alertCoverage = defineRead({
  name: "alert.coverage",
  tool: "zabbix_alert_coverage",
  summary: "If each trigger fired, would anyone be told? Gaps by cause, worst first",
  input: {
    host: optional(host),
    group,
    severity,
    at: optional(text("Such as Sunday 03:00 (default now)")),
    limit: optional(whole(`Causes to list for each gap (default ${DEFAULT_CAUSES})`, 1, 500)),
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
    const at =
      input.at === undefined
        ? undefined
        : parseInstant(input.at, context.now, context.zone, "future");
    const minimum = input.severity === undefined ? undefined : parseSeverity(input.severity);
    const [{ assessCoverage }, { readEstate }, { closingCorrelations, failingMediaTypes }] =
      await Promise.all([
        import("./model/coverage.ts"),
        import("./queries/estate.ts"),
        import("./queries/records.ts"),
      ]);
    const [{ rules, triggers, hostids }, failing, closing] = await Promise.all([
      readEstate(context, findScope(context, input), minimum, at === context.now ? undefined : at),
      context.optional("recent deliveries", failingMediaTypes(context)),
      context.optional("the correlation rules", closingCorrelations(context)),
    ]);
    const seesAll = await context.zabbix.seesEverything();
    const { summary, gaps, delayed } = assessCoverage(
      triggers,
      rules,
      seesAll,
      input.limit ?? DEFAULT_CAUSES,
    );

    const watched = new Set(
      triggers.flatMap(({ incident }) => incident.hosts.map(({ hostid }) => hostid)),
    );
    const unwatched = hostids.filter((hostid) => !watched.has(hostid)).length;
    if (hostids.length === 0) context.warn("No monitored host is in scope, so nothing can fire.");
    if (unwatched > 0)
      context.warn(
        `${plural(unwatched, "monitored host has", "monitored hosts have")} no enabled trigger${minimum ? " of that severity" : ""}.`,
      );
    if (delayed > 0)
      context.warn(
        `${plural(delayed, "covered trigger reaches", "covered triggers reach")} someone only at a later step, within an hour.`,
      );
    if (failing?.length && summary.covered > 0)
      context.warn(
        `Covered means that Zabbix would try to send, and its latest attempt by ${abridge(failing)} failed.`,
      );
    if (closing?.length && summary.covered > 0)
      context.warn(
        `Not taken into account: correlation rules that close new problems (${abridge(closing)}).`,
      );
    if (!seesAll)
      context.incomplete(
        "This token sees only some hosts, actions and recipients, so it can prove no gap.",
      );
    return { data: { at: rfc3339(at ?? context.now), summary, gaps } };
  },
  view: ({ at, summary, gaps }, ui) => [
    ui.fields({
      "If fired at": ui.time(at),
      Covered: ui.paint("green", plural(summary.covered, "trigger")),
      Uncovered:
        summary.uncovered > 0 ? ui.paint("red", plural(summary.uncovered, "trigger")) : "none",
      Unknown: summary.unknown > 0 && ui.paint("yellow", plural(summary.unknown, "trigger")),
    }),
    ...gaps.map((gap) =>
      [
        `${ui.paint(gap.uncertain ? "yellow" : "red", gap.uncertain ? "?" : "✗")} ${ui.paint("bold", gap.code)}: ${plural(gap.triggers, "trigger")} on ${plural(gap.host_count ?? gap.hosts.length, "host")}, up to ${ui.severity(gap.severity)}`,
        ...gap.causes.flatMap((cause) => [
          ui.bullets([cause.message], "  • "),
          ui.bullets(
            [
              ui.paint(
                "dim",
                `${plural(cause.triggers, "trigger")}, such as '${cause.example.name}', on ${firstOf(cause.hosts, cause.host_count)}`,
              ),
            ],
            "    ",
          ),
          fixLine(ui, cause.fix, 4),
        ]),
        ...(gap.cause_count
          ? [
              ui.paint(
                "dim",
                `  Showing ${gap.causes.length} of ${gap.cause_count} causes; raise --limit for more.`,
              ),
            ]
          : []),
      ].join("\n"),
    ),
  ],
});
