// Zabbix keeps no record of a message that it withheld. `queries/` reads the problem and the
// alerting rules, `model/` follows the server's decisions, and `reasons/` says where they stop.
import { id, optional, text } from "../../core/params.ts";
import { defineRead } from "../define.ts";
import { whyView } from "./why-view.ts";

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
  view: whyView,
});
