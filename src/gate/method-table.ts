// Every read that may be sent, and why other methods are refused. The writes are in write-table.ts.
import { words } from "../core/collections.ts";

/**
 * The objects that may be read, with the `select…` parameters that any supported release has for
 * them.
 */
const READABLE: Record<string, string> = {
  action: "Filter Operations RecoveryOperations UpdateOperations",
  alert: "Hosts Mediatypes Users",
  auditlog: "",
  ceprule: "Filter Operations Window",
  correlation: "Filter Operations",
  dashboard: "Pages UserGroups Users",
  dcheck: "DRules",
  dhost: "DRules DServices",
  discoveryrule: `DiscoveryData DiscoveryRule DiscoveryRulePrototypes Filter Graphs HostPrototypes
    Hosts Interfaces Items LLDMacroPaths Overrides Preprocessing Triggers`,
  discoveryruleprototype: `DiscoveryData DiscoveryRule DiscoveryRulePrototype
    DiscoveryRulePrototypes Filter Graphs HostPrototypes Hosts Items LLDMacroPaths Overrides
    Preprocessing Triggers`,
  drule: "DChecks DHosts",
  dservice: "DHosts DRules Hosts",
  event: "Acknowledges Alerts Hosts RelatedObject SuppressionData Tags _acknowledges _alerts",
  graph: `DiscoveryData DiscoveryRule GraphDiscovery GraphItems Groups HostGroups Hosts Items
    TemplateGroups Templates`,
  graphitem: "Graphs",
  graphprototype: `DiscoveryData DiscoveryRule DiscoveryRulePrototype GraphItems Groups HostGroups
    Hosts Items TemplateGroups Templates`,
  hanode: "",
  history: "",
  host: `Dashboards Discoveries DiscoveryData DiscoveryRule DiscoveryRules Graphs Groups
    HostDiscovery HostGroups HttpTests InheritedTags Interfaces Inventory Items Macros
    ParentTemplates Tags Triggers ValueMaps`,
  hostdashboard: "Pages",
  hostgroup: `DiscoveryData DiscoveryRule DiscoveryRules GroupDiscoveries GroupDiscovery
    HostPrototype HostPrototypes Hosts Templates`,
  hostinterface: "Hosts Items",
  hostprototype: `DiscoveryData DiscoveryRule DiscoveryRulePrototype GroupLinks GroupPrototypes
    Interfaces Macros ParentHost Tags Templates`,
  housekeeping: "",
  httptest: "Hosts Steps Tags",
  iconmap: "Mappings",
  image: "_image",
  item: `DiscoveryData DiscoveryRule Graphs Hosts Interfaces ItemDiscovery Preprocessing Tags
    Triggers ValueMap`,
  itemprototype: `DiscoveryData DiscoveryRule DiscoveryRulePrototype Graphs Hosts Preprocessing
    Tags Triggers ValueMap`,
  maintenance: "EventNames Groups HostGroups Hosts Tags Timeperiods Triggers",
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
  template: `Dashboards Discoveries DiscoveryRules Graphs Groups Hosts HttpTests Items Macros
    ParentTemplates Tags TemplateGroups Templates Triggers ValueMaps`,
  templatedashboard: "Pages",
  templategroup: "Templates",
  trend: "",
  trigger: `Dependencies DiscoveryData DiscoveryRule Functions Groups HostGroups Hosts Items
    LastEvent Tags TemplateGroups TriggerDiscovery`,
  triggerprototype: `Dependencies DiscoveryData DiscoveryRule DiscoveryRulePrototype Functions
    Groups HostGroups Hosts Items Tags TemplateGroups`,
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

/**
 * Beside ids, the fields that `search` and `filter` may name. `key_`, `value` and `username` have
 * rules of their own.
 */
export const SEARCHABLE = new Set(
  words(`name host description comments event_name opdata tag macro surname resourcename key_
    units ip dns port address status state type value_type priority severity flags main useip
    available active_available clock ns acknowledged suppressed source object eventsource action
    resourcetype alerttype esc_step esc_period retries delay history trends manual_close
    lastchange recovery_mode discover maintenance_status maintenance_type active_since active_till
    inventory_mode monitored_by operating_mode lastaccess version compatibility timezone lang
    users_status gui_access algorithm period slo lifetime lifetime_type enabled_lifetime
    enabled_lifetime_type vendor_name vendor_version r_clock lastup lastdown private readonly`),
);

/** Why the rest is refused, by method or by object. */
const REFUSALS: [reason: string, names: string][] = [
  [
    "it runs or carries code",
    "script action module discoveryrule discoveryruleprototype hostprototype",
  ],
  ["it runs existing checks; items.recheck does that for one host", "task"],
  [
    "it hands out or changes credentials or access",
    `user usergroup role token authentication autoregistration mfa userdirectory
      hostgroup.propagate templategroup.propagate`,
  ],
  ["it imports or exports configuration, which holds code and credentials", "configuration"],
  [
    "it holds credentials, and runs scripts or sends data to other systems",
    "mediatype connector report",
  ],
  ["it makes Zabbix send requests, with macros expanded, to any address", "httptest drule"],
  ["it can switch off auditing or discard collected data", "settings housekeeping history.clear"],
  ["it forges collected data, which fires triggers and their commands", "history.push"],
  [
    "it can close problems or drop discovered items across the whole estate",
    "correlation ceprule regexp",
  ],
  [
    "it embeds addresses or files in pages that other users open, and shares access to them",
    "dashboard templatedashboard map iconmap image",
  ],
  [
    "it replaces lists on many objects at once; the object's update method shows what each would lose",
    `host.massupdate hostgroup.massupdate template.massupdate templategroup.massupdate
      hostinterface.replacehostinterfaces`,
  ],
  [
    "hostinterface.create and hostinterface.delete do the same, with a preview",
    "hostinterface.massadd hostinterface.massremove",
  ],
];

export const REFUSED = new Map(
  REFUSALS.flatMap(([reason, names]) => words(names).map((name) => [name, reason])),
);
