// How to read the objects that a write names, so that its plan can show and restore earlier values.
import { words } from "../../core/collections.ts";
import { invalid } from "../../core/errors.ts";
import { isLaterId, type Probe } from "../../domain/change.ts";
import type { Reader } from "../../zabbix/client/reader.ts";
import { listOnce } from "../../zabbix/once.ts";
import { KnownRows } from "../known-rows.ts";
import { type Fields, isId, rowsOf } from "../methods.ts";
import { WRITES } from "../write-table.ts";

export interface Reference {
  object: string;
  key: string;
}

const NAME_FIELDS: Record<string, string[]> = {
  host: ["host"],
  template: ["host"],
  trigger: ["description"],
  triggerprototype: ["description"],
  usermacro: ["macro"],
  hostinterface: ["ip", "dns", "port"],
};

export const nameFieldsOf = (object: string): string[] => NAME_FIELDS[object] ?? ["name"];

export function nameOf(object: string, row: Fields): string {
  if (object === "hostinterface") return `${row.dns || row.ip}:${row.port}`;
  return String(row[nameFieldsOf(object)[0] as string] ?? row.host);
}

/** The hosts or templates that an object is on. */
export const ownersOf = (object: string, row: Fields): string[] =>
  NAMED_WITH_OWNER.test(object)
    ? [row.hosts, row.templates].flatMap(rowsOf).map((owner) => String((owner as Fields).host))
    : [];

/** A value map cannot be read with its host, and a discovery rule has a preview of its own. */
const NAMED_WITH_OWNER = /^(item|trigger|graph|hostinterface|usermacro)/;

const REFERENCES: [field: RegExp, Reference][] = [
  [/^host(s|ids?)$/, { object: "host", key: "hostid" }],
  [/^group(s|ids)$/, { object: "hostgroup", key: "groupid" }],
  [/^template(s|ids)(_link|_clear)?$/, { object: "template", key: "templateid" }],
  [/^dependencies$/, { object: "trigger", key: "triggerid" }],
  [/^(parents|children)$/, { object: "service", key: "serviceid" }],
  [/^proxy(_host)?id$/, { object: "proxy", key: "proxyid" }],
  [/^proxy_groupid$/, { object: "proxygroup", key: "proxy_groupid" }],
  [/^((master|ymin|ymax)_)?itemid$/, { object: "item", key: "itemid" }],
  [/^ruleid$/, { object: "discoveryrule", key: "itemid" }],
  [/^valuemapid$/, { object: "valuemap", key: "valuemapid" }],
  [/^interfaceid$/, { object: "hostinterface", key: "interfaceid" }],
];

/** What a field of `object` points to, if it holds ids. */
export function referenceOf(object: string, field: string): Reference | undefined {
  const [, reference] = REFERENCES.find(([pattern]) => pattern.test(field)) ?? [];
  const isTemplateGroup = reference?.object === "hostgroup" && object.startsWith("template");
  return isTemplateGroup ? { object: "templategroup", key: "groupid" } : reference;
}

export const holdsOneId = (field: string): boolean => field.endsWith("id");

/** The ids in a list of ids or of objects. */
export function idsIn(field: string, value: unknown, key: string): string[] {
  const ids = rowsOf(value).map((entry) =>
    typeof entry === "object" ? (entry as Fields | null)?.[key] : entry,
  );
  if (ids.every((id) => isId(id) || isLaterId(id))) return ids.map(String);
  throw invalid(`'${field}' needs numeric ids`, `for example {"${key}":"42"}`);
}

/** For each list of objects that are not references, the fields that a write takes in an entry. */
const ENTRY_FIELDS: Record<string, string> = {
  tags: "tag operator value",
  problem_tags: "tag operator value",
  service_tags: "tag operator value",
  macros: "hostmacroid macro value type description",
  interfaces: "interfaceid type main useip ip dns port details",
  timeperiods: "timeperiod_type period start_date start_time every dayofweek day month",
  preprocessing: "type params error_handler error_handler_params",
  gitems: "itemid drawtype sortorder color yaxisside calc_fnc type",
  mappings: "type value newvalue",
  schedule: "period_from period_to",
  status_rules: "type limit_value limit_status new_status",
  excluded_downtimes: "name period_from period_to",
};

export const entryFieldsOf = (field: string): string[] => words(ENTRY_FIELDS[field] ?? "");

/** The `select…` parameter that reads a field, and the member that it adds. */
export type Selection = [select: string, member: string];

const IRREGULAR: Record<string, Selection> = {
  groups: ["selectHostGroups", "hostgroups"],
  "template.groups": ["selectTemplateGroups", "templategroups"],
  templates: ["selectParentTemplates", "parentTemplates"],
  gitems: ["selectGraphItems", "gitems"],
};
const OTHER_NESTED = words("hosts groups templates inventory dependencies parents children");

export function selectOf(object: string, field: string): Selection | undefined {
  if (!OTHER_NESTED.includes(field) && !Object.hasOwn(ENTRY_FIELDS, field)) return undefined;
  const regular = `select_${field}`.replace(/_(\w)/g, (_, letter: string) => letter.toUpperCase());
  return IRREGULAR[`${object}.${field}`] ?? IRREGULAR[field] ?? [regular, field];
}

export const memberOf = (object: string, field: string): string =>
  selectOf(object, field)?.[1] ?? field;

function nestedOutput(object: string, field: string): string[] | "extend" {
  const reference = referenceOf(object, field);
  if (reference) return [reference.key, ...nameFieldsOf(reference.object)];
  // Polling changes an interface's other fields.
  return field === "interfaces" ? entryFieldsOf(field) : "extend";
}

/**
 * These name their fields. Zabbix looks up an extended item's last value, and a host's fields
 * differ by release, which only a request that names them reveals.
 */
const NAMES_ITS_FIELDS = /^(host|item)$/;

/** Everything about some objects that a write could change. Without ids, those that it creates. */
export function objectProbe(object: string, key: string, ids?: string[]): Probe {
  const fields = WRITES.get(`${object}.update`)?.fields ?? [];
  const plain = fields.filter(
    (field) => !selectOf(object, field) && !/^(proxy_hostid|templates_clear)$/.test(field),
  );
  const query: Fields = {
    output: NAMES_ITS_FIELDS.test(object) ? [...plain, "templateid"] : "extend",
    [`${key}s`]: ids,
  };
  for (const field of fields) {
    const [select] = selectOf(object, field) ?? [];
    if (select) query[select] = nestedOutput(object, field);
  }
  if (key === "globalmacroid") query.globalmacro = true;
  else if (object === "usermacro") query.selectTemplates = ["host"];
  if (NAMED_WITH_OWNER.test(object) && key !== "globalmacroid")
    query.selectHosts = ["hostid", "host"];
  if (object.startsWith("trigger")) {
    // Asked for by name, a function's own name is left out.
    query.selectFunctions = "extend";
    query.selectItems = ["itemid", "hostid", "key_"];
  }
  return {
    what: `the ${object}`,
    object,
    query,
    fields: [key, ...fields.map((field) => memberOf(object, field))],
    byCreated: ids ? undefined : `${key}s`,
  };
}

const MOST_READ_AHEAD = 100;
const knownObjects = new KnownRows<Fields>();

/** For a planner that will update some of the objects that fit `where`, and has yet to choose. */
export async function foreseeObjects(zabbix: Reader, object: string, key: string, where: object) {
  const query = { ...objectProbe(object, key).query, ...where, limit: MOST_READ_AHEAD };
  knownObjects.note(zabbix, object, key, await zabbix.list<Fields>(object, query));
}

export async function readObjects(zabbix: Reader, object: string, key: string, ids: string[]) {
  // A proxy's row differs by release, and the one that is pinned must be in the server's dialect.
  if (object === "proxy") await zabbix.server();
  const known = knownObjects.withIds(zabbix, object, ids);
  return known ?? listOnce<Fields>(zabbix, object, objectProbe(object, key, ids).query);
}

/**
 * What an undo requires to be as the change left it. It leaves out other objects' names, and ids
 * that Zabbix renews, so that undoing a later change makes an earlier one undoable again.
 */
export function watchOf(object: string, key: string, ids?: string[]): Probe {
  const probe = objectProbe(object, key, ids);
  const query = { ...probe.query } as Fields;
  for (const field of WRITES.get(`${object}.update`)?.fields ?? []) {
    const [select] = selectOf(object, field) ?? [];
    const reference = referenceOf(object, field);
    if (select && reference) query[select] = [reference.key];
  }
  if (object.startsWith("graph")) query.selectGraphItems = entryFieldsOf("gitems");
  if (!object.startsWith("trigger")) return { ...probe, query };
  return {
    ...probe,
    query: { ...query, selectItems: undefined },
    fields: [...probe.fields, "functions"],
    ignoresFunctionIds: true,
  };
}
