// Reasons that lie in the actions rather than in their recipients.
import { passes } from "../model/checkpoints.ts";
import type { Firing } from "../model/firing.ts";
import { actionOutcomes, recipientsOf } from "../model/routes.ts";
import type { Rules } from "../model/rules.ts";
import { actionAddressing, nobodyAddressed, withRouteBehind } from "./advice.ts";
import { type JudgedAction, nearMisses, type SearchDepth } from "./near-misses.ts";
import type { Explanation, Reason } from "./reason.ts";
import { actionsMatched } from "./wording.ts";

const CLOSED_BY_CORRELATION: Explanation = {
  reason: {
    code: "closed_by_correlation",
    message:
      "A global correlation rule closed this problem as it began, and no action runs for such a problem.",
    fix: "Review the rules under Event correlation that close the new event.",
  },
  chain: { outcomes: { correlation: false } },
};

/** With `userid`, only that person's actions count. */
export interface Question {
  firing: Firing;
  rules: Rules;
  userid?: string;
}

const sendsMessages = ({ action }: JudgedAction): boolean =>
  action.operations.some(({ opmessage }) => opmessage);

const namesOf = (judged: JudgedAction[]): string[] => judged.map(({ action }) => action.name);

const chainWithoutRecipients = ([first]: JudgedAction[]): Explanation["chain"] => ({
  action: first?.action,
  outcomes: { ...first?.outcomes, recipients: false },
});

function noRecipients(silent: JudgedAction[], { firing }: Question): Explanation {
  const { code, cause, fix } = nobodyAddressed(firing);
  const message = `${actionsMatched(namesOf(silent), firing)}, but ${cause}.`;
  return { reason: { code, message, fix }, chain: chainWithoutRecipients(silent) };
}

function notARecipient(silent: JudgedAction[], question: Question, userid: string): Explanation {
  const who = question.rules.users.get(userid)?.username;
  const matching = silent[0]?.action;
  const reason: Reason = {
    code: "not_a_recipient",
    message: matching
      ? `${actionsMatched(namesOf(silent), question.firing)}, but no operation addresses ${who}.`
      : `No action that addresses ${who} matched.`,
    fix: matching
      ? `Add an operation that sends to ${who} to action '${matching.name}'.`
      : `Add a trigger action for such problems that sends to ${who}.`,
  };
  const explanation = { reason, chain: chainWithoutRecipients(silent) };
  return withRouteBehind(explanation, actionAddressing(userid, matching), question);
}

export function explainActions(question: Question, depth: SearchDepth): Explanation[] {
  const { firing, rules, userid } = question;
  if (firing.closedByCorrelation) return [CLOSED_BY_CORRELATION];
  const judged = rules.actions.map((action) => ({
    action,
    outcomes: actionOutcomes(action, firing, rules),
  }));
  const addresses = ({ action }: JudgedAction): boolean => {
    const recipients = recipientsOf(action, rules.members);
    return userid ? recipients.includes(userid) : recipients.length > 0;
  };
  const stopped = judged
    .filter(({ outcomes }) => passes(outcomes) === false)
    .filter(userid ? addresses : sendsMessages);
  const missesAt = (chosen: SearchDepth): Explanation[] => nearMisses(stopped, chosen, question);
  if (depth !== "last resort") return missesAt(depth);

  const silent = judged.filter((one) => passes(one.outcomes) && !addresses(one));
  if (silent.length === 0) {
    if (!userid) return missesAt(depth);
    const personal = missesAt("personal");
    return personal.length > 0 ? personal : [notARecipient(silent, question, userid)];
  }
  const close = missesAt("close");
  if (userid) return [...close, notARecipient(silent, question, userid)];
  const own = noRecipients(silent, question);
  // An action that only runs commands was never meant to tell anyone.
  return silent.some(sendsMessages) ? [own, ...close] : [...close, own];
}
