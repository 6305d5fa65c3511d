// Date and time functions. The server gives their results as text, in its own zone.
import { DAY, dateOf, HOUR, MINUTE, weekdayOf } from "../../../../domain/calendar.ts";
import type { ValueFunction } from "./types.ts";

const ofWall = (read: (wall: number) => string | number): ValueFunction => ({
  operands: [0, 0],
  apply: (_, { clock }, { calendar }) => String(read(calendar.toWall(clock))),
});

/** `HHMMSS`. */
function timeOfDay(wall: number): string {
  const [hours, minutes] = [Math.floor((wall % DAY) / HOUR), Math.floor((wall % HOUR) / MINUTE)];
  return String(hours * 10_000 + minutes * 100 + (wall % MINUTE)).padStart(6, "0");
}

export const CLOCK_FUNCTIONS: Record<string, ValueFunction> = {
  now: { operands: [0, 0], apply: (_, { clock }) => String(clock) },
  date: ofWall((wall) => dateOf(wall).toISOString().slice(0, 10).replaceAll("-", "")),
  time: ofWall(timeOfDay),
  dayofweek: ofWall(weekdayOf),
  dayofmonth: ofWall((wall) => dateOf(wall).getUTCDate()),
};
