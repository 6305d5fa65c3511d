import { defineWrite } from "../define.ts";
import { deletionOf } from "./plans.ts";
import { findWindow, WINDOW } from "./window.ts";

export const maintenanceDelete = defineWrite({
  name: "maintenance.delete",
  summary: "Delete a maintenance window",
  scope: "maintenance",
  input: WINDOW,
  positional: ["id"],
  examples: { "By id": { id: "42" }, "By name": { name: "Staging rebuild" } },
  plan: async (input, context) => deletionOf(context, [await findWindow(context, input)]),
});
