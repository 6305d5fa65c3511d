// Chooses among the problems that fit a paste, and says whether the choice is certain.
import { firstFilled } from "../../../core/collections.ts";
import { WEEK } from "../../../domain/calendar.ts";
import type { Clues } from "./clues.ts";
import {
  doubtsAbout,
  has,
  hasFirmId,
  hasStatedId,
  hasTime,
  marksOf,
  type Setting,
} from "./doubts.ts";
import { type Fit, idsOf, momentsOf, type Occurrence, type Reading } from "./evidence.ts";
import { fold, plainLines } from "./paste.ts";
import { isTimeInZone, readTimes } from "./times.ts";

/** What Zabbix sent, by the problem's event id. */
export type SentMessages = Map<string, Message[]>;
type Message = Record<"subject" | "message", string>;

export interface Verdict<Event extends Occurrence> {
  /** Likeliest first. */
  fits: Fit<Event>[];
  /** Why the first is not certain. Empty if it is. */
  doubts: string[];
  /** Problems whose messages could settle the doubts, if they are read. */
  contenders: Event[];
}

const prefer = <Item>(items: Item[], test: (item: Item) => boolean): Item[] =>
  firstFilled([items.filter(test), items]);

/** Whether the paste says which problem it is, and not only where or when. */
export const isIdentified = (fit: Fit, clues: Clues): boolean =>
  has(fit.names) || has(fit.triggerids) || hasStatedId(fit, clues);

/** The problems with the best kind of support that any has. */
function supported<Event extends Occurrence>({ fits, clues }: Reading<Event>): Fit<Event>[] {
  const best = firstFilled([
    fits.filter((fit) => isIdentified(fit, clues)),
    fits.filter((fit) => fit.hasHost && (has(fit.ids) || hasTime(fit))),
    fits.filter((fit) => fit.hasHost),
    fits.filter((fit) => has(fit.ids) && clues.isBare),
    fits.filter((fit) => hasTime(fit) || fit.isNearInTime),
  ]);
  return prefer(best, (fit) => fit.hasHost || !has(fit.otherHosts));
}

const isSubset = (part: unknown[], whole: unknown[]): boolean =>
  part.every((item) => whole.includes(item));

const evidenceOf = (fit: Fit): string[] => [
  ...marksOf(fit),
  ...fit.names,
  ...fit.hosts,
  ...fit.triggerids,
];

const explainsMore = (more: string[], less: string[]): boolean =>
  more.length > less.length && isSubset(less, more);

/** A rival stays if it explains something of its own, as a second notification would. */
function outranks(fit: Fit, rival: Fit): boolean {
  if (explainsMore(evidenceOf(fit), evidenceOf(rival))) return true;
  if (has(rival.names) && !has(fit.names)) return false;
  const isSeparate = !isSubset(rival.names, fit.names) && !isSubset(rival.hosts, fit.hosts);
  // A service's notification lists the problems that caused it.
  return explainsMore(marksOf(fit), marksOf(rival)) && (!isSeparate || fit.event.isOfService);
}

function unbeaten<Event extends Occurrence>(fits: Fit<Event>[]): Fit<Event>[] {
  const kinds = [...Map.groupBy(fits, (fit) => evidenceOf(fit).join("\n")).values()];
  const samples = kinds.map(([sample]) => sample as Fit);
  return kinds.filter((_, at) => !samples.some((fit) => outranks(fit, samples[at] as Fit))).flat();
}

const isRecent = (event: Occurrence, now: number): boolean =>
  !event.recovery || Math.max(...momentsOf(event)) > now - WEEK;

/** Among problems that explain the same, those that the paste's other signs favour. */
function breakTie<Event extends Occurrence>(tied: Fit<Event>[], clues: Clues, setting: Setting) {
  const { serverZone, now } = setting;
  if (new Set(tied.map((fit) => evidenceOf(fit).join())).size > 1) return tied;
  const tests: ((fit: Fit) => boolean)[] = [
    ({ event }) =>
      serverZone !== undefined &&
      momentsOf(event).some((moment) => isTimeInZone(clues.times, moment, serverZone)),
    ({ agedClocks }) => has(agedClocks),
    ({ event }) => clues.isRecovery && event.recovery !== undefined,
    ({ event }) => !has(clues.times.dates) && !has(clues.times.clocks) && isRecent(event, now),
  ];
  return tests.reduce((left, test) => prefer(left, test), tied);
}

const oneLine = (text: string): string => fold(plainLines(text).join(" "));

/** The problems about which Zabbix sent the paste, or else the only one sent with its numbers. */
function sentAbout<Event extends Occurrence>(
  fits: Fit<Event>[],
  { clues, text }: Reading,
  sent: SentMessages,
): Fit<Event>[] {
  const ids = fits.flatMap(({ event }) => idsOf(event));
  const numbers = clues.numbers.filter((number) => ids.includes(number));
  const { clocks } = clues.times;
  if (!has(numbers) && !has(clocks)) return [];
  const holdsAll = ({ subject, message }: Message): boolean => {
    const whole = oneLine(`${subject}\n${message}`);
    return (
      isSubset(clocks, readTimes(whole).clocks) && isSubset(numbers, whole.match(/\b\d+\b/g) ?? [])
    );
  };
  const paste = oneLine(text);
  const pastedLength = ({ message }: Message): number =>
    paste.includes(oneLine(message)) ? oneLine(message).length : 0;
  const holders = fits
    .map((fit) => ({ fit, messages: (sent.get(fit.event.eventid) ?? []).filter(holdsAll) }))
    .filter(({ messages }) => has(messages));
  // A short message, such as a host's name alone, is a part of many a paste.
  const lengths = holders.map(({ messages }) => Math.max(...messages.map(pastedLength)));
  const longest = Math.max(1, ...lengths);
  const pasted = holders.filter((_, index) => lengths[index] === longest);
  return firstFilled([pasted, holders.length === 1 ? holders : []]).map(({ fit }) => fit);
}

/** What Zabbix sent can tell firings apart where a time is inexact, or a number has no label. */
function contendersAmong<Event extends Occurrence>(
  all: Fit<Event>[],
  best: Fit<Event>[],
  clues: Clues,
): Fit<Event>[] {
  if (best.length === 1 && best.every((fit) => hasFirmId(fit, clues))) return [];
  const isAlike = (fit: Fit): boolean =>
    (fit.isNearInTime || !has(clues.times.clocks)) &&
    best.some(({ event }) => event.objectid === fit.event.objectid);
  return all.filter((fit) => best.includes(fit) || isAlike(fit));
}

const likeliestFirst = (a: Fit, b: Fit): number =>
  b.ids.length - a.ids.length ||
  evidenceOf(b).length - evidenceOf(a).length ||
  Number(b.hasNumber) - Number(a.hasNumber) ||
  Number(b.isNearInTime) - Number(a.isNearInTime) ||
  Number(!b.event.recovery) - Number(!a.event.recovery) ||
  b.event.started - a.event.started;

export function judge<Event extends Occurrence>(
  reading: Reading<Event>,
  setting: Setting,
  sent?: SentMessages,
): Verdict<Event> {
  const { clues } = reading;
  const all = supported(reading);
  const best = breakTie(unbeaten(all), clues, setting).sort(likeliestFirst);
  const contenders = contendersAmong(all, best, clues);
  const recorded = sent ? sentAbout(contenders, reading, sent).sort(likeliestFirst) : [];
  const [first, ...rivals] = firstFilled([recorded, best]);
  if (!first) return { fits: [], doubts: [], contenders: [] };

  const doubts = has(rivals)
    ? [`${rivals.length + 1} problems fit the text`]
    : doubtsAbout(first, reading, setting, has(recorded));
  const canTell = has(clues.times.clocks) || contenders.some(({ hasNumber }) => hasNumber);
  const isWorthAsking = canTell && (has(doubts) || contenders.length > 1);
  return {
    fits: [first, ...rivals],
    doubts,
    contenders: isWorthAsking ? contenders.map(({ event }) => event) : [],
  };
}
