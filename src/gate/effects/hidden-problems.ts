// The open problems that a change puts out of sight.
import { firstOf, indexBy, isRecord, plural, uniqueBy } from "../../core/collections.ts";
import type { ApiCall } from "../../domain/change.ts";
import { DISABLED } from "../../domain/codes.ts";
import { severityName } from "../../domain/severity.ts";
import type { Reader } from "../../zabbix/client/reader.ts";
import type { Context } from "../../zabbix/context.ts";
import { listOnce } from "../../zabbix/once.ts";
import { type Fields, objectOf, rowsOf, verbOf } from "../methods.ts";
import { copiesOf } from "../preview/copies.ts";
import { readObjects } from "../preview/objects.ts";
import { idsUnder, reachOf, subjectIds } from "./reach.ts";

const FIRING = "1";
const MANY_PROBLEMS = "1";
const PROBLEM_FIELDS = ["eventid", "objectid", "name", "severity"];
const MOST_NAMED = 3;
const MOST_LISTED = 10;

export interface Problem {
  eventid: string;
  name: string;
  severity: string;
  host: string;
}

type Scope = Partial<Record<"hostids" | "groupids" | "triggerids" | "itemids", string[]>>;
type Stored = Omit<Problem, "host"> & { objectid: string };

interface Firing {
  triggerid: string;
  type: string;
  hosts: { name: string }[];
  lastEvent?: Stored;
}

const readProblems = (zabbix: Reader, query: object): Promise<Stored[]> =>
  listOnce(zabbix, "problem", { output: PROBLEM_FIELDS, ...query });

const readFiring = (zabbix: Reader, query: object): Promise<Firing[]> =>
  listOnce(zabbix, "trigger", {
    output: ["triggerid", "type"],
    selectHosts: ["name"],
    monitored: true,
    filter: { value: FIRING },
    ...query,
  });

/** Problems cannot be selected by item, but most triggers have only one: their last event. */
async function readByItem(zabbix: Reader, itemids: string[]): Promise<[Firing[], Stored[]]> {
  const triggers = await readFiring(zabbix, { itemids, selectLastEvent: "extend" });
  if (triggers.some(({ type }) => type === MANY_PROBLEMS)) {
    return [triggers, await readProblems(zabbix, { objectids: idsUnder(triggers, "triggerid") })];
  }
  return [triggers, triggers.flatMap(({ lastEvent }) => lastEvent ?? [])];
}

/** The problems that are in sight now. `narrowing` is for `problem.get`. */
export async function problemsWhere(zabbix: Reader, scope: Scope, narrowing = {}) {
  const { itemids, triggerids: objectids, ...onHosts } = scope;
  const [triggers, problems] = await (itemids
    ? readByItem(zabbix, itemids)
    : Promise.all([
        readFiring(zabbix, scope),
        readProblems(zabbix, { ...onHosts, objectids, ...narrowing }),
      ]));
  const byId = indexBy(triggers, "triggerid");
  return problems.flatMap(({ objectid, eventid, name, severity }): Problem[] => {
    const host = byId.get(objectid)?.hosts[0]?.name;
    return host === undefined ? [] : [{ eventid, name, severity, host }];
  });
}

/** The ids of the objects that a call deletes or disables. */
function silencedIds(call: ApiCall, key: string): string[] {
  if (verbOf(call.method) === "delete") return subjectIds(call);
  if (verbOf(call.method) !== "update") return [];
  const rows = rowsOf(call.params).filter(isRecord);
  return idsUnder(
    rows.filter(({ status }) => String(status) === DISABLED),
    key,
  );
}

/** Zabbix hides a trigger's problems while one that it depends on is firing. */
async function hiddenByDependencies(zabbix: Reader, { method, params }: ApiCall) {
  const rows = rowsOf(params).filter(isRecord);
  const parentsOf = (row: Fields): string[] => idsUnder(row.dependencies, "triggerid");
  const parents = rows.flatMap(parentsOf);
  if (method !== "trigger.update" || parents.length === 0) return [];
  const firing = idsUnder(await readFiring(zabbix, { triggerids: parents }), "triggerid");
  const covered = rows.filter((row) => parentsOf(row).some((id) => firing.includes(id)));
  if (covered.length === 0) return [];
  return problemsWhere(zabbix, { triggerids: idsUnder(covered, "triggerid") });
}

export async function problemsHiddenBy(zabbix: Reader, call: ApiCall): Promise<Problem[]> {
  const found = [hiddenBySwitchingOff(zabbix, call), hiddenByDependencies(zabbix, call)];
  return (await Promise.all(found)).flat();
}

/** For a host, item or trigger that is disabled or deleted, on a template too. */
async function hiddenBySwitchingOff(zabbix: Reader, call: ApiCall): Promise<Problem[]> {
  const object = objectOf(call.method);
  if (!["host", "item", "trigger"].includes(object)) return [];
  const key = `${object}id`;
  const ids = silencedIds(call, key);
  if (ids.length === 0) return [];
  const [own, { templates }] = await Promise.all([
    problemsWhere(zabbix, { [`${key}s`]: ids }),
    reachOf(zabbix, call),
  ]);
  if (templates.length === 0) return own;
  const originals = await readObjects(zabbix, object, key, subjectIds(call));
  const silenced = originals.filter((row) => ids.includes(String(row[key])));
  const copies = (await copiesOf(zabbix, object, key, silenced)).flat();
  return [...own, ...(await problemsWhere(zabbix, { [`${key}s`]: idsUnder(copies, key) }))];
}

/** They only inform the plan, so a token that may not read them can still make it. */
export const unlessUnreadable = async (context: Context, reading: Promise<Problem[]>) =>
  (await context.optional("the open problems that this hides", reading)) ?? [];

/** What a plan says of them, the worst first. */
export function describeHidden(found: Problem[]) {
  if (found.length === 0) return undefined;
  const lines = uniqueBy(found, "eventid")
    .sort((a, b) => Number(b.severity) - Number(a.severity))
    .map(({ name, host, severity }) => `${name} on ${host} (${severityName(severity)})`);
  const { length } = lines;
  return {
    impact: { hidden_problem_count: length, hidden_problems: lines.slice(0, MOST_LISTED) },
    note: `This hides ${plural(length, "open problem")}: ${firstOf(lines.slice(0, MOST_NAMED), length)}.`,
  };
}
