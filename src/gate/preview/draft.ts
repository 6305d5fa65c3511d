import { abridge, isRecord, plural, unique } from "../../core/collections.ts";
import { invalid } from "../../core/errors.ts";
import {
  type ApiCall,
  type Draft,
  type FieldChange,
  isSame,
  type Probe,
  pick,
  pin,
  reversed,
  type Target,
  type Undo,
} from "../../domain/change.ts";
import { writablePeriod } from "../../domain/maintenance-window.ts";
import { maskDeep } from "../../domain/masking.ts";
import type { TimePeriod } from "../../domain/periods.ts";
import { MASK } from "../../domain/secrets.ts";
import type { Reader } from "../../zabbix/client/reader.ts";
import type { Context } from "../../zabbix/context.ts";
import { readProbe, requireAll } from "../../zabbix/probes.ts";
import {
  denied,
  type Fields,
  ORDINARY_ITEM_TYPES,
  objectOf,
  rowsOf,
  writeRule,
} from "../methods.ts";
import { idsIn, nameOf, namesOf, objectProbe, ownersOf, referenceOf, selectOf } from "./objects.ts";

/** Changing one of these also changes or drops something else, which sending the old value would not bring back. */
const IRREVERSIBLE =
  /^(templates.*|macros|interfaces?|inventory.*|details|preprocessing|gitems|.*expression|.*_mode|monitored_by|proxy.*|automatic|(value_|maintenance_)?type|history|trends)$/;
/** All that may change on an item whose type runs code. */
const LABELS = [
  "itemid",
  "name",
  "description",
  "tags",
  "status",
  "units",
  "valuemapid",
  "delay",
  "history",
  "trends",
];
/** Zabbix adds these to the entries of a list, and does not take them back. */
const READ_ONLY = /^(hostid|gitemid|graphid|automatic)$/;
const IDENTIFYING = ["macro", "hostmacroid", "tag", "interfaceid"];

const asText = (value: unknown): unknown =>
  JSON.parse(JSON.stringify(value, (_, part) => (typeof part === "number" ? String(part) : part)));

/** A field's current value, in the form that a write takes. */
function currentValue(object: string, row: Fields, field: string): unknown {
  const value = row[selectOf(object, field)?.[1] ?? field];
  if (!Array.isArray(value) || referenceOf(object, field)) return value;
  if (field === "timeperiods") return value.map((period: TimePeriod) => writablePeriod(period));
  return value.map((entry) =>
    Object.fromEntries(Object.entries(entry).filter(([name]) => !READ_ONLY.test(name))),
  );
}

/** Ids become names, and secrets are masked. `macro` is the name by which a macro's value is judged. */
async function shown(
  zabbix: Reader,
  object: string,
  macro: unknown,
  field: string,
  value: unknown,
): Promise<unknown> {
  if (value === undefined) return null;
  const reference = referenceOf(object, field);
  if (reference) return namesOf(zabbix, reference, idsIn(field, value, reference.key));
  return maskDeep<Fields>({ macro, [field]: asText(value) }, object)[field];
}

/** A hidden value is always shown as new: whether it equals the old one would itself be a leak. */
const markedNew = (value: unknown): unknown =>
  JSON.parse(JSON.stringify(value).replaceAll(MASK, `${MASK} (new)`));

function changesOf(
  zabbix: Reader,
  object: string,
  old: Fields,
  row: Fields,
  target?: string,
): Promise<FieldChange[]> {
  // A renamed macro stays hidden if either of its names suggests a secret.
  const macro = [old.macro, row.macro].join("");
  return Promise.all(
    Object.entries(row).map(async ([field, value]) => {
      const [before, after] = await Promise.all([
        shown(zabbix, object, old.macro, field, currentValue(object, old, field)),
        shown(zabbix, object, macro, field, value),
      ]);
      const replaced =
        isRecord(before) && isRecord(after) ? pick(before, Object.keys(after)) : before;
      return { target, field, before: replaced, after: markedNew(after) };
    }),
  );
}

const onOwners = (rows: Fields[]): string => {
  const owners = unique(rows.flatMap(ownersOf));
  return owners.length > 0 ? ` on ${abridge(owners)}` : "";
};

const summaryOf = (verb: string, object: string, targets: Target[]): string =>
  `${verb} ${targets.length > 1 ? `${plural(targets.length, object)}:` : object} ${abridge(targets.map(({ name }) => name))}`;

async function findObjects(zabbix: Reader, object: string, key: string, ids: string[]) {
  // Rows differ by release, so the one that is pinned must be read in the server's own dialect.
  await zabbix.server();
  const watch = objectProbe(object, key, ids);
  const rows = requireAll(object, key, ids, (await readProbe(zabbix, watch)) as Fields[]);
  const targets = rows.map(
    (row): Target => ({ kind: object, id: String(row[key]), name: nameOf(object, row) }),
  );
  return { watch, rows, targets, preconditions: [pin(watch, rows)] };
}

export async function planCreate(
  { zabbix }: Context,
  method: string,
  key: string,
  rows: Fields[],
): Promise<Draft> {
  const object = objectOf(method);
  const targets = rows.map((row): Target => ({ kind: object, name: nameOf(object, row) }));
  const changes = rows.map((row, index) =>
    changesOf(zabbix, object, {}, row, rows.length > 1 ? targets[index]?.name : undefined),
  );
  return {
    summary: summaryOf("Create", object, targets),
    targets,
    changes: (await Promise.all(changes)).flat(),
    calls: [{ method, params: rows }],
    preconditions: [],
    undo: { deletesCreated: method.replace("create", "delete"), watch: [objectProbe(object, key)] },
  };
}

function checkExistingItem(method: string, old: Fields, row: Fields): void {
  const steering = Object.keys(row).find((field) => !LABELS.includes(field));
  if (method.startsWith("item") && steering && !ORDINARY_ITEM_TYPES.includes(String(old.type)))
    throw denied(
      `changing '${steering}' of item ${old.itemid}`,
      "its type runs or carries code",
      `on such an item, the fields allowed are: ${LABELS.join(", ")}`,
    );
}

/** Zabbix replaces a renamed host's visible name unless it is sent too. */
const keepingName = (object: string, old: Fields, row: Fields): Fields =>
  object === "host" && "host" in row
    ? { name: old.name === old.host ? row.host : old.name, ...row }
    : row;

/** A window that stops data collection loses its tags, and so covers every problem. */
const dropsTags = (old: Fields, row: Fields): boolean =>
  String(row.maintenance_type) === "1" && rowsOf(old.tags).length > 0;

function removals({ target, field, before, after }: FieldChange): string[] {
  if (!Array.isArray(before) || !Array.isArray(after)) return [];
  const labels = (entry: unknown): string[] => {
    const named = isRecord(entry) ? IDENTIFYING.flatMap((name) => entry[name] ?? []) : [entry];
    return named.length > 0 ? named.map(String) : [JSON.stringify(entry)];
  };
  const kept = new Set(after.flatMap(labels));
  const lost = before
    .map(labels)
    .flatMap((own) => (own.some((label) => kept.has(label)) ? [] : own.slice(0, 1)));
  return lost.length > 0
    ? [
        `'${field}' replaces the whole list${target ? ` of ${target}` : ""}, so this removes: ${abridge(lost, 10)}.`,
      ]
    : [];
}

export async function planUpdate(
  { zabbix }: Context,
  method: string,
  key: string,
  updates: Map<string, Fields>,
): Promise<Draft> {
  const object = objectOf(method);
  if ([...updates.values()].some((row) => Object.keys(row).length < 2))
    throw invalid(`${method} needs a field to change, beside '${key}'`);
  const { watch, rows, targets, preconditions } = await findObjects(zabbix, object, key, [
    ...updates.keys(),
  ]);
  const parts = await Promise.all(
    rows.map(async (old) => {
      const { [key]: id, ...asked } = updates.get(String(old[key])) as Fields;
      const row = keepingName(object, old, asked);
      checkExistingItem(method, old, row);
      const earlier = Object.fromEntries(
        Object.keys(row).map((field) => [field, currentValue(object, old, field)]),
      );
      const isKept = (field: string): boolean =>
        earlier[field] !== undefined &&
        isSame(earlier[field], maskDeep<Fields>({ macro: old.macro, ...earlier }, object)[field]);
      const lasting = Object.keys(row).find((field) => IRREVERSIBLE.test(field) || !isKept(field));
      const changes = await changesOf(
        zabbix,
        object,
        old,
        dropsTags(old, row) ? { ...row, tags: [] } : row,
        rows.length > 1 ? nameOf(object, old) + onOwners([old]) : undefined,
      );
      return {
        changes,
        lasting,
        update: { [key]: id, ...row },
        restore: { [key]: id, ...earlier },
      };
    }),
  );
  const changes = parts.flatMap((part) => part.changes);
  const lasting = parts.find((part) => part.lasting)?.lasting;
  return {
    summary: summaryOf("Update", object, targets) + onOwners(rows),
    targets,
    changes,
    notes: changes.flatMap(removals),
    calls: [{ method, params: parts.map(({ update }) => update) }],
    preconditions,
    undo: lasting
      ? { impossible: `the earlier '${lasting}' is secret, or cannot simply be sent back` }
      : { calls: [{ method, params: parts.map(({ restore }) => restore) }], watch: [watch] },
  };
}

export async function planDelete(
  { zabbix }: Context,
  method: string,
  key: string,
  ids: string[],
): Promise<Draft> {
  const object = objectOf(method);
  const { rows, targets, preconditions } = await findObjects(zabbix, object, key, ids);
  const [items, triggers] = await Promise.all([
    /^(host|template)$/.test(object)
      ? zabbix.count("item", { hostids: ids, webitems: true })
      : undefined,
    object === "item" ? zabbix.count("trigger", { itemids: ids }) : undefined,
  ]);
  return {
    summary: summaryOf("Delete", object, targets) + onOwners(rows),
    targets,
    changes: targets.map(({ name }) => ({ field: object, before: name, after: null })),
    impact: (items ?? triggers) === undefined ? undefined : { items, triggers },
    notes: [
      object.startsWith("item") &&
        "Its dependent items, and the triggers that use any of them, are deleted too.",
    ],
    calls: [{ method, params: ids }],
    preconditions,
    undo: { impossible: "Zabbix keeps nothing of what is deleted" },
  };
}

/** `massadd` and `massremove`: one field lists the objects to change, and the others what they gain or lose. */
export async function planBulk(
  { zabbix }: Context,
  method: string,
  key: string,
  row: Fields,
): Promise<Draft> {
  const object = objectOf(method);
  const adds = method.endsWith("add");
  const listing = adds ? key.replace(/id$/, "s") : `${key}s`;
  const { [listing]: subjects, ...others } = row;
  const ids = idsIn(listing, subjects, key);
  if (ids.length === 0 || Object.keys(others).length === 0)
    throw invalid(`${method} needs '${listing}', and something to ${adds ? "add" : "remove"}`);
  const lists = Object.fromEntries(
    Object.entries(others).map(([field, value]) => [field, rowsOf(value)]),
  );
  const [{ targets, preconditions }, gains] = await Promise.all([
    findObjects(zabbix, object, key, ids),
    changesOf(zabbix, object, {}, lists),
  ]);
  return {
    summary: summaryOf(adds ? "Add to" : "Remove from", object, targets),
    targets,
    changes: adds ? gains : reversed(gains),
    calls: [{ method, params: row }],
    preconditions,
    undo: { impossible: "what each object had before is not recorded" },
  };
}

/** Deletes what a create makes. A `watch` by name saves the round trip that one by id needs. */
export function undoOfCreate(method: string, watch?: Probe): Undo {
  const { key } = writeRule(method, { raw: false });
  return {
    deletesCreated: method.replace("create", "delete"),
    watch: [watch ?? objectProbe(objectOf(method), key)],
  };
}

/** The plan for one call of the method table. */
export function draftCall(context: Context, { method, params }: ApiCall): Promise<Draft> {
  const { key } = writeRule(method, { raw: false });
  const rows = rowsOf(params) as Fields[];
  if (method.includes(".delete")) return planDelete(context, method, key, rows.map(String));
  if (method.includes(".create")) return planCreate(context, method, key, rows);
  if (method.includes(".mass")) return planBulk(context, method, key, rows[0] as Fields);
  return planUpdate(context, method, key, new Map(rows.map((row) => [String(row[key]), row])));
}
