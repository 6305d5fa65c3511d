// Setting a macro, or referring to one, needs a person unless Zabbix shows that it is harmless.
import { abridge, indexBy, isRecord } from "../../core/collections.ts";
import type { ApiCall } from "../../domain/change.ts";
import { TEXT_MACRO } from "../../domain/codes.ts";
import { macrosIn } from "../../domain/macros.ts";
import { isPlainQuantity, maskMacro, suggestsSecret } from "../../domain/masking/secrets.ts";
import type { Reader } from "../../zabbix/client/reader.ts";
import { macroUses } from "../../zabbix/macro-uses.ts";
import { assessCall, type Fields, isId, objectOf, recordsOf, textsIn, verbOf } from "../methods.ts";
import { EXPRESSION_FIELDS, speltOut, withItemIds } from "../preview/expressions.ts";
import { readObjects } from "../preview/objects.ts";
import { REASONS } from "../write-table.ts";
import { reachOf, readMacros, readMacrosOf, type StoredMacro, subjectIds } from "./reach.ts";

/** Finding every use reads a host's whole configuration. */
const MOST_HOSTS_EXAMINED = 10;

const isNumber = ({ hostid, macro, value, type = TEXT_MACRO }: Fields): boolean =>
  isId(hostid) &&
  String(type) === TEXT_MACRO &&
  isPlainQuantity(String(value)) &&
  !suggestsSecret(String(macro));

/** A mistyped number, such as 90%, may be replaced too. */
const isShown = ({ macro, value, type }: StoredMacro): boolean =>
  type === TEXT_MACRO && maskMacro(macro, value) === value;

async function otherUse(zabbix: Reader, { hostid, macro }: Fields): Promise<string | undefined> {
  const { thresholds, others } = await macroUses(zabbix, String(hostid), String(macro));
  if (others.length > 0) return `${macro} is used in ${abridge(others)}`;
  return thresholds.length > 0 ? undefined : `no trigger uses ${macro}, and ${REASONS.macro}`;
}

/** Why a host's `usermacro` call needs a person, unless all that it sets are thresholds. */
export async function macroHarm(zabbix: Reader, call: ApiCall): Promise<string | undefined> {
  const rows = recordsOf(call.params);
  const isNew = verbOf(call.method) === "create";
  const [olds, reach] = await Promise.all([
    isNew ? [] : readMacros(zabbix, subjectIds(call)),
    reachOf(zabbix, call),
  ]);
  const oldOf = (row: Fields) => olds.find((old) => old.hostmacroid === String(row.hostmacroid));
  const news = rows.map((row): Fields => ({ ...oldOf(row), ...row }));
  // The old name counts too, since a call may rename a macro.
  const states: Fields[] = [...olds.map((old) => ({ ...old })), ...news];
  const areNumbers = olds.every(isShown) && news.every(isNumber);
  if (!areNumbers || states.length === 0) return REASONS.macro;
  if (reach.templates.length > 0) return "any check of the hosts that inherit the macro may use it";
  if (reach.hostids.length > MOST_HOSTS_EXAMINED) {
    return `what else uses a macro is examined on at most ${MOST_HOSTS_EXAMINED} hosts at once`;
  }
  return (await Promise.all(states.map((state) => otherUse(zabbix, state)))).find(Boolean);
}

/** For a planner that will set macros on these hosts. */
export async function foreseeMacros(zabbix: Reader, hostids: string[]): Promise<void> {
  if (hostids.length <= MOST_HOSTS_EXAMINED) await readMacrosOf(zabbix, hostids);
}

/** The `usermacro` calls that do what replacing these hosts' lists of macros does. */
async function asMacroCalls(zabbix: Reader, hosts: Fields[]): Promise<ApiCall[]> {
  const entries = hosts.flatMap(({ hostid, macros }) =>
    (macros as Fields[]).map((entry): Fields => ({ ...entry, hostid })),
  );
  const named = entries.filter(({ hostmacroid }) => hostmacroid !== undefined);
  const kept = new Set(named.map(({ hostmacroid }) => String(hostmacroid)));
  const hostids = hosts.map(({ hostid }) => String(hostid));
  const olds = await readMacrosOf(zabbix, hostids);
  const setsAField = ({ hostid: _, hostmacroid: __, ...fields }: Fields): boolean =>
    Object.keys(fields).length > 0;
  const lost = olds.map(({ hostmacroid }) => hostmacroid).filter((id) => !kept.has(id));
  return [
    { method: "usermacro.create", params: entries.filter((entry) => !named.includes(entry)) },
    { method: "usermacro.update", params: named.filter(setsAField) },
    { method: "usermacro.delete", params: lost },
  ].filter(({ params }) => params.length > 0);
}

/** Why a `host.update` with macros needs a person. They are judged as `usermacro` calls are. */
export async function hostMacrosHarm(zabbix: Reader, call: ApiCall): Promise<string | undefined> {
  const rows = recordsOf(call.params);
  const params = rows.map(({ macros: _, ...others }) => others);
  const { person } = assessCall({ method: call.method, params }, { raw: false });
  if (person) return person;
  const hosts = rows.filter(({ macros }) => macros !== undefined);
  const areLists = hosts.every(({ macros }) => Array.isArray(macros) && macros.every(isRecord));
  if (!areLists || hosts.length > MOST_HOSTS_EXAMINED) return REASONS.macro;
  const calls = await asMacroCalls(zabbix, hosts);
  return (await Promise.all(calls.map((own) => macroHarm(zabbix, own)))).find(Boolean);
}

/** The user macros that a trigger's field holds already. Its two expressions count as one field. */
function heldMacros(old: Fields, field: string): string[] {
  const texts = EXPRESSION_FIELDS.includes(field)
    ? EXPRESSION_FIELDS.map((own) => speltOut(withItemIds(old, own), old))
    : textsIn(old[field]);
  return texts.flatMap(macrosIn).filter((macro) => !suggestsSecret(macro));
}

/** Why a trigger's update needs a person. A macro that the field holds already reveals nothing. */
export async function triggerHarm(zabbix: Reader, call: ApiCall): Promise<string | undefined> {
  const olds = await readObjects(zabbix, objectOf(call.method), "triggerid", subjectIds(call));
  const byId = indexBy(olds, "triggerid");
  const withoutHeld = (row: Fields): Fields => {
    const old = byId.get(String(row.triggerid));
    const fields = Object.entries(row).map(([field, value]) => {
      if (!old || typeof value !== "string") return [field, value];
      const held = heldMacros(old, field);
      return [field, held.reduce((text, macro) => text.replaceAll(macro, " "), value)];
    });
    return Object.fromEntries(fields);
  };
  const params = recordsOf(call.params).map(withoutHeld);
  return assessCall({ method: call.method, params }, { raw: false }).person;
}
