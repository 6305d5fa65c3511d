// An item key's arguments are often a login, as in `mysql.ping[user,password]`. An argument
// therefore shows only where its origin says that it is none.
import { MASK } from "./secrets.ts";

/** An item, discovery rule or prototype. Each optional field lets more of its key show. */
export interface KeyOwner {
  key_: string;
  name?: string;
  type?: string;
  /** A discovered item's holds its prototype's key. Zabbix gives any other an empty list. */
  itemDiscovery?: { key_?: string } | unknown[];
}

/** Zabbix's own keys whose arguments all name what to measure. A user's key may share a prefix. */
const OPEN_KEYS = [
  /icmpping(loss|sec|retry)?|sensor|zabbix|web\.test\.\w+|vm\.v?memory\.\w+/,
  /net\.(if\.\w+|dns(\.\w+)?|(tcp|udp)\.(listen|port|service(\.perf)?|socket\.count))/,
  /system\.((cpu|hw|sw|swap)\.[\w.]+|hostname|localtime|stat)|systemd\.unit\.\w+/,
  /vfs\.((fs|dev|dir)\.[\w.]+|file\.(?!reg)\w+)|log(rt)?(\.count)?|eventlog(\.count)?|snmptrap/,
  /perf_(counter|instance)(_en)?(\.discovery)?|service\.info|services|proc_info|wmi\.get(all)?/,
  /jmx(\.discovery|\.get)?|docker\.container(_info|_stats|s\.discovery)|smart\.disk\.get/,
  /registry\.(data|get)|web\.certificate\.get|modbus\.get/,
];
const OPEN_KEY = new RegExp(`^(${OPEN_KEYS.map(({ source }) => source).join("|")})$`);

/** Zabbix's other keys, with the positions, from 0, that take a login or might quote one. */
const CLOSED_POSITIONS: [family: RegExp, positions: number[]][] = [
  [/^proc\.(num|mem|get|cpu\.util)$/, [3]],
  [/^vfs\.file\.reg(exp|match)$/, [1]],
  [/^mqtt\.get$/, [0, 2, 3]],
  [/^vmware\.[\w.]+$/, [0]],
  [/^db\.odbc\.(select|get|discovery)$/, [2]],
  [/^(ssh|telnet)\.run$/, [4]],
];

/** Calculated, dependent and SNMP items: Zabbix sends their keys nowhere, so a key is a label. */
const LABELLED_TYPES = ["15", "18", "20"];
/** Words joined by `_` or `.`, or the name of an SNMP object. */
const LABEL = /^\W*(([a-z]+\d{0,2}([_.]|$))+|[a-z][a-z\d]*[A-Z][\w."/]*|[a-z_.]+)[\W\d]*$/;
/** Such as `sysName.0` and `ifInOctets.{#SNMPINDEX}`. */
const SNMP_INSTANCE = /^[a-z][a-z\d]*[A-Z][A-Za-z\d]*(\.0|(\.\d+)*\.?\{#[\w.]+\})+$/;

/** With no login and no path. */
const ADDRESS = /^([a-z]+:\/\/[\w.-]+|localhost|\d{1,3}(\.\d{1,3}){3})(:\d{1,5})?\/?$/;

const QUOTED = String.raw`"(?:\\"|[^"])*"`;
const MACRO = String.raw`\{(?:\{[^{}]*\}\.\w+\((?:${QUOTED}|[^")])*\)|[$#]?[A-Z\d_.]+(?::(?:${QUOTED}|[^"{}])*)?)\}`;
/** A macro, with the name that a connection string gives it: `Database={$PG.DATABASE}`. */
const NAMED_MACROS = new RegExp(String.raw`(?:\b[A-Za-z]{1,32}=/*)?${MACRO}`, "g");
const ARGUMENT = new RegExp(
  String.raw`(?:^|,)( *(?:${QUOTED} *(?=,|$)|\[(?:${QUOTED}|[^\]"])*\] *(?=,|$)|(?:${MACRO}|[^,])*))`,
  "g",
);
/** The key in an item query, such as `/web1/vfs.fs.size[/,pused]`. */
const QUERIED_KEY = new RegExp(
  String.raw`(?<=/[^/]{0,128}/)[\w.*-]{1,255}\[(?:${QUOTED}|\[[^\]]*\]|[^\]])*(?:\]|$)`,
  "g",
);

export const hasOpenArguments = (family: string): boolean => OPEN_KEY.test(family);

/** The arguments are as written, with their quotes and spaces. */
export function parseKey(key: string): { family: string; args: string[] } {
  const [, family = key, list] = /^([^[]*)\[(.*?)\]?$/s.exec(key) ?? [];
  if (list === undefined) return { family, args: [] };
  // The leading space keeps an empty first argument from swallowing the second.
  const args = [...` ${list}`.matchAll(ARGUMENT)].map(([, arg = ""]) => arg);
  return { family, args: args.with(0, args[0]?.slice(1) ?? "") };
}

export const unquoted = (arg: string): string =>
  arg
    .trim()
    .replace(/^"(.*)"$/s, "$1")
    .replaceAll('\\"', '"');

function isHarmless(arg: string, { name = "", type = "" }: KeyOwner): boolean {
  const literal = arg.replace(NAMED_MACROS, "");
  const hasMacro = literal !== arg;
  if (/^\d{0,5}$/.test(literal) || (hasMacro && /^[^\p{L}\p{N}]*$/u.test(literal))) return true;
  if (ADDRESS.test(arg) || SNMP_INSTANCE.test(arg)) return true;
  if (LABELLED_TYPES.includes(type) && LABEL.test(literal)) return true;
  // The name shows to everyone.
  return name.toLowerCase().includes(arg.toLowerCase());
}

/** Whether each argument shows. What discovery filled in is judged as its prototype wrote it. */
function openArguments(item: KeyOwner, family: string, args: string[]): boolean[] {
  const { key_: prototype = "" } = (item.itemDiscovery ?? {}) as { key_?: string };
  const written = parseKey(prototype).args;
  const [, closed] = CLOSED_POSITIONS.find(([pattern]) => pattern.test(family)) ?? [];
  return args.map((arg, position) => {
    if (closed && !closed.includes(position)) return true;
    const origin = written.length === args.length ? written[position] : undefined;
    if (origin?.includes("{#") && isHarmless(unquoted(origin), item)) return true;
    return isHarmless(unquoted(arg), item);
  });
}

/** The arguments that `maskItemKey` hides. */
export function hiddenArguments(item: KeyOwner): string[] {
  const { family, args } = parseKey(item.key_);
  if (hasOpenArguments(family)) return [];
  const isOpen = openArguments(item, family, args);
  return args.filter((_, position) => !isOpen[position]).map(unquoted);
}

export function maskItemKey(item: KeyOwner): string {
  const { family, args } = parseKey(item.key_);
  if (hasOpenArguments(family)) return item.key_;
  const isOpen = openArguments(item, family, args);
  if (isOpen.every(Boolean)) return item.key_;
  return `${family}[${args.map((arg, position) => (isOpen[position] ? arg : MASK)).join(",")}]`;
}

/** The keys in an expression or a formula. */
export const queriedKeys = (text: string): string[] => text.match(QUERIED_KEY) ?? [];

/** Masks the keys in an expression, a formula or an error. An argument among `openText` shows. */
export const maskQueriedKeys = (
  text: string,
  items: readonly KeyOwner[] = [],
  openText = "",
): string =>
  text.replace(QUERIED_KEY, (key_) =>
    maskItemKey(items.find((item) => item.key_ === key_) ?? { key_, name: openText }),
  );
