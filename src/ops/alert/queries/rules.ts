// Zabbix's alerting rules, read in two rounds: their outline, then the people who matter.
import { chunks, indexBy, unique } from "../../../core/collections.ts";
import { ENABLED, TEXT_MACRO } from "../../../domain/codes.ts";
import { expandMacros, macroLookup, macrosIn } from "../../../domain/macros.ts";
import type { Reader } from "../../../zabbix/client/reader.ts";
import type { Identity } from "../../../zabbix/client/session.ts";
import type { Context } from "../../../zabbix/context.ts";
import { TRIGGER_SOURCE } from "../../../zabbix/events.ts";
import type { Group } from "../../../zabbix/lookups.ts";
import type { Maintenance } from "../../../zabbix/maintenance.ts";
import { filterCondition } from "../model/access.ts";
import { distinctConditions, TYPE, tagCondition, testsTags } from "../model/conditions.ts";
import { parseFormula } from "../model/formula.ts";
import type { Action, Condition, Medium, Rules, User } from "../model/rules.ts";
import { failingMediaTypes } from "./records.ts";

const CLOSE_NEW_EVENT = "1";
const PROBLEM_MESSAGE = "0";
const SUPER_ADMIN = "3";
const USERS_PER_REQUEST = 2000;

type ActionRow = Omit<Action, "formula" | "conditions"> & {
  filter: { eval_formula: string; conditions: (Condition & { formulaid: string })[] };
};
type MediaTypeRow = Record<"mediatypeid" | "name" | "status", string> & {
  message_templates?: Record<"eventsource" | "recovery", string>[];
};
type UserRow = Record<"userid" | "username", string> & {
  timezone?: string;
  medias?: Medium[];
  role?: { type?: string };
};

/** Actions and people take Zabbix about as long as all else that an answer asks. */
const APART = { lane: "rules" };
const selectTagFilters = ["groupid", "tag", "value"] as const;
const MEMBERSHIP = { output: ["usrgrpid"], selectUsers: ["userid"], selectTagFilters } as const;
const RIGHTS = {
  output: ["usrgrpid", "name", "users_status"],
  selectHostGroupRights: ["id", "permission"],
  selectTagFilters,
} as const;

type WindowOutline = Pick<
  Maintenance,
  "maintenanceid" | "active_since" | "active_till" | "tags" | "triggers" | "event_names"
>;

export interface Outline extends Omit<Rules, "users" | "nameOf"> {
  hostGroups: Group[];
  /** Every test of a tag that an action, a user group or a maintenance makes. */
  tagTests: Condition[];
  /** Just enough of each maintenance to tell whether it is worth reading. */
  windows: WindowOutline[];
}

async function readActions(zabbix: Reader): Promise<Action[]> {
  const query = {
    output: ["actionid", "name", "status", "esc_period", "pause_suppressed", "pause_symptoms"],
    filter: { eventsource: TRIGGER_SOURCE },
    // Zabbix writes `eval_formula` for all four evaluation types.
    selectFilter: ["eval_formula", "conditions"],
    selectOperations: "extend",
    sortfield: "actionid",
  };
  const rows = await zabbix.list<ActionRow>("action", query, APART);
  return rows.map(({ filter, ...action }) => ({
    ...action,
    formula: parseFormula(filter.eval_formula),
    conditions: indexBy(filter.conditions, "formulaid"),
  }));
}

async function readMediaTypes(zabbix: Reader): Promise<Rules["mediaTypes"]> {
  const query = { output: ["mediatypeid", "name", "status"] };
  // Some releases leave templates out for a lesser token, and newer ones refuse the question.
  const rows = await zabbix
    .list<MediaTypeRow>("mediatype", {
      ...query,
      selectMessageTemplates: ["eventsource", "recovery"],
    })
    .catch(async (error) => {
      if (await zabbix.seesEverything()) throw error;
      return zabbix.list<MediaTypeRow>("mediatype", query);
    });
  return new Map(
    rows.map(({ mediatypeid, name, status, message_templates: templates }) => {
      const found = templates?.some(
        (one) => one.eventsource === TRIGGER_SOURCE && one.recovery === PROBLEM_MESSAGE,
      );
      return [
        mediatypeid,
        { name, enabled: status === ENABLED, hasProblemTemplate: found ?? null },
      ];
    }),
  );
}

async function readExpander(zabbix: Reader): Promise<Rules["expand"]> {
  const rows = await zabbix.get("usermacro", {
    output: ["macro", "value", "type"],
    globalmacro: true,
  });
  const lookup = macroLookup(
    rows.map(({ macro, value, type }) => ({
      macro,
      value: type === TEXT_MACRO ? value : undefined,
      origin: "global",
    })),
  );
  const isSecret = (reference: string): boolean =>
    lookup(reference) !== undefined && lookup(reference)?.value === undefined;
  return (text) => (macrosIn(text).some(isSecret) ? undefined : expandMacros(text, lookup));
}

/** The enabled correlation rules that can close a new problem before any action sees it. */
export async function closingCorrelations({ zabbix }: Context): Promise<string[]> {
  const rules = await zabbix.list<{ name: string; operations: { type: string }[] }>("correlation", {
    output: ["name"],
    filter: { status: ENABLED },
    selectOperations: ["type"],
  });
  return rules
    .filter(({ operations }) => operations.some(({ type }) => type === CLOSE_NEW_EVENT))
    .map(({ name }) => name);
}

export async function readOutline({ zabbix, serverZone }: Context): Promise<Outline> {
  const [actions, mediaTypes, expand, userGroups, hostGroups, windows, settings] =
    await Promise.all([
      readActions(zabbix),
      readMediaTypes(zabbix),
      readExpander(zabbix),
      zabbix.get("usergroup", MEMBERSHIP, APART),
      zabbix.get("hostgroup", { output: ["groupid", "name"] }),
      zabbix.list<WindowOutline>("maintenance", {
        output: ["maintenanceid", "active_since", "active_till"],
        selectTags: ["tag", "operator", "value"],
        selectTriggers: ["triggerid"],
        selectEventNames: ["value"],
      }),
      zabbix.call("settings.get", { output: ["default_timezone"] }),
    ]);
  const tagTests = [
    ...actions.flatMap(({ conditions }) => [...conditions.values()].filter(testsTags)),
    ...userGroups.flatMap(({ tag_filters }) =>
      tag_filters.flatMap((filter) => filterCondition(filter) ?? []),
    ),
    ...windows.flatMap(({ tags }) =>
      tags.map(({ tag, value, operator }) => tagCondition(tag, value, operator)),
    ),
  ];
  return {
    tagTests: distinctConditions(tagTests),
    actions,
    mediaTypes,
    expand,
    hostGroups,
    windows,
    serverZone,
    members: new Map(
      userGroups.map(({ usrgrpid, users }) => [usrgrpid, users.map(({ userid }) => userid)]),
    ),
    defaultZone: (settings as { default_timezone: string }).default_timezone,
    needsRightsOnEveryHost: await zabbix.supports("permission on every host of a trigger"),
  };
}

function sightOf(userid: string, viewer: Identity | undefined): User["sight"] {
  if (viewer?.role === "super_admin") return "full";
  return viewer?.userid === userid ? "own" : "partial";
}

async function readUsers(
  zabbix: Reader,
  { members }: Outline,
  userids: string[],
): Promise<Rules["users"]> {
  if (userids.length === 0) return new Map();
  const identity = await zabbix.identity();
  const groupidsOf = new Map(userids.map((userid): [string, string[]] => [userid, []]));
  for (const [usrgrpid, ids] of members)
    for (const userid of ids) groupidsOf.get(userid)?.push(usrgrpid);
  const usrgrpids = unique([...groupidsOf.values()].flat());
  const [groups, ...parts] = await Promise.all([
    zabbix.get("usergroup", { ...RIGHTS, usrgrpids }, APART),
    ...chunks(userids, USERS_PER_REQUEST).map((ids, index) =>
      zabbix.list<UserRow>(
        "user",
        {
          output: ["userid", "username", "timezone"],
          userids: ids,
          selectMedias: ["mediatypeid", "active", "severity", "period"],
          selectRole: ["type"],
        },
        index > 0 ? { lane: `users ${index}` } : APART,
      ),
    ),
  ]);
  const byId = indexBy(groups, "usrgrpid");
  const users = parts.flat().map(
    ({ role, ...user }): User => ({
      ...user,
      isSuperAdmin: role?.type === SUPER_ADMIN,
      sight: sightOf(user.userid, identity),
      groups: groupidsOf.get(user.userid)?.flatMap((usrgrpid) => byId.get(usrgrpid) ?? []) ?? [],
    }),
  );
  return indexBy(users, "userid");
}

export const valuesOf = (actions: Action[], type: string): string[] =>
  unique(
    actions.flatMap(({ conditions }) =>
      [...conditions.values()].flatMap((one) => (one.conditiontype === type ? one.value : [])),
    ),
  );

async function readNames(
  zabbix: Reader,
  { actions, hostGroups }: Outline,
): Promise<Rules["nameOf"]> {
  const names = new Map(hostGroups.map(({ groupid, name }) => [`${TYPE.group} ${groupid}`, name]));
  const read = async (object: "host" | "template" | "trigger", field: string): Promise<void> => {
    const [ids, key] = [valuesOf(actions, TYPE[object]), `${object}id`];
    const rows =
      ids.length > 0 ? await zabbix.get(object, { output: [key, field], [`${key}s`]: ids }) : [];
    for (const row of rows) names.set(`${TYPE[object]} ${row[key]}`, row[field] as string);
  };
  // An id serves where a name is refused.
  await Promise.allSettled([
    read("host", "name"),
    read("template", "name"),
    read("trigger", "description"),
  ]);
  return (type, id) => names.get(`${type} ${id}`) ?? `id ${id}`;
}

export async function completeRules(
  context: Context,
  outline: Outline,
  userids: string[],
): Promise<Rules> {
  const [users, nameOf, failing] = await Promise.all([
    readUsers(context.zabbix, outline, userids),
    readNames(context.zabbix, outline),
    context.optional("recent deliveries", failingMediaTypes(context)),
  ]);
  const mediaTypes = new Map(outline.mediaTypes);
  for (const [id, type] of mediaTypes)
    if (failing?.includes(id)) mediaTypes.set(id, { ...type, isFailing: true });
  return { ...outline, users, nameOf, mediaTypes };
}
