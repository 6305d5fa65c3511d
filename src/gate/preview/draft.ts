// The plan for any call of the write table: names, earlier values, preconditions and undo.
import { abridge, plural, unique } from "../../core/collections.ts";
import { invalid } from "../../core/errors.ts";
import { type ApiCall, type Draft, type Probe, pick, type Undo } from "../../domain/change.ts";
import { TEXT_MACRO } from "../../domain/codes.ts";
import { maskDeep } from "../../domain/masking/fields.ts";
import type { Reader } from "../../zabbix/client/reader.ts";
import type { Context } from "../../zabbix/context.ts";
import { type Reach, reachOf } from "../effects/reach.ts";
import { type Fields, keyOf, objectOf, recordsOf, rowsOf, verbOf } from "../methods.ts";
import { draftBulk } from "./bulk.ts";
import { adoptingHost } from "./copies.ts";
import { UNRECORDED_PROXIES } from "./earlier.ts";
import { idsIn, nameOf, watchOf } from "./objects.ts";
import { inServerDialect, withProxyFields } from "./proxies.ts";
import { findSubjects, type Subjects, summaryOf } from "./subjects.ts";
import { draftUpdate } from "./update.ts";
import { changesOf, Namer } from "./words.ts";

/** What others may put into a new object, and deleting it would take from them. */
const CONTENTS: Record<string, [select: string, member: string, key: string]> = {
  hostgroup: ["selectHosts", "hosts", "hostid"],
  templategroup: ["selectTemplates", "templates", "templateid"],
};

function watchOfNew(object: string, key: string): Probe {
  const watch = watchOf(object, key);
  const contents = CONTENTS[object];
  if (!contents) return watch;
  const [select, member, memberKey] = contents;
  const query = { ...watch.query, [select]: [memberKey] };
  return { ...watch, query, fields: [...watch.fields, member] };
}

/** Deletes what a create makes. A `watch` by name saves the round trip that one by id needs. */
export function undoOfCreate(method: string, watch?: Probe): Undo {
  const key = keyOf(method);
  return {
    deletesCreated: method.replace("create", "delete"),
    watch: [watch ?? watchOfNew(objectOf(method), key)],
  };
}

async function undoOfNew(zabbix: Reader, method: string, rows: Fields[]): Promise<Undo> {
  if (method === "proxy.create" && rows.some(({ hosts }) => rowsOf(hosts).length > 0)) {
    return { impossible: UNRECORDED_PROXIES };
  }
  const host = await adoptingHost(zabbix, method, rows);
  if (host === undefined) return undoOfCreate(method);
  return { impossible: `it may take over the ${objectOf(method)} of that name on ${host}` };
}

async function draftCreate(zabbix: Reader, method: string, given: Fields[]): Promise<Draft> {
  const object = objectOf(method);
  const rows = object === "host" ? given.map(withProxyFields) : given;
  const namer = new Namer(zabbix, object);
  const [undo] = await Promise.all([undoOfNew(zabbix, method, rows), namer.learn(rows)]);
  const targets = rows.map((row) => ({ kind: object, name: nameOf(object, row) }));
  const draft: Draft = {
    summary: summaryOf("Create", object, targets),
    targets,
    changes: rows.flatMap((row) =>
      changesOf(namer, {}, row, rows.length > 1 ? nameOf(object, row) : undefined),
    ),
    calls: [{ method, params: rows }],
    preconditions: [],
    undo,
  };
  return object === "host" ? inServerDialect(zabbix, draft) : draft;
}

const MACRO_FIELDS = ["hostid", "macro", "value", "type", "description"];
const KNOWN_MACRO_FIELDS = [...MACRO_FIELDS, "hostmacroid", "automatic", "hosts", "templates"];

/** A host's macro is only its few fields, so one that is no secret can be made again. */
function undoOfDelete(method: string, { rows }: Subjects): Undo {
  const isRestorable = (row: Fields): boolean =>
    row.type === TEXT_MACRO &&
    row.automatic !== "1" &&
    maskDeep(row, "usermacro").value === row.value &&
    Object.keys(row).every((field) => KNOWN_MACRO_FIELDS.includes(field));
  if (method !== "usermacro.delete" || !rows.every(isRestorable)) {
    return { impossible: "Zabbix keeps nothing of what is deleted" };
  }
  const query = {
    output: ["hostid", "macro"],
    hostids: unique(rows.map(({ hostid }) => hostid)),
    filter: { macro: unique(rows.map(({ macro }) => macro)) },
  };
  return {
    calls: [{ method: "usermacro.create", params: rows.map((row) => pick(row, MACRO_FIELDS)) }],
    watch: [{ what: "the macro", object: "usermacro", query, fields: query.output }],
    leaves: "the macro's id, which will be a new one",
  };
}

async function draftDelete(zabbix: Reader, method: string, ids: string[]): Promise<Draft> {
  const object = objectOf(method);
  const call = { method, params: ids };
  const hasItems = object === "host" || object === "template";
  const [subjects, items, triggers] = await Promise.all([
    findSubjects(zabbix, call),
    hasItems ? zabbix.count("item", { hostids: ids, webitems: true }) : undefined,
    object === "item" ? zabbix.count("trigger", { itemids: ids }) : undefined,
  ]);
  const { targets, rows, preconditions } = subjects;
  return {
    summary: summaryOf("Delete", object, targets, rows),
    targets,
    changes: targets.map(({ name }) => ({ field: object, before: name, after: null })),
    impact: (items ?? triggers) === undefined ? undefined : { items, triggers },
    notes: [
      object.startsWith("item") &&
        "Its dependent items, and the triggers that use any of them, are deleted too.",
    ],
    calls: [call],
    preconditions,
    undo: undoOfDelete(method, subjects),
  };
}

function withInheritors(draft: Draft, { templates, hostids, hasUnseenHosts }: Reach): Draft {
  if (templates.length === 0) return draft;
  const others = hasUnseenHosts ? " that this token may read, and any others" : "";
  const hosts = plural(hostids.length, "linked host") + others;
  return {
    ...draft,
    impact: { ...draft.impact, inheriting_hosts: hostids.length },
    notes: [
      ...(draft.notes ?? []),
      `This changes template ${abridge(templates)}, and so ${hosts}.`,
    ],
  };
}

/** A member that is undefined is never sent. */
const defined = (row: Fields): Fields =>
  Object.fromEntries(Object.entries(row).filter(([, value]) => value !== undefined));

function draftByVerb(zabbix: Reader, { method, params }: ApiCall): Promise<Draft> {
  const key = keyOf(method);
  const verb = verbOf(method);
  if (verb === "delete") return draftDelete(zabbix, method, unique(idsIn(key, params, key)));
  const rows = recordsOf(params).map(defined);
  if (verb === "create") return draftCreate(zabbix, method, rows);
  if (verb === "update") {
    idsIn(key, rows, key);
    return draftUpdate(zabbix, method, key, rows);
  }
  if (rows.length > 1) throw invalid(`${method} takes one object`);
  return draftBulk(zabbix, method, key, rows[0] ?? {});
}

export async function draftCall({ zabbix }: Context, call: ApiCall): Promise<Draft> {
  const [draft, reach] = await Promise.all([draftByVerb(zabbix, call), reachOf(zabbix, call)]);
  return withInheritors(draft, reach);
}
