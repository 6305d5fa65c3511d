// What the rules let through at best, whatever the trigger and its host.
import { ENABLED } from "../../../domain/codes.ts";
import { SEVERITIES } from "../../../domain/severity.ts";
import { eventMeets, filterHolds, TYPE } from "./conditions.ts";
import { acceptsSeverity, recipientsOf } from "./routes.ts";
import type { Action, Rules } from "./rules.ts";

function mayTell(action: Action, severity: number, { members, users }: Rules): boolean {
  const event = { triggerid: "", name: "", tags: [], severity };
  const starts = filterHolds(action, (condition) =>
    condition.conditiontype === TYPE.severity ? eventMeets(event, condition) : null,
  );
  if (action.status !== ENABLED || starts === false) return false;
  return recipientsOf(action, members)
    .flatMap((userid) => users.get(userid)?.medias ?? [])
    .some((medium) => medium.active === ENABLED && acceptsSeverity(medium, severity));
}

/** From `least` up. Where nobody is told of anything, it is above the highest severity. */
export function lowestSeverityTold(rules: Rules, least = 0): number {
  const isTold = (level: number): boolean =>
    level >= least && rules.actions.some((action) => mayTell(action, level, rules));
  return SEVERITIES.keys().find(isTold) ?? SEVERITIES.length;
}
