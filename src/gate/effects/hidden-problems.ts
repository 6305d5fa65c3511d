// The open problems that a change puts out of sight.
import { firstOf, indexBy, plural, uniqueBy } from "../../core/collections.ts";
import type { ApiCall } from "../../domain/change.ts";
import { DISABLED, ENABLED, FIRING } from "../../domain/codes.ts";
import { severityName } from "../../domain/severity.ts";
import type { Reader } from "../../zabbix/client/reader.ts";
import type { Context } from "../../zabbix/context.ts";
import { listOnce } from "../../zabbix/once.ts";
import { type Fields, objectOf, recordsOf, verbOf } from "../methods.ts";
import { copiesOf } from "../preview/copies.ts";
import { readObjects } from "../preview/objects.ts";
import { idsUnder, reachOf, subjectIds } from "./reach.ts";

const MANY_PROBLEMS = "1";
const PROBLEM_FIELDS = ["eventid", "objectid", "name", "severity"];
const MOST_NAMED = 3;
const MOST_LISTED = 10;
const FEW_HOSTS = 10;

export interface Problem {
  eventid: string;
  name: string;
  severity: string;
  host: string;
  triggerid: string;
  /** Those that its trigger uses. */
  itemids: string[];
}

type Scope = Partial<Record<"hostids" | "groupids" | "triggerids" | "itemids", string[]>>;
type Stored = Record<"eventid" | "objectid" | "name" | "severity", string>;

interface Firing {
  triggerid: string;
  type: string;
  hosts: { name: string; status: string }[];
  items: { itemid: string; status: string }[];
  lastEvent?: Stored;
}

const readProblems = (zabbix: Reader, query: object, lane?: string): Promise<Stored[]> =>
  listOnce(zabbix, "problem", { output: PROBLEM_FIELDS, ...query }, { lane });

/** Zabbix's own `monitored` takes its database longer to plan than all the rest takes to run. */
async function readFiring(zabbix: Reader, query: object): Promise<Firing[]> {
  const triggers = await listOnce<Firing>(zabbix, "trigger", {
    output: ["triggerid", "type"],
    selectHosts: ["name", "status"],
    selectItems: ["itemid", "status"],
    filter: { value: FIRING, status: ENABLED },
    ...query,
  });
  return triggers.filter(({ hosts, items }) =>
    [...hosts, ...items].every(({ status }) => status === ENABLED),
  );
}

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
  // On many hosts, each of the two reads takes longer than a request of its own costs.
  const isWide = scope.groupids !== undefined || (scope.hostids?.length ?? 0) > FEW_HOSTS;
  const [triggers, problems] = await (itemids
    ? readByItem(zabbix, itemids)
    : Promise.all([
        readFiring(zabbix, scope),
        readProblems(
          zabbix,
          { ...onHosts, objectids, ...narrowing },
          isWide ? "problems" : undefined,
        ),
      ]));
  const byId = indexBy(triggers, "triggerid");
  return problems.flatMap(({ objectid, eventid, name, severity }): Problem[] => {
    const trigger = byId.get(objectid);
    const host = trigger?.hosts[0]?.name;
    if (host === undefined) return [];
    const itemids = idsUnder(trigger?.items, "itemid");
    return [{ eventid, name, severity, host, triggerid: objectid, itemids }];
  });
}

/** As `problemsWhere`, where there are likely to be none. The costlier triggers are then not read. */
export async function rareProblemsWhere(zabbix: Reader, scope: Scope, narrowing: object) {
  const [any] = await readProblems(zabbix, { ...scope, ...narrowing, limit: 1 });
  return any ? problemsWhere(zabbix, scope, narrowing) : [];
}

const surveyed = new WeakMap<Reader, string[]>();

/** For a planner that will switch off items or triggers of these hosts, and has yet to find them. */
export function surveyProblems(zabbix: Reader, hostids: string[]): void {
  if (hostids.length > FEW_HOSTS) return;
  surveyed.set(zabbix, hostids);
  problemsWhere(zabbix, { hostids }).catch(() => {});
}

/** The problems of some hosts, items or triggers, all of which are among `call`'s subjects. */
async function problemsOf(zabbix: Reader, call: ApiCall, ids: string[]): Promise<Problem[]> {
  const object = objectOf(call.method);
  const hostids = object === "host" ? undefined : surveyed.get(zabbix);
  const reach = hostids && (await reachOf(zabbix, call));
  if (!reach?.hostids.every((hostid) => hostids?.includes(hostid))) {
    return problemsWhere(zabbix, { [`${object}ids`]: ids.toSorted() });
  }
  const wanted = new Set(ids);
  return (await problemsWhere(zabbix, { hostids })).filter(({ triggerid, itemids }) =>
    (object === "item" ? itemids : [triggerid]).some((id) => wanted.has(id)),
  );
}

/** The ids of the objects that a call deletes or disables. */
function silencedIds(call: ApiCall, key: string): string[] {
  if (verbOf(call.method) === "delete") return subjectIds(call);
  if (verbOf(call.method) !== "update") return [];
  const rows = recordsOf(call.params);
  return idsUnder(
    rows.filter(({ status }) => String(status) === DISABLED),
    key,
  );
}

/** Zabbix hides a trigger's problems while one that it depends on is firing. */
async function hiddenByDependencies(zabbix: Reader, { method, params }: ApiCall) {
  const rows = recordsOf(params);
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
    problemsOf(zabbix, call, ids),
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
