// Every write method and field that may be sent. What is not listed here is refused.

import type { WriteScope } from "../config/config-file.ts";
import { words } from "../core/collections.ts";
import { LOST_RESOURCE_FIELDS } from "../domain/lost-resources.ts";

/** Why a change needs a person. Each completes "… because". */
export const REASONS = {
  erasesHistory: "it erases collected history",
  shortensHistory: "it can discard collected history",
  erasesEvents: "it erases the events of the triggers that go",
  erasesServiceHistory: "it erases the status history that SLA reports are computed from",
  losesDiscovered: "discovery may then delete triggers that it made, with their events",
  switchesOn: "it switches checks on",
  links: "linked templates switch checks on, and hold the credentials that checks use",
  membership: "group membership decides who may see and change a host, and who is alerted",
  address: "it changes where Zabbix connects, and so where stored credentials are sent",
  proxy: "a proxy is sent the stored credentials of its hosts",
  expanded: "names and inventory are expanded in scripts and addresses, and could redirect them",
  macro: "a macro may hold an address or a command's argument, and could redirect a check",
  check: "it changes what an item asks for or shows, which could redirect or reveal credentials",
  interval: "it changes when an item is checked, which can start or stop its collection",
  link: "it sets a link that people follow from a problem, with macros expanded",
  serviceAccess: "roles grant access to services by tag and by parent",
  revealsMacro: "it refers to a macro, whose value Zabbix would then show",
  unlisted: "it holds settings that may carry code or credentials",
} as const;

type Reason = keyof typeof REASONS;

export interface WriteRule {
  scope: WriteScope;
  /** The id field of the objects that it creates, changes or deletes. */
  key: string;
  /** What a raw call may hold. Absent for a delete, which takes a list of ids. */
  fields?: string[];
  /** Fields that a named operation may send as well. */
  namedFields?: string[];
  /** The fields that need a person, each with the reason. */
  guarded?: Map<string, string>;
  /** Why every use needs a person. */
  person?: string;
  /** It cannot be undone, and is harmless while its reach is small. */
  isExempt?: boolean;
}

interface Kind {
  key: string;
  free?: string;
  guarded?: Partial<Record<Reason, string>>;
  /** Fields that need a person only once the object exists. */
  guardedInUpdate?: Partial<Record<Reason, string>>;
  scope?: WriteScope;
  creating?: Reason;
  /** Without one, a delete still needs a person unless its plan can be undone. */
  deleting?: Reason;
}

const ITEM: Kind = {
  key: "itemid",
  creating: "switchesOn",
  deleting: "erasesHistory",
  free: "description tags status",
  guarded: {
    check: `hostid ruleid name key_ type units interfaceid valuemapid master_itemid snmp_oid
      trapper_hosts timeout logtimefmt inventory_link preprocessing`,
    interval: "delay",
  },
  guardedInUpdate: { shortensHistory: "history trends value_type discover" },
};
const TRIGGER_SETTINGS = `description priority status comments event_name opdata type manual_close
  correlation_mode correlation_tag tags dependencies`;
const TRIGGER_LOGIC = "expression recovery_mode recovery_expression";
const TRIGGER: Kind = { key: "triggerid", guarded: { link: "url url_name" } };
const GRAPH_FIELDS = `name width height graphtype gitems percent_left percent_right show_3d
  show_legend show_work_period show_triggers yaxismin yaxismax ymin_type ymax_type ymin_itemid
  ymax_itemid discover`;
const GROUP: Kind = { key: "groupid", free: "name", deleting: "membership" };
const MACRO_FIELDS = "macro value type description";

/** Objects with create, update and delete. */
const KINDS: Record<string, Kind> = {
  maintenance: {
    key: "maintenanceid",
    scope: "maintenance",
    free: `name description active_since active_till maintenance_type tags_evaltype hosts groups
      hostids groupids timeperiods tags triggers event_names`,
  },
  host: {
    key: "hostid",
    free: "description status tags",
    guarded: {
      erasesHistory: "templates_clear",
      links: "templates",
      address: "interfaces monitored_by proxyid proxy_groupid proxy_hostid",
      macro: "macros",
      membership: "groups",
      expanded: "host name inventory inventory_mode",
    },
    creating: "switchesOn",
    deleting: "erasesHistory",
  },
  template: {
    key: "templateid",
    free: "description vendor_name vendor_version tags",
    guarded: {
      erasesHistory: "templates_clear",
      links: "templates",
      macro: "macros",
      membership: "groups",
      expanded: "host name",
    },
    deleting: "erasesHistory",
  },
  hostgroup: GROUP,
  templategroup: GROUP,
  hostinterface: {
    key: "interfaceid",
    guarded: { address: "hostid type main useip ip dns port details" },
    deleting: "address",
  },
  usermacro: {
    key: "hostmacroid",
    guarded: { macro: `hostid ${MACRO_FIELDS} automatic` },
    deleting: "macro",
  },
  proxy: {
    key: "proxyid",
    guarded: {
      proxy: `name host description operating_mode status address port allowed_addresses
        proxy_address interface hosts proxy_groupid local_address local_port`,
    },
    deleting: "proxy",
  },
  proxygroup: {
    key: "proxy_groupid",
    guarded: { proxy: "name description failover_delay min_online" },
    deleting: "proxy",
  },
  item: ITEM,
  itemprototype: ITEM,
  trigger: {
    ...TRIGGER,
    free: `${TRIGGER_SETTINGS} ${TRIGGER_LOGIC} discover`,
    deleting: "erasesEvents",
  },
  triggerprototype: {
    ...TRIGGER,
    free: TRIGGER_SETTINGS,
    // Discovery knows its triggers by their items, and replaces one whose items have changed.
    guardedInUpdate: { losesDiscovered: `${TRIGGER_LOGIC} discover` },
    deleting: "erasesEvents",
  },
  graph: { key: "graphid", free: GRAPH_FIELDS },
  graphprototype: { key: "graphid", free: GRAPH_FIELDS },
  valuemap: { key: "valuemapid", free: "hostid name mappings" },
  service: {
    key: "serviceid",
    free: `name algorithm sortorder weight propagation_rule propagation_value description
      problem_tags status_rules`,
    guarded: { serviceAccess: "tags parents children" },
    deleting: "erasesServiceHistory",
  },
  sla: {
    key: "slaid",
    free: `name period slo effective_date timezone status description service_tags schedule
      excluded_downtimes`,
  },
};

const reasonsByField = (groups: Kind["guarded"] = {}): [string, string][] =>
  Object.entries(groups).flatMap(([reason, fields]) =>
    words(fields).map((field): [string, string] => [field, REASONS[reason as Reason]]),
  );

function rulesOf(object: string, kind: Kind): [string, WriteRule][] {
  const { key, scope = "configuration", creating, deleting } = kind;
  const always = new Map(reasonsByField(kind.guarded));
  const inUpdate = new Map([...reasonsByField(kind.guardedInUpdate), ...always]);
  const fields = [...words(kind.free ?? ""), ...inUpdate.keys()];
  const person = creating && REASONS[creating];
  return [
    [`${object}.create`, { scope, key, fields, guarded: always, person }],
    [`${object}.update`, { scope, key, fields: [key, ...fields], guarded: inUpdate }],
    [`${object}.delete`, { scope, key, person: deleting && REASONS[deleting] }],
  ];
}

/** A method all of whose fields need a person, but for `subject`, which names what is changed. */
function guardedRule(key: string, subject: string, groups: Kind["guarded"]): WriteRule {
  const guarded = new Map(reasonsByField(groups));
  return { scope: "configuration", key, fields: [...words(subject), ...guarded.keys()], guarded };
}

const GAINS = { macro: "macros", membership: "groups" };
const LOSSES = { erasesHistory: "templateids_clear", macro: "macros", membership: "groupids" };

export const WRITES = new Map<string, WriteRule>([
  ...Object.entries(KINDS).flatMap(([object, kind]) => rulesOf(object, kind)),
  ...Object.entries({
    "host.massadd": guardedRule("hostid", "hosts", {
      links: "templates",
      address: "interfaces",
      ...GAINS,
    }),
    "host.massremove": guardedRule("hostid", "hostids", { ...LOSSES, links: "templateids" }),
    "template.massadd": guardedRule("templateid", "templates", {
      links: "templates_link",
      ...GAINS,
    }),
    "template.massremove": guardedRule("templateid", "templateids", {
      ...LOSSES,
      links: "templateids_link",
    }),
    "hostgroup.massadd": guardedRule("groupid", "groups", { membership: "hosts" }),
    "hostgroup.massremove": guardedRule("groupid", "groupids", { membership: "hostids" }),
    "templategroup.massadd": guardedRule("groupid", "groups", { membership: "templates" }),
    "templategroup.massremove": guardedRule("groupid", "groupids", { membership: "templateids" }),
    "usermacro.createglobal": guardedRule("globalmacroid", "", { macro: MACRO_FIELDS }),
    "usermacro.updateglobal": guardedRule("globalmacroid", "globalmacroid", {
      macro: MACRO_FIELDS,
    }),
  }),
  [
    "usermacro.deleteglobal",
    { scope: "configuration", key: "globalmacroid", person: REASONS.macro },
  ],
  [
    "event.acknowledge",
    {
      scope: "acknowledge",
      key: "eventid",
      fields: words("eventids action message severity suppress_until"),
      isExempt: true,
    },
  ],
]);

/** Refused by name, and allowed with exactly these fields. */
export const EXCEPTIONS = new Map<string, WriteRule>([
  [
    "mediatype.update",
    { scope: "configuration", key: "mediatypeid", fields: ["mediatypeid", "status"] },
  ],
  [
    "discoveryrule.update",
    {
      scope: "configuration",
      key: "itemid",
      fields: ["itemid", ...LOST_RESOURCE_FIELDS],
      namedFields: ["status"],
    },
  ],
]);

/** Sent for a named operation, and never raw. */
export const INTERNAL = new Map<string, WriteRule>([
  [
    "task.create",
    { scope: "configuration", key: "taskid", fields: ["type", "request"], isExempt: true },
  ],
]);
