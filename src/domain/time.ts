// Lengths of time: reading and writing them, and the windows that they span.
import { invalid } from "../core/errors.ts";
import { DAY, dateOf, HOUR, MINUTE, WEEK } from "./calendar.ts";

export interface Window {
  from: number;
  to: number;
}

export const lengthOf = ({ from, to }: Window): number => Math.max(0, to - from);

/** Sorts windows and joins those that overlap or touch. */
export function mergeWindows(windows: Window[]): Window[] {
  const merged: Window[] = [];
  for (const { from, to } of windows.toSorted((a, b) => a.from - b.from)) {
    const last = merged.at(-1);
    if (last && from <= last.to) last.to = Math.max(last.to, to);
    else merged.push({ from, to });
  }
  return merged;
}

/** From the first start to the last end. Of no windows, it ends before it starts. */
export const spanOf = (windows: readonly Window[]): Window =>
  windows.reduce(
    (span, { from, to }) => ({ from: Math.min(span.from, from), to: Math.max(span.to, to) }),
    { from: Infinity, to: -Infinity },
  );

export const overlapOf = (a: Window, b: Window): Window => ({
  from: Math.max(a.from, b.from),
  to: Math.min(a.to, b.to),
});

/** Zabbix keeps times in 32 bits. */
export const LAST_TIME = 2 ** 31 - 1;

export const UNIT_SECONDS: Record<string, number> = { s: 1, m: MINUTE, h: HOUR, d: DAY, w: WEEK };
const DURATION_PART =
  /(\d+(?:\.\d+)?) ?(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?|w(?:(?:ee)?ks?)?)(?![a-z]),? ?/giy;
const LONGEST_DURATION = 25 * 365 * DAY;
export const LONGEST_TEXT = 64;
const DURATION_HINT = "Write a duration such as 90s, 1h30m, 7d or 2w.";

export const tidy = (text: string): string => text.trim().replace(/\s+/g, " ");
export const quoted = (text: string): string =>
  `"${text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text}"`;

export function sumOfParts(text: string): number | undefined {
  if (text.length > LONGEST_TEXT) return undefined;
  if (/^\d+$/.test(text)) return Number(text);
  let seconds = 0;
  let read = 0;
  for (const [part, amount, unit = ""] of text.matchAll(DURATION_PART)) {
    seconds += Number(amount) * (UNIT_SECONDS[unit.charAt(0).toLowerCase()] ?? 0);
    read += part.length;
  }
  return read > 0 && read === text.length ? Math.round(seconds) : undefined;
}

export function parseDuration(input: string): number {
  const text = tidy(input);
  if (/\d ?(M(?![A-Za-z])|mo|y)/.test(text)) {
    throw invalid(
      `${quoted(text)} is ambiguous: months and years vary in length.`,
      "Write minutes as 1m, and longer spans in days or weeks, such as 30d.",
    );
  }
  const seconds = sumOfParts(text.replace(/^-/, ""));
  if (seconds === undefined) throw invalid(`${quoted(text)} is not a duration.`, DURATION_HINT);
  if (seconds < 1 || text.startsWith("-"))
    throw invalid(`A duration must be at least one second, not ${quoted(text)}.`, DURATION_HINT);
  if (seconds > LONGEST_DURATION)
    throw invalid(`${quoted(text)} is longer than 25 years.`, DURATION_HINT);
  return seconds;
}

export const rfc3339 = (seconds: number | string): string =>
  `${dateOf(Number(seconds)).toISOString().slice(0, -5)}Z`;

/** Zabbix gives 0 for a time that it does not have. */
export const timeIfSet = (clock: number | undefined): string | undefined =>
  clock ? rfc3339(clock) : undefined;

/** The largest unit and the one after it: `3d 4h`, `45s`. */
export function formatDuration(seconds: number): string {
  const total = Math.round(Math.abs(seconds));
  const parts = [
    `${Math.floor(total / DAY)}d`,
    `${Math.floor((total % DAY) / HOUR)}h`,
    `${Math.floor((total % HOUR) / MINUTE)}m`,
    `${total % MINUTE}s`,
  ];
  const counts = (part: string): boolean => !part.startsWith("0");
  const largest = parts.findIndex(counts);
  if (largest < 0) return "0s";
  return (
    (seconds < 0 ? "-" : "") +
    parts
      .slice(largest, largest + 2)
      .filter(counts)
      .join(" ")
  );
}

/** A time as Zabbix's configuration holds it: `30s`, `5m`, `3600`. */
export function zabbixSeconds(text: string): number | undefined {
  const [, amount, unit] = /^(\d{1,10})([smhdw]?)$/.exec(text.trim()) ?? [];
  return amount === undefined ? undefined : Number(amount) * (UNIT_SECONDS[unit ?? ""] ?? 1);
}
