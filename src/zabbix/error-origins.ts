// Reads what a failed check, trigger or delivery was given, only so that it can be struck out.
import { unique } from "../core/collections.ts";
import { type MacroLookup, macrosIn } from "../domain/macros.ts";
import type { Origin } from "../domain/masking/errors.ts";
import { hiddenArguments, type KeyOwner, maskItemKey } from "../domain/masking/keys.ts";
import { MASK, maskMacro } from "../domain/secrets.ts";
import type { Reader } from "./client/reader.ts";
import { loadMacros } from "./macros.ts";

/** An origin whose macros are still to be looked up. */
interface Given extends Omit<Origin, "isIncomplete"> {
  id: string;
  hostids: string[];
  /** Texts in which Zabbix expands macros, besides the secrets. */
  expanded: string[];
  isIncomplete?: boolean;
}

type Fields = Record<string, unknown>;
type Host = Record<"hostid" | "host" | "name", string>;
type Check = Fields & { hosts: Host[] };

const HOSTS = { selectHosts: ["hostid", "host", "name"] };
const HTTP_FIELDS = ["headers", "http_proxy", "ssl_key_password"];
const ITEM_SECRETS = [
  ...HTTP_FIELDS,
  ...["username", "password", "posts", "query_fields", "parameters", "jmx_endpoint"],
];
const SCENARIO_SECRETS = [...HTTP_FIELDS, "http_user", "http_password", "variables"];
const STEP_SECRETS = ["headers", "posts", "query_fields", "variables"];
const MEDIA_SECRETS = ["username", "passwd", "exec_params", "parameters"];
const JAVASCRIPT_STEP = "21";
/** Triggers, discovery, autoregistration, internal events and services, with their objects. */
const EVENT_KINDS = [
  [0, 0],
  [1, 1],
  [1, 2],
  [2, 3],
  [3, 0],
  [3, 4],
  [3, 5],
  [4, 6],
];

/** The texts in a field. Headers and parameters are pairs, whose names are no secret. */
function textsOf(value: unknown): string[] {
  if (typeof value === "string") return value.split(/[\r\n]+/);
  if (typeof value !== "object" || value === null) return [];
  return "value" in value ? textsOf(value.value) : Object.values(value).flatMap(textsOf);
}

const textsIn = (row: Fields, fields: string[]): string[] =>
  fields.flatMap((field) => textsOf(row[field]));

/** All of an address but its site. */
function urlSecrets(url: unknown): string[] {
  const [, login = "", rest = ""] =
    /^(?:\w+:\/\/)?(?:([^/]*)@)?[^/?#]*(.*)$/s.exec(String(url)) ?? [];
  return [login, rest, rest.split("?")[0] ?? ""];
}

const namesOf = (hosts: Host[]): string[] => hosts.flatMap(({ host, name }) => [host, name]);
const idsOf = (hosts: Host[]): string[] => hosts.map(({ hostid }) => hostid);

type Item = Check &
  Required<KeyOwner> & { itemid: string; preprocessing: { type: string; params: string }[] };

function givenToItem(item: Item): Given {
  // A JSONPath or XPath names what was missing, which is the point of the error.
  const { code = [], values = [] } = Object.groupBy(item.preprocessing, ({ type, params }) =>
    type === JAVASCRIPT_STEP || /^[$/]/.test(params) ? "code" : "values",
  );
  const paths = code.filter(({ type }) => type !== JAVASCRIPT_STEP).map(({ params }) => params);
  return {
    id: item.itemid,
    hostids: idsOf(item.hosts),
    secrets: [
      ...hiddenArguments(item),
      ...textsIn(item, ITEM_SECRETS),
      ...urlSecrets(item.url),
      ...values.flatMap(({ params }) => textsOf(params)),
    ],
    expanded: [...textsIn(item, ["key_", "url", "params"]), ...code.map(({ params }) => params)],
    open: [item.name, maskItemKey(item), ...namesOf(item.hosts), ...paths],
    items: [item],
  };
}

const ITEM_QUERY = {
  output: ["itemid", "name", "key_", "type", "url", "params", ...ITEM_SECRETS],
  selectPreprocessing: ["type", "params"],
  ...HOSTS,
};

async function readItems(zabbix: Reader, itemids: string[]): Promise<Given[]> {
  const query = { ...ITEM_QUERY, selectItemDiscovery: ["key_"], webitems: true, itemids };
  return (await zabbix.list<Item>("item", query)).map(givenToItem);
}

async function readRules(zabbix: Reader, itemids: string[]): Promise<Given[]> {
  return (await zabbix.list<Item>("discoveryrule", { ...ITEM_QUERY, itemids })).map(givenToItem);
}

async function readTriggers(zabbix: Reader, triggerids: string[]): Promise<Given[]> {
  const [triggers, items] = await Promise.all([
    zabbix.get("trigger", {
      output: ["triggerid", "expression", "recovery_expression"],
      selectFunctions: "extend",
      ...HOSTS,
      triggerids,
    }),
    zabbix.get("item", {
      output: ["itemid", "name", "key_", "type"],
      selectItemDiscovery: ["key_"],
      webitems: true,
      triggerids,
    }),
  ]);
  return triggers.map(({ triggerid, expression, recovery_expression, functions, hosts }) => {
    const own = items.filter(({ itemid }) => functions.some((call) => call.itemid === itemid));
    const calls = functions.map((call) => `${call.function}(${call.parameter})`);
    const written = [expression, recovery_expression, ...calls];
    return {
      id: triggerid,
      hostids: idsOf(hosts as Host[]),
      secrets: own.flatMap(hiddenArguments),
      expanded: written,
      open: [...written, ...own.map(maskItemKey), ...namesOf(hosts as Host[])],
      items: own,
    };
  });
}

async function readScenarios(zabbix: Reader, httptestids: string[]): Promise<Given[]> {
  type Scenario = Check & { httptestid: string; steps: Fields[] };
  const scenarios = await zabbix.list<Scenario>("httptest", {
    output: ["httptestid", ...SCENARIO_SECRETS],
    selectSteps: ["name", "url", "required", ...STEP_SECRETS],
    ...HOSTS,
    httptestids,
  });
  return scenarios.map(({ steps, hosts, ...scenario }) => ({
    id: scenario.httptestid,
    hostids: idsOf(hosts),
    secrets: [
      ...textsIn(scenario, SCENARIO_SECRETS),
      ...steps.flatMap((step) => [...textsIn(step, STEP_SECRETS), ...urlSecrets(step.url)]),
    ],
    expanded: steps.flatMap((step) => textsIn(step, ["url", "required"])),
    open: [...namesOf(hosts), ...steps.flatMap((step) => textsIn(step, ["name", "required"]))],
  }));
}

async function readAlerts(zabbix: Reader, alertids: string[]): Promise<Given[]> {
  type Alert = Check & { alertid: string; mediatypes: Fields[] };
  const query = {
    output: ["alertid", "sendto", "subject", "message", "mediatypeid"],
    selectMediatypes: "extend",
    ...HOSTS,
    alertids,
  };
  // alert.get takes one kind of event at a time.
  const alerts = await Promise.all(
    EVENT_KINDS.map(([eventsource, eventobject]) =>
      zabbix.list<Alert>("alert", { ...query, eventsource, eventobject }),
    ),
  );
  const seesEverything = await zabbix.seesEverything();
  return alerts.flat().map(({ mediatypes, hosts, ...alert }) => ({
    id: alert.alertid,
    hostids: idsOf(hosts),
    secrets: [
      ...textsIn(alert, ["sendto", "subject", "message"]),
      ...mediatypes.flatMap((type) => textsIn(type, MEDIA_SECRETS)),
    ],
    expanded: [],
    open: namesOf(hosts),
    // Only a Super admin reads a media type's settings, and a remote command has none.
    isIncomplete: !seesEverything || mediatypes.length === 0,
  }));
}

const READERS = {
  item: readItems,
  discoveryrule: readRules,
  trigger: readTriggers,
  httptest: readScenarios,
  alert: readAlerts,
};

export type FailedKind = keyof typeof READERS;

async function withMacros(zabbix: Reader, given: Given): Promise<Origin> {
  const texts = [...given.secrets, ...given.expanded];
  const lookup: MacroLookup = await loadMacros(zabbix, given.hostids, texts);
  const seesEverything = await zabbix.seesEverything();
  const origin = { ...given, isIncomplete: given.isIncomplete ?? false };
  for (const reference of unique(texts.flatMap(macrosIn))) {
    const found = lookup(reference);
    // A template that the token cannot read may define the macro, or override the global one.
    const isUnseen = !seesEverything && (!found || found.origin === "global");
    if (isUnseen || (found && found.value === undefined)) origin.isIncomplete = true;
    if (found?.value === undefined) continue;
    const isSecret = maskMacro(reference, found.value) === MASK;
    (isSecret ? origin.secrets : origin.open).push(found.value);
  }
  return origin;
}

/** By id. An object that is gone, or that the token cannot read, has none. */
export async function readOrigins(
  zabbix: Reader,
  kind: FailedKind,
  ids: string[],
): Promise<Map<string, Origin>> {
  if (ids.length === 0) return new Map();
  const found = await READERS[kind](zabbix, unique(ids));
  const origins = found.map(async (given) => [given.id, await withMacros(zabbix, given)] as const);
  return new Map(await Promise.all(origins));
}
