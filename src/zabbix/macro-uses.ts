// Every place where a host uses a macro. In a trigger's expression a number is only a threshold;
// anywhere else it may be a port, a filter or how long data is kept.
import { unique } from "../core/collections.ts";
import { Failure } from "../core/errors.ts";
import { macrosIn, parseMacro } from "../domain/macros.ts";
import type { Reader } from "./client/reader.ts";
import { listOnce } from "./once.ts";

type Fields = Record<string, unknown>;

export interface MacroUses {
  /** The triggers whose expressions use it. A prototype has no `triggerid`. */
  thresholds: { triggerid?: string; name: string }[];
  /** Every other use, as in "the filter of discovery rule 'Disks'". */
  others: string[];
}

interface User {
  object: string;
  label: string;
  /** The field that names a row. */
  name: string;
  query: object;
}

/** Listed, since with "extend" Zabbix also looks up each item's last value. */
const ITEM_TEXTS =
  `name key_ delay history trends timeout units params parameters snmp_oid url posts
  headers query_fields status_codes http_proxy username password publickey privatekey ssl_cert_file
  ssl_key_file ssl_key_password jmx_endpoint ipmi_sensor trapper_hosts logtimefmt`.split(/\s+/);

const extended = (...selects: string[]): object =>
  Object.fromEntries(selects.map((select) => [`select${select}`, "extend"]));

const TRIGGER = { output: "extend", ...extended("Functions", "Tags") };
const ITEM = { output: ITEM_TEXTS, ...extended("Preprocessing", "Tags") };
const RULE = extended("Filter", "Overrides", "Preprocessing", "LLDMacroPaths");
const HOST_PROTOTYPE = extended("Macros", "Tags", "Interfaces", "GroupPrototypes");

const USERS: User[] = [
  { object: "trigger", label: "trigger", name: "description", query: TRIGGER },
  { object: "triggerprototype", label: "trigger prototype", name: "description", query: TRIGGER },
  { object: "item", label: "item", name: "name", query: ITEM },
  { object: "itemprototype", label: "item prototype", name: "name", query: ITEM },
  { object: "discoveryrule", label: "discovery rule", name: "name", query: RULE },
  { object: "httptest", label: "web scenario", name: "name", query: extended("Steps", "Tags") },
  { object: "host", label: "host", name: "name", query: extended("Interfaces", "Tags") },
];

/** These are expanded for whichever host they run on. */
const GLOBAL_USERS: User[] = [
  { object: "script", label: "script", name: "name", query: {} },
  {
    object: "action",
    label: "action",
    name: "name",
    query: extended("Operations", "RecoveryOperations", "UpdateOperations"),
  },
];

/** A host's whole configuration is slow to read, and should hold nothing else up. */
const APART = { lane: "macro uses" };

const THRESHOLD_FIELDS = ["expression", "recovery_expression", "functions"];
/** Text that is only read by people, such as "High load (over {$LOAD.MAX})". */
const PROSE_FIELDS = ["name", "description", "comments", "event_name", "opdata", "error"];
/** A `macro` member defines a macro and does not use it, and an action's message is prose. */
const IGNORED_MEMBERS = ["macro", "opmessage"];

function mentions(value: unknown, name: string): boolean {
  if (typeof value === "string") {
    return macrosIn(value).some((reference) => parseMacro(reference).name === name);
  }
  if (typeof value !== "object" || value === null) return false;
  return Object.entries(value).some(
    ([field, member]) => !IGNORED_MEMBERS.includes(field) && mentions(member, name),
  );
}

function usesIn(user: User, rows: Fields[], name: string): MacroUses {
  const uses: MacroUses = { thresholds: [], others: [] };
  for (const row of rows) {
    const title = String(row[user.name]);
    const fields = Object.keys(row).filter(
      (field) => !PROSE_FIELDS.includes(field) && mentions(row[field], name),
    );
    const others = fields.filter((field) => !THRESHOLD_FIELDS.includes(field));
    if (others.length < fields.length) {
      const triggerid = user.object === "trigger" ? String(row.triggerid) : undefined;
      uses.thresholds.push({ triggerid, name: title });
    }
    for (const field of others) {
      uses.others.push(`the ${field.replaceAll("_", " ").trim()} of ${user.label} '${title}'`);
    }
  }
  return uses;
}

async function readUses(zabbix: Reader, user: User, scope: object, name: string) {
  const query = { output: "extend", ...user.query, ...scope };
  return usesIn(user, await listOnce<Fields>(zabbix, user.object, query, APART), name);
}

/** A role that may not read scripts or actions is like one to which Zabbix shows none. */
function noneIfForbidden(error: unknown): MacroUses[] {
  if (error instanceof Failure && error.code === "PERMISSION_DENIED") return [];
  throw error;
}

type Linking = Fields & { templates: { templateid: string }[] };

/** Discovery copies a host's macros to the hosts that it creates, whose templates may use them. */
async function discoveredHostUses(zabbix: Reader, hostid: string, name: string) {
  const rules = await listOnce<{ hostPrototypes: { hostid: string }[] }>(zabbix, "discoveryrule", {
    output: ["itemid"],
    selectHostPrototypes: ["hostid"],
    hostids: [hostid],
  });
  const hostids = rules.flatMap((rule) => rule.hostPrototypes.map((own) => own.hostid));
  if (hostids.length === 0) return [];
  const query = { output: "extend", ...HOST_PROTOTYPE, selectTemplates: ["templateid"], hostids };
  const prototypes = await listOnce<Linking>(zabbix, "hostprototype", query);
  const user = { object: "hostprototype", label: "host prototype", name: "name", query };
  const linked = prototypes.flatMap(({ templates }) => templates.map((own) => own.templateid));
  const inherited = USERS.map((each) => readUses(zabbix, each, { hostids: unique(linked) }, name));
  return [usesIn(user, prototypes, name), ...(await Promise.all(inherited))];
}

/** The uses of a macro's name, in any context, on a host or template. */
export async function macroUses(zabbix: Reader, hostid: string, macro: string): Promise<MacroUses> {
  const { name } = parseMacro(macro);
  const parts = await Promise.all([
    ...USERS.map((user) => readUses(zabbix, user, { hostids: [hostid] }, name)),
    ...GLOBAL_USERS.map((user) => readUses(zabbix, user, {}, name).catch(noneIfForbidden)),
    discoveredHostUses(zabbix, hostid, name),
  ]);
  const found = parts.flat();
  return {
    thresholds: found.flatMap(({ thresholds }) => thresholds),
    others: unique(found.flatMap(({ others }) => others)),
  };
}
