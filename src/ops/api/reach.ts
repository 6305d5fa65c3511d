// What is written on a template also lands on the hosts that inherit it, which the call itself never names.

import { abridge, plural } from "../../core/collections.ts";
import type { Draft } from "../../domain/change.ts";
import { type Fields, objectOf } from "../../gate/methods.ts";
import type { Reader } from "../../zabbix/client/reader.ts";
import { withLinking } from "../../zabbix/templates.ts";

const COPIED = /^(item|trigger|graph)/;

/** The `template.get` parameters that find the templates which a write's objects are on, if they can be on one. */
async function ownerQuery(
  zabbix: Reader,
  method: string,
  ids: string[],
  rows: Fields[],
): Promise<object | undefined> {
  const object = objectOf(method);
  const [kind] = COPIED.exec(object) ?? [];
  if (object === "template") return { templateids: ids };
  if (!kind && (object !== "usermacro" || method.endsWith("global"))) return undefined;
  if (ids.length > 0) {
    if (kind) return { [`${kind}ids`]: ids };
    const macros = await zabbix.get("usermacro", { output: ["hostid"], hostmacroids: ids });
    return { templateids: macros.map(({ hostid }) => hostid) };
  }
  if (kind === "graph")
    return {
      itemids: rows
        .flatMap(({ gitems }) => gitems ?? [])
        .flatMap((line) => (line as Fields).itemid ?? []),
    };
  if (kind !== "trigger") return { templateids: rows.flatMap(({ hostid }) => hostid ?? []) };
  const host = rows.flatMap(
    ({ expression }) => /\(\s*\/([^/]+)\//.exec(String(expression))?.[1] ?? [],
  );
  // To Zabbix, an empty filter matches everything.
  return host.length > 0 ? { filter: { host } } : undefined;
}

/** `draft`, with the hosts that it reaches through templates. */
export async function withInheritors(
  zabbix: Reader,
  method: string,
  rows: Fields[],
  draft: Draft,
): Promise<Draft> {
  const ids = draft.targets.flatMap(({ id }) => id ?? []);
  const query = await ownerQuery(zabbix, method, ids, rows);
  const owners = query
    ? await zabbix.get("template", { output: ["templateid", "host"], ...query })
    : [];
  if (owners.length === 0) return draft;
  const templateids = owners.map(({ templateid }) => templateid);
  const hosts = await zabbix.count("host", { templateids: await withLinking(zabbix, templateids) });
  const isLimited = !(await zabbix.seesEverything());
  const overwrites = COPIED.test(method) && method.endsWith(".update") && (hosts > 0 || isLimited);
  return {
    ...draft,
    impactCount: Math.max(hosts, draft.targets.length),
    impact: { ...draft.impact, inheriting_hosts: hosts },
    notes: [
      ...(draft.notes ?? []),
      `This changes template ${abridge(owners.map(({ host }) => host))}, and so ${plural(hosts, "linked host")}${isLimited ? " that this token may read, and any others" : ""}.`,
    ],
    undo:
      overwrites && "watch" in draft.undo
        ? { ...draft.undo, leaves: "what hosts had set on their own copies, which this overwrites" }
        : draft.undo,
  };
}
