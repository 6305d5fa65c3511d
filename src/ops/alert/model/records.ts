// What Zabbix recorded of its attempts to deliver. These are facts; the rest of the model is reconstruction.
import { unique } from "../../../core/collections.ts";
import { MASK, maskUrlPaths } from "../../../domain/secrets.ts";
import type { Firing } from "./firing.ts";

/** One row of Zabbix's record: a message or a command, whether or not it went out. */
export interface Delivery {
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

export type Refusal = (typeof REFUSALS)[number][1];

export const refusalIn = (error = ""): Refusal | undefined =>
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

/** When each step of each action first ran, going by a problem's own messages. */
export function stepsRun(messages: Delivery[]): NonNullable<Firing["stepsRun"]> {
  const actions = new Map<string, Map<number, number>>();
  for (const { actionid, step, clock } of messages)
    actions.getOrInsertComputed(actionid, () => new Map()).getOrInsert(step, clock);
  return actions;
}
