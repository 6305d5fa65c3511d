import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { formatUnits, formatValue } from "../../src/domain/values.ts";

test.each([
  [1610612736, "B", "1.5 GB"],
  [1000, "B", "1000 B"],
  [1048575, "Bps", "1 MBps"],
  [-1500, "bps", "-1.5 Kbps"],
  ["93.2000", "%", "93.2 %"],
  [99.999, "%", "99.999 %"],
  [12000, "rpm", "12000 rpm"],
  [12000, "!req", "12000 req"],
  [0.000012344, "V", "0.00001234 V"],
  [0, "B", "0 B"],
  [1234567.891234, "", "1234567.8912"],
  ["18446744073709551615", "", "18446744073709551615"],
  [273900, "uptime", "3d 4h"],
  [0.0125, "s", "12.5ms"],
  [1.5, "s", "1.5s"],
  [3700, "s", "1h 1m"],
  ["1773026047", "unixtime", "2026-03-09T03:14:07Z"],
  [0, "unixtime", "never"],
  [1e18, "unixtime", "1000000000000000000"],
  ["", "B", ""],
  ["0x10", "B", "0x10"],
])("%p %s is %s", (value, units, text) => expect(formatUnits(value, units)).toBe(text));

test("a scaled value stays within rounding of the real one", () => {
  fc.assert(
    fc.property(fc.double({ min: 1, max: 1e24, noNaN: true }), (bytes) => {
      const [amount, unit] = formatUnits(bytes, "B").split(" ");
      expect(Number(amount)).toBeWithin(1, 1024);
      expect((amount * 1024 ** "BKMGTPEZY".indexOf(unit[0])) / bytes).toBeWithin(0.994, 1.006);
    }),
    { seed: 1 },
  );
});

const map = (...rows) =>
  rows.map(([type, value, newvalue]) => ({ type: String(type), value, newvalue }));
const float = { units: "B", value_type: "0" };
const text = { units: "", value_type: "1" };

test.each([
  ["1.0", "Up"],
  ["100", "High"],
  ["-50", "Low"],
  ["-3", "Range"],
  ["7", "Range"],
  ["8", "Other"],
])("maps %s to %s", (raw, word) => {
  const mappings = map(
    [5, "", "Other"],
    [4, ".", "Text"],
    [0, "1", "Up"],
    [1, "100", "High"],
    [2, "-50", "Low"],
    [3, "-5--1, 0-2,7", "Range"],
  );
  expect(formatValue(raw, float, mappings)).toBe(`${word} (${raw})`);
});

test("an unmapped number gets its units, and text stays as it is", () => {
  expect(formatValue("2048", float, map([0, "1", "Up"]))).toBe("2 KB");
  expect(formatValue("1.0", text, map([0, "1", "Up"], [1, "0", "High"]))).toBe("1.0");
});

test("regular expressions map text, without backtracking", () => {
  const run = `${"a".repeat(200)}!`;
  expect(formatValue(run, text, map([4, "^(a+)+$", "Only"], [4, "a!", "Ends"]))).toBe(
    `Ends (${run})`,
  );
});

test("an expression that does not compile leaves the value unmapped", () => {
  expect(formatValue("aa", text, map([4, "(a)\\1", "Twice"], [5, "", "Other"]))).toBe("aa");
});
