// Actions that started nothing: which of them came close, and by what they missed.

import { abridge, plural, unique } from "../../../core/collections.ts";
import { ENABLED } from "../../../domain/codes.ts";
import { rfc3339 } from "../../../domain/time.ts";
import { byLabel, isNegative, meets, OPERATOR, suppressionsAtStart, TYPE } from "./conditions.ts";
import { shortfall } from "./formula.ts";
import type { Action, Condition, Gates, Incident, Reason, Rules } from "./model.ts";
import { periodLabel, STATE_THE_ZONE, severityLabel, tagList, USE_SUPER_ADMIN } from "./wording.ts";

/** "Report problems to Zabbix administrators", which ships disabled and without conditions. */
const STOCK_ACTION = "3";
/** With more actions than this for other tags or triggers, none of them stands out. */
const MAX_FOR_OTHER_PROBLEMS = 2;

const PLACES: string[] = [TYPE.group, TYPE.host];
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

interface Miss {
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
function actualFor({ conditiontype: type }: Condition, incident: Incident): string | undefined {
  const [hold] = suppressionsAtStart(incident);
  if (type === TYPE.suppressed && hold)
    return `it began during ${hold.by}, and conditions are never checked again`;
  if (incident.hypothetical) return undefined;
  if (type === TYPE.severity) return `this was ${severityLabel(incident.severity)}`;
  if (type === TYPE.time) return `it began at ${rfc3339(incident.clock)}`;
  return type === TYPE.tag || type === TYPE.tagValue ? `its tags: ${tagList(incident)}` : undefined;
}

/** Each inner list holds alternatives. */
function missesOf(action: Action, incident: Incident, rules: Rules): Miss[][] {
  const truthOf = byLabel(action, (condition) => meets(incident, condition, rules));
  return shortfall(action.formula ?? "", truthOf).map((needs) =>
    needs.flatMap(({ label, wanted }) => {
      const condition = action.conditions.get(label);
      return condition ? { condition, wanted } : [];
    }),
  );
}

function describeMisses(misses: Miss[][], incident: Incident, rules: Rules): string {
  const describe = ({ condition, wanted }: Miss): string =>
    wanted ? describeCondition(condition, rules) : `not (${describeCondition(condition, rules)})`;
  const needs = misses
    .map((options) => unique(options.map(describe)))
    .map((options) => options.slice(0, 3).join(" or ") + (options[3] ? " or …" : ""));
  const actuals = new Set(
    misses.flat().flatMap(({ condition }) => actualFor(condition, incident) ?? []),
  );
  return [needs.join(", and "), ...actuals].join("; ");
}

/** For an action whose conditions may or may not hold. */
export function doubtfulConditions(
  action: Action,
  incident: Incident,
  rules: Rules,
): Pick<Reason, "message" | "fix"> {
  const misses = missesOf(action, incident, rules).map((options) =>
    options.filter(({ condition }) => meets(incident, condition, rules) === null),
  );
  const types = misses.flat().map(({ condition }) => condition.conditiontype);
  const needsZone =
    !rules.serverZone && (types.includes(TYPE.time) || types.includes(TYPE.suppressed));
  const needsSight = !incident.lineage.complete || incident.mayHaveMoreTags;
  return {
    message: `Action '${action.name}' may not match: it needs ${describeMisses(misses, incident, rules) || "conditions that could not be read"}.`,
    fix: needsZone
      ? STATE_THE_ZONE
      : needsSight
        ? USE_SUPER_ADMIN
        : "Check that condition against a real problem.",
  };
}

function closenessOf(
  action: Action,
  gates: Gates,
  misses: Miss[][],
  incident: Incident,
  rules: Rules,
): Closeness {
  const isEnabled = action.status === ENABLED;
  const seeksOther = (types: string[], quantifier: "some" | "every"): boolean =>
    misses.some((options) =>
      options[quantifier](
        ({ condition, wanted }) =>
          types.includes(condition.conditiontype) && wanted !== isNegative(condition),
      ),
    );
  if (gates.conditions === false && seeksOther(PLACES, "some")) return "unrelated";
  // A condition that shuts this very problem out shows as much aim as one that selects it.
  const isAimed = [...action.conditions.values()].some(
    (condition) =>
      TARGETS.includes(condition.conditiontype) &&
      meets(incident, condition, rules) === !isNegative(condition),
  );
  if (!isEnabled) {
    if (gates.conditions === false)
      return isAimed && misses.length === 1 ? "aimed here, but disabled and short" : "unrelated";
    if (action.actionid === STOCK_ACTION && action.conditions.size === 0) return "stock";
    return isAimed ? "aimed here, but disabled" : "general, but disabled";
  }
  if (isAimed && misses.length === 1) return "aimed here, one condition short";
  return isAimed || !seeksOther(TARGETS, "every")
    ? "aimed here or general, conditions short"
    : "for other problems";
}

export interface Explained {
  reason: Reason;
  /** The gates of the route or action that it is about. */
  gates: Gates;
  action?: Action;
  user?: string;
  /** Nothing is in the way and it is due, so the reason rests on there being no record. */
  presumesUnsent?: boolean;
}

/**
 * How far to look for a reason. If someone was told, only at actions aimed at this very problem; if nothing else
 * explains the silence, as far as the stock action. For one person, at the actions that are meant for them.
 */
export type Reach = "aimed" | "close" | "personal" | "last resort";

/** Reasons from the actions that did not start, closest first. Those for other hosts are only ever counted. */
export function nearMisses(
  stopped: { action: Action; gates: Gates }[],
  reach: Reach,
  incident: Incident,
  rules: Rules,
): Explained[] {
  const ranked = stopped
    .map(({ action, gates }) => {
      const misses = missesOf(action, incident, rules);
      return {
        action,
        gates,
        misses,
        closeness: closenessOf(action, gates, misses, incident, rules),
      };
    })
    .sort(
      (a, b) =>
        CLOSENESS.indexOf(a.closeness) - CLOSENESS.indexOf(b.closeness) ||
        a.misses.length - b.misses.length,
    );
  function explain({ action, gates, misses }: (typeof ranked)[number]): Explained {
    const name = `'${action.name}'`;
    const said = (code: Reason["code"], message: string, fix: string): Explained => ({
      action,
      gates,
      reason: { code, message: `Action ${name} ${message}.`, fix },
    });
    const enable = `Enable action ${name}; it will act on new problems only.`;
    if (gates.conditions !== false)
      return said(
        "action_disabled",
        `${gates.conditions ? "matches" : "may match"}, but is disabled`,
        enable,
      );
    const needs = `needs ${describeMisses(misses, incident, rules)}`;
    const change = `Change ${misses.length > 1 ? "those conditions" : "that condition"}`;
    return gates.action
      ? said("conditions_not_met", needs, `${change}, or add an action for such problems.`)
      : said("action_disabled", `is disabled, and also ${needs}`, `${change}. ${enable}`);
  }
  const at = (...levels: Closeness[]) =>
    ranked.filter(({ closeness }) => levels.includes(closeness));
  if (reach === "aimed")
    return at("aimed here, but disabled", "aimed here, one condition short").map(explain);
  const close = at(...CLOSENESS.slice(0, CLOSENESS.indexOf("for other problems")));
  if (reach === "close") return close.map(explain);

  const [others, stock] = [at("for other problems"), at("stock")];
  const nearest = close.length > 0 || others.length > MAX_FOR_OTHER_PROBLEMS ? close : others;
  if (nearest.length > 0 || reach === "personal") return [...nearest, ...stock].map(explain);
  const enabled = ranked.filter(({ gates }) => gates.action).length;
  if (enabled === 0 && stock.length > 0) return stock.map(explain);
  const groups = abridge(
    incident.hosts.flatMap(({ groupids }) =>
      groupids.map((id) => `'${rules.nameOf(TYPE.group, id)}'`),
    ),
  );
  const none: Reason = {
    code: "conditions_not_met",
    message: enabled
      ? `No action is aimed at this problem: ${plural(enabled, "enabled action is", "enabled actions are")} for other hosts, tags or triggers.`
      : "No trigger action is enabled.",
    fix: `Add a trigger action, or widen one, to cover ${groups ? `host group ${groups}` : "it"}.`,
  };
  return [{ reason: none, gates: { conditions: false } }, ...stock.map(explain)];
}
