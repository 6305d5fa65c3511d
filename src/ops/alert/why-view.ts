import { abridge, firstOf } from "../../core/collections.ts";
import type { Block, Style, Ui } from "../../core/ui.ts";
import { fixLine } from "../gaps.ts";
import { problemState, timeAndAge } from "../views.ts";
import type { Checkpoint } from "./model/checkpoints.ts";
import type { Reason } from "./reasons/reason.ts";
import type { Verdict } from "./reasons/verdict.ts";
import type { Answer, CheckpointState, DeliveryRow } from "./why-answer.ts";

const VERDICTS: Record<Verdict, [Style, string]> = {
  delivered: ["green", "Delivered"],
  partly_delivered: ["yellow", "Partly delivered"],
  failed: ["red", "Failed"],
  pending: ["cyan", "Pending"],
  not_sent: ["red", "Not sent"],
  unknown: ["yellow", "Unknown"],
};

const MARKS: Record<CheckpointState, [Style, string]> = {
  yes: ["green", "✓"],
  no: ["red", "✗"],
  unknown: ["yellow", "?"],
  waiting: ["cyan", "…"],
};

const CHECKPOINT_LABELS: Record<Checkpoint, string> = {
  correlation: "Left open by correlation rules",
  action: "Action is enabled",
  conditions: "Conditions match",
  recipients: "An operation addresses them",
  monitored: "Trigger, item and host are enabled",
  suppression: "Not paused by suppression",
  dependency: "No trigger that it depends on is firing",
  symptom: "Not paused as a symptom",
  step: "Escalation step is reached",
  acknowledgement: "Operation's condition holds",
  user: "User is enabled",
  permission: "User may read the host",
  tags: "Tag filters let it through",
  media: "User has media",
  media_enabled: "Media is enabled",
  severity: "Media accepts the severity",
  period_valid: "Media's period is valid",
  period: "Media is active at that time",
  media_type: "Media type is enabled",
  template: "There is a message to send",
  delivery: "Transport delivered it",
};

const STATUS_STYLES: Record<DeliveryRow["status"], Style> = {
  sent: "green",
  failed: "red",
  queued: "cyan",
  retrying: "cyan",
};

function drawChain(ui: Ui, { action, user, gates }: NonNullable<Answer["chain"]>): Block {
  const lines = Object.entries(gates).map(([checkpoint, state]) => {
    const [style, mark] = MARKS[state];
    const label = CHECKPOINT_LABELS[checkpoint as Checkpoint];
    return `${ui.paint(style, mark)} ${state === "yes" ? label : ui.paint(style, label)}`;
  });
  const title = ["Chain", action && `of '${action}'`, user && `to ${user}`];
  return ui.section(title.filter(Boolean).join(" "), lines.join("\n"));
}

function drawReasons(ui: Ui, reasons: Reason[]): string {
  // The first reason's fix already tells of the reasons that lie behind it.
  const told = reasons[0]?.also ?? [];
  const isTold = (index: number): boolean =>
    reasons.slice(1, index + 1).every(({ code }, behind) => code === told[behind]);
  return reasons
    .filter((_, index) => index === 0 || !isTold(index))
    .map(({ code, message, fix, uncertain }, index) => {
      const label = ui.paint("dim", `(${code}${uncertain ? ", uncertain" : ""})`);
      return `${ui.bullets([`${message} ${label}`], `${index + 1}. `)}\n${fixLine(ui, fix, 3)}`;
    })
    .join("\n");
}

const deliveryTable = (ui: Ui, rows: DeliveryRow[]): string =>
  ui.table(rows, {
    Time: (row) => ui.time(row.time),
    Status: ({ status, count }) =>
      ui.paint(STATUS_STYLES[status], status) + (count ? ` ×${count}` : ""),
    Kind: (row) => row.kind,
    User: (row) => row.user,
    Media: (row) => row.media_type,
    Action: (row) => row.action,
    Step: (row) => row.step,
    Error: (row) => row.error,
  });

export function whyView(answer: Answer, ui: Ui): Block[] {
  const { event, notified, actions, chain, basis } = answer;
  const [style, verdict] = VERDICTS[answer.verdict];
  return [
    ui.fields({
      Problem: `${ui.severity(event.severity)}  ${event.name}`,
      Host: event.hosts && abridge(event.hosts),
      Started: timeAndAge(ui, event.started),
      State: problemState(event),
      User: answer.user,
      Verdict: ui.paint("bold", ui.paint(style, verdict)),
      Notified: notified && firstOf(notified.users, notified.user_count),
      Actions: actions && `${actions.matched} of ${actions.total} matched`,
    }),
    ui.section("Why", drawReasons(ui, answer.reasons)),
    chain && drawChain(ui, chain),
    ui.section("Recorded by Zabbix", deliveryTable(ui, answer.delivery_attempts ?? [])),
    basis && ui.paint("dim", ui.bullets([basis], "")),
  ];
}
