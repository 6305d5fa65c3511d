// The periods of history and trend functions: `5m`, `#3`, `1h:now-1d`, `1d:now/d`.
import {
  DAY,
  dateOf,
  fromWall,
  HOUR,
  MINUTE,
  midnightOf,
  mondayOf,
  toWall,
} from "../../../domain/calendar.ts";
import { UNIT_SECONDS, zabbixSeconds } from "../../../domain/time.ts";

/** No zone changes its offset at other times than these. */
const OFFSET_STEP = 15 * MINUTE;
const MONTHS_IN: Record<string, number> = { M: 1, y: 12 };
const SHIFT = /^now(?:\/[mhdwMy]|[+-]\d{1,9}[smhdwMy]?){0,16}$/;
const LONGEST_SHIFT = 26 * 366 * DAY;

/** The server's wall clock. */
export interface Calendar {
  toWall(clock: number): number;
  fromWall(wall: number): number;
}

/** Converting is slow beside an evaluation, so offsets are remembered. */
export function calendarOf(zone: string): Calendar {
  const remembering = (convert: typeof toWall) => {
    const offsets = new Map<number, number>();
    const offsetAt = (step: number): number => convert(step, zone) - step;
    return (time: number): number =>
      time + offsets.getOrInsertComputed(time - (time % OFFSET_STEP), offsetAt);
  };
  return { toWall: remembering(toWall), fromWall: remembering(fromWall) };
}

export function addUnits(wall: number, amount: number, unit: string): number {
  const months = MONTHS_IN[unit];
  if (months === undefined) return wall + amount * (UNIT_SECONDS[unit] ?? 1);
  const date = dateOf(wall);
  const [year, month] = [date.getUTCFullYear(), date.getUTCMonth() + amount * months];
  const lastDay = new Date(Date.UTC(year, month + 1, 0)).getUTCDate();
  const midnight = Date.UTC(year, month, Math.min(date.getUTCDate(), lastDay)) / 1000;
  return midnight + (wall - midnightOf(wall));
}

function roundDown(wall: number, unit: string): number {
  if (unit === "w") return mondayOf(wall);
  const length = UNIT_SECONDS[unit];
  if (length) return wall - (wall % length);
  const date = dateOf(wall);
  return Date.UTC(date.getUTCFullYear(), unit === "M" ? date.getUTCMonth() : 0) / 1000;
}

/** Moves a time on the wall clock. */
type Shift = (wall: number) => number;

function parseShift(text: string): Shift | undefined {
  if (!SHIFT.test(text)) return undefined;
  const steps = [...text.matchAll(/\/(\w)|([+-]\d+)([a-zM]?)/g)].map(
    ([, rounding, amount, unit = ""]): Shift =>
      rounding
        ? (wall) => roundDown(wall, rounding)
        : (wall) => addUnits(wall, Number(amount), unit),
  );
  const shift: Shift = (wall) => steps.reduce((moved, step) => step(moved), wall);
  return Math.abs(shift(LONGEST_SHIFT) - LONGEST_SHIFT) <= LONGEST_SHIFT ? shift : undefined;
}

/** At most one of `seconds` and `count` is set. */
export interface Period {
  seconds?: number;
  count?: number;
  /** Where the period ends, for an evaluation at `clock`. */
  endAt(clock: number): number;
}

export function parsePeriod(text: string, calendar: Calendar): Period | undefined {
  const [length = "", shiftText, ...rest] = text.split(":");
  const shift = shiftText === undefined ? undefined : parseShift(shiftText);
  if (rest.length > 0 || (shiftText !== undefined && !shift)) return undefined;
  const endAt = shift
    ? (clock: number) => calendar.fromWall(shift(calendar.toWall(clock)))
    : (clock: number) => clock;
  if (length === "") return { endAt };
  if (/^#0*[1-9]\d{0,8}$/.test(length)) return { count: Number(length.slice(1)), endAt };
  const seconds = zabbixSeconds(length);
  return seconds === undefined || seconds >= 2 ** 31 ? undefined : { seconds, endAt };
}

/** The first and the last hour of a trend function's period, for an evaluation at `clock`. */
export type TrendPeriod = (clock: number) => { from: number; to: number };

export function parseTrendPeriod(text: string, calendar: Calendar): TrendPeriod | undefined {
  const [, amount, unit = "", shiftText = ""] = /^([1-9]\d{0,3})([hdwMy]):(.*)$/.exec(text) ?? [];
  const shift = parseShift(shiftText);
  if (!shift || addUnits(0, Number(amount), unit) > 366 * DAY) return undefined;
  return (clock) => {
    const end = shift(calendar.toWall(clock));
    return {
      from: calendar.fromWall(addUnits(end, -Number(amount), unit)),
      to: calendar.fromWall(end - HOUR),
    };
  };
}
