// What stands between the likeliest problem and certainty.
import { type Clues, LONG_ID } from "./clues.ts";
import type { Fit, Reading } from "./evidence.ts";
import { couldDescribe } from "./times.ts";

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

export const has = (found: unknown[]): boolean => found.length > 0;

export const hasTime = ({ clocks, agedClocks }: Fit): boolean => has(clocks) || has(agedClocks);

export const hasStatedId = ({ ids }: Fit, { statedIds }: Clues): boolean =>
  ids.some((id) => statedIds.includes(id));

/** Whether its id is in the paste in a way that a rack's or a fan's number could not be. */
export const hasFirmId = (fit: Fit, clues: Clues): boolean =>
  hasStatedId(fit, clues) || fit.ids.some(({ length }) => length >= LONG_ID);

/** What tells one occurrence of a problem from the others. */
export const marksOf = ({ ids, clocks, lengths }: Fit): string[] => [
  ...ids,
  ...clocks.map((clock) => `at ${clock}`),
  ...lengths.map((length) => `for ${length}`),
];

function isEstablishedById(fit: Fit, clues: Clues, { linked }: Setting): boolean {
  const agreeing = [has(fit.names), fit.hasHost, has(fit.clocks)].filter(Boolean).length;
  if (linked === "elsewhere") return agreeing > 1;
  if (has(fit.names) || has(fit.clocks) || has(fit.triggerids) || linked === "here") return true;
  return fit.hasHost ? hasFirmId(fit, clues) : clues.isBare && hasStatedId(fit, clues);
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

/** `wasSent` says that Zabbix recorded sending this very text about it. */
export function doubtsAbout(
  fit: Fit,
  reading: Reading,
  setting: Setting,
  wasSent: boolean,
): string[] {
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
  const isVouchedFor = wasSent && fit.hasHost && fit.hasNumber && setting.linked !== "elsewhere";
  if (has(doubts) || isVouchedFor || isEstablished(fit, clues, setting)) return doubts;
  return ["too little in the text confirms it"];
}
