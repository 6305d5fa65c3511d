// All the reasons of one trigger, the first link that failed first.
import { plural } from "../../../core/collections.ts";
import { MINUTE } from "../../../domain/calendar.ts";
import type { Break } from "../../../domain/watch/facts.ts";
import type { Context } from "../../../zabbix/context.ts";
import { explain } from "../../../zabbix/watch/explain.ts";
import { CannotReplay } from "../model/values.ts";
import type { Pause } from "../queries/pauses.ts";
import { type Inquiry, unrecordedOf } from "./inquiry.ts";
import { alreadyOpen, byReplay, firing, type Judgement, paused } from "./reasons.ts";

const RECENTLY = 5 * MINUTE;

export interface Account {
  inquiry: Inquiry;
  reasons: Judgement[];
  /**
   * Whether its condition held at some time in the window, which makes it the one that is being
   * asked about.
   */
  wasMet: boolean;
}

/**
 * Zabbix knows only how things are now. A fault that began after the window does not explain it.
 */
function beganLater({ now }: Context, { window, hasValues }: Inquiry, broken: Break): boolean {
  if (broken.since !== undefined) return broken.since > window.to;
  const stopsValues = broken.link !== "trigger" && broken.code !== "history_off";
  return stopsValues && window.to < now - RECENTLY && hasValues(window.to - RECENTLY, window.to);
}

async function faultOf(
  context: Context,
  broken: Break | undefined,
  missed: number,
): Promise<Judgement | undefined> {
  const [shown] = await explain(context, [broken]);
  if (!shown) return undefined;
  const cost = missed > 0 ? ` Otherwise it would have raised ${plural(missed, "problem")}.` : "";
  return {
    verdict: "cannot_fire",
    code: shown.code,
    message: shown.message + cost,
    fix: shown.fix,
  };
}

export async function accountOf(
  context: Context,
  inquiry: Inquiry,
  broken: Break | undefined,
  pauses: Pause[],
): Promise<Account> {
  const { trigger, recorded, window } = inquiry;
  const { replayed } = inquiry.outcome;
  const isRefused = replayed instanceof CannotReplay;
  const fired = firing(context, inquiry);
  const missed = unrecordedOf(inquiry).length;
  const explains = broken !== undefined && !beganLater(context, inquiry, broken);
  // Such a fault already says why nothing can be replayed, or why Zabbix lacks the replay's
  // problems.
  const needsReplay = !fired && !(explains && (isRefused || missed > 0));
  const [fault, replay] = await Promise.all([
    faultOf(context, broken, explains ? missed : 0),
    needsReplay ? byReplay(context, inquiry) : undefined,
  ]);
  const pause =
    fired || fault?.code === "maintenance_no_data" ? undefined : paused(context, inquiry, pauses);
  const past = replay?.code === "no_data" ? [pause, replay] : [replay, pause];
  const open = fired ? undefined : alreadyOpen(context, inquiry);
  const inOrder = explains ? [fired, fault, open, ...past] : [fired, open, ...past, fault];
  const wasHeld = !isRefused && (replayed.heldAt ?? 0) >= window.from;
  return {
    inquiry,
    reasons: inOrder.flatMap((reason) =>
      reason ? { ...reason, triggerid: trigger.triggerid } : [],
    ),
    wasMet: recorded.length + missed > 0 || wasHeld,
  };
}
