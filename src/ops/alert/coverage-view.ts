import { firstOf, plural } from "../../core/collections.ts";
import type { Block, Ui } from "../../core/ui.ts";
import { formatDuration } from "../../domain/time.ts";
import { fixLine } from "../gaps.ts";
import type { Cause, Coverage, Gap } from "./coverage-answer.ts";

const moreLine = (ui: Ui, shown: number, count: number | undefined, what: string): Block =>
  count !== undefined &&
  ui.paint("dim", `  Showing ${shown} of ${count} ${what}; raise --limit for more.`);

const lines = (...blocks: Block[]): string => blocks.filter(Boolean).join("\n");

function drawCause(ui: Ui, cause: Cause): string {
  const { example } = cause;
  const triggers =
    plural(cause.triggers, "trigger") + (example ? `, such as '${example.name}'` : "");
  const where = ui.paint("dim", `${triggers}, on ${firstOf(cause.hosts, cause.host_count)}`);
  return lines(
    ui.bullets([cause.message], "  • "),
    ui.bullets([where], "    "),
    fixLine(ui, cause.fix, 4),
  );
}

function drawGap(ui: Ui, gap: Gap): string {
  const mark = gap.uncertain ? ui.paint("yellow", "?") : ui.paint("red", "✗");
  const hosts = plural(gap.host_count ?? gap.hosts.length, "host");
  const size = `${plural(gap.triggers, "trigger")} on ${hosts}, up to ${ui.severity(gap.severity)}`;
  return lines(
    `${mark} ${ui.paint("bold", gap.code)}: ${size}`,
    ...gap.causes.map((cause) => drawCause(ui, cause)),
    moreLine(ui, gap.causes.length, gap.cause_count, "causes"),
  );
}

export function coverageView(coverage: Coverage, ui: Ui): Block[] {
  const { covered, uncovered, unknown } = coverage.summary;
  const { recipients, recipient_count } = coverage;
  const recipientTable = ui.table(recipients, {
    Who: (row) => firstOf(row.users, row.user_count),
    By: (row) => row.media_type,
    After: (row) => (row.after_seconds > 0 ? formatDuration(row.after_seconds) : "at once"),
    From: (row) => ui.severity(row.min_severity),
    Triggers: (row) => row.triggers,
    Action: (row) => row.action,
  });
  return [
    ui.fields({
      "If fired at": ui.time(coverage.at),
      Covered: covered > 0 ? ui.paint("green", plural(covered, "trigger")) : "none",
      Uncovered: uncovered > 0 ? ui.paint("red", plural(uncovered, "trigger")) : "none",
      Unknown: unknown > 0 && ui.paint("yellow", plural(unknown, "trigger")),
    }),
    ...coverage.gaps.map((gap) => drawGap(ui, gap)),
    ui.section(
      "Who would be told",
      lines(recipientTable, moreLine(ui, recipients.length, recipient_count, "rows")),
    ),
  ];
}
