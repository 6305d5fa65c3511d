// What a discovery rule does with the items that it no longer finds.
import { invalid } from "../core/errors.ts";
import { DAY, HOUR } from "./calendar.ts";
import { macrosIn } from "./macros.ts";
import { zabbixSeconds } from "./time.ts";

export const [AFTER, NEVER, AT_ONCE] = ["0", "1", "2"];
const LONGEST_LIFETIME = 25 * 365 * DAY;

export type Policy = Record<
  "lifetime_type" | "lifetime" | "enabled_lifetime_type" | "enabled_lifetime",
  string
>;

/** Seconds from loss to the action; undefined when a macro decides. */
const delayOf = (type: string, duration: string): number | undefined =>
  type === NEVER ? Number.POSITIVE_INFINITY : type === AT_ONCE ? 0 : zabbixSeconds(duration);

export const describeDelay = (type: string, duration: string): string =>
  type === NEVER ? "never" : delayOf(type, duration) === 0 ? "immediately" : `after ${duration}`;

/** A macro's value can differ by host and change at any time, so with one the answer is yes. */
export function deletesSooner(before: Policy, after: Policy): boolean {
  if (
    after.lifetime_type === NEVER ||
    (before.lifetime_type === after.lifetime_type && before.lifetime === after.lifetime)
  )
    return false;
  const [old, next] = [before, after].map(({ lifetime_type, lifetime }) =>
    delayOf(lifetime_type, lifetime),
  );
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

/** The fields to send for a request. Zabbix leaves a duration at 0 when its mode changes alone, so both go together. */
export function policyUpdate(current: Policy, asked: Partial<Policy>): Partial<Policy> {
  const update: Partial<Policy> = {};
  for (const field of ["lifetime", "enabled_lifetime"] as const) {
    const mode = `${field}_type` as const;
    const duration = asked[field];
    if (asked[mode] === undefined && duration === undefined) continue;
    const type = asked[mode] ?? current[mode];
    if (![AFTER, NEVER, AT_ONCE].includes(type))
      throw invalid(`'${mode}' must be 0 (after), 1 (never) or 2 (immediately)`);
    if (duration !== undefined) checkDuration(field, duration);
    if (type !== AFTER && duration !== undefined && duration !== "0")
      throw invalid(
        `'${field}' has no effect while '${mode}' is ${type}`,
        `set '${mode}' to 0 as well, or leave '${field}' out`,
      );
    if (type === AFTER && duration === undefined && current[mode] !== AFTER)
      throw invalid(
        `'${mode}' 0 needs '${field}' too: without one, Zabbix would act at once`,
        `add '${field}', such as 7d`,
      );
    update[mode] = type;
    if (type === AFTER) update[field] = duration ?? current[field];
  }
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

/** The fields that bring a rule back to `policy` after `update`. Zabbix refuses those that a mode leaves unused. */
export function restoring(policy: Policy, update: Partial<Policy>): Partial<Policy> {
  const { lifetime_type, lifetime, enabled_lifetime_type, enabled_lifetime } = policy;
  if (lifetime_type === AT_ONCE) return { lifetime_type };
  // Deleting at once also resets the disabling fields.
  const touchesDisabling =
    update.enabled_lifetime_type !== undefined || update.lifetime_type === AT_ONCE;
  return {
    ...(update.lifetime_type !== undefined && {
      lifetime_type,
      ...(lifetime_type === AFTER && { lifetime }),
    }),
    ...(touchesDisabling && {
      enabled_lifetime_type,
      ...(enabled_lifetime_type === AFTER && { enabled_lifetime }),
    }),
  };
}
