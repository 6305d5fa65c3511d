import { text } from "../../core/params.ts";
import { defineWrite } from "../define.ts";

export const undo = defineWrite({
  name: "undo",
  summary: "Reverse an applied plan",
  details:
    "Makes a new plan from the recorded earlier state, and refuses if the object has changed since.",
  input: { plan_id: text("The applied plan", 64) },
  positional: ["plan_id"],
  examples: { "By id": { plan_id: "pl_0123456789ab" } },
  plan: (input, _context, history) => history.draftUndo(input.plan_id),
});
