import { id, optional, text } from "../../core/params.ts";
import { defineWrite } from "../define.ts";

export const triggersUpdate = defineWrite({
  name: "triggers.update",
  summary: "Change a trigger's expressions or severity",
  scope: "configuration",
  input: {
    host: optional(text("The host's exact name")),
    search: optional(text("Part of the trigger's name")),
    id: optional(id("Trigger id")),
    expression: optional(text("//key is the host's own item", 8192)),
    recovery_expression: optional(text("The same, or none", 8192)),
    severity: optional(text("0-5, or a name such as high")),
  },
  positional: ["host", "search"],
  examples: {
    "A longer window": {
      host: "db2",
      search: "lag",
      expression: "min(//pgsql.replication.lag,10m)>300",
    },
    "Another severity": { id: "23145", severity: "average" },
  },
  async plan(input, context) {
    const { planUpdate } = await import("./replays/update.ts");
    return planUpdate(input, context);
  },
});
