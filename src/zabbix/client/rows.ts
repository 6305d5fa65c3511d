import type { Mapping } from "../../domain/values.ts";

/** The member that each `select…` parameter adds to a row. */
export const SELECTED = {
  selectAcknowledges: "acknowledges",
  selectAlerts: "alerts",
  selectDependencies: "dependencies",
  selectFunctions: "functions",
  selectHostGroupRights: "hostgroup_rights",
  selectHostGroups: "hostgroups",
  selectHosts: "hosts",
  selectInterfaces: "interfaces",
  selectItems: "items",
  selectMacros: "macros",
  selectParentTemplates: "parentTemplates",
  selectPreprocessing: "preprocessing",
  selectSuppressionData: "suppression_data",
  selectTagFilters: "tag_filters",
  selectTags: "tags",
  selectTemplates: "templates",
  selectTimeperiods: "timeperiods",
  selectTriggers: "triggers",
  selectUsers: "users",
  selectUsrgrps: "usrgrps",
} as const;

type Fields = readonly string[];
type Strings<Names> = Names extends Fields ? Record<Names[number], string> : Record<string, string>;

export type Query = { output: Fields; [parameter: string]: unknown };

/**
 * The row that a query returns, worked out from its `output` and `select…` lists. Zabbix sends
 * every value as text.
 */
export type Row<Q extends Query> = Strings<Q["output"]> & {
  [Select in keyof Q & keyof typeof SELECTED as (typeof SELECTED)[Select]]: Strings<Q[Select]>[];
} & (Q extends { selectValueMap: unknown } ? { valuemap: { mappings?: Mapping[] } } : unknown);
