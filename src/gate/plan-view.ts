import { abridge, isRecord } from "../core/collections.ts";
import { labelOf } from "../core/spelling.ts";
import type { Block, Style, Ui } from "../core/ui.ts";
import { type FieldChange, isSame } from "../domain/change.ts";
import type { PlanStatus, PresentedPlan } from "./plan.ts";

const MOST_TARGETS = 50;
const STATUS_STYLES: Partial<Record<PlanStatus, Style>> = {
  planned: "cyan",
  applied: "green",
  failed: "red",
  partly_applied: "red",
  unknown: "yellow",
};

export const statusLabel = (ui: Ui, status: PlanStatus): string =>
  ui.paint(STATUS_STYLES[status] ?? "dim", status.replace("_", " "));

function textOf(value: unknown): string {
  if (Array.isArray(value)) return abridge(value.map(textOf), MOST_TARGETS) || "none";
  return isRecord(value) ? JSON.stringify(value) : value === "" ? '""' : String(value);
}

/** A list shows what it loses and gains, entry by entry. */
function diffLines(ui: Ui, { field, before, after }: FieldChange): string[] {
  const line = (style: Style, marker: string, value: unknown): string =>
    ui
      .bullets([`${field}: ${textOf(value)}`], `${marker} `)
      .replace(/.+/g, (text) => ui.paint(style, text));
  if (isSame(before, after)) return [line("dim", " ", after)];
  const without = (list: unknown, other: unknown): unknown[] => {
    if (!Array.isArray(list) || !Array.isArray(other)) return list === null ? [] : [list];
    return list.filter((entry) => !other.some((kept) => isSame(entry, kept)));
  };
  return [
    ...without(before, after).map((value) => line("red", "-", value)),
    ...without(after, before).map((value) => line("green", "+", value)),
  ];
}

function diff(ui: Ui, changes: FieldChange[]): string {
  return [...Map.groupBy(changes, ({ target }) => target)]
    .flatMap(([target, own]) => [
      ...(target ? [ui.paint("cyan", `@ ${target}`)] : []),
      ...own.flatMap((change) => diffLines(ui, change)),
    ])
    .join("\n");
}

export function planView(plan: PresentedPlan, ui: Ui): Block[] {
  const { status, undo_note, expires_at } = plan;
  const targets = [...Map.groupBy(plan.targets, ({ kind }) => kind)].map(([kind, own]) => [
    labelOf(own.length > 1 ? `${own.length} ${kind}s` : kind),
    textOf(own.map(({ name }) => name)),
  ]);
  const impact = Object.entries(plan.impact ?? {}).map(([key, value]) => [
    labelOf(key),
    value === null ? null : textOf(value),
  ]);
  const undo = plan.undoable
    ? `possible${undo_note ? `, except for ${undo_note}` : ""}`
    : undo_note && `not possible: ${undo_note}`;
  return [
    `${statusLabel(ui, status)} ${ui.paint("dim", plan.plan_id)}\n${ui.paint("bold", ui.bullets([plan.summary], ""))}`,
    diff(ui, plan.changes),
    ui.fields({
      ...Object.fromEntries([...targets, ...impact]),
      Zabbix: `${plan.url} (profile ${plan.profile})`,
      Risk: plan.risk === "destructive" && ui.paint("red", plan.risk),
      "Needs a person": status === "planned" && plan.needs_person,
      "Confirm with": plan.confirm,
      "Authorised by": plan.authorised_by,
      Result:
        isRecord(plan.result) &&
        Object.entries(plan.result)
          .map(([key, ids]) => `${key} ${textOf(ids)}`)
          .join("; "),
      Error: plan.error,
      Undo: plan.undone_by ? `done by ${plan.undone_by}` : (plan.undo_command ?? undo),
      Expires: expires_at && ui.time(expires_at),
    }),
    ui.bullets(plan.notes ?? [], ui.paint("yellow", "! ")),
    plan.approve_command &&
      `Nothing has changed yet. To apply it:\n${ui.paint("cyan", plan.approve_command)}`,
  ];
}
