// Every API method, and for writes every field, that may be sent. What is not listed here is refused.
import type { WriteScope } from "../config/config-file.ts";

const words = (text: string): string[] => text.split(/\s+/).filter(Boolean);

/** The objects that may be read, with the `select…` parameters that any supported release has for them. */
const READABLE: Record<string, string> = {
  action: "Filter Operations RecoveryOperations UpdateOperations",
  alert: "Hosts Mediatypes Users",
  auditlog: "",
  correlation: "Filter Operations",
  dashboard: "Pages UserGroups Users",
  dcheck: "DRules",
  dhost: "DRules DServices",
  discoveryrule:
    "DiscoveryData DiscoveryRule Filter Graphs HostPrototypes Hosts Interfaces Items LLDMacroPaths Overrides Preprocessing Triggers",
  drule: "DChecks DHosts",
  dservice: "DHosts DRules Hosts",
  event: "Acknowledges Alerts Hosts RelatedObject SuppressionData Tags _acknowledges _alerts",
  graph:
    "DiscoveryData DiscoveryRule GraphDiscovery GraphItems Groups HostGroups Hosts Items TemplateGroups Templates",
  graphitem: "Graphs",
  graphprototype: "DiscoveryRule GraphItems Groups HostGroups Hosts Items TemplateGroups Templates",
  hanode: "",
  history: "",
  host: "Dashboards Discoveries DiscoveryData DiscoveryRule DiscoveryRules Graphs Groups HostDiscovery HostGroups HttpTests InheritedTags Interfaces Inventory Items Macros ParentTemplates Tags Triggers ValueMaps",
  hostgroup:
    "DiscoveryData DiscoveryRule DiscoveryRules GroupDiscoveries GroupDiscovery HostPrototype HostPrototypes Hosts Templates",
  hostinterface: "Hosts Items",
  hostprototype:
    "DiscoveryRule GroupLinks GroupPrototypes Interfaces Macros ParentHost Tags Templates",
  housekeeping: "",
  httptest: "Hosts Steps Tags",
  iconmap: "Mappings",
  image: "_image",
  item: "DiscoveryData DiscoveryRule Graphs Hosts Interfaces ItemDiscovery Preprocessing Tags Triggers ValueMap",
  itemprototype: "DiscoveryRule Graphs Hosts Preprocessing Tags Triggers ValueMap",
  maintenance: "Groups HostGroups Hosts Tags Timeperiods",
  map: "IconMap Lines Links Selements Shapes Urls UserGroups Users",
  mediatype: "Actions MessageTemplates Users",
  module: "",
  problem: "Acknowledges SuppressionData Tags",
  proxy: "AssignedHosts Hosts Interface ProxyGroup",
  proxygroup: "Proxies",
  regexp: "Expressions",
  report: "UserGroups Users",
  role: "Rules Users",
  service: "Children Parents ProblemEvents ProblemTags StatusRules StatusTimeline Tags",
  settings: "",
  sla: "ExcludedDowntimes Schedule ServiceTags",
  task: "",
  template:
    "Dashboards Discoveries DiscoveryRules Graphs Groups Hosts HttpTests Items Macros ParentTemplates Tags TemplateGroups Templates Triggers ValueMaps",
  templatedashboard: "Pages",
  templategroup: "Templates",
  trend: "",
  trigger:
    "Dependencies DiscoveryData DiscoveryRule Functions Groups HostGroups Hosts Items LastEvent Tags TemplateGroups TriggerDiscovery",
  triggerprototype:
    "Dependencies DiscoveryRule Functions Groups HostGroups Hosts Items Tags TemplateGroups",
  user: "Medias Mediatypes Role Usrgrps",
  usergroup: "HostGroupRights Rights TagFilters TemplateGroupRights Users",
  usermacro: "Groups HostGroups Hosts TemplateGroups Templates",
  valuemap: "Mappings",
};

/** Read methods, with their `select…` parameters. */
export const READS = new Map<string, string[]>([
  ["apiinfo.version", []],
  ["sla.getsli", []],
  ...Object.entries(READABLE).map(([object, selects]): [string, string[]] => [
    `${object}.get`,
    words(selects).map((name) => `select${name}`),
  ]),
]);

/** Beside ids, the fields that `search` and `filter` may name. `key_`, `value` and `username` have rules of their own. */
export const SEARCHABLE = new Set(
  words(`name host description comments event_name opdata tag macro surname resourcename key_ units ip dns port
    address status state type value_type priority severity flags main useip available active_available clock ns
    acknowledged suppressed source object eventsource action resourcetype alerttype esc_step esc_period retries delay
    history trends manual_close lastchange recovery_mode discover maintenance_status maintenance_type active_since
    active_till inventory_mode monitored_by operating_mode lastaccess version compatibility timezone lang users_status
    gui_access algorithm period slo lifetime lifetime_type enabled_lifetime enabled_lifetime_type vendor_name
    vendor_version r_clock lastup lastdown private readonly`),
);

export interface WriteRule {
  scope: WriteScope;
  /** The id field of the objects that it creates, changes or deletes. */
  key: string;
  /** Absent for a delete, which takes a list of ids. */
  fields?: string[];
  /** The fields among them that need a person. */
  guarded?: string[];
  /** Why every use needs a person. */
  person?: string;
}

export const ERASES = "it erases collected history";
export const REDIRECTS = "it could redirect stored credentials or switch on existing checks";

interface Kind {
  key: string;
  free?: string;
  guarded?: string;
  scope?: WriteScope;
  /** Why deleting one needs a person. */
  deleting?: string;
  /** Why any write needs a person. */
  person?: string;
}

const ITEM: Kind = {
  key: "itemid",
  person: REDIRECTS,
  deleting: ERASES,
  guarded:
    "hostid ruleid name key_ type value_type delay history trends units status description tags interfaceid valuemapid master_itemid snmp_oid trapper_hosts timeout logtimefmt inventory_link preprocessing discover",
};
const TRIGGER: Kind = {
  key: "triggerid",
  free: "description expression recovery_mode recovery_expression priority status comments event_name opdata type manual_close correlation_mode correlation_tag tags dependencies discover",
  guarded: "url url_name",
};
const GRAPH: Kind = {
  key: "graphid",
  free: "name width height graphtype gitems percent_left percent_right show_3d show_legend show_work_period show_triggers yaxismin yaxismax ymin_type ymax_type ymin_itemid ymax_itemid discover",
};
const GROUP: Kind = { key: "groupid", free: "name" };
const PROXY_FIELDS = "monitored_by proxyid proxy_groupid proxy_hostid";

/** Objects with create, update and delete. */
const KINDS: Record<string, Kind> = {
  maintenance: {
    key: "maintenanceid",
    scope: "maintenance",
    free: "name description active_since active_till maintenance_type tags_evaltype hosts groups hostids groupids timeperiods tags",
  },
  host: {
    key: "hostid",
    free: "description status tags",
    guarded: `host name groups templates templates_clear interfaces macros inventory inventory_mode ${PROXY_FIELDS}`,
    deleting: ERASES,
  },
  template: {
    key: "templateid",
    free: "description vendor_name vendor_version tags",
    guarded: "host name groups templates templates_clear macros",
    deleting: ERASES,
  },
  hostgroup: { ...GROUP, deleting: REDIRECTS },
  templategroup: { ...GROUP, deleting: REDIRECTS },
  hostinterface: {
    key: "interfaceid",
    person: REDIRECTS,
    guarded: "hostid type main useip ip dns port details",
  },
  usermacro: {
    key: "hostmacroid",
    person: REDIRECTS,
    guarded: "hostid macro value type description automatic",
  },
  proxy: {
    key: "proxyid",
    person: REDIRECTS,
    guarded:
      "name host description operating_mode status address port allowed_addresses proxy_address interface hosts proxy_groupid local_address local_port",
  },
  proxygroup: {
    key: "proxy_groupid",
    person: REDIRECTS,
    guarded: "name description failover_delay min_online",
  },
  item: ITEM,
  itemprototype: ITEM,
  trigger: TRIGGER,
  triggerprototype: TRIGGER,
  graph: GRAPH,
  graphprototype: GRAPH,
  valuemap: { key: "valuemapid", free: "hostid name mappings" },
  service: {
    key: "serviceid",
    free: "name algorithm sortorder weight propagation_rule propagation_value description problem_tags status_rules",
    // Roles grant access to services by tag and by parent.
    guarded: "tags parents children",
  },
  sla: {
    key: "slaid",
    free: "name period slo effective_date timezone status description service_tags schedule excluded_downtimes",
  },
};

function rulesOf(object: string, kind: Kind): [string, WriteRule][] {
  const { key, scope = "configuration", person, deleting = person } = kind;
  const guarded = words(kind.guarded ?? "");
  const fields = [...words(kind.free ?? ""), ...guarded];
  return [
    [`${object}.create`, { scope, key, fields, guarded, person }],
    [`${object}.update`, { scope, key, fields: [key, ...fields], guarded, person }],
    [`${object}.delete`, { scope, key, person: deleting }],
  ];
}

const bulk = (key: string, fields: string): WriteRule => ({
  scope: "configuration",
  key,
  fields: words(fields),
  person: REDIRECTS,
});

export const LOST_RESOURCE_FIELDS = [
  "lifetime_type",
  "lifetime",
  "enabled_lifetime_type",
  "enabled_lifetime",
] as const;

export const WRITES = new Map<string, WriteRule>([
  ...Object.entries(KINDS).flatMap(([object, kind]) => rulesOf(object, kind)),
  ["host.massadd", bulk("hostid", "hosts groups templates macros interfaces")],
  ["host.massremove", bulk("hostid", "hostids groupids templateids templateids_clear macros")],
  ["template.massadd", bulk("templateid", "templates groups templates_link macros")],
  [
    "template.massremove",
    bulk("templateid", "templateids groupids templateids_link templateids_clear macros"),
  ],
  ["hostgroup.massadd", bulk("groupid", "groups hosts")],
  ["hostgroup.massremove", bulk("groupid", "groupids hostids")],
  ["templategroup.massadd", bulk("groupid", "groups templates")],
  ["templategroup.massremove", bulk("groupid", "groupids templateids")],
  ["usermacro.createglobal", bulk("globalmacroid", "macro value type description")],
  ["usermacro.updateglobal", bulk("globalmacroid", "globalmacroid macro value type description")],
  ["usermacro.deleteglobal", { scope: "configuration", key: "globalmacroid", person: REDIRECTS }],
  [
    "event.acknowledge",
    {
      scope: "acknowledge",
      key: "eventid",
      fields: words("eventids action message severity suppress_until"),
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
    { scope: "configuration", key: "itemid", fields: ["itemid", ...LOST_RESOURCE_FIELDS] },
  ],
]);

/** Sent for a named operation, and never raw. */
export const INTERNAL = new Map<string, WriteRule>([
  ["task.create", { scope: "configuration", key: "taskid", fields: ["type", "request"] }],
]);

/** Why the rest is refused, by method or by object. */
const REFUSALS: [reason: string, names: string][] = [
  ["it runs or carries code", "script action module discoveryrule hostprototype"],
  ["it runs existing checks; items.recheck does that for one host", "task"],
  [
    "it hands out or changes credentials or access",
    "user usergroup role token authentication autoregistration mfa userdirectory hostgroup.propagate templategroup.propagate",
  ],
  ["it imports or exports configuration, which holds code and credentials", "configuration"],
  [
    "it holds credentials, and runs scripts or sends data to other systems",
    "mediatype connector report",
  ],
  ["it makes Zabbix send requests, with macros expanded, to any address", "httptest drule"],
  ["it can switch off auditing or discard collected data", "settings housekeeping history.clear"],
  ["it forges collected data, which fires triggers and their commands", "history.push"],
  ["it can close problems or drop discovered items across the whole estate", "correlation regexp"],
  [
    "it embeds addresses or files in pages that other users open, and shares access to them",
    "dashboard templatedashboard map iconmap image",
  ],
  [
    "it replaces lists on many objects at once; the object's update method shows what each would lose",
    "host.massupdate hostgroup.massupdate template.massupdate templategroup.massupdate hostinterface.replacehostinterfaces",
  ],
  [
    "hostinterface.create and hostinterface.delete do the same, with a preview",
    "hostinterface.massadd hostinterface.massremove",
  ],
];

export const REFUSED = new Map(
  REFUSALS.flatMap(([reason, names]) => words(names).map((name) => [name, reason])),
);
