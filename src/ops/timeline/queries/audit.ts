// Zabbix's audit log. Only a Super admin may read it.
import { plural, unique, uniqueBy } from "../../../core/collections.ts";
import { TEXT_MACRO } from "../../../domain/codes.ts";
import type { Window } from "../../../domain/time.ts";
import { inChunks } from "../../../zabbix/bulk.ts";
import type { Context } from "../../../zabbix/context.ts";
import { type AuditedField, fieldChanges, macroIdsIn, macroRenamesIn } from "../model/audit.ts";
import type { AuditRecord } from "../model/entries.ts";

const MAX_RECORDS = 10_000;
/** Linking one template adds its items by the thousand, and those say little. */
const MAX_ADDITIONS = 1000;
const IDS_PER_CALL = 5000;
const DETAILS_PER_CALL = 100;
const lane = "audit";

const ADDED = "0";
const USER = "0";
const ACTIONS: Record<string, string> = {
  0: "added",
  1: "updated",
  2: "deleted",
  10: "cleared the history of",
};

/** What bears on monitoring, by resource type. */
const RESOURCES: Record<string, string> = {
  0: "user",
  3: "media type",
  4: "host",
  5: "action",
  11: "user group",
  13: "trigger",
  14: "host group",
  15: "item",
  22: "web scenario",
  26: "proxy",
  27: "maintenance",
  29: "global macro",
  30: "template",
  31: "trigger prototype",
  34: "event correlation",
  36: "item prototype",
  40: "settings",
  41: "housekeeping settings",
  52: "discovery rule",
};

/** The resources that belong to a host or a template, each with its API object and id field. */
const OWNED: Record<string, [object: string, idField: string]> = {
  trigger: ["trigger", "triggerid"],
  item: ["item", "itemid"],
  "web scenario": ["httptest", "httptestid"],
  "trigger prototype": ["triggerprototype", "triggerid"],
  "item prototype": ["itemprototype", "itemid"],
  "discovery rule": ["discoveryrule", "itemid"],
};

const FIELDS = [
  "auditid",
  "recordsetid",
  "clock",
  "username",
  "action",
  "resourcetype",
  "resourceid",
  "resourcename",
] as const;

/** The server acts for discovery from no address, and a person may be called System too. */
const BY_PEOPLE = { search: { ip: [".", ":"] }, searchByAny: true };
const BY_DISCOVERY = { userids: ["0"] };
const MONITORING = { action: Object.keys(ACTIONS), resourcetype: Object.keys(RESOURCES) };

/**
 * `searchByAny` also joins the fields of a filter with "or", so each query filters by one. They are
 * apart so that many additions cannot push the other changes past the limit.
 */
const QUERIES_OF_PEOPLE = [
  { filter: { action: MONITORING.action.filter((code) => code !== ADDED) }, limit: MAX_RECORDS },
  { filter: { action: ADDED }, limit: MAX_ADDITIONS },
  {
    // Every sign-in is a record of its user.
    filter: {
      resourcetype: MONITORING.resourcetype.filter(
        (code) => code !== USER && !((RESOURCES[code] as string) in OWNED),
      ),
    },
    limit: MAX_RECORDS,
  },
].map((query) => ({ ...query, ...BY_PEOPLE }));

export const belongsToHost = ({ resource }: AuditRecord): boolean => resource in OWNED;

export const countDiscoveryChanges = ({ zabbix }: Context, { from, to }: Window): Promise<number> =>
  zabbix.count(
    "auditlog",
    { ...BY_DISCOVERY, filter: MONITORING, time_from: from, time_till: to },
    { lane },
  );

async function warnIfSwitchedOff(context: Context): Promise<void> {
  const reading = context.zabbix.call("settings.get", { output: ["auditlog_enabled"] }, { lane });
  const settings = (await context.optional("the audit settings", reading)) as Record<
    string,
    string
  > | null;
  if (settings?.auditlog_enabled !== "0") return;
  context.incomplete(
    "Zabbix's audit log is switched off, so configuration changes are not being recorded.",
  );
}

/** The window's changes, by people or by discovery, without their details. */
export async function readAuditLog(
  context: Context,
  kind: "change" | "discovery",
  { from, to }: Window,
): Promise<AuditRecord[]> {
  const queries =
    kind === "change"
      ? QUERIES_OF_PEOPLE
      : [{ ...BY_DISCOVERY, filter: MONITORING, limit: MAX_RECORDS }];
  const read = async (query: (typeof queries)[number]) => {
    const newestFirst = { time_from: from, time_till: to, sortfield: "clock", sortorder: "DESC" };
    const rows = await context.zabbix.get(
      "auditlog",
      { output: FIELDS, ...query, ...newestFirst },
      { lane },
    );
    if (rows.length < query.limit) return rows;
    const what = query.limit === MAX_ADDITIONS ? "addition" : "audit record";
    context.incomplete(
      `Only the newest ${plural(query.limit, what)} were read; use a shorter window.`,
    );
    return rows;
  };
  const [parts] = await Promise.all([Promise.all(queries.map(read)), warnIfSwitchedOff(context)]);
  return uniqueBy(parts.flat(), "auditid").flatMap((row) => {
    const { auditid, recordsetid, resourceid } = row;
    const [action, resource] = [ACTIONS[row.action], RESOURCES[row.resourcetype]];
    if (!action || !resource) return [];
    const clock = Number(row.clock);
    return {
      auditid,
      recordsetid,
      clock,
      user: row.username,
      action,
      resource,
      resourceid,
      name: row.resourcename,
    };
  });
}

type Owner = Record<"hostid" | "name", string>;

/**
 * Gives the hosts or templates of each record's item, trigger or the like, if it matches `where`.
 */
export async function readOwners(
  context: Context,
  records: AuditRecord[],
  where: object,
): Promise<(record: AuditRecord) => Owner[]> {
  const owners = new Map<string, Owner[]>();
  const readOfKind = async ([resource, [object, idField]]: [string, [string, string]]) => {
    const own = records.filter((record) => record.resource === resource);
    const ids = unique(own.map(({ resourceid }) => resourceid));
    const query = {
      output: [idField],
      selectHosts: ["hostid", "name"] as const,
      webitems: object === "item" || undefined,
      ...where,
    };
    const rows = await inChunks(context, `changed ${object}s`, ids, IDS_PER_CALL, (part, lane) =>
      context.zabbix.get(object, { ...query, [`${idField}s`]: part }, { lane }),
    );
    for (const row of rows) owners.set(`${resource} ${row[idField]}`, row.hosts);
  };
  await Promise.all(Object.entries(OWNED).map(readOfKind));
  return ({ resource, resourceid }) => owners.get(`${resource} ${resourceid}`) ?? [];
}

/**
 * The names that each plain-text macro has had since the records, its present one first. A value
 * that was set under a secret's name stays secret when the macro is renamed.
 */
async function macroNames({ zabbix }: Context, hostmacroids: string[], records: AuditRecord[]) {
  if (hostmacroids.length === 0) return new Map<string, string[]>();
  const [macros, updates] = await Promise.all([
    zabbix.get("usermacro", {
      output: ["hostmacroid", "macro"],
      hostmacroids,
      filter: { type: TEXT_MACRO },
    }),
    zabbix.get("auditlog", {
      output: ["details"],
      filter: { resourceid: unique(records.map(({ resourceid }) => resourceid)) },
      search: { details: '].macro":["update"' },
      time_from: records.reduce((first, { clock }) => Math.min(first, clock), Infinity),
    }),
  ]);
  const names = new Map(macros.map(({ hostmacroid, macro }) => [hostmacroid, [macro]]));
  for (const { id, name } of updates.flatMap(({ details }) => macroRenamesIn(details)))
    names.get(id)?.push(name);
  return names;
}

/** What each of some updates changed, by audit id, without anything that might be secret. */
export async function readFieldChanges(
  context: Context,
  records: AuditRecord[],
): Promise<Map<string, AuditedField[]>> {
  const { zabbix } = context;
  const rows = await inChunks(context, "audit details", records, DETAILS_PER_CALL, (chunk, lane) =>
    zabbix.get(
      "auditlog",
      {
        output: ["auditid", "resourcename", "details"],
        auditids: chunk.map(({ auditid }) => auditid),
      },
      { lane },
    ),
  );
  const hostmacroids = unique(rows.flatMap(({ details }) => macroIdsIn(details)));
  const names = await macroNames(context, hostmacroids, records);
  return new Map(
    rows.map(({ auditid, resourcename, details }) => [
      auditid,
      fieldChanges(details, (id) => (id === undefined ? [resourcename] : (names.get(id) ?? []))),
    ]),
  );
}
