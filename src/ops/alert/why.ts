import { abridge, firstOf } from "../../core/collections.ts";
import { id, optional, text } from "../../core/params.ts";
import type { Block, Style, Ui } from "../../core/ui.ts";
import { defineRead } from "../define.ts";
import { problemState, timeAndAge } from "../views.ts";
import type { Gate } from "./model/model.ts";
import type { Verdict } from "./model/verdict.ts";
import { fixLine } from "./views.ts";
import type { Answer, GateState } from "./why-answer.ts";

const VERDICTS: Record<Verdict, [Style, string]> = {
  delivered: ["green", "Delivered"],
  partly_delivered: ["yellow", "Partly delivered"],
  failed: ["red", "Failed"],
  pending: ["cyan", "Pending"],
  not_sent: ["red", "Not sent"],
  unknown: ["yellow", "Unknown"],
};

const MARKS: Record<GateState, [Style, string]> = {
  yes: ["green", "✓"],
  no: ["red", "✗"],
  unknown: ["yellow", "?"],
  waiting: ["cyan", "…"],
};

const GATE_LABELS: Record<Gate, string> = {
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

function drawChain(ui: Ui, { action, user, gates }: NonNullable<Answer["chain"]>): Block {
  const lines = Object.entries(gates).map(([gate, state]) => {
    const [style, mark] = MARKS[state];
    const label = GATE_LABELS[gate as Gate];
    return `${ui.paint(style, mark)} ${state === "yes" ? label : ui.paint(style, label)}`;
  });
  return ui.section(
    ["Chain", action && `of '${action}'`, user && `to ${user}`].filter(Boolean).join(" "),
    lines.join("\n"),
  );
}

export const alertWhy = defineRead({
  name: "alert.why",
  tool: "zabbix_alert_why",
  summary: "Why a problem's notification did or did not arrive",
  details: "reasons[0] is the cause, with its fix.",
  input: { event: id("Event id"), user: optional(text("Ask about one username")) },
  positional: ["event"],
  examples: {
    "Why nobody was paged": { event: "48151623" },
    "Why one person was not": { event: "48151623", user: "dba-oncall" },
  },
  run: async (input, context) => ({
    data: await (await import("./why-answer.ts")).answerWhy(input, context),
  }),
  view({ event, user, verdict, notified, reasons, chain, delivery_attempts, actions, basis }, ui) {
    const [style, word] = VERDICTS[verdict];
    const explanation = reasons.map(({ code, message, fix, uncertain }, index) =>
      [
        ui.bullets(
          [`${message} ${ui.paint("dim", `(${code}${uncertain ? ", uncertain" : ""})`)}`],
          `${index + 1}. `,
        ),
        fixLine(ui, fix, 3),
      ].join("\n"),
    );
    return [
      ui.fields({
        Problem: `${ui.severity(event.severity)}  ${event.name}`,
        Host: event.hosts && abridge(event.hosts),
        Started: timeAndAge(ui, event.started),
        State: problemState(event),
        User: user,
        Verdict: ui.paint("bold", ui.paint(style, word)),
        Notified: notified && firstOf(notified.users, notified.user_count),
        Actions: actions && `${actions.matched} of ${actions.total} matched`,
      }),
      ui.section("Why", explanation.join("\n")),
      chain && drawChain(ui, chain),
      ui.section(
        "Recorded by Zabbix",
        ui.table(delivery_attempts ?? [], {
          Time: (row) => ui.time(row.time),
          Status: (row) =>
            ui.paint(
              row.status === "sent" ? "green" : row.status === "failed" ? "red" : "cyan",
              row.status,
            ) + (row.count ? ` ×${row.count}` : ""),
          Kind: (row) => row.kind,
          User: (row) => row.user,
          Media: (row) => row.media_type,
          Action: (row) => row.action,
          Step: (row) => row.step,
          Error: (row) => row.error,
        }),
      ),
      basis && ui.paint("dim", ui.bullets([basis], "")),
    ];
  },
});
