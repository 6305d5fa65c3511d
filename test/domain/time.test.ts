import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { Failure } from "../../src/core/errors.ts";
import { parseInstant, resolveWindow } from "../../src/domain/instants.ts";
import { formatDuration, parseDuration, rfc3339, zabbixSeconds } from "../../src/domain/time.ts";

const zone = "Europe/Berlin";
const now = Date.parse("2026-03-11T10:00:00Z") / 1000; // a Wednesday, 11:00 in Berlin

const seeded = { seed: 1, numRuns: 300 };

describe("durations", () => {
  test.each([
    ["90s", 90],
    ["1h30m", 5400],
    [" 1h 30m ", 5400],
    ["7d", 604800],
    ["2w", 1209600],
    ["1.5h", 5400],
    ["2 hours", 7200],
    ["1 Day, 5 mins", 86700],
    ["45", 45],
    ["2H", 7200],
  ])("%s", (text, seconds) => expect(parseDuration(text)).toBe(seconds));

  test.each([
    ["", "not a duration"],
    ["1h30", "not a duration"],
    ["5ms", "not a duration"],
    ["1e3", "not a duration"],
    ["0", "at least"],
    ["0.1s", "at least"],
    ["-5m", "at least"],
    ["1M", "ambiguous"],
    ["1M2d", "ambiguous"],
    ["2 months", "ambiguous"],
    ["1y", "ambiguous"],
    ["99999d", "25 years"],
  ])("refuses %j", (text, reason) => expect(() => parseDuration(text)).toThrow(reason));

  test.each([
    [0, "0s"],
    [45, "45s"],
    [59.7, "1m"],
    [3661, "1h 1m"],
    [273900, "3d 4h"],
    [86700, "1d"],
    [-90, "-1m 30s"],
  ])("formats %d", (seconds, text) => expect(formatDuration(seconds)).toBe(text));

  test("a formatted duration reads back, short by less than its smaller unit", () => {
    fc.assert(
      fc.property(fc.integer({ min: 1, max: 7e8 }), (seconds) => {
        const lost = seconds - parseDuration(formatDuration(seconds));
        const belowADay = seconds >= 3600 ? 60 : 1;
        expect(lost).toBeWithin(0, seconds >= 86400 ? 3600 : belowADay);
      }),
      seeded,
    );
  });

  test("Zabbix's own notation", () => {
    expect(["30s", "5m", "3600", "0", "1w"].map(zabbixSeconds)).toEqual([30, 300, 3600, 0, 604800]);
    for (const text of ["", "{$DELAY}", "1h30m", "1.5h", "-1"])
      expect(zabbixSeconds(text)).toBeUndefined();
  });
});

describe("instants", () => {
  test.each([
    ["2026-03-09T03:14:07Z", "2026-03-09T03:14:07Z"],
    ["2026-03-09T03:14:07.900-03:30", "2026-03-09T06:44:07Z"],
    ["2026.03.09 03:14:07", "2026-03-09T02:14:07Z"],
    ["2026-07-01 12:00", "2026-07-01T10:00:00Z"],
    ["2026-03-09", "2026-03-08T23:00:00Z"],
    ["2026-10-25 02:30+02:00", "2026-10-25T00:30:00Z"],
    ["2026-03-09 22:00 Europe/Riga", "2026-03-09T20:00:00Z"],
    ["2026-03-09 22:00 (america/new_york)", "2026-03-10T02:00:00Z"],
    ["today 09:00 UTC", "2026-03-11T09:00:00Z"],
    ["today 09:00 UTC+3", "2026-03-11T06:00:00Z"],
    ["1773026047", "2026-03-09T03:14:07Z"],
    ["1773026047123", "2026-03-09T03:14:07Z"],
    ["now", "2026-03-11T10:00:00Z"],
    ["now-2h", "2026-03-11T08:00:00Z"],
    ["now + 1h", "2026-03-11T11:00:00Z"],
    ["-5m", "2026-03-11T09:55:00Z"],
    ["+5m", "2026-03-11T10:05:00Z"],
    ["2 hours ago", "2026-03-11T08:00:00Z"],
    ["tomorrow 06:00", "2026-03-12T05:00:00Z"],
  ])("%s", (text, expected) => {
    for (const direction of ["past", "future"])
      expect(rfc3339(parseInstant(text, now, zone, direction))).toBe(expected);
  });

  test.each([
    ["12:00", "2026-03-10T11:00:00Z", "2026-03-11T11:00:00Z"],
    ["Sunday 03:00", "2026-03-08T02:00:00Z", "2026-03-15T02:00:00Z"],
    ["wed 9:00", "2026-03-11T08:00:00Z", "2026-03-18T08:00:00Z"],
    ["2h", "2026-03-11T08:00:00Z", "2026-03-11T12:00:00Z"],
  ])("%s follows the direction", (text, past, future) => {
    expect(rfc3339(parseInstant(text, now, zone))).toBe(past);
    expect(rfc3339(parseInstant(text, now, zone, "future"))).toBe(future);
  });

  test.each([
    ["2026-02-30", "not a real"],
    ["2026-13-01", "not a real"],
    ["2026-03-09 25:00", "not a real"],
    ["2026-03-09T01:00+25:00", "not a real"],
    ["2026-03-29 02:30", "skip"],
    ["9999-01-01", "outside"],
    ["now-1M", "ambiguous"],
    ["12:61", "not a time"],
    ["2026", "not a time"],
    ["20260309", "not a time"],
    ["03/09/2026", "not a time"],
    ["soon", "not a time"],
    ["", "not a time"],
  ])("refuses %j", (text, reason) => expect(() => parseInstant(text, now, zone)).toThrow(reason));

  test("RFC 3339 reads back in any zone", () => {
    fc.assert(
      fc.property(
        fc.nat(4e9),
        fc.constantFrom(zone, "Asia/Kathmandu"),
        (at, anyZone) => parseInstant(rfc3339(String(at)), now, anyZone) === at,
      ),
      seeded,
    );
  });

  test("any text gives a whole second or a refusal", () => {
    const pieces = fc.constantFrom(
      "now",
      "-",
      "+",
      "2026",
      "03",
      "9",
      ":",
      ".",
      " ",
      "T",
      "Z",
      "h",
      "M",
      "sun",
      "0",
      "24:00",
      "2026-03-09",
    );
    fc.assert(
      fc.property(fc.array(pieces, { maxLength: 6 }), (parts) => {
        try {
          return Number.isInteger(parseInstant(parts.join(""), now, zone));
        } catch (error) {
          return error instanceof Failure;
        }
      }),
      { ...seeded, numRuns: 2000 },
    );
  });
});

describe("windows", () => {
  const resolve = (input) => resolveWindow(input, "1h", now, zone);

  test.each([
    [{}, -3600, 0],
    [{ last: "2h" }, -7200, 0],
    [{ last: "2h", to: "-1h" }, -10800, -3600],
    [{ from: "-5m" }, -300, 0],
    [{ from: "-5m", to: "+1d" }, -300, 0],
  ])("%j", (input, from, to) => expect(resolve(input)).toEqual({ from: now + from, to: now + to }));

  test.each([
    { last: "1h", from: "-2h" },
    { from: "-1h", to: "-2h" },
    { from: "now" },
    { from: "+1h", to: "+2h" },
  ])("refuses %j", (input) => expect(() => resolve(input)).toThrow(Failure));
});

test.each(["1h", "now-1h", "-1h", "1h ago"])("last may be written as %s", (last) => {
  expect(resolveWindow({ last }, "1d", 10_000, "UTC")).toEqual({ from: 6400, to: 10_000 });
});
