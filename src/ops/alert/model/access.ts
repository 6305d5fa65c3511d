import { ENABLED } from "../../../domain/codes.ts";
import { eventMeets, tagCondition } from "./conditions.ts";
import type { Condition, Gates, Incident, Rules, User, UserGroup } from "./model.ts";
import { any, type Truth } from "./truth.ts";

const DENY = "0";

export const disablingGroup = ({ groups }: User): UserGroup | undefined =>
  groups.find(({ users_status }) => users_status !== ENABLED);

const groupidsOf = ({ hosts }: Incident): string[] => hosts.flatMap(({ groupids }) => groupids);

/** The first denial that keeps a user from the trigger's hosts. One is enough, whatever other groups grant. */
export function denialOf(
  { groups }: User,
  incident: Incident,
): { by: string; groupid: string } | undefined {
  const groupids = groupidsOf(incident);
  for (const { name, hostgroup_rights } of groups) {
    const denial = hostgroup_rights.find(
      ({ id, permission }) => permission === DENY && groupids.includes(id),
    );
    if (denial) return { by: name, groupid: denial.id };
  }
}

/** The host groups of a host that the user has no right on. Rights on a parent group do not count. */
export function groupsWithoutRight(
  { groups }: User,
  incident: Incident,
  rules: Rules,
): string[] | undefined {
  const sets = rules.needsRightsOnEveryHost
    ? incident.hosts.map(({ groupids }) => groupids)
    : [groupidsOf(incident)];
  return sets.find(
    (groupids) =>
      !groups.some((group) => group.hostgroup_rights.some(({ id }) => groupids.includes(id))),
  );
}

/** A filter without a tag lets its whole host group through. */
export const filterCondition = ({
  tag,
  value,
}: UserGroup["tag_filters"][number]): Condition | undefined =>
  tag === "" ? undefined : tagCondition(tag, value || undefined);

export function filtersOn({ groups }: User, incident: Incident): UserGroup["tag_filters"] {
  const groupids = groupidsOf(incident);
  return groups
    .flatMap(({ tag_filters }) => tag_filters)
    .filter(({ groupid }) => groupids.includes(groupid));
}

/** One tag filter in any of a user's groups restricts every host. */
function passesTagFilters(user: User, incident: Incident): Truth {
  if (user.groups.every(({ tag_filters }) => tag_filters.length === 0)) return true;
  const conditions = filtersOn(user, incident).map(filterCondition);
  return any(conditions.map((condition) => !condition || eventMeets(incident, condition)));
}

export function accessGates(user: User, incident: Incident, rules: Rules): Gates {
  const enabled = !disablingGroup(user);
  if (user.sight === "partial") return { user: enabled && null, permission: null };
  if (user.isSuperAdmin) return { user: enabled, permission: true };
  // A token that can read the trigger has shown its own user's permission.
  const permission =
    user.sight === "own" ||
    !(denialOf(user, incident) ?? groupsWithoutRight(user, incident, rules));
  return { user: enabled, permission, tags: passesTagFilters(user, incident) };
}
