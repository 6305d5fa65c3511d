// What a single line of a notification says: the wording of Zabbix's templates and of common translations.

import { parseWall } from "../../../domain/calendar.ts";
import { zabbixSeconds } from "../../../domain/time.ts";

export type Kind =
  "problem" | "recovery" | "update" | "service" | "discovery" | "autoregistration" | "unknown";

/** Labels by what their value means, in lower case and without spaces. */
const LABELS = {
  problemId:
    "originalproblemid originaleventid problemid idпроблемы iddoproblema iddelproblema idduproblème",
  eventId: "eventid 事件id 告警id idсобытия iddoevento iddelevento ereignisid イベントid",
  recoveryId: "recoveryeventid eventrecoveryid recoveryid 恢复id",
  looseId: "dedupkey deduplicationkey alertkey incidentkey alias",
  triggerId: "triggerid idтриггера 触发器id iddatrigger",
  hostId: "hostid",
  itemId: "itemid originalitemid",
  host: "host hostname eventhost 告警主机 故障主机 恢复主机 主机 主机名 主机名称 хост узел узелсети имяузла servidor equipo hôte ホスト",
  source: "source",
  name: "problemname eventname trigger triggername serviceproblemname summary 告警信息 告警名称 问题名称 故障名称 恢复信息 проблема имяпроблемы названиепроблемы триггер problema nomedoproblema problème",
  time: "eventtime eventdate time 告警时间 故障时间 время времясобытия hora horário",
  recoveryTime: "recoverytime 恢复时间 времявосстановления",
  updateTime: "eventupdatetime",
  duration: "problemduration duration age eventage 持续时间 длительность duração",
  status: "status triggerstatus eventstatus 当前状态 告警状态 статус",
  freeText: "triggerdescription servicedescription description",
  details: "details",
  discovery: "discoveryrule",
  address: "deviceip",
  autoregistration: "agentport",
  other:
    "severity triggerseverity operationaldata opdata triggeropdata eventtags eventhostip service incident incidentnumber",
};

export type Field = keyof typeof LABELS;

const FIELDS = new Map(
  Object.entries(LABELS).flatMap(([field, labels]) =>
    labels.split(" ").map((label) => [label, field as Field]),
  ),
);

export interface Labelled {
  field: Field;
  label: string;
  value: string;
  /** Cards put a value in a column or on the next line, with no colon. */
  onCard: boolean;
}

export function readLabel(line: string): Labelled | undefined {
  const end = line.search(/[:：=\t]| {2}|$/);
  const label = line
    .slice(0, end)
    .toLowerCase()
    .replace(/[\s_".-]/g, "");
  const field = FIELDS.get(label);
  const rest = line.slice(end).trim();
  const onCard = !/^[:：=]/.test(rest);
  return field && { field, label, value: onCard ? rest : rest.slice(1).trim(), onCard };
}

const AGE = /\d{1,5}[dhms](?: \d{1,2}[dhms]){0,3}/.source;

export const readAge = (text: string): number | undefined =>
  new RegExp(`(?:^|\\bin |\\bage is )(${AGE})\\b`)
    .exec(text)?.[1]
    ?.split(" ")
    .reduce((sum, part) => sum + (zabbixSeconds(part) ?? 0), 0);

/** A date and a time of day, in either order, as wall seconds. */
export function readStamp(text: string): number | undefined {
  const [date, time] = [
    /\d{4}[-./]\d\d[-./]\d\d/.exec(text)?.[0],
    /\d\d?:\d\d(?::\d\d)?/.exec(text)?.[0],
  ];
  return date && time ? parseWall(date, time) : undefined;
}

const SUBJECTS: [Kind, RegExp][] = [
  ["service", /^Service "[^"]*" (?:problem|resolved in (?<age>[\w ]+)): (?<name>.+)/],
  ["service", /^Changed "[^"]*" service status to .{1,40} in (?<age>\d[\w ]*)$/],
  ["discovery", /^Discovery: (?:UP|DOWN|DISCOVERED|LOST) (?<host>\S+)/i],
  ["autoregistration", /^Auto ?registration: (?<host>.+)/i],
  ["update", /^(?:Updated problem(?: in (?<age>[\w ]+))?|UPDATE): (?<name>.+)/],
  [
    "recovery",
    /^(?:(?:Resolved(?: in (?<age>[\w ]+))?|OK|Resolvido|Resuelto|Решено):|\[(?:RESOLVED|OK)\]) (?<name>.+)/i,
  ],
  ["problem", /^Alerta: (?<name>.+) \* (?<host>.+)/],
  [
    "problem",
    /^(?:(?:(?:Internal )?Problem|Alerta|Disaster|High|Average|Warning|Information|Not classified):|\[PROBLEM\]) (?<name>.+)/i,
  ],
];

export interface Subject {
  kind: Kind;
  name?: string;
  host?: string;
  age?: string;
}

export function readSubject(line: string): Subject | undefined {
  const subject = line.replace(
    /^(?:(?:Subject|Summary|Title|Re|Fwd?|AW|WG)(?::|\t| {2})\s*|\[(?:EXT|EXTERNAL|Zabbix)\] )+/i,
    "",
  );
  for (const [kind, pattern] of SUBJECTS) {
    const groups = pattern.exec(subject)?.groups;
    if (groups) return { kind, ...groups };
  }
  return undefined;
}

/** The sentence that opens a body, and which moment its time is. */
const HEADLINES: [Kind, "time" | "recoveryTime" | "updateTime", RegExp][] = [
  ["service", "time", /^Service problem started at/],
  ["service", "recoveryTime", /^Service "[^"]*" has been resolved/],
  ["service", "updateTime", /^Changed "[^"]*" service status to/],
  [
    "problem",
    "time",
    /^(?:(?:(?:Internal )?problem )?started at|Проблема началась|Problema iniciado)/i,
  ],
  [
    "recovery",
    "recoveryTime",
    /^(?:Problem has been resolved|Resolved in \d|Проблема (?:была )?решена|Problema resolvido)/i,
  ],
];

export const readHeadline = (line: string): (typeof HEADLINES)[number] | undefined =>
  HEADLINES.find(([, , pattern]) => pattern.test(line));

const ACTION =
  /\b(?:(?:un)?acknowledged|commented|changed severity|closed|(?:un)?suppressed|ranked)\b/;
const UPDATED_AT = new RegExp(` problem(?: in ${AGE})? at [\\d.]{10} [\\d:]{8}`);

export const hasAction = (line: string): boolean => ACTION.test(line);

/** The ` problem [in 9m] at DATE TIME` of a line that says who updated a problem. */
export const readUpdate = (line: string): string | undefined =>
  hasAction(line) ? UPDATED_AT.exec(line)?.[0] : undefined;

/** The host of `1. Item name (Host name:item.key[x]): value`. Both names may hold brackets of their own. */
export function readItemHost(line: string): string | undefined {
  const end = /^\d\. /.test(line) ? line.search(/:[\w.-]+(?:\[|\):)/) : -1;
  for (let at = end, depth = 0; at >= 0; at--) {
    if (line[at] === ")") depth++;
    if (line[at] === "(" && depth-- === 0) return line.slice(at + 1, end);
  }
  return undefined;
}

/** Drops the address that cards and PagerDuty append. Elsewhere `[primary]` is part of a visible name. */
export function withoutAddress({ field, value, onCard }: Labelled): string {
  const [suffix = "", bracketed, trailing] = / (?:\[([^\s[\]]*)\]|: (\S+))$/.exec(value) ?? [];
  const isAddress =
    onCard || field === "source" || /[.:].*[.:]|^localhost$|^$/.test(bracketed ?? trailing ?? "");
  return isAddress ? value.slice(0, value.length - suffix.length).trim() : value;
}
