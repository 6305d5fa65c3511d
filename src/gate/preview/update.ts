// The plan for an update: each field before and after, and the update that reverses it.
import { abridge, isRecord, some, unique, words } from "../../core/collections.ts";
import { invalid } from "../../core/errors.ts";
import {
  type ApiCall,
  type Draft,
  type FieldChange,
  NOTHING_TO_UNDO,
  type Undo,
} from "../../domain/change.ts";
import { NO_DATA_COLLECTION } from "../../domain/codes.ts";
import type { Reader } from "../../zabbix/client/reader.ts";
import { idsUnder, reachOf } from "../effects/reach.ts";
import { denied, type Fields, ORDINARY_ITEM_TYPES, objectOf, rowsOf } from "../methods.ts";
import { copiesOf, restoringCopies } from "./copies.ts";
import { earlierState } from "./earlier.ts";
import { adoptingHosts, LEFT_BY_UNLINKING, LOST_BY_RELINKING } from "./links.ts";
import { nameOf, watchOf } from "./objects.ts";
import { inServerDialect, withProxyFields } from "./proxies.ts";
import { findSubjects, onOwners, type Subjects, summaryOf } from "./subjects.ts";
import { changesOf, Namer } from "./words.ts";

/** All that may change on an item whose type runs code. */
const LABELS = words("itemid name description tags status units valuemapid delay history trends");
const IDENTIFYING = ["macro", "hostmacroid", "tag", "interfaceid", "item"];

function checkExistingItem(old: Fields, row: Fields): void {
  const steering = Object.keys(row).find((field) => !LABELS.includes(field));
  if (!steering || ORDINARY_ITEM_TYPES.includes(String(old.type))) return;
  throw denied(
    `changing '${steering}' of item ${old.itemid}`,
    "its type runs or carries code",
    `on such an item, the fields allowed are: ${LABELS.join(", ")}`,
  );
}

/** Zabbix replaces a renamed host's visible name unless it is sent too. */
function keepingName(object: string, old: Fields, row: Fields): Fields {
  if (!/^(host|template)$/.test(object) || !("host" in row)) return row;
  return { name: old.name === old.host ? row.host : old.name, ...row };
}

/** A window that stops data collection loses its tags, and so covers every problem. */
function withSideEffects(old: Fields, row: Fields): Fields {
  const stopsData = String(row.maintenance_type) === NO_DATA_COLLECTION;
  return stopsData && rowsOf(old.tags).length > 0 ? { ...row, tags: [] } : row;
}

function labelsOf(entry: unknown): string[] {
  const named = isRecord(entry) ? IDENTIFYING.flatMap((name) => entry[name] ?? []) : [entry];
  return named.length > 0 ? named.map(String) : [JSON.stringify(entry)];
}

function removals({ target, field, before, after }: FieldChange): string[] {
  if (!Array.isArray(before) || !Array.isArray(after)) return [];
  const kept = new Set(after.flatMap(labelsOf));
  const lost = before.map(labelsOf).filter((labels) => !labels.some((label) => kept.has(label)));
  if (lost.length === 0) return [];
  const names = abridge(
    lost.flatMap((labels) => labels.slice(0, 1)),
    10,
  );
  const list = target ? `list of ${target}` : "list";
  return [`'${field}' replaces the whole ${list}, so this removes: ${names}.`];
}

/** The templates that an update links. */
function newLinks(old: Fields, row: Fields): string[] {
  const linked = idsUnder(old.parentTemplates, "templateid");
  return idsUnder(row.templates, "templateid").filter((id) => !linked.includes(id));
}

interface Surroundings {
  /** The hosts' copies of what is changed on a template, by level of nesting. */
  copies: Fields[][];
  /** The hosts whose own items a new link takes over. */
  adopting: Set<string>;
}

/** What an undo cannot bring back. */
function leftBy(old: Fields, row: Fields, clearsLinks: boolean): string[] {
  const kept = idsUnder(row.templates ?? old.parentTemplates, "templateid");
  const unlinks = idsUnder(old.parentTemplates, "templateid").some((id) => !kept.includes(id));
  return [
    newLinks(old, row).length > 0 && !clearsLinks && LEFT_BY_UNLINKING,
    unlinks && LOST_BY_RELINKING,
    ("history" in row || "trends" in row) && "history that is discarded meanwhile",
  ].filter((left) => left !== false);
}

function reverseOf({ object, key }: Subjects, old: Fields, row: Fields, adopting: Set<string>) {
  if (row.templates_clear) return { impossible: "Zabbix keeps nothing of what is cleared" };
  const earlier = earlierState(object, old, row);
  if ("impossible" in earlier) return earlier;
  const links = newLinks(old, row).map((templateid) => ({ templateid }));
  // A template's heirs may have items of their own too, and are not examined.
  const clearsLinks = links.length > 0 && object === "host" && !adopting.has(String(old[key]));
  return {
    row: { [key]: old[key], ...earlier.fields, ...(clearsLinks && { templates_clear: links }) },
    isIdle: earlier.isSame,
    left: leftBy(old, row, clearsLinks),
  };
}

function undoOf(
  method: string,
  subjects: Subjects,
  updates: Map<Fields, Fields>,
  { copies, adopting }: Surroundings,
): Undo {
  const { object, key, ids } = subjects;
  const all = [...updates].map(([old, row]) => reverseOf(subjects, old, row, adopting));
  const impossible = all.find((reverse) => "impossible" in reverse);
  if (impossible) return impossible as Undo;
  const reverses = all.filter((reverse) => "row" in reverse);
  const ofCopies = restoringCopies({ object, key }, updates, copies);
  const levels = ofCopies?.levels ?? [];
  if (reverses.every(({ isIdle }) => isIdle) && levels.length === 0) return NOTHING_TO_UNDO;
  return {
    calls: [reverses.map(({ row }) => row), ...levels].map((params) => ({ method, params })),
    watch: [watchOf(object, key, ids), ...(ofCopies ? [ofCopies.watch] : [])],
    leaves: some(unique(reverses.flatMap(({ left }) => left ?? [])))?.join("; "),
  };
}

function byId(rows: Fields[], key: string, method: string): Map<string, Fields> {
  const asked = new Map(rows.map(({ [key]: id, ...row }) => [String(id), row]));
  if (asked.size < rows.length) {
    throw invalid(`the same '${key}' is given twice`, "merge those objects into one");
  }
  if (asked.values().some((row) => Object.keys(row).length === 0)) {
    throw invalid(`${method} needs a field to change, beside '${key}'`);
  }
  return asked;
}

export async function draftUpdate(zabbix: Reader, method: string, key: string, given: Fields[]) {
  const object = objectOf(method);
  const rows = object === "host" ? given.map(withProxyFields) : given;
  const asked = byId(rows, key, method);
  const call: ApiCall = { method, params: rows };
  const namer = new Namer(zabbix, object);
  const fields = unique([...asked.values()].flatMap(Object.keys));
  const linked = rows.flatMap((row) => idsUnder(row.templates, "templateid"));
  const [subjects, reach, adopting] = await Promise.all([
    findSubjects(zabbix, call),
    reachOf(zabbix, call),
    adoptingHosts(zabbix, [...asked.keys()], object === "host" ? linked : []),
    namer.learn(rows, fields),
  ]);
  const olds = subjects.rows;
  const [copies] = await Promise.all([
    copiesOf(zabbix, object, key, reach.templates.length > 0 ? olds : []),
    namer.learn(olds, fields),
  ]);

  const updates = new Map(
    olds.map((old) => [old, keepingName(object, old, asked.get(String(old[key])) ?? {})]),
  );
  if (object.startsWith("item")) for (const [old, row] of updates) checkExistingItem(old, row);
  const changes = [...updates].flatMap(([old, row]) => {
    const target = olds.length > 1 ? nameOf(object, old) + onOwners(object, [old]) : undefined;
    return changesOf(namer, old, withSideEffects(old, row), target);
  });
  const params = [...updates].map(([old, row]) => ({ [key]: old[key], ...row }));
  const draft: Draft = {
    summary: summaryOf("Update", object, subjects.targets, olds),
    targets: subjects.targets,
    changes,
    notes: changes.flatMap(removals),
    calls: [{ method, params }],
    preconditions: subjects.preconditions,
    undo: undoOf(method, subjects, updates, { copies, adopting }),
  };
  return object === "host" ? inServerDialect(zabbix, draft) : draft;
}
