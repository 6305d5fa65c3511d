// What items, discovery rules and web scenarios were given.
import { indexBy } from "../../core/collections.ts";
import { JAVASCRIPT_STEP } from "../../domain/codes.ts";
import {
  hiddenArguments,
  type KeyOwner,
  maskItemKey,
  queriedKeys,
} from "../../domain/masking/keys.ts";
import { CALCULATED, NOT_SUPPORTED } from "../../domain/watch/item-types.ts";
import { completeRows, type Reader } from "../client/reader.ts";
import { walkLinks } from "../walk.ts";
import {
  type Check,
  type Fields,
  type Given,
  HOSTS,
  idsOf,
  namesOf,
  scriptSecrets,
  siteOf,
  textsIn,
  textsOf,
  urlSecrets,
} from "./given.ts";

const HTTP_FIELDS = ["headers", "http_proxy", "ssl_key_password"];
const ITEM_SECRETS = [
  ...HTTP_FIELDS,
  ...["username", "password", "posts", "query_fields", "parameters", "jmx_endpoint"],
];
const SCENARIO_SECRETS = [...HTTP_FIELDS, "http_user", "http_password", "variables"];
const STEP_SECRETS = ["headers", "posts", "query_fields", "variables"];
const MOST_READ_AHEAD = 50;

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

const scriptOf = ({ type, params }: Item): string[] => (type === CALCULATED ? [] : textsOf(params));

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

const queryItems = (zabbix: Reader, where: object): Promise<Item[]> =>
  zabbix.list("item", { ...ITEM_QUERY, selectItemDiscovery: ["key_"], webitems: true, ...where });

const readAhead = new WeakMap<Reader, Promise<Item[]>>();

/** For a run that will show the errors of these hosts' items, which then cost no round trip. */
export function expectItemErrors(zabbix: Reader, hostids: string[]): void {
  const failing = { hostids, filter: { state: NOT_SUPPORTED }, limit: MOST_READ_AHEAD };
  readAhead.set(
    zabbix,
    queryItems(zabbix, failing).catch(() => []),
  );
}

async function listItems(zabbix: Reader, ids: string[]): Promise<Item[]> {
  const atHand = (await readAhead.get(zabbix)) ?? [];
  const items = await completeRows("itemid", ids, atHand, (itemids) =>
    queryItems(zabbix, { itemids }),
  );
  return ids.flatMap((id) => items.get(id) ?? []);
}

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

export const readItems = async (zabbix: Reader, itemids: string[]): Promise<Given[]> =>
  withMasters(zabbix, await listItems(zabbix, itemids));

export const readRules = async (zabbix: Reader, itemids: string[]): Promise<Given[]> =>
  withMasters(zabbix, await zabbix.list("discoveryrule", { ...ITEM_QUERY, itemids }));

export async function readScenarios(zabbix: Reader, httptestids: string[]): Promise<Given[]> {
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
