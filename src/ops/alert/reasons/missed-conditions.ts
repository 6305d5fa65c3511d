// The conditions of an action that a problem does not meet, in words.
import { unique } from "../../../core/collections.ts";
import { rfc3339 } from "../../../domain/time.ts";
import { byLabel, meets, OPERATOR, suppressionsAtStart, TYPE } from "../model/conditions.ts";
import type { Firing } from "../model/firing.ts";
import { shortfall } from "../model/formula.ts";
import type { Action, Condition, Rules } from "../model/rules.ts";
import type { Reason } from "./reason.ts";
import { periodLabel, STATE_THE_ZONE, severityLabel, tagList, USE_SUPER_ADMIN } from "./wording.ts";

const MAX_ALTERNATIVES = 3;

/** A condition, and the truth that the action's formula needs of it. */
export interface Miss {
  condition: Condition;
  wanted: boolean;
}

const SUBJECTS: Record<string, string> = {
  [TYPE.group]: "host group",
  [TYPE.host]: "host",
  [TYPE.trigger]: "trigger",
  [TYPE.template]: "template",
  [TYPE.name]: "event name",
  [TYPE.tag]: "tag name",
};
const VERBS: Record<string, string> = {
  [OPERATOR.equals]: "=",
  [OPERATOR.differs]: "≠",
  [OPERATOR.contains]: "containing",
  [OPERATOR.lacks]: "not containing",
  [OPERATOR.within]: "in",
  [OPERATOR.atLeast]: "≥",
  [OPERATOR.atMost]: "≤",
  [OPERATOR.outside]: "outside",
};

function describeCondition(
  { conditiontype: type, operator, value, value2 }: Condition,
  rules: Rules,
): string {
  const verb = VERBS[operator];
  if (type === TYPE.suppressed)
    return `a problem that is ${operator === OPERATOR.no ? "not " : ""}suppressed`;
  if (type === TYPE.severity) return `severity ${verb} ${severityLabel(Number(value))}`;
  if (type === TYPE.time)
    return `a time ${verb} ${periodLabel(value, rules)} (${rules.serverZone ?? "server time"})`;
  if (type === TYPE.tagValue) return `tag ${value2} ${verb} '${value}'`;
  const isText = type === TYPE.name || type === TYPE.tag;
  return `${SUBJECTS[type] ?? `condition type ${type}`} ${verb} '${isText ? value : rules.nameOf(type, value)}'`;
}

/** What the problem had instead, where the answer does not show it elsewhere. */
function actualFor({ conditiontype: type }: Condition, firing: Firing): string | undefined {
  const [hold] = suppressionsAtStart(firing);
  if (type === TYPE.suppressed && hold)
    return `it began during ${hold.by}, and conditions are never checked again`;
  if (firing.hypothetical) return undefined;
  if (type === TYPE.severity) return `this was ${severityLabel(firing.severity)}`;
  if (type === TYPE.time) return `it began at ${rfc3339(firing.clock)}`;
  return type === TYPE.tag || type === TYPE.tagValue ? `its tags: ${tagList(firing)}` : undefined;
}

/** Each inner list holds alternatives. */
export function missesOf(action: Action, firing: Firing, rules: Rules): Miss[][] {
  const truthOf = byLabel(action, (condition) => meets(firing, condition, rules));
  return shortfall(action.formula ?? "", truthOf).map((needs) =>
    needs.flatMap(({ label, wanted }) => {
      const condition = action.conditions.get(label);
      return condition ? { condition, wanted } : [];
    }),
  );
}

export function describeMisses(misses: Miss[][], firing: Firing, rules: Rules): string {
  const describe = ({ condition, wanted }: Miss): string =>
    wanted ? describeCondition(condition, rules) : `not (${describeCondition(condition, rules)})`;
  const needs = misses.map((alternatives) => {
    const all = unique(alternatives.map(describe));
    return (all.length > MAX_ALTERNATIVES ? [...all.slice(0, MAX_ALTERNATIVES), "…"] : all).join(
      " or ",
    );
  });
  const actuals = new Set(
    misses.flat().flatMap(({ condition }) => actualFor(condition, firing) ?? []),
  );
  return [needs.join(", and "), ...actuals].join("; ");
}

function howToBeSure(doubts: Miss[], firing: Firing, rules: Rules): string {
  const types = doubts.map(({ condition }) => condition.conditiontype);
  const followsClock = types.includes(TYPE.time) || types.includes(TYPE.suppressed);
  if (followsClock && !rules.serverZone) return STATE_THE_ZONE;
  if (!firing.ancestry.complete || firing.mayHaveMoreTags) return USE_SUPER_ADMIN;
  return "Check that condition against a real problem.";
}

/** For an action whose conditions may or may not hold. */
export function doubtfulConditions(action: Action, firing: Firing, rules: Rules): Reason {
  const doubts = missesOf(action, firing, rules).map((alternatives) =>
    alternatives.filter(({ condition }) => meets(firing, condition, rules) === null),
  );
  const needs = describeMisses(doubts, firing, rules) || "conditions that could not be read";
  return {
    code: "conditions_not_met",
    message: `Action '${action.name}' may not match: it needs ${needs}.`,
    fix: howToBeSure(doubts.flat(), firing, rules),
  };
}
