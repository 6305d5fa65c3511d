// Date and time functions. The server gives their results as text, in its own zone.
import { dateOf, weekdayOf } from "../../../../domain/calendar.ts";
import type { ValueFunction } from "./types.ts";

const ofWall = (read: (wall: number) => string | number): ValueFunction => ({
  operands: [0, 0],
  apply: (_, { clock }, { calendar }) => String(read(calendar.toWall(clock))),
});

const digits = (wall: number): string => dateOf(wall).toISOString().replace(/\D/g, "");

export const CLOCK_FUNCTIONS: Record<string, ValueFunction> = {
  now: { operands: [0, 0], apply: (_, { clock }) => String(clock) },
  date: ofWall((wall) => digits(wall).slice(0, 8)),
  time: ofWall((wall) => digits(wall).slice(8, 14)),
  dayofweek: ofWall(weekdayOf),
  dayofmonth: ofWall((wall) => dateOf(wall).getUTCDate()),
};
