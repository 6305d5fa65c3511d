// What a discovery rule does with the items that it no longer finds.
import { invalid } from "../core/errors.ts";
import { DAY, HOUR } from "./calendar.ts";
import { pick } from "./change.ts";
import { macrosIn } from "./macros.ts";
import { zabbixSeconds } from "./time.ts";

export const [AFTER, NEVER, AT_ONCE] = ["0", "1", "2"];
const LONGEST_LIFETIME = 25 * 365 * DAY;

export const LOST_RESOURCE_FIELDS = [
  "lifetime_type",
  "lifetime",
  "enabled_lifetime_type",
  "enabled_lifetime",
] as const;

export type Policy = Record<(typeof LOST_RESOURCE_FIELDS)[number], string>;
/** The duration until deleting, or until disabling. Each has a mode, named with `_type`. */
type Duration = "lifetime" | "enabled_lifetime";

export const askedPolicy = (fields: object): Partial<Policy> =>
  Object.fromEntries(
    Object.entries(pick(fields, LOST_RESOURCE_FIELDS))
      .filter(([, value]) => value !== undefined)
      .map(([field, value]) => [field, String(value)]),
  );

/** Seconds from loss to the action; undefined when a macro decides. */
function delayOf(type: string, duration: string): number | undefined {
  if (type === NEVER) return Number.POSITIVE_INFINITY;
  return type === AT_ONCE ? 0 : zabbixSeconds(duration);
}

export function describeDelay(type: string, duration: string): string {
  if (type === NEVER) return "never";
  return delayOf(type, duration) === 0 ? "immediately" : `after ${duration}`;
}

/** A macro's value can differ by host and change at any time, so with one the answer is yes. */
export function actsSooner(field: Duration, before: Policy, after: Policy): boolean {
  const mode = `${field}_type` as const;
  if (after[mode] === NEVER) return false;
  if (before[mode] === after[mode] && before[field] === after[field]) return false;
  const [old, next] = [before, after].map((policy) => delayOf(policy[mode], policy[field]));
  return old === undefined || next === undefined || next < old;
}

function checkDuration(field: string, text: string): void {
  const seconds = zabbixSeconds(text);
  const isValid =
    seconds === undefined
      ? macrosIn(text)[0] === text
      : seconds === 0 || (seconds >= HOUR && seconds <= LONGEST_LIFETIME);
  if (!isValid)
    throw invalid(
      `'${field}' must be 0, a time from 1h to 25 years, or a user macro`,
      "use one unit, as in 7d or 3600",
    );
}

/** Zabbix leaves a duration at 0 when its mode changes alone, so both are sent together. */
function delayUpdate(field: Duration, current: Policy, asked: Partial<Policy>): Partial<Policy> {
  const mode = `${field}_type` as const;
  const duration = asked[field];
  if (asked[mode] === undefined && duration === undefined) return {};
  const type = asked[mode] ?? current[mode];
  if (![AFTER, NEVER, AT_ONCE].includes(type)) {
    throw invalid(`'${mode}' must be 0 (after), 1 (never) or 2 (immediately)`);
  }
  if (duration !== undefined) checkDuration(field, duration);
  if (type !== AFTER) {
    if (duration === undefined || duration === "0") return { [mode]: type };
    throw invalid(
      `'${field}' has no effect while '${mode}' is ${type}`,
      `set '${mode}' to 0 as well, or leave '${field}' out`,
    );
  }
  if (duration === undefined && current[mode] !== AFTER) {
    throw invalid(
      `'${mode}' 0 needs '${field}' too: without one, Zabbix would act at once`,
      `add '${field}', such as 7d`,
    );
  }
  return { [mode]: type, [field]: duration ?? current[field] };
}

/** The fields to send for a request. */
export function policyUpdate(current: Policy, asked: Partial<Policy>): Partial<Policy> {
  const update = {
    ...delayUpdate("lifetime", current, asked),
    ...delayUpdate("enabled_lifetime", current, asked),
  };
  const next = { ...current, ...update };
  if (next.lifetime_type === AT_ONCE) {
    if (update.lifetime_type === undefined)
      throw invalid(
        "this rule deletes lost resources immediately, so it never disables them",
        "change 'lifetime_type' as well",
      );
    return { lifetime_type: AT_ONCE };
  }
  const [deleting, disabling] = [
    delayOf(next.lifetime_type, next.lifetime),
    zabbixSeconds(next.enabled_lifetime),
  ];
  if (next.enabled_lifetime_type === AFTER && deleting && disabling && disabling >= deleting)
    throw invalid(
      `'enabled_lifetime' (${next.enabled_lifetime}) must be shorter than 'lifetime' (${next.lifetime})`,
    );
  return update;
}

/** What brings a rule back to `policy` after `update`. Zabbix refuses fields that are unused. */
export function restoring(policy: Policy, update: Partial<Policy>): Partial<Policy> {
  const { lifetime_type, lifetime, enabled_lifetime_type, enabled_lifetime } = policy;
  if (lifetime_type === AT_ONCE) return { lifetime_type };
  // Deleting at once also resets the disabling fields.
  const touchesDisabling =
    update.enabled_lifetime_type !== undefined || update.lifetime_type === AT_ONCE;
  // Zabbix keeps a disabling time that is no longer used, and takes only 0 in its place.
  const takesDisablingTime = enabled_lifetime_type === AFTER || enabled_lifetime === "0";
  return {
    ...(update.lifetime_type !== undefined && {
      lifetime_type,
      ...(lifetime_type === AFTER && { lifetime }),
    }),
    ...(touchesDisabling && {
      enabled_lifetime_type,
      ...(takesDisablingTime && { enabled_lifetime }),
    }),
  };
}
