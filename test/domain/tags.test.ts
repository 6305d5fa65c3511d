import { expect, test } from "bun:test";
import { formatTag, parseTag, parseTagTest } from "../../src/domain/tags.ts";
import { cleanText } from "../../src/domain/untrusted.ts";

test.each(["two words", "a,b;c", 'say "hi" twice'])("a credential %j is masked whole", (value) => {
  expect(cleanText(formatTag({ tag: "password", value }))).toBe('password="***"');
});

test("any other tag is written as it is typed", () => {
  expect(formatTag({ tag: "circuit", value: "Oslo, north" })).toBe("circuit=Oslo, north");
});

test("only a filter can say what a tag is not", () => {
  expect(parseTagTest("env!=prod")).toEqual({ tag: "env", value: "prod", test: "differs" });
  expect(() => parseTag("env!=prod")).toThrow("only a filter can");
});
