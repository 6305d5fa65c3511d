// A form that the client shows to its person. The model neither sees it nor can answer it.
import { joined } from "../core/collections.ts";
import type { Result } from "../core/declaration.ts";
import { Failure } from "../core/errors.ts";
import type { Call } from "../execute/call.ts";
import { applyPlan, reviewForPerson } from "../execute/change.ts";
import type { Approval } from "../gate/approval.ts";
import type { PresentedPlan } from "../gate/plan.ts";
import type { Pen } from "../gate/plan-view.ts";
import type { ClientLink } from "./sdk.ts";

/** Nobody can judge more than this in a dialog. */
const LONGEST_FORM = 30_000;

const PLAIN: Pen = {
  paint: (_style, text) => text,
  bullets: (lines, marker = "- ") => lines.map((line) => marker + line).join("\n"),
  fields: (values) =>
    Object.entries(values)
      .filter(([, value]) => value !== undefined && value !== false && value !== "")
      .map(([label, value]) => `${label}: ${value ?? "unknown"}`)
      .join("\n"),
  time: (time) => time,
};

/** Indented text is a code block to a client that renders Markdown, so nothing in it is markup. */
const verbatim = (text: string): string => text.replace(/^(?=.)/gm, "    ");

const formText = ({ blocks, confirm }: Approval): string =>
  [
    "An agent asks to change Zabbix, and this change needs a person.",
    verbatim(joined(blocks(PLAIN), "\n\n")),
    "To apply it, type exactly this. Anything else changes nothing.",
    verbatim(confirm),
  ].join("\n\n");

/** Asks about a plan that was refused for want of a person. Unless approved, the refusal stands. */
export async function approveInChat(
  refusal: unknown,
  call: Call,
  ask: ClientLink["ask"],
): Promise<Result<PresentedPlan>> {
  const needsPerson = refusal instanceof Failure && refusal.code === "APPROVAL_REQUIRED";
  const planId = needsPerson && refusal.options.details?.plan_id;
  if (typeof planId !== "string" || !ask) throw refusal;
  if (!call.caller.runtime.profile().approvesInChat) throw refusal;

  const approval = await reviewForPerson(call, planId);
  const { confirm, expiresAt } = approval;
  const message = formText(approval);
  if (message.length > LONGEST_FORM) throw refusal;
  const answer = await ask({
    message,
    field: { name: "confirm", title: "The text above" },
    timeoutSeconds: expiresAt - Date.now() / 1000,
  });
  if (answer?.trim() !== confirm) throw refusal;
  return applyPlan(call, planId, { by: "chat-approve", confirm });
}
