import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { encodeCursor, paginate } from "../../src/core/paging.ts";
import { choice, flag, id, json, list, optional, text, whole } from "../../src/core/params.ts";
import { shellQuote } from "../../src/core/quoting.ts";
import { cleanText } from "../../src/domain/untrusted.ts";
import { fitEnvelope } from "../../src/execute/bound.ts";
import { readInput } from "../../src/execute/input.ts";

const input = {
  name: optional(text("")),
  event: optional(id("")),
  limit: optional(whole("", 1, 500)),
  close: flag(""),
  hosts: optional(list("")),
  by: optional(choice("", ["last", "time-to-full"])),
  params: optional(json("")),
};
const read = (raw) => readInput({ name: "demo", input, examples: {} }, raw);
const seeded = { seed: 7, numRuns: 200 };

test.each([
  [
    { limit: "2", close: "false", event: 12 },
    { limit: 2, close: false, event: "12" },
  ],
  [
    { close: "TRUE", name: ["web"] },
    { close: true, name: "web" },
  ],
  [{ name: "", event: null, hosts: [], params: " ", close: "" }, {}],
  [{ hosts: '["a,b",69]' }, { hosts: ["a,b", "69"] }],
  [{ hosts: "a, b" }, { hosts: ["a", "b"] }],
  [{ hosts: "[EU] web" }, { hosts: ["[EU] web"] }],
  [{ hosts: ["a,b"] }, { hosts: ["a,b"] }],
  [{ by: "Time_To_Full" }, { by: "time-to-full" }],
  [
    { params: '{"eventids":[18446744073709551615]}' },
    { params: { eventids: ["18446744073709551615"] } },
  ],
  [{ params: [] }, { params: [] }],
  [undefined, {}],
])("what models send is read exactly: %j", (raw, expected) => {
  expect(read(raw)).toEqual(expected);
});

test.each([
  [{ nmae: "x" }, "no parameter 'nmae'"],
  [{ constructor: "x" }, "no parameter 'constructor'"],
  [{ close: "perhaps" }, "true or false"],
  [{ close: 2 }, "true or false"],
  [{ limit: "2x" }, "whole number"],
  [{ limit: 2.5 }, "whole number"],
  [{ event: 2 ** 60 }, "numeric id"],
  [{ name: ["a", "b"] }, "must be text"],
  [{ name: "x".repeat(2049) }, "at most 2048"],
  [{ hosts: [""] }, "none empty"],
  [{ hosts: "a,,b" }, "none empty"],
  [{ hosts: "['a']" }, "not valid JSON"],
  [{ params: "{'name': 'web'}" }, "not valid JSON"],
  [{ params: "7" }, "JSON object"],
  [{ params: `${"[".repeat(50)}${"]".repeat(50)}` }, "nested deeper"],
  [{ params: { text: "x".repeat(2 ** 20) } }, "1 MiB"],
  ["text", "must be an object"],
])("anything else is refused (%#)", (raw, cause) => {
  expect(() => read(raw)).toThrow(cause);
});

test("no input causes anything but a result or INVALID_ARGUMENTS", () => {
  const property = fc.property(
    fc.constantFrom(...Object.keys(input)),
    fc.oneof(fc.jsonValue(), fc.json()),
    (key, value) => {
      try {
        expect(Object.keys(read({ [key]: value })).length).toBeLessThanOrEqual(1);
      } catch (error) {
        expect(error.code).toBe("INVALID_ARGUMENTS");
      }
    },
  );
  fc.assert(property, { ...seeded, numRuns: 2000 });
});

test("cursors give every lasting row once, in order, while others come and go", () => {
  const property = fc.property(
    fc.uniqueArray(fc.integer(), { maxLength: 60 }),
    fc.integer({ min: 1, max: 9 }),
    (numbers, limit) => {
      const lasting = numbers.filter((number) => number % 3 !== 0);
      const seen = [];
      let cursor;
      for (let turn = 0; turn === 0 || cursor; turn++) {
        const { rows, page } = paginate(
          turn % 2 ? lasting : numbers,
          { limit, cursor },
          (number) => [number],
        );
        seen.push(...rows);
        cursor = page.more ? encodeCursor(page.keys.at(-1)) : undefined;
      }
      expect(seen.filter((number) => number % 3 !== 0)).toEqual(lasting.toSorted((a, b) => a - b));
    },
  );
  fc.assert(property, seeded);
  for (const cursor of ["nonsense", encodeCursor(["text"]), encodeCursor([1, 2])]) {
    expect(() => paginate([1], { cursor }, (number) => [number])).toThrow("cursor");
  }
});

test("an oversized answer loses whole rows and says so", () => {
  const rows = (count) =>
    Array.from({ length: count }, (_, index) => ({ index, text: "x".repeat(90) }));
  const envelope = {
    ok: true,
    data: { few: rows(3), many: rows(500), more: rows(400) },
    warnings: [],
    meta: {},
  };
  expect(fitEnvelope(envelope, undefined, 10_000)).toBe(true);
  expect(JSON.stringify(envelope).length).toBeLessThan(10_000);
  expect(envelope).toMatchObject({
    data: { few: rows(3), many: rows(envelope.data.many.length) },
    meta: { truncated_reason: "byte_limit" },
  });
  expect(envelope.warnings).toHaveLength(2);
});

test("cleaned text is bounded and holds nothing invisible", () => {
  const property = fc.property(
    fc.string({ unit: "binary", maxLength: 3000, size: "max" }),
    (raw) => {
      const clean = cleanText(`\x1b]0;title\x07${raw}\u202e`);
      expect([
        clean.length <= 2048,
        /[\p{Cc}\p{Bidi_Control}]/u.test(clean),
        clean.isWellFormed(),
      ]).toEqual([true, false, true]);
    },
  );
  fc.assert(property, { ...seeded, numRuns: 50 });
});

test("a name in a suggested command stays one word of text to a shell", async () => {
  const names = [
    "$(echo no)",
    "`echo no`",
    "it's",
    'a "b"',
    "a;b",
    "*",
    "~",
    "a b",
    "=x",
    "!!",
    "\\",
    "日本",
  ];
  const printed = await Bun.$`sh -c ${`printf '%s\\n' ${names.map(shellQuote).join(" ")}`}`.text();
  expect(printed.trimEnd().split("\n")).toEqual(names);
});
