// How to read the objects that a raw write names, so that its plan can show names and earlier values.
import { unique } from "../../core/collections.ts";
import { invalid } from "../../core/errors.ts";
import type { Probe } from "../../domain/change.ts";
import type { Reader } from "../../zabbix/client/reader.ts";
import { WRITES } from "../method-table.ts";
import { type Fields, isId, rowsOf } from "../methods.ts";

export interface Reference {
  object: string;
  key: string;
}

const NAME_FIELDS: Record<string, string> = {
  host: "host",
  template: "host",
  trigger: "description",
  triggerprototype: "description",
  usermacro: "macro",
};

export const nameOf = (object: string, row: Fields): string =>
  object === "hostinterface"
    ? `${row.dns || row.ip}:${row.port}`
    : String(row[NAME_FIELDS[object] ?? "name"] ?? row.host);

/** The hosts or templates that an object read by `objectProbe` is on. */
export const ownersOf = (row: Fields): string[] =>
  [row.hosts, row.templates]
    .flatMap(rowsOf)
    .flatMap((owner) => (owner as { host?: string }).host ?? []);

/** What a field of `object` points to, if it holds ids. */
export function referenceOf(object: string, field: string): Reference | undefined {
  if (/^host(s|ids?)$/.test(field)) return { object: "host", key: "hostid" };
  if (/^group(s|ids)$/.test(field))
    return {
      object: object.startsWith("template") ? "templategroup" : "hostgroup",
      key: "groupid",
    };
  if (/^template(s|ids)(_link|_clear)?$/.test(field))
    return { object: "template", key: "templateid" };
  if (field === "dependencies") return { object: "trigger", key: "triggerid" };
  return /^(parents|children)$/.test(field) ? { object: "service", key: "serviceid" } : undefined;
}

/** The ids in a list of ids or of objects. */
export function idsIn(field: string, value: unknown, key: string): string[] {
  const ids = rowsOf(value).map((entry) =>
    typeof entry === "object" ? (entry as Fields | null)?.[key] : entry,
  );
  if (!ids.every(isId))
    throw invalid(`'${field}' needs numeric ids`, `for example {"${key}":"42"}`);
  return ids.map(String);
}

/** One that cannot be read keeps its id; Zabbix has the last word on whether it exists. */
export async function namesOf(
  zabbix: Reader,
  { object, key }: Reference,
  ids: string[],
): Promise<string[]> {
  const query = {
    output: [key, NAME_FIELDS[object] ?? "name"],
    [`${key}s`]: unique(ids),
    ...(object === "host" && { templated_hosts: true }),
  };
  const rows = await zabbix.list<Fields>(object, query).catch(() => []);
  const names = new Map(rows.map((row) => [row[key], nameOf(object, row)]));
  return ids.map((id) => names.get(id) ?? `${object} ${id}`);
}

/** The `select…` parameter that reads a field, and the member that it adds, where those do not follow from its name. */
const IRREGULAR: Record<string, [select: string, member: string]> = {
  groups: ["selectHostGroups", "hostgroups"],
  "template.groups": ["selectTemplateGroups", "templategroups"],
  templates: ["selectParentTemplates", "parentTemplates"],
  gitems: ["selectGraphItems", "gitems"],
};
const NESTED =
  /^(hosts|groups|templates|tags|macros|interfaces|inventory|timeperiods|dependencies|preprocessing|gitems|mappings|parents|children|schedule|(problem|service)_tags|status_rules|excluded_downtimes)$/;
/** Without the fields that polling changes. */
const INTERFACE_FIELDS = ["interfaceid", "type", "main", "useip", "ip", "dns", "port", "details"];

export function selectOf(
  object: string,
  field: string,
): [select: string, member: string] | undefined {
  if (!NESTED.test(field)) return undefined;
  const regular = `select_${field}`.replace(/_(\w)/g, (_, letter: string) => letter.toUpperCase());
  return IRREGULAR[`${object}.${field}`] ?? IRREGULAR[field] ?? [regular, field];
}

/** Everything about some objects that a raw write could change. Without ids, those that the write creates. */
export function objectProbe(object: string, key: string, ids?: string[]): Probe {
  const query: Fields = {
    output: "extend",
    [`${key}s`]: ids,
    ...(key === "globalmacroid" && { globalmacro: true }),
  };
  const fields = (WRITES.get(`${object}.update`)?.fields ?? []).map((field) => {
    const [select, member] = selectOf(object, field) ?? [];
    const reference = referenceOf(object, field);
    if (select)
      query[select] = reference
        ? [reference.key]
        : field === "interfaces"
          ? INTERFACE_FIELDS
          : "extend";
    return member ?? field;
  });
  if (/^(item|trigger|graph|hostinterface|usermacro)/.test(object)) query.selectHosts = ["host"];
  if (object === "usermacro") query.selectTemplates = ["host"];
  return {
    what: `the ${object}`,
    object,
    query,
    fields: [key, ...fields],
    byCreated: ids ? undefined : `${key}s`,
  };
}
