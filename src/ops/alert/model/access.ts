import { ENABLED } from "../../../domain/codes.ts";
import type { Outcomes } from "./checkpoints.ts";
import { eventMeets, tagCondition } from "./conditions.ts";
import type { Firing } from "./firing.ts";
import type { Condition, Rules, User, UserGroup } from "./rules.ts";
import { any, type Truth } from "./truth.ts";

const DENY = "0";

export const disablingGroups = ({ groups }: User): UserGroup[] =>
  groups.filter(({ users_status }) => users_status !== ENABLED);

const groupidsOf = ({ hosts }: Firing): string[] => hosts.flatMap(({ groupids }) => groupids);

/** The denials that keep a user from the trigger's hosts. One outweighs every grant. */
export function denialsOf({ groups }: User, firing: Firing): { by: string; groupid: string }[] {
  const groupids = groupidsOf(firing);
  return groups.flatMap(({ name, hostgroup_rights }) =>
    hostgroup_rights
      .filter(({ id, permission }) => permission === DENY && groupids.includes(id))
      .map(({ id }) => ({ by: name, groupid: id })),
  );
}

/** The host groups of each host that no right mentions. Rights on a parent group do not count. */
export function groupsWithoutRight({ groups }: User, firing: Firing, rules: Rules): string[][] {
  const isMentioned = (groupid: string): boolean =>
    groups.some(({ hostgroup_rights }) => hostgroup_rights.some(({ id }) => id === groupid));
  const sets = rules.needsRightsOnEveryHost
    ? firing.hosts.map(({ groupids }) => groupids)
    : [groupidsOf(firing)];
  return sets.filter((groupids) => !groupids.some(isMentioned));
}

/** A filter without a tag lets its whole host group through. */
export const filterCondition = ({
  tag,
  value,
}: UserGroup["tag_filters"][number]): Condition | undefined =>
  tag === "" ? undefined : tagCondition(tag, value || undefined);

export function filtersOn({ groups }: User, firing: Firing): UserGroup["tag_filters"] {
  const groupids = groupidsOf(firing);
  return groups
    .flatMap(({ tag_filters }) => tag_filters)
    .filter(({ groupid }) => groupids.includes(groupid));
}

/** One tag filter in any of a user's groups restricts every host. */
function passesTagFilters(user: User, firing: Firing): Truth {
  if (user.groups.every(({ tag_filters }) => tag_filters.length === 0)) return true;
  const conditions = filtersOn(user, firing).map(filterCondition);
  return any(conditions.map((condition) => !condition || eventMeets(firing, condition)));
}

export function accessOutcomes(user: User, firing: Firing, rules: Rules): Outcomes {
  const enabled = disablingGroups(user).length === 0;
  if (user.sight === "partial") return { user: enabled && null, permission: null };
  if (user.isSuperAdmin) return { user: enabled, permission: true };
  // A token that can read the trigger has shown its own user's permission.
  const permission =
    user.sight === "own" ||
    (denialsOf(user, firing).length === 0 && groupsWithoutRight(user, firing, rules).length === 0);
  return { user: enabled, permission, tags: passesTagFilters(user, firing) };
}
