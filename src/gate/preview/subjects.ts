// The existing objects that a call changes, and how a plan names them.
import { abridge, plural, unique } from "../../core/collections.ts";
import { type ApiCall, type Precondition, pin, type Target } from "../../domain/change.ts";
import type { Reader } from "../../zabbix/client/reader.ts";
import { foreseeRights, requireAll, requireWritable } from "../../zabbix/probes.ts";
import { subjectIds } from "../effects/reach.ts";
import { type Fields, keyOf, objectOf } from "../methods.ts";
import { nameOf, objectProbe, ownersOf, readObjects } from "./objects.ts";

export interface Subjects {
  object: string;
  key: string;
  ids: string[];
  rows: Fields[];
  targets: Target[];
  preconditions: Precondition[];
}

export async function findSubjects(zabbix: Reader, call: ApiCall): Promise<Subjects> {
  const object = objectOf(call.method);
  const key = keyOf(call.method);
  const ids = unique(subjectIds(call));
  const isGlobal = key === "globalmacroid";
  if (!isGlobal) foreseeRights(zabbix, object, key, ids);
  const rows = requireAll(object, key, ids, await readObjects(zabbix, object, key, ids));
  const byId = new Map(rows.map((row) => [String(row[key]), row]));
  const targets = ids.map((id) => ({ kind: object, id, name: nameOf(object, byId.get(id) ?? {}) }));
  if (!isGlobal) await requireWritable(zabbix, object, key, targets);
  const preconditions = [pin(objectProbe(object, key, ids), rows)];
  return { object, key, ids, rows, targets, preconditions };
}

export function onOwners(object: string, rows: Fields[]): string {
  const owners = unique(rows.flatMap((row) => ownersOf(object, row)));
  return owners.length > 0 ? ` on ${abridge(owners)}` : "";
}

export function summaryOf(verb: string, object: string, targets: Target[], rows: Fields[] = []) {
  const kind = targets.length > 1 ? `${plural(targets.length, object)}:` : object;
  return `${verb} ${kind} ${abridge(targets.map(({ name }) => name))}${onOwners(object, rows)}`;
}
