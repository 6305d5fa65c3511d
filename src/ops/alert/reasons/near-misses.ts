// Actions that started nothing: which of them came close, and by what they missed.
import { plural } from "../../../core/collections.ts";
import type { Outcomes } from "../model/checkpoints.ts";
import { isNegative, meets, PLACES, TYPE } from "../model/conditions.ts";
import type { Action } from "../model/rules.ts";
import { recipientNeeds, withRouteBehind } from "./advice.ts";
import { describeMisses, type Miss, missesOf } from "./missed-conditions.ts";
import type { Question } from "./of-actions.ts";
import type { Explanation, Reason } from "./reason.ts";
import { quoted } from "./wording.ts";

/** "Report problems to Zabbix administrators", which ships disabled and without conditions. */
const STOCK_ACTION = "3";
/** With more actions than this for other tags or triggers, none of them stands out. */
const MAX_FOR_OTHER_PROBLEMS = 2;

const TARGETS: string[] = [
  ...PLACES,
  TYPE.template,
  TYPE.trigger,
  TYPE.tag,
  TYPE.tagValue,
  TYPE.name,
];

const CLOSENESS = [
  "aimed here, but disabled",
  "aimed here, one condition short",
  "general, but disabled",
  "aimed here or general, conditions short",
  "aimed here, but disabled and short",
  "for other problems",
  "stock",
  "unrelated",
] as const;
type Closeness = (typeof CLOSENESS)[number];

/**
 * How far to look for a reason.
 * - `aimed`: someone was told, so only at actions that are aimed at this very problem.
 * - `close`: there are other reasons, so also at general actions.
 * - `personal`: at every action that is meant for the one person asked about.
 * - `last resort`: nothing else explains the silence, so as far as the stock action.
 */
export type SearchDepth = "aimed" | "close" | "personal" | "last resort";

export interface JudgedAction {
  action: Action;
  outcomes: Outcomes;
}

interface MissedAction extends JudgedAction {
  misses: Miss[][];
}

/** Whether the missed condition selects some other host, tag or trigger. */
const selectsOther = ({ condition, wanted }: Miss, types: string[]): boolean =>
  types.includes(condition.conditiontype) && wanted !== isNegative(condition);

/** A condition that shuts this very problem out shows as much aim as one that selects it. */
const isAimedHere = (action: Action, { firing, rules }: Question): boolean =>
  [...action.conditions.values()].some(
    (condition) =>
      TARGETS.includes(condition.conditiontype) &&
      meets(firing, condition, rules) === !isNegative(condition),
  );

/** For an action that would start if it were not disabled. */
function closenessOfDisabled(action: Action, isAimed: boolean): Closeness {
  if (action.actionid === STOCK_ACTION && action.conditions.size === 0) return "stock";
  return isAimed ? "aimed here, but disabled" : "general, but disabled";
}

function closenessOf({ action, outcomes, misses }: MissedAction, question: Question): Closeness {
  const isShort = outcomes.conditions === false;
  if (isShort && misses.flat().some((miss) => selectsOther(miss, PLACES))) return "unrelated";
  const isAimed = isAimedHere(action, question);
  const isOneShort = isAimed && misses.length === 1;
  if (!outcomes.action && !isShort) return closenessOfDisabled(action, isAimed);
  if (!outcomes.action) return isOneShort ? "aimed here, but disabled and short" : "unrelated";
  if (isOneShort) return "aimed here, one condition short";
  const isForOthers = misses.some((alternatives) =>
    alternatives.every((miss) => selectsOther(miss, TARGETS)),
  );
  return isAimed || !isForOthers ? "aimed here or general, conditions short" : "for other problems";
}

function reasonOf({ action, outcomes, misses }: MissedAction, { firing, rules }: Question): Reason {
  const subject = `Action '${action.name}'`;
  const enable = `Enable action '${action.name}'; it will act on new problems only.`;
  if (outcomes.conditions !== false) {
    const message = `${subject} ${outcomes.conditions ? "matches" : "may match"}, but is disabled.`;
    return { code: "action_disabled", message, fix: enable };
  }
  const needs = `needs ${describeMisses(misses, firing, rules)}`;
  const change = misses.length > 1 ? "Change those conditions" : "Change that condition";
  if (outcomes.action) {
    const fix = `${change}, or add an action for such problems.`;
    return { code: "conditions_not_met", message: `${subject} ${needs}.`, fix };
  }
  const message = `${subject} is disabled, and also ${needs}.`;
  return { code: "action_disabled", message, fix: `${change}. ${enable}` };
}

function explain(missed: MissedAction, question: Question): Explanation {
  const { action, outcomes } = missed;
  const explanation = { reason: reasonOf(missed, question), chain: { action, outcomes } };
  return withRouteBehind(explanation, action, question);
}

function noActionAimed(enabled: number, { firing, rules }: Question): Explanation {
  const groupids = firing.hosts.flatMap((host) => host.groupids);
  const groups = quoted(groupids.map((groupid) => rules.nameOf(TYPE.group, groupid)));
  const others = plural(enabled, "enabled action is", "enabled actions are");
  const covered = groups ? `host group ${groups}` : "it";
  const reason: Reason = {
    code: "conditions_not_met",
    message: enabled
      ? `No action is aimed at this problem: ${others} for other hosts, tags or triggers.`
      : "No trigger action is enabled.",
    fix: `Add a trigger action for ${covered}, with recipients. ${recipientNeeds(firing)}`,
  };
  return { reason, chain: { outcomes: { conditions: false } } };
}

/**
 * Reasons from the actions that did not start, closest first. Those for other hosts are only
 * counted.
 */
export function nearMisses(
  stopped: JudgedAction[],
  depth: SearchDepth,
  question: Question,
): Explanation[] {
  const missed = stopped
    .map((one) => ({ ...one, misses: missesOf(one.action, question.firing, question.rules) }))
    .sort((a, b) => a.misses.length - b.misses.length);
  const byCloseness = Map.groupBy(missed, (one) => closenessOf(one, question));
  const at = (...levels: Closeness[]): MissedAction[] =>
    levels.flatMap((level) => byCloseness.get(level) ?? []);
  const explainAll = (chosen: MissedAction[]): Explanation[] =>
    chosen.map((one) => explain(one, question));

  if (depth === "aimed")
    return explainAll(at("aimed here, but disabled", "aimed here, one condition short"));
  const close = at(...CLOSENESS.slice(0, CLOSENESS.indexOf("for other problems")));
  if (depth === "close") return explainAll(close);

  const others = at("for other problems");
  const stock = at("stock");
  const nearest = close.length > 0 || others.length > MAX_FOR_OTHER_PROBLEMS ? close : others;
  if (nearest.length > 0 || depth === "personal") return explainAll([...nearest, ...stock]);
  const enabled = missed.filter(({ outcomes }) => outcomes.action).length;
  if (enabled === 0 && stock.length > 0) return explainAll(stock);
  return [noActionAimed(enabled, question), ...explainAll(stock)];
}
