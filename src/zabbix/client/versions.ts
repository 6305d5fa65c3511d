// The one file that knows Zabbix versions. Everything else speaks 7.0 without its deprecated names,
// which 7.2 and later also accept, and asks for features by name.
import { isRecord } from "../../core/collections.ts";
import { Failure } from "../../core/errors.ts";

/** `major * 100 + minor`: 7.0 is 700. */
export type Release = number;

const OLDEST: Release = 600;
export const NEWEST: Release = 704;
export const LAST_WITH_BODY_AUTH: Release = 700;

const FIRST_WITH_HEADER_AUTH: Release = 604;

/**
 * 6.4 and 7.0 take the token either way, but log a notice for each call that has it in the body.
 */
export const usesHeader = (release: Release, avoidsHeader: boolean): boolean =>
  release > LAST_WITH_BODY_AUTH || (release >= FIRST_WITH_HEADER_AUTH && !avoidsHeader);

const FEATURES = {
  "manual suppression": 602,
  "editable discovered hosts": 602,
  "cause and symptom problems": 604,
  "lost-resource modes": 700,
  "proxy groups": 700,
  "revised trigger functions": 700,
  "permission on every host of a trigger": 700,
} as const;

export type Feature = keyof typeof FEATURES;

export const hasFeature = (release: Release, feature: Feature): boolean =>
  release >= FEATURES[feature];

export function featureMissing(feature: Feature, version: string): Failure {
  const needed = `${Math.floor(FEATURES[feature] / 100)}.${FEATURES[feature] % 100}`;
  return new Failure(
    "UNSUPPORTED_ZABBIX_VERSION",
    `Zabbix ${version} has no ${feature}; that needs ${needed} or later`,
  );
}

export function releaseOf(version: unknown): Release {
  const [, major, minor] = /^(\d+)\.(\d+)/.exec(String(version)) ?? [];
  if (major === undefined)
    throw new Failure("ZABBIX_API_ERROR", "the server did not report a Zabbix version");
  const release = Number(major) * 100 + Number(minor);
  if (release >= OLDEST) return release;
  throw new Failure(
    "UNSUPPORTED_ZABBIX_VERSION",
    `Zabbix ${version} is too old: 6.0 or later is needed`,
    {
      suggestion: "upgrade Zabbix to a supported release",
    },
  );
}

export const versionWarning = (version: string): string | undefined =>
  releaseOf(version) > NEWEST
    ? `Zabbix ${version} is newer than this program knows; it is treated as 7.4.`
    : undefined;

interface Difference {
  /** The first release that has today's names, or else the first that has left them behind. */
  before?: Release;
  since?: Release;
  methods: string[];
  /** Today's parameter name to the older one. */
  params?: Record<string, string>;
  /** Today's name of an output field or selected member to the older one. */
  fields?: Record<string, string>;
  /** Fields that do not exist yet, with the value that they would have. */
  absent?: Record<string, string>;
}

const DIFFERENCES: Difference[] = [
  {
    before: 602,
    methods: ["host.get", "trigger.get", "maintenance.get"],
    params: { selectHostGroups: "selectGroups" },
    fields: { hostgroups: "groups" },
  },
  {
    before: 602,
    methods: ["usergroup.get"],
    params: { selectHostGroupRights: "selectRights" },
    fields: { hostgroup_rights: "rights" },
  },
  {
    before: 602,
    methods: ["template.get"],
    params: { selectTemplateGroups: "selectGroups" },
    fields: { templategroups: "groups" },
  },
  { before: 602, methods: ["hostgroup.get"], params: { with_hosts: "real_hosts" } },
  { before: 602, methods: ["host.get"], absent: { active_available: "0" } },
  { before: 604, methods: ["problem.get", "event.get"], absent: { cause_eventid: "0" } },
  { before: 604, methods: ["proxy.get"], absent: { version: "0", compatibility: "0" } },
  { before: 700, methods: ["item.get"], absent: { name_resolved: "" } },
  { before: 604, methods: ["action.get"], absent: { pause_symptoms: "0" } },
  {
    before: 700,
    methods: ["event.get"],
    params: { selectAcknowledges: "select_acknowledges", selectAlerts: "select_alerts" },
  },
  {
    before: 700,
    methods: ["host.get"],
    fields: { proxyid: "proxy_hostid" },
    absent: { proxy_groupid: "0", assigned_proxyid: "0" },
  },
  {
    before: 700,
    methods: ["proxy.get"],
    fields: { name: "host" },
    absent: { state: "0", proxy_groupid: "0" },
  },
  {
    before: 700,
    methods: ["discoveryrule.get"],
    absent: { lifetime_type: "0", enabled_lifetime_type: "1", enabled_lifetime: "0" },
  },
  ...["Host", "Item", "Trigger", "Graph"].map((object) => ({
    since: 704,
    methods: [`${object.toLowerCase()}.get`],
    params: { [`select${object}Discovery`]: "selectDiscoveryData" },
    fields: { [`${object.toLowerCase()}Discovery`]: "discoveryData" },
  })),
  {
    since: 704,
    methods: ["host.get", "template.get"],
    params: { selectDiscoveries: "selectDiscoveryRules" },
    fields: { discoveries: "discoveryRules" },
  },
];

const differencesFor = (method: string, release: Release): Difference[] =>
  DIFFERENCES.filter(
    ({ before = Infinity, since = OLDEST, methods }) =>
      release >= since && release < before && methods.includes(method),
  );

const renameKeys = (
  record: Record<string, unknown>,
  names: Record<string, string>,
): Record<string, unknown> =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [names[key] ?? key, value]));

export function paramsFor(release: Release, method: string, params: object): object {
  let older = params as Record<string, unknown>;
  for (const { params: names = {}, fields = {}, absent = {} } of differencesFor(method, release)) {
    older = renameKeys(older, names);
    if (Array.isArray(older.output)) {
      older.output = older.output
        .filter((field) => !(field in absent))
        .map((field) => fields[field] ?? field);
    }
    if (isRecord(older.filter)) {
      // Zabbix ignores a filter on a field that it lacks and returns everything; nothing can match
      // it.
      if (Object.keys(older.filter).some((field) => field in absent)) older.hostids = [];
      older.filter = renameKeys(older.filter, fields);
    }
  }
  return older;
}

export function resultFrom(release: Release, method: string, result: unknown): unknown {
  const differences = differencesFor(method, release).filter(
    ({ fields, absent }) => fields ?? absent,
  );
  if (differences.length === 0 || !Array.isArray(result)) return result;
  const renames = differences.flatMap(({ fields = {} }) => Object.entries(fields));
  const defaults = Object.assign({}, ...differences.map(({ absent }) => absent));
  for (const row of result.filter(isRecord)) {
    for (const [today, older] of renames) if (older in row) row[today] = row[older];
    Object.assign(row, defaults);
  }
  return result;
}
