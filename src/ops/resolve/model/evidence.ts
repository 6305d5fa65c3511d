// Holds each problem that Zabbix offered against the paste: what agrees, and what does not.
import { unique } from "../../../core/collections.ts";
import { DAY, MINUTE } from "../../../domain/calendar.ts";
import { type Clues, readClues } from "./clues.ts";
import { LINK, type Link, readLink } from "./links.ts";
import { EMAIL, mentions, type Term, takeTerms } from "./mentions.ts";
import { fold } from "./paste.ts";
import { clocksAt, readTimes, SENDING_DELAY, type Times } from "./times.ts";

export interface Occurrence {
  eventid: string;
  objectid: string;
  name: string;
  /** Its trigger's name, which a template may print instead. */
  triggerName?: string;
  isOfService: boolean;
  started: number;
  /** Set once it is resolved. */
  recovery?: { eventid: string; clock?: number };
  updates: { clock: number; message: string }[];
  hosts: { hostid: string; host: string; name: string }[];
}

/** A name, address or link by which the paste may mean some hosts. */
export interface HostSign {
  text: string;
  hostids: string[];
  isAddress?: boolean;
}

export interface Fit<Event extends Occurrence = Occurrence> {
  event: Event;
  /** Each of these holds what the paste has of the event's. */
  names: string[];
  hosts: string[];
  ids: string[];
  triggerids: string[];
  /** The times of its start, recovery and updates. */
  clocks: number[];
  /** Those that an age counts back from to its start. */
  agedClocks: number[];
  lengths: number[];
  /** Its host shows in the paste, if only as a part of its name. */
  hasHost: boolean;
  /** Hosts in the paste that are not its own. */
  otherHosts: string[];
  /** Its id is in the paste, though perhaps as some other number. */
  hasNumber: boolean;
  hasUpdate: boolean;
  /** A time in the paste may be when a message about it was sent. */
  isNearInTime: boolean;
}

export interface Reading<Event extends Occurrence = Occurrence> {
  /** The folded paste, without the comments of updates. */
  text: string;
  clues: Clues;
  links: Link[];
  /** The hosts that it names. */
  hosts: HostSign[];
  fits: Fit<Event>[];
}

const SHORTEST_FRAGMENT = 8;
const LONGEST_TYPED_NAME = 255;

/** The longest fixed part of a trigger's name, if the paste has all its fixed parts. */
function fixedPart(text: string, triggerName: string): string[] {
  const parts = fold(triggerName)
    .split(/\{[^{}]*\}+/)
    .map((part) => part.trim())
    .sort((a, b) => b.length - a.length);
  const [longest = ""] = parts;
  const isTelling = parts.length === 1 || longest.length >= SHORTEST_FRAGMENT;
  return isTelling && parts.every((part) => text.includes(part)) ? [longest] : [];
}

/** The start of a name that a card or an SMS cut short. */
function cutPart(text: string, name: string): string[] {
  const start = text.indexOf(name.slice(0, SHORTEST_FRAGMENT));
  const [cut = ""] = text.slice(start, start + name.length + 3).split(/ ?\.{3}/);
  return start >= 0 && cut.length > SHORTEST_FRAGMENT && name.startsWith(cut) ? [cut] : [];
}

/** What the paste gives as a problem's name: a labelled field, or all of a short line. */
export function typedName(text: string): string | undefined {
  const typed = readClues(text).unknownName ?? text;
  const isName = typed.length <= LONGEST_TYPED_NAME && /^.*\p{L}{2}.*$/u.test(typed);
  return isName ? typed.replace(/ ?\.{3}$/, "") : undefined;
}

/** Gives the spellings under which the paste may hold an event's name. */
function nameSpeller(text: string, events: Occurrence[]): (event: Occurrence) => string[] {
  const [oneLine, typed] = [text.replaceAll("\n", " "), typedName(text)];
  const names = new Set(unique(events.map(({ name }) => name)).map(fold));
  const part = typed === undefined || names.has(typed) ? undefined : typed;
  const known = new Map<string, string[]>();
  return ({ name, triggerName = name }) =>
    known.getOrInsertComputed(`${name}\n${triggerName}`, () => {
      const folded = fold(name);
      const inPart = part && mentions(folded, { text: part }) ? [part] : [];
      return [folded, ...fixedPart(oneLine, triggerName), ...cutPart(oneLine, folded), ...inPart];
    });
}

/** An update's comment is anybody's words, and may name any other problem. */
function withoutComments(text: string, events: Occurrence[]): string {
  const times = readTimes(text);
  const comments = events
    .flatMap(({ updates }) => updates)
    .filter(({ clock }) => clocksAt(times, clock, SENDING_DELAY).length > 0)
    .map(({ message }) => fold(message));
  return unique(comments)
    .filter((comment) => comment !== "" && text.replaceAll("\n", " ").includes(comment))
    .reduce((rest, comment) => {
      const pattern = comment.split(" ").map(RegExp.escape).join("\\s+");
      // Only once: a comment may repeat the host or the name, which still count elsewhere.
      return rest.replace(new RegExp(`(?<![\\p{L}\\d:.])${pattern}(?![\\p{L}\\d:])`, "u"), " ");
    }, text);
}

export const signsOf = ({ hostid, host, name }: Occurrence["hosts"][number]): HostSign[] =>
  unique([host, name]).map((text) => ({ text, hostids: [hostid] }));

/** An address that several hosts share means the one that the paste also names. */
function narrowAddresses(signs: HostSign[]): HostSign[] {
  const named = new Set(signs.flatMap(({ isAddress, hostids }) => (isAddress ? [] : hostids)));
  return signs.map((sign) => {
    const shared = sign.hostids.filter((hostid) => named.has(hostid));
    return shared.length > 0 ? { ...sign, hostids: shared } : sign;
  });
}

/** When it began, was updated and ended. */
export const momentsOf = ({ started, recovery, updates }: Occurrence): number[] => [
  started,
  ...updates.map(({ clock }) => clock),
  ...(recovery?.clock ? [recovery.clock] : []),
];

function fitTimes(event: Occurrence, times: Times) {
  const { started, recovery, updates } = event;
  const updated = updates.map(({ clock }) => clock);
  const moments = momentsOf(event);
  const duration = recovery?.clock === undefined ? undefined : recovery.clock - started;
  // Past a day, Zabbix leaves out the seconds.
  const shown = [duration, duration && duration > DAY && duration - (duration % MINUTE)];
  return {
    clocks: unique(moments.flatMap((moment) => clocksAt(times, moment))),
    agedClocks: unique(times.lengths.flatMap((age) => clocksAt(times, started + age))),
    lengths: times.lengths.filter((length) => shown.includes(length)),
    hasUpdate: updated.some((moment) => clocksAt(times, moment).length > 0),
    isNearInTime: moments.some((moment) => clocksAt(times, moment, SENDING_DELAY).length > 0),
  };
}

function fitHosts(event: Occurrence, signs: HostSign[], names: string[]) {
  const isOwn = ({ hostids }: HostSign): boolean =>
    event.hosts.some(({ hostid }) => hostids.includes(hostid));
  const hosts = unique(signs.filter(isOwn).map(({ text }) => text));
  const others = unique(signs.map(({ text }) => text)).filter((text) => !hosts.includes(text));
  const isInName = (term: string): boolean =>
    names.some((name) => mentions(name, { text: fold(term), isHost: true }));
  const isNamed = event.hosts.some(({ host, name }) => isInName(host) || isInName(name));
  return {
    hosts,
    otherHosts: event.isOfService ? [] : others,
    hasHost: hosts.length > 0 || (others.length === 0 && isNamed),
  };
}

export const idsOf = ({ eventid, recovery }: Occurrence): string[] =>
  recovery ? [eventid, recovery.eventid] : [eventid];

/** Adds the ids in links to those in the text. */
function withLinks(clues: Clues, links: Link[]): Clues {
  const stated = links.flatMap(({ eventids }) => eventids);
  const likely = links.flatMap(({ numbers }) => numbers);
  return {
    ...clues,
    statedIds: unique([...stated, ...clues.statedIds]),
    likelyIds: unique([...clues.likelyIds, ...likely]),
    numbers: unique([...stated, ...clues.numbers, ...likely]),
  };
}

/** `paste` is folded. `known` are the hosts that Zabbix found by the paste's words and links. */
export function readAgainst<Event extends Occurrence>(
  paste: string,
  events: Event[],
  known: HostSign[],
): Reading<Event> {
  const text = withoutComments(paste, events);
  const spellingsOf = nameSpeller(text, events);
  const addresses = unique(text.match(LINK) ?? []);
  const allSigns = events
    .flatMap(({ hosts }) => hosts)
    .flatMap(signsOf)
    .concat(known)
    .map((sign): HostSign => ({ ...sign, text: fold(sign.text) }));
  const terms: Term[] = [
    ...allSigns.map(({ text }) => ({ text, isHost: true })),
    ...[...addresses, ...(text.match(EMAIL) ?? []), ...events.flatMap(spellingsOf)].map((text) => ({
      text,
    })),
  ];
  const { found, rest } = takeTerms(text, terms);
  const links = addresses.filter((address) => found.has(address)).map(readLink);
  const clues = withLinks(readClues(rest), links);
  const present = allSigns.filter((sign) => found.has(sign.text));
  const signs = narrowAddresses([
    ...new Map(present.map((sign) => [`${sign.text} ${sign.hostids}`, sign])).values(),
  ]);
  const triggerids = [...links.flatMap((link) => link.triggerids), ...clues.numbers];
  // Beside a stated id of a known event, other numbers are some other thing's.
  const isStated = events.some((event) => idsOf(event).some((id) => clues.statedIds.includes(id)));
  const ids = isStated ? clues.statedIds : clues.likelyIds;

  const fits = events.map((event): Fit<Event> => {
    const names = unique(spellingsOf(event).filter((spelling) => found.has(spelling)));
    const times = fitTimes(event, clues.times);
    return {
      event,
      names,
      ids: idsOf(event).filter((id) => ids.includes(id)),
      triggerids: triggerids.includes(event.objectid) && !event.isOfService ? [event.objectid] : [],
      hasNumber: idsOf(event).some((id) => clues.numbers.includes(id)),
      ...fitHosts(event, signs, names),
      ...times,
      lengths: clues.isRecovery ? times.lengths : [],
    };
  });
  return { text, clues, links, hosts: signs, fits };
}
