import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { silenceDeadline } from "../../src/domain/intervals.ts";

const zone = "Europe/Berlin";
const at = (local) =>
  Temporal.PlainDateTime.from(`2026-${local}`).toZonedDateTime(zone).epochMilliseconds / 1000;
const friday = at("03-13T17:59");

test.each([
  ["5m", "03-13T18:14"],
  ["1s", "03-13T18:00"],
  ["0;1m/1-5,09:00-18:00", "03-16T09:02"],
  ["1m;0/1-5,18:00-24:00;0/6-7,00:00-24:00", "03-16T00:02"],
  ["1h;10m/1-7,00:00-24:00;2m/5,17:00-19:00", "03-13T18:05"],
  ["1m;1h/1-7,00:00-24:00", "03-13T20:59"],
  ["0;60s/1-7,12:00-12:01", "03-16T12:01"],
  ["0;wd1-5h9", "03-18T09:00"],
  ["0;wd1h9;wd2h9;wd1h9", "03-23T09:00"],
  ["0;m/15", "03-13T18:30"],
  ["0;h9-17/4,20m30", "03-14T13:30"],
  ["0;h18s30", "03-13T18:02:30"],
  ["1h;h18", "03-13T19:59"],
])("%s", (delay, deadline) => expect(silenceDeadline(delay, friday, zone)).toBe(at(deadline)));

test("a day of the month and a weekday must both hold", () => {
  // The first of a month is a Monday in June 2026, February 2027 and March 2027.
  expect(silenceDeadline("0;md1wd1", friday, "UTC")).toBe(Date.parse("2027-03-01") / 1000);
});

test("checks are counted from the heartbeat", () => {
  expect(silenceDeadline("1m", friday, zone, 3600)).toBe(at("03-13T19:02"));
  expect(silenceDeadline("0;h9", friday, zone, 86400)).toBe(at("03-17T09:00"));
});

test("a plain interval needs no zone", () =>
  expect(silenceDeadline("30", 1000, "not a zone")).toBe(1090));

test.each(["0", "0s", "1m;0/1-7,00:00-24:00"])("%s is never polled", (delay) => {
  expect(silenceDeadline(delay, friday, zone)).toBe(Infinity);
});

test.each([
  "",
  "{$DELAY}",
  "1m;{$HOURS}",
  "1m;h24",
  "1m;h9-5",
  "1m;m/0",
  "1m;h9wd1",
  "1m;h1,",
  "1m;5s/8,00:00-01:00",
])("%j does not parse", (delay) => expect(silenceDeadline(delay, friday, zone)).toBeUndefined());

test("an all-week flexible interval is never stricter than the plain one, even as the clocks change", () => {
  const changes = fc.constantFrom(at("03-29T00:00"), at("10-25T00:00"), friday);
  fc.assert(
    fc.property(
      fc.integer({ min: 1, max: 86400 }),
      changes,
      fc.nat(14400),
      (seconds, day, offset) => {
        const plain = silenceDeadline(`${seconds}`, day + offset, zone);
        expect(
          silenceDeadline(`0;${seconds}/1-7,00:00-24:00`, day + offset, zone) - plain,
        ).toBeWithin(0, 3601);
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});
