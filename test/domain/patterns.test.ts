import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { isPattern, matcher } from "../../src/domain/patterns.ts";

test("only a star makes a pattern", () =>
  expect(["web-*", "web-?", "[ab]"].map(isPattern)).toEqual([true, false, false]));

test.each([
  ["web-*", "WEB-01", true],
  ["web-*", "old-web-01", false],
  ["web", "Web", true],
  ["web", "web-01", false],
  ["*", "", true],
  ["*", ".hidden/a", true],
  ["Linux/*", "linux/db/eu", true],
  ["vfs.fs.size[*,pused]", "vfs.fs.size[/var,pused]", true],
  ["!a*", "b", false],
  ["a?*", "ab", false],
  ["{a,b}*", "a", false],
  ["c:\\*", "C:\\Temp", true],
  ["a*a", "a", false],
  ["*ab*b", "ab", false],
  ["СЕРВЕР*", "сервер-1", true],
  ["ΟΔΟΣ*", "οδοσα", true],
  ["cafe\u0301*", "CAFÉ 2", true],
  ["*数据库*", "主数据库1", true],
])("%s on %s", (pattern, name, matches) => expect(matcher(pattern)(name)).toBe(matches));

test("stars are collapsed, then capped", () => {
  expect(matcher(`a${"*".repeat(100)}b`)("a-b")).toBe(true);
  expect(matcher(`${"*a".repeat(14)}*b*`)("a".repeat(255))).toBe(false);
  expect(() => matcher("*a".repeat(17))).toThrow("at most 16 stars");
});

test("the longest pattern works", () =>
  expect(matcher(`${"/".repeat(2047)}*`)("/".repeat(2048))).toBe(true));

test("agrees with a regular expression", () => {
  const piece = fc.string({
    unit: fc.constantFrom(...'aAXZ46./\\[](){}!?+@|^$" \n\u2028я😀'),
    maxLength: 2,
  });
  const pieces = fc.array(piece, { minLength: 1, maxLength: 4 });
  fc.assert(
    fc.property(pieces, piece, pieces, (parts, filler, other) => {
      const matches = matcher(parts.join("*"));
      const reference = new RegExp(`^${parts.map(RegExp.escape).join(".*")}$`, "isu");
      expect(matches(parts.join(filler))).toBe(true);
      for (const name of [other.join(""), parts.slice(1).join(filler)])
        expect(matches(name)).toBe(reference.test(name));
    }),
    { seed: 1, numRuns: 1000 },
  );
});
