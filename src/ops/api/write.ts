// Raw writes that a named operation also makes get that operation's plan; the rest are previewed field by field.

import { isRecord, unique } from "../../core/collections.ts";
import { invalid } from "../../core/errors.ts";
import type { ApiCall, Draft } from "../../domain/change.ts";
import { writablePeriod } from "../../domain/maintenance-window.ts";
import type { TimePeriod } from "../../domain/periods.ts";
import {
  assessCall,
  denied,
  type Fields,
  isId,
  objectOf,
  rowsOf,
  writeRule,
} from "../../gate/methods.ts";
import { planBulk, planCreate, planDelete, planUpdate } from "../../gate/preview/draft.ts";
import { idsIn, referenceOf, selectOf } from "../../gate/preview/objects.ts";
import type { Context } from "../../zabbix/context.ts";
import { askedPolicy, planLostResources } from "../discovery/set-lost-resources.ts";
import { planDeletion } from "../maintenance/plans.ts";
import { planMediaTypes } from "../mediatypes/switch.ts";
import { planProblemUpdate, STEP_BITS, type Step } from "../problems/update.ts";
import { decoded } from "./options.ts";
import { withInheritors } from "./reach.ts";

function byId<Value>(
  rows: Fields[],
  key: string,
  read: (row: Fields) => Value,
): Map<string, Value> {
  const ids = idsIn(key, rows, key);
  if (unique(ids).length < ids.length)
    throw invalid(`the same '${key}' is given twice`, "merge those objects into one");
  return new Map(rows.map((row, index) => [ids[index] as string, read(row)]));
}

function whole(row: Fields, field: string, most: number): number {
  const value = row[field];
  if (typeof value !== "object" && /^\d+$/.test(String(value)) && Number(value) <= most)
    return Number(value);
  throw invalid(`'${field}' must be a whole number from 0 to ${most}`);
}

function planAcknowledge(context: Context, [row, ...others]: Fields[]): Promise<Draft> {
  if (!row || others.length > 0) throw invalid("event.acknowledge takes one object");
  const action = whole(row, "action", 511);
  const steps = (Object.keys(STEP_BITS) as Step[]).filter((step) => action & STEP_BITS[step]);
  if (action > 127)
    throw denied(
      "ranking a problem as cause or symptom",
      "no plan can show its effect",
      "use the web UI",
    );
  const eventids = unique(idsIn("eventids", row.eventids, "eventid"));
  if (steps.length === 0 || eventids.length === 0)
    throw invalid("event.acknowledge needs 'eventids' and an 'action'");
  if (row.message && !steps.includes("message"))
    throw invalid("Zabbix would drop this message", "add 4 to 'action'");
  return planProblemUpdate(context, {
    eventids,
    steps,
    message: typeof row.message === "string" ? row.message : undefined,
    severity: steps.includes("severity") ? whole(row, "severity", 5) : undefined,
    suppressUntil: steps.includes("suppress")
      ? whole(row, "suppress_until", 2 ** 31 - 1)
      : undefined,
  });
}

/** An unused field is left out, and a list takes the form that a write needs, which is not the one that `get` returns. */
function writableRow(object: string, row: Fields): Fields {
  const fields = Object.entries(row).flatMap(([field, given]) => {
    const reference = referenceOf(object, field);
    const isNested =
      reference || selectOf(object, field) || /^(eventids|details|interface)$/.test(field);
    if (given === null || (isNested && given === "")) return [];
    const value = isNested ? decoded(field, given) : given;
    if (!reference || /ids?(_|$)/.test(field)) return [[field, value]];
    return [[field, idsIn(field, value, reference.key).map((id) => ({ [reference.key]: id }))]];
  });
  return Object.fromEntries(fields);
}

/** Zabbix 7.2 dropped the plain id lists, and no release takes back the periods that `get` returns. */
function writableWindow({ hostids, groupids, ...row }: Fields): Fields {
  const lists = { hosts: row.hosts ?? hostids ?? null, groups: row.groups ?? groupids ?? null };
  const { timeperiods, ...window } = writableRow("maintenance", { ...row, ...lists });
  const period = (given: unknown): unknown =>
    isRecord(given) && "timeperiod_type" in given
      ? writablePeriod(given as unknown as TimePeriod)
      : given;
  return {
    ...window,
    ...(timeperiods !== undefined && { timeperiods: rowsOf(timeperiods).map(period) }),
  };
}

function preview(context: Context, method: string, rows: Fields[], ids: string[]): Promise<Draft> {
  const { key } = writeRule(method, { raw: true });
  if (method === "maintenance.delete") return planDeletion(context, ids);
  if (method.includes(".delete")) return planDelete(context, method, key, ids);
  if (method === "event.acknowledge") return planAcknowledge(context, rows);
  if (method === "mediatype.update")
    return planMediaTypes(
      context,
      byId(rows, key, (row) => String(whole(row, "status", 1))),
    );
  if (method === "discoveryrule.update")
    return planLostResources(context, byId(rows, key, askedPolicy));
  if (method.includes(".create")) return planCreate(context, method, key, rows);
  if (method.includes(".update"))
    return planUpdate(
      context,
      method,
      key,
      byId(rows, key, (row) => row),
    );
  if (rows.length > 1) throw invalid(`${method} takes one object`);
  return planBulk(context, method, key, rows[0] as Fields);
}

export async function planRaw({ method, params }: ApiCall, context: Context): Promise<Draft> {
  const object = objectOf(method);
  const given = rowsOf(params).map((row) =>
    !isRecord(row)
      ? row
      : object === "maintenance"
        ? writableWindow(row)
        : writableRow(object, row),
  );
  assessCall({ method, params: given }, { raw: true });
  const [rows, ids] = [given.filter(isRecord), unique(given.filter(isId).map(String))];
  return withInheritors(context.zabbix, method, rows, await preview(context, method, rows, ids));
}
