// Time zones, as people type them and as the TZ variable gives them.
import { invalid } from "../core/errors.ts";
import { plainTimeOf, toWall } from "./calendar.ts";

/** Stands for a zone that could not be worked out: times show in UTC, and none is read as local. */
export const UNKNOWN_ZONE = "+00:00";

/** A name and one fixed offset, as in `MSK-3`. POSIX counts hours west of Greenwich. */
const POSIX_ZONE = /^(?:[a-z]{3,}|<[\w+-]+>)([+-]?)(\d\d?)(?::(\d\d))?$/i;
const OFFSET = /^(.*:\d\d(?:[.,]\d+)?) ?(?:utc|gmt)?([+-])(\d\d?)(?::?(\d\d))?$/i;
const UNIVERSAL = /^(.*(?:\d ?| ))(?:z|utc|gmt)$/i;
const NAMED = /^(.+) \(?([a-z]+\/[\w+/-]+)\)?$/i;
const ABBREVIATED = /:\d\d ?([a-z]{3,5})$/i;

/** The zone's proper spelling, or undefined if there is no such zone. */
export function knownZone(name: string): string | undefined {
  try {
    return Temporal.Instant.fromEpochMilliseconds(0).toZonedDateTimeISO(name).timeZoneId;
  } catch {
    return undefined;
  }
}

function offsetZone(sign: string, hours: string, minutes = "00"): string | undefined {
  if (Number(hours) === 0 && Number(minutes) === 0) return "UTC";
  return knownZone(`${sign}${hours.padStart(2, "0")}:${minutes}`);
}

/** The machine's zone. The runtime takes a TZ that it cannot read for UTC, without a word. */
export function zoneOf(variable: string | undefined, runtimeZone: string): string {
  const name = variable?.replace(/^:/, "").replace(/^.*\/zoneinfo\//, "");
  if (!name || name.startsWith("/")) return runtimeZone;
  const [isPosix, sign, hours = "", minutes] = POSIX_ZONE.exec(name) ?? [];
  const zone = isPosix ? offsetZone(sign === "-" ? "+" : "-", hours, minutes) : knownZone(name);
  return zone ?? UNKNOWN_ZONE;
}

function requireZone(zone: string | undefined, text: string): string {
  if (zone) return zone;
  throw invalid(
    `"${text}" is not a real date and time: there is no such zone.`,
    "Write a zone such as Europe/Riga, UTC or +02:00.",
  );
}

/** Takes the zone off the end of a time, if it has one. */
export function splitZone(text: string): { rest: string; zone?: string } {
  const [, time, sign = "", hours = "", minutes] = OFFSET.exec(text) ?? [];
  if (time) return { rest: time, zone: requireZone(offsetZone(sign, hours, minutes), text) };
  const [, universal] = UNIVERSAL.exec(text) ?? [];
  if (universal) return { rest: universal.trim(), zone: "UTC" };
  const [, rest, name = ""] = NAMED.exec(text) ?? [];
  if (rest) return { rest, zone: requireZone(knownZone(name), text) };

  const [, abbreviation] = ABBREVIATED.exec(text) ?? [];
  if (!abbreviation) return { rest: text };
  throw invalid(
    `"${text}" is not a time: ${abbreviation} can mean several zones, with or without summer time.`,
    "Write the zone's name, such as Europe/Riga, or its offset, such as +02:00.",
  );
}

/** When the clocks in `zone` show `wall`: never if they skip it, and twice if they go back. */
export function instantsAt(wall: number, zone: string): number[] {
  const time = plainTimeOf(wall);
  const instants = (["earlier", "later"] as const).map(
    (disambiguation) => time.toZonedDateTime(zone, { disambiguation }).epochMilliseconds / 1000,
  );
  return [...new Set(instants)].filter((at) => toWall(at, zone) === wall);
}
