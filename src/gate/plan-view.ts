import { abridge, isRecord } from "../core/collections.ts";
import { labelOf } from "../core/spelling.ts";
import type { Block, Cell, Style, Ui } from "../core/ui.ts";
import { CHANGES_NOTHING, type FieldChange, isSame } from "../domain/change.ts";
import { describeTagTest } from "../zabbix/maintenance.ts";
import type { PlanStatus, PresentedPlan } from "./plan.ts";

/** All that a plan needs of a terminal. */
export type Pen = Pick<Ui, "paint" | "bullets" | "fields" | "time">;

const MOST_ENTRIES = 50;
const STATUS_STYLES: Record<string, Style> = {
  planned: "cyan",
  applied: "green",
  failed: "red",
  partly_applied: "red",
  unknown: "yellow",
};

/** As the pages of maintenance windows name them. */
const FIELD_LABELS = new Map([
  ["active_since", "from"],
  ["active_till", "until"],
]);

export const statusLabel = (ui: Pen, status: PlanStatus | string): string =>
  ui.paint(STATUS_STYLES[status] ?? "dim", status.replace("_", " "));

/** A tag or macro as it is typed, and anything else field by field. */
function recordText({ tag, macro, hostmacroid: _id, ...fields }: Record<string, unknown>): string {
  if (tag !== undefined && fields.operator !== undefined) {
    return describeTagTest({
      tag: `${tag}`,
      operator: `${fields.operator}`,
      value: `${fields.value ?? ""}`,
    });
  }
  const name = tag ?? macro;
  const others = Object.entries(fields)
    .filter(([field, value]) => value !== "" && (name === undefined || field !== "value"))
    .map(([field, value]) => `${field} ${textOf(value)}`)
    .join(", ");
  if (name === undefined) return others;
  return `${name}${fields.value ? `=${fields.value}` : ""}${others && ` (${others})`}`;
}

function textOf(value: unknown): string {
  if (Array.isArray(value)) return value.map(textOf).join(", ") || "none";
  if (isRecord(value)) return recordText(value);
  return value === "" ? '""' : String(value);
}

/** The entries of `list` that `other` lacks. A value that is no list is replaced whole. */
function without(list: unknown, other: unknown): unknown[] {
  if (list === null) return [];
  if (!Array.isArray(list)) return [list];
  if (!Array.isArray(other)) return list.some(isRecord) ? list : [list];
  const kept = new Set(other.map(textOf));
  return list.filter((entry) => !kept.has(textOf(entry)));
}

function diffLines(ui: Pen, change: FieldChange): string[] {
  const { before, after } = change.in_words ?? change;
  const label = FIELD_LABELS.get(change.field) ?? change.field;
  const line = (style: Style, marker: string, value: unknown): string =>
    ui
      .bullets([`${label}: ${textOf(value)}`], `${marker} `)
      .replace(/.+/g, (text) => ui.paint(style, text));
  if (isSame(before, after)) return [line("dim", " ", after)];
  return [
    ...without(before, after).map((value) => line("red", "-", value)),
    ...without(after, before).map((value) => line("green", "+", value)),
  ];
}

/** Targets with the same changes share one block. */
function diff(ui: Pen, { changes, plan_id }: PresentedPlan, most: number): string {
  const parts = [...Map.groupBy(changes, ({ target }) => target)].map(([target, own]) => ({
    target,
    lines: own.flatMap((change) => diffLines(ui, change)).join("\n"),
  }));
  const alike = [...Map.groupBy(parts, ({ target, lines }) => `${target === undefined}${lines}`)];
  const blocks = alike.slice(0, most).map(([, same]) => {
    const names = same.flatMap(({ target }) => target ?? []);
    const heading = names.length > 0 && ui.paint("cyan", ui.bullets([abridge(names, most)], "@ "));
    return [heading, same[0]?.lines].filter(Boolean).join("\n");
  });
  const { length } = alike.slice(most).flatMap(([, same]) => same);
  const rest = `… and ${length} more; all are in: plans show ${plan_id} --output json`;
  return [...blocks, ...(length > 0 ? [ui.paint("dim", rest)] : [])].join("\n");
}

function stepList(ui: Pen, { steps = [] }: PresentedPlan): Block {
  if (steps.length < 2) return undefined;
  const lines = steps.map(({ summary, status }, index) =>
    ui.bullets([status ? `${summary}: ${statusLabel(ui, status)}` : summary], `${index + 1}. `),
  );
  return lines.join("\n");
}

function undoText({ undone_by, undo_command, undoable, undo_note }: PresentedPlan): Cell {
  if (undone_by) return `done by ${undone_by}`;
  if (undo_command) return undo_command;
  if (undo_note === CHANGES_NOTHING) return `not needed: ${undo_note}`;
  if (!undoable) return undo_note && `not possible: ${undo_note}`;
  return undo_note ? `possible, except for ${undo_note}` : "possible";
}

function impactText(value: unknown, most: number): Cell {
  if (!Array.isArray(value)) return value === null ? null : textOf(value);
  // Rows are detail for programs, which a plan's notes put in words.
  return value.some(isRecord) ? undefined : abridge(value.map(textOf), most) || "none";
}

const resultText = (result: unknown): Cell =>
  Object.entries((result ?? {}) as Record<string, string[]>)
    .map(([name, ids]) => `${name} ${abridge(ids, MOST_ENTRIES)}`)
    .join("; ");

function facts(ui: Pen, plan: PresentedPlan, most: number): string {
  const targets = [...Map.groupBy(plan.targets, ({ kind }) => kind)].map(([kind, own]) => [
    labelOf(own.length > 1 ? `${own.length} ${kind}s` : kind),
    abridge(
      own.map(({ name }) => name),
      most,
    ),
  ]);
  // The notes tell of hidden problems.
  const impact = Object.entries(plan.impact ?? {})
    .filter(([key]) => !key.startsWith("hidden_problem"))
    .map(([key, value]) => [labelOf(key), impactText(value, most)]);
  const user = plan.zabbix_user ? `, as ${plan.zabbix_user}` : "";
  return ui.fields({
    ...Object.fromEntries([...targets, ...impact]),
    Zabbix: `${plan.url} (profile ${plan.profile}${user})`,
    Risk: plan.risk === "destructive" && ui.paint("red", plan.risk),
    "Needs a person": plan.status === "planned" && plan.needs_person,
    "Confirm with": plan.confirm,
    "Authorised by": plan.authorised_by,
    Result: resultText(plan.result),
    Error: plan.error,
    Undo: undoText(plan),
    Expires: plan.expires_at && ui.time(plan.expires_at),
  });
}

export function planView(plan: PresentedPlan, ui: Pen, { isWhole = false } = {}): Block[] {
  const most = isWhole ? Number.POSITIVE_INFINITY : MOST_ENTRIES;
  const summary = ui.paint("bold", ui.bullets([plan.summary], ""));
  return [
    `${statusLabel(ui, plan.status)} ${ui.paint("dim", plan.plan_id)}\n${summary}`,
    diff(ui, plan, most),
    stepList(ui, plan),
    facts(ui, plan, most),
    ui.bullets(plan.notes ?? [], ui.paint("yellow", "! ")),
    plan.approve_command &&
      `Nothing has changed yet. To apply it:\n${ui.paint("cyan", plan.approve_command)}`,
  ];
}
