// The open problems that a change puts out of sight.
import { firstOf, indexBy, isRecord, plural, uniqueBy } from "../../core/collections.ts";
import type { ApiCall } from "../../domain/change.ts";
import { DISABLED } from "../../domain/codes.ts";
import { severityName } from "../../domain/severity.ts";
import type { Reader } from "../../zabbix/client/reader.ts";
import { listOnce } from "../../zabbix/once.ts";
import { objectOf, rowsOf, verbOf } from "../methods.ts";
import { copiesOf } from "../preview/copies.ts";
import { readObjects } from "../preview/objects.ts";
import { idsUnder, reachOf, subjectIds } from "./reach.ts";

const FIRING = "1";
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

/** The problems that are in sight now. `narrowing` is for `problem.get`. */
export async function problemsWhere(zabbix: Reader, scope: Scope, narrowing = {}) {
  const read = (where: object) =>
    listOnce<Stored>(zabbix, "problem", {
      output: ["eventid", "objectid", "name", "severity"],
      ...where,
      ...narrowing,
    });
  const { itemids, triggerids, ...onHosts } = scope;
  const [triggers, early] = await Promise.all([
    listOnce<{ triggerid: string; hosts: { name: string }[] }>(zabbix, "trigger", {
      output: ["triggerid"],
      selectHosts: ["name"],
      monitored: true,
      filter: { value: FIRING },
      ...scope,
    }),
    // Problems cannot be selected by item.
    itemids ? undefined : read({ ...onHosts, objectids: triggerids }),
  ]);
  if (triggers.length === 0) return [];
  const byId = indexBy(triggers, "triggerid");
  const problems = early ?? (await read({ objectids: [...byId.keys()] }));
  return problems.flatMap(({ objectid, ...problem }): Problem[] => {
    const host = byId.get(objectid)?.hosts[0]?.name;
    return host === undefined ? [] : [{ ...problem, host }];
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

/** For a host, item or trigger that is disabled or deleted, on a template too. */
export async function problemsHiddenBy(zabbix: Reader, call: ApiCall): Promise<Problem[]> {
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
