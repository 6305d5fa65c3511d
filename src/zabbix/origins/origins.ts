// Reads the origins of errors: first what each object was given, then the macros in that.
import { indexBy, unique } from "../../core/collections.ts";
import { type MacroLookup, macroLookup, macrosIn } from "../../domain/macros.ts";
import type { Origin } from "../../domain/masking/errors.ts";
import { hiddenArguments, maskItemKey } from "../../domain/masking/keys.ts";
import { MASK, maskMacro } from "../../domain/masking/secrets.ts";
import type { Reader } from "../client/reader.ts";
import { loadMacroDefinitions } from "../macros.ts";
import { readItems, readRules, readScenarios } from "./checks.ts";
import {
  type Check,
  type Fields,
  type Given,
  HOSTS,
  type Host,
  idsOf,
  namesOf,
  scriptSecrets,
  textsIn,
  textsOf,
} from "./given.ts";

const ALERT_SECRETS = ["sendto", "subject", "message"];
const MEDIA_SECRETS = ["username", "passwd", "exec_params", "parameters"];
/** Discovery, autoregistration, internal events and services, with their objects. */
const OTHER_EVENT_KINDS = [
  [1, 1],
  [1, 2],
  [2, 3],
  [3, 0],
  [3, 4],
  [3, 5],
  [4, 6],
];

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

type Alert = Check & Record<"alertid" | "mediatypeid", string>;

/** alert.get takes one kind of event at a time, and most alerts are about triggers. */
async function listAlerts(zabbix: Reader, alertids: string[]): Promise<Alert[]> {
  const query = { output: ["alertid", "mediatypeid", ...ALERT_SECRETS], ...HOSTS, alertids };
  const ofTriggers = await zabbix.list<Alert>("alert", query);
  if (ofTriggers.length === alertids.length) return ofTriggers;
  const others = OTHER_EVENT_KINDS.map(([eventsource, eventobject]) =>
    zabbix.list<Alert>("alert", { ...query, eventsource, eventobject }),
  );
  return ofTriggers.concat(...(await Promise.all(others)));
}

async function readAlerts(zabbix: Reader, alertids: string[], rows: Fields[]): Promise<Given[]> {
  // Selected through an alert, a media type comes without its parameters on 6.0.
  const typesOf = (some: Fields[]): Promise<Fields[]> =>
    zabbix.list("mediatype", {
      output: "extend",
      mediatypeids: unique(some.map(({ mediatypeid }) => mediatypeid)),
    });
  const listing = listAlerts(zabbix, alertids);
  const knowsTypes = rows.every(({ mediatypeid }) => mediatypeid !== undefined);
  const [alerts, types] = await Promise.all([
    listing,
    knowsTypes ? typesOf(rows) : listing.then(typesOf),
  ]);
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
  rows: Fields[],
): Promise<Map<string, Given>> {
  return indexBy(ids.length > 0 ? await READERS[kind](zabbix, unique(ids), rows) : [], "id");
}
