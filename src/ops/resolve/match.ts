import { some } from "../../core/collections.ts";
import { allEvents } from "../../zabbix/bulk.ts";
import type { Context } from "../../zabbix/context.ts";
import { isZabbixId, lookUpEvent } from "../../zabbix/events.ts";
import { HOST_NAMES, type HostRef, hostsNamed } from "../../zabbix/lookups.ts";
import { PROBLEM_FIELDS, type Problem } from "../../zabbix/problems.ts";
import type { Clue } from "./model/notification.ts";

export type Candidate = Problem & {
  r_eventid: string;
  hosts: HostRef[];
  acknowledges: { clock: string }[];
};

export interface Match {
  candidates: Candidate[];
  /** What identified them. */
  by: string;
  /** False when the text may mean some other problem, even if only one was found. */
  certain: boolean;
}

const QUERY = {
  output: [...PROBLEM_FIELDS, "r_eventid"],
  selectHosts: HOST_NAMES,
  selectAcknowledges: ["clock"],
  value: 1,
} as const;
const NEWEST = { sortfield: ["clock", "eventid"], sortorder: "DESC", limit: 200 };
const WIDEST_ZONE_OFFSET = 14 * 3600;
const ZONE_STEP = 900;
/** A start worked out from an age such as `1d 2h 3m` has lost its seconds. */
const ROUNDED_AGE = 60;
const MAX_IDS = 3;

const fold = (text: string): string =>
  text.normalize("NFKC").toLowerCase().replace(/\s+/g, " ").trim();

/** A notification has no zone, but every zone is a whole number of quarter hours from UTC. */
function timeError(clock: number, wallClock: number): number {
  const gap = Math.abs(clock - wallClock);
  return gap > WIDEST_ZONE_OFFSET + ROUNDED_AGE
    ? Number.POSITIVE_INFINITY
    : Math.abs(gap - Math.round(gap / ZONE_STEP) * ZONE_STEP);
}

/** Time only ranks: if nothing fits it, every candidate stays. */
function closestInTime<Event extends { clock: string }>(
  events: Event[],
  { started, updated }: Clue,
): Event[] | undefined {
  if (started === undefined) return undefined;
  // The age in an update is taken when the message is sent, some seconds after the update.
  return (updated === undefined ? [1, ROUNDED_AGE] : [ROUNDED_AGE])
    .map((tolerance) =>
      events.filter(({ clock }) => timeError(Number(clock), started) <= tolerance),
    )
    .find(({ length }) => length > 0);
}

const wasUpdatedThen = ({ acknowledges }: Candidate, { updated }: Clue): boolean =>
  updated !== undefined && acknowledges.some(({ clock }) => timeError(Number(clock), updated) <= 1);

/** One event in eight falls within a minute of a given time in some zone, so only the very second identifies one. */
const fitsTheSecond = (event: Candidate, clue: Clue): boolean =>
  wasUpdatedThen(event, clue) ||
  (clue.started !== undefined && timeError(Number(event.clock), clue.started) <= 1);

const prefer = (events: Candidate[], test: (event: Candidate) => boolean): Candidate[] =>
  events.some(test) ? events.filter(test) : events;

/** As a whole word, since `web1` is not `web10`. Scripts that have no spaces have no such edges. */
const mentions = (text: string, part: string): boolean =>
  text.includes(part) && new RegExp(`(?<![a-z0-9])${RegExp.escape(part)}(?![a-z0-9])`).test(text);

export function mentionedHost({ hosts }: Candidate, text: string): HostRef | undefined {
  const folded = fold(text);
  return hosts.find(
    ({ host, name }) => mentions(folded, fold(host)) || mentions(folded, fold(name)),
  );
}

const mentionsName = (event: Candidate, clue: Clue): boolean =>
  fold(clue.text).includes(fold(event.name)) ||
  (clue.name !== undefined && fold(event.name).includes(fold(clue.name)));

/** An id may come from another Zabbix, where it means something else. */
function contradicts(event: Candidate, clue: Clue): boolean {
  if (clue.triggerid !== undefined && clue.triggerid !== event.objectid) return true;
  const wrongHost =
    clue.host !== undefined && event.hosts.length > 0 && !mentionedHost(event, clue.text);
  const wrongName = clue.name !== undefined && !mentionsName(event, clue);
  // A host may have been renamed since, and a template may reword the name; the start time then settles it.
  return (wrongHost && wrongName) || ((wrongHost || wrongName) && !closestInTime([event], clue));
}

async function matchById(context: Context, clue: Clue): Promise<Match | undefined> {
  const ids = [...clue.eventids.slice(0, MAX_IDS), ...clue.looseIds.slice(0, MAX_IDS)];
  const events = await Promise.all(ids.map((id) => lookUpEvent(context.zabbix, id)));
  for (const [index, id] of ids.entries()) {
    const event = events[index];
    const isLabelled = clue.eventids.includes(id) || clue.text.replace(/^\W+/, "") === id;
    const isSupported =
      isLabelled ||
      (event &&
        (mentionsName(event, clue) ||
          mentionedHost(event, clue.text) ||
          clue.looseIds.includes(event.objectid) ||
          clue.triggerid === event.objectid));
    if (event && isSupported && !contradicts(event, clue))
      return { candidates: [event], by: "event id", certain: true };
    if (isLabelled) {
      const fault = event
        ? `is "${event.name}" here, which does not fit the text`
        : "does not exist here";
      context.warn(`Event ${id} ${fault}; the text may come from another Zabbix.`);
    }
  }
  return undefined;
}

/** With no name to search for: events that started at a fitting second, or open problems that the text mentions. */
async function matchLoosely({ zabbix }: Context, clue: Clue): Promise<Match> {
  const text = fold(clue.text);
  const fields = ["eventid", "clock", "name"] as const;
  const timed =
    clue.started === undefined
      ? []
      : await allEvents((page) =>
          zabbix.get("event", {
            output: fields,
            value: 1,
            ...around(clue.started as number),
            ...page,
          }),
        );
  const pool =
    closestInTime(timed, clue) ??
    (await allEvents((page) => zabbix.get("problem", { output: fields, ...page })));
  const named = pool.filter(({ name }) => text.includes(fold(name)) || mentions(fold(name), text));
  const byTimeAlone =
    named.length === 0 && clue.name === undefined ? closestInTime(timed, clue) : undefined;
  const eventids = (byTimeAlone ?? named).slice(0, 500).map(({ eventid }) => eventid);
  const events = eventids.length > 0 ? await zabbix.get("event", { ...QUERY, eventids }) : [];
  const onHost = events.filter((event) => mentionedHost(event, text));
  const candidates = prefer(onHost.length > 0 ? onHost : events, (event) =>
    wasUpdatedThen(event, clue),
  );
  return {
    candidates,
    by: byTimeAlone ? "time" : "name in the text",
    certain:
      (clue.host === undefined || onHost.length > 0) &&
      (!byTimeAlone || candidates.every((event) => fitsTheSecond(event, clue))),
  };
}

const asTimestamp = (clock: number): number => Math.max(0, Math.min(clock, 2 ** 31 - 1));

const around = (wallClock: number): object => ({
  time_from: asTimestamp(wallClock - WIDEST_ZONE_OFFSET - ROUNDED_AGE),
  time_till: asTimestamp(wallClock + WIDEST_ZONE_OFFSET + ROUNDED_AGE),
});

async function matchByDescription(context: Context, clue: Clue): Promise<Match> {
  const { zabbix } = context;
  const [hosts, items] = await Promise.all([
    clue.host === undefined ? [] : hostsNamed(zabbix, clue.host),
    clue.itemids.length > 0
      ? zabbix.get("item", {
          output: ["hostid"],
          itemids: clue.itemids.filter(isZabbixId),
          webitems: true,
        })
      : [],
  ]);
  const hostids = [
    ...clue.hostids.filter(isZabbixId),
    ...[...hosts, ...items].map(({ hostid }) => hostid),
  ];
  const hostIsUnknown = clue.host !== undefined && hosts.length === 0;
  if (hostIsUnknown) context.warn(`There is no host '${clue.host}' here.`);

  const narrowing: [string, object | false][] = [
    ["trigger", clue.triggerid !== undefined && { objectids: [clue.triggerid].filter(isZabbixId) }],
    [
      "host and name",
      hostids.length > 0 && clue.name !== undefined && { hostids, search: { name: clue.name } },
    ],
    ["host", hostids.length > 0 && { hostids }],
    ["name", hostids.length === 0 && clue.name !== undefined && { search: { name: clue.name } }],
    // The ticket systems' updates have the bare name as their subject.
    [
      "name",
      clue.updated !== undefined &&
        clue.name === undefined && { filter: { name: clue.text.split("\n")[0] } },
    ],
  ];
  for (const [by, query] of narrowing) {
    if (!query) continue;
    const [newest, nearby] = await Promise.all([
      zabbix.get("event", { ...QUERY, ...NEWEST, ...query }),
      clue.started === undefined
        ? []
        : zabbix.get("event", {
            ...QUERY,
            ...NEWEST,
            ...query,
            ...around(clue.started),
            limit: 2000,
          }),
    ]);
    const updated = (clue.started === undefined ? newest : nearby).filter((event) =>
      wasUpdatedThen(event, clue),
    );
    const timed = closestInTime(updated, clue) ?? some(updated) ?? closestInTime(nearby, clue);
    const sameName = prefer(
      prefer(timed ?? newest, (event) => mentionsName(event, clue)),
      ({ name }) => fold(name) === fold(clue.name ?? ""),
    );
    const [best] = sameName;
    if (!best || (by === "trigger" && contradicts(best, clue))) continue;
    const candidates = timed
      ? sameName
      : prefer(sameName, ({ r_eventid }) => (r_eventid !== "0") === (clue.kind === "recovery"));
    const isNamed = by !== "host" || mentionsName(best, clue);
    // A text that gives an id or a time which no event has is about some other occurrence.
    const certain = timed
      ? !hostIsUnknown && (isNamed || (clue.name === undefined && fitsTheSecond(best, clue)))
      : isNamed &&
        !hostIsUnknown &&
        (clue.started ?? clue.updated) === undefined &&
        clue.eventids.length === 0;
    return { candidates, by: timed ? `${by} and time` : by, certain };
  }
  const loose = await matchLoosely(context, clue);
  return { ...loose, certain: loose.certain && !hostIsUnknown && clue.eventids.length === 0 };
}

/** By event id if the text has one that fits, and otherwise by trigger, host, name and time. */
export const matchClue = async (context: Context, clue: Clue): Promise<Match> =>
  (await matchById(context, clue)) ?? matchByDescription(context, clue);
