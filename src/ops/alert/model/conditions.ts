import type { EventFacts, Firing, Hold } from "./firing.ts";
import { evaluate } from "./formula.ts";
import type { Action, Condition, Rules } from "./rules.ts";
import { contains, isInPeriod, isValidPeriod } from "./schedule.ts";
import { all, any, not, type Truth } from "./truth.ts";

export const TYPE = {
  group: "0",
  host: "1",
  trigger: "2",
  name: "3",
  severity: "4",
  time: "6",
  template: "13",
  suppressed: "16",
  tag: "25",
  tagValue: "26",
} as const;

/** The condition types that say on which hosts a problem must be. */
export const PLACES: string[] = [TYPE.group, TYPE.host];

export const OPERATOR = {
  equals: "0",
  differs: "1",
  contains: "2",
  lacks: "3",
  within: "4",
  atLeast: "5",
  atMost: "6",
  outside: "7",
  yes: "10",
  no: "11",
} as const;

const NEGATIVE: string[] = [OPERATOR.differs, OPERATOR.lacks, OPERATOR.outside, OPERATOR.no];
export const isNegative = ({ operator }: Condition): boolean => NEGATIVE.includes(operator);

export const isSearch = ({ operator }: Pick<Condition, "operator">): boolean =>
  operator === OPERATOR.contains || operator === OPERATOR.lacks;

export const testsTags = ({ conditiontype }: Condition): boolean =>
  conditiontype === TYPE.tag || conditiontype === TYPE.tagValue;

/** From the first macro to the last, which also takes in nested ones. */
const MACRO_SPAN = /\{[$?{A-Z].*\}/s;
const MACRO = /\{+[$?A-Z][^}]*\}/;

/** Whether `text` equals or contains `wanted`, whichever the operator is about. */
function compare(
  { hypothetical }: EventFacts,
  text: string,
  operator: string,
  wanted: string,
): Truth {
  const isLiteral = !hypothetical || !MACRO.test(text);
  if (isSearch({ operator })) {
    if (isLiteral) return text.includes(wanted);
    return text.split(MACRO).some((literal) => literal.includes(wanted)) || null;
  }
  if (isLiteral) return text === wanted;
  const [before = "", after = ""] = text.split(MACRO_SPAN);
  return wanted.startsWith(before) && wanted.endsWith(after) && null;
}

const signed = (condition: Condition, found: Truth): Truth =>
  isNegative(condition) ? not(found) : found;

/** Judges the conditions that an event answers by itself. All others are unknown. */
export function eventMeets(event: EventFacts, condition: Condition): Truth {
  const { conditiontype, operator, value, value2 } = condition;
  const test = (text: string): Truth => compare(event, text, operator, value);
  const anyTag = (truths: Truth[]): Truth =>
    signed(condition, any([...truths, event.mayHaveMoreTags ? null : false]));
  switch (conditiontype) {
    case TYPE.name:
      return signed(condition, test(event.name));
    case TYPE.tag:
      return anyTag(event.tags.map(({ tag }) => test(tag)));
    case TYPE.tagValue:
      return anyTag(
        event.tags.map((tag) =>
          all([compare(event, tag.tag, OPERATOR.equals, value2), test(tag.value)]),
        ),
      );
    case TYPE.severity:
      if (operator === OPERATOR.atLeast) return event.severity >= Number(value);
      if (operator === OPERATOR.atMost) return event.severity <= Number(value);
      return signed(condition, event.severity === Number(value));
    default:
      return null;
  }
}

export const suppressionsAtStart = ({ holds, clock }: Firing): Hold[] =>
  holds.filter((hold) => hold.checkpoint === "suppression" && contains(hold, clock));

export function meets(
  firing: Firing,
  condition: Condition,
  rules: Pick<Rules, "expand" | "serverZone">,
): Truth {
  const { hosts, ancestry } = firing;
  const { conditiontype, value } = condition;
  const descends = (ids: string[]): Truth =>
    signed(condition, ids.includes(value) || (!ancestry.complete && null));
  switch (conditiontype) {
    case TYPE.group:
      return signed(
        condition,
        hosts.some(({ within }) => within.has(value)),
      );
    case TYPE.host:
      // Unlike the other negatives, this holds if any one of the trigger's hosts differs.
      return hosts.some(({ hostid }) => (hostid === value) !== isNegative(condition));
    case TYPE.trigger:
      return descends([firing.triggerid, ...ancestry.ids]);
    case TYPE.template:
      return descends(ancestry.templateids);
    case TYPE.suppressed:
      return signed(
        condition,
        any(suppressionsAtStart(firing).map(({ certain }) => certain || null)),
      );
    case TYPE.time: {
      const period = rules.expand(value);
      return all([
        isValidPeriod(period),
        signed(condition, isInPeriod(period, firing.clock, rules.serverZone)),
      ]);
    }
    default:
      return eventMeets(firing, condition);
  }
}

export type ConditionTest = (condition: Condition) => Truth;

/** The truth of each label in an action's formula. */
export const byLabel =
  ({ conditions }: Action, judge: ConditionTest) =>
  (label: string): Truth => {
    const condition = conditions.get(label);
    return condition ? judge(condition) : null;
  };

export const filterHolds = (action: Action, judge: ConditionTest): Truth =>
  action.formula ? evaluate(action.formula, byLabel(action, judge)) : null;

/** The condition that a tag filter or a maintenance's tag amounts to. */
export const tagCondition = (
  tag: string,
  value?: string,
  operator: string = OPERATOR.equals,
): Condition =>
  value === undefined
    ? { conditiontype: TYPE.tag, operator, value: tag, value2: "" }
    : { conditiontype: TYPE.tagValue, operator, value, value2: tag };

export function distinctConditions(conditions: Condition[]): Condition[] {
  const keyOf = ({ conditiontype, operator, value, value2 }: Condition): string =>
    JSON.stringify([conditiontype, operator, value, value2]);
  return [...new Map(conditions.map((condition) => [keyOf(condition), condition])).values()];
}
