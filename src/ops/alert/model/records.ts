// What Zabbix recorded of its attempts to deliver. These are facts; the rest of the model is reconstruction.
import { abridge, unique } from "../../../core/collections.ts";
import { MASK, maskUrlPaths } from "../../../domain/secrets.ts";
import { namedUsers } from "./diagnosis.ts";
import { GATES, type Incident, type Reason } from "./model.ts";
import { recordedWordings, type Wording } from "./wording.ts";

export interface Attempt {
  kind: "problem" | "update" | "recovery" | "command";
  status: "sent" | "failed" | "queued" | "retrying";
  clock: number;
  step: number;
  actionid: string;
  userid: string;
  mediatypeid: string;
  user?: string;
  mediaType?: string;
  /** Already masked. */
  error?: string;
  retries: number;
}

/** The failures that the server records without trying to send. */
const REFUSALS = [
  ["No media defined for user", "media"],
  ["Invalid media activity period", "period_valid"],
  ["Media type disabled", "media_type"],
  ["No message defined for media type", "template"],
] as const;

export const refusalIn = (error = ""): (typeof REFUSALS)[number][1] | undefined =>
  REFUSALS.find(([text]) => error.startsWith(text))?.[1];

const ADDRESS = /[\w.+-]{1,64}@[\w-]{1,63}(\.[\w-]{1,63})+/g;
const TOKEN_LIKE = /(?=[\w-]{0,64}\d)(?=[\w-]{0,64}[a-z])[\w-]{24,}/gi;

/** A transport's error may quote what it was given: the recipient's address, the message or a webhook's parameters. */
export function maskTransportError(error: string, given: string[]): string {
  const pieces = given
    .flatMap((text) => [text, ...text.split(/[\r\n]+/)])
    .map((text) => text.trim().toWellFormed());
  const secrets = unique(
    pieces.flatMap((text) => [text, JSON.stringify(text).slice(1, -1), encodeURIComponent(text)]),
  )
    .filter((text) => text.length > 2 && error.includes(text))
    .sort((a, b) => b.length - a.length);
  // A short value is masked only as a whole word, or it would eat into ordinary ones.
  const pattern = (text: string): RegExp =>
    new RegExp(
      text.length < 8 ? `(?<!\\w)${RegExp.escape(text)}(?!\\w)` : RegExp.escape(text),
      "g",
    );
  return maskUrlPaths(secrets.reduce((text, secret) => text.replace(pattern(secret), MASK), error))
    .replace(ADDRESS, MASK)
    .replace(TOKEN_LIKE, MASK)
    .trim();
}

export function stepsRun(attempts: Attempt[]): NonNullable<Incident["stepsRun"]> {
  const actions = new Map<string, Map<number, number>>();
  for (const { actionid, step, clock, kind } of attempts)
    if (kind === "problem")
      actions.getOrInsertComputed(actionid, () => new Map()).getOrInsert(step, clock);
  return actions;
}

function wordsFor(
  { status, error, mediaType }: Attempt,
  who: string,
): Pick<Reason, "code" | "message" | "fix"> {
  const refusal = refusalIn(error);
  const sending = `'${mediaType}' to ${who}`;
  if (status !== "failed") {
    const state = status === "queued" ? "is queued" : `is being retried after: ${error}`;
    const fix = `Ask again shortly; if it stays, check media type '${mediaType}' and the server's alerters.`;
    return { code: "delivery_pending", message: `The message by ${sending} ${state}`, fix };
  }
  const [cause, fix]: Wording = refusal
    ? recordedWordings(who, mediaType)[refusal]
    : ["", `Repair media type '${mediaType}' or the recipient's address, and use its Test button.`];
  const message = refusal
    ? `Zabbix did not send the message because ${cause}.`
    : `Sending by ${sending} failed: ${error}`;
  return { code: GATES[refusal ?? "delivery"], message, fix };
}

/** Reasons for the attempts that have not arrived, failures first. */
export function explainAttempts(attempts: Attempt[]): { reason: Reason; attempt: Attempt }[] {
  const rank = ({ status, error }: Attempt): number =>
    status !== "failed" ? 2 : refusalIn(error) === "media" ? 1 : 0;
  const unsent = attempts
    .filter(({ status }) => status !== "sent")
    .sort((a, b) => rank(a) - rank(b));
  return [...Map.groupBy(unsent, (attempt) => wordsFor(attempt, "").message).values()].map(
    (shared) => {
      const attempt = shared[0] as Attempt;
      const usernames = unique(shared.map(({ user, userid }) => user ?? `user ${userid}`)).sort();
      return {
        attempt,
        reason: {
          ...wordsFor(attempt, abridge(usernames)),
          ...namedUsers(usernames),
          recorded: true,
        },
      };
    },
  );
}
