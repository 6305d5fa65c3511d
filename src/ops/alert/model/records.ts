// What Zabbix recorded of its attempts to deliver. These are facts; the rest of the model is
// reconstruction.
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

/** When each step of each action first ran, going by a problem's own messages. */
export function stepsRun(messages: Delivery[]): NonNullable<Firing["stepsRun"]> {
  const actions = new Map<string, Map<number, number>>();
  for (const { actionid, step, clock } of messages)
    actions.getOrInsertComputed(actionid, () => new Map()).getOrInsert(step, clock);
  return actions;
}
