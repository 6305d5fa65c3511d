// A raw write that a named operation also makes gets that operation's plan.
import { isRecord, unique } from "../../core/collections.ts";
import { invalid } from "../../core/errors.ts";
import type { ApiCall, Draft } from "../../domain/change.ts";
import { UPDATE_BITS } from "../../domain/codes.ts";
import { askedPolicy } from "../../domain/lost-resources.ts";
import { writablePeriod } from "../../domain/maintenance-window.ts";
import type { TimePeriod } from "../../domain/schedules.ts";
import { LAST_TIME } from "../../domain/time.ts";
import {
  assessCall,
  denied,
  type Fields,
  objectOf,
  refuseMask,
  rowsOf,
  writeRule,
} from "../../gate/methods.ts";
import { draftCall } from "../../gate/preview/draft.ts";
import { holdsOneId, idsIn, referenceOf, selectOf } from "../../gate/preview/objects.ts";
import type { Context } from "../../zabbix/context.ts";
import { planLostResources } from "../discovery/policy-plan.ts";
import { planDeletion } from "../maintenance/plans.ts";
import { planMediaTypes } from "../mediatypes/switch.ts";
import { STEPS } from "../problems/model/steps.ts";
import { planProblemUpdate } from "../problems/update.ts";
import { decoded } from "./options.ts";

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

const ALL_ACTIONS = 511;
const RANKING_ACTIONS = UPDATE_BITS.cause | UPDATE_BITS.symptom;

function planAcknowledge(context: Context, [row, ...others]: Fields[]): Promise<Draft> {
  if (!row || others.length > 0) throw invalid("event.acknowledge takes one object");
  const action = whole(row, "action", ALL_ACTIONS);
  const steps = STEPS.filter((step) => action & UPDATE_BITS[step]);
  if (action & RANKING_ACTIONS)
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
    suppressUntil: steps.includes("suppress") ? whole(row, "suppress_until", LAST_TIME) : undefined,
  });
}

const NESTED_TOO = /^(eventids|details|interface)$/;

/** An unused field is left out, and a list takes the form that a write needs, not that of `get`. */
function writableRow(object: string, row: Fields): Fields {
  const fields = Object.entries(row).flatMap(([field, given]) => {
    const reference = referenceOf(object, field);
    const isList = reference && !holdsOneId(field);
    const isNested = isList || selectOf(object, field) || NESTED_TOO.test(field);
    if (given === null || (isNested && given === "")) return [];
    const value = isNested ? decoded(field, given) : given;
    if (!reference || /ids?(_|$)/.test(field)) return [[field, value]];
    return [[field, idsIn(field, value, reference.key).map((id) => ({ [reference.key]: id }))]];
  });
  return Object.fromEntries(fields);
}

/** Zabbix 7.2 dropped the plain id lists, and none takes back the periods that `get` returns. */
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

const statusOf = (row: Fields): string => String(whole(row, "status", 1));

function preview(context: Context, method: string, given: unknown[]): Promise<Draft> {
  const { key } = writeRule(method, { raw: true });
  const rows = given.filter(isRecord);
  switch (method) {
    case "maintenance.delete":
      return planDeletion(context, unique(given.map(String)));
    case "event.acknowledge":
      return planAcknowledge(context, rows);
    case "mediatype.update":
      return planMediaTypes(context, byId(rows, key, statusOf));
    case "discoveryrule.update":
      return planLostResources(context, byId(rows, key, askedPolicy));
    default:
      return draftCall(context, { method, params: given });
  }
}

export async function planRaw({ method, params }: ApiCall, context: Context): Promise<Draft> {
  const object = objectOf(method);
  const writable = (row: Fields): Fields =>
    object === "maintenance" ? writableWindow(row) : writableRow(object, row);
  const given = rowsOf(params).map((row) => (isRecord(row) ? writable(row) : row));
  assessCall({ method, params: given }, { raw: true });
  refuseMask({ method, params: given });
  return preview(context, method, given);
}
