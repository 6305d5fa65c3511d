import type { CHECKPOINTS, Checkpoint, Outcomes } from "../model/checkpoints.ts";
import type { Action } from "../model/rules.ts";

const MAX_USERS_NAMED = 20;

export type ReasonCode =
  | (typeof CHECKPOINTS)[Checkpoint]
  | "cannot_fire"
  | "escalation_pending"
  | "delivery_pending"
  | "not_a_recipient"
  | "not_visible"
  | "not_modelled"
  | "configuration_changed"
  | "unexplained";

export interface Reason {
  code: ReasonCode;
  message: string;
  /** Everything that it takes to get a message through on this route. */
  fix: string;
  /** The further obstacles that `fix` deals with. */
  also?: ReasonCode[];
  users?: string[];
  /** Set when `users` holds only the first of them. */
  user_count?: number;
  due?: string;
  /** Zabbix recorded this; every other reason is reconstructed. */
  recorded?: true;
  /** The checkpoint's outcome is unknown rather than no. */
  uncertain?: true;
}

/** One thing in a message's way. */
export interface Obstacle {
  code: ReasonCode;
  /** Continues "The action matched, but". */
  cause: string;
  fix: string;
  uncertain?: true;
}

/** One action's way to one person. */
export interface Chain {
  action?: Action;
  user?: string;
  outcomes: Outcomes;
  /** The checkpoint at which the message is waiting. */
  waitsAt?: Checkpoint;
}

export interface Explanation {
  reason: Reason;
  chain: Chain;
  /** What would still stop the message once the reason itself is put right. */
  behind?: Obstacle[];
  /** Nothing is in the way and it is due, so the reason rests on there being no record. */
  presumesUnsent?: boolean;
}

export const namedUsers = (
  usernames: string[],
  most = MAX_USERS_NAMED,
): { users: string[]; user_count?: number } => ({
  users: usernames.slice(0, most),
  user_count: usernames.length > most ? usernames.length : undefined,
});

/** Adds what lies behind a reason to its fix, so that following that fix alone delivers. */
export function withObstacles(explanation: Explanation, behind: Obstacle[]): Explanation {
  if (behind.length === 0) return explanation;
  const { reason } = explanation;
  const steps = behind.map(({ cause, fix }) => `Even then, ${cause}. ${fix}`);
  const also = behind.map(({ code }) => code);
  return {
    ...explanation,
    behind,
    reason: { ...reason, fix: [reason.fix, ...steps].join(" "), also },
  };
}

/** The obstacles behind a reason, as reasons of their own. */
export const reasonsBehind = ({ behind = [] }: Explanation): Reason[] =>
  behind.map(({ code, cause, fix, uncertain }) => ({
    code,
    message: `Further along the same route, ${cause}.`,
    fix,
    uncertain,
  }));
