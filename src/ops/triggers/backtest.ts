import { flag, group, host, id, list, optional, paging, text, window } from "../../core/params.ts";
import { defineRead } from "../define.ts";
import { viewBacktest } from "./backtest-view.ts";

export const triggersBacktest = defineRead({
  name: "triggers.backtest",
  tool: "zabbix_trigger_backtest",
  summary: "Replay a trigger over past values, as it is or changed",
  details: "Changes nothing. An expression without search tries a new trigger.",
  input: {
    host: optional(host),
    search: optional(text("Part of a trigger's name, or of its item's")),
    id: optional(id("Trigger id")),
    group,
    ...window("7d"),
    macros: optional(list("Values to try: {$NAME}=VALUE")),
    expression: optional(text("To try; //key is the host's own item", 8192)),
    recovery_expression: optional(text("To try, or none", 8192)),
    suggest: flag("Find quieter settings"),
    chart: flag("Add a PNG"),
    ...paging,
  },
  positional: ["host", "search"],
  image: "chart",
  examples: {
    "With another threshold": { host: "web1", search: "High CPU", macros: ["{$CPU.UTIL.MAX}=95"] },
    "What would have been quieter": { host: "web1", search: "High CPU", suggest: true },
    "A new trigger, on a group": {
      group: "Web servers",
      expression: "min(//system.cpu.util,10m)>80",
    },
  },
  async run(input, context) {
    const { answerBacktest } = await import("./replays/backtest.ts");
    return answerBacktest(input, context);
  },
  view: viewBacktest,
});
