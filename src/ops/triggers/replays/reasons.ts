// Why one trigger did or did not fire in a window, from its recorded problems and a replay.
import { plural } from "../../../core/collections.ts";
import { wallText } from "../../../domain/calendar.ts";
import { lengthOf, overlapOf, rfc3339 } from "../../../domain/time.ts";
import type { Context } from "../../../zabbix/context.ts";
import type { Reason, Verdict } from "../answers.ts";
import type { Problem } from "../model/problems.ts";
import { CannotReplay } from "../model/values.ts";
import { lastEditSince } from "../queries/edits.ts";
import type { Pause } from "../queries/pauses.ts";
import { type Inquiry, unrecordedOf } from "./inquiry.ts";
import { obstacleText, thresholdsOf } from "./shown.ts";

/** A reason, and the verdict that follows if it is the first. */
export type Judgement = Reason & { verdict: Verdict };

const at = ({ zone }: Context, clock: number): string =>
  `${wallText(clock, zone).slice(0, 16)} ${zone}`;

const backtesting = (
  { suggest }: Context,
  { trigger, window }: Inquiry,
  more: object = {},
): string =>
  suggest("triggers.backtest", {
    id: trigger.triggerid,
    from: rfc3339(window.from),
    to: rfc3339(window.to),
    ...more,
  });

export function firing(
  context: Context,
  { trigger, recorded, window }: Inquiry,
): Judgement | undefined {
  const fresh = recorded.filter(({ from }) => from >= window.from);
  const newest = fresh.at(-1);
  if (!newest) return undefined;
  const times = fresh.length > 1 ? `${fresh.length} times, last at` : "at";
  return {
    verdict: "fired",
    code: "fired",
    message:
      `"${trigger.name}" fired ${times} ` +
      `${at(context, newest.from)} (event ${newest.eventid}).`,
    fix: `To see who was told: ${context.suggest("alert.why", { event: newest.eventid })}`,
  };
}

export function alreadyOpen(
  context: Context,
  { trigger, recorded, window }: Inquiry,
): Judgement | undefined {
  const earlier = recorded.findLast(({ from }) => from < window.from);
  if (!earlier || trigger.opensMany) return undefined;
  const until = earlier.to === undefined ? "and still is" : `until ${at(context, earlier.to)}`;
  return {
    verdict: "not_fired",
    code: "already_open",
    message:
      `"${trigger.name}" was already in problem, from ${at(context, earlier.from)} ${until} ` +
      `(event ${earlier.eventid}), and fires again only after it recovers.`,
    fix: `To see who was told then: ${context.suggest("alert.why", { event: earlier.eventid })}`,
  };
}

/** A no-data maintenance during which the trigger's items got nothing. */
export function paused(context: Context, inquiry: Inquiry, pauses: Pause[]): Judgement | undefined {
  const { trigger, window, hasValues, outcome } = inquiry;
  const pause = pauses.findLast((candidate) => {
    const { from, to } = overlapOf(candidate, window);
    // The server starts and ends a maintenance up to two minutes late.
    const margin = Math.min(120, lengthOf({ from, to }) / 2);
    const isOwn = trigger.hosts.some(({ hostid }) => hostid === candidate.hostid);
    return isOwn && from < to && !hasValues(from + margin, to - 1);
  });
  if (!pause) return undefined;
  return {
    verdict: outcome.replayed instanceof CannotReplay ? "cannot_fire" : "not_fired",
    code: "maintenance_no_data",
    message:
      `Maintenance "${pause.name}" stopped collection ` +
      `from ${at(context, pause.from)} to ${at(context, pause.to)}.`,
    fix: "Let the maintenance collect data, if problems should still be recorded during it.",
  };
}

function notReplayed(
  context: Context,
  inquiry: Inquiry,
  cause: CannotReplay,
  seesEverything: boolean,
): Judgement {
  const { trigger } = inquiry;
  const why = obstacleText(cause, seesEverything);
  const [host, search] = [trigger.hosts[0].host, trigger.items[0]?.name];
  const values = context.suggest("metrics.latest", { host, search });
  const saying = (verdict: Verdict, code: string, fix: string): Judgement => ({
    verdict,
    code,
    message:
      verdict === "unknown"
        ? `"${trigger.name}" did not fire, and cannot be replayed: ${why}.`
        : `"${trigger.name}" could not fire: ${why}.`,
    fix,
  });
  const byHand = `Compare its expression with the values: ${values}`;
  switch (cause.obstacle) {
    case "no values":
      return saying(
        "cannot_fire",
        "no_data",
        `Check what should send them. The last ones: ${values}`,
      );
    case "history gone":
      return saying("unknown", "no_data", "Keep the item's history for longer.");
    case "history off":
      return saying("cannot_fire", "history_off", "Give the item a history period.");
    case "undefined macro":
      if (!seesEverything)
        return saying("unknown", "not_visible", "Use a token that may read the host's templates.");
      return saying("cannot_fire", "bad_macro", "Define the macro on the host or its template.");
    case "secret macro":
      return saying("unknown", "not_visible", byHand);
    case "too few values":
      return saying(
        "cannot_fire",
        "no_data",
        `Give its functions a period that holds enough values: ${values}`,
      );
    case "no result": {
      const usesMacros = thresholdsOf(context, inquiry.trial.tried).length > 0;
      return saying(
        "cannot_fire",
        usesMacros ? "bad_macro" : "unexplained",
        "Correct its expression or its macros.",
      );
    }
    default:
      return saying("unknown", "unexplained", byHand);
  }
}

function heldBack(context: Context, { trigger, holds }: Inquiry, clock: number): Judgement {
  const hold = holds.findLast(({ from, to = Infinity }) => from <= clock && clock < to);
  return {
    verdict: "not_fired",
    code: "dependency_firing",
    message:
      `The condition of "${trigger.name}" was met at ${at(context, clock)}, ` +
      `but it depends on "${hold?.name}", which was in problem (event ${hold?.eventid}).`,
    fix: `That problem stands in for it: ${context.suggest("alert.why", { event: hold?.eventid })}`,
  };
}

async function missed(context: Context, inquiry: Inquiry, problems: Problem[]): Promise<Judgement> {
  const { trigger, trial } = inquiry;
  const clock = problems.at(-1)?.from as number;
  const finding =
    `As it is now, "${trigger.name}" would have raised ${plural(problems.length, "problem")}, ` +
    `the last at ${at(context, clock)}`;
  const canAudit = await context.zabbix.seesEverything();
  const macros = thresholdsOf(context, trial.tried);
  const edit =
    canAudit &&
    (await context.optional("the audit log", lastEditSince(context, trigger, macros, clock)));
  const changes = context.suggest("timeline", {
    host: trigger.hosts[0].host,
    from: rfc3339(clock),
  });
  if (edit) {
    const message = `${finding}, but ${edit.what} later, at ${at(context, edit.clock)}.`;
    return {
      verdict: "not_fired",
      code: "configuration_changed",
      message,
      fix: `See the change: ${changes}`,
    };
  }
  const audit = canAudit
    ? "The audit log shows no change since"
    : "Only a Super admin can see whether it was changed since";
  return {
    verdict: "unknown",
    code: "unexplained",
    message: `${finding}, but Zabbix recorded none. ${audit}.`,
    fix:
      `Look for a changed macro, a trigger that was disabled, ` +
      `or values that arrived late: ${changes}`,
  };
}

/** What the values say of a trigger that opened no problem in the window. */
export async function byReplay(context: Context, inquiry: Inquiry): Promise<Judgement | undefined> {
  const { trigger, outcome, closest, recorded, window } = inquiry;
  const { replayed } = outcome;
  const wasOpenThroughout =
    recorded.some(({ to = Infinity }) => to > window.to) && !trigger.opensMany;
  if (wasOpenThroughout) return undefined;
  if (replayed instanceof CannotReplay) {
    return notReplayed(context, inquiry, replayed, await context.zabbix.seesEverything());
  }
  const unrecorded = unrecordedOf(inquiry);
  if (unrecorded.length > 0) return missed(context, inquiry, unrecorded);
  if (replayed.heldAt !== undefined && replayed.heldAt >= window.from) {
    return heldBack(context, inquiry, replayed.heldAt);
  }
  if (recorded.length > 0 || !closest) return undefined;
  const when = at(context, Date.parse(closest.time) / 1000);
  return {
    verdict: "not_fired",
    code: "condition_not_met",
    message: `"${trigger.name}" came closest at ${when}: ${closest.summary}`,
    fix: `To try other values, add macros or an expression to: ${backtesting(context, inquiry)}`,
  };
}
