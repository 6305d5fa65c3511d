// Calendar arithmetic on "wall" seconds: a local date and time, counted as if it were UTC.

export const MINUTE = 60;
export const HOUR = 3600;
export const DAY = 86_400;
export const WEEK = 604_800;

export const WEEKDAYS = [
  "Monday",
  "Tuesday",
  "Wednesday",
  "Thursday",
  "Friday",
  "Saturday",
  "Sunday",
];
export const MONTHS = [
  "Jan",
  "Feb",
  "Mar",
  "Apr",
  "May",
  "Jun",
  "Jul",
  "Aug",
  "Sep",
  "Oct",
  "Nov",
  "Dec",
];

export const dateOf = (wall: number): Date => new Date(wall * 1000);

export const hourOf = (clock: number): number => Math.floor(clock / HOUR) * HOUR;

export const midnightOf = (wall: number): number => Math.floor(wall / DAY) * DAY;

/** Monday is 1 and Sunday is 7, as in Zabbix. */
export const weekdayOf = (wall: number): number => dateOf(wall).getUTCDay() || 7;

/** The midnight at which the week began. */
export const mondayOf = (wall: number): number => midnightOf(wall) - (weekdayOf(wall) - 1) * DAY;

/** What the clocks in `zone` show at an instant. */
export const toWall = (at: number, zone: string): number =>
  at +
  Temporal.Instant.fromEpochMilliseconds(Math.floor(at) * 1000).toZonedDateTimeISO(zone)
    .offsetNanoseconds /
    1e9;

/** `2026-03-09 03:14:07` on the clocks of `zone`. */
export const wallText = (at: number, zone: string): string =>
  dateOf(toWall(at, zone)).toISOString().slice(0, 19).replace("T", " ");

/** `2026-03-09 03:14` on the clocks of `zone`. */
export const wallMinute = (at: number, zone: string): string => wallText(at, zone).slice(0, 16);

export const plainTimeOf = (wall: number): Temporal.PlainDateTime =>
  Temporal.PlainDateTime.from(dateOf(wall).toISOString().slice(0, -1));

/** When the clocks in `zone` first show `wall`. A time that they skip moves forward by the gap. */
export const fromWall = (wall: number, zone: string): number =>
  plainTimeOf(wall).toZonedDateTime(zone).epochMilliseconds / 1000;

/** As `fromWall`, but undefined for a time that the clocks skip. */
export function fromWallExactly(wall: number, zone: string): number | undefined {
  const at = fromWall(wall, zone);
  return toWall(at, zone) === wall ? at : undefined;
}

/**
 * Wall seconds of `2026.03.09` (or with `-` or `/`) and `03:14[:07]`; undefined when there is no
 * such date or time.
 */
export function parseWall(date: string, time = "0:0"): number | undefined {
  const [year = 0, month = 0, day = 0] = date.split(/[-./]/).map(Number);
  const [hour = 0, minute = 0, second = 0] = time.split(":").map(Number);
  const midnight = new Date(Date.UTC(year, month - 1, day));
  const clock = hour * HOUR + minute * MINUTE + second;
  const exists = midnight.getUTCFullYear() === year && midnight.getUTCMonth() === month - 1;
  return exists && minute < 60 && second < 60 && clock <= DAY
    ? midnight.getTime() / 1000 + clock
    : undefined;
}
