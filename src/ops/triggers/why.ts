import { host, id, optional, text, window } from "../../core/params.ts";
import type { Block, Style, Ui } from "../../core/ui.ts";
import { defineRead } from "../define.ts";
import type { ExplainedTrigger, Verdict, Why } from "./answers.ts";
import { thresholdText } from "./views.ts";

const VERDICTS: Record<Verdict, [Style, string]> = {
  fired: ["green", "It fired"],
  not_fired: ["yellow", "It did not fire"],
  cannot_fire: ["red", "It cannot fire"],
  unknown: ["magenta", "The cause is not known"],
};

function triggerBlock(trigger: ExplainedTrigger, { reasons }: Why, ui: Ui): Block {
  const { closest, verdict } = trigger;
  const isTold =
    verdict === "fired" || reasons.some(({ message }) => message.endsWith(closest?.summary ?? ""));
  const fields = ui.fields({
    Id: trigger.triggerid,
    Severity: ui.severity(trigger.severity),
    Expression: trigger.expression,
    Recovery: trigger.recovery_expression,
    Macros: trigger.thresholds.map(thresholdText).join(", "),
    Closest: closest && !isTold ? `${ui.time(closest.time)}: ${closest.summary}` : "",
  });
  return ui.section(trigger.name, fields);
}

function viewWhy(data: Why, ui: Ui): Block[] {
  const [style, verdict] = VERDICTS[data.verdict];
  const where = `on ${data.host_name ?? data.host}, ${ui.time(data.from)} to ${ui.time(data.to)}`;
  return [
    `${ui.paint("bold", ui.paint(style, verdict))} ${ui.paint("dim", where)}`,
    ...data.reasons.map(
      ({ message, fix }) =>
        `${ui.bullets([message])}\n${ui.paint("dim", ui.bullets([fix], "  → "))}`,
    ),
    ...data.triggers.map((trigger) => triggerBlock(trigger, data, ui)),
  ];
}

export const triggersWhy = defineRead({
  name: "triggers.why",
  tool: "zabbix_trigger_why",
  summary: "Whether a trigger fired, and if not, why",
  input: {
    host: optional(host),
    search: optional(text("Part of a trigger's or an item's name or key")),
    id: optional(id("Trigger id")),
    ...window("24h"),
  },
  positional: ["host", "search"],
  examples: {
    "The CPU spiked, and nothing fired": { host: "web1", search: "CPU" },
    "On a past night": {
      host: "db1",
      search: "disk",
      from: "2026-03-09 00:00",
      to: "2026-03-09 06:00",
    },
  },
  async run(input, context) {
    const { answerWhy } = await import("./replays/why.ts");
    return answerWhy(input, context);
  },
  view: viewWhy,
});
