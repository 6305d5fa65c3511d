import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { fieldChanges } from "../../src/domain/audit.ts";
import { measureAvailability, uptimePercent } from "../../src/domain/availability.ts";
import { flappingRuns } from "../../src/domain/flapping.ts";
import { median } from "../../src/domain/statistics.ts";

const SEEDED = { seed: 6, numRuns: 500 };

test("the median is that of a sorted list, and leaves its input alone", () => {
  fc.assert(
    fc.property(fc.array(fc.integer({ min: -9, max: 9 }), { minLength: 1, size: "medium" }), (values) => {
      const sorted = values.toSorted((a, b) => a - b);
      expect(median(Object.freeze(values))).toBe((sorted[(values.length - 1) >> 1] + sorted[values.length >> 1]) / 2);
    }),
    SEEDED,
  );
  expect(median([])).toBeNaN();
});

describe("availability", () => {
  const window = { from: 100, to: 200 };
  const counted = { periods: [], excluded: false };

  test("overlaps are one outage, and recovery time includes what came before the window", () => {
    const problems = [
      { from: 40, to: 110 },
      { from: 105, to: 120 },
      { from: 150, to: 160 },
      { from: 190, to: undefined },
    ];
    expect(measureAvailability(problems, window, counted)).toEqual({
      measured: 100,
      down: 40,
      downInMaintenance: 0,
      outages: 3,
      recoveries: [80, 10],
      longest: 20,
      isDownAtEnd: true,
    });
  });

  test("an outage that ends as the window begins is not in it", () => {
    expect(measureAvailability([{ from: 50, to: 100 }], window, counted).outages).toBe(0);
  });

  test("a second down never reads as 100, and no time measured is not a percentage", () => {
    expect(uptimePercent({ measured: 31_536_000, down: 1 })).toBe(99.9999);
    expect(uptimePercent({ measured: 0, down: 0 })).toBeNull();
  });

  const spans = fc.array(fc.tuple(fc.nat(260), fc.integer({ min: 1, max: 60 })), { maxLength: 8 });
  const toWindows = (pairs) => pairs.map(([from, length]) => ({ from, to: from + length }));

  test("agrees with counting second by second", () => {
    fc.assert(
      fc.property(spans, spans, fc.option(fc.nat(260)), fc.boolean(), (closed, planned, open, excluded) => {
        const problems = [...toWindows(closed), ...(open === null ? [] : [{ from: open, to: undefined }])];
        const periods = toWindows(planned);
        const within = (list) => (at) => list.some(({ from, to = Infinity }) => from <= at && at < to);
        const seconds = Array.from({ length: 100 }, (_, index) => 100 + index);
        const measured = seconds.filter((at) => !(excluded && within(periods)(at)));
        const found = measureAvailability(problems, window, { periods, excluded });
        expect(found).toMatchObject({
          measured: measured.length,
          down: measured.filter(within(problems)).length,
          downInMaintenance: seconds.filter(within(problems)).filter(within(periods)).length,
          isDownAtEnd: within(problems)(200),
        });
        const starts = [...seconds, 200].filter(
          (at) => within(problems)(at) && (at === 100 || !within(problems)(at - 1)),
        );
        if (!excluded) expect(found.outages).toBe(starts.length);
      }),
      SEEDED,
    );
  });
});

describe("flapping", () => {
  const every = (gap, count, start = 0) =>
    Array.from({ length: count }, (_, index) => ({ from: start + index * gap, to: start + index * gap + 60 }));
  const lengths = (problems) => flappingRuns(problems).map(({ length }) => length);

  test("takes three problems, each within an hour of the last", () => {
    expect(lengths(every(600, 2))).toEqual([]);
    expect(lengths([...every(3600, 3), ...every(600, 5, 86_400)])).toEqual([3, 5]);
    expect(lengths(every(3601, 9))).toEqual([]);
  });

  test("problems that pile up without recovering are not flapping", () => {
    expect(lengths(every(10, 9))).toEqual([]);
  });
});

describe("audit details", () => {
  const changes = (details, name) => fieldChanges(JSON.stringify(details), () => name);

  test("harmless fields show their values in words", () => {
    expect(changes({ "trigger.priority": ["update", 5, "2"], "trigger.status": ["update", "1", "0"] })).toEqual([
      { field: "priority", before: "warning", after: "disaster" },
      { field: "status", before: "enabled", after: "disabled" },
    ]);
  });

  test("an expression shows only its thresholds", () => {
    const expression = (limit, pin) => `last(/h/db[u,"f()=${pin}",g()=${pin}])>${limit} and last(/h/k)="a)=${pin}"`;
    expect(changes({ "trigger.expression": ["update", expression("2G", 4711), expression(80, 4712)] })).toEqual([
      { field: "threshold", before: ">80", after: ">2G" },
    ]);
    expect(changes({ "trigger.expression": ["update", expression(80, 1), expression(80, 2)] })).toEqual([
      { field: "expression" },
    ]);
  });

  test("a macro shows only as a number under a harmless name", () => {
    const value = { "template.macros[7].value": ["update", "4711", "90"] };
    expect(changes(value, "{$MAX}")).toEqual([{ field: "{$MAX}", before: "90", after: "4711" }]);
    const renamed = { ...value, "template.macros[7].macro": ["update", "{$MAX}", "{$PIN}"] };
    const hidden = { ...value, "template.macros[7].type": ["update", "1", "0"] };
    for (const found of [
      changes(value, "{$DB.PASSWORD}"),
      changes(value),
      changes(renamed),
      changes(hidden, "{$MAX}"),
    ]) {
      expect(JSON.stringify(found)).not.toMatch(/4711|90/);
    }
  });

  test("no other value, and no key below a field, ever shows", () => {
    const fields = ["headers", "key_", "params", "url", "description", "macros[1]", "tags[2]", "delay", "status"];
    const paths = fc.tuple(
      fc.constantFrom("item", "host", "mediatype", "usermacro"),
      fc.constantFrom(...fields, "parameters[3]", "value", "constructor"),
      fc.constantFrom("", ".name", ".value", ".MARKER", "[MARKER].value"),
    );
    fc.assert(
      fc.property(paths, fc.string(), ([object, field, rest], text) => {
        const details = { [`${object}.${field}${rest}`]: ["update", `${text}MARKER`, `MARKER${text}`] };
        expect(JSON.stringify(changes(details, "{$MAX}"))).not.toContain("MARKER");
      }),
      SEEDED,
    );
  });

  test("details that are not JSON show nothing", () => {
    expect(fieldChanges("hosts.name: a => b", () => undefined)).toEqual([]);
  });
});
