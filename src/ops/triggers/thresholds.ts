import { text } from "../../core/params.ts";
import { defineWrite } from "../define.ts";

export const thresholdsSet = defineWrite({
  name: "thresholds.set",
  summary: "Override a trigger's numeric macro on one host",
  scope: "configuration",
  input: {
    host: text("The host's exact name"),
    macro: text("The macro, such as {$CPU.UTIL.CRIT}", 255),
    value: text("A number, size or duration: 95, 10G, 5m", 64),
  },
  positional: ["host", "macro", "value"],
  examples: { "A busy database": { host: "db1", macro: "{$CPU.UTIL.CRIT}", value: "95" } },
  async plan(input, context) {
    const { planThreshold } = await import("./replays/threshold.ts");
    return planThreshold(input, context);
  },
});
