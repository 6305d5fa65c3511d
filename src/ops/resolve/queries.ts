// What Zabbix is asked about a paste. Each read is bounded, and says if it was cut short.
import { unique, uniqueBy } from "../../core/collections.ts";
import { DAY } from "../../domain/calendar.ts";
import type { Window } from "../../domain/time.ts";
import type { Reader } from "../../zabbix/client/reader.ts";
import type { Context } from "../../zabbix/context.ts";
import {
  isResolved,
  lookUpEvent,
  PROBLEM,
  type ProblemEvent,
  RECOVERY,
  recoveryClocks,
  TRIGGER_EVENTS,
} from "../../zabbix/events.ts";
import { HOST_NAMES } from "../../zabbix/lookups.ts";
import { PROBLEM_FIELDS } from "../../zabbix/problems.ts";
import { SUPPRESSIONS } from "../../zabbix/suppressions.ts";
import { type HostSign, type Occurrence, signsOf } from "./model/evidence.ts";
import { type Link, siteOf } from "./model/links.ts";
import type { SentMessages } from "./model/verdict.ts";

const QUERY = {
  output: [...PROBLEM_FIELDS, "source", "object", "ns", "value", "r_eventid"],
  selectHosts: HOST_NAMES,
  selectAcknowledges: ["clock", "message"],
  ...SUPPRESSIONS,
  selectRelatedObject: ["description"],
} as const;
const NEWEST_FIRST = { sortfield: ["clock", "eventid"], sortorder: "DESC" };
const SERVICE_SOURCE = "4";

const MOST_NEWEST = 200;
const MOST_IN_A_WINDOW = 1000;
const MOST_SCANNED = 20_000;
const MOST_INTERFACES = 1000;
/** An address that more hosts share, such as 127.0.0.1, says nothing. */
const MOST_SHARING = 20;
const MOST_ALIKE = 200;
const MOST_MESSAGES = 500;
/** Names have no index, so a search by name goes back only this far, or to the text's date. */
const SEARCHED_BY_NAME = 30 * DAY;

export type EventRecord = ProblemEvent & { relatedObject?: { description?: string } };
export type Candidate = Occurrence & { record: EventRecord };

export interface Pool {
  records: EventRecord[];
  isCut: boolean;
}

/** The problems among the records, each with the time of its recovery if that is among them too. */
export function candidatesOf(records: EventRecord[], ended: Map<string, number>): Candidate[] {
  const clocks = new Map([
    ...records.map((row) => [row.eventid, Number(row.clock)] as const),
    ...ended,
  ]);
  const problems = records.filter(({ value }) => value === PROBLEM);
  return uniqueBy(problems, "eventid").map((record) => ({
    record,
    eventid: record.eventid,
    objectid: record.objectid,
    name: record.name,
    triggerName: record.relatedObject?.description,
    isOfService: record.source === SERVICE_SOURCE,
    started: Number(record.clock),
    recovery: isResolved(record)
      ? { eventid: record.r_eventid, clock: clocks.get(record.r_eventid) }
      : undefined,
    updates: record.acknowledges.map(({ clock, message }) => ({ clock: Number(clock), message })),
    hosts: record.hosts,
  }));
}

export const eventsById = async (zabbix: Reader, eventids: string[]): Promise<EventRecord[]> =>
  eventids.length > 0 ? zabbix.list<EventRecord>("event", { ...QUERY, eventids }) : [];

/** The problems that some recoveries ended, and those of services and internal events. */
export async function otherEventsById(zabbix: Reader, eventids: string[]): Promise<EventRecord[]> {
  const events = await Promise.all(eventids.map((eventid) => lookUpEvent(zabbix, eventid)));
  return events.filter((event): event is ProblemEvent => event !== undefined);
}

export const isRecoveryRecord = ({ value }: EventRecord): boolean => value === RECOVERY;

export const endsOf = (zabbix: Reader, candidates: Candidate[]): Promise<Map<string, number>> =>
  recoveryClocks(
    zabbix,
    candidates.map(({ record }) => record),
    TRIGGER_EVENTS,
  );

/** The hosts whose name or address is exactly one of the phrases. */
export async function hostsByPhrase(zabbix: Reader, phrases: string[]): Promise<HostSign[]> {
  if (phrases.length === 0) return [];
  const words = phrases.filter((phrase) => /^[\w.:-]+$/.test(phrase));
  // With `searchByAny`, the fields of a filter are alternatives.
  const [hosts, interfaces] = await Promise.all([
    zabbix.get("host", {
      output: HOST_NAMES,
      filter: { name: phrases, host: phrases.filter((phrase) => /^[\w .-]+$/.test(phrase)) },
      searchByAny: true,
    }),
    words.length === 0
      ? []
      : zabbix.get("hostinterface", {
          output: ["hostid", "ip", "dns"],
          filter: { ip: words, dns: words },
          searchByAny: true,
          limit: MOST_INTERFACES,
        }),
  ]);
  const addresses = interfaces.flatMap(({ hostid, ip, dns }) =>
    [ip, dns].filter((text) => words.includes(text)).map((text) => ({ text, hostid })),
  );
  const byAddress = [...Map.groupBy(addresses, ({ text }) => text)].map(([text, rows]) => ({
    text,
    hostids: unique(rows.map(({ hostid }) => hostid)),
    isAddress: true,
  }));
  return [
    ...hosts.flatMap(signsOf),
    ...byAddress.filter(({ hostids }) => hostids.length <= MOST_SHARING),
  ];
}

/** The hosts whose visible name has one of these in it, in any case. */
export async function hostsContaining(zabbix: Reader, names: string[]): Promise<HostSign[]> {
  const lists = await Promise.all(
    names.map((name) =>
      zabbix.get("host", { output: HOST_NAMES, search: { name }, limit: MOST_ALIKE }),
    ),
  );
  return lists.flat().flatMap(signsOf);
}

/** The hosts that links to their pages, or to their items' pages, lead to. */
export async function hostsByLink(zabbix: Reader, links: Map<string, Link>): Promise<HostSign[]> {
  const itemids = [...links.values()].flatMap((link) => link.itemids);
  const query = { output: ["itemid", "hostid"], itemids, webitems: true } as const;
  const items = itemids.length > 0 ? await zabbix.get("item", query) : [];
  const signs = [...links].map(([text, link]) => {
    const linked = items.filter(({ itemid }) => link.itemids.includes(itemid));
    return { text, hostids: [...link.hostids, ...linked.map(({ hostid }) => hostid)] };
  });
  return signs.filter(({ hostids }) => hostids.length > 0);
}

/** The newest events that match, those in the windows, and the open problems of any age. */
export async function readPool(
  { zabbix, now }: Context,
  where: object,
  windows: Window[],
): Promise<Pool> {
  const isIndexed = "hostids" in where || "objectids" in where;
  const read = (more: object) =>
    zabbix.list<EventRecord>("event", { ...QUERY, ...NEWEST_FIRST, ...where, ...more });
  const [open, newest, ...dated] = await Promise.all([
    zabbix.get("problem", { output: ["eventid"], ...where, limit: MOST_NEWEST }),
    read({ limit: MOST_NEWEST, time_from: isIndexed ? undefined : now - SEARCHED_BY_NAME }),
    ...windows.map(({ from, to }) =>
      read({ limit: MOST_IN_A_WINDOW, time_from: from, time_till: to }),
    ),
  ]);
  const records = [newest, ...dated].flat();
  const seen = new Set(records.map(({ eventid }) => eventid));
  const older = open.map(({ eventid }) => eventid).filter((eventid) => !seen.has(eventid));
  const isCut =
    windows.length > 0
      ? dated.some(({ length }) => length === MOST_IN_A_WINDOW)
      : newest.length === MOST_NEWEST;
  return { records: records.concat(await eventsById(zabbix, older)), isCut };
}

/** The problems that began within the windows at a second that `fits`. */
export async function readByStart(
  zabbix: Reader,
  windows: Window[],
  fits: (started: number) => boolean,
): Promise<Pool> {
  const query = { output: ["eventid", "clock"], value: PROBLEM, limit: MOST_SCANNED } as const;
  const lists = await Promise.all(
    windows.map(({ from, to }) =>
      zabbix.get("event", { ...query, time_from: from, time_till: to }),
    ),
  );
  const fitting = lists.flat().filter(({ clock }) => fits(Number(clock)));
  const eventids = unique(fitting.map(({ eventid }) => eventid));
  return {
    records: await eventsById(zabbix, eventids.slice(0, MOST_IN_A_WINDOW)),
    isCut:
      eventids.length > MOST_IN_A_WINDOW || lists.some(({ length }) => length === MOST_SCANNED),
  };
}

/** The messages are only compared with the paste, and never shown. */
export async function readSent(zabbix: Reader, problems: Candidate[]): Promise<SentMessages> {
  const problemOf = new Map(
    problems.flatMap(({ eventid, recovery }) => [
      [eventid, eventid],
      [recovery?.eventid ?? eventid, eventid],
    ]),
  );
  const alerts = await zabbix.get("alert", {
    output: ["eventid", "subject", "message"],
    eventids: [...problemOf.keys()],
    limit: MOST_MESSAGES,
  });
  const sent: SentMessages = new Map();
  // A part of the messages could single out the wrong problem.
  if (alerts.length === MOST_MESSAGES) return sent;
  for (const { eventid, subject, message } of alerts)
    sent.getOrInsert(problemOf.get(eventid) ?? eventid, []).push({ subject, message });
  return sent;
}

/** The addresses that this Zabbix puts in its own notifications, which need not be the API's. */
export async function ownSites({ zabbix }: Context): Promise<string[]> {
  const [settings, macros] = await Promise.allSettled([
    zabbix.call("settings.get", { output: ["url"] }) as Promise<{ url?: string }>,
    zabbix.get("usermacro", {
      output: ["value"],
      globalmacro: true,
      filter: { macro: "{$ZABBIX.URL}" },
    }),
  ]);
  const urls = [
    settings.status === "fulfilled" && settings.value.url,
    macros.status === "fulfilled" && macros.value[0]?.value,
  ];
  return urls.flatMap((url) => (url ? siteOf(url) : []));
}
