// Raw writes that a named operation also makes get that operation's plan; the rest are previewed field by field.

import { isRecord, unique } from "../../core/collections.ts";
import { invalid } from "../../core/errors.ts";
import type { ApiCall, Draft } from "../../domain/change.ts";
import { writablePeriod } from "../../domain/maintenance-window.ts";
import type { TimePeriod } from "../../domain/periods.ts";
import type { Context } from "../../zabbix/context.ts";
import { assessCall, denied, type Fields, rowsOf, writeRule } from "../../zabbix/methods.ts";
import { idsIn } from "../../zabbix/raw-objects.ts";
import { askedPolicy, planLostResources } from "./discovery-rules.ts";
import { planDeletion } from "./maintenance-edit.ts";
import { planMediaTypes } from "./media-types.ts";
import { planProblemUpdate, STEP_BITS, type Step } from "./problem-update.ts";
import { planBulk, planCreate, planDelete, planUpdate } from "./raw-preview.ts";

function byId<Value>(rows: Fields[], key: string, read: (row: Fields) => Value): Map<string, Value> {
  const ids = idsIn(key, rows, key);
  if (unique(ids).length < ids.length)
    throw invalid(`the same '${key}' is given twice`, "merge those objects into one");
  return new Map(rows.map((row, index) => [ids[index] as string, read(row)]));
}

function whole(row: Fields, field: string, most: number): number {
  const value = row[field];
  if (typeof value !== "object" && /^\d+$/.test(String(value)) && Number(value) <= most) return Number(value);
  throw invalid(`'${field}' must be a whole number from 0 to ${most}`);
}

function planAcknowledge(context: Context, [row, ...others]: Fields[]): Promise<Draft> {
  if (!row || others.length > 0) throw invalid("event.acknowledge takes one object");
  const action = whole(row, "action", 511);
  const steps = (Object.keys(STEP_BITS) as Step[]).filter((step) => action & STEP_BITS[step]);
  if (action > 127)
    throw denied("ranking a problem as cause or symptom", "no plan can show its effect", "use the web UI");
  const eventids = unique(idsIn("eventids", row.eventids, "eventid"));
  if (steps.length === 0 || eventids.length === 0) throw invalid("event.acknowledge needs 'eventids' and an 'action'");
  if (row.message && !steps.includes("message")) throw invalid("Zabbix would drop this message", "add 4 to 'action'");
  return planProblemUpdate(context, {
    eventids,
    steps,
    message: typeof row.message === "string" ? row.message : undefined,
    severity: steps.includes("severity") ? whole(row, "severity", 5) : undefined,
    suppressUntil: steps.includes("suppress") ? whole(row, "suppress_until", 2 ** 31 - 1) : undefined,
  });
}

/** Zabbix 7.2 dropped the plain id lists, and no release takes back the lists and periods that `get` returns. */
function writableWindow({
  hostids,
  groupids,
  hosts = hostids,
  groups = groupids,
  timeperiods,
  ...row
}: Fields): Fields {
  const objects = (field: string, ids: unknown, key: string): Fields[] =>
    idsIn(field, ids, key).map((id) => ({ [key]: id }));
  const period = (given: unknown): unknown =>
    isRecord(given) && "timeperiod_type" in given ? writablePeriod(given as unknown as TimePeriod) : given;
  return {
    ...row,
    ...(hosts !== undefined && { hosts: objects("hosts", hosts, "hostid") }),
    ...(groups !== undefined && { groups: objects("groups", groups, "groupid") }),
    ...(timeperiods !== undefined && { timeperiods: rowsOf(timeperiods).map(period) }),
  };
}

export async function planRaw(call: ApiCall, context: Context): Promise<Draft> {
  assessCall(call, { raw: true });
  const { method, params } = call;
  const { key } = writeRule(method, { raw: true });
  if (method.includes(".delete")) {
    const ids = unique(rowsOf(params).map(String));
    return method === "maintenance.delete" ? planDeletion(context, ids) : planDelete(context, method, key, ids);
  }
  const given = rowsOf(params) as Fields[];
  const rows = method.startsWith("maintenance.") ? given.map(writableWindow) : given;
  if (method === "event.acknowledge") return planAcknowledge(context, rows);
  if (method === "mediatype.update")
    return planMediaTypes(
      context,
      byId(rows, key, (row) => String(whole(row, "status", 1))),
    );
  if (method === "discoveryrule.update") return planLostResources(context, byId(rows, key, askedPolicy));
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
