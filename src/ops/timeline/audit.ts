import { plural, unique } from "../../core/collections.ts";
import { TEXT_MACRO } from "../../domain/codes.ts";
import type { Window } from "../../domain/time.ts";
import { inChunks } from "../../zabbix/bulk.ts";
import type { Context } from "../../zabbix/context.ts";
import { type FieldChange, fieldChanges, macroIdsIn } from "./model/audit.ts";

const MAX_RECORDS = 20_000;
const IDS_PER_CALL = 5000;
const DETAILS_PER_CALL = 100;

const ACTIONS: Record<string, string> = {
  0: "added",
  1: "updated",
  2: "deleted",
  10: "cleared the history of",
};

/** What bears on monitoring, by resource type, with the API object of those that belong to a host or template. */
const RESOURCES: Record<string, [noun: string, object?: string, idField?: string]> = {
  0: ["user"],
  3: ["media type"],
  4: ["host"],
  5: ["action"],
  11: ["user group"],
  13: ["trigger", "trigger", "triggerid"],
  14: ["host group"],
  15: ["item", "item", "itemid"],
  22: ["web scenario", "httptest", "httptestid"],
  26: ["proxy"],
  27: ["maintenance"],
  29: ["global macro"],
  30: ["template"],
  31: ["trigger prototype", "triggerprototype", "triggerid"],
  34: ["event correlation"],
  36: ["item prototype", "itemprototype", "itemid"],
  40: ["settings"],
  41: ["housekeeping settings"],
  52: ["discovery rule", "discoveryrule", "itemid"],
};

export interface AuditRecord {
  auditid: string;
  /** Shared by the records of one request. */
  recordsetid: string;
  clock: number;
  user: string;
  action: string;
  resource: string;
  resourceid: string;
  name: string;
  /** The hosts or templates that the resource belongs to; empty if it should have some and no longer exists. */
  owners?: Owner[];
}

interface Owner {
  hostid: string;
  name: string;
}

async function readOwners(
  context: Context,
  type: string,
  ids: string[],
): Promise<[string, Owner[]][]> {
  const [, object, field] = RESOURCES[type] ?? [];
  if (!object || !field) return [];
  const rows = await inChunks(context, `changed ${object}s`, ids, IDS_PER_CALL, (chunk, lane) =>
    context.zabbix.get(
      object,
      {
        output: [field],
        selectHosts: ["hostid", "name"],
        [`${field}s`]: chunk,
        ...(object === "item" && { webitems: true }),
      },
      { lane },
    ),
  );
  return rows.map((row) => [`${type} ${row[field]}`, row.hosts]);
}

/** The window's configuration changes, without their details. Only a Super admin may read them. */
export async function readAuditLog(context: Context, window: Window): Promise<AuditRecord[]> {
  const { zabbix } = context;
  const [rows, settings] = await Promise.all([
    zabbix.get(
      "auditlog",
      {
        output: [
          "auditid",
          "recordsetid",
          "clock",
          "username",
          "action",
          "resourcetype",
          "resourceid",
          "resourcename",
        ],
        filter: {
          action: Object.keys(ACTIONS).map(Number),
          resourcetype: Object.keys(RESOURCES).map(Number),
        },
        time_from: window.from,
        time_till: window.to,
        sortfield: "clock",
        sortorder: "DESC",
        limit: MAX_RECORDS,
      },
      { lane: "audit" },
    ),
    context.optional(
      "the audit settings",
      zabbix.call("settings.get", { output: ["auditlog_enabled"] }, { lane: "audit" }),
    ),
  ]);
  if ((settings as Record<string, string> | null)?.auditlog_enabled === "0") {
    context.incomplete(
      "Zabbix's audit log is switched off, so configuration changes are not being recorded.",
    );
  }
  if (rows.length === MAX_RECORDS) {
    context.incomplete(
      `Only the newest ${plural(MAX_RECORDS, "audit record")} were read; use a shorter window.`,
    );
  }
  const byType = [...Map.groupBy(rows, ({ resourcetype }) => resourcetype)];
  const found = await Promise.all(
    byType.map(([type, own]) =>
      readOwners(context, type, unique(own.map(({ resourceid }) => resourceid))),
    ),
  );
  const owners = new Map(found.flat());
  return rows.map(
    ({ auditid, recordsetid, clock, username, action, resourcetype, resourceid, resourcename }) => {
      const [resource = "", object] = RESOURCES[resourcetype] ?? [];
      return {
        auditid,
        recordsetid,
        clock: Number(clock),
        user: username,
        action: ACTIONS[action] ?? action,
        resource,
        resourceid,
        name: resourcename,
        owners:
          object === undefined ? undefined : (owners.get(`${resourcetype} ${resourceid}`) ?? []),
      };
    },
  );
}

/** What each of some updates changed, by audit id, with everything that might be secret left out. */
export async function readFieldChanges(
  context: Context,
  records: AuditRecord[],
): Promise<Map<string, FieldChange[]>> {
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
  const macros =
    hostmacroids.length > 0
      ? await zabbix.get("usermacro", {
          output: ["hostmacroid", "macro"],
          hostmacroids,
          filter: { type: TEXT_MACRO },
        })
      : [];
  const names = new Map(macros.map(({ hostmacroid, macro }) => [hostmacroid, macro]));
  return new Map(
    rows.map(({ auditid, resourcename, details }) => [
      auditid,
      fieldChanges(details, (id) => (id === undefined ? resourcename : names.get(id))),
    ]),
  );
}
