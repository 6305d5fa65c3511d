import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { isPattern, matcher } from "../../src/domain/patterns.ts";

test("stars, question marks, lists and ranges make a pattern; brackets and macros do not", () => {
  const patterns = ["web-*", "web-?", "{a,b}", "web{01..20}"];
  const names = ["[ab]", "{HOST.NAME}", '{$A:"x,y"}', "size[{#FS},pused]"];
  expect([...patterns, ...names].filter(isPattern)).toEqual(patterns);
});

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
  ["a?*", "ab", true],
  ["a?", "a", false],
  ["?", "😀", true],
  ["a?b", "a/b", true],
  ["???", ".a.", true],
  ["{a,b}*", "a", true],
  ["{web,db}*", "mail", false],
  ["web{01..20}", "web07", true],
  ["web{01..20}", "web7", false],
  ["web{01..20}", "web21", false],
  ["web{8..11}", "web10", true],
  ["web{3..3}", "web3", true],
  ["{a,ab}*b", "ab", true],
  ["{a.b,c}?", "a.bz", true],
  ["{web*,db}-1", "web7-1", true],
  ["x{,y}", "x", true],
  ["{a,b}", "{a,b}", true],
  ["web[12]", "web1", false],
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
  expect(() => matcher("{a,a}".repeat(30))).toThrow("alternatives");
  expect(() => matcher("{1..999999999}")).toThrow("alternatives");
});

test("the longest pattern works", () =>
  expect(matcher(`${"/".repeat(2047)}*`)("/".repeat(2048))).toBe(true));

test("agrees with a regular expression", () => {
  const piece = fc.string({
    unit: fc.constantFrom(...'aAXZ46./\\[]()}!+@|^$" \n\u2028я😀'),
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
