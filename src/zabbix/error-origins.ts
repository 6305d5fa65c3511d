// Reads what a failed check, trigger or delivery was given, only so that it can be struck out.
import { indexBy, unique } from "../core/collections.ts";
import { type MacroLookup, macroLookup, macrosIn } from "../domain/macros.ts";
import type { Origin } from "../domain/masking/errors.ts";
import {
  hiddenArguments,
  type KeyOwner,
  maskItemKey,
  queriedKeys,
} from "../domain/masking/keys.ts";
import { MASK, maskMacro } from "../domain/secrets.ts";
import type { Reader } from "./client/reader.ts";
import { loadMacroDefinitions } from "./macros.ts";
import { walkLinks } from "./walk.ts";

/** An origin whose macros are still to be looked up. */
export interface Given extends Origin {
  id: string;
  hostids: string[];
  /** Texts in which Zabbix expands macros, besides the secrets. */
  expanded: string[];
  /** Its error now. An earlier one may quote what it was given before. */
  error?: string;
  /** Zabbix itself keeps secret macros out of this kind of error. */
  hidesSecretMacros?: boolean;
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
const ALERT_SECRETS = ["sendto", "subject", "message"];
const MEDIA_SECRETS = ["username", "passwd", "exec_params", "parameters"];
const CALCULATED_ITEM = "15";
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

const URL_PARTS = /^(?:\w+:\/\/)?(?:(?<login>[^/]*)@)?(?<site>[^/?#]*)(?<rest>.*)$/s;

const siteOf = (url: unknown): string => URL_PARTS.exec(String(url))?.groups?.site ?? "";

/** All of an address but its site. */
function urlSecrets(url: unknown): string[] {
  const { login = "", rest = "" } = URL_PARTS.exec(String(url))?.groups ?? {};
  return [login, rest, rest.split("?")[0] ?? ""];
}

/** Of a script's literals, the addresses and those that look like a key. The rest are its sentences. */
function scriptSecrets(lines: string[]): string[] {
  const literals = lines.flatMap((line) => line.match(/(?<=['"])[^\s'"]{8,}(?=['"])/g) ?? []);
  return literals.flatMap((text) => {
    if (text.includes("://")) return urlSecrets(text);
    return /[a-z]\d+[a-z]|\d[a-z]+\d/i.test(text) ? text : [];
  });
}

const namesOf = (hosts: Host[]): string[] => hosts.flatMap(({ host, name }) => [host, name]);
const idsOf = (hosts: Host[]): string[] => hosts.map(({ hostid }) => hostid);

type Item = Check &
  Required<KeyOwner> &
  Record<"itemid" | "master_itemid", string> & {
    preprocessing: Record<"type" | "params", string>[];
  };

const ITEM_QUERY = {
  output: [
    "itemid",
    "master_itemid",
    "name",
    "key_",
    "type",
    "url",
    "params",
    "error",
    ...ITEM_SECRETS,
  ],
  selectPreprocessing: ["type", "params"],
  ...HOSTS,
};

const masterOf = ({ master_itemid }: Item): string[] =>
  master_itemid === "0" ? [] : [master_itemid];

const scriptOf = ({ type, params }: Item): string[] =>
  type === CALCULATED_ITEM ? [] : textsOf(params);

/** A JSONPath or XPath names what was missing, which is the point of the error. */
function stepKind({ type, params }: Item["preprocessing"][number]) {
  if (type === JAVASCRIPT_STEP) return "scripts";
  return /^[$/]/.test(params) ? "paths" : "values";
}

/** `family` is the item and its masters, whose errors it repeats. */
function givenToItem(item: Item, family: Item[]): Given {
  const steps = Object.groupBy(
    family.flatMap(({ preprocessing }) => preprocessing),
    stepKind,
  );
  const stepTexts = (kind: keyof typeof steps): string[] =>
    (steps[kind] ?? []).flatMap(({ params }) => textsOf(params));
  const formulaKeys = queriedKeys(String(item.params)).map((key_) => ({
    key_,
    name: `${item.name} ${maskItemKey(item)}`,
  }));
  return {
    id: item.itemid,
    hostids: idsOf(item.hosts),
    secrets: [
      ...[...family, ...formulaKeys].flatMap(hiddenArguments),
      ...family.flatMap((each) => [...textsIn(each, ITEM_SECRETS), ...urlSecrets(each.url)]),
      ...stepTexts("values"),
      ...scriptSecrets([...stepTexts("scripts"), ...family.flatMap(scriptOf)]),
    ],
    expanded: [
      ...family.flatMap((each) => textsIn(each, ["key_", "url", "params"])),
      ...stepTexts("scripts"),
      ...stepTexts("paths"),
    ],
    open: [
      ...family.flatMap((each) => [each.name, maskItemKey(each), siteOf(each.url)]),
      ...formulaKeys.map(maskItemKey),
      ...namesOf(item.hosts),
      ...stepTexts("paths"),
    ],
    items: family,
    error: String(item.error),
    isIncomplete: false,
  };
}

const listItems = (zabbix: Reader, itemids: string[]): Promise<Item[]> =>
  zabbix.list("item", { ...ITEM_QUERY, selectItemDiscovery: ["key_"], webitems: true, itemids });

async function withMasters(zabbix: Reader, items: Item[]): Promise<Given[]> {
  const known = indexBy(items, "itemid");
  await walkLinks(items.flatMap(masterOf), {
    key: "itemid",
    known,
    read: (itemids) => listItems(zabbix, itemids),
    next: masterOf,
  });
  const familyOf = (item: Item | undefined): Item[] =>
    item ? [item, ...familyOf(known.get(item.master_itemid))] : [];
  return items.map((item) => givenToItem(item, familyOf(item)));
}

const readItems = async (zabbix: Reader, itemids: string[]): Promise<Given[]> =>
  withMasters(zabbix, await listItems(zabbix, itemids));

const readRules = async (zabbix: Reader, itemids: string[]): Promise<Given[]> =>
  withMasters(zabbix, await zabbix.list("discoveryrule", { ...ITEM_QUERY, itemids }));

async function readTriggers(zabbix: Reader, triggerids: string[]): Promise<Given[]> {
  const [triggers, items] = await Promise.all([
    zabbix.get("trigger", {
      output: ["triggerid", "expression", "recovery_expression", "error"],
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
  return triggers.map(({ triggerid, expression, recovery_expression, error, functions, hosts }) => {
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
      error,
      hidesSecretMacros: true,
      isIncomplete: false,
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
    open: [
      ...namesOf(hosts),
      ...steps.flatMap((step) => [...textsIn(step, ["name", "required"]), siteOf(step.url)]),
    ],
    isIncomplete: false,
  }));
}

async function readAlerts(zabbix: Reader, alertids: string[]): Promise<Given[]> {
  type Alert = Check & Record<"alertid" | "mediatypeid", string>;
  const query = { output: ["alertid", "mediatypeid", ...ALERT_SECRETS], ...HOSTS, alertids };
  // alert.get takes one kind of event at a time.
  const kinds = await Promise.all(
    EVENT_KINDS.map(([eventsource, eventobject]) =>
      zabbix.list<Alert>("alert", { ...query, eventsource, eventobject }),
    ),
  );
  const alerts = kinds.flat();
  // Selected through an alert, a media type comes without its parameters on 6.0.
  const mediatypeids = unique(alerts.map(({ mediatypeid }) => mediatypeid));
  const types = await zabbix.list<Fields>("mediatype", { output: "extend", mediatypeids });
  const seesEverything = await zabbix.seesEverything();
  return alerts.map(({ hosts, ...alert }) => {
    const type = types.find(({ mediatypeid }) => mediatypeid === alert.mediatypeid);
    return {
      id: alert.alertid,
      hostids: idsOf(hosts),
      secrets: [
        ...textsIn(alert, ALERT_SECRETS),
        ...textsIn(type ?? {}, MEDIA_SECRETS),
        ...scriptSecrets(textsOf(type?.script)),
      ],
      expanded: [],
      open: namesOf(hosts),
      // Only a Super admin reads a media type's settings, and a remote command has none.
      isIncomplete: !seesEverything || !type,
    };
  });
}

const READERS = {
  item: readItems,
  discoveryrule: readRules,
  trigger: readTriggers,
  httptest: readScenarios,
  alert: readAlerts,
};

export type FailedKind = keyof typeof READERS;

const macrosOf = ({ secrets, expanded }: Given): string[] =>
  unique([...secrets, ...expanded].flatMap(macrosIn));

function withMacros(given: Given, lookup: MacroLookup, seesEverything: boolean): Origin {
  const origin = { ...given, secrets: [...given.secrets], open: [...given.open] };
  for (const reference of macrosOf(given)) {
    const found = lookup(reference);
    // A template that the token cannot read may define the macro, or override the global one.
    const isUnseen = !seesEverything && (!found || found.origin === "global");
    const isWithheld = found && found.value === undefined && !given.hidesSecretMacros;
    if (isUnseen || isWithheld) origin.isIncomplete = true;
    if (found?.value === undefined) continue;
    const isSecret = maskMacro(reference, found.value) === MASK;
    (isSecret ? origin.secrets : origin.open).push(found.value);
  }
  return origin;
}

/** By id, the origins with the values of their macros added. */
export async function completeOrigins(zabbix: Reader, all: Given[]): Promise<Map<string, Origin>> {
  const origins = new Map<string, Origin>(indexBy(all, "id"));
  const using = all.filter((given) => macrosOf(given).length > 0);
  if (using.length === 0) return origins;
  const hostids = unique(using.flatMap((given) => given.hostids));
  const definitionsOn = await loadMacroDefinitions(zabbix, hostids);
  const seesEverything = await zabbix.seesEverything();
  for (const given of using) {
    const lookup = macroLookup(definitionsOn(given.hostids));
    origins.set(given.id, withMacros(given, lookup, seesEverything));
  }
  return origins;
}

/** By id. An object that is gone, or that the token cannot read, has none. */
export async function readGiven(
  zabbix: Reader,
  kind: FailedKind,
  ids: string[],
): Promise<Map<string, Given>> {
  return indexBy(ids.length > 0 ? await READERS[kind](zabbix, unique(ids)) : [], "id");
}
