import { expect, test } from "bun:test";
import { parseInstant, resolveWindow } from "../../src/domain/instants.ts";
import { rfc3339 } from "../../src/domain/time.ts";
import { zoneOf } from "../../src/domain/zones.ts";

const RIGA = "Europe/Riga";
const at = (text) => Date.parse(text) / 1000;
const now = at("2027-01-06T10:00:00Z"); // a Wednesday
const windowOf = (input, zone = RIGA) =>
  Object.values(resolveWindow(input, "1h", now, zone))
    .map(rfc3339)
    .join(" ");

test.each([
  ["MSK-3", "+03:00"],
  ["UTC+3", "-03:00"],
  ["<+0530>-5:30", "+05:30"],
  ["GMT0", "UTC"],
  [":/usr/share/zoneinfo/Asia/Tokyo", "Asia/Tokyo"],
  ["EST5EDT", "EST5EDT"],
  [":/etc/localtime", RIGA],
  [undefined, RIGA],
])("TZ=%s is %s", (variable, zone) => expect(zoneOf(variable, RIGA)).toBe(zone));

test("with a TZ that cannot be read, only local times are refused", () => {
  const zone = zoneOf("CET-1CEST,M3.5.0,M10.5.0/3", "UTC");
  expect(() => parseInstant("22:00", now, zone)).toThrow("the TZ variable");
  expect(() => windowOf({ period: "today" }, zone)).toThrow("the TZ variable");
  expect(rfc3339(parseInstant("22:00 Europe/Riga", now, zone))).toBe("2027-01-05T20:00:00Z");
  expect(parseInstant("now-1h", now, zone)).toBe(now - 3600);
});

test.each([
  ["22:00 MSK", "can mean several zones"],
  ["22:00 Europe/Rigga", "no such zone"],
  ["2026-10-25 03:30", "twice"],
])("%s is refused with the cause", (text, cause) =>
  expect(() => parseInstant(text, now, RIGA)).toThrow(cause),
);

test("within the repeated hour, a time is its next or its last showing", () => {
  const firstQuarterTo = at("2026-10-25T00:45:00Z");
  const read = (direction) => rfc3339(parseInstant("03:30", firstQuarterTo, RIGA, direction));
  expect(read("future")).toBe("2026-10-25T01:30:00Z");
  expect(read("past")).toBe("2026-10-25T00:30:00Z");
});

test.each([
  [{ from: "2026-12-01", to: "2026-12-31" }, "2026-11-30T22:00:00Z 2026-12-31T22:00:00Z"],
  [{ from: "yesterday", to: "yesterday" }, "2027-01-04T22:00:00Z 2027-01-05T22:00:00Z"],
  [{ period: "2026-12" }, "2026-11-30T22:00:00Z 2026-12-31T22:00:00Z"],
  [{ period: "last-month" }, "2026-11-30T22:00:00Z 2026-12-31T22:00:00Z"],
  [{ period: "2026-10" }, "2026-09-30T21:00:00Z 2026-10-31T22:00:00Z"],
  [{ period: "Last week" }, "2026-12-27T22:00:00Z 2027-01-03T22:00:00Z"],
  [{ period: "this-week" }, "2027-01-03T22:00:00Z 2027-01-06T10:00:00Z"],
  [{ period: "yesterday UTC" }, "2027-01-05T00:00:00Z 2027-01-06T00:00:00Z"],
])("the window of %j", (input, expected) => expect(windowOf(input)).toBe(expected));

test.each([
  [{ period: "2027-02" }, "has not begun"],
  [{ period: "2026-13" }, "is not a period"],
  [{ period: "today", last: "1h" }, "both set the window"],
])("%j is refused", (input, cause) => expect(() => windowOf(input)).toThrow(cause));
