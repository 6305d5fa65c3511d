// What has held a real problem's escalations back: maintenance, people and its rank as a symptom.
import type { Context } from "../../../zabbix/context.ts";
import { isResolved, NO_EVENT, type ProblemEvent } from "../../../zabbix/events.ts";
import { isSet, ruleNamer } from "../../../zabbix/suppressions.ts";
import { type ProblemUpdate, type UpdateName, updateNames } from "../../../zabbix/updates.ts";
import type { Hold, MaintenanceHold } from "../model/firing.ts";
import { contains } from "../model/schedule.ts";

const NEVER = Number.POSITIVE_INFINITY;

export const did = ({ action }: ProblemUpdate, name: UpdateName): boolean =>
  updateNames(action).includes(name);

/** Oldest first; Zabbix lists them newest first. */
export const updatesOf = (event: ProblemEvent, ...names: UpdateName[]): ProblemUpdate[] =>
  event.acknowledges
    .toReversed()
    .sort((a, b) => Number(a.clock) - Number(b.clock))
    .filter((update) => names.some((name) => did(update, name)));

/** Suppressions by hand and spells as a symptom. Each lasts until the next update of its kind. */
export function manualHolds(event: ProblemEvent): Hold[] {
  const spells = (start: UpdateName, end: UpdateName): Omit<Hold, "checkpoint" | "by">[] =>
    updatesOf(event, start, end).flatMap((update, index, updates) => {
      if (!did(update, start)) return [];
      const from = Math.max(Number(update.clock), Number(event.clock) + 1);
      const next = Number(updates[index + 1]?.clock ?? NEVER);
      return { from, to: Math.min(Number(update.suppress_until) || NEVER, next), certain: true };
    });
  const suppressions = spells("suppress", "unsuppress").map(
    (spell): Hold => ({ ...spell, checkpoint: "suppression", by: "a manual suppression" }),
  );
  const asSymptom = spells("symptom", "cause")
    .filter(({ to }) => to < NEVER || event.cause_eventid !== NO_EVENT)
    .map(
      (spell): Hold => ({ ...spell, checkpoint: "symptom", by: `problem ${event.cause_eventid}` }),
    );
  return [...suppressions, ...asSymptom];
}

/** From 8.0, a rule suppresses a problem as it is processed. */
export async function readRuleHolds(context: Context, event: ProblemEvent): Promise<Hold[]> {
  const nameRule = await ruleNamer(context, event.suppression_data);
  return event.suppression_data.flatMap(({ cep_ruleid, suppress_until }) => {
    if (!isSet(cep_ruleid)) return [];
    const [from, to] = [Number(event.clock), Number(suppress_until) || NEVER];
    return { checkpoint: "suppression", by: nameRule(cep_ruleid), from, to, certain: true };
  });
}

/** Zabbix knows what suppresses a problem at this moment; for the past there are only schedules. */
export function suppressionHolds(
  scheduled: MaintenanceHold[],
  event: ProblemEvent,
  now: number,
): Hold[] {
  const inForce = event.suppression_data
    .filter(({ maintenanceid }) => isSet(maintenanceid))
    .map(({ maintenanceid, suppress_until }): Hold => {
      const runs = scheduled.filter((hold) => hold.maintenanceid === maintenanceid);
      const run = runs.find((hold) => contains(hold, now)) ?? runs[0];
      return {
        checkpoint: "suppression",
        by: run?.by ?? `maintenance ${maintenanceid}`,
        from: run?.from ?? 0,
        to: Math.max(Number(suppress_until) || NEVER, now + 1),
        certain: true,
      };
    });
  if (inForce.length > 0 || isResolved(event)) return [...inForce, ...scheduled];
  // The schedule says that it is suppressed now and Zabbix does not, so that run is in doubt.
  return scheduled.map((hold) =>
    contains(hold, now) ? { ...hold, to: now, certain: false } : hold,
  );
}
