// What is not being watched, as answers and pages show it.
import { abridge, plural } from "../core/collections.ts";
import type { Ui } from "../core/ui.ts";
import { type Severity, severityName } from "../domain/severity.ts";
import type { Break } from "../domain/watch/facts.ts";
import type { Gap } from "../domain/watch/gaps.ts";
import type { Context } from "../zabbix/context.ts";
import { explain, type Reason } from "../zabbix/watch/explain.ts";

export interface GapRow extends Reason {
  items?: number;
  discovery_rules?: number;
  /** Those that cannot fire, and the worst severity among them. */
  triggers?: number;
  severity?: Severity;
  /** Those that Zabbix calls unknown, and that can still fire. */
  unknown_triggers?: number;
}

export const gapRow = (gap: Gap, reason: Reason): GapRow => ({
  ...reason,
  items: gap.items || undefined,
  discovery_rules: gap.rules || undefined,
  triggers: gap.triggers || undefined,
  severity: gap.triggers > 0 ? severityName(gap.level) : undefined,
  unknown_triggers: gap.doubtful || undefined,
});

/** With Zabbix's errors, so pass only those that will be shown. */
export async function gapRows(context: Context, gaps: Gap[]): Promise<GapRow[]> {
  const examples = gaps.map(({ example }) => example);
  const reasons = await explain(context, examples);
  return gaps.map((gap, index) => gapRow(gap, reasons[index] as Reason));
}

/** What a cause reaches, where that is more than the one thing that its message names. */
export function gapEffects(row: GapRow): string[] {
  const { link, items = 0, discovery_rules: rules = 0, unknown_triggers: unknown = 0 } = row;
  const isBeyond = (count: number, own: Reason["link"]): boolean => count > (link === own ? 1 : 0);
  const effects = [
    row.triggers && `${plural(row.triggers, "trigger")} cannot fire (worst: ${row.severity})`,
    isBeyond(items, "item") && `${plural(items, "item gets", "items get")} no values`,
    isBeyond(rules, "discovery_rule") &&
      `${plural(rules, "discovery rule fails", "discovery rules fail")}`,
    isBeyond(unknown, "trigger") && `${plural(unknown, "trigger is", "triggers are")} unknown`,
  ];
  return effects.filter((effect) => typeof effect === "string");
}

export function gapSentences(row: GapRow): string {
  const effects = gapEffects(row).join("; ");
  return effects ? `${row.message} In all, ${effects}.` : row.message;
}

export const fixLine = (ui: Ui, fix: string, indent = 2): string =>
  ui.bullets([fix], `${" ".repeat(indent)}${ui.paint("cyan", "fix:")} `);

/** A stopped server is said once for the whole answer, and a list marks a disabled host itself. */
export const isNews = ({ link }: Break): boolean => link !== "server" && link !== "host";

/** Under a list: each reason once, with the ids of its rows. */
export function reasonNotes<Row extends { reason?: string; fix?: string }>(
  ui: Ui,
  rows: readonly Row[],
  idOf: (row: Row) => string,
): string {
  const notes = [...Map.groupBy(rows, ({ reason }) => reason)].flatMap(([reason, own]) => {
    if (reason === undefined) return [];
    const ids = ui.paint("dim", `${abridge(own.map(idOf))}:`);
    return [ui.bullets([`${ids} ${reason}`]), fixLine(ui, own[0]?.fix ?? "")];
  });
  return notes.join("\n");
}
