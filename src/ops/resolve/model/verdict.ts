// Chooses among the problems that fit a paste, and says whether the choice is certain.
import { firstFilled } from "../../../core/collections.ts";
import { WEEK } from "../../../domain/calendar.ts";
import type { Clues } from "./clues.ts";
import { type Fit, idsOf, type Occurrence, type Reading } from "./evidence.ts";
import { fold, plainLines } from "./paste.ts";
import { couldDescribe, isTimeInZone, readTimes } from "./times.ts";

export interface Setting {
  now: number;
  serverZone?: string;
  /** A problem on a host that the token cannot read may fit just as well. */
  seesEverything: boolean;
  /** Some of the paste, or of the problems that might fit it, went unread. */
  isCut: boolean;
  /** Where its links lead, if it has any. */
  linked?: "here" | "elsewhere";
}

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

const has = (found: unknown[]): boolean => found.length > 0;

const prefer = <Item>(items: Item[], test: (item: Item) => boolean): Item[] =>
  firstFilled([items.filter(test), items]);

const hasTime = ({ clocks, agedClocks }: Fit): boolean => has(clocks) || has(agedClocks);

const hasStatedId = ({ ids }: Fit, { statedIds }: Clues): boolean =>
  ids.some((id) => statedIds.includes(id));

/** Whether the paste says which problem it is, and not only where or when. */
export const isIdentified = (fit: Fit, clues: Clues): boolean =>
  has(fit.names) ||
  has(fit.triggerids) ||
  hasStatedId(fit, clues) ||
  (has(fit.ids) && (fit.hasHost || has(fit.clocks)));

/** The problems with the best kind of support that any has. */
function supported<Event extends Occurrence>({ fits, clues }: Reading<Event>): Fit<Event>[] {
  const best = firstFilled([
    fits.filter((fit) => isIdentified(fit, clues)),
    fits.filter((fit) => fit.hasHost && hasTime(fit)),
    fits.filter((fit) => fit.hasHost),
    fits.filter((fit) => has(fit.ids) && clues.isBare),
    fits.filter((fit) => hasTime(fit) || fit.isNearInTime),
  ]);
  return prefer(best, (fit) => fit.hasHost || !has(fit.otherHosts));
}

const isSubset = (part: unknown[], whole: unknown[]): boolean =>
  part.every((item) => whole.includes(item));

/** What tells one occurrence of a problem from the others. */
const marksOf = ({ ids, clocks, lengths }: Fit): string[] => [
  ...ids,
  ...clocks.map((clock) => `at ${clock}`),
  ...lengths.map((length) => `for ${length}`),
];

const evidenceOf = (fit: Fit): string[] => [
  ...marksOf(fit),
  ...fit.names,
  ...fit.hosts,
  ...fit.triggerids,
];

const explainsMore = (more: string[], less: string[]): boolean =>
  more.length > less.length && isSubset(less, more);

/** A rival stays if it explains something of its own, as a second notification in the paste would. */
function outranks(fit: Fit, rival: Fit): boolean {
  if (explainsMore(evidenceOf(fit), evidenceOf(rival))) return true;
  const isSeparate = !isSubset(rival.names, fit.names) && !isSubset(rival.hosts, fit.hosts);
  // A service's notification lists the problems that caused it.
  return explainsMore(marksOf(fit), marksOf(rival)) && (!isSeparate || fit.event.isOfService);
}

function unbeaten<Event extends Occurrence>(fits: Fit<Event>[]): Fit<Event>[] {
  const kinds = [...Map.groupBy(fits, (fit) => evidenceOf(fit).join("\n")).values()];
  const samples = kinds.map(([sample]) => sample as Fit);
  return kinds.filter((_, at) => !samples.some((fit) => outranks(fit, samples[at] as Fit))).flat();
}

const momentsOf = ({ started, recovery, updates }: Occurrence): number[] => [
  started,
  recovery?.clock ?? started,
  ...updates.map(({ clock }) => clock),
];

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

/** The one problem about which Zabbix sent a message with the paste's times and ids. */
function sentAbout<Event extends Occurrence>(
  fits: Fit<Event>[],
  { clues, text }: Reading,
  sent: SentMessages,
): Fit<Event> | undefined {
  const ids = fits.flatMap(({ event }) => idsOf(event));
  const numbers = clues.numbers.filter((number) => ids.includes(number));
  const { clocks } = clues.times;
  if (!has(numbers) && !has(clocks)) return undefined;
  const holdsAll = ({ subject, message }: Message): boolean => {
    const whole = oneLine(`${subject}\n${message}`);
    return (
      isSubset(clocks, readTimes(whole).clocks) && isSubset(numbers, whole.match(/\d+/g) ?? [])
    );
  };
  const paste = oneLine(text);
  const isPasted = ({ message }: Message): boolean =>
    message !== "" && paste.includes(oneLine(message));
  const holders = fits
    .map((fit) => ({ fit, messages: (sent.get(fit.event.eventid) ?? []).filter(holdsAll) }))
    .filter(({ messages }) => has(messages));
  const [first, second] = prefer(holders, ({ messages }) => messages.some(isPasted));
  return second ? undefined : first?.fit;
}

function isEstablishedById(fit: Fit, clues: Clues, { linked }: Setting): boolean {
  const agreeing = [has(fit.names), fit.hasHost, has(fit.clocks)].filter(Boolean).length;
  if (linked === "elsewhere") return agreeing > 1;
  if (agreeing > 0 || has(fit.triggerids) || linked === "here") return true;
  return clues.isBare && hasStatedId(fit, clues);
}

/** Whether enough of the paste agrees that it cannot be chance. */
function isEstablished(fit: Fit, clues: Clues, setting: Setting): boolean {
  if (has(fit.ids)) return isEstablishedById(fit, clues, setting);
  const [isNamed, isTimed] = [has(fit.names), has(fit.clocks)];
  if (setting.linked === "elsewhere") return isNamed && fit.hasHost && isTimed;
  if (has(fit.triggerids) || (fit.hasHost && (isNamed || isTimed))) return true;
  if (clues.isUpdate && has(fit.agedClocks)) return true;
  if (fit.hasUpdate) return isNamed || clues.isUpdate;
  const namesNoHost = clues.isBare || (isTimed && !clues.hasStrayHost);
  return isNamed && namesNoHost && setting.seesEverything;
}

function hostDoubt(fit: Fit, clues: Clues): string | false {
  // An id or a time outweighs a mention of another host, such as a proxy or the sender.
  if (fit.event.isOfService || (fit.hasHost && has(marksOf(fit)))) return false;
  if (has(fit.otherHosts)) return `the text names the host '${fit.otherHosts[0]}'`;
  // The host may have been renamed since.
  if (has(fit.ids) && has(fit.clocks)) return false;
  return clues.unknownHost !== undefined && `no host '${clues.unknownHost}' is known`;
}

function fitsInTime(fit: Fit, { times, isRecovery }: Clues, now: number): boolean {
  if (hasTime(fit)) return true;
  const { started, recovery } = fit.event;
  const isInLife = couldDescribe(times, { from: started, to: recovery?.clock ?? now }, now);
  // A date with no time may be anything's, so it does not count against an id.
  if (has(fit.ids)) return isInLife || !has(times.clocks);
  if (isRecovery && has(times.lengths) && !has(fit.lengths)) return false;
  return has(times.clocks) ? fit.isNearInTime : isInLife;
}

function doubtsAbout(fit: Fit, reading: Reading, setting: Setting, wasSent: boolean): string[] {
  const { clues, links } = reading;
  const linkedTriggers = links.flatMap(({ triggerids }) => triggerids);
  // A template may reword the name.
  const isNameSettled =
    has(fit.names) || (has(fit.ids) && (has(fit.clocks) || has(fit.triggerids)));
  const doubts = [
    has(clues.statedIds) &&
      !hasStatedId(fit, clues) &&
      `the text gives event ${clues.statedIds[0]}`,
    has(linkedTriggers) && !has(fit.triggerids) && `the text gives trigger ${linkedTriggers[0]}`,
    hostDoubt(fit, clues),
    clues.unknownName !== undefined && !isNameSettled && "the text gives another name",
    !wasSent && !fitsInTime(fit, clues, setting.now) && "the text's time is not this problem's",
    clues.isRecovery && !fit.event.recovery && "the text reports a recovery, and this is open",
    setting.isCut && !hasStatedId(fit, clues) && "there was too much to read it all",
  ].filter((doubt) => doubt !== false);
  if (has(doubts) || isEstablished(fit, clues, setting)) return doubts;
  return ["too little in the text confirms it"];
}

/** What Zabbix sent can tell occurrences apart where a time is inexact, or a number has no label. */
function contendersAmong<Event extends Occurrence>(all: Fit<Event>[], best: Fit<Event>[]) {
  if (best.length === 1 && has(best[0]?.ids ?? [])) return [];
  const isAlike = (fit: Fit): boolean =>
    best.some(({ event }) => event.objectid === fit.event.objectid);
  return all.filter((fit) => best.includes(fit) || (isAlike(fit) && fit.isNearInTime));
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
  const contenders = contendersAmong(all, best);
  const recorded = sent && sentAbout(contenders, reading, sent);
  const [first, ...rivals] = recorded ? [recorded] : best;
  if (!first) return { fits: [], doubts: [], contenders: [] };

  const doubts = has(rivals)
    ? [`${best.length} problems fit the text`]
    : doubtsAbout(first, reading, setting, recorded !== undefined);
  const canTell = has(clues.times.clocks) || contenders.some(({ hasNumber }) => hasNumber);
  const isWorthAsking = canTell && (has(doubts) || contenders.length > 1);
  return {
    fits: [first, ...rivals],
    doubts,
    contenders: isWorthAsking ? contenders.map(({ event }) => event) : [],
  };
}
