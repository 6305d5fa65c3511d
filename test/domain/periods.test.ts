import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { describeSchedule, occurrences, scheduleState } from "../../src/domain/schedules.ts";
import { inPeriod } from "../../src/domain/weekly-periods.ts";

const zone = "Europe/Berlin";
const at = (local) =>
  Temporal.PlainDateTime.from(local).toZonedDateTime(zone).epochMilliseconds / 1000;
const between = (from, to) => ({ from: at(from), to: at(to) });
const strings = (fields) =>
  Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, String(value)]));
const period = (type, fields) =>
  strings({
    timeperiod_type: type,
    every: 1,
    month: 4095,
    dayofweek: 0,
    day: 0,
    start_time: 7200,
    period: 14400,
    start_date: 0,
    ...fields,
  });
const schedule = (since, till, ...timeperiods) => ({
  ...strings({ active_since: at(since), active_till: at(till) }),
  timeperiods,
});
const once = (start, seconds) => period(0, { start_date: at(start), period: seconds });

describe("time periods", () => {
  test.each([
    ["2026-03-09T09:00", true],
    ["2026-03-09T08:59:59", false],
    ["2026-03-13T18:00", false],
    ["2026-03-14T11:00", true],
    ["2026-03-15T11:00", false],
  ])("%s", (local, inside) =>
    expect(inPeriod("1-5,09:00-18:00;6,10:00-12:00", at(local), zone)).toBe(inside),
  );

  test.each([
    "",
    "{$HOURS}",
    "5-1,09:00-18:00",
    "1-8,09:00-18:00",
    "1,18:00-09:00",
    "1,00:00-24:01",
    "1-7,00:00-24:00;x",
  ])("%j does not parse", (text) => expect(inPeriod(text, 0, zone)).toBeUndefined());

  test("agrees with the local weekday and hour", () => {
    fc.assert(
      fc.property(
        fc.nat(2e9),
        fc.constantFrom(zone, "Asia/Kathmandu", "America/Santiago"),
        (instant, anyZone) => {
          const { dayOfWeek, hour } = Temporal.Instant.fromEpochMilliseconds(
            instant * 1000,
          ).toZonedDateTimeISO(anyZone);
          expect(inPeriod("2-6,8:00-24:00", instant, anyZone)).toBe(
            dayOfWeek >= 2 && dayOfWeek <= 6 && hour >= 8,
          );
        },
      ),
      { seed: 1 },
    );
  });
});

describe("occurrences", () => {
  test.each([
    [
      "every third day",
      "2026-01-07",
      "2026-01-15",
      period(2, { every: 3 }),
      ["01-07", "01-10", "01-13"],
    ],
    [
      "a start before the active range is lost",
      "2026-01-07T03:00",
      "2026-01-10",
      period(2),
      ["01-08", "01-09"],
    ],
    [
      "weeks count from the first Monday",
      "2026-01-07",
      "2026-01-31",
      period(3, { every: 2, dayofweek: 17 }),
      ["01-09", "01-19", "01-23"],
    ],
    ["the 31st", "2026-01-01", "2026-06-01", period(4, { day: 31 }), ["01-31", "03-31", "05-31"]],
    [
      "second Tuesday of two months",
      "2026-01-01",
      "2026-12-31",
      period(4, { every: 2, dayofweek: 2, month: 5 }),
      ["01-13", "03-10"],
    ],
    [
      "last Friday",
      "2026-01-01",
      "2026-03-01",
      period(4, { every: 5, dayofweek: 16 }),
      ["01-30", "02-27"],
    ],
    ["a start that the clocks skip", "2026-03-28", "2026-03-31", period(2), ["03-28", "03-30"]],
  ])("%s", (_, since, till, recurring, days) => {
    expect(
      occurrences(schedule(since, till, recurring), between("2025-01-01", "2028-01-01"), zone),
    ).toEqual(days.map((day) => between(`2026-${day}T02:00`, `2026-${day}T06:00`)));
  });

  test("are merged and cut to the active range, not to the window", () => {
    const joined = schedule(
      "2026-01-07T01:00",
      "2026-01-07T05:00",
      once("2026-01-07T03:00", 86400),
      once("2026-01-07", 10800),
    );
    expect(occurrences(joined, between("2026-01-07T02:00", "2026-01-07T02:01"), zone)).toEqual([
      between("2026-01-07T01:00", "2026-01-07T05:00"),
    ]);
  });

  test("a narrow view agrees with the whole list, and so does the state", () => {
    const recurring = fc
      .record({
        type: fc.constantFrom(2, 3, 4),
        every: fc.integer({ min: 1, max: 5 }),
        dayofweek: fc.integer({ min: 1, max: 127 }),
        start_time: fc.nat(47).map((n) => n * 1800),
        period: fc.constantFrom(300, 14400, 86400, 700000),
      })
      .map(({ type, ...fields }) => period(type, fields));
    fc.assert(
      fc.property(fc.array(recurring, { maxLength: 3 }), fc.nat(110 * 24), (periods, hours) => {
        const spring = schedule("2026-02-11T13:00", "2026-05-01", ...periods);
        const all = occurrences(spring, between("2026-01-01", "2027-01-01"), zone);
        const now = at("2026-02-01") + hours * 3600;
        expect(occurrences(spring, { from: now, to: now + 7200 }, zone)).toEqual(
          all.filter((run) => run.from < now + 7200 && run.to > now),
        );
        const next = all.find((run) => run.to > now);
        expect(scheduleState(spring, now, zone)).toEqual(
          next
            ? { state: next.from <= now ? "active" : "upcoming", ...next }
            : { state: "expired" },
        );
      }),
      { seed: 1 },
    );
  });
});

describe("state", () => {
  const now = at("2026-03-11T12:00");
  const overDecades = (only) =>
    scheduleState(schedule("2001-01-01", "2038-01-01", only), now, zone);

  test("a period that is over is expired, though the range is open", () => {
    expect(overDecades(once("2026-03-11T11:00", 3600))).toEqual({ state: "expired" });
  });
  test("finds the next leap day, and never the 30th of February", () => {
    expect(overDecades(period(4, { month: 2, day: 29 }))).toEqual({
      state: "upcoming",
      ...between("2028-02-29T02:00", "2028-02-29T06:00"),
    });
    expect(overDecades(period(4, { month: 2, day: 30 }))).toEqual({ state: "expired" });
  });
  test("overlapping runs are one stretch", () => {
    expect(overDecades(period(2, { start_time: 0, period: 93600 }))).toEqual({
      state: "active",
      ...between("2001-01-01", "2038-01-01"),
    });
  });
});

test.each([
  ["once", [period(0)]],
  ["2 one-time periods; daily at 02:00 for 4h", [period(0), period(2), period(0)]],
  ["every 3 days at 23:30 for 1h 30m", [period(2, { every: 3, start_time: 84600, period: 5400 })]],
  ["weekly on Sat, Sun at 02:00 for 4h", [period(3, { dayofweek: 96 })]],
  ["monthly on day 15 at 02:00 for 4h", [period(4, { day: 15 })]],
  [
    "on the last Fri of Jan, Dec at 02:00 for 4h",
    [period(4, { every: 5, dayofweek: 16, month: 2049 })],
  ],
])("describes %s", (words, timeperiods) => expect(describeSchedule({ timeperiods })).toBe(words));
